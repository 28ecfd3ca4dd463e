"""Every bound on one kind of model, side by side over a range of widths."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone, is_classifier
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.utils import _safe_indexing, column_or_1d, indexable

from vrmlib._checks import (
    FloatArray,
    Loss,
    Seed,
    as_generator,
    check_count,
    check_non_negative,
    check_probability,
)
from vrmlib._input.tables import as_table
from vrmlib._input.vicinity import check_vicinity, refitted_vicinity
from vrmlib.bounds import as_printed, erm_finite_class_bound, finite_class_bound
from vrmlib.certification import _guarantee_table as names
from vrmlib.certification._capped_loss import CappedLoss
from vrmlib.certification._certificate import write_statement
from vrmlib.certification._fitting import check_estimator, fit_on, seeded_clone
from vrmlib.certification._guarantee_table import Guarantees, Row
from vrmlib.certification._held_out import held_out_certificate
from vrmlib.certification._margin import margin_certificate
from vrmlib.certification._margin_models import check_first_fit
from vrmlib.certification._split import Split, split_rows
from vrmlib.comparison import resolve_model
from vrmlib.estimators import VicinalClassifier, VicinalRegressor
from vrmlib.risk import vicinal_risks
from vrmlib.vicinities import Dirac, Vicinity, by_name

# Each model is evaluated at each width, so the time grows with the square of their number.
MAX_WIDTHS = 50
# A large table gets fewer draws a row. The bounds hold for any number.
_TRAINING_DRAWS, _TRAINING_POINTS = 10, 20_000
_RISK_DRAWS, _RISK_POINTS = 32, 32_000


def guarantees(
    estimator: Any,
    X: Any,
    y: Any,
    vicinity: Vicinity | str = "gaussian",
    *,
    widths: Iterable[float] | None = None,
    delta: float = 0.05,
    holdout: float = 0.5,
    loss: Loss | None = None,
    loss_range: tuple[float, float] | None = None,
    groups: Any = None,
    task: str | None = None,
    shape: tuple[int, ...] | None = None,
    n_channels: int | None = None,
    n_draws: int | None = None,
    random_state: Seed = None,
    independent: bool = False,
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
        It is cloned, and not tuned. Put scaling inside it. If it is or holds a vicinal estimator,
        that is given each vicinity in turn. Otherwise it is wrapped.
    X : array-like, sparse matrix or DataFrame
        At least 10 rows.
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
        As in `compare`, for a named vicinity of images or of series.
    n_draws : int, optional
        A wrapped model's draws for each row: by default 10, and fewer above 2,000 rows.
    random_state : int or random generator, optional
        Seeds the split, the draws, and each part of ``estimator`` that has no seed.
    independent : bool, default=False
        As in `certify`: assert that equal rows are separate cases.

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
    X, y = indexable(as_table(X), column_or_1d(y, warn=True))
    rng = as_generator(random_state)
    split = split_rows(X, y, groups, holdout, rng, independent=independent)
    method = estimator if isinstance(estimator, str) else type(estimator).__name__
    if layout := {k: v for k, v in [("shape", shape), ("n_channels", n_channels)] if v is not None}:
        vicinity, widths = _laid_out(vicinity, widths, layout, X.shape[-1])
    estimator, vicinities = _resolve(estimator, X, y, vicinity, widths, task, split)
    check_estimator(estimator, "use loss='absolute' or 'squared'" if loss == "zero_one" else None)
    capped = _capped_loss(estimator, loss, loss_range, y[split.fit_rows])
    if n_draws is None:
        # Not len(y), which depends on the sizes of the held-out groups.
        n_rows = round(len(split.fit_rows) / (1 - holdout))
        n_draws = _draws_within(_TRAINING_DRAWS, _TRAINING_POINTS, n_rows)
    plain, seed = seeded_clone(estimator, rng), int(rng.integers(2**31))
    templates = {
        width: _trained_on(each, plain, check_count("n_draws", n_draws), seed)
        for width, each in vicinities.items()
    }
    models = [fit_on(clone(each), X, y, split.fit_rows, None) for each in templates.values()]
    # The rows to fit on settle the shares. If the margin bound fails later, its share is lost.
    refusal = _why_no_margin(models[0], capped)
    share = delta if refusal else delta / 2
    margins = _margin_rows(templates, models, X, y, split, share, refusal)
    rows = [*_held_out_rows(models, vicinities, X, y, split, capped, share, delta, rng), *margins]
    rows.sort(key=lambda row: (names.BOUNDS.index(row.bound), row.width))

    best = min((row for row in rows if row.valid), key=lambda row: row.value)
    evidence = f"the {best.bound}, which is the least of {sum(row.valid for row in rows)} bounds"
    return Guarantees(
        table=pd.DataFrame(rows).drop(columns="model"),
        bound=best.value,
        model=best.model,
        delta=delta,
        method=method,
        vicinity=type(vicinities[max(vicinities)]).__name__,
        loss=capped.loss if isinstance(capped.loss, str) else "custom",
        loss_range=capped.range,
        baseline=_baseline(plain, X, y, split, capped),
        models=dict(zip(vicinities, models, strict=True)),
        rows=split.rows,
        statement=write_statement(
            f"the {best.predictor}",
            best.value,
            delta,
            evidence,
            claim=capped.claim,
            grouped=split.grouped,
        ),
    )


def _laid_out(
    name: Any, widths: Any, layout: dict[str, Any], n_columns: int
) -> tuple[Vicinity, Any]:
    """Return a named vicinity for images or series, and the widths to try."""
    usual = by_name(name, n_columns, **layout) if isinstance(name, str) else []
    if not usual or layout.keys() - usual[0].get_params().keys():
        raise ValueError(
            "shape is for the vicinities named affine and elastic, and n_channels for time_shift "
            "and time_warp. Ask for one of those."
        )
    return usual[0], [each.get_width() for each in usual] if widths is None else widths


def _resolve(
    estimator: Any, X: Any, y: Any, vicinity: Any, widths: Any, task: str | None, split: Split
) -> tuple[Any, dict[float, Vicinity]]:
    """Return the model, and the vicinity at each width from 0 up."""
    if isinstance(estimator, str):
        estimator, candidates = resolve_model(
            estimator, X, y, task=task, vicinity=vicinity, rows=split.fit_rows
        )
    elif isinstance(vicinity, str):
        candidates = by_name(vicinity, X.shape[-1])
    else:
        check_vicinity(vicinity)
        candidates = [vicinity.with_width(w) for w in vicinity.widths_to_try()] or [vicinity]
    if widths is not None:
        listed = widths if isinstance(widths, Iterable) else [widths]
        chosen = {check_non_negative("Each width", width) for width in listed}
        if not 0 < len(chosen) <= MAX_WIDTHS:
            raise ValueError(f"widths must hold from 1 to {MAX_WIDTHS} values, not {len(chosen)}.")
        candidates = [candidates[0].with_width(width) for width in sorted(chosen)]
    moving = {each.get_width() or 1.0: each for each in candidates if not each.is_dirac}
    return estimator, {0.0: Dirac(), **moving}


def _capped_loss(estimator: Any, loss: Loss | None, loss_range: Any, seen: Any) -> CappedLoss:
    if is_classifier(estimator):
        return CappedLoss.checked(loss or "zero_one", loss_range)
    if isinstance(seen[0], str):
        raise ValueError("y holds text, which a regressor cannot predict. Use a classifier.")
    loss = loss or "absolute"
    if loss_range is None and loss in ("absolute", "squared"):
        if not (cap := float(np.ptp(np.asarray(seen, dtype=float)))):
            raise ValueError("The rows to fit on all have one target. Give more varied rows.")
        loss_range = (0.0, cap if loss == "absolute" else cap**2)
    return CappedLoss.checked(loss, loss_range)


def _draws_within(most: int, n_points: int, n_rows: int) -> int:
    return min(most, max(1, n_points // n_rows))


def _trained_on(vicinity: Vicinity, plain: Any, n_draws: int, seed: int) -> Any:
    if own := [path for path in plain.get_params() if path.rpartition("__")[2] == "vicinity"]:
        return clone(plain).set_params(**dict.fromkeys(own, vicinity))
    if vicinity.is_dirac:
        return plain
    wrapper = VicinalClassifier if is_classifier(plain) else VicinalRegressor
    return wrapper(plain, vicinity, n_draws=n_draws, random_state=seed)


def _predictor(width: float, rows: str) -> str:
    return f"model trained by {f'VRM at width {width:g}' if width else 'ERM'} on {rows} rows"


def _why_no_margin(first: Any, loss: CappedLoss) -> str:
    """Say why the margin bound does not apply to ERM's fit on the first rows, if it does not."""
    if not loss.is_error_rate:
        return "A margin bound is about a classifier's error rate."
    try:
        check_first_fit(first)
    except (TypeError, ValueError) as error:
        return str(error)
    return ""


def _margin_rows(
    templates: dict[float, Any],
    models: list[Any],
    X: Any,
    y: Any,
    split: Split,
    delta: float,
    refusal: str,
) -> Iterator[Row]:
    """Yield the margin bound at each width, or why it does not apply. They share ``delta``."""
    share = delta / len(templates)
    for (width, template), first in zip(templates.items(), models, strict=True):
        predictor, cause = _predictor(width, f"all {len(y):,}"), refusal
        if not cause:
            try:
                found = margin_certificate(template, first, X, y, split, share)
            except (TypeError, ValueError) as error:
                cause = str(error)
        if cause:
            note = f"Does not apply. {cause}"
            yield Row(names.MARGIN, width, math.nan, False, math.nan, predictor, note, None)
        else:
            note = "R11, from the margins of a model that has seen every row."
            yield Row(names.MARGIN, width, found.bound, True, share, predictor, note, found.model)


def _held_out_rows(
    models: list[Any],
    vicinities: dict[float, Vicinity],
    X: Any,
    y: Any,
    split: Split,
    loss: CappedLoss,
    share: float,
    delta: float,
    rng: np.random.Generator,
) -> Iterator[Row]:
    """Yield the rows that rest on the held-out part. The class is ``models``, one a width."""
    seen, held = ((_safe_indexing(X, rows), y[rows]) for rows in (split.fit_rows, split.rows))
    losses = [loss(model, *held) for model in models]
    measured = np.array(losses) @ split.shares
    n, k, (low, high) = split.n, len(models), loss.range
    given: dict[str, Any] = {"delta": share, "loss_range": loss.range}
    classical = erm_finite_class_bound(n, k, **given).value
    for own, (width, vicinity) in enumerate(vicinities.items()):
        if vicinity.is_dirac:
            vicinal, estimate, gap = measured, 0.0, classical
        else:
            fitted = refitted_vicinity(vicinity, *seen, is_classifier(models[0]), models[:1])
            vicinal = _phi(models, held, fitted, loss, rng) @ split.shares
            estimate = float(np.max(measured - vicinal))
            gap = finite_class_bound(n, k, empirical_omega=estimate, **given).value
        printed = as_printed.theorem_8(
            omega=estimate,
            log_covering_number=math.log(k),
            n_samples=n,
            xi=(high - low) * math.sqrt(8 / n),
            delta=delta,
            a=low,
            b=high,
        )
        certificate = held_out_certificate(models[own], losses[own], split, share / k, loss)
        found = {
            names.PRINTED: (
                vicinal[own] + printed.value,
                math.nan,
                f"No guarantee: the theorem is false. The cover is all {k} models, and Omega is "
                "estimated.",
            ),
            names.REPLACEMENT: (
                vicinal[own] + gap,
                share,
                f"The vicinal risk plus R1 for {k} models, with Omega bounded by R7.",
            ),
            names.CLASSICAL: (
                measured[own] + classical,
                share,
                f"The measured error plus Hoeffding's bound for {k} models.",
            ),
            names.HELD_OUT: (
                certificate.bound,
                share / k,
                f"A certificate from the {split} held out, which pays for trying {k} models.",
            ),
            names.MEASURED: (measured[own], math.nan, f"No guarantee: a mean over {split}."),
        }
        predictor = _predictor(width, f"{len(split.fit_rows):,}")
        for name, (value, level, note) in found.items():
            is_valid = not math.isnan(level)
            yield Row(name, width, float(value), is_valid, level, predictor, note, models[own])


def _phi(
    models: list[Any], held: tuple[Any, Any], vicinity: Vicinity, loss: CappedLoss, rng: Seed
) -> FloatArray:
    # Only a named loss has closed forms.
    risks = vicinal_risks(
        models,
        *held,
        vicinity,
        "zero_one" if loss.is_error_rate else loss,
        n_draws=_draws_within(_RISK_DRAWS, _RISK_POINTS, len(held[1])),
        random_state=rng,
    )
    return np.array([risk.phi for risk in risks])


def _baseline(plain: Any, X: Any, y: Any, split: Split, loss: CappedLoss) -> float:
    """Return the held-out risk of the best constant guess, if the loss is one that it has."""
    if is_classifier(plain) and loss.is_error_rate:
        guess = DummyClassifier()
    elif not is_classifier(plain) and loss.loss in ("absolute", "squared"):
        guess = DummyRegressor(strategy="median" if loss.loss == "absolute" else "mean")
    else:
        return math.nan
    guess = fit_on(guess, X, y, split.fit_rows, None)
    return float(loss(guess, _safe_indexing(X, split.rows), y[split.rows]) @ split.shares)
