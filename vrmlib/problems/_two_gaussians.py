"""Two Gaussian classes, on which every linear classifier's risk has a closed form."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, roots_jacobi
from sklearn.base import BaseEstimator, clone

from vrmlib._checks import (
    FloatArray,
    IntArray,
    Loss,
    Seed,
    as_generator,
    check_count,
    check_non_negative,
)
from vrmlib._moments import NORMAL, Moments
from vrmlib.problems._table_population import TablePopulation
from vrmlib.vicinities import Vicinity, check_vicinity, get_moments

_POINTS_PER_DRAW = 1024
_N_NODES = 96


@dataclass(frozen=True)
class TwoGaussians:
    """Labels +1 and -1 with equal odds, and unit Gaussian noise around each class's mean.

    The mean is the label times ``separation`` in the first feature and 0 in the others. Risks
    use the 0-1 loss. ``sigma`` is always the width of ``Gaussian(sigma, relative_to=None)``.

    Parameters
    ----------
    n_features : int, default=1
        The dimension.
    separation : float, default=1.0
        The distance from either class's mean to the origin.

    Examples
    --------
    >>> from vrmlib.problems import TwoGaussians
    >>> problem = TwoGaussians()
    >>> round(float(problem.threshold_risk(0.0) - problem.threshold_risk(0.0, sigma=1.0)), 4)
    -0.0811
    """

    n_features: int = 1
    separation: float = 1.0

    def __post_init__(self) -> None:
        check_count("n_features", self.n_features)
        check_non_negative("separation", self.separation)

    @property
    def bayes_risk(self) -> float:
        """The lowest risk of any classifier."""
        return float(ndtr(-self.separation))

    def sample(self, n: int, random_state: Seed = None) -> tuple[FloatArray, IntArray]:
        """Return ``n`` independent rows and their labels."""
        rng = as_generator(random_state)
        y = 2 * rng.integers(2, size=check_count("n", n)) - 1
        X = rng.standard_normal((n, self.n_features))
        X[:, 0] += self.separation * y
        return X, y

    def risk(self, coef: ArrayLike, intercept: ArrayLike, sigma: float = 0.0) -> Any:
        """Return the risk of ``sign(coef @ x + intercept)``, or the mean of its phi if sigma > 0.

        The last axis of ``coef`` holds the features, and any others list classifiers.
        """
        coef = np.atleast_1d(np.asarray(coef, dtype=float))
        intercept = np.asarray(intercept)
        if coef.shape[-1] != self.n_features:
            raise ValueError(f"coef has {coef.shape[-1]} features; expected {self.n_features}.")
        length = np.linalg.norm(coef, axis=-1)
        spread = np.where(length > 0, length, 1) * np.hypot(1, check_non_negative("sigma", sigma))
        shift = self.separation * coef[..., 0]
        return (ndtr(-(shift + intercept) / spread) + ndtr((intercept - shift) / spread)) / 2

    def threshold_risk(self, thresholds: ArrayLike, sigma: float = 0.0) -> Any:
        """Return `risk` for the classifiers ``sign(x[0] - threshold)``."""
        return self.risk(np.eye(1, self.n_features)[0], -np.asarray(thresholds, float), sigma)

    def threshold_phi(
        self, thresholds: ArrayLike, X: ArrayLike, y: ArrayLike, sigma: float = 0.0
    ) -> FloatArray:
        """Return phi for each threshold (rows) at each point (columns); the loss if sigma is 0."""
        offsets = np.asarray(X)[:, 0] - np.atleast_1d(thresholds)[:, None]
        if check_non_negative("sigma", sigma) == 0:
            return ((offsets > 0) != (np.asarray(y) > 0)).astype(np.float64)
        return ndtr(-np.asarray(y) * offsets / sigma)

    def smoothed_risk(
        self, coef: ArrayLike, intercept: ArrayLike, vicinity: Vicinity
    ) -> FloatArray:
        """Return the mean of phi for each row of ``coef``, with mixup's partners drawn afresh.

        The vicinity is `Mixup`, or `Gaussian` or `UniformBall` with ``relative_to=None``.
        """
        coef = np.atleast_2d(np.asarray(coef, float))
        intercept = np.atleast_1d(intercept)
        # Fitting checks the vicinity's parameters.
        X, y = self.sample(10, random_state=0)
        moments = get_moments(clone(vicinity).fit(X, y), X, y)
        if vicinity.is_dirac:
            return self.risk(coef, intercept)
        if moments is None or not _is_isotropic(moments, vicinity):
            raise ValueError(
                "On TwoGaussians the exact risk needs Mixup, or Gaussian or UniformBall with "
                "relative_to=None, on all columns. For others use "
                "TablePopulation(*problem.sample(n))."
            )
        if moments.mixing is not None:
            return _mixup_risk(self, coef, intercept, moments.mixing.alpha)
        std = np.sqrt(moments.shapes[0, 0])
        if moments.law == NORMAL:
            return self.risk(coef, intercept, std)
        assert moments.law is not None
        offsets, weights = _symmetric_beta_nodes(moments.law)
        radius = std * np.sqrt(2 * moments.law + 1)
        shifts = radius * np.outer(offsets, np.linalg.norm(coef, axis=1))
        return weights @ self.risk(coef, intercept + shifts)

    def model_risks(
        self,
        models: Sequence[BaseEstimator],
        vicinity: Vicinity,
        loss: Loss = "zero_one",
        *,
        n_draws: int = 256,
        random_state: Seed = None,
    ) -> tuple[FloatArray, FloatArray]:
        """Return each fitted linear classifier's true risk, and the true mean of its phi.

        Where `smoothed_risk` has no closed form, the difference of the two is estimated on
        ``1024 * n_draws`` points, with one draw each.
        """
        check_vicinity(vicinity)
        check_count("n_draws", n_draws)
        if loss != "zero_one" or not all(_is_linear_in_signs(model) for model in models):
            raise ValueError(
                "On TwoGaussians the exact risk needs the 0-1 loss and a linear classifier fitted "
                "to the labels -1 and 1. For others use TablePopulation(*problem.sample(n))."
            )
        coef = np.vstack([model.coef_ for model in models])
        intercept = np.hstack([np.ravel(model.intercept_) for model in models])
        exact = self.risk(coef, intercept)
        # A vicinity with no closed form is refused here, and so is one with bad parameters, which
        # sampling then reports.
        with contextlib.suppress(ValueError):
            return exact, self.smoothed_risk(coef, intercept, vicinity)
        rng = as_generator(random_state)
        table = TablePopulation(*self.sample(_POINTS_PER_DRAW * n_draws, rng))
        on_table, smoothed = table.model_risks(models, vicinity, loss, n_draws=1, random_state=rng)
        return exact, exact - (on_table - smoothed)


def _is_linear_in_signs(model: BaseEstimator) -> bool:
    return hasattr(model, "coef_") and list(getattr(model, "classes_", [])) == [-1, 1]


def _is_isotropic(moments: Moments, vicinity: Vicinity) -> bool:
    """Whether every row and every direction is treated the same, in a way that is known."""
    if moments.mixing is not None:
        return len(moments.mixing.columns) == moments.shapes.shape[1]
    is_fixed = moments.is_shared and not vicinity.learns_from_data
    return moments.law is not None and is_fixed and np.ptp(moments.shapes) == 0


def _mixup_risk(
    problem: TwoGaussians, coef: FloatArray, intercept: FloatArray, alpha: float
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
