"""What is measured, and against what."""

import json
import os
import shutil
import statistics
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from . import data
from .measure import Command, duration, ratio, row

HERE = Path(__file__).resolve().parent
REPOSITORY = HERE.parent.parent
SHELL_LOOP = 'for i in "$2"/*.in; do "$1" < "$i" | diff -q - "${i%.in}.out" || exit 1; done'
# Without this entry in its cache, `oj` looks for updates at every start.
OJ_IS_CURRENT = {
    "online-judge-tools": {"time": 9999999999, "version": "11.5.1"},
    "online-judge-api-client": {"time": 9999999999, "version": "10.10.1"},
}


@dataclass
class Bench:
    judge: Path
    rounds: int
    baselines: Path | None
    # A virtual environment with the peers, if they could be installed.
    peers: Path | None

    def run(self, suite: Path, *words: str | Path, one_core: bool = False) -> Command:
        cases = len(list(suite.glob("*.in")))
        says = f"{cases}/{cases} passed"
        return Command([self.judge, "run", suite, *words], says=says, one_core=one_core)

    def floor(self, count: int) -> Command:
        loop, program = data.build(HERE / "spawn_loop.c"), data.build(HERE / "sum.c")
        return Command([loop, program, data.sums(count), str(count)])

    def starts(self) -> None:
        floor, suite, program = self.floor(1000), data.sums(1000), Path("sum").absolute()
        found = ratio(self.run(suite, program, "-j1"), floor, self.rounds)
        work = "1,000 tiny cases, sandbox on, one job"
        row(work, found.value, "× a `posix_spawn` loop", found.times())

        least = Command([data.build(HERE / "judge_loop.c"), program, suite, "1000"])
        found = ratio(least, floor, self.rounds)
        work = "For scale: a C loop that also feeds inputs and compares outputs"
        row(work, found.value, "× the `posix_spawn` loop", found.times())

        alone = self.run(suite, program, "-j1", one_core=True)
        found = ratio(alone, self.run(suite, program, "-j2"), self.rounds)
        work = "The same, two jobs"
        row(work, found.value, "× as fast as one job on one core", found.times())

        # What the kernel and the machine allow, with no judge at all.
        half = f"./spawn_loop ./sum {suite} 500"
        both = Command(["sh", "-c", f"{half} & {half} && wait $!"])
        found = ratio(replace(floor, one_core=True), both, self.rounds)
        work = "For scale: two bare loops at once"
        row(work, found.value, "× as fast as one on one core", found.times())

        one = data.sums(1)
        bare = Command([program], says="0", stdin=one / "0.in")
        found = ratio(self.run(one, program), bare, 40 * self.rounds)
        work = "One case, start to exit, sandbox on"
        row(work, found.value, "× the program alone", found.times())

    def streams(self) -> None:
        suite, program = data.large_inputs(10, 21), data.build(HERE / "count_bytes.c")
        floor = Command([data.build(HERE / "spawn_loop.c"), program, suite, "10"])
        found = ratio(self.run(suite, program, "-j1"), floor, self.rounds)
        work = "Ten inputs of 21 MB, one job"
        row(work, found.value, "× a loop that only reads them", found.times())

        least = Command([data.build(HERE / "copy_loop.c"), program, suite, "10"])
        found = ratio(least, floor, self.rounds)
        work = "For scale: a C loop that first copies each into a memory file"
        row(work, found.value, "× that loop", found.times())
        shutil.rmtree(suite)

        interactor, program = data.build(HERE / "ask.c"), data.build(HERE / "reply.c")
        flags: list[str | Path] = ["--interactor", interactor, "--protocol", "simple", "-t", "20"]
        os.mkfifo("replies")
        direct = Command(["bash", "-o", "pipefail", "-c", "./ask <replies | ./reply >replies"])
        found = ratio(self.run(data.sums(1), program, *flags), direct, self.rounds)
        row("50,000 exchanges with an interactor", found.value, "× direct pipes", found.times())

        least = Command([data.build(HERE / "relay.c"), interactor, program])
        found = ratio(least, direct, self.rounds)
        work = "For scale: a C relay that only passes the lines on"
        row(work, found.value, "× direct pipes", found.times())

    def reuse(self) -> None:
        suite = Path(shutil.copytree(REPOSITORY / "cases/flood", "flood"))
        words: list[str | Path] = [self.judge, "verify", suite, "--reuse"]
        again = Command(words, environment={"CASEJUDGE_CACHE": "cache"})
        first = replace(again, before=lambda: shutil.rmtree("cache", ignore_errors=True))
        found = ratio(first, again, min(3, self.rounds), warm_up=False)
        work = "`verify --reuse` of `cases/flood` with nothing changed"
        row(work, 100 / found.value, "% of the first run", found.times())

    def peers_starts(self) -> None:
        floor, suite, program = self.floor(1000), data.sums(1000), Path("sum").absolute()
        peers = {
            "a bash loop with `diff`": Command(["bash", "-c", SHELL_LOOP, "-", program, suite])
        }
        if self.peers:
            cache = Path("oj/online-judge-tools").absolute()
            cache.mkdir(parents=True)
            (cache / "pypi.json").write_text(json.dumps(OJ_IS_CURRENT))
            words: list[str | Path] = [self.peers / "bin/oj", "test", "-c", program, "-d", suite]
            environment = {"XDG_CACHE_HOME": str(cache.parent)}
            peers["`oj test`"] = Command(words, says="1000 cases", environment=environment)
        for name, peer in peers.items():
            found = ratio(peer, floor, min(3, self.rounds), warm_up=False)
            row(f"Peer: 1,000 tiny cases by {name}", found.value, "× the loop", found.times())

    def in_process(self) -> None:
        few = self.run(data.boards(self.judge, 10_000), "-j1")
        found = ratio(self.floor(1000), few, self.rounds)
        work = "10,000 marbles boards in-process, one job, files read"
        row(work, found.value * 10, "× as fast a case as the loop", found.times())

        many = self.run(data.boards(self.judge, 100_000), "-j1")
        found = ratio(many, few, self.rounds)
        row("100,000 boards", found.value, "× the time of 10,000", found.times())
        row("Memory for 100,000 boards", many.peak_mib(), " MiB")

    def solvers(self) -> None:
        if not self.baselines:
            return
        for puzzle, source in [("marbles", "marbles_dfs.cpp"), ("flood", "flood_layers.cpp")]:
            words: list[str | Path] = [
                self.judge,
                "run",
                REPOSITORY / "cases" / puzzle,
                "-j1",
                "--json",
                "-",
            ]
            words += [f"builtin:{puzzle}", data.build(self.baselines / source)]
            reports = [
                json.loads(subprocess.run(words, check=True, capture_output=True).stdout)
                for _ in range(3)
            ]
            ours, theirs = (
                max(
                    statistics.median(
                        report["runs"][run]["cases"][case]["wall_ms"] for report in reports
                    )
                    for case in range(reports[0]["runs"][run]["total"])
                )
                for run in (0, 1)
            )
            work = f"`{puzzle}` in-process, each on its slowest board"
            detail = f"{duration(theirs / 1000)} / {duration(ours / 1000)}"
            row(work, theirs / ours, f"× as fast as `{source}`", detail)

    def comparison(self) -> None:
        peak = 0.0
        for kind, flags, work in [
            ("equal", [], "100 MB, equal bytes"),
            ("spacing", ["--compare", "tokens"], "100 MB of tokens, spaced differently"),
            ("floats", ["--tolerance", "1e-6"], "100 MB of floats within the tolerance"),
            ("one line", ["--compare", "tokens"], None),
            ("late mismatch", [], None),
        ]:
            answer, output = data.large_pair(kind)
            exit_code = int(kind == "late mismatch")
            ours = Command([self.judge, "compare", answer, output, *flags], exit_code)
            Path("large").mkdir()
            Path("large/1.in").touch()
            Path("large/1.out").hardlink_to(answer)
            words: list[str | Path] = [
                self.judge,
                "run",
                "large",
                "-c",
                f"cat {output}",
                "-t",
                "20",
                *flags,
            ]
            peak = max(peak, ours.peak_mib(), Command(words, exit_code).peak_mib())
            shutil.rmtree("large")
            if work:
                found = ratio(ours, Command(["cmp", answer, "answer-copy"]), self.rounds)
                row(work, found.value, "× `cmp`", found.times())
                self.kattis_validator(kind, answer, output)
        work = "Memory of `compare` and `run` in those, in one long line and in a late mismatch"
        row(work, peak, " MiB")

    def kattis_validator(self, kind: str, answer: Path, output: Path) -> None:
        found_at = self.peers.rglob("default_validator") if self.peers else iter(())
        validator = next((path for path in found_at if path.is_file()), None)
        if validator and kind != "equal":
            flags = ["float_tolerance", "1e-6"] if kind == "floats" else []
            peer = Command([validator, "/dev/null", answer, ".", *flags], 42, stdin=output)
            found = ratio(peer, Command(["cmp", answer, "answer-copy"]), 1, warm_up=False)
            row("Peer: the same by Kattis's validator", found.value, "× `cmp`", found.times())

    def growth(self) -> None:
        """Ten times the work should take little more than ten times as long."""

        def report(suites: int = 1, programs: int = 1, cases: int = 1, groups: int = 0) -> Command:
            saved = data.results(suites, programs, cases, groups)
            words: list[str | Path] = [self.judge, "report", saved, "--baseline", saved]
            words += ["--json", "r.json", "--junit", "r.xml", "--markdown", "r.md"]
            words += ["--html", "r.html", *(["--gradescope", "g.json"] if programs == 1 else [])]
            return Command(words, says="no new failures", cpu_time=True)

        def read_groups(count: int, glob: str) -> Command:
            suite = data.grouped(count, glob)
            words: list[str | Path] = [self.judge, "run", suite, "-c", "true", "--filter", "g0/1"]
            return Command(words, says="1/1 passed", cpu_time=True)

        kinds: dict[str, Callable[[int], Command]] = {
            "`report --baseline`, 10,000 cases": lambda n: report(cases=n),
            "The same, 10,000 programs": lambda n: report(programs=n, cases=3),
            "The same, 10,000 suites": lambda n: report(suites=n, cases=3),
            "The same, 10,000 groups": lambda n: report(cases=3 * n, groups=n),
            "Reading 10,000 groups, each a folder": lambda n: read_groups(n, ""),
            "Reading 10,000 groups, each a glob": lambda n: read_groups(n, "/*"),
        }
        for work, command in kinds.items():
            found = ratio(command(10_000), command(1000), self.rounds)
            row(work, found.value, "× the CPU time of 1,000", found.times())
