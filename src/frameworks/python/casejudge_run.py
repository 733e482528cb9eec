"""Runs the planned tests, and tells the judge what becomes of each. event.rs describes the protocol."""

from __future__ import annotations

import importlib
import io
import os
import sys
import unittest
from collections.abc import Iterator
from typing import Any

import casejudge_gradescope
import casejudge_load as load
from casejudge_failure import describe, shorten

PASS = ("pass", "")


class Judge:
    def __init__(self) -> None:
        self.answers, self.events, self.process = os.dup(0), os.dup(1), os.getpid()
        self.password = os.read(self.answers, 64).decode().strip()
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        with open(".casejudge/plan", encoding="utf-8") as file:
            self.source, *lines = file.read().split("\n")[:-1]
        self.is_run = {line[1:]: line[0] == "+" for line in lines}
        # For each test, how many of the framework's have yet to run as a part of it.
        self.left: dict[str, int] = {}

    def say(self, kind: str, test: str, text: str = "") -> None:
        if os.getpid() != self.process:
            os._exit(0)
        for stream in sys.__stdout__, sys.__stderr__:
            if stream and not stream.closed:
                stream.flush()
        line = f"{self.password}{kind}\t{test}\t" + text.replace("\n", "\r") + "\n"
        os.write(self.events, line.encode(errors="backslashreplace"))
        os.read(self.answers, 1)

    def choose(self, found: dict[str, Any]) -> list[tuple[str, Any]]:
        """Returns those to run. Parameters that the list could not foresee join the last that it has."""
        chosen = []
        last: dict[str, str] = {}
        for name, test in found.items():
            function = name.split("[")[0]
            known = next((it for it in (name, function) if it in self.is_run), last.get(function))
            if known is None:
                self.say("unlisted", name)
                continue
            last[function] = known
            if self.is_run[known]:
                chosen.append((known, test))
                self.left[known] = self.left.get(known, 0) + 1
        return chosen

    def start(self, test: str) -> None:
        if self.left[test]:
            self.say("start", test)

    def finish(self, test: str, outcome: tuple[str, str]) -> None:
        credit = casejudge_gradescope.credit
        if credit and outcome[0] in ("pass", "fail"):
            outcome = PASS if credit[-1] >= 1 else ("partial", f"{credit[-1]}\n{outcome[1]}")
        credit.clear()
        if self.left[test]:
            self.left[test] = self.left[test] - 1 if outcome == PASS else 0
            if not self.left[test]:
                self.say(outcome[0], test, outcome[1])

    def fail_all(self, error: BaseException) -> None:
        kind, text = describe(error)
        self.say(kind, "*", text)


def run_pytest(judge: Judge) -> None:
    import pytest

    tests: dict[str, str] = {}
    outcomes: dict[str, tuple[str, str]] = {}

    class Listener:
        @pytest.hookimpl(tryfirst=True)
        def pytest_load_initial_conftests(self) -> None:
            load.prepare(judge.source)

        @pytest.hookimpl(hookwrapper=True)
        def pytest_make_collect_report(self) -> Any:
            report = (yield).get_result()
            if not report.passed:
                error = report.call.excinfo.value
                judge.fail_all(
                    error.__cause__
                    if type(error).__name__ == "CollectError" and error.__cause__
                    else error
                )

        @pytest.hookimpl(trylast=True)
        def pytest_configure(self, config: Any) -> None:
            # What pytest prints would pass for the output of the tests.
            config.get_terminal_writer()._file = io.StringIO()

        def pytest_internalerror(self, excinfo: Any) -> None:
            judge.fail_all(excinfo.value)

        @pytest.hookimpl(trylast=True)
        def pytest_collection_modifyitems(self, items: list[Any]) -> None:
            chosen = judge.choose(load.of_pytest(items))
            tests.update((item.nodeid, test) for test, item in chosen)
            items[:] = [item for _, item in chosen]

        def pytest_runtest_logstart(self, nodeid: str) -> None:
            judge.start(tests[nodeid])

        @pytest.hookimpl(tryfirst=True)
        def pytest_runtest_call(self, item: Any) -> None:
            judge.start(tests[item.nodeid])

        @pytest.hookimpl(hookwrapper=True, tryfirst=True)
        def pytest_runtest_makereport(self, item: Any, call: Any) -> Any:
            report = (yield).get_result()
            if not report.passed and outcomes.get(item.nodeid, PASS) == PASS:
                said = ("fail" if report.failed else "skip", shorten(report.longreprtext))
                outcomes[item.nodeid] = describe(call.excinfo.value) if call.excinfo else said
            elif report.when == "call":
                outcomes.setdefault(item.nodeid, PASS)

        def pytest_runtest_logfinish(self, nodeid: str) -> None:
            judge.finish(tests[nodeid], outcomes.pop(nodeid, ("skip", "its body did not run")))

    pytest.main([*load.PYTEST_FLAGS.split(), "./" + judge.source], [Listener()])


def run_unittest(judge: Judge) -> None:
    load.prepare(judge.source)
    chosen = judge.choose(load.of_unittest(judge.source))

    class Listener(unittest.TestResult):
        # A failure of a class's or a module's fixture stands for each test that it keeps from running.
        of_fixture = ("error", "its class could not be set up")
        outcome: tuple[str, str] | None = None
        is_running = False

        def note(self, outcome: tuple[str, str]) -> None:
            if not self.is_running:
                self.of_fixture = outcome
            elif self.outcome in (None, PASS):
                self.outcome = outcome

        def startTest(self, test: Any) -> None:
            self.is_running = True
            judge.start(current)

        def addSuccess(self, test: Any) -> None:
            self.note(PASS)

        def addError(self, test: Any, err: Any) -> None:
            self.note(describe(err[1].with_traceback(err[2])))

        addFailure = addError

        def addSubTest(self, test: Any, subtest: Any, err: Any) -> None:
            if err:
                kind, text = describe(err[1].with_traceback(err[2]))
                self.note((kind, f"{text}\nin the part {subtest.id()[len(test.id()) + 1 :][:200]}"))

        def addSkip(self, test: Any, reason: str) -> None:
            self.note(("skip", reason))

    listener, current = Listener(), ""

    class Suite(unittest.TestSuite):
        def __iter__(self) -> Iterator[Any]:
            nonlocal current
            for current, test in chosen:
                judge.start(current)
                listener.is_running, listener.outcome = False, None
                yield test
                judge.finish(current, listener.outcome or listener.of_fixture)

    Suite(test for _, test in chosen).run(listener)


def run_doctest(judge: Judge) -> None:
    import doctest

    load.prepare(judge.source)
    chosen = judge.choose(load.of_doctest(judge.source))
    folder, name = os.path.split(judge.source)
    names: dict[str, Any] = {"__name__": "__main__"}
    if folder == "doctests" and name.endswith(".py"):
        names = vars(importlib.import_module(name[:-3]))
    elif name.endswith(".py"):
        names = vars(load.import_file(judge.source))
    for test, (text, line) in chosen:
        judge.start(test)
        examples = doctest.DocTestParser().get_doctest(text, dict(names), test, judge.source, line)
        try:
            doctest.DebugRunner(verbose=False).run(examples)
            outcome = PASS
        except doctest.DocTestFailure as failure:
            example = failure.example
            sides = [side.strip() or "nothing" for side in (example.want, failure.got)]
            outcome = (
                "fail",
                shorten(f"expected {sides[0]}, got {sides[1]}\n>>> {example.source}"),
            )
        except doctest.UnexpectedException as failure:
            error = failure.exc_info[1]
            kind, said = describe(error)
            outcome = (kind, f"{said}\n>>> {shorten(failure.example.source)}")
        judge.finish(test, outcome)


def main() -> None:
    judge = Judge()
    try:
        {"pytest": run_pytest, "unittest": run_unittest, "doctest": run_doctest}[sys.argv[1]](judge)
    except BaseException as error:
        if judge.left:
            raise
        judge.fail_all(error)


if __name__ == "__main__":
    main()
