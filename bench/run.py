"""Run the benchmarks named, or all of them, and print one Markdown table.

A benchmark is a file bench_NAME.py here whose `rows()` yields `measure.Row`.
"""

import importlib
import multiprocessing
import os
import sys
from pathlib import Path


def print_rows(module: str) -> None:
    for row in importlib.import_module(module).rows():
        print(row, flush=True)


def hardware() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    facts = {key.strip(): value.strip() for key, _, value in (x.partition(":") for x in lines)}
    wanted = ("avx2", "avx512f", "avx512_vpopcntdq", "sha_ni")
    flags = ", ".join(flag for flag in wanted if flag in facts.get("flags", "").split())
    model = f"{facts.get('model name')} (family {facts.get('cpu family')})"
    return f"{model}, {len(os.sched_getaffinity(0))} logical cores, with {flags}."


def main() -> int:
    found = sorted(path.stem for path in Path(__file__).parent.glob("bench_*.py"))
    print(f"{hardware()}\n\n| Job | Baseline | Measured | Target |\n|---|---|---|---|", flush=True)
    failed = False
    for module in [f"bench_{name}" for name in sys.argv[1:]] or found:
        # A process each, so that one benchmark's threads and memory do not disturb the next.
        process = multiprocessing.get_context("spawn").Process(target=print_rows, args=(module,))
        process.start()
        process.join()
        failed |= process.exitcode != 0
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
