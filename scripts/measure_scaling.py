#!/usr/bin/env python3
"""Time one file with 1,000 fixes and with 10,000, for several kinds of fix.

usage: measure_scaling.py MSMIGRATE [KIND...]

Exits 1 if a fix is missing, or ten times the fixes take more than 12 times as long.
"""

from __future__ import annotations

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HEAD = "import mindspore as ms\nfrom mindspore import nn, ops\n"
KINDS = {
    "rename": "y{n} = ops.GatherV2()(x, i, 0)\n",
    "decorator": "@ms.ms_function\ndef f{n}(x):\n    return x\n",
    "keyword": "y = ops.softmax(x=y)\n",
    "default": "layer{n} = nn.Dense(4, {n})\n",
    "method": "def f{n}(x: ms.Tensor):\n    return x.max(1)\n",
    "query": "y{n} = ops.ResizeBilinear((4, {n}))(x)\n",
    "object": "def f{n}(x):\n    up = nn.ResizeBilinear()\n    return up(x, size=(4, {n}))\n",
}


def seconds(msmigrate: str, line: str, count: int) -> float | None:
    """The best of three runs. None if not all is fixed."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "many.py").write_text(HEAD + "".join(line.format(n=n + 2000) for n in range(count)))
        command = [msmigrate, "--from", "2.0", "--to", "2.10", "--dry-run", "--format", "json"]
        times: list[float] = []
        while len(times) < 3 and sum(times) < 10:
            started = time.monotonic()
            output = subprocess.run(command, cwd=folder, capture_output=True, check=False).stdout
            times.append(time.monotonic() - started)
    statuses = [finding["status"] for finding in json.loads(output)["findings"]]
    return min(times) if statuses.count("fixed") >= count else None


def main(msmigrate: str, *kinds: str) -> int:
    failed = False
    for kind in kinds or KINDS:
        few, many = (seconds(str(Path(msmigrate).resolve()), KINDS[kind], count) for count in (1_000, 10_000))
        if few is None or many is None:
            print(f"{kind:10} not all fixed")
        else:
            print(f"{kind:10} {few:6.2f} s {many:6.2f} s {many / few:5.1f} times", flush=True)
        failed |= few is None or many is None or many > 12 * few
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) > 1 else __doc__)
