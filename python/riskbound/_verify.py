"""Rechecking a certificate."""

import os
from typing import Any

from . import _core, _sources, _tables
from ._certificate import Certificate
from ._fit import verify_fit
from ._result import FilePath, Result
from ._summary import LossSummary, thread_count
from ._vote import verify_vote


class Verification(Result):
    """What ``verify`` found. It is true if the certificate is valid."""

    @property
    def valid(self) -> bool:
        return bool(self._fields["valid"])

    @property
    def data_checked(self) -> bool:
        return bool(self._fields["data_checked"])

    @property
    def passed(self) -> list[str]:
        return list(self._fields["passed"])

    @property
    def failures(self) -> list[str]:
        return list(self._fields["failures"])

    def __bool__(self) -> bool:
        return self.valid


def _against_data(certificate: Certificate, data: Any, threads: int) -> _core.Verification:
    if paths := _tables.as_paths(data):
        return _core.verify_files(certificate._native, paths, threads)
    document = certificate.to_dict()
    if document["job"] == "fit":
        return verify_fit(certificate, data, threads)
    if document["job"] == "vote":
        return verify_vote(certificate, data, threads)
    if document["job"] != "certify":
        raise _core.InputError(f"a certificate from {document['job']} is verified against files")
    settings = document["settings"]
    # An array has no names of its own, so it takes the certified ones.
    is_array = not isinstance(data, LossSummary) and _tables.named_columns(data) is None
    has_roles = any(settings.get("roles", {}).values())
    is_unnamed = is_array and not has_roles and not hasattr(data, "columns")
    names = [row["name"] for row in certificate.candidates] if is_unnamed else None
    source = _sources.prepare(data, names, settings, threads)
    if isinstance(source, _core.Frame):
        return _core.verify_frame(certificate._native, source, threads)
    assert isinstance(source, _core.LossSummary)
    return _core.verify_summary(certificate._native, source, threads)


def verify(
    certificate: Certificate | FilePath, data: Any = None, *, threads: int | None = None
) -> Verification:
    """Check that a certificate is unedited, and that each claim follows from its recorded inputs.

    With ``data``, in any form that ``certify`` takes, also check that those inputs come from it.
    For ``fit`` or ``vote``, that is a table that holds the target or the label, or the pair of
    arrays. Nothing can check the assumptions.
    """
    if not isinstance(certificate, Certificate):
        if not isinstance(certificate, str | os.PathLike):
            raise _core.InputError("give a Certificate or a path; for JSON, Certificate.from_json")
        certificate = Certificate.load(certificate)
    if data is None:
        native = _core.verify(certificate._native)
    else:
        native = _against_data(certificate, data, thread_count(threads))
    return Verification(native.to_json(), native.to_text())
