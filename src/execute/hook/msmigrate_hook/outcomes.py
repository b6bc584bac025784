"""The outcome of each test, under pytest and under unittest."""

from __future__ import annotations

import functools
import os
from typing import Any, Callable

from .journal import Journal
from .places import MAX_ERROR_LENGTH, Places


class Outcomes:
    """Also a plugin of pytest."""

    def __init__(self, journal: Journal, places: Places) -> None:
        self.journal = journal
        self.places = places
        self.current = ""

    def _note(self, test: str, outcome: str, failure: dict[str, Any] | None = None) -> None:
        self.journal.write("test", {"id": test, "outcome": outcome, "failure": failure})

    def _begin(self, test: str) -> None:
        self.current = test
        self._note(test, "started")

    def watch_pytest(self, config: Any) -> None:
        original = config.PytestPluginManager.__init__

        @functools.wraps(original)
        def init(manager: Any, *args: Any, **kwargs: Any) -> None:
            original(manager, *args, **kwargs)
            manager.register(self)

        config.PytestPluginManager.__init__ = init

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self._begin(nodeid)

    def pytest_runtest_logfinish(self) -> None:
        self.current = ""

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.failed:
            self._note(report.nodeid, "failed", self._reported(report))
        elif report.skipped:
            self._note(report.nodeid, "skipped")
        elif report.when == "call":
            self._note(report.nodeid, "passed")

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed:
            self._note(report.nodeid, "unloadable", self._reported(report))

    def _reported(self, report: Any) -> dict[str, Any]:
        crash = getattr(report.longrepr, "reprcrash", None)
        if crash is None:
            last_line = str(report.longrepr).strip().rpartition("\n")[2]
            return {"text": last_line.replace("E   ", "", 1)[:MAX_ERROR_LENGTH]}
        lines = [(crash.path, crash.lineno)]
        for entry in reversed(getattr(report.longrepr.reprtraceback, "reprentries", [])):
            if getattr(entry, "reprfileloc", None):
                lines.append((entry.reprfileloc.path, entry.reprfileloc.lineno))
        own = [line for line in lines if os.path.isfile(line[0]) and not self.places.is_installed(line[0])]
        text = crash.message.partition("\n")[0][:MAX_ERROR_LENGTH]
        return {"text": text, "place": self.places.at(*own[0]) if own else None}

    def watch_unittest(self, result: Any) -> None:
        def after(method: str, action: Callable[..., None]) -> None:
            original = getattr(result.TestResult, method)

            @functools.wraps(original)
            def wrapper(results: Any, test: Any, *details: Any, **named: Any) -> Any:
                returned = original(results, test, *details, **named)
                action(test, *details, *named.values())
                return returned

            setattr(result.TestResult, method, wrapper)

        after("startTest", lambda test: self._begin(test.id()))
        after("stopTest", lambda test: self.pytest_runtest_logfinish())
        after("addSuccess", lambda test: self._note(test.id(), "passed"))
        after("addSkip", lambda test, reason: self._note(test.id(), "skipped"))
        after("addExpectedFailure", lambda test, error: self._note(test.id(), "skipped"))
        after("addUnexpectedSuccess", lambda test: self._note(test.id(), "failed"))
        after("addError", self._unittest_failed)
        after("addFailure", self._unittest_failed)
        after("addSubTest", lambda test, part, error: self._unittest_failed(test, error) if error else None)

    def _unittest_failed(self, test: Any, error: Any) -> None:
        failure = self.places.failure(error[1], error[2])
        kind = type(test).__name__
        if kind == "_FailedTest":
            # A module that cannot be imported.
            self._note(test._testMethodName, "unloadable", failure)
        elif kind == "_ErrorHolder":
            # Its id is such as `setUpClass (module.Class)`.
            self._note(test.id().partition("(")[2].rstrip(")"), "unloadable", failure)
        else:
            self._note(test.id(), "failed", failure)
