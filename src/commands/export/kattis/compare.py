#!/usr/bin/env python3
"""Compares as casejudge does.

Flags: lines, unordered, exact, tokens_by_line or tokens_by_filled_line; ignore_case; and the default
validator's two for tolerances.
"""

from __future__ import annotations

import re
import sys
from fractions import Fraction
from pathlib import Path

NUMBER = re.compile(rb"[-+]?(\d{1,2000}(\.\d{0,2000})?|\.\d{1,2000})([eE][-+]?\d{1,4})?")


def pieces(text: bytes, flags: list[str]) -> list[bytes]:
    if "ignore_case" in flags:
        text = text.lower()
    if "exact" in flags:
        return text.split(b"\n")
    if text.startswith(b"\xef\xbb\xbf"):
        text = text[3:]
    lines = [line.rstrip() for line in text.rstrip().splitlines()]
    if "tokens_by_line" in flags or "tokens_by_filled_line" in flags:
        return [b" ".join(line.split()) for line in lines if line or "tokens_by_line" in flags]
    return sorted(lines) if "unordered" in flags else lines


def is_near(expected: bytes, got: bytes, flags: list[str]) -> bool:
    if not (NUMBER.fullmatch(expected) and NUMBER.fullmatch(got)):
        return False
    wanted, actual = Fraction(expected.decode()), Fraction(got.decode())
    scales = {"float_absolute_tolerance": Fraction(1), "float_relative_tolerance": abs(wanted)}
    bounds = (scales[it] * Fraction(flags[at + 1]) for at, it in enumerate(flags) if it in scales)
    return any(abs(actual - wanted) <= bound for bound in bounds)


def is_same(expected: bytes, got: bytes, flags: list[str]) -> bool:
    wanted, actual = expected.split(b" "), got.split(b" ")
    return len(wanted) == len(actual) and all(
        it == actual[at] or is_near(it, actual[at], flags) for at, it in enumerate(wanted)
    )


def main() -> int:
    _, answer_file, feedback, *flags = sys.argv[1:]
    answer_bytes = Path(answer_file).read_bytes()
    if b"\0" in answer_bytes and not answer_bytes.startswith((b"\xff\xfe", b"\xfe\xff")):
        # In a binary file every byte counts.
        flags = ["exact"]
    answer = pieces(answer_bytes, flags)
    output = pieces(sys.stdin.buffer.read(), flags)
    message = f"expected {len(answer)} lines, got {len(output)}"
    for expected, got in zip(answer, output):  # noqa: B905 (`strict` needs Python 3.10)
        if expected != got and not is_same(expected, got, flags):
            message = f"expected {expected[:80]!r}, got {got[:80]!r}"
            break
    else:
        if len(answer) == len(output):
            return 42
    Path(feedback, "judgemessage.txt").write_text(message + "\n")
    return 43


sys.exit(main())
