"""Bounds for mixup, whose vicinity depends on the whole sample: R4 and its form of R7."""

import math

from vrmlib._checks import check_count, check_non_negative
from vrmlib.bounds._bound import Bound, Setting, omega_terms


def mixup_finite_class_bound(
    n_samples: int,
    n_functions: int,
    *,
    omega: float | None = None,
    empirical_omega: float | None = None,
    sampled: bool = False,
    delta: float = 0.05,
    loss_range: tuple[float, float] = (0.0, 1.0),
) -> Bound:
    r"""Bound the gap between true risk and mixup's vicinal risk over a finite class (R4).

    .. math::
        \sup_f (Rf - R_v f) \le (1 - 1/N)\, \Omega_{\mathrm{mix}}
        + (2 - 1/N)\, B \sqrt{\log(|\mathcal{F}| / \delta) / (2N)}

    holds with probability at least :math:`1 - \delta`. It assumes independent, identically
    distributed points, a class and an ``alpha`` chosen before them, and partners drawn from all
    :math:`N` points. Source: McDiarmid's inequality and a union bound.

    Parameters
    ----------
    n_samples, n_functions, delta, loss_range
        As in `finite_class_bound`. The range must hold at mixed points too.
    omega : float, optional
        A known upper bound on :math:`\Omega_{\mathrm{mix}}`: the largest excess of the true risk
        over the mean loss at a mixture of two independent points.
    empirical_omega : float, optional
        In place of ``omega``: :math:`\sup_f (\hat R f - R_v f)` on the sample. Half of ``delta``
        then goes to `mixup_omega_confidence_bound`.
    sampled : bool, default=False
        Set it if :math:`R_v` was estimated by draws, made independently for each row. The factor
        :math:`2 - 1/N` becomes :math:`\sqrt{(2 - 1/N)^2 + 1}`.

    Returns
    -------
    Bound

    Examples
    --------
    >>> from vrmlib.bounds import mixup_finite_class_bound
    >>> round(mixup_finite_class_bound(200, 14, omega=0.0).value, 3)
    0.237
    """
    size = check_count("n_functions", n_functions)
    setting = _setting(n_samples, delta, loss_range)
    terms, rest = _omega_terms(setting, omega, empirical_omega, sampled)
    spread = _with_draws(2 - 1 / rest.n_samples, sampled)
    terms["complexity"] = spread * (rest.deviation(size) - rest.deviation())
    return rest.bound("R4", terms | {"confidence": spread * rest.deviation()})


def mixup_rademacher_bound(
    n_samples: int,
    expected_rademacher: float,
    *,
    omega: float | None = None,
    empirical_omega: float | None = None,
    delta: float = 0.05,
    loss_range: tuple[float, float] = (0.0, 1.0),
) -> Bound:
    r"""Bound the gap between true risk and mixup's vicinal risk over any class (R4).

    .. math::
        \sup_f (Rf - R_v f) \le (1 - 1/N)\, \Omega_{\mathrm{mix}} + 2 r_k + B/N
        + 2B \sqrt{\log(1/\delta) / (2N)}

    holds with probability at least :math:`1 - \delta`. It assumes what `mixup_finite_class_bound`
    does, with :math:`R_v` exact. Source: Hoeffding's splitting of a U-statistic into means of
    independent terms, symmetrisation and McDiarmid's inequality.

    Parameters
    ----------
    expected_rademacher : float
        An upper bound on :math:`r_k`, the expected Rademacher average of the class on
        ``k = n_samples // 2`` independent mixed points. An estimate from the sample will not do.
    n_samples, omega, empirical_omega, delta, loss_range
        As in `mixup_finite_class_bound`.

    Returns
    -------
    Bound

    Examples
    --------
    >>> from vrmlib.bounds import mixup_rademacher_bound
    >>> round(mixup_rademacher_bound(200, 0.05, omega=0.0).value, 3)
    0.278
    """
    setting = _setting(n_samples, delta, loss_range)
    terms, rest = _omega_terms(setting, omega, empirical_omega, sampled=False)
    terms["complexity"] = 2 * check_non_negative("expected_rademacher", expected_rademacher)
    terms["diagonal"] = rest.width / rest.n_samples
    return rest.bound("R4, any class", terms | {"confidence": 2 * rest.deviation()})


def mixup_omega_confidence_bound(
    n_samples: int,
    empirical_omega: float,
    *,
    sampled: bool = False,
    delta: float = 0.05,
    loss_range: tuple[float, float] = (0.0, 1.0),
) -> Bound:
    r"""Bound mixup's Omega from the sample, whatever the size of the class (R7 for mixup).

    .. math::
        \Omega_{\mathrm{mix}} \le \frac{N}{N - 1} \sup_f (\hat R f - R_v f)
        + 3B \sqrt{\log(1/\delta) / (2N)}

    holds with probability at least :math:`1 - \delta`. It assumes what `mixup_finite_class_bound`
    does, but the class may be infinite. Source: McDiarmid's inequality for the one function that
    attains :math:`\Omega_{\mathrm{mix}}`.

    Parameters
    ----------
    empirical_omega : float
        :math:`\sup_f (\hat R f - R_v f)` on the sample, exact or bounded above.
    n_samples, delta, loss_range
        As in `finite_class_bound`.
    sampled : bool, default=False
        Set it if :math:`R_v` was estimated by draws, made independently for each row. The factor 3
        becomes :math:`\sqrt{9 + N^2 / (N - 1)^2}`.

    Returns
    -------
    Bound

    Examples
    --------
    >>> from vrmlib.bounds import mixup_omega_confidence_bound
    >>> round(mixup_omega_confidence_bound(10_000, 0.01).value, 3)
    0.047
    """
    setting = _setting(n_samples, delta, loss_range)
    weight = 1 - 1 / setting.n_samples
    terms = {
        "omega": setting.check_difference("empirical_omega", empirical_omega) / weight,
        "omega_margin": _with_draws(3 * weight, sampled) * setting.deviation() / weight,
    }
    return setting.bound("R7, mixup", terms)


def _setting(n_samples: int, delta: float, loss_range: tuple[float, float]) -> Setting:
    return Setting(check_count("n_samples", n_samples, minimum=2), delta, loss_range)


def _omega_terms(
    setting: Setting, omega: float | None, empirical_omega: float | None, sampled: bool
) -> tuple[dict[str, float], Setting]:
    weight = 1 - 1 / setting.n_samples  # the share of pairs that mix two different points
    spread = _with_draws(3 * weight, sampled)
    return omega_terms(setting, omega, empirical_omega, weight=weight, spread=spread)


def _with_draws(spread: float, sampled: bool) -> float:
    # Given the sample, the draws add a mean of N independent terms, and squared spreads add.
    return math.hypot(spread, 1) if sampled else spread
