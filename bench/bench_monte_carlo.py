"""A weight draw for each example, against a draw for each pass over the data.

The Monte-Carlo term depends only on the number of independent draws, so 5 passes of ours over
30,000 rows are as precise as 150,000 whole passes.
"""

from collections.abc import Iterator
from itertools import pairwise

import torch
from measure import Row, best_time, speed
from torch import nn

from riskbound.torch import Posterior, Split, certify

WIDTHS = (784, 600, 600, 600, 10)
ROWS = 30_000
DRAWS = 150_000
SCALE = 0.01
BATCH = 512


def rows() -> Iterator[Row]:
    torch.manual_seed(0)
    layers = [part for pair in pairwise(WIDTHS) for part in (nn.Linear(*pair), nn.ReLU())]
    network = nn.Sequential(*layers[:-1])
    split = Split(torch.rand(ROWS, WIDTHS[0]), torch.randint(10, (ROWS,)), prior=0)
    posterior = Posterior(network, split, prior_scale=SCALE)
    means = [parameter.detach().clone() for parameter in network.parameters()]
    batches = list(split.bound.batches(BATCH))

    def whole_pass() -> int:
        with torch.no_grad():
            for parameter, mean in zip(network.parameters(), means, strict=True):
                parameter.copy_(mean + SCALE * torch.randn_like(mean))
            return sum(int((network(x).argmax(1) != y).sum()) for x, y in batches)

    def ours() -> None:
        certify(posterior, split, passes=DRAWS // ROWS, batch_size=BATCH, progress=False)

    yield speed(
        "Certify a 784-600-600-600-10 network on 30,000 rows with 150,000 weight draws",
        best_time(ours, 2),
        "150,000 whole passes, extrapolated from the best of 5",
        DRAWS * best_time(whole_pass, 5),
        at_least=10_000,
    )
