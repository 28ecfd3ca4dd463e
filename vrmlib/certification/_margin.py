"""The margin certificate (R11), for a linear or RBF classifier that is fitted on all rows."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from scipy.special import ndtr
from sklearn.base import clone
from sklearn.utils import column_or_1d, indexable

from vrmlib._checks import FloatArray, Seed, as_generator, check_probability
from vrmlib.bounds import margin_bound
from vrmlib.certification._certificate import Certificate, write_statement
from vrmlib.certification._fitting import (
    check_classes,
    check_estimator,
    fit_on,
    seeded_clone,
)
from vrmlib.certification._margin_geometry import Geometry, geometries
from vrmlib.certification._margin_models import (
    check_first_fit,
    check_two_classes,
    freeze_features,
    read_pair,
)
from vrmlib.certification._margin_training import SHIFTS, train_on_the_bound
from vrmlib.certification._prior import PRIOR_LENGTHS
from vrmlib.certification._split import Split, split_rows

# A prior wider than the posterior forgives a model that moved, at a price for each dimension.
_PRIOR_VARIANCES = 2.0 ** np.arange(5)
# The posterior's length, 1 / sigma, is chosen for free.
_POSTERIOR_LENGTHS = 2.0 ** np.arange(0, 8.5, 1 / 8)


def certify_margin(
    estimator: Any,
    X: Any,
    y: Any,
    *,
    delta: float = 0.05,
    holdout: float = 0.75,
    groups: Any = None,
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
        At least 20 rows, in any form that ``estimator`` takes.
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
        Its ``model`` has been fitted on all rows, so ``empirical_risk`` is a training error.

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
    X, y = indexable(X, column_or_1d(y, warn=True))
    rng = as_generator(random_state)
    split = split_rows(X, y, groups, holdout, rng, independent=independent)
    check_classes(y, split.fit_rows)
    check_two_classes(y)
    if isinstance(estimator, str):
        model, bound = train_on_the_bound(X, y, split, delta)
        return _certificate(model, bound, X, y, split, delta)
    template = seeded_clone(estimator, rng)
    first = fit_on(clone(template), X, y, split.fit_rows, params)
    return margin_certificate(template, first, X, y, split, delta, params)


def margin_certificate(
    template: Any,
    first: Any,
    X: Any,
    y: Any,
    split: Split,
    delta: float,
    params: Mapping[str, Any] | None = None,
) -> Certificate:
    """Fit ``template`` on all rows, and certify it. ``first`` is its fit on the first rows."""
    check_first_fit(first)
    check_two_classes(y)
    model = fit_on(freeze_features(template, first), X, y, np.arange(len(y)), params)
    signs = np.where(y[split.rows] == model.classes_[1], 1.0, -1.0)
    choices = geometries(read_pair(first, model, X), split)
    return _certificate(model, min(_bounds(choices, signs, split, delta)), X, y, split, delta)


def _certificate(
    model: Any, bound: float, X: Any, y: Any, split: Split, delta: float
) -> Certificate:
    statement = write_statement(
        f"this {type(model).__name__}, as fitted on all {len(y):,} rows, with no randomisation "
        "added,",
        bound,
        delta,
        f"margin bound on {split}, with priors from {len(split.fit_rows):,} other rows",
        grouped=split.grouped,
    )
    error = float(split.unit_means((model.predict(X) != y)[split.rows]).mean())
    return Certificate(bound, model, delta, error, split.rows, statement)


def _bounds(
    choices: list[Geometry], signs: FloatArray, split: Split, delta: float
) -> Iterator[float]:
    """Yield R11 for each geometry, shift and width, with the nearest prior."""
    shares = split.shares
    for geometry in choices:
        variances = np.ones(1) if geometry.n_dimensions is None else _PRIOR_VARIANCES
        n_priors = len(choices) * len(SHIFTS) * len(PRIOR_LENGTHS) * len(variances)
        widening = (geometry.n_dimensions or 0) * (1 / variances - 1 + np.log(variances))
        margins = signs * geometry.scores
        for length in _POSTERIOR_LENGTHS:
            # The law of cosines, in a form that cannot fall below zero.
            moves = (length - PRIOR_LENGTHS) ** 2 + 2 * length * PRIOR_LENGTHS * (1 - geometry.cos)
            divergence = np.min(moves.min() / variances + widening) / 2
            for shift in SHIFTS:
                q = min(1.0, shares @ ndtr(shift - length * margins))
                yield margin_bound(
                    split.n, q, divergence, shift=shift, n_priors=n_priors, delta=delta
                ).value
