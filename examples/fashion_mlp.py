"""Certifies a multilayer perceptron on Fashion-MNIST, with a prior learnt in one call.

The settings were chosen in trials within the prior's rows.
"""

import torch
from fashion_networks import DELTA, pixels, report
from torch import nn

import riskbound.torch


def hidden_layer(inputs: int, outputs: int) -> list[nn.Module]:
    return [nn.Linear(inputs, outputs), nn.BatchNorm1d(outputs), nn.ReLU(), nn.Dropout(0.2)]


def main() -> None:
    torch.manual_seed(0)
    network = nn.Sequential(
        nn.Flatten(), *hidden_layer(784, 384), *hidden_layer(384, 256), nn.Linear(256, 10)
    )
    split = riskbound.torch.Split(*pixels("train"), prior=45_000)
    posterior = riskbound.torch.fit(
        network,
        split,
        prior_epochs=30,
        prior_learning_rate=0.004,
        prior_scale=0.002,
        epochs=1,
        batch_size=256,
        delta=DELTA,
    )
    certificate = riskbound.torch.certify(posterior, split, delta=DELTA, passes=20)
    report(certificate, posterior, *pixels("test"))


if __name__ == "__main__":
    main()
