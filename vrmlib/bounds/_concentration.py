"""The inequalities of the paper's appendices: Lemmas 13 to 16."""

import math

import numpy as np
from numpy.typing import ArrayLike

from vrmlib._checks import check_count, check_non_negative, check_positive
from vrmlib.bounds._bound import range_width


def symmetrization_tail(
    ghost_tail: float, xi: float, n_samples: int, *, loss_range: tuple[float, float] = (0.0, 1.0)
) -> float:
    r"""Bound the tail of the generalization gap by that of a ghost sample's gap (Lemma 13).

    .. math:: \mathbb{P}\{\sup_f (Rf - R_v f) > \xi\}
              \le 2 \, \mathbb{P}\{\sup_f (\hat R' f - R_v f) > \xi / 2\}

    for any vicinity, if :math:`N \ge 8 (b - a)^2 / \xi^2`. This is the paper's eq. 30.

    Parameters
    ----------
    ghost_tail : float
        The probability on the right, or an upper bound on it.
    xi : float
        The size of the gap.
    n_samples : int
        The sample size :math:`N`. One that is too small for the side condition raises an error.
    loss_range : tuple of float, default=(0.0, 1.0)
        The range :math:`(a, b)` of the loss.

    Returns
    -------
    float
        The right side, which may exceed 1.

    Examples
    --------
    >>> from vrmlib.bounds import symmetrization_tail
    >>> symmetrization_tail(0.01, xi=0.1, n_samples=800)
    0.02
    """
    ghost_tail = check_non_negative("ghost_tail", ghost_tail)
    ratio = range_width(loss_range) / check_positive("xi", xi)
    needed = 8 * ratio * ratio
    # The margin lets N = 8 (b - a)^2 / xi^2 pass in spite of rounding.
    if check_count("n_samples", n_samples) < needed * (1 - 1e-12):
        raise ValueError(
            f"Lemma 13 needs n_samples >= 8 (b - a)^2 / xi^2 = {needed:.6g}, got {n_samples}. "
            "Raise n_samples or xi."
        )
    return 2 * ghost_tail


def hoeffding_tail(
    xi: float, means: ArrayLike, spans: ArrayLike, *, as_printed: bool = False
) -> float:
    r"""Bound the upper tail of a sum of bounded variables with any means (Lemma 14).

    .. math:: \mathbb{P}\Big\{\sum_n x_n > \xi\Big\}
              \le \exp\Big(\frac{-2 \max(0, \xi - \sum_n \mathbb{E} x_n)^2}
              {\sum_n (b_n - a_n)^2}\Big)

    for independent :math:`x_n`. This is Hoeffding's inequality. The paper's eq. 31 lacks the
    maximum with 0, and is false when :math:`\xi` is well below the mean of the sum.

    Parameters
    ----------
    xi : float
        The level, above zero.
    means : array-like of shape (n_variables,)
        The mean of each variable.
    spans : float or array-like of shape (n_variables,)
        The length :math:`b_n - a_n` of the range of each variable.
    as_printed : bool, default=False
        Whether to evaluate eq. 31 as printed. The result is then no guarantee.

    Returns
    -------
    float
        The right side.

    Examples
    --------
    A variable that is 1 or 2 exceeds 0.5 with probability 1.

    >>> from vrmlib.bounds import hoeffding_tail
    >>> hoeffding_tail(0.5, [1.5], 1.0)
    1.0
    >>> round(hoeffding_tail(0.5, [1.5], 1.0, as_printed=True), 4)
    0.1353
    """
    xi = check_positive("xi", xi)
    means, spans = np.asarray(means, dtype=float), np.asarray(spans, dtype=float)
    if means.ndim != 1 or means.size == 0 or not np.isfinite(means).all():
        raise ValueError("means must be a list of finite numbers, one for each variable.")
    if spans.shape not in ((), means.shape) or not (np.isfinite(spans) & (spans > 0)).all():
        raise ValueError("spans must be one finite number above 0, or one for each of the means.")
    deviation = xi - float(means.sum())
    if deviation < 0 and not as_printed:
        return 1.0
    ratio = deviation / math.hypot(*np.broadcast_to(spans, means.shape))
    return math.exp(-2 * ratio * ratio)


def dkw_tail(xi: float, n_samples: int, *, c: float = 2.0) -> float:
    r"""Bound the largest gap between a cdf and its empirical cdf (Lemma 15).

    .. math:: \mathbb{P}\{\sup_t |F(t) - \hat F(t)| > \xi\} \le c \, e^{-2 N \xi^2}

    for an i.i.d. sample on the line. This is the Dvoretzky-Kiefer-Wolfowitz inequality.

    Parameters
    ----------
    xi : float
        The size of the gap.
    n_samples : int
        The sample size :math:`N`.
    c : float, default=2.0
        The constant that the paper leaves open. Massart showed that 2 is enough, and no smaller
        one is.

    Returns
    -------
    float
        The right side, which may exceed 1.

    Examples
    --------
    >>> from vrmlib.bounds import dkw_tail
    >>> round(dkw_tail(0.1, 200), 4)
    0.0366
    """
    xi, n = check_positive("xi", xi), check_count("n_samples", n_samples)
    return check_positive("c", c) * math.exp(-2 * n * xi * xi)


def small_ball_constants(b1: float, b2: float, alpha: float) -> tuple[float, float]:
    r"""Turn a bound on a Laplace transform into one on small values (Lemma 16, i to ii).

    If :math:`\mathbb{E} e^{-t \eta} \le b_1 \exp(-b_2 t^{\alpha / (1 + \alpha)})` for all
    :math:`t > 0`, then Chernoff's bound gives, for all :math:`\xi > 0`,

    .. math:: \mathbb{P}\{\eta \le \xi\} \le c_1 \exp(-c_2 \xi^{-\alpha}), \quad c_1 = b_1, \quad
              c_2 = \alpha^\alpha \Big(\frac{b_2}{1 + \alpha}\Big)^{1 + \alpha}.

    Parameters
    ----------
    b1, b2 : float
        The constants of the bound on the Laplace transform.
    alpha : float
        The exponent. The constants depend on it.

    Returns
    -------
    c1, c2 : float
        The constants of the bound on small values. A ``c2`` too large for a float is infinite.

    Examples
    --------
    >>> from vrmlib.bounds import small_ball_constants
    >>> small_ball_constants(1.0, 1.0, alpha=1.0)
    (1.0, 0.25)
    """
    b2, alpha = check_positive("b2", b2), check_positive("alpha", alpha)
    with np.errstate(over="ignore", under="ignore"):
        c2 = np.power(b2 * alpha / (1 + alpha), alpha) * b2 / (1 + alpha)
    return check_positive("b1", b1), float(c2)


def laplace_constants(c1: float, c2: float, alpha: float) -> tuple[float, float]:
    r"""Turn a bound on small values into one on a Laplace transform (Lemma 16, ii to i).

    If :math:`\mathbb{P}\{\eta \le \xi\} \le c_1 \exp(-c_2 \xi^{-\alpha})` for all :math:`\xi > 0`,
    then, for all :math:`t > 0`,

    .. math:: \mathbb{E} e^{-t \eta} \le b_1 \exp(-b_2 t^{\alpha / (1 + \alpha)}), \quad
              b_1 = 1 + c_1, \quad b_2 = c_2^{1 / (1 + \alpha)}.

    The paper credits the lemma to Li's lectures on small value probabilities.

    Parameters
    ----------
    c1, c2 : float
        The constants of the bound on small values.
    alpha : float
        The exponent. The constants depend on it.

    Returns
    -------
    b1, b2 : float
        The constants of the bound on the Laplace transform.

    Examples
    --------
    >>> from vrmlib.bounds import laplace_constants
    >>> laplace_constants(1.0, 4.0, alpha=1.0)
    (2.0, 2.0)
    """
    exponent = 1 / (1 + check_positive("alpha", alpha))
    return 1 + check_positive("c1", c1), check_positive("c2", c2) ** exponent
