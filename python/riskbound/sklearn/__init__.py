"""Certificates for scikit-learn models. Needs the ``sklearn`` extra."""

from ._estimators import CertifiedClassifier, CertifiedRegressor
from ._held_out import Selection, certify_estimators, certify_grid

__all__ = [
    "CertifiedClassifier",
    "CertifiedRegressor",
    "Selection",
    "certify_estimators",
    "certify_grid",
]
