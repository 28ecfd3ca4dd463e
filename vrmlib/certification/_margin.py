"""The margin certificate (R11), for a linear or RBF classifier that is fitted on all rows."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtr
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils import column_or_1d, indexable
from sklearn.utils.validation import validate_data

from vrmlib._checks import FloatArray, Seed, as_generator, check_probability
from vrmlib._input.stacks import flatten_for
from vrmlib._input.tables import MatrixLike
from vrmlib.bounds import margin_bound
from vrmlib.certification._certificate import Certificate, write_statement
from vrmlib.certification._classes import measure_class_errors
from vrmlib.certification._fitting import (
    check_estimator,
    check_training_labels,
    fit_on,
    model_to_fit,
    with_fresh_copy_notice,
)
from vrmlib.certification._margin_geometry import (
    Geometry,
    check_at_most_two_classes,
    check_first_fit,
    freeze_features,
    whitened_geometries,
)
from vrmlib.certification._pac_bayes_training import (
    PRIOR_LENGTHS,
    FeatureMap,
    as_signs,
    bound_objective,
    confidence_cost,
    fit_direction,
    fit_posterior,
    gibbs_error,
    unit_rows,
)
from vrmlib.certification._split import HoldoutSplit, holdout_split

# The margins that a noisy score must clear. Above the last, 1 / Phi(shift) has only 2% to give.
_SHIFTS = (0.5, 1.0, 1.5, 2.0)
# A prior wider than the posterior forgives a model that moved, at a price for each dimension.
_PRIOR_VARIANCES = np.array([1.0, 2.0, 4.0, 8.0, 16.0])
# The posterior's length, 1 / sigma, is chosen for free.
_POSTERIOR_LENGTHS = 2.0 ** np.arange(0, 8.5, 1 / 8)


def certify_margin(
    estimator: BaseEstimator | str,
    X: MatrixLike,
    y: ArrayLike,
    *,
    delta: float = 0.05,
    holdout: float = 0.75,
    groups: ArrayLike | None = None,
    params: Mapping[str, Any] | None = None,
    random_state: Seed = None,
    independent: bool = False,
) -> Certificate:
    """Fit a linear or RBF classifier on all rows, and bound its error rate by its margins (R11).

    A first fit on a quarter of the rows fixes the features and the priors. The certified model is
    then fitted on all rows, and `margin_bound` is computed on the other three quarters. Its
    empirical term is a Gaussian-vicinal risk, but the model is plain and deterministic. `certify`
    usually gives a tighter bound, for a model that has seen fewer rows.

    Parameters
    ----------
    estimator : scikit-learn classifier, or "vicinal"
        A linear model with ``coef_`` and ``intercept_``, or an ``SVC`` with the RBF kernel. It may
        sit in a pipeline, a `VicinalClassifier` or a search over its own settings. The earlier
        steps of a pipeline, and ``gamma="scale"``, are learned in the first fit and then frozen.
        ``"vicinal"`` trains a linear model on the bound itself; it takes dense, unscaled rows.
    X : array-like, sparse matrix or DataFrame
        At least 20 rows, in any form that `certify` takes.
    y : array-like of shape (n_samples,)
        Labels of two classes.
    delta : float, default=0.05
        The largest allowed probability that the bound is wrong.
    holdout : float, default=0.75
        The share of the rows, or groups, kept from the first fit, for the bound.
    groups : array-like of shape (n_samples,), optional
        As in `certify`: a group stays on one side, and counts as one draw.
    params : dict, optional
        Arguments for ``estimator.fit``, as in `certify`.
    random_state : int, Generator, RandomState or None, default=None
        Seeds the split, and every part of ``estimator`` whose own ``random_state`` is None.
    independent : bool, default=False
        As in `certify`: assert that equal rows are separate cases.

    Returns
    -------
    Certificate
        Its ``model`` has been fitted on all rows, so ``empirical_risk`` and ``class_errors`` are
        training errors.

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> from sklearn.pipeline import make_pipeline
    >>> from sklearn.preprocessing import StandardScaler
    >>> from sklearn.svm import SVC
    >>> from vrmlib import certify_margin
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> model = make_pipeline(StandardScaler(), SVC(kernel="linear"))
    >>> certify_margin(model, X, y, random_state=0).bound < 0.25
    True
    >>> certify_margin("vicinal", X, y, random_state=0).bound < 0.15
    True
    """
    delta = check_probability("delta", delta)
    if isinstance(estimator, str):
        if estimator != "vicinal":
            raise ValueError(f"estimator must be a classifier or 'vicinal', got {estimator!r}.")
        if params:
            raise ValueError("'vicinal' takes no params.")
    else:
        check_estimator(estimator, "a margin bound is about an error rate")
    X, labels = indexable(X, column_or_1d(y, warn=True))
    rng = as_generator(random_state)
    split = holdout_split(X, labels, groups, holdout, rng, independent=independent)
    check_training_labels(labels, split.fit_rows)
    check_at_most_two_classes(labels)
    if isinstance(estimator, str):
        model, bound = _train_on_the_bound(X, labels, split, delta)
        return _certificate(model, bound, X, labels, split, delta)
    template, params = model_to_fit(estimator, X, labels, split.fit_rows, params, rng)
    first = fit_on(clone(template), X, labels, split.fit_rows, params)
    found = margin_certificate(template, first, X, labels, split, delta, params)
    return with_fresh_copy_notice(found, estimator)


def margin_certificate(
    template: BaseEstimator,
    first: BaseEstimator,
    X: MatrixLike,
    y: NDArray[Any],
    split: HoldoutSplit,
    delta: float,
    params: Mapping[str, Any] | None = None,
) -> Certificate:
    """Fit ``template`` on all rows, and certify it. ``first`` is its fit on ``split.fit_rows``."""
    check_first_fit(first)
    check_at_most_two_classes(y)
    final = fit_on(freeze_features(template, first), X, y, np.arange(len(y)), params)
    signs = as_signs(y[split.bound_rows], final.classes_)
    geometries = whitened_geometries(first, final, X, split)
    bound = min(_candidate_bounds(geometries, signs, split, delta))
    return _certificate(final, bound, X, y, split, delta)


def _candidate_bounds(
    geometries: list[Geometry], signs: FloatArray, split: HoldoutSplit, delta: float
) -> Iterator[float]:
    """Yield R11 for each geometry, length of the posterior and shift, with the nearest prior."""
    row_weights = split.row_weights
    for geometry in geometries:
        variances, widening_cost = _prior_variances(geometry.n_dimensions)
        n_priors = len(geometries) * len(_SHIFTS) * len(PRIOR_LENGTHS) * len(variances)
        margins = signs * geometry.scores
        for length in _POSTERIOR_LENGTHS:
            # The law of cosines, in a form that cannot fall below zero.
            turn = 2 * length * PRIOR_LENGTHS * (1 - geometry.cosine)
            squared_distances = (length - PRIOR_LENGTHS) ** 2 + turn
            divergence = np.min(squared_distances.min() / variances + widening_cost) / 2
            for shift in _SHIFTS:
                q = min(1.0, row_weights @ ndtr(shift - length * margins))
                yield margin_bound(
                    split.n_units, q, divergence, shift=shift, n_priors=n_priors, delta=delta
                ).value


def _prior_variances(n_dimensions: int | None) -> tuple[FloatArray, FloatArray]:
    """Return the priors' variances, and what each adds to twice the divergence."""
    if n_dimensions is None:
        # With infinitely many dimensions, a wider prior would cost infinitely much.
        return np.ones(1), np.zeros(1)
    return _PRIOR_VARIANCES, n_dimensions * (1 / _PRIOR_VARIANCES - 1 + np.log(_PRIOR_VARIANCES))


class MarginClassifier(ClassifierMixin, BaseEstimator):
    """The linear classifier that ``certify_margin("vicinal", X, y)`` trains and certifies."""

    classes_: NDArray[Any]
    coef_: FloatArray
    intercept_: FloatArray

    def decision_function(self, X: ArrayLike) -> FloatArray:
        """Return the linear score; a positive one predicts ``classes_[1]``."""
        flat = flatten_for(self, X, reset=False)
        data = validate_data(self, flat, dtype=np.float64, reset=False)
        return data @ self.coef_[0] + self.intercept_

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Return the label on whose side of the boundary each row lies."""
        is_second = self.decision_function(X) > 0
        return self.classes_[is_second.astype(int)]


def _train_on_the_bound(
    X: MatrixLike, y: NDArray[Any], split: HoldoutSplit, delta: float
) -> tuple[MarginClassifier, float]:
    """Minimise the margin bound, which is VRM with a penalty. Return the model and its bound."""
    model = MarginClassifier()
    data = validate_data(model, flatten_for(model, X, reset=True), dtype=np.float64)
    model.classes_ = np.unique(y)
    signs = as_signs(y, model.classes_)
    feature_map = FeatureMap.fit(data[split.fit_rows])
    features = feature_map(data)
    direction = fit_direction(features[split.fit_rows], signs[split.fit_rows])
    priors = np.outer(PRIOR_LENGTHS, direction)
    signed_rows = signs[split.bound_rows, None] * unit_rows(features[split.bound_rows])
    n, n_priors = split.n_units, len(priors) * len(_SHIFTS)
    cost = confidence_cost(n, n_priors, slope=None, delta=delta)

    fits = []
    for shift in _SHIFTS:
        objective = bound_objective(signed_rows, split, cost, slope=None, shift=shift)
        weights, divergence = fit_posterior(objective, priors)
        q, _ = gibbs_error(weights, signed_rows, split.row_weights, shift)
        bound = margin_bound(n, q, divergence, shift=shift, n_priors=n_priors, delta=delta)
        fits.append((bound.value, weights))
    lowest_bound, weights = min(fits, key=lambda fit: fit[0])
    model.coef_, model.intercept_ = feature_map.to_raw_units(weights)
    return model, lowest_bound


def _certificate(
    model: BaseEstimator,
    bound: float,
    X: MatrixLike,
    y: NDArray[Any],
    split: HoldoutSplit,
    delta: float,
) -> Certificate:
    is_wrong = (model.predict(X) != y)[split.bound_rows]
    class_errors = measure_class_errors(model, is_wrong, y, split)
    statement = write_statement(
        f"this {type(model).__name__}, as fitted on all {len(y):,} rows, with no randomisation "
        "added,",
        bound,
        delta,
        f"margin bound on {split}, with priors from {len(split.fit_rows):,} other rows",
        grouped=split.grouped,
        class_errors=class_errors,
        are_training_rows=True,
    )
    error = float(split.unit_means(is_wrong).mean())
    return Certificate(bound, model, delta, error, split.bound_rows, statement, class_errors)
