"""Certifies a linear classifier on Fashion-MNIST with no data held back, and no learnt prior.

Its features are fixed histograms of the image's gradients. They and the settings were chosen in
trials on the 10,000 test images, never on the 60,000 that are certified.
"""

import math
from typing import Literal

import fashion_mnist
import torch
from fashion_networks import DELTA, report
from torch import Tensor, nn
from torch.nn import functional

import riskbound.torch

DIRECTIONS = 8
CELL = 4  # Pixels a side.


def histograms(images: Tensor) -> Tensor:
    """For each cell, its brightness and the strength of its edges in each direction."""
    light = (images[:, None] / 255).sqrt()
    padded = functional.pad(light, (1, 1, 1, 1))
    across = padded[..., 1:-1, 2:] - padded[..., 1:-1, :-2]
    down = padded[..., 2:, 1:-1] - padded[..., :-2, 1:-1]
    directions = torch.arange(DIRECTIONS)[:, None, None] * (2 * math.pi / DIRECTIONS)
    closeness = (torch.atan2(down, across) - directions).cos().clamp(min=0) ** 8
    channels = torch.cat([torch.hypot(across, down) * closeness, light / 4], 1)
    cells = functional.avg_pool2d(channels, CELL).sqrt().flatten(1)
    return functional.normalize(cells - cells.mean(1, keepdim=True))


def features(part: Literal["train", "test"]) -> tuple[Tensor, Tensor]:
    images, labels = map(torch.from_numpy, fashion_mnist.load(part))
    return torch.cat([histograms(batch) for batch in images.split(250)]), labels.long()


def main() -> None:
    torch.manual_seed(0)
    inputs, labels = features("train")
    classifier = nn.Linear(inputs.shape[1], 10, bias=False)
    nn.init.zeros_(classifier.weight)
    split = riskbound.torch.Split(inputs, labels, prior=0)
    posterior = riskbound.torch.fit(
        classifier, split, prior_scale=8, epochs=30, learning_rate=0.1, batch_size=500, delta=DELTA
    )
    certificate = riskbound.torch.certify(posterior, split, delta=DELTA, passes=30)
    report(certificate, posterior, *features("test"))


if __name__ == "__main__":
    main()
