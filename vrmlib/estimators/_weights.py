"""Fits a model on the real rows, with the user's weights in every part that takes them."""

from functools import partial
from typing import Any

import numpy as np
from sklearn.ensemble import StackingClassifier, StackingRegressor
from sklearn.frozen import FrozenEstimator
from sklearn.multioutput import RegressorChain
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from vrmlib._checks import FloatArray
from vrmlib._input.models import members
from vrmlib.estimators._arguments import declines_weights
from vrmlib.estimators._proxy import Proxy, without_proxies

STACKS = (StackingClassifier, StackingRegressor)


class _StackedPipeline(Pipeline):
    """Named by pickles of release 0.2."""


def takes_weights(model: Any) -> bool:
    """Whether ``fit`` has a ``sample_weight`` argument."""
    return has_fit_parameter(model, "sample_weight")


def splits_rows(model: Any) -> bool:
    """Whether it cross-validates. Only for a chain does ``cv=None`` say that it does not."""
    return hasattr(model, "cv") and not (isinstance(model, RegressorChain) and model.cv is None)


def fit_on_real_rows(model: Any, X: Any, y: Any, weight: Any, params: dict[str, Any]) -> Any:
    """Return the model as it is fitted without a vicinity."""
    X = X.copy()  # A model may overwrite its rows, which are still to be drawn from.
    if weight is None or declines_weights(model):
        return model.fit(X, y, **params)
    if takes_weights(model):
        return model.fit(X, y, sample_weight=weight, **params)
    # Members that get only some of the rows cannot be given the weights of all.
    if isinstance(model, FrozenEstimator) or splits_rows(model):
        return model.fit(X, y, **params)
    model.set_params(**{name: weighted(member, weight) for name, member in members(model)})
    return without_proxies(model.fit(X, y, **params))


def weighted(model: Any, weight: FloatArray | None) -> Any:
    """Return a proxy that adds these weights to ``fit``, or the model if it has no use for them."""
    if weight is None or not (takes_weights(model) or any(members(model))):
        return model
    return Proxy(model, partial(_fit_weighted, weight))


def _fit_weighted(
    weight: FloatArray, model: Any, X: Any, y: Any, given: Any, params: dict[str, Any]
) -> Any:
    return fit_on_real_rows(model, X, y, combined(weight, given), params)


def combined(weight: FloatArray | None, given: Any) -> FloatArray | None:
    """Multiply the wrapper's weights by those that the user gave to one step."""
    if given is None:
        return weight
    return np.asarray(given, dtype=np.float64) * (1 if weight is None else weight)
