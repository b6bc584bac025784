"""The folder that msmigrate shares with the processes of a command. `src/execute/recording/` describes the entries."""

from __future__ import annotations

import hashlib
import json
import os
import sys
import time
import traceback
from typing import IO, Any

from .values import Value


class Journal:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.settings: dict[str, Any] = self._load("settings.json")
        self.is_verifying: bool = self.settings["verifying"]
        self._file: IO[bytes] | None = None
        self.mark("started")

    def _path(self, *names: str) -> str:
        return os.path.join(self.folder, *names)

    def _load(self, name: str) -> Any:
        with open(self._path(name), "rb") as file:
            return json.load(file)

    def mark(self, name: str) -> None:
        os.close(os.open(self._path(name), os.O_CREAT | os.O_WRONLY, 0o600))

    def is_marked(self, name: str) -> bool:
        return os.path.exists(self._path(name))

    def _opened(self) -> IO[bytes]:
        if self._file is None:
            name = f"{time.time_ns():024}-{os.getpid()}.jsonl"
            self._file = open(self._path("journals", name), "ab", buffering=0)  # noqa: SIM115
        return self._file

    def write(self, kind: str, entry: Any) -> None:
        # A file name may hold surrogates, which JSON's readers refuse.
        line = json.dumps({kind: entry}, ensure_ascii=False, default=self._stored) + "\n"
        self._opened().write(line.encode("utf-8", "replace"))

    def fault(self, error: BaseException) -> None:
        self.write("fault", traceback.format_exception_only(type(error), error)[-1].strip()[:300])

    def hold(self) -> None:
        """Makes msmigrate wait for this process, even if the shell that started it has ended."""
        if sys.platform != "win32":
            import fcntl

            fcntl.flock(self._opened(), fcntl.LOCK_EX)

    def leave_to_parent(self) -> None:
        """After a fork."""
        if self._file is not None:
            self._file.close()
        self._file = None

    def _stored(self, value: Value) -> dict[str, Any]:
        if value.text is not None:
            return {"kind": value.kind, "text": value.text}
        entry = {"kind": value.kind, "dtype": value.dtype, "shape": value.shape, "step": value.step}
        if value.data is None:
            return entry
        digest = hashlib.sha256(value.data).hexdigest()[:32]
        path = self._path("data", digest)
        if not os.path.exists(path):
            draft = f"{path}.{os.getpid()}"
            with open(draft, "wb") as file:
                file.write(value.data)
            os.replace(draft, path)
        return {**entry, "data": digest}

    def stored_bytes(self) -> int:
        with os.scandir(self._path("data")) as entries:
            return sum(entry.stat().st_size for entry in entries if "." not in entry.name)

    def recorded_subjects(self) -> list[dict[str, Any]]:
        subjects: list[dict[str, Any]] = self._load("subjects.json")
        return subjects

    def recorded_value(self, entry: dict[str, Any]) -> Value:
        data = None
        if entry.get("data"):
            with open(self._path("recorded", entry["data"]), "rb") as file:
                data = file.read()
        shape = tuple(entry.get("shape", ()))
        return Value(entry["kind"], entry.get("dtype", ""), shape, data, entry.get("step", 1), entry.get("text"))

    def claim(self, index: int) -> bool:
        """Whether this process is the first to ask for a recorded subject."""
        try:
            os.close(os.open(self._path(f"claim-{index}"), os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
        except FileExistsError:
            return False
        return True
