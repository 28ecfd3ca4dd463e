"""Checking, seeding and wrapping a user's estimator, and fitting it on some of the rows."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import get_config
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing, get_tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from vrmlib._checks import IntArray, check_count, check_flag
from vrmlib._input.labels import accepting_labels
from vrmlib._input.models import clone_with_seeds, parameter_name, parts, with_steps_in_front
from vrmlib._input.rows import has_entry_per_row
from vrmlib._input.stacks import adapt_to_stack, flattening_step
from vrmlib._input.tables import MatrixLike, is_stack
from vrmlib.certification._certificate import Certificate
from vrmlib.estimators import wrap_model
from vrmlib.vicinities import Vicinity

# About how many cells of noisy copies a model is given to predict in one call.
CELLS_PER_BATCH = 2**20
_MAX_PREDICTIONS = 10**9


def check_estimator(
    estimator: Any,
    why_classifier: str | None,
    *,
    prefit: bool = False,
    params: Mapping[str, Any] | None = None,
) -> None:
    """Raise unless ``estimator`` can be certified.

    If only a classifier will do, ``why_classifier`` is what to tell the user who gives another.
    """
    if not hasattr(estimator, "__sklearn_tags__") or isinstance(estimator, type):
        raise TypeError(
            "A certificate needs a scikit-learn estimator, such as the classifier "
            f"LogisticRegression(); got {estimator!r}."
        )
    if why_classifier and not is_classifier(estimator):
        raise TypeError(f"{type(estimator).__name__} is not a classifier: {why_classifier}.")
    check_flag("prefit", prefit)
    if prefit:
        if params:
            raise ValueError("params are for a fit, and prefit=True fits nothing. Leave them out.")
        if hasattr(estimator, "fit"):
            check_is_fitted(estimator, msg="prefit=True needs a fitted model, and %(name)s is not.")
        return
    if get_tags(estimator).input_tags.pairwise:
        raise ValueError("A precomputed kernel cannot be split. Pass the features instead.")
    if any(clone(part.model) is part.model for part in parts(estimator)):
        raise ValueError(
            "The model is frozen, or has a frozen part, and may have seen these rows. If it has, "
            "pass it unfrozen, to be fitted again. If not, fit all of it on other rows and call "
            "certify or certify_robust with prefit=True."
        )


def fresh_copy_notice(estimator: BaseEstimator | str, function: str = "certify") -> str:
    """Return what a statement about a copy must say first, if ``estimator`` is already fitted."""
    if isinstance(estimator, str):
        return ""
    try:
        check_is_fitted(estimator)
    except NotFittedError:
        return ""
    return (
        "A fresh copy was fitted, and this bound says nothing about the fitted model that you "
        f"passed. To bound that one, call {function} with prefit=True, on rows that it never saw. "
    )


def with_fresh_copy_notice(
    certificate: Certificate, estimator: BaseEstimator, function: str = "certify"
) -> Certificate:
    """Put the `fresh_copy_notice` in front of the statement."""
    notice = fresh_copy_notice(estimator, function)
    return replace(certificate, statement=notice + certificate.statement)


def check_training_labels(y: NDArray[Any], fit_rows: IntArray) -> None:
    """Raise unless ``y`` holds labels, of two classes or more among ``fit_rows``."""
    check_classification_targets(y)
    if len(np.unique(y[fit_rows])) < 2:
        raise ValueError(
            f"The {len(fit_rows)} rows to fit on hold only one class, "
            "so a certificate needs more rows of the other classes."
        )


def check_prediction_count(n_rows: int, n_draws: int) -> None:
    """Refuse a number of draws that would take hours."""
    if n_rows * n_draws > _MAX_PREDICTIONS:
        raise ValueError(
            f"n_draws={n_draws:,} for {n_rows:,} rows is more than {_MAX_PREDICTIONS:,} "
            "predictions. Lower n_draws."
        )


def seeded_clone(estimator: BaseEstimator, rng: np.random.Generator) -> BaseEstimator:
    """Return a clone in which every ``random_state`` that was None is drawn from ``rng``."""
    return clone_with_seeds(estimator, lambda: int(rng.integers(2**31)))


def model_to_fit(
    estimator: BaseEstimator,
    X: MatrixLike,
    y: NDArray[Any],
    rows: IntArray,
    params: Mapping[str, Any] | None,
    rng: np.random.Generator,
) -> tuple[BaseEstimator, Mapping[str, Any]]:
    """Return a seeded clone that takes these rows in the shape that they have, and its params."""
    params = {} if params is None else params
    if not isinstance(params, Mapping):
        raise TypeError(f"params must be a dict of arguments for fit, got {type(params).__name__}.")
    model = seeded_clone(estimator, rng)
    if not is_stack(X) or adapt_to_stack(model, np.asarray(X)[rows], y[rows]):
        return model, params
    flattening = with_steps_in_front([flattening_step()], model)
    if not (isinstance(model, Pipeline) or get_config()["enable_metadata_routing"]):
        last_name, _ = flattening.steps[-1]
        params = {f"{last_name}__{name}": value for name, value in params.items()}
    return flattening, params


def seeded_vicinal_models(
    estimator: BaseEstimator, vicinities: Iterable[Vicinity], n_draws: int, rng: np.random.Generator
) -> list[BaseEstimator]:
    """Return an unfitted model that trains on each vicinity. All have the same seeds."""
    model = seeded_clone(estimator, rng)
    seed = int(rng.integers(2**31))
    n_draws = check_count("n_draws", n_draws)
    return [_with_vicinity(model, vicinity, n_draws, seed) for vicinity in vicinities]


def _with_vicinity(
    model: BaseEstimator, vicinity: Vicinity, n_draws: int, seed: int
) -> BaseEstimator:
    """Give the vicinity to the vicinal estimators in ``model``, or wrap it if it has none."""
    paths = [path for path in model.get_params() if parameter_name(path) == "vicinity"]
    if paths:
        return clone(model).set_params(**dict.fromkeys(paths, vicinity))
    if vicinity.is_dirac:
        return model
    return wrap_model(model, vicinity, n_draws, seed)


def select_rows(X: MatrixLike, y: NDArray[Any], rows: IntArray) -> tuple[MatrixLike, NDArray[Any]]:
    """Return these rows of ``X``, in the container that they came in, and their targets."""
    return _safe_indexing(X, rows), y[rows]


def fit_on(
    model: BaseEstimator,
    X: MatrixLike,
    y: NDArray[Any],
    rows: IntArray,
    params: Mapping[str, Any] | None = None,
) -> BaseEstimator:
    """Fit ``model`` on ``rows``. Arguments of ``fit`` with one entry a row follow their rows."""
    X_fit, y_fit = select_rows(X, y, rows)
    fit_params = _select_params(params, rows, len(y))
    if is_classifier(model):
        check_training_labels(y, rows)
        model = accepting_labels(model, y_fit)
    model.fit(X_fit, y_fit, **fit_params)
    return model


def _select_params(params: Mapping[str, Any] | None, rows: IntArray, n_rows: int) -> dict[str, Any]:
    if params is None:
        return {}
    return {
        name: _safe_indexing(value, rows) if has_entry_per_row(value, n_rows) else value
        for name, value in params.items()
    }
