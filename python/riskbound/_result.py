"""What every result has in common."""

import json
import os
from typing import Any

from . import _core

FilePath = str | os.PathLike[str]


class Result:
    """The JSON object and the text that the command prints for the same job."""

    def __init__(self, json_text: str, text: str) -> None:
        self._json = json_text
        self._text = text
        self._fields: dict[str, Any] = json.loads(json_text)

    @property
    def kind(self) -> str:
        """``"certificate"`` or ``"estimate"``."""
        return str(self._fields["kind"])

    @property
    def method(self) -> str:
        return str(self._fields["method"])

    @property
    def n(self) -> int:
        """The number of independent examples."""
        return int(self._fields["n"])

    def to_json(self) -> str:
        return self._json

    def to_dict(self) -> dict[str, Any]:
        """A new copy of the whole JSON object."""
        return dict(json.loads(self._json))

    def save(self, path: FilePath) -> None:
        """Write the JSON, atomically."""
        _core.write_atomically(path, self._json.encode())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Result) and self._json == other._json

    def __hash__(self) -> int:
        return hash(self._json)

    def __str__(self) -> str:
        return self._text.rstrip()

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self._text.splitlines()[0].rstrip('.,')}>"

    def _repr_html_(self) -> str:
        return _core.notebook_view(self._json)
