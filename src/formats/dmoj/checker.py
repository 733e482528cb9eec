"""Runs a DMOJ checker in the cms protocol: input, answer, output, and then settings as JSON.

casejudge adds a last line, which calls `main` with the source of the problem's own checker, if any.
"""

from __future__ import annotations

import json
import re
import sys
from collections import Counter
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any


@dataclass
class CheckerResult:
    passed: bool
    points: float
    feedback: str | None = None
    extended_feedback: str | None = None


def lines(text: bytes) -> list[bytes]:
    return re.split(b"[\r\n]", text)


def filled_lines(text: bytes) -> list[bytes]:
    return [line for line in lines(text) if line]


def standard(output: bytes, answer: bytes, **_: Any) -> bool:
    got, wanted = ([it.split() for it in lines(text) if it.strip()] for text in (output, answer))
    return got == wanted


def identical(output: bytes, answer: bytes, **_: Any) -> bool:
    return output == answer


def rstripped(output: bytes, answer: bytes, filter_new_line: bool = False, **_: Any) -> bool:
    split = filled_lines if filter_new_line else lines
    return [it.rstrip() for it in split(output)] == [it.rstrip() for it in split(answer)]


def unordered(output: bytes, answer: bytes, **_: Any) -> bool:
    return Counter(output.split()) == Counter(answer.split())


def in_any_order(output: bytes, answer: bytes, split_on: str = "lines", **_: Any) -> bool:
    if split_on == "whitespace":
        return unordered(output, answer)
    got, wanted = (sorted(it.split() for it in filled_lines(text)) for text in (output, answer))
    return got == wanted


def easy(output: bytes, answer: bytes, **_: Any) -> bool:
    got, wanted = (Counter(b"".join(text.lower().split())) for text in (output, answer))
    return got == wanted


def linecount(output: bytes, answer: bytes, point_value: float, **_: Any) -> CheckerResult:
    got, wanted = filled_lines(output), filled_lines(answer)
    if len(got) > len(wanted):
        return CheckerResult(False, 0, "too many lines")
    right = sum(line.strip() == wanted[index].strip() for index, line in enumerate(got))
    points = point_value * right / len(wanted) if wanted else point_value
    return CheckerResult(right == len(wanted), points, f"{right} of {len(wanted)} lines are right")


BUILT_IN: dict[str, Any] = {
    "easy": easy,
    "identical": identical,
    "linecount": linecount,
    "rstripped": rstripped,
    "sorted": in_any_order,
    "standard": standard,
    "unordered": unordered,
}


def as_text(text: Any, errors: str = "strict") -> Any:
    return text.decode("utf-8", errors) if isinstance(text, bytes) else text


def as_bytes(text: Any) -> Any:
    return text.encode() if isinstance(text, str) else text


def module(name: str, **members: Any) -> ModuleType:
    """Makes a module that can be imported."""
    made = sys.modules[name] = ModuleType(name)
    vars(made).update(members)
    return made


def load(name: str, source: str) -> Any:
    """Returns a problem's own module, which may import the usual parts of DMOJ."""
    module("dmoj")
    module("dmoj.result", CheckerResult=CheckerResult)
    module("dmoj.utils")
    module("dmoj.utils.unicode", utf8text=as_text, utf8bytes=as_bytes)
    checkers = {key: module(f"dmoj.checkers.{key}", check=it) for key, it in BUILT_IN.items()}
    module("dmoj.checkers", **checkers)
    own = module("problem_code")
    exec(compile(source, name, "exec"), vars(own))  # noqa: S102
    return own


def with_line_feeds(text: bytes) -> bytes:
    text = re.sub(b"\r\n?", b"\n", text)
    return text + b"\n" if text and not text.endswith(b"\n") else text


def credit(result: Any, points: float) -> float:
    if not isinstance(result, CheckerResult):
        return float(bool(result))
    share = result.points / points if points else float(result.passed)
    return share if result.passed or share < 1 else 0.0


def read_case(given: str, answer: str, settings: str) -> tuple[bytes, bytes, str, dict[str, Any]]:
    """Returns the input, the answer, the checker's name and its arguments."""
    name, arguments = json.loads(settings)
    texts = [Path(given).read_bytes(), Path(answer).read_bytes()]
    if not arguments["binary_data"]:
        texts = [with_line_feeds(text) for text in texts]
    return texts[0], texts[1], name, arguments


def main(source: str | None) -> None:
    given, answer, name, arguments = read_case(sys.argv[1], sys.argv[2], sys.argv[4])
    output = Path(sys.argv[3]).read_bytes()
    with redirect_stdout(sys.stderr):
        check = BUILT_IN[name] if source is None else load(name, source).check
        try:
            result = check(output, answer, judge_input=given, **arguments)
        except UnicodeDecodeError:
            result = CheckerResult(False, 0, "the output is not UTF-8")
    print(credit(result, arguments["point_value"]))
    print(getattr(result, "feedback", None) or f"rejected by the checker {name}", file=sys.stderr)
