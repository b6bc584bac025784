"""The hook's life in one process: from Python's start, through the library's import, to the exit."""

from __future__ import annotations

import atexit
import contextlib
import importlib
import os
import signal
import sys
from typing import Any, NoReturn

from .cells import Cells
from .imports import AfterImport
from .journal import Journal
from .outcomes import Outcomes
from .places import Places
from .sites import Sites
from .watch import Stop, Watch


def start(folder: str) -> None:
    Process(Journal(folder)).install()


class Process:
    def __init__(self, journal: Journal) -> None:
        self.journal = journal
        self.places = Places(journal.settings["root"], journal.settings["library"])
        self.outcomes = Outcomes(journal, self.places)
        self.sites = Sites(self.places)
        self.watch: Watch | None = None
        self.program: list[str] = []
        self.is_finished = False

    def install(self) -> None:
        actions = {
            self.places.library: self._library_imported,
            "_pytest.config": self.outcomes.watch_pytest,
            "unittest.result": self.outcomes.watch_unittest,
        }
        sys.meta_path.insert(0, AfterImport(actions))
        if sys.platform != "win32":
            os.register_at_fork(after_in_child=self._forked)
        atexit.register(self.finish)
        if not self.journal.is_verifying:
            self.sites.install()

    def _library_imported(self, module: object) -> None:
        try:
            library = importlib.import_module(".pack", __package__).Hook()
            self.program = [os.path.basename(word) for word in sys.argv]
            stop_after = self.journal.settings["stop_after"]
            stop_after = self.journal.settings["stop_points"].get(" ".join(self.program[:1]), stop_after)
            self.watch = Watch(Cells(library, self.places), self.journal, self.outcomes, stop_after)
            self.watch.on_first_call = self._guard_the_exit
            self.watch.install()
            self.sites.library = library
            self.journal.write("release", library.version())
        except Exception as error:  # noqa: BLE001 - the program must go on
            self.journal.fault(error)
        # The last one registered runs first, and so before the library shuts down.
        atexit.register(self.finish)

    def _forked(self) -> None:
        self.journal.leave_to_parent()
        if self.watch is not None:
            self.watch.reset()
        if signal.getsignal(signal.SIGTERM) == self._terminated:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)

    def _guard_the_exit(self) -> None:
        """Now there is something to lose, and `atexit` does not see every end."""
        self.journal.hold()
        # A part of the library that was imported late may have registered its own end.
        atexit.register(self.finish)
        original_exit, original_hook = os._exit, sys.excepthook

        def exit_at_once(status: int) -> NoReturn:
            self.finish()
            original_exit(status)

        def tell_exception(kind: type[BaseException], error: BaseException, trace: Any) -> None:
            if not isinstance(error, Stop):
                original_hook(kind, error, trace)

        os._exit, sys.excepthook = exit_at_once, tell_exception
        if signal.getsignal(signal.SIGTERM) == signal.SIG_DFL:
            # Only the main thread may.
            with contextlib.suppress(ValueError):
                signal.signal(signal.SIGTERM, self._terminated)

    def _terminated(self, number: int, frame: object) -> None:
        if not self.is_finished:
            self.finish()
            signal.signal(number, signal.SIG_DFL)
            os.kill(os.getpid(), number)

    def finish(self) -> None:
        if self.is_finished:
            return
        self.is_finished = True
        # msmigrate may have ended, and its folder with it. A second Ctrl-C keeps what is replayed by then.
        with contextlib.suppress(OSError, KeyboardInterrupt):
            self._note_failure()
            if self.watch is not None:
                self._replay(self.watch)

    def _note_failure(self) -> None:
        error = getattr(sys, "last_value", None)
        if isinstance(error, Exception) and "_pytest" not in sys.modules:
            self.journal.write("failure", self.places.failure(error, getattr(sys, "last_traceback", None)))

    def _replay(self, watch: Watch) -> None:
        was_interrupted = isinstance(getattr(sys, "last_value", None), KeyboardInterrupt)
        if watch.calls and (watch.is_stopped or was_interrupted or self.journal.is_marked("stop")):
            self.journal.write("stopped", {"program": " ".join(self.program[:1]), "calls": watch.needed_calls})
        if watch.calls:
            self.journal.mark("replaying")
            self.journal.write("replaying", True)
            try:
                importlib.import_module(".replay", __package__).replay_all(watch, self.program)
            except Exception as error:  # noqa: BLE001 - the sites are still worth having
                self.journal.fault(error)
            self.journal.write("skipped", len(watch.subjects.skipped))
            self.journal.write("replaying", False)
        for source in self.sites.sources():
            self.journal.write("source", source)
