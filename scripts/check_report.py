#!/usr/bin/env python3
"""Opens the page of `--report` in headless Chromium, and checks what a reviewer sees.

Usage: check_report.py MSMIGRATE
"""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--remote-debugging-pipe",
    "--window-size=1280,800",
]
TIME_LIMIT_SECONDS = 180
MARKUP = "</script><img src=x onerror=alert(1)> &amp; 中文"
ODD_NAME = "z\"><img src=x onerror='alert(1)'>.py"
FIXABLE = 'import mindspore as ms\nms.set_context(device_target="CPU")'
WARNS = "import mindspore as ms\nms.set_context(check_bprop=True)"


class Tab:
    """One tab, driven over the DevTools protocol."""

    def __init__(self, commands: IO[bytes], answers: IO[bytes]) -> None:
        self.commands, self.answers = commands, answers
        self.events: list[dict[str, Any]] = []
        self.session: dict[str, str] = {}
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = self.call("Target.attachToTarget", targetId=target, flatten=True)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")

    def receive(self) -> Any:
        message = bytearray()
        while (byte := self.answers.read(1)) != b"\0":
            if not byte:
                sys.exit("Chromium ended early")
            message += byte
        return json.loads(message)

    def call(self, method: str, **params: object) -> Any:
        self.commands.write(json.dumps({"id": 1, "method": method, "params": params, **self.session}).encode() + b"\0")
        self.commands.flush()
        while "id" not in (message := self.receive()):
            self.events.append(message)
        if "error" in message:
            sys.exit(f"{method}: {message['error']}")
        return message["result"]

    def value(self, expression: str) -> Any:
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        if "exceptionDetails" in answer:
            sys.exit(f"{expression}: {answer['result']['description']}")
        return answer["result"].get("value")

    def open(self, page: Path) -> None:
        self.call("Page.navigate", url=page.as_uri())
        self.value("new Promise(done => document.readyState == 'complete' ? done() : onload = () => done())")

    def visible(self, selector: str, field: str) -> Any:
        nodes = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self.value(f"{nodes}.filter(node => node.checkVisibility()).map(node => node.{field})")

    def filter(self, text: str) -> None:
        self.value("document.getElementById('filter').select()")
        self.call("Input.insertText", text=text)


@contextmanager
def browser(profile: Path) -> Iterator[Tab]:
    chromium = shutil.which("chromium") or sys.exit("chromium is not on PATH: install it")
    flags = [*FLAGS, f"--user-data-dir={profile}", *(["--no-sandbox"] if os.geteuid() == 0 else [])]
    # Chromium takes commands on descriptor 3, and answers on 4.
    command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", chromium, *flags]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdin and process.stdout
        try:
            yield Tab(process.stdin, process.stdout)
        finally:
            process.terminate()


def write_report(msmigrate: Path, project: Path) -> Path:
    sources = {f"models/net{number}/train.py": WARNS for number in range(12)}
    sources |= {f"tools/run{number}.py": FIXABLE for number in range(12)}
    sources[ODD_NAME] = f"{FIXABLE}  # {MARKUP}\nms.ops.pad(x, paddings=p)  # {MARKUP} \u202e\x1b"
    for name, source in sources.items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(source + "\n", encoding="utf-8")
    command = [str(msmigrate), "--from", "2.4", "--to", "2.5", "--check", "--report", "report.html"]
    run = subprocess.run(command, cwd=project, capture_output=True, encoding="utf-8", check=False)
    if run.returncode != 1:
        sys.exit(f"msmigrate exited with {run.returncode}:\n{run.stderr}")
    return project / "report.html"


def expect(claim: str, found: object, wanted: object) -> None:
    if found != wanted:
        sys.exit(f"FAILED {claim}: found {found!r}, wanted {wanted!r}")
    print(f"ok {claim}")


def check_first_sight(tab: Tab) -> None:
    expect("what breaks comes first", tab.visible("section", "id"), ["breaks", "deprecated", "changes"])
    expect("only what breaks is open", tab.visible(".site", "dataset.path"), [ODD_NAME])
    expect("it is on the first screen", tab.visible(".site", "getBoundingClientRect().bottom < innerHeight"), [True])
    expect("diffs start closed", tab.visible(".diff", "tagName"), [])


def check_text_stays_text(tab: Tab) -> None:
    line = f"ms.ops.pad(x, paddings=p)  # {MARKUP} \ufffd\u241b"
    expect("code is shown as it is", tab.visible(".site pre", "textContent"), [line])
    expect("it makes no element", tab.value("[document.images.length, document.scripts.length]"), [0, 1])


def check_links(tab: Tab) -> None:
    tab.value("document.querySelector('#breaks .site a').click()")
    expect("a finding opens its diff", tab.visible("ins", "textContent"), [f'ms.set_device("CPU")  # {MARKUP}'])


def check_filter(tab: Tab) -> None:
    tab.filter("Models\\net7")
    expect("the filter finds and opens a site", tab.visible("[data-path]", "dataset.path"), ["models/net7/train.py"])
    expect("counts follow it", tab.visible(".impact h2 .count", "textContent"), ["1 of 12"])
    tab.filter("run3")
    expect("it finds a diff", tab.visible("[data-path]", "dataset.path"), ["tools/run3.py"])
    tab.filter(" ")
    expect("a blank filter shows every file", len(tab.visible(".file", "id")), 13)
    expect("and closes what it opened", tab.visible(".site", "dataset.path"), [ODD_NAME])


def check_isolation(tab: Tab, page: Path) -> None:
    requests = [event["params"]["request"]["url"] for event in tab.events if event["method"] == "Network.requestWillBeSent"]
    expect("nothing else is loaded", requests, [page.as_uri()])
    faults = [event for event in tab.events if event["method"] in ("Log.entryAdded", "Runtime.exceptionThrown")]
    expect("the console is empty", faults, [])
    tab.value("document.body.append(Object.assign(document.createElement('script'), {text: 'window.ran = 1'}))")
    expect("no other script may run", tab.value("window.ran"), None)


def check_colours(tab: Tab) -> None:
    backgrounds = set()
    for scheme in ("light", "dark"):
        tab.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
        backgrounds.add(tab.value("getComputedStyle(document.body).backgroundColor"))
    expect("light and dark differ", len(backgrounds), 2)


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    signal.signal(signal.SIGALRM, lambda *_: sys.exit("Chromium does not answer"))
    signal.alarm(TIME_LIMIT_SECONDS)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        page = write_report(Path(sys.argv[1]).resolve(), Path(folder, "project"))
        with browser(Path(folder, "profile")) as tab:
            tab.open(page)
            check_first_sight(tab)
            check_text_stays_text(tab)
            check_links(tab)
            check_filter(tab)
            check_isolation(tab, page)
            check_colours(tab)


if __name__ == "__main__":
    main()
