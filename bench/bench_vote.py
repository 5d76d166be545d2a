"""Pair counts and tandem optimisation on the letter votes, against NumPy with SciPy's L-BFGS."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from measure import SHARED, Row, best_time, speed
from numpy.typing import NDArray
from scipy.optimize import brentq, minimize
from scipy.special import rel_entr, softmax
from threadpoolctl import threadpool_limits

import riskbound

DELTA = 0.05


def with_numpy(predictions: NDArray[Any], labels: NDArray[Any], in_bag: NDArray[Any]) -> float:
    """Minimises the lambda form at its best lambda, with exact gradients, and inverts kl there."""
    scored = (~in_bag).astype(np.float32)
    wrong = ((predictions != labels[:, None]) & ~in_bag).astype(np.float32)
    overlaps = (scored.T @ scored).astype(float)
    rates, n, count = wrong.T @ wrong / overlaps, overlaps.min(), predictions.shape[1]

    def terms(weights: NDArray[Any]) -> tuple[float, float]:
        kl = rel_entr(weights, 1 / count).sum()
        return weights @ rates @ weights, (2 * kl + np.log(2 * np.sqrt(n) / DELTA)) / n

    def objective(logits: NDArray[Any]) -> tuple[float, NDArray[Any]]:
        weights = softmax(logits)
        rate, budget = terms(weights)
        step = 2 / (np.sqrt(2 * rate / budget + 1) + 1)
        slope = (2 * rates @ weights + 2 * np.log(weights * count) / (n * step)) / (1 - step / 2)
        return (rate + budget / step) / (1 - step / 2), weights * (slope - weights @ slope)

    found = minimize(objective, np.zeros(count), jac=True, method="L-BFGS-B")
    rate, budget = terms(softmax(found.x))
    root = brentq(lambda p: rel_entr(rate, p) + rel_entr(1 - rate, 1 - p) - budget, rate, 1 - 1e-9)
    return 4 * float(root)


def rows() -> Iterator[Row]:
    table = pd.read_csv(SHARED / "votes" / "letter_out_of_bag.csv.gz")
    codes = pd.factorize(table.to_numpy().ravel())[0].reshape(table.shape).astype(np.int8)
    predictions, labels = codes[:, :-1].copy(), codes[:, -1].copy()
    in_bag = predictions < 0

    def ours() -> float:
        options: dict[str, Any] = {"weights": "optimised", "delta": DELTA, "classic": True}
        return riskbound.vote(predictions, labels, in_bag=in_bag, **options).bound

    def theirs() -> float:
        return with_numpy(predictions, labels, in_bag)

    assert theirs() - 1e-3 < ours() <= theirs(), "both must find the same minimum"
    job = "Pair counts and tandem optimisation, 16,000 x 100 letter votes"
    # On a problem this small, more threads can slow NumPy down, so it gets the better of the two.
    with threadpool_limits(1):
        on_one_thread = best_time(theirs, 30)
    our_time = best_time(ours, 200)
    yield speed(job, our_time, "NumPy with L-BFGS", min(on_one_thread, best_time(theirs, 10)), 5)
