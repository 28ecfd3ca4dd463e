"""The gap as a distance between the true and the vicinal distribution: R8."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import wasserstein_distance

from vrmlib._checks import FloatArray, check_positive
from vrmlib.bounds._bound import Bound, range_width


def total_variation_bound(
    true_masses: ArrayLike,
    vicinal_masses: ArrayLike,
    *,
    loss_range: tuple[float, float] = (0.0, 1.0),
) -> Bound:
    r"""Return the largest gap between true and vicinal risk that any bounded loss can have (R8).

    .. math:: \sup_f (Rf - R_v f) = B \cdot \mathrm{TV}(P, P_v)

    over all functions with values in :math:`[a, b]`. It holds for every
    sample and vicinity, and needs the true distribution. Source: the definition of total variation.

    Parameters
    ----------
    true_masses, vicinal_masses : array-like, of one shape
        The probabilities that :math:`P` and :math:`P_v` give to the same points. If they are the
        probabilities of cells, the bound is for losses that are constant on each cell.
    loss_range : (float, float), default=(0, 1)
        The interval :math:`[a, b]`; :math:`B = b - a`.

    Returns
    -------
    Bound

    Examples
    --------
    >>> from vrmlib.bounds import total_variation_bound
    >>> total_variation_bound([0.5, 0.5], [0.25, 0.75]).value
    0.25
    """
    true, vicinal = _check_masses(true_masses, vicinal_masses)
    length = range_width(loss_range)
    distance = np.abs(true - vicinal).sum() / 2
    return Bound.from_terms("R8, total variation", {"distance": length * distance}, trivial=length)


def wasserstein_bound(
    true_masses: ArrayLike, vicinal_masses: ArrayLike, points: ArrayLike, *, lipschitz: float = 1.0
) -> Bound:
    r"""Return the largest gap that a Lipschitz loss on the line can have (R8).

    .. math:: \sup_f (Rf - R_v f) = L \cdot W_1(P, P_v)

    over all :math:`L`-Lipschitz functions. It holds for every sample and vicinity, and needs the
    true distribution. Source: the Kantorovich-Rubinstein duality.

    Parameters
    ----------
    true_masses, vicinal_masses : array-like of shape (n_points,)
        The probabilities that :math:`P` and :math:`P_v` give to ``points``.
    points : array-like of shape (n_points,)
        Positions on the line.
    lipschitz : float, default=1.0
        :math:`L`.

    Returns
    -------
    Bound

    Examples
    --------
    >>> from vrmlib.bounds import wasserstein_bound
    >>> wasserstein_bound([0.5, 0.5], [0.25, 0.75], [0.0, 2.0]).value
    0.5
    """
    true, vicinal = _check_masses(true_masses, vicinal_masses)
    line = np.asarray(points, dtype=float)
    if line.ndim != 1 or line.shape != true.shape or not np.isfinite(line).all():
        raise ValueError(
            f"points must be a vector of finite numbers, one for each mass; got shape {line.shape} "
            f"for masses of shape {true.shape}."
        )
    gap = check_positive("lipschitz", lipschitz) * wasserstein_distance(line, line, true, vicinal)
    return Bound.from_terms("R8, Wasserstein", {"distance": gap}, trivial=math.inf)


def _check_masses(
    true_masses: ArrayLike, vicinal_masses: ArrayLike
) -> tuple[FloatArray, FloatArray]:
    true, vicinal = np.asarray(true_masses, dtype=float), np.asarray(vicinal_masses, dtype=float)
    if true.shape != vicinal.shape:
        raise ValueError(f"The masses must have one shape, got {true.shape} and {vicinal.shape}.")
    for name, masses in (("true_masses", true), ("vicinal_masses", vicinal)):
        if not ((masses >= 0).all() and math.isclose(masses.sum(), 1, abs_tol=1e-6)):
            raise ValueError(f"{name} must be probabilities: none negative, and with sum 1.")
    return true, vicinal
