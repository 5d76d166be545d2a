"""Certifies linear classifiers that tell footwear from the rest of Fashion-MNIST, by every route.

No route but the hold-out keeps a row back, and nothing is learnt from the 10,000 test images: they
only show that each bound lies above its predictor's error. It takes about ten seconds.
"""

import fashion_mnist
import numpy as np

import riskbound

METHODS = ("pac-bayes", "rademacher", "net", "vc", "stability", "hold-out")


def main() -> None:
    images, classes = fashion_mnist.load("train")
    test_images, test_classes = fashion_mnist.load("test")
    x, y = images.reshape(len(images), -1), np.isin(classes, fashion_mnist.FOOTWEAR)
    x_test = test_images.reshape(len(test_images), -1)
    y_test = np.isin(test_classes, fashion_mnist.FOOTWEAR)

    print(f"{'Method':<12}{'Predictor':<15}{'Measured':<10}{'Bound':<8}Test error")
    for method in METHODS:
        result = riskbound.fit(x, y, method=method, scale=255)
        for claim in result.to_dict()["claims"]:
            gibbs = method == "pac-bayes" and claim["quantity"] == "risk"
            predicted = result.predict(x_test, gibbs=gibbs, seed=0 if gibbs else None)
            bound = np.ceil(claim["bound"] * 1e4) / 1e4
            print(
                f"{method:<12}{'gibbs' if gibbs else 'deterministic':<15}"
                f"{claim['empirical']:<10.4f}{bound:<8.4f}{np.mean(predicted != y_test):.4f}"
            )


if __name__ == "__main__":
    main()
