"""The hypothesis and both sides of Theorem 6, and both sides of Lemma 7."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from vrmlib._checks import (
    Seed,
    as_generator,
    check_count,
    check_non_negative,
    check_positive,
)
from vrmlib._results import Result
from vrmlib.complexity._covering import Cover, covering_number
from vrmlib.complexity._entropy import (
    EntropyNumber,
    check_domain,
    close_pairs,
    difference_entropy_number,
)
from vrmlib.complexity._matrices import check_matrices
from vrmlib.ghosts import match

_ROUNDING = 1e-12


def lipschitz_constant(losses: ArrayLike, phi: ArrayLike) -> float:
    r"""Return the least :math:`\lambda` that meets the hypothesis of Theorem 6 at these points.

    The hypothesis is :math:`|\phi(f, z) - \phi(h, z)| \le \lambda |f(z) - h(z)|` for all
    :math:`f, h`. Further points or functions can only raise the constant.

    Parameters
    ----------
    losses, phi : array-like of shape (n_functions, n_points)
        Each function, and its mean over the vicinity, at each point.

    Returns
    -------
    float
        The constant. It is infinite if two functions agree at a point but their means do not.

    Examples
    --------
    >>> from vrmlib.complexity import lipschitz_constant
    >>> lipschitz_constant([[0, 0], [1, 2]], [[0, 0], [0.5, 0.5]])
    0.5
    >>> lipschitz_constant([[0], [0]], [[0.1], [0.2]])
    inf
    """
    values, smoothed = check_matrices(losses=losses, phi=phi)
    # The steepest chord of any set of points joins two neighbours.
    order = np.argsort(values, axis=0)
    run = np.diff(np.take_along_axis(values, order, axis=0), axis=0)
    rise = np.abs(np.diff(np.take_along_axis(smoothed, order, axis=0), axis=0))
    moves = rise > _ROUNDING * np.abs(smoothed).max()
    with np.errstate(divide="ignore", over="ignore"):
        return float((rise[moves] / np.abs(run[moves])).max(initial=0.0))


@dataclass(frozen=True, repr=False, eq=False)
class Theorem6Sides(Result):
    r"""The covers that Theorem 6 compares, for one sample and its ghost.

    Attributes
    ----------
    difference : Cover
        Of the difference class on the pairs, at radius :math:`\xi`.
    ceiling : Cover
        Of the class on the sample, at :math:`\xi / (2 + \lambda)`: the printed upper limit.
    floor : Cover or None
        The same at :math:`\xi / (1 - \lambda)`: the printed lower limit, if
        :math:`0 < \lambda < 1`.
    pooled : Cover
        Of the class on both samples, at :math:`\xi / (2 \max(1, \lambda))`: a true upper limit.

    Examples
    --------
    >>> from vrmlib.complexity import theorem_6_sides
    >>> theorem_6_sides([[0], [0]], [[0], [0]], [[0], [1]], 0.5, lipschitz=1).pooled.upper
    2
    """

    difference: Cover
    ceiling: Cover
    floor: Cover | None
    pooled: Cover


def theorem_6_sides(
    losses: ArrayLike, phi: ArrayLike, ghost_losses: ArrayLike, radius: float, *, lipschitz: float
) -> Theorem6Sides:
    r"""Compute every covering number in Theorem 6 of Zhang, Hsieh and Tao, and in its repair.

    Parameters
    ----------
    losses, phi : array-like of shape (n_functions, n_points)
        Each function, and its mean over the vicinity, on the sample.
    ghost_losses : array-like of shape (n_functions, n_points)
        Each function on the ghost sample, with column ``n`` matched to point ``n``.
    radius : float
        The radius :math:`\xi`.
    lipschitz : float
        The constant :math:`\lambda`. It must meet the hypothesis on the sample.

    Returns
    -------
    Theorem6Sides
        ``difference``, ``ceiling``, ``floor`` and ``pooled``.

    Examples
    --------
    >>> from vrmlib.complexity import theorem_6_sides
    >>> sides = theorem_6_sides([[0], [0]], [[0], [0]], [[0], [1]], 0.5, lipschitz=1)
    >>> sides.difference.lower, sides.ceiling.upper
    (2, 1)
    """
    values, smoothed, ghosts = check_matrices(losses=losses, phi=phi, ghost_losses=ghost_losses)
    radius = check_positive("radius", radius)
    lipschitz = check_non_negative("lipschitz", lipschitz)
    needed = lipschitz_constant(values, smoothed)
    if needed > lipschitz * (1 + 1e-6):
        raise ValueError(
            f"Theorem 6 does not apply: this sample needs lipschitz >= {needed:.6g}, "
            f"got {lipschitz:.6g}."
        )
    return Theorem6Sides(
        difference=covering_number(ghosts - smoothed, radius),
        ceiling=covering_number(values, radius / (2 + lipschitz)),
        floor=covering_number(values, radius / (1 - lipschitz)) if 0 < lipschitz < 1 else None,
        pooled=covering_number(np.hstack([values, ghosts]), radius / (2 * max(1, lipschitz))),
    )


@dataclass(frozen=True, repr=False)
class Lemma7Sides(Result):
    """Both sides of Lemma 7 on a finite domain.

    Attributes
    ----------
    mean, stderr : float
        The left side, a mean covering number (of ``lower``, where a cover is bracketed), and its
        standard error.
    local, overall : EntropyNumber
        Eqs. 19 and 18.
    printed : dict of str to float
        The right side under each reading of the exponent: ``"N^2"``, ``"N xi^2"``, ``"N r^2"``.
    split_probability : float
        The share of samples in which some matched pair fits in no ball of radius ``r``.

    Examples
    --------
    >>> from vrmlib.complexity import lemma_7_sides
    >>> losses = [[0, 0], [0, 1]]
    >>> lemma_7_sides(losses, losses, [0, 1], 0.25, 3, r=0.25, c=1, random_state=0).local
    EntropyNumber(value=1, exact=True)
    """

    mean: float
    stderr: float
    local: EntropyNumber
    overall: EntropyNumber
    printed: Mapping[str, float]
    split_probability: float

    @staticmethod
    def exponents(n_pairs: int, radius: float, r: float, dimension: int) -> dict[str, float]:
        """Return the exponent as it stands in the lemma, in its proof, and in Theorem 4."""
        rates = {"N^2": n_pairs**2, "N xi^2": n_pairs * radius**2, "N r^2": n_pairs * r**2}
        return {reading: rate / (2 * dimension) for reading, rate in rates.items()}


def lemma_7_sides(
    losses: ArrayLike,
    phi: ArrayLike,
    domain: ArrayLike,
    radius: float,
    n_pairs: int,
    *,
    r: float,
    c: float,
    n_repeats: int = 200,
    random_state: Seed = None,
) -> Lemma7Sides:
    r"""Compute both sides of Lemma 7 (eq. 20) of Zhang, Hsieh and Tao.

    Samples are drawn uniformly from the rows of ``domain``; repeat a row to give it more mass.
    The right side is no guarantee: the lemma fails for every constant.

    Parameters
    ----------
    losses, phi : array-like of shape (n_functions, domain_size)
        Each function, and its mean over the vicinity, at each point of the domain.
    domain : array-like of shape (domain_size,) or (domain_size, n_features)
        The points themselves.
    radius : float
        The radius :math:`\xi` of the cover.
    n_pairs : int
        The sample size :math:`N`.
    r : float
        The radius of the balls in eq. 19.
    c : float
        The constant that the lemma leaves unspecified.
    n_repeats : int, default=200
        The number of simulated samples.
    random_state : int, Generator, RandomState or None
        Seeds the samples and the search for the entropy numbers.

    Returns
    -------
    Lemma7Sides
        The left side ``mean``, the right side ``printed``, and their parts.

    Examples
    --------
    >>> from vrmlib.complexity import lemma_7_sides
    >>> losses = [[0, 0], [0, 100]]
    >>> sides = lemma_7_sides(losses, losses, [0, 1], 0.5, 100, r=0.25, c=2, random_state=0)
    >>> sides.mean > max(sides.printed.values())
    True
    """
    values, smoothed = check_matrices(losses=losses, phi=phi)
    points = check_domain(domain, values.shape[1])
    rng = as_generator(random_state)
    c = check_positive("c", c)
    n_repeats = check_count("n_repeats", n_repeats, minimum=2)
    r = check_non_negative("r", r)
    local, overall = (
        difference_entropy_number(
            values, smoothed, radius, n_pairs, domain=points, r=reach, random_state=rng
        )
        for reach in (r, None)
    )
    is_close = close_pairs(points, r)
    counts, is_split = [], []
    for _ in range(n_repeats):
        sample, ghost = rng.integers(len(points), size=(2, n_pairs))
        ghost = ghost[match(points[sample], points[ghost]).permutation]
        counts.append(covering_number(values[:, ghost] - smoothed[:, sample], radius).lower)
        is_split.append(not is_close[ghost, sample].all())
    printed = {
        reading: local.value + c * math.exp(-exponent) * overall.value
        for reading, exponent in Lemma7Sides.exponents(n_pairs, radius, r, points.shape[1]).items()
    }
    stderr = float(np.std(counts, ddof=1) / math.sqrt(n_repeats))
    return Lemma7Sides(
        float(np.mean(counts)), stderr, local, overall, printed, float(np.mean(is_split))
    )
