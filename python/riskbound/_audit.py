"""The self-audit."""

from typing import Any

from . import _core
from ._result import Result
from ._summary import thread_count, whole_number


class Audit(Result):
    """How often each method's certificates were false. It is true if none failed too often."""

    @property
    def passed(self) -> bool:
        return bool(self._fields["passed"])

    @property
    def cases(self) -> list[dict[str, Any]]:
        """Each one's ``method``, ``scenario``, ``failure_rate``, ``mean_slack`` and more."""
        return [dict(row) for row in self._fields["cases"]]

    def __bool__(self) -> bool:
        return self.passed


def audit(
    *,
    quick: bool = False,
    method: str | None = None,
    delta: float = 0.05,
    seed: int = 0,
    lower_by: float = 0,
    threads: int | None = None,
) -> Audit:
    """Issue certificates by every method on samples whose true risk is known.

    Args:
        quick: Take a few seconds, not a minute or two.
        method: Audit only this one.
        lower_by: Plant a fault: take this share off every gap between measured and certified.
    """
    options = {"quick": bool(quick), "method": method or "", "delta": delta, "lower_by": lower_by}
    options["seed"] = whole_number("seed", seed)
    return Audit(*_core.audit(options, thread_count(threads)))
