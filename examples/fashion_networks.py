"""What the three networks on Fashion-MNIST share."""

import time
from typing import Literal

import fashion_mnist
import torch
from torch import Tensor

import riskbound
import riskbound.torch

DELTA = 0.035


def pixels(part: Literal["train", "test"]) -> tuple[Tensor, Tensor]:
    """Images of one channel, and their classes. The scaling is fixed, not fitted to the data."""
    images, labels = map(torch.from_numpy, fashion_mnist.load(part))
    return (images[:, None] / 255).sqrt() - 0.4, labels.long()


def report(
    certificate: riskbound.Certificate,
    posterior: riskbound.torch.Posterior,
    inputs: Tensor,
    labels: Tensor,
) -> None:
    """Print the certificate beside its predictor's error on the test images."""
    print(f"{certificate}\n\nCPU time: {time.process_time():.0f} s")
    posterior.eval()
    with torch.no_grad():
        predictions = torch.cat([posterior(batch).argmax(1) for batch in inputs.split(500)])
    print(f"Test error: {(predictions != labels).float().mean():.4f}")
