"""The benchmarks' inputs, made in the current folder."""

import json
import random
import subprocess
from pathlib import Path

MEGABYTES = 100


def build(source: Path) -> Path:
    binary = Path(source.stem).absolute()
    compiler = "gcc" if source.suffix == ".c" else "g++"
    subprocess.run([compiler, "-O2", "-w", source, "-o", binary], check=True)
    return binary


def sums(count: int) -> Path:
    folder = Path(f"sums-{count}")
    if not folder.exists():
        folder.mkdir()
        for number in range(count):
            (folder / f"{number}.in").write_text(f"{number} {number % 97}\n")
            (folder / f"{number}.out").write_text(f"{number + number % 97}\n")
    return folder


def large_inputs(count: int, megabytes: int) -> Path:
    """Lines of numbers, each input with its length as its answer."""
    folder = Path("large-inputs")
    folder.mkdir()
    for number in range(count):
        text = f"{number:06}\n" * (megabytes * 1_000_000 // 7)
        (folder / f"{number}.in").write_text(text)
        (folder / f"{number}.out").write_text(f"{len(text)}\n")
    return folder


def boards(judge: Path, count: int) -> Path:
    folder = Path(f"boards-{count}")
    if not folder.exists():
        words = [str(judge), "gen", "marbles", "--seed", "1", "--count", str(count)]
        subprocess.run([*words, "--out", str(folder)], check=True, capture_output=True)
    return folder


def large_pair(kind: str) -> tuple[Path, Path]:
    """An answer of 100 MB, and an output that differs from it as `kind` says."""
    chance = random.Random(1)
    if kind == "floats":
        numbers = [chance.uniform(-1000, 1000) for _ in range(100_000)]
        answer = "".join(f"{number:.9f}\n" for number in numbers)
        output = "".join(f"{number + chance.uniform(1e-8, 5e-7):.9f}\n" for number in numbers)
    else:
        tokens = [str(chance.randrange(10 ** chance.randint(1, 9))) for _ in range(100_000)]
        lines = [tokens[start : start + 10] for start in range(0, len(tokens), 10)]
        end = " " if kind == "one line" else "\n"
        answer = output = "".join(" ".join(line) + end for line in lines)
        if kind in ("spacing", "one line"):
            gaps = ["  ", "\t", " \t"] + ([] if kind == "one line" else [" \n"])
            output = "".join(token + chance.choice(gaps) for token in tokens)
    repeats = MEGABYTES * 1_000_000 // len(answer)
    Path("answer").write_text(answer * repeats)
    Path("answer-copy").write_text(answer * repeats)
    last = output[:-2] + "x\n" if kind == "late mismatch" else output
    Path("output").write_text(output * (repeats - 1) + last)
    return Path("answer"), Path("output")


def results(suites: int, programs: int, cases: int, groups: int) -> Path:
    """Saved results in which every third case fails."""
    scoring = {"points": 1, "scoring": "all", "hidden": False, "score": 0}
    judged = [
        {"name": f"c{case}", "verdict": "AC" if case % 3 else "WA", "cpu_ms": 1, "wall_ms": 2}
        | ({"group": f"g{case % groups}"} if groups else {})
        for case in range(cases)
    ]
    run = {
        "verdict": "WA",
        "passed": 0,
        "total": cases,
        "max_score": 100,
        "groups": [{"name": f"g{group}"} | scoring for group in range(groups)],
        "cases": judged,
    }
    runs = [
        {"suite": f"s{suite}", "program": f"p{program}"} | run
        for suite in range(suites)
        for program in range(programs)
    ]
    path = Path(f"results-{suites}-{programs}-{cases}-{groups}.json")
    path.write_text(json.dumps({"format": 1, "runs": runs}))
    return path


def grouped(count: int, glob: str) -> Path:
    """A suite with a folder and a group for each case. `glob` follows the folder in `cases`."""
    suite = Path(f"groups-{count}")
    tables = []
    for group in range(count):
        folder = suite / f"g{group}"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "1.in").touch()
        (folder / "1.out").touch()
        tables.append(f"[[group]]\ncases = 'g{group}{glob}'\npoints = 1\n")
    (suite / "problem.toml").write_text("".join(tables))
    return suite
