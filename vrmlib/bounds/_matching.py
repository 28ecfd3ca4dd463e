"""What is true of matched ghost samples and their difference class: R5a, R5b and R6."""

import math
from collections.abc import Callable

from vrmlib._checks import check_count, check_non_negative, check_positive
from vrmlib.bounds._bound import Bound, Setting


def sorted_matching_bound(n_samples: int, *, delta: float = 0.05) -> Bound:
    r"""Bound the largest CDF distance between a point and its ghost on a line (R5a).

    .. math:: \max_n d_{\hat F}(z_{(n)}, z'_{(n)}) \le \sqrt{2 \log(2/\delta) / N}

    holds with probability at least :math:`1 - \delta`. It assumes two independent samples from one
    distribution on the line that has no atoms, matched in sorted order. This is the case of
    Theorem 4 of Zhang, Hsieh and Tao that is true. Source: the reflection principle for the
    two-sample Kolmogorov-Smirnov statistic.

    Parameters
    ----------
    n_samples : int
        The size :math:`N` of each sample.
    delta : float, default=0.05
        The probability that the bound fails.

    Returns
    -------
    Bound

    Examples
    --------
    >>> from vrmlib.bounds import sorted_matching_bound
    >>> round(sorted_matching_bound(1000).value, 3)
    0.086
    """
    setting = Setting(n_samples, delta)
    return setting.bound("R5a", {"confidence": 2 * setting.deviation(2)})


def mean_matching_bound(n_samples: int, n_dimensions: int, *, delta: float = 0.05) -> Bound:
    r"""Bound the mean distance between optimally matched points in the unit cube (R5b).

    .. math::
        W \le \sqrt{K} \min_{J \ge 0} \left[2^{-J} + \sqrt{2/N} \sum_{j=1}^J 2^{j(K/2 - 1)}\right]
        + \sqrt{K \log(1/\delta) / N}

    holds with probability at least :math:`1 - \delta`, and the first term bounds the mean of
    :math:`W`. It assumes two independent samples from any one distribution on :math:`[0, 1]^K`.
    Source: matching within dyadic cells, and McDiarmid's inequality.

    Parameters
    ----------
    n_samples : int
        The size :math:`N` of each sample.
    n_dimensions : int
        :math:`K`, the number of coordinates, label included.
    delta : float, default=0.05
        The probability that the bound fails.

    Returns
    -------
    Bound
        Its terms are ``mean`` and ``confidence``. It is vacuous from the cube's diameter up.

    Examples
    --------
    >>> from vrmlib.bounds import mean_matching_bound
    >>> round(mean_matching_bound(1600, 2).terms["mean"], 3)
    0.288
    """
    dimensions = check_count("n_dimensions", n_dimensions)
    setting = Setting(n_samples, delta, (0.0, math.sqrt(dimensions)))
    # Level j lowers the bracket exactly when its 2**(j K) cells number fewer than N / 2.
    depth = max(setting.n_samples.bit_length() - 2, 0) // dimensions
    levels = sum(2 ** (level * (dimensions / 2 - 1)) for level in range(1, depth + 1))
    mean = setting.width * (2.0**-depth + math.sqrt(2 / setting.n_samples) * levels)
    return setting.bound("R5b", {"mean": mean, "confidence": math.sqrt(2) * setting.deviation()})


def difference_cover_bound(log_covering: Callable[[float], float], radius: float) -> Bound:
    r"""Bound the log covering number of the difference class by that of the loss class (R6).

    .. math:: \log \mathcal{N}(\mathcal{P}, \xi, \ell_1(S)) \le \log C(\xi / 2)

    holds for every sample, vicinity and pairing :math:`S`, with no Lipschitz condition. It replaces
    Theorem 6 of Zhang, Hsieh and Tao, and Lemma 7 too if :math:`C` is a uniform covering number.
    Source: Jensen's inequality and the triangle inequality.

    Parameters
    ----------
    log_covering : callable
        Maps a radius to :math:`\log C`, where :math:`C` bounds the covering number of the class in
        :math:`L_1(\mu)`, where :math:`\mu` is the average of the vicinal distribution and the
        empirical distribution of the ghosts. A bound for every distribution will do.
    radius : float
        The radius :math:`\xi` at which the difference class is covered.

    Returns
    -------
    Bound

    Examples
    --------
    >>> import math
    >>> from vrmlib.bounds import difference_cover_bound
    >>> from vrmlib.complexity import Thresholds
    >>> round(math.exp(difference_cover_bound(Thresholds().log_covering_bound, 0.3).value))
    7
    """
    if not callable(log_covering):
        raise TypeError("log_covering must be a function from a radius to a log covering number.")
    half = check_positive("radius", radius) / 2
    log_count = check_non_negative("log_covering(radius)", log_covering(half))
    return Bound.from_terms("R6", {"complexity": log_count}, trivial=math.inf)
