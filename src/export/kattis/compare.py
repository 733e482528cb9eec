#!/usr/bin/env python3
"""Compares as casejudge does. Flags: lines, unordered or exact, and then perhaps ignore_case."""

from __future__ import annotations

import sys
from pathlib import Path


def pieces(text: bytes, flags: list[str]) -> list[bytes]:
    if "ignore_case" in flags:
        text = text.lower()
    if "exact" in flags:
        return text.split(b"\n")
    if text.startswith(b"\xef\xbb\xbf"):
        text = text[3:]
    lines = [line.rstrip() for line in text.rstrip().splitlines()]
    return sorted(lines) if "unordered" in flags else lines


def main() -> int:
    _, answer_file, feedback, *flags = sys.argv[1:]
    answer = pieces(Path(answer_file).read_bytes(), flags)
    output = pieces(sys.stdin.buffer.read(), flags)
    if output == answer:
        return 42
    message = f"expected {len(answer)} lines, got {len(output)}"
    for expected, got in zip(answer, output):  # noqa: B905 (`strict` needs Python 3.10)
        if expected != got:
            message = f"expected {expected[:80]!r}, got {got[:80]!r}"
            break
    Path(feedback, "judgemessage.txt").write_text(message + "\n")
    return 43


sys.exit(main())
