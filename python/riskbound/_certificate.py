"""The certificate."""

from typing import Any

from . import _core
from ._result import FilePath, Result


class Certificate(Result):
    """Claims that all hold with probability at least ``1 - delta``. ``print`` it for the words."""

    def __init__(self, native: _core.Certificate) -> None:
        """Certificates come from ``certify``, ``bound`` and the like, or from ``load``."""
        super().__init__(native.to_json(), native.to_text())
        self._native = native

    @staticmethod
    def load(path: FilePath) -> "Certificate":
        """Read a saved certificate. That checks no claim: ``verify`` does."""
        return Certificate(_core.Certificate.load(path))

    @staticmethod
    def from_json(text: str) -> "Certificate":
        return Certificate(_core.Certificate.from_json(text))

    @property
    def bound(self) -> float:
        """An upper bound on the true risk or, for scores, a lower bound on their true mean."""
        return float(self._fields["bound"])

    @property
    def is_lower_bound(self) -> bool:
        return bool(self._fields["direction"] == "lower")

    @property
    def is_vacuous(self) -> bool:
        """Whether the bound is no better than the end of the declared range."""
        return bool(self._fields["vacuous"])

    @property
    def empirical(self) -> float:
        """What was measured."""
        return float(self._fields["empirical"])

    @property
    def delta(self) -> float:
        return float(self._fields["delta"])

    @property
    def selected(self) -> str | None:
        """The candidate that the claim is about, where one was chosen."""
        name: str | None = self._fields.get("selected")
        return name

    @property
    def assumptions(self) -> list[str]:
        """What you must vouch for."""
        return list(self._fields["assumptions"])

    @property
    def notes(self) -> list[str]:
        """Advice, and remarks on how the input was read."""
        return list(self._fields["notes"])

    @property
    def candidates(self) -> list[dict[str, Any]]:
        """Each one's ``name``, ``empirical``, and its ``bound`` or ``prior`` and ``posterior``."""
        return [dict(row) for row in self._fields.get("candidates", [])]

    @property
    def posterior(self) -> dict[str, float] | None:
        """The weights that a PAC-Bayes claim over candidates is about."""
        weights = {row["name"]: row["posterior"] for row in self.candidates if "posterior" in row}
        return weights or None

    def save_posterior(self, path: FilePath) -> None:
        """Write the posterior as CSV, atomically."""
        _core.save_posterior(self._native, path)

    def bound_on(self, quantity: str) -> float | None:
        """The bound of a further claim, such as ``"excess_risk"`` or ``"improvement"``."""
        claims = self._fields["claims"]
        return next((float(c["bound"]) for c in claims if c["quantity"] == quantity), None)

    def meets(self, requirement: float) -> bool:
        """Whether the bound is ``requirement`` or better."""
        return self._native.meets(requirement)

    def __float__(self) -> float:
        return self.bound

    def __str__(self) -> str:
        return "\n".join([super().__str__(), *(f"Note: {note}" for note in self.notes)])

    def __getstate__(self) -> dict[str, Any]:
        # Pickles hold the versioned JSON, so that later releases can open them.
        derived = {"_native", "_text", "_fields"}
        return {key: value for key, value in vars(self).items() if key not in derived}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        Certificate.__init__(self, _core.Certificate.from_json(self._json))
