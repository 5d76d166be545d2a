"""The main job from a file: the best of 1,000 candidates on 100,000 examples."""

import json
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow.compute
import pyarrow.csv
from measure import COMMAND, Row, best_time, memory, peak_megabytes, speed
from scipy.stats import beta

ROWS, COLUMNS = 100_000, 1000


def write_table(path: Path) -> None:
    text = np.full((ROWS, 2 * COLUMNS), ord(","), np.uint8)
    text[:, ::2] = ord("0") + (np.random.default_rng(0).integers(0, 10, (ROWS, COLUMNS), "u1") == 0)
    text[:, -1] = ord("\n")
    header = ",".join(f"model{i}" for i in range(COLUMNS)) + "\n"
    path.write_bytes(header.encode() + text.tobytes())


def errors_by_pandas(path: Path) -> int:
    return int(pd.read_csv(path, dtype="uint8").sum().min())


def errors_by_polars(path: Path) -> int:
    return int(min(pl.read_csv(path).sum().row(0)))


def errors_by_pyarrow(path: Path) -> int:
    table = pyarrow.csv.read_csv(path, pyarrow.csv.ReadOptions(block_size=1 << 24))
    return int(min(pyarrow.compute.sum(column).as_py() for column in table.columns))


def by_scipy(count_errors: Callable[[Path], int], path: Path) -> float:
    errors = count_errors(path)
    return float(beta.isf(0.05 / COLUMNS, errors + 1, ROWS - errors))


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory) / "losses.csv"
        write_table(path)
        command = [str(COMMAND), "certify", str(path), "--loss", "zero-one", "--json"]
        bound = json.loads(subprocess.check_output(command))["bound"]
        assert abs(bound - by_scipy(errors_by_polars, path)) < 1e-9

        job = "100,000 x 1,000 CSV of 0/1"
        ours = best_time(lambda: subprocess.check_output(command), 5)
        pandas = best_time(partial(by_scipy, errors_by_pandas, path), 2)
        yield speed(job, ours, "pandas and SciPy", pandas, 4)
        readers = {"Polars": errors_by_polars, "pyarrow": errors_by_pyarrow}
        time, name = min((best_time(partial(by_scipy, f, path)), n) for n, f in readers.items())
        yield speed(job, ours, f"{name} (the faster of Polars and pyarrow) and SciPy", time, 2)

        yield memory(job, peak_megabytes(command), 100)
        tenfold = '(cat "$1"; for _ in $(seq 9); do tail -n +2 "$1"; done) | "$0" certify - $2'
        piped = ["sh", "-c", tenfold, str(COMMAND), str(path), "--loss zero-one"]
        yield memory("The same with ten times the rows", peak_megabytes(piped), 100)
