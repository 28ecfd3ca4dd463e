"""Held-out certificates for any model: the error rate (R10, R15), or a loss (R12, R13)."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, is_classifier
from sklearn.utils import column_or_1d, indexable

from vrmlib._checks import (
    FloatArray,
    Loss,
    Seed,
    as_generator,
    check_count,
    check_flag,
    check_probability,
)
from vrmlib._input.tables import MatrixLike, as_table, row_width
from vrmlib.bounds import CappedLoss, betting_bound, held_out_bound
from vrmlib.certification._certificate import Certificate, class_claim, loss_claim, write_statement
from vrmlib.certification._classes import (
    balanced_error,
    bound_class_errors,
    check_some_label_is_known,
    measure_class_errors,
)
from vrmlib.certification._fitting import (
    CELLS_PER_BATCH,
    check_estimator,
    check_prediction_count,
    fit_on,
    model_to_fit,
    select_rows,
    with_fresh_copy_notice,
)
from vrmlib.certification._split import HoldoutSplit, hold_out_all, holdout_split
from vrmlib.risk import independent_phi
from vrmlib.vicinities import Vicinity, check_vicinity, fit_fixed_kernel, fit_for_models

ERROR_RATE = CappedLoss("zero_one", (0.0, 1.0))
# The largest chance that a true invariance is refused.
_FALSE_ALARM_RATE = 0.001


def certify(
    estimator: BaseEstimator,
    X: MatrixLike,
    y: ArrayLike,
    *,
    delta: float = 0.05,
    holdout: float = 0.5,
    loss: Loss = "zero_one",
    loss_range: tuple[float, float] | None = None,
    invariance: Vicinity | None = None,
    n_draws: int = 64,
    groups: ArrayLike | None = None,
    params: Mapping[str, Any] | None = None,
    random_state: Seed = None,
    independent: bool = False,
    prefit: bool = False,
    per_class: bool = False,
) -> Certificate:
    """Bound a model's risk with rows that it was not fitted on (R10, R12, R13 and R15).

    By default a copy is fitted on part of the rows, and the rest bound *its* risk. For a model that
    you have fitted already, pass new rows and ``prefit=True``.

    An error rate gets the exact binomial (Clopper-Pearson) limit. With another loss, an invariance
    or groups, the bound is `betting_bound`. Rows, or else groups, must be i.i.d., which a time
    series is not. Put scaling and tuning inside ``estimator``, where they see only the rows to fit
    on. To keep the best of k certificates, be they of k models or k seeds, ask each for
    ``delta / k``.

    Parameters
    ----------
    estimator : scikit-learn classifier or regressor
        It is cloned, unless ``prefit``, and must predict each row without regard to the others.
        A frozen model or step is refused without ``prefit``, since it may have seen the rows.
    X : array-like, sparse matrix or DataFrame
        At least 10 rows, in any form that ``estimator`` takes. If it takes no array of images or
        series, it is given their flat rows, by a step that the certified model keeps.
    y : array-like of shape (n_samples,)
        Labels of two or more classes, or values. A class that the fit never saw counts as an
        error, and takes the top of ``loss_range`` under any named loss.
    delta : float, default=0.05
        The largest allowed probability that the bound is wrong.
    holdout : float, default=0.5
        The share of the rows, or groups, kept for the bound. The split is not stratified.
    loss : {"zero_one", "log", "hinge", "squared", "absolute"} or callable, default="zero_one"
        See `point_losses`. A regressor needs one of the last two, or a callable.
    loss_range : pair of floats, optional
        Needed for any loss but ``"zero_one"``, and to be fixed before looking at the rows. The
        loss is clipped to it, and the certificate is about the clipped loss.
    invariance : Vicinity, optional
        A random transformation that, you assert, leaves the distribution of the rows and their
        targets exactly as it is. Each held-out loss is averaged over it. This tightens the bound
        if the model is far from invariant, and loosens it otherwise, so decide beforehand. If the
        held-out rows refute the assertion, the call stops. Passing that test does not prove it.
    n_draws : int, default=64
        Transformed copies of each held-out row, given ``invariance``. Any number is valid.
    groups : array-like of shape (n_samples,), optional
        Rows with one label, such as a patient's visits or the copies of an image, stay on one side
        and count as one draw. The risk is then the mean loss within a new group, averaged over
        groups.
    params : dict, optional
        Arguments for ``estimator.fit``, such as ``x_std``. Those with one entry a row follow
        their rows. They give no weights to the bound.
    random_state : int, Generator, RandomState or None, default=None
        Seeds the split, the draws, and each part of ``estimator`` whose ``random_state`` is None.
    independent : bool, default=False
        Assert that equal rows are separate cases, and no copies. Without this or ``groups``, the
        call stops if rows repeat more often than chance explains; see :ref:`repeated-rows`.
    prefit : bool, default=False
        Assert that the fitted ``estimator`` never saw these rows, in fitting or in tuning. It is
        then certified as it is, on all of them, and ``holdout`` is not used.
    per_class : bool, default=False
        Bound the error rate of each class, and so their mean, the balanced error (R15). The
        model's classes share ``delta`` equally. Any other class, and one with no held-out row,
        gets the bound 1. With ``groups``, a class's error is its mean within a group, averaged
        over the groups that have that class. This takes no other ``loss``, and no ``invariance``.

    Returns
    -------
    Certificate
        Its ``model`` is the clone, fitted on the rows outside ``rows``; with ``prefit``, it is
        ``estimator`` itself.

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer, load_diabetes
    >>> from sklearn.linear_model import LinearRegression, LogisticRegression
    >>> from sklearn.pipeline import make_pipeline
    >>> from sklearn.preprocessing import StandardScaler
    >>> from vrmlib import certify
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> model = make_pipeline(StandardScaler(), LogisticRegression())
    >>> certify(model, X, y, random_state=0).bound < 0.1
    True
    >>> fitted = model.fit(X[::2], y[::2])
    >>> certify(fitted, X[1::2], y[1::2], prefit=True).model is fitted
    True
    >>> found = certify(fitted, X[1::2], y[1::2], prefit=True, per_class=True)
    >>> {label: round(bound, 1) for label, bound in found.class_bounds.items()}
    {0: 0.2, 1: 0.0}
    >>> X, y = load_diabetes(return_X_y=True)
    >>> options = {"loss": "absolute", "loss_range": (0, 200), "random_state": 0}
    >>> certify(LinearRegression(), X, y, **options).bound < 55
    True
    """
    delta = check_probability("delta", delta)
    n_draws = check_count("n_draws", n_draws)
    hint = "name a loss and its cap, such as loss='absolute', loss_range=(0, 100)"
    if per_class:
        hint = "leave out per_class"
    check_estimator(
        estimator, hint if loss == "zero_one" or per_class else None, prefit=prefit, params=params
    )
    capped = CappedLoss.checked(loss, loss_range)
    check_per_class(per_class, capped)
    if invariance is not None:
        check_vicinity(invariance)
        if per_class:
            raise ValueError("per_class=True counts the rows as they are. Leave out invariance.")
    X, targets = indexable(X, column_or_1d(y, warn=True))
    rng = as_generator(random_state)

    if prefit:
        split = hold_out_all(X, targets, groups, independent=independent)
        check_some_label_is_known(estimator, targets)
        model = estimator
    else:
        split = holdout_split(
            X, targets, groups, holdout, rng, independent=independent, per_class=per_class
        )
        model, params = model_to_fit(estimator, X, targets, split.fit_rows, params, rng)
        model = fit_on(model, X, targets, split.fit_rows, params)

    X_held, y_held = select_rows(X, targets, split.bound_rows)
    losses = capped(model, X_held, y_held)
    if per_class:
        found = per_class_certificate(model, losses, targets, split, delta)
    else:
        class_errors = None
        if is_classifier(model):
            errors = losses if capped.is_error_rate else ERROR_RATE(model, X_held, y_held)
            class_errors = measure_class_errors(model, errors, targets, split)
        invariance_name = None
        if invariance is not None and not invariance.is_dirac:
            vicinity = _fit_invariance(invariance, model, X, targets, split)
            phi = _mean_loss_over_draws(model, X_held, y_held, vicinity, capped, n_draws, rng)
            _check_invariance(split.unit_means(losses - phi), capped)
            losses, invariance_name = phi, type(invariance).__name__
        found = held_out_certificate(
            model, losses, split, delta, capped, invariance_name, class_errors
        )
    return found if prefit else with_fresh_copy_notice(found, estimator)


def check_per_class(per_class: bool, loss: CappedLoss) -> None:
    """Raise if bounds for each class are asked of anything but an error rate."""
    check_flag("per_class", per_class)
    if per_class and not loss.is_error_rate:
        raise ValueError(
            "per_class (--per-class) bounds a classifier's error rates. Leave it out for a "
            "regression, or for another loss."
        )


def held_out_certificate(
    model: BaseEstimator,
    losses: FloatArray,
    split: HoldoutSplit,
    delta: float,
    loss: CappedLoss = ERROR_RATE,
    invariance_name: str | None = None,
    class_errors: dict[Hashable, float] | None = None,
) -> Certificate:
    """Certify a model from its losses on the rows of the bound, which it has not seen."""
    n = split.n_units
    # The inequality must be chosen without a look at the losses.
    if loss.is_error_rate and not split.averages_groups and invariance_name is None:
        n_errors = int(losses.sum())
        bound = held_out_bound(n_errors, n, delta=delta).value
        mean = n_errors / n
        evidence = f"exact binomial bound; it got {n_errors:,} of {n:,} held-out rows wrong"
    else:
        means = np.clip(split.unit_means(losses), *loss.range)
        bound = betting_bound(means, loss_range=loss.range, delta=delta).value
        mean = float(means.mean())
        evidence = f"betting bound; its mean loss on the {split} held out is {mean:.4g}"

    assuming = ""
    if invariance_name:
        assuming = f"that the {invariance_name} leaves the distribution unchanged, "
    statement = write_statement(
        _describe_model(model, split),
        bound,
        delta,
        evidence,
        claim=loss_claim(loss),
        grouped=split.grouped,
        assuming=assuming + split.assumption,
        class_errors=class_errors,
    )
    return Certificate(bound, model, delta, mean, split.bound_rows, statement, class_errors)


def per_class_certificate(
    model: BaseEstimator, errors: FloatArray, y: NDArray[Any], split: HoldoutSplit, delta: float
) -> Certificate:
    """Certify each class, and their mean, from a model's errors on rows that it has not seen."""
    class_errors = measure_class_errors(model, errors, y, split)
    class_bounds = bound_class_errors(model, errors, y, split, delta)
    bound = balanced_error(class_bounds)
    kind = "a betting" if split.averages_groups else "an exact binomial"
    statement = write_statement(
        _describe_model(model, split),
        bound,
        delta,
        f"{kind} bound for each class, from the {split} held out",
        claim=class_claim(class_bounds),
        grouped=split.grouped,
        assuming=split.assumption,
        class_errors=class_errors,
    )
    measured = balanced_error(class_errors)
    return Certificate(
        bound, model, delta, measured, split.bound_rows, statement, class_errors, class_bounds
    )


def _describe_model(model: BaseEstimator, split: HoldoutSplit) -> str:
    state = "it was passed" if split.is_prefit else f"fitted on {len(split.fit_rows):,} rows"
    return f"this {type(model).__name__}, as {state}, with no randomisation added,"


def _fit_invariance(
    invariance: Vicinity, model: BaseEstimator, X: MatrixLike, y: NDArray[Any], split: HoldoutSplit
) -> Vicinity:
    """Return the transformation, which may learn nothing from the rows of the bound."""
    if not split.is_prefit:
        X_fit, y_fit = select_rows(X, y, split.fit_rows)
        return fit_for_models(invariance, X_fit, y_fit, is_classifier(model), [model])
    if invariance.learns_from_data:
        raise ValueError(
            f"The invariance {invariance!r} learns from data, and with prefit=True every row "
            "belongs to the bound. Give it absolute widths (relative_to=None)."
        )
    return fit_fixed_kernel(invariance, X, y, is_classifier(model), [])


def _mean_loss_over_draws(
    model: BaseEstimator,
    X: MatrixLike,
    y: NDArray[Any],
    vicinity: Vicinity,
    loss: CappedLoss,
    n_draws: int,
    rng: np.random.Generator,
) -> FloatArray:
    """Return phi at each row, from as many draws at a time as fit in memory."""
    check_prediction_count(len(y), n_draws)
    cells_per_draw = len(y) * (row_width(as_table(X)) + 8)
    batch_size = max(1, CELLS_PER_BATCH // cells_per_draw)
    totals = np.zeros(len(y))
    for n_done in range(0, n_draws, batch_size):
        count = min(batch_size, n_draws - n_done)
        totals += count * independent_phi([model], X, y, vicinity, loss, count, rng)[0]
    return totals / n_draws


def _check_invariance(excess: FloatArray, loss: CappedLoss) -> None:
    """Raise if the losses exceed their phi, which under an invariance they do not on average."""
    low, high = loss.range
    width = high - low
    rise = np.clip(-excess, -width, width)
    if betting_bound(rise, loss_range=(-width, width), delta=_FALSE_ALARM_RATE).value < 0:
        raise ValueError(
            "The held-out rows refute the invariance: the loss is higher on them than on their "
            f"transformed copies, by {excess.mean():.3g} on average. Leave out invariance."
        )
