"""Prints, as JSON, what CPython makes of each file in the working directory."""

import ast
import importlib.util
import io
import json
import pathlib
import tokenize


def describe(source):
    try:
        text = importlib.util.decode_source(source.replace(b"\r\n", b"\n").replace(b"\r", b"\n"))
        compile(source, "generated", "exec")
    except SyntaxError as error:
        return {"error": str(error)}
    tokens = tokenize.generate_tokens(io.StringIO(text + "\n").readline)
    comments = sorted(token.string for token in tokens if token.type == tokenize.COMMENT)
    return {"code": ast.unparse(ast.parse(source)), "comments": comments}


print(json.dumps({path.as_posix(): describe(path.read_bytes()) for path in pathlib.Path().glob("*/*.py")}))
