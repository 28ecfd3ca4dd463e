"""Learners that need separate rows get one draw of each row at a time, in several fits."""

from collections.abc import Callable, Sequence
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone
from sklearn.metrics import accuracy_score, r2_score
from sklearn.utils import Tags, get_tags
from sklearn.utils.metaestimators import available_if

from vrmlib._checks import FloatArray
from vrmlib._input.models import class_names
from vrmlib._input.tables import MatrixLike
from vrmlib.estimators._rows import TrainingRows
from vrmlib.estimators._weights import fit_on_real_rows

# These estimate the noise, pick single rows or feed on their own targets, and no weight or count
# makes up for copies. They are listed by name, to avoid importing them.
_NEED_SEPARATE_ROWS = {
    "AdaBoostRegressor",
    "ARDRegression",
    "GaussianProcessClassifier",
    "GaussianProcessRegressor",
    "LabelPropagation",
    "LabelSpreading",
    "LarsCV",
    "RANSACRegressor",
    "RegressorChain",
    "RUSBoostClassifier",
    "TheilSenRegressor",
}
# These do so if they shrink by an amount that depends on the number of rows.
_MAY_SHRINK = {"LinearDiscriminantAnalysis", "NearestCentroid", "QuadraticDiscriminantAnalysis"}


def needs_separate_rows(model: BaseEstimator) -> bool:
    """Whether several draws of a row in one fit would mislead the model at any width."""
    names = class_names(model)
    if names & _MAY_SHRINK:
        return getattr(model, "shrinkage", None) == "auto" or any(
            getattr(model, name, None) is not None
            for name in ("shrink_threshold", "covariance_estimator")
        )
    return bool(names & _NEED_SEPARATE_ROWS)


def average_fits(
    model: BaseEstimator, rows: TrainingRows, params: dict[str, Any]
) -> "AveragedModel":
    """Return the mean of ``n_draws`` fits. It is a last resort: no fit sees two draws of a row."""
    return AveragedModel([fit_on_one_draw(clone(model), rows, params) for _ in range(rows.n_draws)])


def fit_on_one_draw(
    model: BaseEstimator, rows: TrainingRows, params: dict[str, Any]
) -> BaseEstimator:
    """Fit the model on one draw of each row, which at zero width is the plain fit."""
    draws = rows.draw(model, 1)
    return fit_on_real_rows(model, draws.X, draws.y, rows.weight, params)


def _fits_have(method: str) -> Callable[["AveragedModel"], bool]:
    return lambda self: hasattr(self.fits[0], method)


class AveragedModel(BaseEstimator):
    """The mean of several ``fits`` of one model, each on one draw of every row."""

    def __init__(self, fits: Sequence[BaseEstimator]) -> None:
        self.fits = fits

    def fit(self, X: MatrixLike, y: ArrayLike) -> NoReturn:
        raise TypeError("An average of fits cannot be fitted again. Fit the wrapper.")

    def predict(self, X: MatrixLike) -> np.ndarray:
        if not hasattr(self, "classes_"):
            return self._mean("predict", X)
        if hasattr(self, "predict_proba"):
            return self.classes_[self.predict_proba(X).argmax(axis=1)]
        votes = sum(fit.predict(X)[:, None] == self.classes_ for fit in self.fits)
        return self.classes_[np.argmax(votes, axis=1)]

    @available_if(_fits_have("predict_proba"))
    def predict_proba(self, X: MatrixLike) -> FloatArray:
        return self._mean("predict_proba", X)

    @available_if(_fits_have("predict_log_proba"))
    def predict_log_proba(self, X: MatrixLike) -> FloatArray:
        with np.errstate(divide="ignore"):
            return np.log(self.predict_proba(X))

    @available_if(_fits_have("decision_function"))
    def decision_function(self, X: MatrixLike) -> FloatArray:
        return self._mean("decision_function", X)

    def score(self, X: MatrixLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        metric = accuracy_score if hasattr(self, "classes_") else r2_score
        return metric(y, self.predict(X), sample_weight=sample_weight)

    def _mean(self, method: str, X: MatrixLike) -> FloatArray:
        return np.mean([getattr(fit, method)(X) for fit in self.fits], axis=0)

    def __getattr__(self, name: str) -> Any:
        if name in ("classes_", "feature_names_in_", "n_features_in_"):
            return getattr(self.fits[0], name)
        if name in ("coef_", "feature_importances_", "intercept_"):
            return np.mean([getattr(fit, name) for fit in self.fits], axis=0)
        raise AttributeError(f"An average of fits has no {name}. Each of its `fits` may have one.")

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __sklearn_tags__(self) -> Tags:
        return get_tags(self.fits[0])
