"""R phi f of linear classifiers on two Gaussians, under each of the paper's three vicinities."""

from typing import Any

import numpy as np
from scipy.special import ndtr, roots_jacobi
from sklearn.base import clone

from vrmlib._checks import FloatArray
from vrmlib._spread import NORMAL, Spread
from vrmlib.vicinities import (
    Vicinity,
    get_moments,
)

_N_NODES = 96


def smoothed_risk(
    problem: Any, coef: FloatArray, intercept: FloatArray, vicinity: Vicinity
) -> FloatArray:
    """Return R phi f for each row of ``coef``. Mixup's partners come from the population."""
    # Fitting checks the vicinity's parameters.
    X, y = problem.sample(10, random_state=0)
    spread = get_moments(clone(vicinity).fit(X, y), X, y)
    if vicinity.is_dirac:
        return problem.risk(coef, intercept)
    if spread is None or not _is_alike_everywhere(spread, vicinity):
        raise ValueError(
            "On TwoGaussians the exact risk needs Mixup, or Gaussian or UniformBall with "
            "relative_to=None, on all columns. For others use TablePopulation(*problem.sample(n))."
        )
    if spread.mixing is not None:
        return _mixup_risk(problem, coef, intercept, spread.mixing.alpha)
    std = np.sqrt(spread.shapes[0, 0])
    if spread.law == NORMAL:
        return problem.risk(coef, intercept, std)
    assert spread.law is not None
    offsets, weights = _symmetric_beta_nodes(spread.law)
    radius = std * np.sqrt(2 * spread.law + 1)
    shifts = radius * np.outer(offsets, np.linalg.norm(coef, axis=1))
    return weights @ problem.risk(coef, intercept + shifts)


def _is_alike_everywhere(spread: Spread, vicinity: Vicinity) -> bool:
    """Whether every row and every direction is treated the same, in a way that is known."""
    if spread.mixing is not None:
        return len(spread.mixing.columns) == spread.shapes.shape[1]
    is_fixed = spread.is_shared and not vicinity.learns_from_data
    return spread.law is not None and is_fixed and np.ptp(spread.shapes) == 0


def _mixup_risk(problem: Any, coef: FloatArray, intercept: FloatArray, alpha: float) -> FloatArray:
    """Given the two labels and the mixing weight, the mixed point is Gaussian."""
    nodes, weights = _symmetric_beta_nodes(alpha)
    share, length = (1 + nodes[:, None]) / 2, np.linalg.norm(coef, axis=1)
    spread = np.hypot(share, 1 - share) * np.where(length > 0, length, np.finfo(float).eps)
    risk = np.zeros(len(coef))
    for own, partner in [(1, 1), (1, -1), (-1, 1), (-1, -1)]:
        label = share * own + (1 - share) * partner
        says_plus = ndtr((problem.separation * label * coef[:, 0] + intercept) / spread)
        risk += weights @ ((1 + label) / 2 - label * says_plus) / 4
    return risk


def _symmetric_beta_nodes(shape: float) -> tuple[FloatArray, FloatArray]:
    """Return the Gauss-Jacobi rule for Beta(shape, shape), stretched to [-1, 1]."""
    nodes, weights = roots_jacobi(_N_NODES, shape - 1, shape - 1)
    return nodes, weights / weights.sum()
