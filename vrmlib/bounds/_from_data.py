"""From fitted models, a vicinity and data to a bound on the risk of VRM's choice."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from scipy.special import logsumexp
from scipy.stats import binom
from sklearn.base import BaseEstimator

from vrmlib._checks import FloatArray, Loss, Seed, check_flag, check_probability
from vrmlib._input.repeats import refuse_copies
from vrmlib._input.rows import check_labelled_rows, row_keys
from vrmlib._input.tables import Matrix, MatrixLike
from vrmlib._input.task import predicts_classes
from vrmlib.bounds._bound import Bound
from vrmlib.bounds._capped_loss import CappedLoss, loss_for_risks
from vrmlib.bounds._fixed_kernel import finite_class_bound
from vrmlib.bounds._mixup import mixup_finite_class_bound, mixup_omega_confidence_bound
from vrmlib.bounds._omega import Omega, check_pilot, describe_arguments, known_omega
from vrmlib.complexity import ModelFamily
from vrmlib.vicinities import Vicinity, check_vicinity, fit_fixed_kernel, fit_for_models

# The largest chance that a true Omega is refused.
_REFUTATION_LEVEL = 1e-4
# The shares of its wealth that the test of a known Omega bets on each row.
_STAKES = (0.99, 1 / 2, 1 / 4, 1 / 16, 1 / 64)
# About the chance that two independent samples are refused as overlapping.
_FALSE_ALARM = 1e-6


@dataclass(frozen=True, repr=False)
class RiskBound(Bound):
    """A `Bound` on the true risk of one model, as `vicinal_risk_bound` returns it.

    Attributes
    ----------
    index : int
        The position of the model with the least vicinal risk.
    model : estimator
        That model.

    Examples
    --------
    >>> from sklearn.dummy import DummyClassifier
    >>> from vrmlib.bounds import vicinal_risk_bound
    >>> from vrmlib.vicinities import Dirac
    >>> models = [DummyClassifier().fit([[0]], [label]) for label in (0, 1)]
    >>> vicinal_risk_bound(models, [[0]] * 100, [1] * 100, Dirac()).index
    1
    """

    index: int
    model: Any = field(repr=False, compare=False)


def vicinal_risk_bound(
    models: ModelFamily | Iterable[BaseEstimator],
    X: MatrixLike,
    y: ArrayLike,
    vicinity: Vicinity,
    *,
    pilot: tuple[MatrixLike, ArrayLike] | None = None,
    loss: Loss = "zero_one",
    loss_range: tuple[float, float] | None = None,
    omega: float | Omega | None = None,
    delta: float = 0.05,
    n_draws: int = 32,
    random_state: Seed = None,
    independent: bool = False,
) -> RiskBound:
    r"""Choose the model with the least vicinal risk, and bound its true risk from the data.

    .. math::
        Rf \le R_v f + \sup_h (\hat R h - R_v h)
        + B \sqrt{\frac{\log(2 |\mathcal{F}| / \delta)}{2N}} + 2B \sqrt{\frac{\log(2/\delta)}{2N}}

    holds for all the models at once with probability at least :math:`1 - \delta`. It assumes that
    the rows are independent and identically distributed, and that the models and the vicinity's
    settings were fixed without them, which this function cannot check. Source:
    `finite_class_bound`, or `mixup_finite_class_bound` and its larger constants for mixup.
    Vicinal risks with no closed form are sampled, and the bound allows for that.

    Unless ``omega`` is given, no vicinity yields a smaller bound than `Dirac`. To start from an
    unfitted model, use `vrmlib.certification.guarantees`.

    Parameters
    ----------
    models : list of fitted estimators, or ModelFamily
        The candidates, fitted on rows other than ``X``.
    X : array-like, DataFrame or sparse matrix of shape (n_samples, n_features)
        The rows that choose the model and give the bound.
    y : array-like of shape (n_samples,)
        Their targets.
    vicinity : Vicinity
        A clone is used. One that learns its widths from data needs ``pilot``.
    pilot : (X, y), optional
        Other rows, such as the models' training rows, on which to fit the vicinity. Rows that
        plainly overlap ``X`` are refused; a few shared rows cannot be told from chance repeats.
        Mixup takes its partners from ``pilot`` if it is given, and from ``X`` otherwise.
        The columns that stay as they are must be found on other rows too. Without ``pilot``,
        only those of type bool or category stay, and mixup pairs any two rows.
    loss : str or callable, default="zero_one"
        As in `vrmlib.risk.point_losses`.
    loss_range : (float, float), optional
        Required for any loss but 0-1. Losses are clipped to it, so the bound is on the mean of the
        clipped loss. That loss is not convex, so centred noise can give it a positive Omega.
        Under a named loss, a class that a model never saw takes the top of the range.
    omega : float or Omega, optional
        A known upper bound on Omega, such as 0 for a vicinity that leaves the distribution as it
        is. It must be for the clipped loss and for the vicinity as fitted here, which is checked
        if it is the result of `omega`. A vicinity that learns from ``pilot`` needs that result.
        It is also refused if the rows refute it, by a test of
        level 0.0001, or if the bound comes out below every possible loss. A number that is a
        little too low passes unseen. By default Omega is bounded from the data. With no width it
        is always 0.
    delta : float, default=0.05
        The probability that the bound fails. Divide it by the number of vicinities that you try.
    n_draws : int, default=32
        Draws for each row, where they are needed. The bound holds for any number.
    random_state : int or random generator, optional
        The seed of the draws. Keeping the best of several seeds voids the bound.
    independent : bool, default=False
        Assert that equal rows of ``X`` are separate cases. Otherwise the call stops if they
        repeat more often than chance explains.

    Returns
    -------
    RiskBound
        The bound, its terms, and the chosen ``model`` with its ``index``.

    Examples
    --------
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> from vrmlib.bounds import vicinal_risk_bound
    >>> from vrmlib.problems import TwoGaussians
    >>> from vrmlib.vicinities import Gaussian
    >>> X, y = TwoGaussians().sample(5200, random_state=0)
    >>> pilot = X[:200], y[:200]
    >>> trees = [DecisionTreeClassifier(max_depth=depth).fit(*pilot) for depth in (1, 8)]
    >>> bound = vicinal_risk_bound(trees, X[200:], y[200:], Gaussian(), pilot=pilot, random_state=0)
    >>> bound.model.max_depth, round(bound.value, 1)
    (1, 0.2)
    """
    if isinstance(models, Mapping):
        raise TypeError("models must be a list, not a dict. Pass list(models.values()).")
    family = models if isinstance(models, ModelFamily) else ModelFamily(models)
    X, y = check_labelled_rows(X, y)
    check_probability("delta", delta)
    check_flag("independent", independent)
    if not independent:
        refuse_copies(X, y, "drop them")
    capped = CappedLoss.checked(loss, loss_range)
    clipped = loss_for_risks(capped)
    fitted = _fit_vicinity(vicinity, X, y, pilot, family.models)
    mixes_own_rows = fitted.mixes_rows and pilot is None
    known = None
    if fitted.is_dirac:
        known = 0.0
    elif omega is not None:
        arguments = describe_arguments(len(family), vicinity, pilot, loss, loss_range)
        known = known_omega(omega, arguments, pilot is not None and vicinity.learns_from_data)

    phi = family.phi_matrix(X, y, fitted, loss=clipped, n_draws=n_draws, random_state=random_state)
    excess = family.loss_matrix(X, y, loss=clipped) - phi
    mean_excess = excess.mean(axis=1)
    gap = gap_from_data(
        mean_excess, len(y), capped, delta, omega=known, mixes_own_rows=mixes_own_rows
    )
    vicinal_risks = phi.mean(axis=1)
    best = int(vicinal_risks.argmin())
    low, high = capped.range
    total = Bound.from_terms(
        gap.name, {"vicinal_risk": vicinal_risks[best], **gap.terms}, trivial=high
    )
    if known is not None and (
        total.value < low or _refutes(excess, known, high - low, mixes_own_rows)
    ):
        raise ValueError(
            f"These rows refute omega={known:.3g}: they put Omega near {mean_excess.max():.3g}. It "
            "must be that of the clipped loss and of the vicinity as fitted here, so give omega() "
            "the same loss_range and pilot. Or leave omega out, to bound it from the data."
        )
    return RiskBound(**vars(total), index=best, model=family.models[best])


def gap_from_data(
    mean_excess: FloatArray,
    n_samples: int,
    loss: CappedLoss,
    delta: float,
    *,
    omega: float | None = None,
    mixes_own_rows: bool = False,
) -> Bound:
    """Bound the gap between true and vicinal risk for all models at once (R1).

    ``mean_excess`` holds each model's empirical risk less its vicinal risk. Unless ``omega`` is
    known, the largest of these estimates it (R7), and is the result's term ``"omega"``.
    """
    if mixes_own_rows:
        bound = partial(mixup_finite_class_bound, sampled=True)
    else:
        # A row and its draws are one independent point, so sampling costs a fixed kernel nothing.
        bound = partial(finite_class_bound)
    return bound(
        n_samples,
        len(mean_excess),
        omega=omega,
        empirical_omega=float(mean_excess.max()) if omega is None else None,
        delta=delta,
        loss_range=loss.range,
    )


def _fit_vicinity(
    vicinity: Vicinity,
    X: Matrix,
    y: NDArray[Any],
    pilot: tuple[MatrixLike, ArrayLike] | None,
    models: tuple[BaseEstimator, ...],
) -> Vicinity:
    check_vicinity(vicinity)
    has_classes = predicts_classes(models[0])
    if pilot is None:
        if vicinity.learns_from_data and not vicinity.mixes_rows:
            raise ValueError(
                f"{vicinity!r} learns its widths from data, and the bound does not hold if it "
                "learns them from the bound's own rows. Give absolute widths (relative_to=None), "
                "or pass other rows as pilot=(X_pilot, y_pilot)."
            )
        return fit_fixed_kernel(vicinity, X, y, has_classes, models)
    X_pilot, y_pilot = check_pilot(pilot)
    if _shares_rows(X, y, X_pilot, y_pilot):
        raise ValueError(
            "pilot shares its rows with X, so the vicinity would be fitted on the bound's own "
            "rows. Split the data, and pass one part as pilot and the other as X."
        )
    return fit_for_models(vicinity, X_pilot, y_pilot, has_classes, models)


def _refutes(excess: FloatArray, omega: float, width: float, mixes_own_rows: bool) -> bool:
    """Whether some model's f - phi f (a row of ``excess``) has a mean too far above ``omega``."""
    n_models, n = excess.shape
    estimate = excess.mean(axis=1).max()
    if estimate <= omega:
        return False
    if mixes_own_rows:
        # The terms are dependent. The margin of R7 for mixup holds on this side too.
        level = _REFUTATION_LEVEL / n_models
        limit = mixup_omega_confidence_bound(
            n, 0.0, sampled=True, delta=level, loss_range=(0, width)
        )
        return bool(estimate > (1 - 1 / n) * (omega + limit.value))
    # Bet a fixed share of one's wealth, row after row, that the excess is above omega. If omega is
    # right no bet gains on average, so Markov's inequality limits the mean wealth.
    gains = (excess - omega) / (width + max(omega, 0))
    log_wealth = [np.log1p(stake * gains).sum(axis=1) for stake in _STAKES]
    return bool(logsumexp(log_wealth) > np.log(n_models * len(_STAKES) / _REFUTATION_LEVEL))


def _shares_rows(X: Matrix, y: NDArray[Any], X_pilot: Matrix, y_pilot: NDArray[Any]) -> bool:
    """Whether two samples have more rows in common than independent ones plausibly would."""
    keys = list(zip(_stacked_row_keys(X, X_pilot), _stacked_row_keys(y, y_pilot), strict=True))
    n, m = len(y), len(y_pilot)
    in_sample, in_pilot = Counter(keys[:n]), Counter(keys[n:])
    if in_sample == in_pilot:
        return True
    # Discrete data repeat by chance, but then the two copies of a row fall on opposite sides
    # only about as often as any two rows do.
    seen_twice = [key for key, count in Counter(keys).items() if count == 2]
    n_split = sum(in_sample[key] == 1 for key in seen_twice)
    chance_of_split = 2 * n * m / (n + m) / (n + m - 1)
    return bool(binom.sf(n_split - 1, len(seen_twice), chance_of_split) < _FALSE_ALARM)


def _stacked_row_keys(first: Matrix, second: Matrix) -> list[int]:
    """Return a key for each row of both tables, the same for equal rows."""
    if sparse.issparse(first) or sparse.issparse(second):
        return row_keys(first).tolist() + row_keys(second).tolist()
    # Apart, a column could be read as numbers in one table and as text in the other.
    tables = [pd.DataFrame(np.asarray(table).reshape(len(table), -1)) for table in (first, second)]
    return row_keys(pd.concat(tables)).tolist()
