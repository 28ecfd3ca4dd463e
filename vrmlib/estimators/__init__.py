"""Estimators that minimise a vicinal risk: wrappers for any model, and exact linear models."""

from vrmlib.estimators._logistic import VicinalLogisticRegression
from vrmlib.estimators._ridge import VicinalRidge
from vrmlib.estimators._wrappers import VicinalClassifier, VicinalRegressor
from vrmlib.estimators._wrappers import wrap_model as wrap_model
from vrmlib.estimators._zero_one import VicinalLinearClassifier

__all__ = [
    "VicinalClassifier",
    "VicinalLinearClassifier",
    "VicinalLogisticRegression",
    "VicinalRegressor",
    "VicinalRidge",
]
