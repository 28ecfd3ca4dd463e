"""Both sides of Lemmas 13 to 16, computed exactly for examples."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats
from scipy.special import k1

from vrmlib.bounds import dkw_tail, hoeffding_tail, laplace_constants, small_ball_constants
from vrmlib.claims.examples import coin_tails


def symmetrization_sides(levels: ArrayLike, *, p: float, flip: float, n: int) -> pd.DataFrame:
    """Return both sides of eq. 30 for a coin, whether or not N meets the side condition."""
    xi = np.asarray(levels, dtype=float)
    tails = np.array([coin_tails(p, flip, level, n) for level in xi])
    return pd.DataFrame({"level": xi, "exact": tails[:, 0], "bound": 2 * tails[:, 1]})


def hoeffding_sides(*, p: float, n: int) -> pd.DataFrame:
    """Return the tail of a sum of n coins, and eq. 31 as printed and repaired."""
    levels, means = np.linspace(0.01, n, 20 * n), np.full(n, p)
    return pd.DataFrame(
        {
            "level": levels,
            "exact": stats.binom.sf(levels, n, p),
            "bound": [hoeffding_tail(xi, means, 1.0) for xi in levels],
            "as printed": [hoeffding_tail(xi, means, 1.0, as_printed=True) for xi in levels],
        }
    )


def dkw_sides(levels: ArrayLike, *, n: int) -> pd.DataFrame:
    """Return the tail of the largest cdf gap for a law with no atoms, and Massart's bound."""
    xi = np.asarray(levels, dtype=float)
    bound = [dkw_tail(level, n) for level in xi]
    return pd.DataFrame({"level": xi, "exact": stats.kstwo.sf(xi, n), "bound": bound})


def levy_small_values(levels: ArrayLike) -> pd.DataFrame:
    """Return the cdf of the law with Laplace transform exp(-sqrt(t)), and Lemma 16's bound."""
    xi = np.asarray(levels, dtype=float)
    c1, c2 = small_ball_constants(1.0, 1.0, alpha=1.0)
    exact = stats.levy.cdf(xi, scale=0.5)
    return pd.DataFrame({"level": xi, "exact": exact, "bound": c1 * np.exp(-c2 / xi)})


def reciprocal_laplace(levels: ArrayLike) -> pd.DataFrame:
    """Return the Laplace transform of the law with cdf exp(-1 / xi), and Lemma 16's bound."""
    t = np.asarray(levels, dtype=float)
    b1, b2 = laplace_constants(1.0, 1.0, alpha=1.0)
    root = np.sqrt(t)
    exact = 2 * root * k1(2 * root)
    return pd.DataFrame({"level": t, "exact": exact, "bound": b1 * np.exp(-b2 * root)})
