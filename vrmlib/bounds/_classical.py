"""Classical bounds for empirical risk minimization, against which the vicinal ones are set."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from vrmlib._checks import (
    check_count,
    check_non_negative,
    check_positive,
    check_probability,
)
from vrmlib.bounds._bound import Bound, range_width

_RELATIVE_RADII = np.geomspace(1e-6, 1, 301)


def vc_tail_probability(n_samples: int, log_shatter: float, epsilon: float) -> float:
    r"""Return :math:`\min(1, 8 S(N) e^{-N \epsilon^2 / 32})`.

    This bounds the probability that :math:`\sup_f |\hat R f - R f| > \epsilon`, for the 0-1 loss
    and an i.i.d. sample. It is the first inequality of Theorem 1 in Castro's lecture.

    Parameters
    ----------
    n_samples : int
        The sample size :math:`N`.
    log_shatter : float
        The logarithm of the shatter coefficient :math:`S(N)`.
    epsilon : float
        The deviation.

    Returns
    -------
    float
        The bound on the probability.

    Examples
    --------
    >>> import math
    >>> from vrmlib.bounds import vc_tail_probability
    >>> round(vc_tail_probability(1000, math.log(1001), 0.7), 4)
    0.0018
    """
    n, log_count = _check_vc(n_samples, log_shatter)
    epsilon = check_positive("epsilon", epsilon)
    return math.exp(min(0.0, math.log(8) + log_count - n * epsilon * epsilon / 32))


def vc_bound(n_samples: int, log_shatter: float, *, delta: float = 0.05) -> Bound:
    r"""Return :math:`\sqrt{32 (\log S(N) + \log(8 / \delta)) / N}`.

    With probability at least :math:`1 - \delta` this bounds :math:`\sup_f |\hat R f - R f|`, for
    the 0-1 loss and an i.i.d. sample. It is the first inequality of Theorem 1 in Castro's lecture,
    solved for the deviation.

    Parameters
    ----------
    n_samples : int
        The sample size :math:`N`.
    log_shatter : float
        The logarithm of the shatter coefficient :math:`S(N)`.
    delta : float, default=0.05
        The probability of failure.

    Returns
    -------
    Bound
        With the one term ``complexity``.

    Examples
    --------
    >>> import math
    >>> from vrmlib.bounds import vc_bound
    >>> round(vc_bound(1000, math.log(1001)).value, 3)
    0.619
    """
    n, log_count = _check_vc(n_samples, log_shatter)
    value = math.sqrt(32 * (log_count + math.log(8) + _log_inverse(delta)) / n)
    return Bound.from_terms("VC inequality", {"complexity": value}, trivial=1.0)


def vc_mean_bound(n_samples: int, log_shatter: float) -> Bound:
    r"""Return :math:`2 \sqrt{(\log S(N) + \log 2) / N}`.

    This bounds the mean of :math:`\sup_f |\hat R f - R f|`, for the 0-1 loss and an i.i.d. sample.
    It is the second inequality of Theorem 1 in Castro's lecture.

    Parameters
    ----------
    n_samples : int
        The sample size :math:`N`.
    log_shatter : float
        The logarithm of the shatter coefficient :math:`S(N)`.

    Returns
    -------
    Bound
        With the one term ``complexity``.

    Examples
    --------
    >>> import math
    >>> from vrmlib.bounds import vc_mean_bound
    >>> round(vc_mean_bound(1000, math.log(1001)).value, 3)
    0.174
    """
    n, log_count = _check_vc(n_samples, log_shatter)
    value = 2 * math.sqrt((log_count + math.log(2)) / n)
    return Bound.from_terms("VC inequality for the mean", {"complexity": value}, trivial=1.0)


def erm_finite_class_bound(
    n_samples: int,
    n_functions: int,
    *,
    delta: float = 0.05,
    loss_range: tuple[float, float] = (0.0, 1.0),
) -> Bound:
    r"""Return :math:`B \sqrt{\log(|\mathcal{F}| / \delta) / (2 N)}`, where :math:`B = b - a`.

    With probability at least :math:`1 - \delta` this bounds :math:`\sup_f (R f - \hat R f)`, for
    an i.i.d. sample and a finite class that was fixed beforehand. It is Hoeffding's inequality
    with a union bound.

    Parameters
    ----------
    n_samples : int
        The sample size :math:`N`.
    n_functions : int
        The size of the class, however large.
    delta : float, default=0.05
        The probability of failure.
    loss_range : (float, float), default=(0, 1)
        The interval :math:`[a, b]` that holds every loss.

    Returns
    -------
    Bound
        With the one term ``complexity``.

    Examples
    --------
    >>> from vrmlib.bounds import erm_finite_class_bound
    >>> round(erm_finite_class_bound(200, 81).value, 3)
    0.136
    """
    n, width = check_count("n_samples", n_samples), range_width(loss_range)
    log_count = math.log(check_count("n_functions", n_functions))
    value = width * math.sqrt((log_count + _log_inverse(delta)) / (2 * n))
    return Bound.from_terms("ERM, finite class", {"complexity": value}, trivial=width)


def erm_covering_bound(
    n_samples: int,
    log_covering: Callable[[float], float],
    *,
    delta: float = 0.05,
    loss_range: tuple[float, float] = (0.0, 1.0),
    radii: ArrayLike | None = None,
    observed: bool = False,
) -> Bound:
    r"""Return :math:`\min_e [2 e + B \sqrt{2 \log C(e) / N}] + B \sqrt{\log(1 / \delta) / (2 N)}`.

    With probability at least :math:`1 - \delta` this bounds :math:`\sup_f (R f - \hat R f)`, for
    an i.i.d. sample, :math:`B = b - a`, and :math:`C(e)` at least the covering number at radius
    :math:`e` on every sample. It follows from symmetrisation, Massart's lemma on the cover and
    McDiarmid's inequality.

    Parameters
    ----------
    n_samples : int
        The sample size :math:`N`.
    log_covering : callable
        Maps a radius :math:`e` to :math:`\log C(e)`.
    delta : float, default=0.05
        The probability of failure.
    loss_range : (float, float), default=(0, 1)
        The interval :math:`[a, b]` that holds every loss.
    radii : array-like, optional
        The radii to try; the choice costs nothing. By default, 301 from :math:`10^{-6} B` to
        :math:`B`.
    observed : bool, default=False
        Whether :math:`C` was measured on the sample at hand only. This triples the last term.

    Returns
    -------
    Bound
        With the terms ``radius`` (twice the best one), ``complexity`` and ``confidence``.

    Examples
    --------
    >>> from vrmlib.bounds import erm_covering_bound
    >>> from vrmlib.complexity import Thresholds
    >>> round(erm_covering_bound(10_000, Thresholds().log_covering_bound).value, 3)
    0.051
    """
    n, width = check_count("n_samples", n_samples), range_width(loss_range)
    factor = 3 if observed else 1
    confidence = factor * width * math.sqrt(_log_inverse(delta) / (2 * n))
    if not callable(log_covering):
        raise TypeError("log_covering must be a function from a radius to a log covering number.")
    tried = (width * _RELATIVE_RADII if radii is None else np.ravel(radii)).tolist()
    if not tried:
        raise ValueError("radii must hold at least one radius.")

    def terms_at(radius: float) -> dict[str, float]:
        radius = check_non_negative("Each radius", radius)
        log_count = check_non_negative("log_covering(radius)", log_covering(radius))
        return {"radius": 2 * radius, "complexity": width * math.sqrt(2 * log_count / n)}

    best = min(map(terms_at, tried), key=lambda terms: sum(terms.values()))
    return Bound.from_terms("ERM, covering", {**best, "confidence": confidence}, trivial=width)


def _check_vc(n_samples: int, log_shatter: float) -> tuple[int, float]:
    return check_count("n_samples", n_samples), check_non_negative("log_shatter", log_shatter)


def _log_inverse(delta: float) -> float:
    return -math.log(check_probability("delta", delta))
