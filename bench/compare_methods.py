"""Print the tables of docs/which-bound.md: what each method certifies from the same data.

Every bound is at delta 0.05 and rounded up. The least of each row is in bold.
"""

import math
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np
from measure import ROOT, SHARED
from numpy.typing import NDArray

import riskbound

sys.path.append(str(ROOT / "examples"))
import fashion_mnist

TABLE_METHODS = ("binomial", "anchor", "rademacher-variance", "rademacher", "dudley", "massart")
ROUTES = ("pac-bayes", "rademacher", "net", "vc", "stability")
ROUTE_HEADINGS = (*ROUTES, "pac-bayes, `--split 0.5`", "hold-out")
REPEATS = 20

Line = tuple[str, list[float]]


def print_table(corner: str, headings: tuple[str, ...], lines: Iterator[Line]) -> None:
    print(f"\n| {corner} | {' | '.join(headings)} |\n|---|{'---|' * len(headings)}")
    for name, bounds in lines:
        cells = [f"{math.ceil(bound * 1e4) / 1e4:.4f}" for bound in bounds]
        least = int(np.argmin(bounds))
        cells[least] = f"**{cells[least]}**"
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def alike_candidates(examples: int, candidates: int, disagreement: float) -> NDArray[np.bool_]:
    """Each errs 10% of the time, and draws its loss afresh on that share of the examples."""
    random = np.random.default_rng(0)
    losses = np.repeat(random.random((examples, 1)) < 0.1, candidates, axis=1)
    changes = random.binomial(losses.size, disagreement)
    losses.flat[random.integers(losses.size, size=changes)] = random.random(changes) < 0.1
    return losses


def loss_table_lines() -> Iterator[Line]:
    tables: dict[str, Any] = {
        "digits: 60 unlike models, n 1,000": ROOT / "examples" / "digits_errors.csv",
        "Spambase: 200 settings, n 1,500": SHARED / "candidates" / "spam_zero_one.csv",
        "2,000 that differ on 10%, n 20,000": alike_candidates(20_000, 2000, 0.1),
        "2,000 that differ on 1%, n 20,000": alike_candidates(20_000, 2000, 0.01),
        "2,000 that differ on 0.1%, n 100,000": alike_candidates(100_000, 2000, 0.001),
    }
    for name, losses in tables.items():
        results = [riskbound.certify(losses, loss="zero-one", method=m) for m in TABLE_METHODS]
        yield f"{name}; best {results[0].empirical:.4f}", [result.bound for result in results]


def route_bounds(*data: Any, **options: Any) -> list[float]:
    same_data = [riskbound.fit(*data, method=route, **options) for route in ROUTES]
    learnt_prior = riskbound.fit(*data, split=0.5, **options)
    hold_out = riskbound.fit(*data, method="hold-out", **options)
    return [result.bound for result in (*same_data, learnt_prior, hold_out)]


def real_table_lines() -> Iterator[Line]:
    yield "tumours, 569 x 5", route_bounds(ROOT / "examples" / "tumours.csv", target="diagnosis")
    spam = SHARED / "tables" / "spam_log1p.csv.gz"
    yield "Spambase, 4,601 x 57", route_bounds(spam, target="label")
    images, classes = fashion_mnist.load("train")
    x, y = images.reshape(len(images), -1), np.isin(classes, fashion_mnist.FOOTWEAR)
    for rows in (2000, 60_000):
        yield f"footwear, {rows:,} x 784", route_bounds(x[:rows], y[:rows], scale=255)


def simulated_lines() -> Iterator[Line]:
    """Two Gaussian clouds in the plane, which the best line confuses `noise` of the time."""
    random = np.random.default_rng(0)
    for noise, shift in (("0", 6.0), ("0.1", 1.2816)):
        for rows in (100, 1000, 30_000):
            results = []
            for _ in range(REPEATS):
                y = random.choice([-1, 1], rows)
                x = random.normal(size=(rows, 2)) + np.outer(y, [shift, 0])
                results.append(route_bounds(x, y))
            yield f"best error {noise}, n {rows:,}", np.mean(results, axis=0).tolist()


def main() -> None:
    print_table("Candidates", TABLE_METHODS, loss_table_lines())
    print_table("Table", ROUTE_HEADINGS, real_table_lines())
    print_table("Two columns", ROUTE_HEADINGS, simulated_lines())


if __name__ == "__main__":
    main()
