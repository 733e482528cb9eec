#!/usr/bin/env python3
"""Speaks Kattis's protocol for the programs that wrapper.json names, which speak another."""

from __future__ import annotations

import argparse
import contextlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

ACCEPTED, REJECTED = 42, 43
HERE = Path(__file__).resolve().parent
SETTINGS = json.loads((HERE / "wrapper.json").read_text())


def command(role: str) -> list[str]:
    *interpreter, program = SETTINGS[role]
    return [*interpreter, str(HERE / program)]


def testlib_credit(code: int, stderr: str, share: Callable[[float], float]) -> float:
    """A line may quote the program's output, so it can lower the credit but never raise it."""
    percents = map(int, re.findall(r"^partially correct \((\d+)\)", stderr, re.MULTILINE))
    fitting = [percent for percent in percents if code in (0, percent, percent + 50)]
    if fitting and (code == 0 or not re.search(r"^(wrong|FAIL) ", stderr, re.MULTILINE)):
        return min(fitting) / 100
    if code == 7:
        points = re.findall(r"^points (\S+)", stderr, re.MULTILINE)
        fractions = re.findall(r"^partial (\S+)/(\S+)", stderr, re.MULTILINE)
        shares = [share(float(part)) for part in points]
        return min(shares + [float(part) / float(whole) for part, whole in fractions])
    return {0: 1, 1: 0, 2: 0, 4: 0, 8: 0}[code]


def hydro_credit(code: int, stderr: str, full_score: float) -> float:
    """A message may start with `score(N)` and `status(N)`."""
    usual = testlib_credit(code, stderr, lambda points: points / 100 if points > 1 else points)
    pattern = r"(?:ok|wrong answer|wrong output format) ((?:\s*(?:score|status)\(\d+\))*)"
    start = re.match(pattern, stderr)
    calls = dict(re.findall(r"(\w+)\((\d+)\)", start[1] if start else ""))
    if "score" in calls:
        return min(int(calls["score"]) / full_score, 1)
    return float(int(calls["status"]) == 1) if "status" in calls else usual


def kattis_credit(code: int, feedback: Path, full_score: float | None) -> float:
    if code == ACCEPTED and full_score is not None:
        for name, full in ("score_multiplier.txt", 1), ("score.txt", full_score):
            if (feedback / name).exists():
                return float((feedback / name).read_text().split()[0]) / full
    return {ACCEPTED: 1, REJECTED: 0}[code]


def peg_credit(code: int, stdout: str) -> float:
    """Two lines in a row that are numbers give a fraction, whatever the exit code."""
    usual, lines = {0: 1, 1: 0}[code], stdout.splitlines()
    for index in range(1, len(lines)):
        with contextlib.suppress(ArithmeticError, ValueError):
            if (fraction := float(lines[index - 1]) / float(lines[index])) > 0:
                return fraction
    return usual


def start(role: str, options: argparse.Namespace, work: Path) -> subprocess.Popen[bytes]:
    protocol, output = SETTINGS["protocol"], work / "output.txt"
    is_interactor = role == "interactor"
    stdin = None if is_interactor else output.open("rb")
    stdout = None if is_interactor else (work / "stdout").open("wb")
    pipes: list[int] = []
    if options.no_files:
        files = []
    elif protocol == "kattis":
        files = [options.input, options.answer, f"{options.feedback}/"]
    elif protocol == "peg":
        files = [options.answer, output, options.input]
    elif protocol != "cms":
        files = [options.input, output, options.answer]
    elif is_interactor:
        # A manager reads the case on standard input, and is told the pipes by name.
        pipes = [os.dup(0), os.dup(1)]
        files = [f"/dev/fd/{pipe}" for pipe in pipes]
        stdin, stdout = options.input.open("rb"), (work / "stdout").open("wb")
    else:
        files = [options.input, options.answer, output]
    process = subprocess.Popen(
        command(role) + [str(file) for file in files] + options.arguments,
        cwd=work,
        stdin=stdin,
        stdout=stdout,
        stderr=(work / "stderr").open("wb"),
        pass_fds=pipes,
        # It must outlive a program that has stopped reading.
        restore_signals=False,
    )
    if is_interactor:
        # The program sees the end of its input only when no copy of the pipe is left.
        for pipe in pipes:
            os.close(pipe)
        for stream in 0, 1:
            os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    return process


def credit_from(role: str, options: argparse.Namespace, work: Path) -> float:
    """Raises an error, which is the judge's, if the program breaks its protocol."""
    code = start(role, options, work).wait()
    stdout, stderr = ((work / name).read_text(errors="replace") for name in ("stdout", "stderr"))
    protocol = SETTINGS["protocol"]
    with (options.feedback / "judgemessage.txt").open("a", errors="replace") as message:
        message.write(stderr + (stdout if protocol == "simple" else ""))
    try:
        if protocol == "testlib":
            full = options.full_score
            credit = testlib_credit(code, stderr, lambda got: got / full if full else got > 0)
        elif protocol == "hydro":
            credit = hydro_credit(code, stderr, options.full_score or 1)
        elif protocol == "kattis":
            credit = kattis_credit(code, options.feedback, options.full_score)
        elif protocol == "peg":
            credit = peg_credit(code, stdout)
        elif protocol == "cms":
            credit = float(stdout.split()[0]) if code == 0 else -1
        else:
            credit = float(code == 0) if 0 <= code < 126 else -1
    except (ArithmeticError, LookupError, ValueError):
        credit = -1
    if not 0 <= credit <= 1:
        sys.exit(f"the {role} gave no ruling, and exited with {code}\n{stderr}")
    return credit


def validate_output() -> int:
    parser = argparse.ArgumentParser()
    for name in "input", "answer", "feedback":
        parser.add_argument(name, type=lambda path: Path(path).absolute())
    parser.add_argument("--points", type=float, help="what the case is worth")
    parser.add_argument("--partial", action="store_true", help="partial credit counts")
    parser.add_argument("--full-score", type=float, help="the score that means full credit")
    parser.add_argument("--no-files", action="store_true", help="the arguments name the files")
    end = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    options = parser.parse_args(sys.argv[1:end])
    options.arguments = sys.argv[end + 1 :]

    credit = 1.0
    with tempfile.TemporaryDirectory(dir=options.feedback) as folder:
        work = Path(folder)
        (work / "stdout").touch()
        (work / "input.txt").symlink_to(options.input)
        (work / "answer.txt").symlink_to(options.answer)
        with (work / "output.txt").open("wb") as output:
            if "interactor" not in SETTINGS:
                shutil.copyfileobj(sys.stdin.buffer, output)
        for role in "interactor", "checker":
            if role in SETTINGS and credit > 0:
                credit = min(credit, credit_from(role, options, work))
    for name in "score.txt", "score_multiplier.txt":
        (options.feedback / name).unlink(missing_ok=True)
    if credit == 0 or (credit < 1 and not options.partial):
        return REJECTED
    if options.points is not None:
        (options.feedback / "score.txt").write_text(f"{credit * options.points}\n")
    return ACCEPTED


def validate_input() -> int:
    code = subprocess.call(command("validator") + sys.argv[1:])
    return ACCEPTED if code in SETTINGS["success_codes"] else REJECTED


sys.exit(validate_input() if "validator" in SETTINGS else validate_output())
