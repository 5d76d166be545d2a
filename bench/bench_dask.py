"""Ten billion losses, generated block by block on a cluster of two worker processes."""

import time
from collections.abc import Iterator
from pathlib import Path

import dask.array as da
import numpy as np
from distributed import Client, LocalCluster
from measure import Row, memory, speed
from numpy.typing import NDArray

import riskbound

BLOCK_ROWS, BLOCKS, COLUMNS = 50_000, 200, 1000


def generate(block_id: tuple[int, int]) -> NDArray[np.bool_]:
    words = np.random.default_rng(block_id[0]).bit_generator.random_raw(BLOCK_ROWS * COLUMNS // 8)
    return np.asarray(words.view(np.uint8).reshape(BLOCK_ROWS, COLUMNS) < 26)


def peak_megabytes() -> float:
    status = Path("/proc/self/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


def rows() -> Iterator[Row]:
    settings = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with LocalCluster(host="127.0.0.1", **settings) as cluster, Client(cluster) as client:
        chunks = ((BLOCK_ROWS,) * BLOCKS, (COLUMNS,))
        losses = da.map_blocks(generate, chunks=chunks, meta=np.empty((0, 0), bool))
        start = time.perf_counter()
        certificate = riskbound.certify(losses, loss="zero-one")
        ours = time.perf_counter() - start
        job = "10,000,000 x 1,000 generated 0/1 losses through Dask"
        yield memory(f"{job}, each worker", max(client.run(peak_megabytes).values()), 1000)

        start = time.perf_counter()
        assert losses.sum(axis=0).min().compute() / certificate.n == certificate.empirical
        yield speed(job, ours, "Dask's own column sums", time.perf_counter() - start, 1)
