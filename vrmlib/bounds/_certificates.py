"""The arithmetic of certificates: PAC-Bayes (R9, R11) and held-out losses (R10, R12, R14)."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq, minimize_scalar
from scipy.special import bdtr, betainccinv, ndtr
from scipy.stats import binom

from vrmlib._checks import check_count, check_non_negative, check_positive, check_probability
from vrmlib._input.tables import as_real_array
from vrmlib.bounds._bound import Bound, range_width

# The largest chance that a row which is not robust passes the test of R14.
_PASS_CHANCE = 0.01


def held_out_bound(n_errors: int, n_samples: int, *, delta: float = 0.05) -> Bound:
    r"""Bound the risk of a fixed classifier from its errors on held-out rows (R10).

    .. math:: Rf \le \max \{ p : \mathbb{P}(\mathrm{Binomial}(n, p) \le j) \ge \delta \}

    with probability at least :math:`1 - \delta`, if the :math:`n` rows are i.i.d. and the
    classifier does not depend on them. This is the one-sided Clopper-Pearson limit, or the test
    set bound of Langford's tutorial on prediction theory.

    Parameters
    ----------
    n_errors : int
        The number :math:`j` of rows that the classifier gets wrong.
    n_samples : int
        The number :math:`n` of held-out rows.
    delta : float, default=0.05
        The largest allowed probability that the bound is wrong.

    Returns
    -------
    Bound
        A bound on the risk, with terms ``"empirical"`` and ``"confidence"``.

    Examples
    --------
    >>> from vrmlib.bounds import held_out_bound
    >>> round(held_out_bound(5, 100).value, 4)
    0.1023
    """
    j = check_count("n_errors", n_errors, minimum=0)
    n = check_count("n_samples", n_samples)
    delta = check_probability("delta", delta)
    if j > n:
        raise ValueError(f"n_errors cannot exceed n_samples, got {j} errors on {n} rows.")
    limit = 1.0 if j == n else betainccinv(j + 1, n - j, delta)
    return Bound.from_terms("R10", {"empirical": j / n, "confidence": limit - j / n}, trivial=1.0)


def betting_bound(
    losses: ArrayLike, *, loss_range: tuple[float, float] = (0.0, 1.0), delta: float = 0.05
) -> Bound:
    r"""Bound the risk of a fixed predictor from its losses on held-out rows (R12).

    .. math:: Rf \le \inf_{h > b} \Big\{ h - \Big( \delta \prod_i (h - \ell_i) \Big)^{1/n} \Big\}

    with probability at least :math:`1 - \delta`, if the :math:`n` losses are i.i.d. and cannot
    exceed :math:`b`. Each :math:`h` is a bet against a high mean, and Ming, Shen and Wang (2026)
    show that taking the best costs nothing. The less the losses vary, the tighter the bound. For
    losses that can only be 0 or 1, `held_out_bound` is tighter.

    Parameters
    ----------
    losses : array-like of shape (n_samples,)
        The loss on each row.
    loss_range : pair of floats, default=(0, 1)
        The range :math:`[a, b]` of every possible loss, not just of those seen.
    delta : float, default=0.05
        The largest allowed probability that the bound is wrong.

    Returns
    -------
    Bound
        A bound on the risk, with terms ``"empirical"`` and ``"confidence"``.

    Examples
    --------
    >>> from vrmlib.bounds import betting_bound
    >>> round(betting_bound([0.05] * 100).value, 4)
    0.078
    >>> round(betting_bound([1] * 5 + [0] * 95).value, 4)
    0.1215
    """
    width = range_width(loss_range)
    low, high = loss_range
    values = as_real_array("losses", losses).astype(np.float64)
    if values.ndim != 1 or values.size == 0:
        raise ValueError(f"losses must hold one number for each row, got shape {values.shape}.")
    if not np.all((values >= low) & (values <= high)):
        raise ValueError(f"Every loss must lie in loss_range={loss_range}. Clip them, or widen it.")
    scaled = (values - low) / width
    log_delta_per_row = math.log(check_probability("delta", delta)) / len(values)

    def limit(log_gap: float) -> float:
        h = 1 + math.exp(log_gap)
        return -h * math.expm1(log_delta_per_row + np.log1p(-scaled / h).mean())

    # Every h gives a valid bound, so the search need not be exact. The limit is convex in h.
    best = minimize_scalar(limit, bounds=(-25, 15), method="bounded").fun
    value = float(min(high, low + width * best))
    mean = float(values.mean())
    terms = {"empirical": mean, "confidence": value - mean}
    return Bound("R12", value, terms, vacuous=value >= high, valid=True)


def pac_bayes_bound(
    empirical_risk: float,
    divergence: float,
    n_samples: int,
    *,
    n_priors: int = 1,
    slope: float | None = None,
    delta: float = 0.05,
) -> Bound:
    r"""Bound the risk :math:`p` of a randomised (Gibbs) classifier by PAC-Bayes (R9).

    With probability at least :math:`1 - \delta`, for all posteriors at once,

    .. math:: \mathrm{kl}(q \| p) \le [\mathrm{KL} + \log(2 k \sqrt{n} / \delta)] / n

    (Maurer, 2004). Given a slope :math:`C`, the bound is Catoni's instead:

    .. math:: -\log(1 - p + p e^{-C}) - C q \le [\mathrm{KL} + \log(k / \delta)] / n.

    The :math:`n` rows must be i.i.d., and the priors and the slope must not depend on them.

    Parameters
    ----------
    empirical_risk : float
        The posterior's mean error :math:`q` on the rows, from 0 to 1.
    divergence : float
        The Kullback-Leibler divergence of the posterior from its prior, in nats.
    n_samples : int
        The number :math:`n` of rows.
    n_priors : int, default=1
        The number :math:`k` of priors among which the rows may choose.
    slope : float, optional
        Catoni's :math:`C`. By default the bound is PAC-Bayes-kl.
    delta : float, default=0.05
        The largest allowed probability that the bound is wrong.

    Returns
    -------
    Bound
        The largest :math:`p` allowed, with terms ``"empirical"``, ``"confidence"`` (the rise
        at zero divergence) and ``"complexity"`` (the further rise that the divergence causes).

    Examples
    --------
    >>> from vrmlib.bounds import pac_bayes_bound
    >>> round(pac_bayes_bound(0.03, 1.0, 300).value, 4)
    0.0847
    """
    q = _check_rate("empirical_risk", empirical_risk)
    divergence = check_non_negative("divergence", divergence)
    n = check_count("n_samples", n_samples)
    if slope is not None:
        check_positive("slope", slope)
    moment = 2 * math.sqrt(n) if slope is None else 1
    cost = math.log(moment) + math.log(check_count("n_priors", n_priors))
    cost -= math.log(check_probability("delta", delta))
    unmoved = _largest_risk(q, cost / n, slope)
    limit = _largest_risk(q, (cost + divergence) / n, slope)
    terms = {"empirical": q, "confidence": unmoved - q, "complexity": limit - unmoved}
    return Bound("R9", limit, terms, vacuous=limit >= 1, valid=True)


def margin_bound(
    n_samples: int,
    vicinal_risk: float,
    divergence: float,
    *,
    shift: float = 0.0,
    n_priors: int = 1,
    delta: float = 0.05,
) -> Bound:
    r"""Bound the risk of a plain linear classifier by its margins (R11).

    With probability at least :math:`1 - \delta`, for all weights :math:`w` at once,

    .. math:: R(\operatorname{sign} w \cdot x) \le p / \Phi(\theta),

    where :math:`p` is `pac_bayes_bound` at
    :math:`q = \frac{1}{n} \sum_i \Phi(\theta - y_i \, w \cdot x_i / \lVert x_i \rVert)`. The
    :math:`n` rows must be i.i.d. The features, priors and shifts must not depend on them; the
    weights may. The method is that of Langford and Shawe-Taylor (2002) and McAllester (2003).

    Parameters
    ----------
    n_samples : int
        The number :math:`n` of rows.
    vicinal_risk : float
        The mean :math:`q`. With no shift it is the Gaussian-vicinal 0-1 risk at the width
        :math:`\lVert x_i \rVert / \lVert w \rVert`.
    divergence : float
        The divergence of :math:`N(w, I)` from the prior, in nats: :math:`\lVert w - u \rVert^2 / 2`
        for the prior :math:`N(u, I)`.
    shift : float, default=0
        The margin :math:`\theta \ge 0` that a noisy score must clear to count as right.
    n_priors : int, default=1
        The number of combinations of features, prior and shift among which the rows may choose.
    delta : float, default=0.05
        The largest allowed probability that the bound is wrong.

    Returns
    -------
    Bound
        At most 1. Its terms are those of `pac_bayes_bound`, and ``"vote"``: the rise from
        :math:`p` to the bound on the deterministic classifier.

    Examples
    --------
    >>> from scipy.stats import norm
    >>> from vrmlib.bounds import margin_bound
    >>> q = norm.cdf(0.5 - 3)  # |w| = 10, and every row has the margin 0.3
    >>> round(margin_bound(1000, q, 10**2 / 2, shift=0.5, n_priors=4).value, 4)
    0.1124
    """
    q = _check_rate("vicinal_risk", vicinal_risk)
    gibbs = pac_bayes_bound(q, divergence, n_samples, n_priors=n_priors, delta=delta)
    limit = min(1.0, gibbs.value / float(ndtr(check_non_negative("shift", shift))))
    terms = {**gibbs.terms, "vote": limit - gibbs.value}
    return Bound("R11", limit, terms, vacuous=limit >= 1, valid=True)


def robust_bound(
    n_wrong: ArrayLike, n_draws: int, *, sigma: float, radius: float, delta: float = 0.05
) -> Bound:
    r"""Bound the chance that a smoothed classifier errs anywhere near a new row (R14).

    The predictor is the majority vote of a fixed classifier under Gaussian noise. If it errs
    within distance :math:`r` of a row, that row has :math:`\phi \ge \Phi(-r / \sigma)` (Cohen,
    Rosenfeld and Kolter, 2019). A held-out row *fails* unless it has so few wrong copies that such
    a row would do as well with probability :math:`\alpha \le 0.01`. With probability at least
    :math:`1 - \delta`, the robust risk is at most `held_out_bound` for the failures, divided by
    :math:`1 - \alpha`.

    Parameters
    ----------
    n_wrong : array-like of int, of shape (n_samples,)
        For each i.i.d. held-out row, how many of its independent noisy copies were misclassified.
    n_draws : int
        The number of copies of each row.
    sigma : float
        The standard deviation of the noise in every column.
    radius : float
        The Euclidean distance :math:`r`.
    delta : float, default=0.05
        The largest allowed probability that the bound is wrong.

    Returns
    -------
    Bound
        At most 1, with terms ``"empirical"`` (the share of failures), ``"confidence"`` and
        ``"draws"`` (the rise that :math:`\alpha` causes).

    Examples
    --------
    >>> from vrmlib.bounds import robust_bound
    >>> round(robust_bound([60] * 5 + [3] * 95, 100, sigma=1.0, radius=0.5).value, 4)
    0.1028
    """
    m = check_count("n_draws", n_draws)
    counts = as_real_array("n_wrong", n_wrong)
    if counts.ndim != 1 or not np.all((counts >= 0) & (counts <= m) & (counts == np.round(counts))):
        raise ValueError(f"n_wrong must hold a whole number from 0 to {m} for each row.")
    reach = check_non_negative("radius", radius) / check_positive("sigma", sigma)
    least_phi = float(ndtr(-reach))
    if bdtr(0, m, least_phi) >= _PASS_CHANCE:
        raise ValueError(
            f"With n_draws={m:,}, no row can be shown robust at a radius of {reach:.3g} times "
            "sigma. Raise sigma or n_draws, or lower radius."
        )
    allowed = int(binom.ppf(_PASS_CHANCE, m, least_phi)) - 1
    failures = held_out_bound(int(np.sum(counts > allowed)), len(counts), delta=delta)
    limit = min(1.0, failures.value / (1 - float(bdtr(allowed, m, least_phi))))
    terms = {**failures.terms, "draws": limit - failures.value}
    return Bound("R14", limit, terms, vacuous=limit >= 1, valid=True)


def kl_inverse(q: float, budget: float) -> float:
    r"""Return the largest :math:`p` with :math:`\mathrm{kl}(q \| p) \le` ``budget``.

    Parameters
    ----------
    q : float
        An observed rate, from 0 to 1.
    budget : float
        The largest divergence allowed between coins of bias :math:`q` and :math:`p`, in nats.

    Returns
    -------
    float
        A rate from :math:`q` to 1.

    Examples
    --------
    >>> from vrmlib.bounds import kl_inverse
    >>> round(kl_inverse(0.1, 0.05), 4)
    0.2201
    """
    q, budget = _check_rate("q", q), check_non_negative("budget", budget)

    def excess(p: float) -> float:
        heads = q * math.log(q / p) if q else 0.0
        tails = (1 - q) * math.log((1 - q) / (1 - p))
        return heads + tails - budget

    almost_one = 1 - 1e-15
    if q >= almost_one or excess(almost_one) <= 0:
        return 1.0
    return float(brentq(excess, q, almost_one, xtol=1e-15))


def _largest_risk(q: float, budget: float, slope: float | None) -> float:
    """Return the largest p whose kl from q, or its tangent at ``slope``, is within ``budget``."""
    if slope is None:
        return kl_inverse(q, budget)
    return min(1.0, math.expm1(-slope * q - budget) / math.expm1(-slope))


def _check_rate(name: str, value: float) -> float:
    if check_non_negative(name, value) > 1:
        raise ValueError(f"{name} must lie between 0 and 1, got {value}.")
    return float(value)
