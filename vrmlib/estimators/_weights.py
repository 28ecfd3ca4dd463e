"""Passes ``sample_weight`` and the other arguments of ``fit`` to the parts of a wrapped model."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.frozen import FrozenEstimator
from sklearn.multioutput import RegressorChain
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from vrmlib._checks import FloatArray, IntArray, Targets
from vrmlib._input.models import members, parameter_name, parts
from vrmlib._input.rows import has_entry_per_row
from vrmlib._input.tables import Matrix, as_table, take_rows
from vrmlib.estimators._proxy import Proxy, without_proxies

# Arguments with one of these words in their names are not about the training rows, even if
# they happen to be as long.
_HELD_OUT_WORDS = {"eval", "val", "valid", "validation"}
_NOT_PER_ROW_WORDS = {
    *_HELD_OUT_WORDS,
    "callbacks",
    "classes",
    "coef",
    "feature",
    "features",
    "intercept",
}


class _StackedPipeline(Pipeline):
    """Pickles of release 0.2 name this class, in this module."""


def takes_weights(model: BaseEstimator) -> bool:
    """Whether ``fit`` has a ``sample_weight`` argument."""
    return has_fit_parameter(model, "sample_weight")


def splits_rows(model: BaseEstimator) -> bool:
    """Whether it cross-validates. Only for a chain does ``cv=None`` say that it does not."""
    return hasattr(model, "cv") and not (isinstance(model, RegressorChain) and model.cv is None)


def fit_on_real_rows(
    model: BaseEstimator,
    X: Matrix,
    y: Targets,
    weight: FloatArray | None,
    params: dict[str, Any],
) -> BaseEstimator:
    """Return the model as it is fitted without a vicinity."""
    X = X.copy()  # A model may overwrite its rows, which are still to be drawn from.
    if weight is None or declines_weights(model):
        return model.fit(X, y, **params)
    if takes_weights(model):
        return model.fit(X, y, sample_weight=weight, **params)
    # Members that get only some of the rows cannot be given the weights of all.
    if isinstance(model, FrozenEstimator) or splits_rows(model):
        return model.fit(X, y, **params)
    model.set_params(**{name: with_weights(member, weight) for name, member in members(model)})
    return without_proxies(model.fit(X, y, **params))


def with_weights(model: BaseEstimator, weight: FloatArray | None) -> BaseEstimator:
    """Return a proxy that adds these weights to ``fit``, or the model if it has no use for them."""
    if weight is None or not (takes_weights(model) or any(members(model))):
        return model
    return Proxy(model, partial(_fit_weighted, weight))


def _fit_weighted(
    weight: FloatArray,
    model: BaseEstimator,
    X: Matrix,
    y: Targets,
    given: ArrayLike | None,
    params: dict[str, Any],
) -> BaseEstimator:
    return fit_on_real_rows(model, X, y, multiply_weights(weight, given), params)


def multiply_weights(weight: FloatArray | None, given: ArrayLike | None) -> FloatArray | None:
    """Multiply the wrapper's weights by those that the user gave to one step."""
    if given is None:
        return weight
    step_weight = np.asarray(given, dtype=np.float64)
    return step_weight if weight is None else step_weight * weight


def repeat_fit_params(fit_params: dict[str, Any], n_rows: int, origin: IntArray) -> dict[str, Any]:
    """Give each draw its row's entry of any argument that has one entry for each row."""
    return {
        name: take_rows(as_table(value), origin) if _is_per_row(name, value, n_rows) else value
        for name, value in fit_params.items()
    }


def has_held_out_rows(fit_params: dict[str, Any]) -> bool:
    """Whether the model is given rows to stop early on, and so need not split its own."""
    return any(_words(name) & _HELD_OUT_WORDS for name in fit_params)


def requested_arguments(model: BaseEstimator) -> set[str]:
    """Return the names under which the parts of a model ask metadata routing for arguments."""
    names = set()
    for part in parts(model):
        for name, alias in _fit_requests(part.model).items():
            if alias is True:
                names.add(name)
            elif isinstance(alias, str) and alias.isidentifier():
                names.add(alias)
    return names


def declines_weights(model: BaseEstimator) -> bool:
    """Whether the user has told metadata routing to give this estimator no weights."""
    return _fit_requests(model).get("sample_weight") is False


def _fit_requests(model: BaseEstimator) -> dict[str, Any]:
    # A meta-estimator only passes on the requests of its members.
    if not isinstance(model, BaseEstimator) or any(members(model)):
        return {}
    return BaseEstimator.get_metadata_routing(model).fit.requests


def _words(name: str) -> set[str]:
    """Return the words of an argument's name, without the prefix of its pipeline step."""
    return set(parameter_name(name).split("_"))


def _is_per_row(name: str, value: Any, n_rows: int) -> bool:
    return has_entry_per_row(value, n_rows) and not _words(name) & _NOT_PER_ROW_WORDS
