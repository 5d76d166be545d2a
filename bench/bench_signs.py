"""Rademacher sign sums of 0/1 losses, against NumPy's float32 product of the same matrices."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from measure import Row, best_time, speed

import riskbound

EXAMPLES, CANDIDATES, DRAWS = 100_000, 1_000, 256
# The instruction set, the processor flag that it needs, and the target.
KERNELS = [("avx512-popcount", "avx512_vpopcntdq", 10), ("avx2", "avx2", 2.5)]


def measure() -> tuple[float, float]:
    """Our time includes checking and packing the losses and drawing the signs; NumPy's does not."""
    random = np.random.default_rng(0)
    losses = (random.integers(0, 10, (EXAMPLES, CANDIDATES), np.uint8) == 0).view(np.uint8)

    def sign_sums() -> None:
        summary = riskbound.LossSummary(
            CANDIDATES, loss="zero-one", methods="rademacher", draws=DRAWS
        )
        summary.add(losses)

    ours = best_time(sign_sums, 20)
    floats = losses.astype(np.float32)
    signs = random.choice(np.array([-1, 1], np.float32), (DRAWS, EXAMPLES))
    return ours, best_time(lambda: signs @ floats, 5)


def rows() -> Iterator[Row]:
    flags = Path("/proc/cpuinfo").read_text().split()
    for instructions, flag, target in KERNELS:
        if flag not in flags:
            continue
        # The kernels are chosen once in a process. NumPy keeps its best ones in both.
        environment = os.environ | {"RISKBOUND_INSTRUCTIONS": instructions}
        output = subprocess.check_output([sys.executable, __file__], env=environment)
        ours, theirs = json.loads(output)
        job = f"Sign sums, {EXAMPLES:,} x {CANDIDATES:,} from uint8, {DRAWS} draws, {instructions}"
        yield speed(job, ours, "NumPy's float32 product", theirs, target)


if __name__ == "__main__":
    print(json.dumps(measure()))
