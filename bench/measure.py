"""What every benchmark shares: timing, memory, and one row of the table."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared" / "data"
COMMAND = ROOT / "build" / "bin" / "riskbound"


@dataclass(frozen=True)
class Row:
    """One measurement beside its baseline, from the same run."""

    job: str
    baseline: str
    measured: str
    target: str
    met: bool

    def __str__(self) -> str:
        verdict = "met" if self.met else "**missed**"
        return f"| {self.job} | {self.baseline} | {self.measured} | {self.target}: {verdict} |"


def speed(job: str, ours: float, baseline: str, theirs: float, at_least: float) -> Row:
    """Compare two times in seconds."""
    ratio = theirs / ours
    digits = 0 if ratio >= 100 else 2
    measured = f"{ours:.3g} s against {theirs:.3g} s: {ratio:,.{digits}f}x"
    return Row(job, baseline, measured, f"{at_least:,g}x", ratio >= at_least)


def memory(job: str, megabytes: float, under: float) -> Row:
    return Row(job, "", f"{megabytes:.0f} MB", f"under {under:,g} MB", megabytes < under)


def best_time(work: Callable[[], object], repeats: int = 3) -> float:
    """The least wall time in seconds, which other load disturbs least."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def _status_megabytes(field: str) -> float:
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field)) * 1024 / 1e6


def added_megabytes(work: Callable[[], object]) -> float:
    """How far `work` raises this process's resident memory at its peak."""
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    before = _status_megabytes("VmRSS")
    work()
    return _status_megabytes("VmHWM") - before


def peak_megabytes(command: Sequence[str | os.PathLike[str]]) -> float:
    """The peak resident memory of a command."""
    # A child's peak starts from its parent's, so a small interpreter stands between.
    probe = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    output = subprocess.check_output([sys.executable, "-S", "-c", probe, *command])
    return int(output) * 1024 / 1e6
