"""Remark 12, on a least-squares problem where mixup's fit is known exactly."""

import numpy as np
from scipy.special import roots_jacobi

from vrmlib._checks import FloatArray, Seed
from vrmlib.claims._finding import Finding, decide
from vrmlib.claims._toy_problems import all_samples

# x is uniform on these points and y = x^2. The model is w x^power + c.
POINTS = np.array([-1.0, 0.0, 1.0])
TOLERANCE = 1e-12


def _weighted_line(feature: FloatArray, target: FloatArray, weights: FloatArray) -> FloatArray:
    """Fit a line for each row of weights. A constant feature gets slope 0."""
    feature_mean, target_mean = weights @ feature, weights @ target
    variance = weights @ feature**2 - feature_mean**2
    covariance = weights @ (feature * target) - feature_mean * target_mean
    slope = np.divide(covariance, variance, np.zeros_like(variance), where=variance > TOLERANCE)
    return np.column_stack([slope, target_mean - slope * feature_mean])


def true_risk(fits: FloatArray, power: int = 2) -> FloatArray:
    """Return the mean squared error of each (w, c)."""
    return np.mean((fits[:, :1] * POINTS**power + fits[:, 1:] - POINTS**2) ** 2, axis=1)


def mixup_fit(shares: FloatArray, alpha: float, power: int = 2) -> FloatArray:
    """Return (w, c) of least squares under the mixup distribution of each row of ``shares``."""
    # Three Gauss-Jacobi nodes are exact: the loss has degree 4 in the mixing weight.
    nodes, node_weights = roots_jacobi(3, alpha - 1, alpha - 1)
    first, second, mix = (a.ravel() for a in np.meshgrid(POINTS, POINTS, nodes, indexing="ij"))
    mix = (1 + mix) / 2
    x = mix * first + (1 - mix) * second
    y = mix * first**2 + (1 - mix) * second**2
    weights = np.einsum("si,sj,k->sijk", shares, shares, node_weights / node_weights.sum())
    return _weighted_line(x**power, y, weights.reshape(len(shares), -1))


def erm_fit(shares: FloatArray, power: int = 2) -> FloatArray:
    """Return (w, c) of least squares for each row of ``shares``, the points' frequencies."""
    return _weighted_line(POINTS**power, POINTS**2, shares)


def mixup_against_erm(alpha: float, n_samples: int, power: int = 2) -> dict[str, float]:
    """Return how often mixup loses, over every sample, and both risks as N grows without end."""
    population = np.full((1, 3), 1 / 3)
    counts, chances = all_samples(population[0], n_samples)
    shares = counts / n_samples
    excess = true_risk(mixup_fit(shares, alpha, power), power)
    excess -= true_risk(erm_fit(shares, power), power)
    return {
        "chance_that_mixup_loses": float(chances @ (excess > TOLERANCE)),
        "mixup_limit_risk": true_risk(mixup_fit(population, alpha, power), power).item(),
        "erm_limit_risk": round(true_risk(erm_fit(population, power), power).item(), 12),
    }


def check_remark_12(*, random_state: Seed = 0) -> Finding:
    """Compare mixup with ERM on every sample of 30 points, for alpha from 0.01 to 100."""
    n_samples = 30
    results = {f"alpha={a:g}": mixup_against_erm(a, n_samples) for a in (0.01, 0.2, 1.0, 100.0)}
    always_loses = all(result["chance_that_mixup_loses"] > 0.5 for result in results.values())
    typical = results["alpha=1"]
    return decide(
        "remark-12",
        {"n_samples": n_samples, **results},
        fails=always_loses,
        failure="When fitting a parabola, mixup loses at every alpha: at alpha = 1 its risk tends "
        f"to {typical['mixup_limit_risk']:.3f} and ERM's to {typical['erm_limit_risk']:g}.",
    )


CHECKS = {"remark-12": check_remark_12}
