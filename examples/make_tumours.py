"""Makes tumours.csv: five measurements of the cell nuclei in 569 breast masses, and the diagnosis.

They are the first five columns of the UCI Breast Cancer Wisconsin (Diagnostic) data (Wolberg,
Mangasarian, Street and Street, 1993; CC BY 4.0), as scikit-learn ships it. They were taken by
position, since columns picked for how well they predict these rows would void a certificate.
"""

import csv
from pathlib import Path

from sklearn.datasets import load_breast_cancer

COLUMNS = 5


def main() -> None:
    source = load_breast_cancer()
    names = [name.removeprefix("mean ") for name in source.feature_names[:COLUMNS]]
    with Path(__file__).with_name("tumours.csv").open("w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow([*names, "diagnosis"])
        for row, label in zip(source.data[:, :COLUMNS].tolist(), source.target, strict=True):
            writer.writerow([*row, source.target_names[label]])


if __name__ == "__main__":
    main()
