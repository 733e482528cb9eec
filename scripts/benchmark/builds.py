"""Work in which building takes most of the time: classes of students, and projects after an edit."""

import itertools
import os
import random
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from . import data
from .measure import Command, ratio, row
from .sections import Bench

CASES = 10
SERIAL_LOOP = r"""
for source in "$1"/*/*; do
  case $source in
    *.c) gcc -O2 -std=gnu17 -pthread "$source" -o student -lm; run=./student ;;
    *.cpp) g++ -O2 -std=gnu++17 -pthread "$source" -o student; run=./student ;;
    *.java) javac -d classes "$source"; run="java -cp classes Main" ;;
    *.py) run="$3 $source" ;;
  esac
  for input in "$2"/*.in; do $run < "$input" | diff -q - "${input%.in}.out"; done
done
"""

# Ways to add up the input: the headers that each needs besides <iostream>, and its statements.
CPP_WAYS = [
    ("", "for (long x; cin >> x;) TOTAL += x;"),
    ("string", "for (string word; cin >> word;) TOTAL += stol(word);"),
    (
        "vector",
        "vector<long> v; for (long x; cin >> x;) v.push_back(x); for (long x : v) TOTAL += x;",
    ),
    (
        "vector algorithm",
        (
            "vector<int> v; for (int x; cin >> x;) v.push_back(x);"
            " sort(v.begin(), v.end()); for (int x : v) TOTAL += x;"
        ),
    ),
    (
        "queue",
        (
            "queue<long> q; for (long x; cin >> x;) q.push(x);"
            " for (; !q.empty(); q.pop()) TOTAL += q.front();"
        ),
    ),
    (
        "map",
        (
            "map<long, int> seen; for (long x; cin >> x;) seen[x]++;"
            " for (auto [x, n] : seen) TOTAL += x * n;"
        ),
    ),
    (
        "sstream string",
        (
            "string line; getline(cin, line); istringstream in(line);"
            " for (long x; in >> x;) TOTAL += x;"
        ),
    ),
]
# Headers that students include out of habit, and the share of them who do.
CPP_HABITS = {
    "vector": 0.4,
    "algorithm": 0.4,
    "string": 0.3,
    "cmath": 0.2,
    "cstring": 0.15,
    "cstdio": 0.15,
    "iomanip": 0.1,
    "set": 0.1,
}
JAVA_WAYS = [
    "TOTAL = in.nextInt() + in.nextInt();",
    "while (in.hasNextLong()) TOTAL += in.nextLong();",
    'for (String word : in.nextLine().split(" ")) TOTAL += Integer.parseInt(word);',
    (
        "List<Integer> all = new ArrayList<>(); while (in.hasNext()) all.add(in.nextInt());"
        " for (int x : all) TOTAL += x;"
    ),
    "int[] all = {in.nextInt(), in.nextInt()}; Arrays.sort(all); for (int x : all) TOTAL += x;",
]


def cpp_with(headers: list[str], statements: str) -> str:
    includes = "".join(f"#include <{name}>\n" for name in headers)
    body = f"long TOTAL = 0;\n{statements}\ncout << TOTAL << endl;"
    return f"{includes}using namespace std;\nint main() {{\n{body}\n}}\n"


def cpp(chance: random.Random) -> tuple[str, str]:
    needed, statements = chance.choice(CPP_WAYS)
    habits = [name for name, share in CPP_HABITS.items() if chance.random() < share]
    headers = list(dict.fromkeys(needed.split() + habits))
    chance.shuffle(headers)
    headers.insert(0 if chance.random() < 0.75 else len(headers), "iostream")
    return "main.cpp", cpp_with(headers, statements)


def contest_cpp(chance: random.Random) -> tuple[str, str]:
    return "main.cpp", cpp_with(["bits/stdc++.h"], chance.choice(CPP_WAYS)[1])


def java(chance: random.Random) -> tuple[str, str]:
    return "Main.java", (
        "import java.util.*;\npublic class Main {\npublic static void main(String[] args) {\n"
        f"Scanner in = new Scanner(System.in);\nlong TOTAL = 0;\n{chance.choice(JAVA_WAYS)}\n"
        "System.out.println(TOTAL);\n}\n}\n"
    )


def c(chance: random.Random) -> tuple[str, str]:
    headers = ["stdio.h", *chance.sample(["stdlib.h", "string.h", "math.h"], chance.randint(0, 2))]
    return "main.c", "".join(f"#include <{name}>\n" for name in headers) + (
        'int main(void) {\nlong TOTAL = 0, x;\nwhile (scanf("%ld", &x) == 1) TOTAL += x;\n'
        'printf("%ld\\n", TOTAL);\n}\n'
    )


def python(chance: random.Random) -> tuple[str, str]:
    ways = [
        "TOTAL = sum(map(int, input().split()))",
        "a, b = input().split()\nTOTAL = int(a) + int(b)",
        "import sys\nTOTAL = sum(int(word) for word in sys.stdin.read().split())",
    ]
    return "main.py", f"{chance.choice(ways)}\nprint(TOTAL)\n"


Student = Callable[[random.Random], tuple[str, str]]


def write(folder: Path, files: dict[str, str]) -> Path:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


@dataclass
class Exercise:
    suite: Path
    cases: int = CASES
    loop: str = SERIAL_LOOP
    # Python's real path, since a version manager's shim would slow only the loop.
    python: Path = Path(sys.executable)


def grade_class(
    bench: Bench, work: str, students: list[Student], exercise: Exercise | None = None
) -> Command:
    """Returns the command that grades the class, for further comparisons."""
    exercise = exercise or Exercise(data.sums(CASES))
    chance, suite, folder = random.Random(1), exercise.suite, Path("class")
    path = {"PATH": f"{exercise.python.parent}:{os.environ['PATH']}"}
    shutil.rmtree(folder, ignore_errors=True)
    for number, student in enumerate(chance.sample(students, len(students))):
        name, text = student(chance)
        # No two are the same, or one would be judged for both.
        write(folder, {f"student-{number:02}/{name}": text.replace("TOTAL", f"total{number}")})

    def forget() -> None:
        shutil.rmtree("cache", ignore_errors=True)
        shutil.rmtree("graded", ignore_errors=True)

    words: list[str | Path] = [bench.judge, "grade", suite, folder, "--out", "graded", "-j2"]
    ours = Command(words, environment={"CASEJUDGE_CACHE": "cache"} | path, before=forget)
    loop: list[str | Path] = ["bash", "-ec", exercise.loop, "-", folder, suite, exercise.python]
    serial = Command(loop, environment=path)
    found = ratio(serial, ours, min(3, bench.rounds), warm_up=False)
    if Path("graded/grades.csv").read_text().count(",AC") != len(students):
        sys.exit(f"grade did not accept all {len(students)} submissions")
    work = f"Grading {work}, {exercise.cases} cases, cold cache, two jobs"
    row(work, found.value, "× as fast as a serial loop", found.times())
    return ours


def mixed_class(bench: Bench) -> None:
    counts: dict[Student, int] = {python: 12, java: 8, c: 8, cpp: 10, contest_cpp: 2}
    students = [student for student, count in counts.items() for _ in range(count)]
    grade_class(bench, "40 students in Python, Java, C and C++", students)


def java_class(bench: Bench) -> None:
    ours = grade_class(bench, "30 Java students who use `Scanner`", [java] * 30)
    # The serial loop has left the last student's classes.
    half = f"for _ in $(seq {15 * CASES}); do java -cp classes Main <$0 >/dev/null; done"
    both = ["bash", "-ec", f"{half} & {half}; wait $!", str(data.sums(CASES) / "0.in")]
    found = ratio(ours, Command([*both]), min(3, bench.rounds), warm_up=False)
    work = "The same grading"
    row(work, found.value, "× the time of only its JVM runs, two at a time", found.times())


def cpp_class(bench: Bench) -> None:
    grade_class(bench, "30 C++ students with `<iostream>` and assorted headers", [cpp] * 30)


def grading(bench: Bench) -> None:
    grade_class(bench, "40 C++ students with `bits/stdc++.h`", [contest_cpp] * 40)


def after_edit(bench: Bench, work: str, program: Path, edited: Path, build: str) -> None:
    """Each side gets an edit that it has never seen, to the number that stands for `EDIT`."""
    text, edits = edited.read_text(), itertools.count(1000)

    def edit() -> None:
        edited.write_text(text.replace("EDIT", str(next(edits))))

    ours = bench.run(data.sums(1), program)
    ours.environment, ours.before = {"CASEJUDGE_CACHE": "edit-cache"}, edit
    caches = {"GOCACHE": str(Path("go-cache").absolute())}
    own_tool = Command(["sh", "-ec", build], environment=caches, before=edit)
    found = ratio(ours, own_tool, bench.rounds)
    tool = " ".join(word for word in build.split("&& ")[-1].split()[:2] if word.isalpha())
    row(f"{work} after an edit", found.value, f"× a warm `{tool}`", found.times())


def go_edit(bench: Bench) -> None:
    text = (
        'package main\nimport ("bufio"; "fmt"; "os"; "sort")\nfunc main() {\n'
        "terms := make([]int, 2, EDIT)\n"
        "fmt.Fscan(bufio.NewReader(os.Stdin), &terms[0], &terms[1])\n"
        "sort.Ints(terms)\nfmt.Println(terms[0] + terms[1])\n}\n"
    )
    source = write(Path("go-program"), {"main.go": text}) / "main.go"
    after_edit(bench, "A Go program", source, source, f"go build -o go-binary {source}")


def cargo_edit(bench: Bench) -> None:
    """Its dependencies are among casejudge's own, so they have been downloaded."""
    files = {
        "Cargo.toml": '[package]\nname = "sum"\nversion = "0.1.0"\nedition = "2021"\n'
        '[dependencies]\nanyhow = "1"\nmemchr = "2"\n',
        "src/main.rs": "mod terms;\nfn main() -> anyhow::Result<()> {\n"
        "let text = std::io::read_to_string(std::io::stdin())?;\n"
        'println!("{}", terms::parse(&text)?.iter().sum::<i64>());\nOk(())\n}\n',
        "src/terms.rs": "pub fn parse(text: &str) -> anyhow::Result<Vec<i64>> {\n"
        'anyhow::ensure!(text.len() < EDIT, "too long");\n'
        "let end = memchr::memchr(b'\\n', text.as_bytes()).unwrap_or(text.len());\n"
        "text[..end].split(' ').map(|word| Ok(word.parse()?)).collect()\n}\n",
    }
    folder = write(Path("cargo-project"), files)
    subprocess.run(["cargo", "generate-lockfile", "--offline", "--quiet"], cwd=folder, check=True)
    build = f"cd {folder} && cargo build --release --offline --target-dir ../cargo-target"
    after_edit(bench, "A Cargo project", folder, folder / "src/terms.rs", build)


def make_edit(bench: Bench) -> None:
    parts = [f"part{number}" for number in range(7)]
    files = {
        "Makefile": f"CXXFLAGS = -O2\nsum: main.o {' '.join(f'{it}.o' for it in parts)}\n"
        "\t$(CXX) -o $@ $^\n",
        "parts.h": "#include <vector>\n"
        + "".join(f"long {it}(std::vector<long> terms);\n" for it in parts),
        "main.cpp": '#include <iostream>\n#include "parts.h"\nint main() {\n'
        "long a, b;\nstd::cin >> a >> b;\nstd::cout << part0({a, b}) << std::endl;\n}\n",
    }
    for part in parts:
        files[f"{part}.cpp"] = (
            '#include <algorithm>\n#include <numeric>\n#include "parts.h"\n'
            f"long {part}(std::vector<long> terms) {{\n"
            f"terms.reserve({'EDIT' if part == 'part0' else 8});\n"
            "std::sort(terms.begin(), terms.end());\n"
            "return std::accumulate(terms.begin(), terms.end(), 0L);\n}\n"
        )
    folder = write(Path("make-project"), files)
    build = f"cd {folder} && make"
    after_edit(bench, "A make project of 8 C++ files", folder, folder / "part0.cpp", build)
