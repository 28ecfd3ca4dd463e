"""What the margin bound reads from a user's model: its fixed features, and its weights in them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC, NuSVC
from sklearn.utils import check_array

from vrmlib._checks import FloatArray
from vrmlib._input.models import last_part
from vrmlib.estimators import VicinalClassifier

_MOVING_FEATURES = (
    "A margin bound needs features that were fixed in advance, so put the transformers in front "
    "of the search, and give an RBF kernel one number for gamma."
)


@dataclass(frozen=True, eq=False)
class Pair:
    """The first fit and the final one, in that order, as two linear scores in the same features.

    ``gram`` holds the weights' inner products. A linear pair has ``weights``, an RBF one ``gamma``.
    """

    features: Any
    scores: FloatArray
    intercepts: FloatArray
    gram: FloatArray
    weights: FloatArray | None = None
    gamma: float | None = None


def check_first_fit(first: Any) -> None:
    """Raise unless the margin bound applies, as far as the fit on the first rows can tell."""
    steps, core = _take_apart(first)
    _check_supported(core)
    check_two_classes(first.classes_)
    outside_a_search = last_part(first, lambda part: isinstance(part, Pipeline | VicinalClassifier))
    if len(steps) > sum(hasattr(step, "transform") for step in outside_a_search.steps):
        raise ValueError(_MOVING_FEATURES)


def check_two_classes(labels: Any) -> None:
    """Raise if there are more."""
    if (n_classes := len(np.unique(labels))) > 2:
        raise ValueError(f"A margin bound needs two classes, and y holds {n_classes}.")


def freeze_features(template: Any, first: Any) -> Any:
    """Return an unfitted ``template`` that keeps the transformers and the kernel of ``first``."""
    model = clone(template)
    if isinstance(first, Pipeline):
        for position, (name, step) in enumerate(first.steps[:-1]):
            if hasattr(step, "transform"):
                model.steps[position] = name, FrozenEstimator(step)
        name, last = model.steps[-1]
        model.steps[-1] = name, freeze_features(last, first[-1])
    elif isinstance(first, VicinalClassifier):
        model.set_params(estimator=freeze_features(model.estimator, first.estimator_))
    elif _is_rbf(first):
        model.set_params(gamma=first._gamma)
    return model


def read_pair(first: Any, final: Any, X: Any) -> Pair:
    """Return both fits' scores on every row, or raise if they do not share their features."""
    (_, before), (steps, after) = _take_apart(first), _take_apart(final)
    _check_supported(after)
    gammas = {core._gamma if _is_rbf(core) else None for core in (before, after)}
    if len(gammas) > 1 or not all(isinstance(step, FrozenEstimator) for step in steps):
        raise ValueError(_MOVING_FEATURES)
    features = X
    for step in steps:
        features = step.transform(features)
    data = check_array(features, accept_sparse="csr", dtype=np.float64)
    intercepts = np.array([np.ravel(core.intercept_)[0] for core in (before, after)], dtype=float)
    if (gamma := gammas.pop()) is None:
        weights = np.array([_flat(core.coef_) for core in (before, after)])
        scores = weights @ data.T + intercepts[:, None]
        pair = Pair(data, scores, intercepts, weights @ weights.T, weights)
    else:
        scores = np.array([core.decision_function(features) for core in (before, after)])
        pair = Pair(data, scores, intercepts, _rbf_gram(before, after), gamma=float(gamma))
    _check_sign_rule(final, X, pair.scores[1])
    return pair


def _take_apart(model: Any) -> tuple[list[Any], Any]:
    """Return the transformers that a fitted model applies, and the classifier that follows."""
    core = last_part(model, _only_hands_on)
    return [step for step in core.steps if hasattr(step, "transform")], core.model


def _only_hands_on(model: Any) -> bool:
    return isinstance(model, Pipeline | VicinalClassifier) or hasattr(model, "best_estimator_")


def _is_rbf(core: Any) -> bool:
    return isinstance(core, SVC | NuSVC) and core.kernel == "rbf"


def _check_supported(core: Any) -> None:
    if not (_is_rbf(core) or (hasattr(core, "coef_") and hasattr(core, "intercept_"))):
        raise TypeError(
            "A margin bound needs a linear classifier or an SVC with the RBF kernel, and this "
            f"{type(core).__name__} is neither."
        )


def _check_sign_rule(model: Any, X: Any, scores: FloatArray) -> None:
    is_clear = np.abs(scores) > 1e-4 * np.abs(scores).mean()
    differs = model.predict(X) != np.asarray(model.classes_)[(scores > 0).astype(int)]
    if np.any(is_clear & differs):
        raise TypeError(
            "A margin bound needs a classifier that predicts the sign of its linear score, and "
            f"this {type(model).__name__} does not."
        )


def _flat(values: Any) -> FloatArray:
    return np.asarray(values.toarray() if sparse.issparse(values) else values, float).ravel()


def _rbf_gram(*cores: Any) -> FloatArray:
    """Return the weights' inner products: w . sum a_i x_i is a sum of scores at support vectors."""
    return np.array(
        [
            [
                _flat(other.dual_coef_) @ _bare_scores(core, other.support_vectors_)
                for other in cores
            ]
            for core in cores
        ]
    )


def _bare_scores(core: Any, points: Any) -> FloatArray:
    if hasattr(core, "feature_names_in_"):
        points = pd.DataFrame(points, columns=core.feature_names_in_)
    return core.decision_function(points) - core.intercept_[0]
