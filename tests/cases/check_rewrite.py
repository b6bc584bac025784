"""Answers each line `[path, before, after]` of JSON with a list of what is wrong with that rewrite."""

import collections
import io
import json
import sys
import tokenize


def comments(text):
    tokens = tokenize.generate_tokens(io.StringIO(text, newline=None).readline)
    found = (token.string for token in tokens if token.type == tokenize.COMMENT)
    # Two comments may come to share a line.
    return collections.Counter(part.strip() for comment in found for part in comment.split("#")[1:])


def faults(path, before, after):
    try:
        compile(after, path, "exec")
        return [f"{path} lost the comment {comment!a}" for comment in comments(before) - comments(after)]
    except (SyntaxError, ValueError, tokenize.TokenError) as error:
        return [f"{path} does not compile: {error}"]


for line in sys.stdin.buffer:
    print(json.dumps(faults(*json.loads(line))), flush=True)
