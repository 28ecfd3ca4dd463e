"""phi by sampling: from Sobol points with a standard error, or from independent draws."""

import math
from collections.abc import Sequence

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import gen_batches

from vrmlib._checks import FloatArray, Loss, Targets
from vrmlib._input.tables import Matrix, MatrixLike, row_width, take_rows
from vrmlib.risk._losses import point_losses
from vrmlib.vicinities import Draws, Vicinity

_CELLS_AT_ONCE = 2**21
# A kernel model or a network needs thousands of cells for each point that it predicts.
_PREDICTIONS_AT_ONCE = 2**14
# The standard error pools the replicates of all rows, so only few rows need more than two.
_MIN_DEGREES_OF_FREEDOM = 16


def sampled_phi(
    models: Sequence[BaseEstimator],
    X: Matrix,
    y: Targets,
    vicinity: Vicinity,
    loss: Loss,
    n_draws: int,
    rng: np.random.Generator,
) -> tuple[FloatArray, FloatArray]:
    """Return each model's unbiased estimate of phi at each row, and its mean's standard error.

    A row's Sobol points are not independent, so their scatter says nothing about the error.
    The draws are therefore split into independent replicates, and the error comes from those.
    """
    n_rows = X.shape[0]
    points_at_once = max(1, _CELLS_AT_ONCE // (row_width(X) + 8))
    n_replicates = _count_replicates(n_rows, n_draws, points_at_once)
    draws_each = math.ceil(n_draws / n_replicates)
    rows_at_once = points_at_once // draws_each
    mean = np.zeros((len(models), n_rows))
    squares = np.zeros_like(mean)
    for count in range(1, n_replicates + 1):
        replicate = np.empty_like(mean)
        for rows in gen_batches(n_rows, rows_at_once):
            draws = vicinity.sample(take_rows(X, rows), y[rows], draws_each, rng, sobol=True)
            # Dividing by the summed weights keeps a constant loss exactly constant.
            totals = np.bincount(draws.origin, draws.weight)
            for phi, model in zip(replicate, models, strict=True):
                losses = _losses_in_batches(model, draws, loss)
                phi[rows] = np.bincount(draws.origin, draws.weight * losses) / totals
        # Welford's update.
        change = replicate - mean
        mean += change / count
        squares += change * (replicate - mean)
    if n_replicates == 1:
        return mean, np.full(len(models), np.nan)
    stderr = np.sqrt(squares.sum(axis=1) / (n_replicates * (n_replicates - 1))) / n_rows
    # Replicates of an error count often agree by chance, so allow for at least one draw.
    resolution = 1 / (n_rows * n_replicates * draws_each) if loss == "zero_one" else 0.0
    return mean, np.maximum(stderr, resolution)


def independent_phi(
    models: Sequence[BaseEstimator],
    X: MatrixLike,
    y: np.ndarray,
    vicinity: Vicinity,
    loss: Loss,
    n_draws: int,
    rng: np.random.Generator,
) -> FloatArray:
    """Return each model's phi at each row from plain random draws, all of which are made at once.

    It is noisier than `sampled_phi`, but keeps the rows independent, as a certificate needs.
    """
    draws = vicinity.sample(X, y, n_draws, rng)
    losses = [point_losses(model, draws.X, draws.y, loss) for model in models]
    return np.array([np.bincount(draws.origin, draws.weight * each) for each in losses])


def _losses_in_batches(model: BaseEstimator, draws: Draws, loss: Loss) -> FloatArray:
    losses = [
        point_losses(model, take_rows(draws.X, rows), draws.y[rows], loss)
        for rows in gen_batches(len(draws.y), _PREDICTIONS_AT_ONCE)
    ]
    return np.concatenate(losses)


def _count_replicates(n_rows: int, n_draws: int, points_at_once: int) -> int:
    """Return enough replicates for a standard error, and for one row's draws to fit in memory."""
    count = 2
    while n_rows * (count - 1) < _MIN_DEGREES_OF_FREEDOM - 1 or n_draws > count * points_at_once:
        count *= 2
    return min(count, n_draws)
