"""A fit with HC1 errors on 1,000,000 x 50, beside glum and statsmodels on the same threads.

Also how well the resampling check tells intervals that cover from those that do not.
"""

import functools
import os
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import glum
import numpy as np
import statsmodels.api as sm
from measure import COMMAND, Row, added_megabytes, best_time, memory, peak_megabytes, speed
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

import riskbound

ROWS, FEATURES = 1_000_000, 50
THREADS = len(os.sched_getaffinity(0))
Array = NDArray[np.float64]


def ours(model: str, x: Array, y: Array) -> Array:
    return riskbound.infer(x, y, model=model, covariance="HC1", threads=THREADS).std_errors


def with_glum(model: str, x: Array, y: Array) -> Array:
    family = {"linear": "normal", "logistic": "binomial"}[model]
    fit = glum.GeneralizedLinearRegressor(family=family, alpha=0).fit(x, y)
    return np.asarray(fit.std_errors(x, y, robust=True))


def with_statsmodels(model: str, design: Array, y: Array) -> Array:
    if model == "linear":
        return np.asarray(sm.OLS(y, design).fit(cov_type="HC1").bse)
    # Logit is the faster of its two routes.
    return np.asarray(sm.Logit(y, design).fit(cov_type="HC1", disp=False).bse)


def compare(model: str, x: Array, y: Array) -> Iterator[Row]:
    job = f"infer, {model} with HC1, {ROWS:,} x {FEATURES}"
    run = functools.partial(ours, model, x, y)
    yield memory(f"{job}, above the input", added_megabytes(run), 100)
    seconds, errors = best_time(run), run()
    for name, peer, table, repeats, target in [
        ("glum", with_glum, x, 2, 2),
        ("statsmodels", with_statsmodels, sm.add_constant(x), 1, 5),
    ]:
        times = []
        for _ in range(repeats):
            start = time.perf_counter()
            theirs = peer(model, table, y)
            times.append(time.perf_counter() - start)
            np.testing.assert_allclose(theirs, errors, rtol=1e-3)
        yield speed(job, seconds, name, min(times), target)


def from_a_file(x: Array, y: Array) -> Row:
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory) / "table.npy"
        np.save(path, np.column_stack([y, x]))
        peak = peak_megabytes([COMMAND, "infer", path, "--target", "column 1"])
        return memory(f"infer, a file of {path.stat().st_size / 1e6:.0f} MB", peak, 100)


def problems(random: np.random.Generator, n: int) -> Iterator[tuple[Array, Any, dict[str, Any]]]:
    """Features, a target and options. In each, the best slope of the first feature is 1."""
    x, noise = random.standard_normal((n, 3)), random.standard_normal(n)
    first, groups = x[:, 0], np.arange(n) // 10
    yield x, first + noise, {}
    yield first, first + first**2 + first * noise, {}
    yield np.exp(first), np.exp(first) * (1 + noise), {}
    yield x, first > random.logistic(size=n), {"model": "logistic"}
    yield 0.7 * x, random.poisson(np.exp(0.7 * first) * random.gamma(1, 1, n)), {"model": "poisson"}
    shared = random.standard_normal((2, n // 10))[:, groups]
    yield first + shared[0], first + shared[0] + noise + shared[1], {"cluster": groups}


def verdicts() -> Row:
    random = np.random.default_rng(0)
    covered: dict[bool, list[bool]] = {True: [], False: []}
    for n in (30, 100, 300, 1000) * 150:
        for x, y, options in problems(random, n):
            try:
                fit = riskbound.infer(x, y, resamples=50, **options)
            except riskbound.InputError:  # At n = 30, the labels are now and then separated.
                continue
            low, high = fit.intervals[1]
            covered[fit.to_dict()["resampling"]["trusted"]].append(low <= 1 <= high)
    trusted, doubtful = (float(np.mean(covered[verdict])) for verdict in (True, False))
    return Row(
        "infer, coverage of 95% intervals that the resampling check trusts",
        "those that it doubts",
        f"{trusted:.1%} against {doubtful:.1%}",
        "93%",
        trusted >= 0.93,
    )


def rows() -> Iterator[Row]:
    random = np.random.default_rng(0)
    x = random.standard_normal((ROWS, FEATURES))
    signal = x @ random.normal(0, 0.2, FEATURES)
    values = signal + random.standard_normal(ROWS) * (1 + np.abs(x[:, 0]))
    labels = (signal > random.logistic(size=ROWS)).astype(float)
    with threadpool_limits(THREADS):
        yield from compare("linear", x, values)
        yield from compare("logistic", x, labels)
    yield from_a_file(x, values)
    yield verdicts()
