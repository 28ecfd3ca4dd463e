"""Certificates: upper bounds on the risk of one fitted model, computed from data."""

# The names that __all__ leaves out serve the report, and are no part of the API reference.
# ruff: noqa: F401

from vrmlib.certification._certificate import Certificate
from vrmlib.certification._guarantee_table import FOR_ONE_MODEL, FROM_THE_PAPER, Guarantees
from vrmlib.certification._guarantees import guarantees
from vrmlib.certification._held_out import certify
from vrmlib.certification._margin import certify_margin
from vrmlib.certification._pac_bayes import PACBayesClassifier
from vrmlib.certification._robust import certify_robust

__all__ = [
    "Certificate",
    "Guarantees",
    "PACBayesClassifier",
    "certify",
    "certify_margin",
    "certify_robust",
    "guarantees",
]
