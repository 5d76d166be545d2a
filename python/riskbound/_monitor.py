"""A bound that may be watched as the examples arrive."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _core, _tables
from ._certificate import Certificate
from ._certify import Weights, certify, weights_settings
from ._summary import LossSummary


class Monitor:
    """Certifies after each batch. You may stop whenever you like, and keep the last certificate.

    With probability ``1 - delta`` all of its certificates are true together. That costs a little
    width against a sample whose size was fixed beforehand. Examples must arrive in an order that
    has nothing to do with their losses, so do not label the easy ones first. Monitors pickle.

    Args:
        candidates: Their names, or their number.
        target: The bound that is good enough; see ``done``.
        loss, range, score, baseline, delta, tried, prior: As for ``certify``.
    """

    def __init__(
        self,
        candidates: Sequence[str] | int = 1,
        *,
        target: float | None = None,
        loss: str | None = None,
        range: tuple[float, float] | None = None,
        score: bool = False,
        baseline: str | None = None,
        delta: float = 0.05,
        tried: int | None = None,
        prior: Weights | None = None,
    ) -> None:
        self._summary = LossSummary(
            candidates, loss=loss, range=range, score=score, baseline=baseline
        )
        self._target = target
        # Copied, so that the prior cannot change once losses are seen.
        fixed = weights_settings(prior, "prior")
        if fixed is not None:
            prior = dict(zip(fixed["names"], fixed["values"], strict=False)) or fixed["values"]
        self._options: dict[str, Any] = {"delta": delta, "tried": tried, "prior": prior}
        self._certificate: Certificate | None = None

    def add(self, losses: Any) -> Certificate:
        """Add one example or a batch, and return the certificate so far.

        With one candidate a vector is a batch; with several it is one example.
        """
        if _tables.named_columns(losses) is None and np.ndim(losses) < 2:
            shape = (1, -1) if len(self._summary.candidates) > 1 else (-1, 1)
            losses = np.reshape(losses, shape)
        summary = self._summary.copy().add(losses)
        self._certificate = certify(summary, method="anytime", **self._options)
        self._summary = summary
        return self._certificate

    @property
    def certificate(self) -> Certificate:
        """The latest one."""
        if self._certificate is None:
            raise _core.InputError("there are no examples to certify")
        return self._certificate

    @property
    def bound(self) -> float:
        return self.certificate.bound

    @property
    def n(self) -> int:
        return self._summary.rows

    @property
    def done(self) -> bool:
        """Whether the latest bound meets the target."""
        if self._target is None:
            raise _core.InputError("the monitor has no target=")
        return self._certificate is not None and self._certificate.meets(self._target)

    def __repr__(self) -> str:
        return f"<Monitor after {self.n:,} examples: {self._certificate!r}>"
