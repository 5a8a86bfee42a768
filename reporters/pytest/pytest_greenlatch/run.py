"""Gathers what happens in one pytest run."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, field

import pytest

from .recording import Recording

DESELECTED = "greenlatch_deselected"
_MESSAGE_LIMIT = 4000


@dataclass
class _Test:
    state: str | None = None
    messages: list[str] = field(default_factory=list)
    was_rerun: bool = False


class Run:
    """A pytest plug-in that lives as long as the run which it records."""

    def __init__(self, config: pytest.Config, recording: Recording) -> None:
        self.has_started = False
        self._config = config
        self._recording = recording
        self._added_by_environment = os.environ.get("PYTEST_ADDOPTS", "")
        self._tests: dict[str, _Test] = {}
        self._errors: list[dict[str, str]] = []
        self._has_deselected = False
        self._was_interrupted = False

    def add_error(self, name: str, message: str) -> None:
        """Note a failure outside any test."""
        self._errors.append({"name": name, "message": message[-_MESSAGE_LIMIT:]})

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.add_error(
                self._shown(report.nodeid) or "collection", report.longreprtext
            )
        elif report.skipped:
            self._tests[report.nodeid] = _Test("skipped")

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self._announce([item.nodeid for item in session.items])

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: Sequence[str]) -> None:
        self._announce(ids)

    def pytest_deselected(self, items: Sequence[pytest.Item]) -> None:
        self._has_deselected |= bool(items)

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: object) -> None:
        self._has_deselected |= DESELECTED in getattr(node, "workeroutput", {})

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        test = self._tests.setdefault(report.nodeid, _Test())
        if str(report.outcome) == "rerun":
            self._tests[report.nodeid] = _Test(was_rerun=True)
        elif report.failed:
            crash = getattr(report.longrepr, "reprcrash", None)
            test.state = "failed"
            test.messages.append(
                (crash.message if crash else report.longreprtext)[:_MESSAGE_LIMIT]
            )
        elif test.state != "failed" and (report.skipped or report.when == "call"):
            test.state = report.outcome

    def pytest_keyboard_interrupt(self) -> None:
        # pytest also comes here when it stops for a collection error.
        self._was_interrupted = not self._errors

    def pytest_internalerror(self, excrepr: object) -> None:
        self.add_error("internal error", str(excrepr))

    def finish_if_unstarted(self) -> None:
        """Close the record of a run whose arguments pytest rejected."""
        if not self.has_started:
            self.finish(pytest.ExitCode.USAGE_ERROR)

    def finish(self, status: int) -> None:
        """Record the run."""
        states = {test.state for test in self._tests.values()}
        is_cut_short = self._was_interrupted or None in states
        if (
            status
            and "passed" in states
            and not ("failed" in states or self._errors or is_cut_short)
        ):
            message = (
                "The run failed outside its tests, as it does for a coverage threshold."
            )
            self.add_error("run", f"{message} See its output.")
        report: dict[str, object] = {
            "testModules": self._modules(),
            "unhandledErrors": self._errors,
        }
        if self._was_interrupted:
            report["reason"] = "interrupted"
        elif "failed" in states or self._errors:
            report["reason"] = "failed"
        elif is_cut_short:
            report["reason"] = "interrupted"
        elif "passed" in states:
            report["reason"] = "passed"
        self._recording.finish(report, int(status), self._hidden_narrowing())

    def _announce(self, node_ids: Sequence[str]) -> None:
        for node_id in node_ids:
            self._tests.setdefault(node_id, _Test())

    def _shown(self, node_id: str) -> str:
        """Give a node id as the console does, from the folder in which pytest started."""
        path, separator, rest = node_id.partition("::")
        root, start = self._config.rootpath, self._config.invocation_params.dir
        if path and root != start and root.drive == start.drive:
            path = os.path.relpath(root / path, start).replace(os.sep, "/")
        return path + separator + rest

    def _modules(self) -> list[dict[str, object]]:
        modules: dict[str, list[dict[str, object]]] = {}
        for node_id, test in self._tests.items():
            if test.state is None:
                continue
            full_name = self._shown(node_id)
            module, _, inner = full_name.partition("::")
            path, bracket, parameters = inner.partition("[")
            modules.setdefault(module, []).append(
                {
                    "name": path.rpartition("::")[2] + bracket + parameters or module,
                    "fullName": full_name,
                    "state": test.state,
                    "errors": [{"message": message} for message in test.messages],
                    "flaky": test.was_rerun and test.state == "passed",
                }
            )
        return [
            {"moduleId": module, "tests": tests} for module, tests in modules.items()
        ]

    def _hidden_narrowing(self) -> str | None:
        """Say what narrows the run without being on the command line."""
        arguments = [str(word) for word in self._config.invocation_params.args]
        options = vars(self._config.option)
        for name in ("file_or_dir", "ignore", "ignore_glob"):
            if any(
                str(value) in self._added_by_environment
                for value in options.get(name) or ()
            ):
                return "PYTEST_ADDOPTS chose the files"
        if options.get("lf") or options.get("stepwise"):
            return "only the tests that failed before ran"
        selections = [
            options.get("keyword"),
            options.get("markexpr"),
            *(options.get("deselect") or ()),
        ]
        shown = [
            any(word.endswith(each) for word in arguments)
            for each in selections
            if each
        ]
        return (
            "tests were deselected"
            if self._has_deselected and not (shown and all(shown))
            else None
        )
