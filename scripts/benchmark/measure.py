"""Timing commands against each other."""

import os
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path


@dataclass
class Command:
    words: Sequence[str | Path]
    exit_code: int = 0
    # Text that it must print, so that a run which judged nothing cannot count as fast.
    says: str = ""
    stdin: Path | None = None
    environment: dict[str, str] = field(default_factory=dict)
    one_core: bool = False
    before: Callable[[], None] | None = None
    # Measure CPU time, which depends less on the machine's load than wall time does.
    cpu_time: bool = False

    def seconds(self) -> float:
        """Runs it in the current folder, checks how it ended, and returns its time."""
        if self.before:
            self.before()
        words = [str(word) for word in self.words]
        cores = os.sched_getaffinity(0)
        if self.one_core:
            os.sched_setaffinity(0, {min(cores)})
        # The same small environment for all, since copying it is part of every start.
        kept = {name: os.environ[name] for name in ("PATH", "HOME") if name in os.environ}
        with open(self.stdin or os.devnull, "rb") as stdin, open("log", "w+b") as log:
            streams = [(stdin.fileno(), 0), (log.fileno(), 1), (log.fileno(), 2)]
            actions = [(os.POSIX_SPAWN_DUP2, source, target) for source, target in streams]
            started = time.perf_counter()
            child = os.posix_spawnp(words[0], words, kept | self.environment, file_actions=actions)
            _, status, usage = os.wait4(child, 0)
            elapsed = time.perf_counter() - started
        os.sched_setaffinity(0, cores)
        said = Path("log").read_text(errors="replace")
        if os.waitstatus_to_exitcode(status) != self.exit_code or self.says not in said:
            sys.exit(f"{' '.join(words)} did not end as expected:\n{said[-2000:]}")
        return usage.ru_utime + usage.ru_stime if self.cpu_time else elapsed

    def peak_mib(self) -> float:
        """Through GNU time, as a child of this script would start from the script's own peak."""
        # Linux maps a file that was just written in pieces of megabytes, used or not. So the
        # binary is read anew from the disk, as it is after a restart.
        with open(self.words[0], "rb") as binary:
            os.fsync(binary)
            os.posix_fadvise(binary.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        timed = ["time", "--quiet", "-f", "%M", "-o", "peak", *self.words]
        Command(timed, self.exit_code, self.says, self.stdin, self.environment).seconds()
        return int(Path("peak").read_text()) / 1024


@dataclass
class Ratio:
    value: float
    first_seconds: float
    second_seconds: float

    def times(self) -> str:
        return f"{duration(self.first_seconds)} / {duration(self.second_seconds)}"


def ratio(first: Command, second: Command, rounds: int, warm_up: bool = True) -> Ratio:
    """Runs the two in turn, so that a change in the machine's load reaches both."""
    pairs = [(first.seconds(), second.seconds()) for _ in range(rounds + warm_up)][warm_up:]
    return Ratio(
        statistics.median(one / other for one, other in pairs),
        statistics.median(one for one, _ in pairs),
        statistics.median(other for _, other in pairs),
    )


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def row(work: str, value: float, unit: str, detail: str = "") -> None:
    """Prints one row of a Markdown table."""
    figure = f"{value:,.0f}" if value >= 100 else f"{value:.1f}" if value >= 10 else f"{value:.2f}"
    print(f"| {work} | {figure}{unit} | {detail} |", flush=True)
