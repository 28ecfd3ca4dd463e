"""Fitting a user's estimator on some of the rows."""

import inspect
import traceback
from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.utils import _safe_indexing, get_tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from vrmlib._checks import IntArray
from vrmlib._input.labels import accepting_labels
from vrmlib._input.models import parts
from vrmlib._input.rows import has_entry_per_row


def check_estimator(estimator: Any, needs_classifier: str | None, *, prefit: bool = False) -> None:
    """Raise unless ``estimator`` can be certified; ``needs_classifier`` is the reason, if any."""
    if not hasattr(estimator, "__sklearn_tags__") or isinstance(estimator, type):
        raise TypeError(
            "A certificate needs a scikit-learn estimator, such as the classifier "
            f"LogisticRegression(); got {estimator!r}."
        )
    if needs_classifier and not is_classifier(estimator):
        raise TypeError(f"{type(estimator).__name__} is not a classifier: {needs_classifier}.")
    if prefit:
        if hasattr(estimator, "fit"):
            check_is_fitted(estimator, msg="prefit=True needs a fitted model, and %(name)s is not.")
        return
    if get_tags(estimator).input_tags.pairwise:
        raise ValueError("A precomputed kernel cannot be split. Pass the features instead.")
    if any(clone(part.model) is part.model for part in parts(estimator)):
        raise ValueError(
            "The model is frozen, or has a frozen part, and may have seen these rows. If it has, "
            "pass it unfrozen, to be fitted again. If not, fit all of it on other rows and call "
            "certify with prefit=True."
        )


def enclosing_estimator(model: Any) -> str | None:
    """Name the estimator within whose ``fit`` that of ``model`` is running, if there is one."""
    # scikit-learn does not tell a step what surrounds it, so only the call stack can.
    for frame, _ in traceback.walk_stack(inspect.currentframe()):
        caller = frame.f_locals.get("self") if frame.f_code.co_name.startswith("fit") else None
        if isinstance(caller, BaseEstimator) and caller is not model:
            return type(caller).__name__
    return None


def check_classes(y: Any, rows: IntArray) -> None:
    """Raise unless ``y`` holds labels, of two classes or more among ``rows``."""
    check_classification_targets(y)
    if len(np.unique(y[rows])) < 2:
        raise ValueError(
            f"The {len(rows)} rows to fit on hold only one class, "
            "so a certificate needs more rows of the other classes."
        )


def fit_on(model: Any, X: Any, y: Any, rows: IntArray, params: Mapping[str, Any] | None) -> Any:
    """Fit ``model`` on ``rows``. Arguments of ``fit`` with one entry a row follow their rows."""
    seen, labels, taken = _safe_indexing(X, rows), y[rows], _take_params(params, rows, len(y))
    if is_classifier(model):
        check_classes(y, rows)
        model = accepting_labels(model, labels)
    model.fit(seen, labels, **taken)
    return model


def _take_params(params: Mapping[str, Any] | None, rows: IntArray, n_rows: int) -> dict[str, Any]:
    if not isinstance(params, Mapping | None):
        raise TypeError(f"params must be a dict of arguments for fit, got {type(params).__name__}.")
    taken = dict(params or {})
    for name, value in taken.items():
        if has_entry_per_row(value, n_rows):
            taken[name] = _safe_indexing(value, rows)
    return taken


def seeded_clone(estimator: Any, rng: np.random.Generator) -> Any:
    """Return a clone in which every ``random_state`` that was None is drawn from ``rng``."""
    model = clone(estimator)
    seeds = {
        name: int(rng.integers(2**31))
        for name, value in model.get_params().items()
        if name.rpartition("__")[2] == "random_state" and value is None
    }
    return model.set_params(**seeds) if seeds else model
