"""The arguments of a wrapped model's own ``fit``, such as ``eval_set``."""

from typing import Any

from sklearn.base import BaseEstimator

from vrmlib._checks import IntArray
from vrmlib._input.models import members, parts
from vrmlib._input.rows import has_entry_per_row
from vrmlib._input.tables import as_table, take_rows

# Arguments with one of these words in their names are not about the training rows, even if
# they happen to be as long.
_HELD_OUT = {"eval", "val", "valid", "validation"}
_NOT_BY_ROW = {*_HELD_OUT, "callbacks", "classes", "coef", "feature", "features", "intercept"}


def for_draws(fit_params: dict[str, Any], n_rows: int, origin: IntArray) -> dict[str, Any]:
    """Give each draw its row's entry of any argument that has one entry for each row."""
    return {
        name: take_rows(as_table(value), origin) if _is_by_row(name, value, n_rows) else value
        for name, value in fit_params.items()
    }


def has_held_out_rows(fit_params: dict[str, Any]) -> bool:
    """Whether the model is given rows to stop early on, and so need not split its own."""
    return any(_words(name) & _HELD_OUT for name in fit_params)


def requested_arguments(model: Any) -> set[str]:
    """Return the names under which the parts of a model ask metadata routing for arguments."""
    return {name for part in parts(model) for name in _own_requests(part.model).values()}


def declines_weights(model: Any) -> bool:
    """Whether the user has told metadata routing to give this estimator no weights."""
    return _fit_requests(model).get("sample_weight") is False


def _own_requests(model: Any) -> dict[str, str]:
    """Return the arguments that one estimator's ``fit`` asks for, and the names it asks by."""
    return {
        name: name if alias is True else alias
        for name, alias in _fit_requests(model).items()
        if alias is True or (isinstance(alias, str) and alias.isidentifier())
    }


def _fit_requests(model: Any) -> dict[str, Any]:
    # A meta-estimator only passes on the requests of its members.
    if not isinstance(model, BaseEstimator) or any(members(model)):
        return {}
    return BaseEstimator.get_metadata_routing(model).fit.requests


def _words(name: str) -> set[str]:
    return set(name.rpartition("__")[2].split("_"))


def _is_by_row(name: str, value: Any, n_rows: int) -> bool:
    return has_entry_per_row(value, n_rows) and not _words(name) & _NOT_BY_ROW
