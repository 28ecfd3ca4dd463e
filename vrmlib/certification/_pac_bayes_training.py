"""Training a linear classifier on a PAC-Bayes bound, for `PACBayesClassifier` and the margin bound.

The rows to fit on fix the features, the Gaussian priors and Catoni's slope. The rows of the bound
then move the Gaussian posterior to the lowest bound. A *signed row* is a row's features times its
label, +1 or -1, so that its product with the weights is its margin.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit, log_expit, logit, ndtr
from sklearn.model_selection import KFold

from vrmlib._checks import FloatArray
from vrmlib.bounds import kl_inverse
from vrmlib.certification._split import HoldoutSplit

# From a vicinity as wide as the data to one that hardly matters. The bound pays log 8 to choose.
PRIOR_LENGTHS = 2.0 ** np.arange(8)

# Maps the posterior's mean and the prior's mean to a bound and its gradient in the former.
Objective = Callable[[FloatArray, FloatArray], tuple[float, FloatArray]]


@dataclass(frozen=True, eq=False)
class FeatureMap:
    """Standardise each feature and append a constant 1."""

    center: FloatArray
    factor: FloatArray

    @classmethod
    def fit(cls, X: FloatArray) -> "FeatureMap":
        """Learn the map. A constant feature has no scale, so it is switched off."""
        span = np.ptp(X, axis=0)
        varies = span > 0
        factor = np.zeros(X.shape[1])
        # Dividing by the span first keeps the squares of extreme units within a float.
        factor[varies] = 1 / span[varies] / (X[:, varies] / span[varies]).std(axis=0)
        return cls(X.mean(axis=0), factor)

    def __call__(self, X: FloatArray) -> FloatArray:
        return np.column_stack([(X - self.center) * self.factor, np.ones(len(X))])

    def to_raw_units(self, weights: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Return the ``coef_`` and ``intercept_`` that give the same scores on raw rows."""
        coef = (weights[:-1] * self.factor)[None, :]
        return coef, weights[-1] - coef @ self.center


def as_signs(y: NDArray[Any], classes: NDArray[Any]) -> FloatArray:
    """Return +1 for the second of two classes, and -1 for the first."""
    return np.where(y == classes[1], 1.0, -1.0)


def unit_rows(features: FloatArray) -> FloatArray:
    """Scale rows to length 1: the score of weights drawn from N(w, I) then has variance 1."""
    shrunk = features / np.abs(features).max(axis=1, keepdims=True)
    return shrunk / np.linalg.norm(shrunk, axis=1, keepdims=True)


def fit_direction(features: FloatArray, signs: FloatArray) -> FloatArray:
    """Return the weights of a logistic regression, intercept last, at length 1."""
    if np.ptp(signs) == 0:
        return np.append(np.zeros(features.shape[1] - 1), signs[0])
    signed_rows = signs[:, None] * features
    n = len(signs)

    def objective(weights: FloatArray) -> tuple[float, FloatArray]:
        margins = signed_rows @ weights
        penalised = np.append(weights[:-1], 0)
        value = penalised @ penalised / 2 - log_expit(margins).sum()
        gradient = penalised - expit(-margins) @ signed_rows
        return value / n, gradient / n

    # LogisticRegression's objective and tolerances. On a few hundred rows its own checks take
    # most of its time, and one certificate needs six fits.
    options = {"maxiter": 1000, "maxls": 50, "gtol": 1e-4, "ftol": 64 * np.finfo(float).eps}
    start = np.zeros(features.shape[1])
    weights = minimize(objective, start, jac=True, method="L-BFGS-B", options=options).x
    return weights / (np.linalg.norm(weights) or 1.0)


def guess_slope(features: FloatArray, signs: FloatArray, budget: float) -> float:
    """Return the slope that is best if the bound's rows show the cross-validated error."""
    n_errors = 0
    for train, test in KFold(5).split(features):
        scores = features[test] @ fit_direction(features[train], signs[train])
        n_errors += int(np.count_nonzero(signs[test] * scores <= 0))
    # Laplace's rule keeps the guess off zero, where the best slope is infinite.
    return _best_slope((n_errors + 1) / (len(signs) + 2), budget)


def _best_slope(q: float, budget: float) -> float:
    """Return the slope at which Catoni's bound touches the inverse of kl, kept finite."""
    q = min(max(q, 1e-12), 1 - 1e-6)
    p = min(kl_inverse(q, budget), math.nextafter(1, 0))
    return max(float(logit(p) - logit(q)), 1e-12)


def gibbs_error(
    weights: FloatArray, signed_rows: FloatArray, row_weights: FloatArray, shift: float = 0.0
) -> tuple[float, FloatArray]:
    """Return the mean of Phi(shift - margin) over signed rows of length 1, and its gradient."""
    margins = signed_rows @ weights - shift
    density = np.exp(-(margins**2) / 2) / math.sqrt(2 * math.pi)
    error = min(1.0, float(row_weights @ ndtr(-margins)))
    return error, -(row_weights * density) @ signed_rows


def confidence_cost(n_samples: int, n_priors: int, slope: float | None, delta: float) -> float:
    """Return the nats that R9 adds to the divergence."""
    moment = 2 * math.sqrt(n_samples) if slope is None else 1
    return math.log(n_priors * moment) - math.log(delta)


def _risk_limit(q: float, budget: float, slope: float | None) -> tuple[float, float, float]:
    """Return R9's limit, uncapped, and its derivatives in q and in the budget.

    The inverse of kl is the least of Catoni's bounds, so it shares the derivatives of the best.
    """
    slope = _best_slope(q, budget) if slope is None else slope
    rest = math.exp(-slope * q - budget)
    scale = -math.expm1(-slope)
    return (1 - rest) / scale, slope * rest / scale, rest / scale


def bound_objective(
    signed_rows: FloatArray,
    split: HoldoutSplit,
    cost: float,
    slope: float | None,
    shift: float = 0.0,
) -> Objective:
    """Return R9 as a function of the weights. ``cost`` is what it adds to the divergence."""
    n, row_weights = split.n_units, split.row_weights

    def objective(weights: FloatArray, prior: FloatArray) -> tuple[float, FloatArray]:
        q, gradient = gibbs_error(weights, signed_rows, row_weights, shift)
        move = weights - prior
        budget = (float(move @ move) / 2 + cost) / n
        limit, d_q, d_budget = _risk_limit(q, budget, slope)
        return limit, d_q * gradient + d_budget * move / n

    return objective


def fit_posterior(objective: Objective, priors: FloatArray) -> tuple[FloatArray, float]:
    """Descend from each prior; return the best weights, and their divergence from that prior.

    The bound holds for all weights at once, so a local minimum is as valid as the global one.
    """
    options = {"maxiter": 200, "ftol": 1e-10, "gtol": 1e-8}
    runs = [
        minimize(objective, prior, args=(prior,), jac=True, method="L-BFGS-B", options=options)
        for prior in priors
    ]
    best = int(np.argmin([run.fun for run in runs]))
    weights = runs[best].x
    return weights, float(np.sum((weights - priors[best]) ** 2) / 2)
