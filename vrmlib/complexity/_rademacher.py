"""Empirical Rademacher averages."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from vrmlib._checks import FloatArray, Seed, as_generator, check_count
from vrmlib._results import Result
from vrmlib.complexity._matrices import check_matrix

_BLOCK_CELLS = 2**22
_MAX_DRAWS = 100_000_000


@dataclass(frozen=True, repr=False)
class RademacherAverage(Result):
    """How well a class can follow random signs on one sample.

    Attributes
    ----------
    value : float
        The mean, over sign vectors, of the best correlation in the class.
    stderr : float
        Its standard error: 0 if every sign vector was used, and NaN for a single draw.

    Examples
    --------
    >>> from vrmlib.complexity import rademacher_complexity
    >>> rademacher_complexity([[0, 0], [1, 1]])
    RademacherAverage(value=0.25, stderr=0)
    """

    value: float
    stderr: float


def rademacher_complexity(
    losses: ArrayLike, *, n_draws: int = 1000, random_state: Seed = None
) -> RademacherAverage:
    r"""Estimate :math:`E \max_f \frac1N \sum_n s_n f(z_n)` over fair random signs :math:`s_n`.

    The result is exact when there are at most ``n_draws`` sign vectors. Subtracting a constant
    from ``losses`` leaves the expectation alone but changes each draw, so centre the losses first
    where a bound asks for that.

    Parameters
    ----------
    losses : array-like of shape (n_functions, n_points)
        The value of each function at each point.
    n_draws : int, default=1000
        The number of sign vectors, at most 100,000,000.
    random_state : int, Generator, RandomState or None
        Seeds the signs.

    Returns
    -------
    RademacherAverage
        ``value`` and ``stderr``.

    Examples
    --------
    >>> from vrmlib.complexity import rademacher_complexity
    >>> rademacher_complexity([[0, 0, 0], [0, 0, 1], [0, 1, 1], [1, 1, 1]])
    RademacherAverage(value=0.3333, stderr=0)
    """
    matrix = check_matrix("losses", losses)

    def supremum(signs: FloatArray) -> FloatArray:
        step = max(1, _BLOCK_CELLS // max(signs.shape))
        bands = (matrix[start : start + step] for start in range(0, len(matrix), step))
        return np.max([(band @ signs.T).max(axis=0) for band in bands], axis=0)

    return average_over_signs(supremum, matrix.shape[1], n_draws, random_state)


def average_over_signs(
    supremum: Callable[[FloatArray], FloatArray], n_points: int, n_draws: int, random_state: Seed
) -> RademacherAverage:
    """Average ``supremum(signs) / n_points``, where each row of ``signs`` is one draw."""
    n_draws = check_count("n_draws", n_draws)
    rng = as_generator(random_state)
    is_exact = n_points < n_draws.bit_length()  # 2**n_points <= n_draws
    total = 2**n_points if is_exact else n_draws
    step = max(1, _BLOCK_CELLS // n_points)
    if total > _MAX_DRAWS:
        raise ValueError(f"n_draws may be at most {_MAX_DRAWS:,}, got {n_draws:,}.")
    suprema = np.empty(total)
    for start in range(0, total, step):
        draws = np.arange(start, min(start + step, total))
        if is_exact:
            bits = (draws[:, None] >> np.arange(n_points)) & 1
        else:
            bits = rng.integers(2, size=(len(draws), n_points))
        suprema[draws] = supremum(2.0 * bits - 1) / n_points
    if is_exact:
        stderr = 0.0
    elif total == 1:
        stderr = np.nan
    else:
        stderr = float(suprema.std(ddof=1) / total**0.5)
    return RademacherAverage(float(suprema.mean()), stderr)
