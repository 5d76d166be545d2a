"""The PAC-Bayes fit of Fashion-MNIST footwear, against the same objective in NumPy and SciPy."""

import sys
from collections.abc import Iterator

import numpy as np
from measure import ROOT, Row, best_time, speed
from numpy.typing import NDArray
from scipy.optimize import brentq, minimize
from scipy.special import ndtr, rel_entr

import riskbound

sys.path.append(str(ROOT / "examples"))
import fashion_mnist

Vector = NDArray[np.float64]
DELTA = 0.05


def scipy_fit(pixels: NDArray[np.uint8], labels: NDArray[np.bool_], enough: float) -> float:
    """Minimise the kl bound, with its exact gradient, until it is down to `enough`."""
    n = len(pixels)
    rows = np.empty((n, pixels.shape[1] + 1))
    np.divide(pixels, 255, out=rows[:, :-1])
    rows[:, -1] = 1
    rows *= (np.where(labels, 1, -1) / np.sqrt(np.einsum("ij,ij->i", rows, rows)))[:, None]
    xi = 1 + np.cumprod(1 - np.arange(n) / n).sum()

    def bound_and_gradient(weights: Vector) -> tuple[float, Vector]:
        margins = rows @ weights
        risk = ndtr(-margins).mean()
        budget = (weights @ weights / 2 + np.log(xi / DELTA)) / n
        p = brentq(
            lambda p: rel_entr(risk, p) + rel_entr(1 - risk, 1 - p) - budget, risk, 1 - 1e-12
        )
        by_budget = p * (1 - p) / (p - risk)
        by_risk = by_budget * np.log(p * (1 - risk) / (risk * (1 - p)))
        slopes = np.exp(-(margins**2) / 2) / (-n * np.sqrt(2 * np.pi))
        return p, by_risk * (slopes @ rows) + by_budget * weights / n

    def stop_when_matched(intermediate_result: dict[str, float]) -> None:
        if intermediate_result["fun"] <= enough:
            raise StopIteration

    options = {"ftol": 1e-12, "gtol": 0}
    start = np.zeros(rows.shape[1])
    found = minimize(
        bound_and_gradient,
        start,
        jac=True,
        method="L-BFGS-B",
        callback=stop_when_matched,
        options=options,
    )
    return float(found.fun)


def rows() -> Iterator[Row]:
    images, classes = fashion_mnist.load("train")
    pixels, labels = images.reshape(len(images), -1), np.isin(classes, fashion_mnist.FOOTWEAR)

    def ours() -> float:
        return riskbound.fit(pixels, labels, method="pac-bayes", scale=255, delta=DELTA).bound

    # The baseline is stopped as soon as it is within 0.01% of our bound, which it could not know.
    enough = ours() * 1.0001
    assert scipy_fit(pixels, labels, enough) <= enough
    yield speed(
        "PAC-Bayes fit, Fashion-MNIST, 60,000 x 784, from bytes to the bound",
        best_time(ours),
        "NumPy and SciPy's L-BFGS, to the same bound",
        best_time(lambda: scipy_fit(pixels, labels, enough)),
        at_least=3,
    )
