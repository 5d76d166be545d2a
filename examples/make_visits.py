"""Writes visits.csv: made-up yearly visits of 1,200 patients at 60 clinics.

The counts vary more than Poisson's, and each clinic has an effect of its own, so the model is wrong
in the ways that sandwich errors allow for. The true slope of smoker is 0.3.
"""

from pathlib import Path

import numpy as np

PLANS = {"basic": 0.0, "plus": 0.2, "premium": 0.35}


def main() -> None:
    random = np.random.default_rng(0)
    lines = ["visits,age,income,smoker,plan,clinic"]
    for clinic in range(1, 61):
        effect = random.normal(0, 0.3)
        for _ in range(20):
            age, income = int(random.integers(18, 81)), random.uniform(15, 95)
            smokes, plan = random.random() < 0.3, str(random.choice(list(PLANS)))
            mean = np.exp(0.4 + 0.015 * age + 0.3 * smokes + PLANS[plan] + effect)
            visits = random.poisson(mean * random.gamma(6, 1 / 6))
            stated = f"{income:.1f}" if random.random() > 0.02 else ""
            lines.append(f"{visits},{age},{stated},{'yes' if smokes else 'no'},{plan},c{clinic}")
    Path(__file__).with_name("visits.csv").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
