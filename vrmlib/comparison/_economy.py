"""How a comparison saves time on a slow model, whose fits are nearly all spent on tuning.

Tuning only ranks settings and widths, and a lighter model ranks them much as the real one does.
Every score that `compare` shows comes from the real model.
"""

import math
from dataclasses import replace

import numpy as np
from sklearn.base import BaseEstimator, clone

from vrmlib._input.models import final_model
from vrmlib._setup.resolve import Setup
from vrmlib.comparison._default_grids import (
    BOOSTING,
    FORESTS,
    HIST_BOOSTING,
    NETWORKS,
    Params,
    fits_fast,
)
from vrmlib.comparison._model_grid import ModelGrid
from vrmlib.comparison._splits import Split

# A lighter model has one in so many of the draws, trees, bins or iterations.
_THINNING = 3
# Below these, a fit is cheap already, or too unlike the real one.
_MIN_DRAWS = 2
_MIN_POINTS = 1500
_MIN_SIZE = 30
_MAX_LEARNING_RATE = 0.1

# Beyond these many rows one round of folds is precise enough for what a second would cost.
_MAX_ROWS_TO_REPEAT_FAST = 10_000
_MAX_ROWS_TO_REPEAT_SLOW = 4000
_MAX_ROWS_TO_REPEAT_SLOW_QUICKLY = 2000

# The curves of a slow model take as many splits as hold so many test rows, and at least two.
_ROWS_FOR_CURVES = 200
_MIN_CURVE_SPLITS = 2


def lighter_grid(grid: ModelGrid, n_rows: int) -> ModelGrid:
    """Return the models to tune on. Those of a user's own grid differ only in their draws."""
    fewer = max(math.ceil(grid.n_draws / _THINNING), _MIN_DRAWS, _MIN_POINTS // n_rows)
    n_draws = min(grid.n_draws, fewer)
    changes = _lighter_params(grid.models[0]) if grid.own_params else {}
    if n_draws == grid.n_draws and not changes:
        return grid
    models = [clone(model).set_params(**changes) for model in grid.models]
    return replace(grid, models=models, n_draws=n_draws)


def _lighter_params(estimator: BaseEstimator) -> Params:
    """Return the settings that make a forest, a booster or a network quicker to fit."""
    prefix, model = final_model(estimator)
    changes: Params = {}
    if isinstance(model, FORESTS):
        changes["n_estimators"] = _thinned(model.n_estimators)
    elif isinstance(model, NETWORKS) and model.solver == "lbfgs":
        changes["max_iter"] = _thinned(model.max_iter)
    elif isinstance(model, BOOSTING + HIST_BOOSTING) and model.learning_rate <= _MAX_LEARNING_RATE:
        name = "n_estimators" if isinstance(model, BOOSTING) else "max_iter"
        n_rounds = getattr(model, name)
        changes[name] = _thinned(n_rounds)
        # With longer steps, fewer rounds go as far.
        changes["learning_rate"] = model.learning_rate * n_rounds / changes[name]
    # Each category needs a bin. None reaches a booster that names none and has no steps of its own.
    if isinstance(estimator, HIST_BOOSTING) and isinstance(model.categorical_features, str | None):
        changes["max_bins"] = _thinned(model.max_bins)
    return {prefix + name: value for name, value in changes.items()}


def _thinned(size: int) -> int:
    return min(size, max(size // _THINNING, _MIN_SIZE))


def count_rounds(setup: Setup) -> int:
    """Return how many rounds of the default folds are worth their time."""
    if fits_fast(setup.model, setup.n_classes):
        n_rounds, max_rows = 2 if setup.quick else 3, _MAX_ROWS_TO_REPEAT_FAST
    elif setup.quick:
        n_rounds, max_rows = 2, _MAX_ROWS_TO_REPEAT_SLOW_QUICKLY
    else:
        n_rounds, max_rows = 2, _MAX_ROWS_TO_REPEAT_SLOW
    return n_rounds if setup.n_rows <= max_rows else 1


def count_curve_splits(splits: list[Split]) -> int:
    """Return how many of the last splits test every width. In time order they know the most."""
    n_tested = np.cumsum([len(split.test) for split in reversed(splits)])
    enough = int(np.searchsorted(n_tested, _ROWS_FOR_CURVES)) + 1
    return min(max(enough, _MIN_CURVE_SPLITS), len(splits))
