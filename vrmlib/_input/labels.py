"""Fitting a classifier that insists on the labels 0, 1, 2 and so on."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils.metaestimators import available_if

from vrmlib._checks import FloatArray, Targets
from vrmlib._input.models import class_names, parts
from vrmlib._input.tables import MatrixLike


def accepting_labels(model: BaseEstimator, labels: Targets) -> BaseEstimator:
    """Return the unfitted model in a form that takes these labels, though a split left out some."""
    boosters = [part.model for part in parts(model) if "XGBClassifier" in class_names(part.model)]
    if not boosters:
        return model
    classes = np.unique(labels).tolist()
    for booster in boosters:
        # An earlier fit on more classes writes this objective into the parameters.
        if len(classes) == 2 and booster.objective == "multi:softprob":
            booster.set_params(objective="binary:logistic", num_class=None)
    return model if classes == list(range(len(classes))) else Relabelled(model)


class Relabelled(ClassifierMixin, BaseEstimator):
    """A classifier that is fitted on the positions of the labels, and predicts the labels."""

    def __init__(self, estimator: BaseEstimator) -> None:
        self.estimator = estimator

    def fit(self, X: MatrixLike, y: Targets, **params: Any) -> Self:
        """Fit a clone, which is ``estimator_``."""
        self.classes_, positions = np.unique(y, return_inverse=True)
        self.estimator_ = clone(self.estimator).fit(X, positions, **params)
        return self

    def predict(self, X: MatrixLike) -> Targets:
        """Return each row's label."""
        return self.classes_[self.estimator_.predict(X)]

    @available_if(lambda self: hasattr(self.estimator, "predict_proba"))
    def predict_proba(self, X: MatrixLike) -> FloatArray:
        """Return the probability of each of ``classes_``."""
        return self.estimator_.predict_proba(X)
