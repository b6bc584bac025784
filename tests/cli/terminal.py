"""Run a command on a pseudo-terminal, answer its questions in turn, and print all that it showed.

usage: terminal.py ANSWERS COMMAND...      ANSWERS has commas between them

The answer `+FILE` adds a comment to that file, as an editor would, and then says yes.
"""

import os
import pty
import signal
import sys

answers = sys.argv[1].split(",")
child, terminal = pty.fork()
if child == 0:
    # A test run in the background ignores the interrupt, and the command would inherit that.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.execvpe(sys.argv[2], sys.argv[2:], {**os.environ, "TERM": "xterm"})
shown, answered = b"", 0
while True:
    try:
        chunk = os.read(terminal, 4096)
    except OSError:
        chunk = b""
    if not chunk:
        break
    shown += chunk
    if shown.count(b"[q]uit: ") > answered:
        answer = answers[answered] if answered < len(answers) else "\x03"
        if answer.startswith("+"):
            with open(answer[1:], "a") as edited:
                edited.write("# mine\n")
            answer = "y"
        os.write(terminal, answer.encode() + (b"\n" if answer.isprintable() else b""))
        answered += 1
status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
sys.stdout.buffer.write(shown + f"\nasked {answered}, exit {status}\n".encode())
