"""R phi f of linear classifiers on two Gaussians, under each of the paper's three vicinities."""

from typing import TYPE_CHECKING

import numpy as np
from scipy.special import ndtr, roots_jacobi
from sklearn.base import clone

from vrmlib._checks import FloatArray
from vrmlib._spread import NORMAL, Spread
from vrmlib.vicinities import (
    Vicinity,
    get_moments,
)

if TYPE_CHECKING:
    from vrmlib.problems._two_gaussians import TwoGaussians

_N_NODES = 96


def smoothed_risk(
    problem: "TwoGaussians", coef: FloatArray, intercept: FloatArray, vicinity: Vicinity
) -> FloatArray:
    """Return R phi f for each row of ``coef``. Mixup's partners come from the population."""
    # Fitting checks the vicinity's parameters.
    X, y = problem.sample(10, random_state=0)
    moments = get_moments(clone(vicinity).fit(X, y), X, y)
    if vicinity.is_dirac:
        return problem.risk(coef, intercept)
    if moments is None or not _is_isotropic(moments, vicinity):
        raise ValueError(
            "On TwoGaussians the exact risk needs Mixup, or Gaussian or UniformBall with "
            "relative_to=None, on all columns. For others use TablePopulation(*problem.sample(n))."
        )
    if moments.mixing is not None:
        return _mixup_risk(problem, coef, intercept, moments.mixing.alpha)
    std = np.sqrt(moments.shapes[0, 0])
    if moments.law == NORMAL:
        return problem.risk(coef, intercept, std)
    assert moments.law is not None
    offsets, weights = _symmetric_beta_nodes(moments.law)
    radius = std * np.sqrt(2 * moments.law + 1)
    shifts = radius * np.outer(offsets, np.linalg.norm(coef, axis=1))
    return weights @ problem.risk(coef, intercept + shifts)


def _is_isotropic(moments: Spread, vicinity: Vicinity) -> bool:
    """Whether every row and every direction is treated the same, in a way that is known."""
    if moments.mixing is not None:
        return len(moments.mixing.columns) == moments.shapes.shape[1]
    is_fixed = moments.is_shared and not vicinity.learns_from_data
    return moments.law is not None and is_fixed and np.ptp(moments.shapes) == 0


def _mixup_risk(
    problem: "TwoGaussians", coef: FloatArray, intercept: FloatArray, alpha: float
) -> FloatArray:
    """Given the two labels and the mixing weight, the mixed point is Gaussian."""
    nodes, weights = _symmetric_beta_nodes(alpha)
    share = (1 + nodes[:, None]) / 2
    norm = np.linalg.norm(coef, axis=1)
    score_std = np.hypot(share, 1 - share) * np.where(norm > 0, norm, np.finfo(float).eps)
    risk = np.zeros(len(coef))
    for own, partner in [(1, 1), (1, -1), (-1, 1), (-1, -1)]:
        label = share * own + (1 - share) * partner
        p_positive = ndtr((problem.separation * label * coef[:, 0] + intercept) / score_std)
        risk += weights @ ((1 + label) / 2 - label * p_positive) / 4
    return risk


def _symmetric_beta_nodes(shape: float) -> tuple[FloatArray, FloatArray]:
    """Return the Gauss-Jacobi rule for Beta(shape, shape), stretched to [-1, 1]."""
    nodes, weights = roots_jacobi(_N_NODES, shape - 1, shape - 1)
    return nodes, weights / weights.sum()
