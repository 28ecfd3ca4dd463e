"""The mean multinomial loss under Gaussian scores, by a fixed quasi-random rule."""

from functools import cache

import numpy as np
from scipy import linalg, special
from scipy.stats import qmc

from vrmlib._checks import FloatArray

_CELLS_AT_ONCE = 2**20
# Keeps the square root differentiable where the scores' covariance is singular.
_JITTER = 1e-10
# Up to this range of the noise, exp(score + noise) can be factored without underflow.
_MAX_FACTORED_RANGE = 300.0


@cache
def _nodes(n_nodes: int, dimensions: int) -> FloatArray:
    """Mirrored Sobol points with the exact mean and covariance of a standard Gaussian."""
    half = max(n_nodes // 2, 2 * dimensions)
    uniform = qmc.Sobol(dimensions, rng=0).random_base2((half - 1).bit_length())
    nodes = special.ndtri(uniform + 2.0**-31)
    nodes = np.vstack([nodes, -nodes])
    values, vectors = linalg.eigh(nodes.T @ nodes / len(nodes))
    return nodes @ (vectors / np.sqrt(values)) @ vectors.T


def mean_log_partition(
    scores: FloatArray, covariance: FloatArray, weight: FloatArray, n_nodes: int
) -> tuple[float, FloatArray, FloatArray]:
    """Return the weighted sum of E logsumexp(scores + noise), and its gradients in both.

    ``covariance`` is that of the noise: n x k x k, or 1 x k x k if all rows share it.
    """
    # Noise common to all scores averages out exactly. Integrating it too would only add an error
    # for the solver to exploit, so the rule works on the contrasts between the scores.
    contrasts = linalg.helmert(scores.shape[1])
    nodes = _nodes(n_nodes, len(contrasts))
    values, vectors = np.linalg.eigh(contrasts @ covariance @ contrasts.T)
    roots = np.sqrt(np.maximum(values, 0) + _JITTER)
    transposed = vectors.transpose(0, 2, 1)
    root = (vectors * roots[:, None, :]) @ transposed @ contrasts
    if len(root) == 1 and np.ptp(nodes @ root[0]) < _MAX_FACTORED_RANGE:
        total, grad_scores, grad_root = _shared_noise(scores, root[0], weight, nodes)
    else:
        total, grad_scores, grad_root = _noise_per_row(scores, root, weight, nodes)
    # The chain rule through a symmetric square root is diagonal in its eigenbasis.
    grad_root = grad_root @ contrasts.T
    rotated = transposed @ (grad_root + grad_root.transpose(0, 2, 1)) @ vectors
    rotated /= 2 * (roots[:, :, None] + roots[:, None, :])
    return total, grad_scores, contrasts.T @ vectors @ rotated @ transposed @ contrasts


def _shared_noise(
    scores: FloatArray, root: FloatArray, weight: FloatArray, nodes: FloatArray
) -> tuple[float, FloatArray, FloatArray]:
    top = scores.max(axis=1)
    noise_odds = np.exp(nodes @ root)
    odds = np.exp(scores - top[:, None])
    total = weight @ top
    grad_scores = np.empty_like(scores)
    grad_noise = np.zeros_like(noise_odds)
    for rows in _row_batches(len(scores), len(nodes)):
        partition = odds[rows] @ noise_odds.T
        total += weight[rows] @ np.log(partition).mean(axis=1)
        inverse = (weight[rows, None] / len(nodes)) / partition
        grad_scores[rows] = odds[rows] * (inverse @ noise_odds)
        grad_noise += noise_odds * (inverse.T @ odds[rows])
    return float(total), grad_scores, (nodes.T @ grad_noise)[None]


def _noise_per_row(
    scores: FloatArray, root: FloatArray, weight: FloatArray, nodes: FloatArray
) -> tuple[float, FloatArray, FloatArray]:
    roots = np.broadcast_to(root, (len(scores), *root.shape[1:]))
    total = 0.0
    grad_scores = np.empty_like(scores)
    grad_root = np.empty(roots.shape)
    for rows in _row_batches(len(scores), len(nodes) * scores.shape[1]):
        noisy = scores[rows, :, None] + roots[rows].transpose(0, 2, 1) @ nodes.T
        top = noisy.max(axis=1, keepdims=True)
        odds = np.exp(noisy - top)
        partition = odds.sum(axis=1, keepdims=True)
        total += weight[rows] @ (top + np.log(partition)).mean(axis=(1, 2))
        odds *= weight[rows, None, None] / (len(nodes) * partition)
        grad_scores[rows] = odds.sum(axis=2)
        grad_root[rows] = (odds @ nodes).transpose(0, 2, 1)
    if len(root) == 1:
        grad_root = grad_root.sum(axis=0, keepdims=True)
    return total, grad_scores, grad_root


def _row_batches(n_rows: int, cells_per_row: int) -> list[slice]:
    size = max(1, _CELLS_AT_ONCE // cells_per_row)
    return [slice(start, start + size) for start in range(0, n_rows, size)]
