"""Certificates for scikit-learn models. Needs the ``sklearn`` extra."""

from ._held_out import Selection, certify_estimators, certify_grid

__all__ = ["Selection", "certify_estimators", "certify_grid"]
