"""Work in which starting an interpreter takes most of the time: Python, and unit tests."""

import functools
import os
import random
import subprocess
import sys
from pathlib import Path

from . import builds, data
from .measure import Command, ratio, row
from .sections import REPOSITORY, Bench

STUDENTS, CASES = 30, 20
PYTEST_LOOP = r"""
for student in "$1"/*; do PYTHONPATH=$student python3 -B -m pytest -q -p no:cacheprovider "$2"; done
"""
JUNIT_LOOP = r"""
jars=/usr/share/java/junit4.jar:/usr/share/java/hamcrest.jar
for student in "$1"/*; do
  javac -cp $jars -d classes "$student"/*.java "$2"/*.java
  java -cp $jars:classes org.junit.runner.JUnitCore SumTest
done
"""


@functools.cache
def python() -> Path:
    """Returns a Python with nothing but numpy and pytest, so that no other package slows its start."""
    folder = REPOSITORY / "target/bench-python"
    if not (folder / "bin/pytest").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        pip = [str(folder / "bin/pip"), "--quiet"]
        subprocess.run([*pip, "install", "numpy", "pytest"], check=True)
        subprocess.run([*pip, "uninstall", "--yes", "setuptools"], check=True)
    return folder / "bin/python3"


def with_python() -> dict[str, str]:
    return {"PATH": f"{python().parent}:{os.environ['PATH']}"}


def grade(bench: Bench, work: str, student: builds.Student, suite: Path, loop: str) -> None:
    exercise = builds.Exercise(suite, CASES, loop, python())
    builds.grade_class(bench, work, [student] * STUDENTS, exercise)


def python_class(bench: Bench) -> None:
    grade(bench, "30 Python students", builds.python, data.sums(CASES), builds.SERIAL_LOOP)


def numpy_class(bench: Bench) -> None:
    def student(_: random.Random) -> tuple[str, str]:
        adds = "TOTAL = np.array(input().split(), dtype=int).sum()"
        return "main.py", f"import numpy as np\n{adds}\nprint(TOTAL)\n"

    grade(bench, "30 students who import numpy", student, data.sums(CASES), builds.SERIAL_LOOP)


def pytest_class(bench: Bench) -> None:
    def student(_: random.Random) -> tuple[str, str]:
        return "adding.py", "def add(a, b):\n    TOTAL = a + b\n    return TOTAL\n"

    tests = [f"def test_{n}():\n    assert add({n}, 2) == {n + 2}\n" for n in range(CASES)]
    suite = {"test_adding.py": "from adding import add\n" + "".join(tests)}
    grade(
        bench, "30 students with pytest", student, builds.write(Path("pytests"), suite), PYTEST_LOOP
    )


def junit_class(bench: Bench) -> None:
    def student(_: random.Random) -> tuple[str, str]:
        method = "static int add(int a, int b) { int TOTAL = a + b; return TOTAL; }"
        return "Sum.java", f"public class Sum {{ {method} }}\n"

    test = "@Test public void adds{0}() {{ Assert.assertEquals({0} + 2, Sum.add({0}, 2)); }}\n"
    tests = "".join(test.format(number) for number in range(CASES))
    suite = {"SumTest.java": f"import org.junit.*;\npublic class SumTest {{\n{tests}}}\n"}
    grade(bench, "30 students with JUnit", student, builds.write(Path("junits"), suite), JUNIT_LOOP)


def stress(bench: Bench) -> None:
    tools = 'generator = "generate.py"\nreference = "reference.py"\n'
    files = {
        "generate.py": "import random, sys\nrandom.seed(int(sys.argv[1]))\n"
        "print(random.randint(1, 99), random.randint(1, 99))\n",
        "reference.py": "print(sum(map(int, input().split())))\n",
        "solution.py": "a, b = input().split()\nprint(int(a) + int(b))\n",
    }

    def search(name: str, settings: str) -> Command:
        suite = builds.write(Path(name), files | {"problem.toml": tools + settings})
        words: list[str | Path] = [bench.judge, "stress", suite, suite / "solution.py"]
        words += ["--runs", "300", "--seed", "1", "-j2"]
        return Command(words, says="No failure in 300 runs", environment=with_python())

    plain = search("plain", '[language.python]\nflags = "-B"\n')
    found = ratio(plain, search("forked", ""), min(3, bench.rounds))
    work = "`stress` with three Python programs, 300 inputs"
    row(work, found.value, "× as fast as with plain starts", found.times())
