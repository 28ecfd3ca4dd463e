"""Every bound on one kind of model, side by side over a range of widths."""

import math
import time
from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.utils import check_consistent_length, column_or_1d

from vrmlib._checks import (
    FloatArray,
    Loss,
    Seed,
    Targets,
    as_generator,
    check_non_negative,
    check_probability,
)
from vrmlib._input.tables import Matrix, MatrixLike, as_table
from vrmlib._input.texts import split_at_features
from vrmlib._input.words import count
from vrmlib._progress import track_progress
from vrmlib._setup.resolve import resolve_setup
from vrmlib.bounds import CappedLoss, as_printed, erm_finite_class_bound, gap_from_data
from vrmlib.certification._certificate import class_claim, loss_claim, write_statement
from vrmlib.certification._classes import balanced_error, bound_class_errors, measure_class_errors
from vrmlib.certification._fitting import (
    check_estimator,
    fit_on,
    fresh_copy_notice,
    seeded_vicinal_models,
    select_rows,
)
from vrmlib.certification._guarantee_table import (
    BOUNDS,
    CLASSICAL,
    HELD_OUT,
    MARGIN,
    MEASURED,
    PRINTED,
    REPLACEMENT,
    BoundEntry,
    Guarantees,
    write_answer,
)
from vrmlib.certification._held_out import ERROR_RATE, check_per_class, held_out_certificate
from vrmlib.certification._margin import margin_certificate
from vrmlib.certification._margin_geometry import check_first_fit
from vrmlib.certification._selection import VALIDATION_SHARE, least_balanced_error, validation_split
from vrmlib.certification._split import HoldoutSplit, holdout_split
from vrmlib.risk import vicinal_risks
from vrmlib.vicinities import Dirac, Vicinity, acts_on_features, fit_for_models

# Each model is evaluated at each width, so the time grows with the square of their number.
_MAX_WIDTHS = 50
# A large table gets fewer draws a row, to stay within so many points. The bounds hold for any.
_TRAINING_DRAWS, _TRAINING_POINTS = 10, 20_000
_RISK_DRAWS, _RISK_POINTS = 32, 32_000


def guarantees(
    estimator: BaseEstimator | str,
    X: MatrixLike,
    y: ArrayLike,
    vicinity: Vicinity | str = "gaussian",
    *,
    widths: Iterable[float] | None = None,
    delta: float = 0.05,
    holdout: float = 0.5,
    loss: Loss | None = None,
    loss_range: tuple[float, float] | None = None,
    groups: ArrayLike | None = None,
    task: str | None = None,
    shape: tuple[int, ...] | None = None,
    n_channels: int | None = None,
    n_draws: int | None = None,
    random_state: Seed = None,
    independent: bool = False,
    progress: bool = False,
    per_class: bool = False,
) -> Guarantees:
    """Fit a model by ERM and by VRM at several widths, and set the bounds on its risk side by side.

    The models and the vicinity are fitted on part of the rows. The rest give, at each width,
    Theorem 8 as printed, its replacement (R1 with R7), ERM's counterpart, the held-out certificate
    (R10 or R12) and the measured error. The margin bound (R11) is for the model refitted on all
    rows. With probability at least ``1 - delta`` all valid rows hold together, so their least is
    a guarantee too. Rows, or else groups, must be i.i.d., and no argument may be chosen by looking
    at an earlier result on them.

    Parameters
    ----------
    estimator : scikit-learn classifier or regressor, or a name that `compare` knows
        It is cloned, and not tuned; for a fitted model as it is, use `certify` with ``prefit``.
        Put scaling inside it. If it is or holds a vicinal estimator, that is given each vicinity in
        turn. Otherwise it is wrapped.
    X : array-like, sparse matrix or DataFrame
        At least 10 rows, in any form that `compare` takes.
    y : array-like of shape (n_samples,)
        Their labels or values.
    vicinity : Vicinity or str, default="gaussian"
        Any vicinity, or a name that `by_name` knows.
    widths : list of float, optional
        At most 50. By default those that the vicinity finds worth trying. Width 0, which is ERM,
        is always added. A vicinity that has no width is listed at 1.
    delta : float, default=0.05
        The largest allowed probability that any valid row is wrong.
    holdout : float, default=0.5
        The share of the rows kept for the bounds.
    loss : str or callable, optional
        As in `certify`. By default the 0-1 loss, or for a regressor the absolute error.
    loss_range : (float, float), optional
        The range to which the loss is clipped. By default a regressor's errors are capped at the
        range of the targets that it is fitted on.
    groups : array-like of shape (n_samples,), optional
        As in `certify`: a group stays on one side, and counts as one draw.
    task : {"classification", "regression"}, optional
        For a named model. By default it is guessed from ``y``.
    shape, n_channels : optional
        As in `compare`, for flat rows that are images or series.
    n_draws : int, optional
        A wrapped model's draws for each row: by default 10, and fewer above 2,000 rows.
    random_state : int or random generator, optional
        Seeds the split, the draws, and each part of ``estimator`` that has no seed.
    independent : bool, default=False
        As in `certify`: assert that equal rows are separate cases.
    progress : bool, default=False
        Show the fits so far, and an estimate of the time left, on standard error.
    per_class : bool, default=False
        Make ``bound`` one on the balanced error, with ``class_bounds`` as in `certify`. They are
        about one width's model, which a third of the rows to fit on choose, so they have all of
        ``delta``. The ``table`` is still about the plain error rate, and is a separate guarantee.

    Returns
    -------
    Guarantees
        The ``table``, its least valid ``bound`` with that row's ``model``, and ``plot()``.

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> from vrmlib import Gaussian, guarantees
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> tree = DecisionTreeClassifier(max_depth=2)
    >>> found = guarantees(tree, X, y, Gaussian(), widths=[0.5], random_state=0)
    >>> found.table.query("valid")["bound"].unique().tolist()
    ['replacement', "ERM's counterpart", 'held-out certificate']
    >>> found.bound < 0.15
    True
    """
    delta = check_probability("delta", delta)
    rng = as_generator(random_state)
    why_classifier = "use loss='absolute' or 'squared'" if loss == "zero_one" else None
    if not isinstance(estimator, str):
        check_estimator(estimator, why_classifier)

    # The split comes first, so that the held-out rows have no say in the model or the vicinity.
    X, y = as_table(X), np.asarray(column_or_1d(y, warn=True))
    check_consistent_length(X, y)
    split = holdout_split(X, y, groups, holdout, rng, independent=independent, per_class=per_class)
    setup = resolve_setup(
        estimator,
        X,
        y,
        task=task,
        vicinities=[vicinity],
        shape=shape,
        n_channels=n_channels,
        rows=split.fit_rows,
    )
    model, candidates = setup.model_and_vicinities()
    if setup.has_named_model:
        check_estimator(model, why_classifier)
    vicinities = _by_width(candidates, widths)
    capped = _capped_loss(setup.task, loss, loss_range, y[split.fit_rows])
    check_per_class(per_class, capped)

    if n_draws is None:
        # Not len(y), which depends on the sizes of the held-out groups.
        n_rows = round(len(split.fit_rows) / (1 - holdout))
        n_draws = _draws_within(_TRAINING_DRAWS, _TRAINING_POINTS, n_rows)
    unfitted = seeded_vicinal_models(model, vicinities.values(), n_draws, rng)
    start = time.perf_counter()
    fitted = [fit_on(clone(unfitted[0]), X, y, split.fit_rows)]
    erm_seconds = time.perf_counter() - start

    # The rows to fit on settle the shares of delta. If the margin bound fails later, its share
    # is lost.
    why_no_margin = _why_no_margin(fitted[0], capped)
    share = delta if why_no_margin else delta / 2
    n_widths, vicinal_seconds = len(vicinities), erm_seconds * n_draws
    validation = validation_split(y, groups, split.fit_rows) if per_class and n_widths > 1 else None
    # The steps below: the vicinal fits, any to choose a width, any on all rows, and the risks.
    expected = [vicinal_seconds] * (n_widths - 1)
    expected += [vicinal_seconds * (1 - VALIDATION_SHARE)] * n_widths if validation else []
    expected += [] if why_no_margin else [vicinal_seconds / (1 - holdout)] * n_widths
    risk_seconds = _seconds_for_risks(fitted[0], X, y, split, capped) if progress else 0.0
    expected += [0.0] + [risk_seconds * n_widths] * (n_widths - 1)

    with track_progress("Bounding", expected, show=progress) as tracker:
        fitted += [fit_on(clone(each), X, y, split.fit_rows) for each in tracker.fits(unfitted[1:])]
        chosen = least_balanced_error(tracker.fits(unfitted), X, y, validation) if validation else 0
        if why_no_margin:
            entries = [_no_margin_entry(width, len(y), why_no_margin) for width in vicinities]
        else:
            models = tracker.fits(zip(vicinities, unfitted, fitted, strict=True))
            entries = [
                _margin_entry(width, template, first_fit, X, y, split, share / n_widths)
                for width, template, first_fit in models
            ]
        by_width = tracker.steps(vicinities.items())
        entries += _held_out_entries(fitted, by_width, X, y, split, capped, share, delta, rng)
    entries.sort(key=lambda entry: (BOUNDS.index(entry.bound), entry.width))

    if per_class:
        best = [entry for entry in entries if entry.bound == HELD_OUT][chosen]
    else:
        best = min((entry for entry in entries if entry.valid), key=lambda entry: entry.value)
    class_errors = class_bounds = None
    if setup.task == "classification":
        errors = ERROR_RATE(best.model, *select_rows(X, y, split.bound_rows))
        class_errors = measure_class_errors(best.model, errors, y, split)

    if per_class:
        class_bounds = bound_class_errors(best.model, errors, y, split, delta)
        bound, claim = balanced_error(class_bounds), class_claim(class_bounds)
        evidence = f"a bound for each class, from the {split} held out"
        baseline = 1 - 1 / len(class_bounds)
    else:
        bound, claim = best.value, loss_claim(capped)
        n_valid = sum(entry.valid for entry in entries)
        evidence = f"the {best.bound}, which is the least of {n_valid} bounds"
        baseline = _baseline(setup.task, X, y, split, capped)

    method = estimator if isinstance(estimator, str) else type(estimator).__name__
    predictor, notice = f"the {method} {best.predictor}", fresh_copy_notice(estimator)
    statement = write_statement(
        predictor, bound, delta, evidence, claim=claim, grouped=split.grouped
    )
    answer = write_answer(
        predictor, bound, delta, capped, per_class=per_class, grouped=split.grouped
    )
    return Guarantees(
        table=pd.DataFrame(entries).drop(columns="model"),
        bound=bound,
        model=best.model,
        delta=delta,
        method=method,
        vicinity=type(vicinities[max(vicinities)]).__name__,
        loss=capped.loss if isinstance(capped.loss, str) else "custom",
        loss_range=capped.range,
        baseline=baseline,
        models=dict(zip(vicinities, fitted, strict=True)),
        rows=split.bound_rows,
        statement=notice + statement,
        answer=notice + answer,
        class_errors=class_errors,
        class_bounds=class_bounds,
    )


def _by_width(candidates: list[Vicinity], widths: Iterable[float] | None) -> dict[float, Vicinity]:
    """Return the vicinity at each width, from 0 up. One that has no width is listed at 1."""
    if widths is not None:
        listed = widths if isinstance(widths, Iterable) else [widths]
        chosen = {check_non_negative("Each width", width) for width in listed}
        if not 0 < len(chosen) <= _MAX_WIDTHS:
            raise ValueError(f"widths must hold from 1 to {_MAX_WIDTHS} values, not {len(chosen)}.")
        candidates = [candidates[0].with_width(width) for width in sorted(chosen)]
    vicinities: dict[float, Vicinity] = {0.0: Dirac()}
    for vicinity in candidates:
        if not vicinity.is_dirac:
            vicinities[vicinity.get_width() or 1.0] = vicinity
    return vicinities


def _capped_loss(
    task: str, loss: Loss | None, loss_range: tuple[float, float] | None, y_fit: Targets
) -> CappedLoss:
    """Return the loss. By default a regressor's errors are capped at the range of ``y_fit``."""
    if task == "classification":
        return CappedLoss.checked(loss or "zero_one", loss_range)
    if isinstance(y_fit[0], str):
        raise ValueError("y holds text, which a regressor cannot predict. Use a classifier.")
    loss = loss or "absolute"
    if loss_range is None and loss in ("absolute", "squared"):
        cap = float(np.ptp(np.asarray(y_fit, dtype=float)))
        if cap == 0:
            raise ValueError("The rows to fit on all have one target. Give more varied rows.")
        loss_range = (0.0, cap if loss == "absolute" else cap**2)
    return CappedLoss.checked(loss, loss_range)


def _draws_within(max_draws: int, max_points: int, n_rows: int) -> int:
    return min(max_draws, max(1, max_points // n_rows))


def _seconds_for_risks(
    model: BaseEstimator, X: Matrix, y: Targets, split: HoldoutSplit, loss: CappedLoss
) -> float:
    """Return about how long one model takes on the draws of the held-out rows."""
    start = time.perf_counter()
    loss(model, *select_rows(X, y, split.bound_rows))
    n_draws = _draws_within(_RISK_DRAWS, _RISK_POINTS, len(split.bound_rows))
    return (time.perf_counter() - start) * n_draws


def _describe_predictor(width: float, rows: str) -> str:
    way = f"with augmentation (VRM at width {width:g})" if width else "in the ordinary way (ERM)"
    return f"model trained {way} on {rows} rows"


def _why_no_margin(erm: BaseEstimator, loss: CappedLoss) -> str:
    """Say why the margin bound does not apply to ERM's first fit, or return "" if it does."""
    if not loss.is_error_rate:
        return "A margin bound is about a classifier's error rate."
    try:
        check_first_fit(erm)
    except (TypeError, ValueError) as error:
        return str(error)
    return ""


def _margin_entry(
    width: float,
    template: BaseEstimator,
    first_fit: BaseEstimator,
    X: Matrix,
    y: Targets,
    split: HoldoutSplit,
    delta: float,
) -> BoundEntry:
    try:
        found = margin_certificate(template, first_fit, X, y, split, delta)
    except (TypeError, ValueError) as error:
        return _no_margin_entry(width, len(y), str(error))
    predictor = _describe_predictor(width, f"all {len(y):,}")
    note = "From how far the rows lie from the model's boundary, after a refit on all of them."
    return BoundEntry(MARGIN, width, found.bound, True, delta, predictor, note, found.model)


def _no_margin_entry(width: float, n_rows: int, cause: str) -> BoundEntry:
    predictor = _describe_predictor(width, f"all {n_rows:,}")
    note = f"Does not apply. {cause}"
    return BoundEntry(MARGIN, width, math.nan, False, math.nan, predictor, note, model=None)


def _held_out_entries(
    models: list[BaseEstimator],
    vicinities: Iterable[tuple[float, Vicinity]],
    X: Matrix,
    y: Targets,
    split: HoldoutSplit,
    loss: CappedLoss,
    share: float,
    delta: float,
    rng: np.random.Generator,
) -> Iterator[BoundEntry]:
    """Yield the bounds that rest on the held-out rows. The class is ``models``, one a width."""
    n_models = len(models)
    losses = [loss(model, *select_rows(X, y, split.bound_rows)) for model in models]
    empirical_risks = np.array(losses) @ split.row_weights
    erm_gap = erm_finite_class_bound(
        split.n_units, n_models, delta=share, loss_range=loss.range
    ).value
    # For each bound: the level at which it holds, or NaN if it is no guarantee, and a note.
    allowance = f"allowance for chance and for trying {count(n_models, 'model')}"
    levels_and_notes = {
        PRINTED: (
            math.nan,
            "No guarantee: the paper's main theorem is false as printed. Here its cover is all the "
            "models, and the vicinity's bias is estimated.",
        ),
        REPLACEMENT: (
            share,
            "A true theorem of the same shape: the error under the vicinity, plus a bound on the "
            f"vicinity's bias, plus an {allowance}.",
        ),
        CLASSICAL: (
            share,
            f"The same with no vicinity: the measured error, plus Hoeffding's {allowance}.",
        ),
        HELD_OUT: (share / n_models, f"The measured error, plus a sharp {allowance}."),
        MEASURED: (math.nan, f"No guarantee: the mean over the {split} held out."),
    }

    for i, (width, vicinity) in enumerate(vicinities):
        if vicinity.is_dirac:
            risks, omega, gap = empirical_risks, 0.0, erm_gap
        else:
            risks = _held_out_vicinal_risks(models, vicinity, X, y, split, loss, rng)
            replacement = gap_from_data(empirical_risks - risks, split.n_units, loss, share)
            omega, gap = replacement.terms["omega"], replacement.value
        certificate = held_out_certificate(models[i], losses[i], split, share / n_models, loss)
        values = {
            PRINTED: risks[i] + _gap_as_printed(omega, n_models, split.n_units, loss, delta),
            REPLACEMENT: risks[i] + gap,
            CLASSICAL: empirical_risks[i] + erm_gap,
            HELD_OUT: certificate.bound,
            MEASURED: empirical_risks[i],
        }
        predictor = _describe_predictor(width, f"{len(split.fit_rows):,}")
        for name, value in values.items():
            level, note = levels_and_notes[name]
            is_valid = not math.isnan(level)
            yield BoundEntry(name, width, float(value), is_valid, level, predictor, note, models[i])


def _held_out_vicinal_risks(
    models: list[BaseEstimator],
    vicinity: Vicinity,
    X: Matrix,
    y: Targets,
    split: HoldoutSplit,
    loss: CappedLoss,
    rng: np.random.Generator,
) -> FloatArray:
    """Return each model's vicinal risk, for the vicinity fitted on the rows that they have seen."""
    if acts_on_features(vicinity, X):
        own_risks = []
        for model in models:
            features, rest = split_at_features(model, X, vicinity)
            own_risks.append(
                _held_out_vicinal_risks([rest], vicinity, features, y, split, loss, rng)
            )
        return np.concatenate(own_risks)
    X_fit, y_fit = select_rows(X, y, split.fit_rows)
    X_held, y_held = select_rows(X, y, split.bound_rows)
    risks = vicinal_risks(
        models,
        X_held,
        y_held,
        fit_for_models(vicinity, X_fit, y_fit, is_classifier(models[0]), models[:1]),
        "zero_one" if loss.is_error_rate else loss,  # Only a named loss has closed forms.
        n_draws=_draws_within(_RISK_DRAWS, _RISK_POINTS, len(y_held)),
        random_state=rng,
    )
    return np.array([risk.phi for risk in risks]) @ split.row_weights


def _gap_as_printed(
    omega: float, n_models: int, n_samples: int, loss: CappedLoss, delta: float
) -> float:
    """Return Theorem 8's bound on the gap, at the least xi that the theorem allows."""
    low, high = loss.range
    return as_printed.theorem_8(
        omega=omega,
        log_covering_number=math.log(n_models),
        n_samples=n_samples,
        xi=(high - low) * math.sqrt(8 / n_samples),
        delta=delta,
        a=low,
        b=high,
    ).value


def _baseline(task: str, X: Matrix, y: Targets, split: HoldoutSplit, loss: CappedLoss) -> float:
    """Return the held-out risk of the best constant guess, if the loss is one that has one."""
    if task == "classification" and loss.is_error_rate:
        guess = DummyClassifier()
    elif task == "regression" and loss.loss in ("absolute", "squared"):
        guess = DummyRegressor(strategy="median" if loss.loss == "absolute" else "mean")
    else:
        return math.nan
    guess = fit_on(guess, X, y, split.fit_rows)
    return float(loss(guess, *select_rows(X, y, split.bound_rows)) @ split.row_weights)
