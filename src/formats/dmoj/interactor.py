"""Runs a DMOJ InteractiveGrader in the testlib protocol, with settings as JSON after its files.

casejudge adds a last line, which calls `main` with the grader's source.
"""

from __future__ import annotations

import math
import os
import sys
import traceback
from collections.abc import Callable
from contextlib import redirect_stdout
from types import SimpleNamespace
from typing import Any

from checker import credit, load, module, read_case

WRONG, FAULT, POINTS = 1, 3, 7
LONGEST_NUMBER = 10_000


class WrongAnswer(BaseException):
    """A grader's own `except Exception` must not catch it."""


class InteractiveGrader:
    feedback: str | None = None


class Interactor:
    """The grader's end of the submission's standard streams."""

    def __init__(self) -> None:
        self.rest_of_line = b""
        self.to_program = os.fdopen(1, "wb")

    def read(self) -> bytes:
        return or_end(sys.stdin.buffer.read())

    def readln(self, strip_newline: bool = True) -> bytes:
        line = or_end(sys.stdin.buffer.readline())
        return line.rstrip() if strip_newline else line

    def readtoken(self, delim: bytes | None = None) -> bytes:
        line = self.rest_of_line or self.readln()
        parts = line.split(delim, 1)
        token, self.rest_of_line = parts if len(parts) == 2 else (line, b"")
        return token

    def readint(
        self, lo: float = -math.inf, hi: float = math.inf, delim: bytes | None = None
    ) -> Any:
        return number(int, self.readtoken(delim), lo, hi)

    def readfloat(
        self, lo: float = -math.inf, hi: float = math.inf, delim: bytes | None = None
    ) -> Any:
        return number(float, self.readtoken(delim), lo, hi)

    def write(self, val: Any) -> None:
        self.to_program.write(str(val).encode())
        self.to_program.flush()

    def writeln(self, val: Any) -> None:
        self.write(f"{val!s}\n")

    def close(self) -> None:
        self.to_program.close()


def or_end(text: bytes) -> bytes:
    if not text:
        raise OSError("the output ended early")
    return text


def number(kind: Callable[[bytes], float], token: bytes, lo: float, hi: float) -> float:
    try:
        value = kind(token) if len(token) <= LONGEST_NUMBER else math.nan
    except ValueError:
        value = math.nan
    if not lo <= value <= hi:
        shown = token[:20].decode(errors="replace")
        raise WrongAnswer(f"expected {kind.__name__} from {lo} to {hi}, got {shown!r}")
    return value


def rule(source: str, interactor: Interactor) -> tuple[float, str]:
    """Returns the credit, and the grader's reason."""
    given, answer, name, arguments = read_case(sys.argv[1], sys.argv[3], sys.argv[4])
    case = SimpleNamespace(
        input_data=lambda: given,
        output_data=lambda: answer,
        points=arguments["point_value"],
        position=arguments.get("case_position"),
        batch=arguments.get("batch"),
    )
    parts = {it.__name__: it for it in (InteractiveGrader, Interactor, WrongAnswer)}
    module("dmoj.graders", interactive=module("dmoj.graders.interactive", **parts), **parts)
    grader = load(name, source).Grader()
    try:
        result = grader.interact(case, interactor)
    except (WrongAnswer, OSError) as error:
        # A file that the grader lacks is no fault of the submission.
        if getattr(error, "filename", None):
            raise
        return 0, str(error)
    reason = getattr(result, "feedback", grader.feedback)
    return credit(result, case.points), reason or f"rejected by {name}"


def main(source: str) -> None:
    interactor = Interactor()
    try:
        with redirect_stdout(sys.stderr):
            share, reason = rule(source, interactor)
    except BaseException:  # noqa: BLE001 (`sys.exit()` in a grader must not pass for a ruling)
        traceback.print_exc()
        os._exit(FAULT)
    if share != 1:
        print(f"points {share}" if share else "wrong answer:", reason, file=sys.stderr, flush=True)
    # The streams close only as the process ends, so the judge sees that it ruled first.
    os._exit(0 if share == 1 else POINTS if share else WRONG)
