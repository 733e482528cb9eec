"""Logs what the tests do when a suite's own command runs them. Each test file runs this first,
with its own globals as `tests`."""

from __future__ import annotations

import os
import sys
import unittest
from collections.abc import Callable
from typing import Any

tests: dict[str, Any]
LOG = os.environ["CASEJUDGE_REPORT"]
failure: dict[str, Any] = {}
with open(
    os.path.join(os.path.dirname(LOG), "casejudge_failure.py"), encoding="utf-8"
) as describer:
    exec(describer.read(), failure)  # noqa: S102 - it is not on the tests' path.


def say(kind: str, text: str = "") -> None:
    with open(LOG, "a", encoding="utf-8", errors="backslashreplace") as log:
        log.write(f"{kind}\t\t" + text.replace("\n", "\r") + "\n")


def say_failure(test: str, error: BaseException) -> None:
    kind, text = failure["describe"](error)
    say("fail" if kind == "skip" else kind, f"{test}: {text}")


def wrap(owner: Any, name: str, around: Callable[..., Any]) -> None:
    inner = getattr(owner, name)
    setattr(owner, name, lambda *arguments, **named: around(inner, *arguments, **named))


def must_return(inner: Any, *arguments: Any, **named: Any) -> Any:
    say("start")
    result = inner(*arguments, **named)
    say("end")
    return result


def note_skip(inner: Any, *arguments: Any, **named: Any) -> None:
    """Only the teacher's files may skip a test."""
    frame: Any = sys._getframe()
    while frame and not failure["is_own"](frame.f_code.co_filename):
        frame = frame.f_back
    if (
        frame
        and "_casejudge_end" not in frame.f_globals
        and not frame.f_code.co_filename.endswith("conftest.py")
    ):
        say("skip", f"{os.path.basename(frame.f_code.co_filename)}:{frame.f_lineno}")
    inner(*arguments, **named)


def note_success(inner: Any, *arguments: Any) -> None:
    say("pass")
    inner(*arguments)


def note_error(inner: Any, result: Any, test: Any, *rest: Any) -> None:
    if rest[-1]:
        say_failure(test.id().split(".")[-1], rest[-1][1])
    inner(result, test, *rest)


def note_report(inner: Any, item: Any, when: str, *arguments: Any, **named: Any) -> Any:
    report = must_return(inner, item, when, *arguments, **named)
    if report.failed:
        error = (
            getattr(sys, "last_value", None)
            if when == "call" and not hasattr(item, "_testcase")
            else None
        )
        say_failure(
            item.name,
            error
            or AssertionError(getattr(getattr(report.longrepr, "reprcrash", None), "message", "")),
        )
    elif report.passed and when == "call":
        say("pass")
    return report


def install() -> None:
    wrap(unittest.SkipTest, "__init__", note_skip)
    wrap(unittest.TestSuite, "run", must_return)
    wrap(unittest.TestResult, "addSuccess", note_success)
    for name in "addError", "addFailure", "addSubTest":
        wrap(unittest.TestResult, name, note_error)
    if "_pytest.runner" in sys.modules:
        wrap(sys.modules["_pytest.runner"], "call_and_report", note_report)
        for name in "Skipped", "XFailed":
            wrap(getattr(sys.modules["_pytest.outcomes"], name), "__init__", note_skip)


def end() -> None:
    # A script that calls its tests by itself has passed them if it gets to its end.
    if tests["__name__"] == "__main__" and "TestCase" not in tests and "unittest" not in tests:  # noqa: F821
        say("pass")


say("loaded")
tests["_casejudge_end"] = end  # noqa: F821
if not hasattr(unittest, "casejudge_probe"):
    setattr(unittest, "casejudge_probe", True)  # noqa: B010
    install()
