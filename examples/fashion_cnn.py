"""Certifies a convolutional network on Fashion-MNIST, with a prior trained in a loop of its own.

The settings were chosen in a trial within the prior's rows.
"""

import math

import torch
from fashion_networks import DELTA, pixels, report
from torch import nn
from tqdm.auto import trange

import riskbound.torch

EPOCHS = 9
BATCH = 128


def convolution(inputs: int, outputs: int) -> list[nn.Module]:
    filters = nn.Conv2d(inputs, outputs, 3, padding=1, bias=False)
    return [filters, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True)]


def build() -> nn.Module:
    network = nn.Sequential(
        *convolution(1, 32),
        nn.MaxPool2d(2),
        *convolution(32, 48),
        *convolution(48, 48),
        nn.MaxPool2d(2),
        *convolution(48, 96),
        *convolution(96, 96),
        nn.MaxPool2d(2),
        nn.Flatten(),
        nn.Dropout(0.3),
        nn.Linear(96 * 3 * 3, 10),
    )
    torch.nn.utils.convert_conv2d_weight_memory_format(network, torch.channels_last)  # Faster.
    return network


def train(network: nn.Module, rows: riskbound.torch.Rows) -> None:
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.1, fused=True)
    steps = EPOCHS * math.ceil(len(rows) / BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, 0.005, steps, pct_start=0.15, anneal_strategy="linear"
    )
    for _ in trange(EPOCHS, desc="Prior", unit="epoch", disable=None, leave=False):
        for images, labels in rows.batches(BATCH, shuffle=True):
            optimiser.zero_grad()
            nn.functional.cross_entropy(network(images), labels, label_smoothing=0.1).backward()
            optimiser.step()
            schedule.step()


def main() -> None:
    torch.manual_seed(0)
    split = riskbound.torch.Split(*pixels("train"), prior=45_000)
    network = build()
    train(network, split.prior)
    posterior = riskbound.torch.fit(
        network, split, prior_epochs=0, prior_scale=0.001, epochs=1, delta=DELTA
    )
    certificate = riskbound.torch.certify(posterior, split, delta=DELTA, passes=4)
    report(certificate, posterior, *pixels("test"))


if __name__ == "__main__":
    main()
