"""Describes a failed test: what went wrong and at which lines, without the framework's frames."""

from __future__ import annotations

import linecache
import os
import traceback
import unittest

ROOT = os.getcwd() + "/"
LONGEST_TEXT = 1200
MOST_LINES = 14
MOST_FRAMES = 3


def is_own(path: str) -> bool:
    """Whether a file is the teacher's or the student's."""
    path = os.path.join(ROOT, path)
    is_foreign = "/.casejudge/" in path or "-packages/" in path
    return path.startswith(ROOT) and not is_foreign and os.path.isfile(path)


def kind_of(error: BaseException) -> str:
    name = type(error).__name__
    if isinstance(error, unittest.SkipTest) or name in ("Skipped", "XFailed"):
        return "skip"
    if isinstance(error, AssertionError) or name == "Failed":
        return "fail"
    return "memory" if isinstance(error, MemoryError) else "error"


def shorten(text: str) -> str:
    lines = [line for line in text.splitlines() if line.strip(" ?^+-") and "Use -v" not in line]
    short = "\n".join(lines[:MOST_LINES])[:LONGEST_TEXT]
    return short if short == "\n".join(lines) else short + " ..."


def places(error: BaseException) -> list[str]:
    """Returns the innermost lines, and the test's line that led there."""
    found = [
        (frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)
    ]
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        found.append((error.filename, error.lineno))
    own = list(dict.fromkeys(place for place in reversed(found) if is_own(place[0])))
    shown = own[:MOST_FRAMES] + own[MOST_FRAMES:][-1:]
    return [
        f"{os.path.relpath(path, ROOT)}:{line}: {linecache.getline(path, line).strip()[:200]}"
        for path, line in shown
    ]


def describe(error: BaseException) -> tuple[str, str]:
    """Returns the kind of event, and its text."""
    kind = kind_of(error)
    try:
        said = error.msg if isinstance(error, SyntaxError) else str(error)
    except Exception:  # noqa: BLE001 - the program's own exception may have a broken __str__.
        said = ""
    if isinstance(error, SystemExit):
        said = f"the program called exit({said})"
    elif kind == "error":
        said = f"{type(error).__name__}: {said}" if said else type(error).__name__
    elif kind == "fail" and not said.strip():
        said = "an assertion failed"
    return kind, "\n".join([shorten(said.replace(ROOT, "")), *places(error)])
