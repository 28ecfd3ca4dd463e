"""Uniform entropy numbers: the covering number on the worst sample from a finite domain."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial.distance import cdist

from vrmlib._checks import (
    FloatArray,
    IntArray,
    Seed,
    as_generator,
    check_count,
    check_non_negative,
)
from vrmlib._results import Result
from vrmlib.complexity._covering import Cover, covering_number, widen_for_rounding
from vrmlib.complexity._matrices import check_matrices, check_matrix, distinct_row_indices

_MAX_PAIR_CELLS = 2**26


@dataclass(frozen=True, repr=False)
class EntropyNumber(Result):
    """The largest covering number found over the samples of one size.

    Attributes
    ----------
    value : int
        The covering number that some sample is proven to reach.
    exact : bool
        Whether no sample from the domain can exceed it. If not, ``value`` is a lower estimate.

    Examples
    --------
    >>> from vrmlib.complexity import uniform_entropy_number
    >>> uniform_entropy_number([[0, 0], [0, 1]], 0.5, n_points=4)
    EntropyNumber(value=2, exact=True)
    """

    value: int
    exact: bool


def uniform_entropy_number(
    losses: ArrayLike,
    radius: float,
    n_points: int,
    *,
    max_samples: int = 2000,
    random_state: Seed = None,
) -> EntropyNumber:
    r"""Return :math:`\max_Z \mathcal{N}(\mathcal{F}, \xi, \ell_1(Z))` over a finite domain.

    This is eq. 17 of Zhang, Hsieh and Tao when ``n_points`` is :math:`2N`. A sample may repeat a
    point. All samples are tried if there are at most ``max_samples``; otherwise a local search
    gives a lower estimate. So does any finite domain that stands in for a larger one.

    Parameters
    ----------
    losses : array-like of shape (n_functions, domain_size)
        The value of each function at each point of the domain.
    radius : float
        The radius :math:`\xi` of the cover.
    n_points : int
        The size of the sample.
    max_samples : int, default=2000
        The most samples to try.
    random_state : int, Generator, RandomState or None
        Seeds the search.

    Returns
    -------
    EntropyNumber
        ``value`` and ``exact``.

    Examples
    --------
    >>> import numpy as np
    >>> from vrmlib.complexity import uniform_entropy_number
    >>> uniform_entropy_number(np.tri(5, 4, -1), 0.25, n_points=4)
    EntropyNumber(value=3, exact=True)
    """
    matrix = check_matrix("losses", losses)
    matrix = matrix[distinct_row_indices(matrix)][:, distinct_row_indices(matrix.T)]
    domain_size = matrix.shape[1]
    n_points = check_count("n_points", n_points)
    max_samples = check_count("max_samples", max_samples)
    rng = as_generator(random_state)
    is_exhaustive = math.comb(domain_size + n_points - 1, n_points) <= max_samples
    covers: Iterator[Cover]
    if is_exhaustive:
        samples = combinations_with_replacement(range(domain_size), n_points)
        covers = (covering_number(matrix[:, sample], radius) for sample in samples)
    else:
        covers = _local_search(matrix, radius, n_points, max_samples, rng)
    lower = upper = 1
    for cover in covers:
        lower, upper = max(lower, cover.lower), max(upper, cover.upper)
        if lower == len(matrix):
            return EntropyNumber(lower, exact=True)
    return EntropyNumber(lower, exact=is_exhaustive and lower == upper)


def _local_search(
    matrix: NDArray[Any], radius: float, n_points: int, n_steps: int, rng: np.random.Generator
) -> Iterator[Cover]:
    """Move some points of the sample at random, and keep the move unless the cover shrinks."""
    sample: IntArray = rng.integers(matrix.shape[1], size=n_points)
    best = 0
    for _ in range(n_steps):
        # Small moves refine a sample; the rare large one leaves a plateau.
        n_moved = int((n_points + 1) ** rng.random())
        trial = sample.copy()
        trial[rng.integers(n_points, size=n_moved)] = rng.integers(matrix.shape[1])
        cover = covering_number(matrix[:, trial], radius)
        if cover.lower >= best:
            sample, best = trial, cover.lower
        yield cover


def difference_entropy_number(
    losses: ArrayLike,
    phi: ArrayLike,
    radius: float,
    n_pairs: int,
    *,
    domain: ArrayLike | None = None,
    r: float | None = None,
    max_samples: int = 2000,
    random_state: Seed = None,
) -> EntropyNumber:
    r"""Return the largest covering number of the difference class over lists of pairs.

    Without ``r`` any two points may form a pair: eq. 18 of Zhang, Hsieh and Tao. With it, both
    must fit in one Euclidean ball of radius ``r``, so they are at most ``2 * r`` apart: eq. 19.
    The search is that of `uniform_entropy_number`.

    Parameters
    ----------
    losses, phi : array-like of shape (n_functions, domain_size)
        Each function, and its mean over the vicinity, at each point of the domain.
    radius : float
        The radius :math:`\xi` of the cover.
    n_pairs : int
        The number of pairs :math:`N`.
    domain : array-like of shape (domain_size,) or (domain_size, n_features), optional
        The points themselves. Needed with ``r``.
    r : float, optional
        The radius of the balls that hold the pairs.
    max_samples : int, default=2000
        The most lists of pairs to try.
    random_state : int, Generator, RandomState or None
        Seeds the search.

    Returns
    -------
    EntropyNumber
        ``value`` and ``exact``.

    Examples
    --------
    >>> from vrmlib.complexity import difference_entropy_number
    >>> losses = [[0, 0], [0, 1]]
    >>> difference_entropy_number(losses, losses, 0.25, 3).value
    2
    >>> difference_entropy_number(losses, losses, 0.25, 3, domain=[0, 1], r=0.25).value
    1
    """
    values, smoothed = check_matrices(losses=losses, phi=phi)
    n_pairs = check_count("n_pairs", n_pairs)
    n_functions, domain_size = values.shape
    if n_functions * domain_size**2 > _MAX_PAIR_CELLS:
        raise ValueError(
            f"Functions times pairs of points may be at most {_MAX_PAIR_CELLS:,}, got "
            f"{n_functions:,} functions on {domain_size:,} points. Use a coarser domain."
        )
    is_allowed = np.ones((domain_size, domain_size), dtype=bool)
    if r is not None:
        is_allowed = close_pairs(check_domain(domain, domain_size), r)
    ghost, point = np.nonzero(is_allowed)
    differences = values[:, ghost] - smoothed[:, point]
    return uniform_entropy_number(
        differences, radius, n_pairs, max_samples=max_samples, random_state=random_state
    )


def check_domain(domain: ArrayLike | None, domain_size: int) -> FloatArray:
    """Return the points of a domain as the rows of a matrix."""
    points = np.asarray([] if domain is None else domain, dtype=float)
    if points.ndim not in (1, 2) or len(points) != domain_size or not np.isfinite(points).all():
        raise ValueError(
            f"domain must hold the {domain_size} finite points at which the losses were taken."
        )
    return points.reshape(domain_size, -1)


def close_pairs(points: FloatArray, r: float) -> NDArray[np.bool_]:
    """Say which two points fit in one ball of radius ``r``, wherever its centre."""
    return cdist(points, points) <= widen_for_rounding(2 * check_non_negative("r", r), points)
