"""Makes digits_errors.csv: where each of 60 classifiers errs on 1,000 held-out digits.

The images and their labels are the UCI Optical Recognition of Handwritten Digits data (Alpaydin and
Kaynak, 1998; CC BY 4.0), as scikit-learn ships them.
"""

from pathlib import Path
from typing import Any

import numpy as np
from sklearn.datasets import load_digits
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC


def candidates() -> dict[str, Any]:
    models = {
        f"svm_C{c}_gamma{gamma}": SVC(C=c, gamma=gamma)
        for c in (0.1, 0.3, 1, 3, 10, 30)
        for gamma in (0.01, 0.03, 0.1, 0.3, 1)
    }
    for k in (1, 2, 3, 5, 9, 15):
        for weights in ("uniform", "distance"):
            models[f"knn_k{k}_{weights}"] = KNeighborsClassifier(k, weights=weights)
    for c in (0.01, 0.1, 1, 10, 100, 1000):
        models[f"logistic_C{c}"] = LogisticRegression(C=c, max_iter=2000)
    for trees in (10, 30, 100):
        for depth in (3, 5, 8, 12):
            forest = RandomForestClassifier(trees, max_depth=depth, random_state=0)
            models[f"forest_trees{trees}_depth{depth}"] = forest
    return models


def main() -> None:
    pixels, labels = load_digits(return_X_y=True)
    x_train, x, y_train, y = train_test_split(pixels / 16, labels, test_size=1000, random_state=0)
    models = candidates()
    errors = np.column_stack([m.fit(x_train, y_train).predict(x) != y for m in models.values()])
    path = Path(__file__).with_name("digits_errors.csv")
    np.savetxt(path, errors, fmt="%d", delimiter=",", header=",".join(models), comments="")


if __name__ == "__main__":
    main()
