"""What will be fitted and how it is scored, settled before the first fit."""

import math
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from sklearn.base import clone

from vrmlib._checks import IntArray
from vrmlib._input.tables import as_floats
from vrmlib._setup.candidates import Candidates, all_vicinities, confine_candidates
from vrmlib._setup.resolve import Setup
from vrmlib.comparison._default_grids import ParamGrid, Params, fits_fast
from vrmlib.comparison._economy import lighter_grid
from vrmlib.comparison._fold import Fold
from vrmlib.comparison._model_grid import ModelGrid, can_fit, make_model_grid
from vrmlib.comparison._scoring import Scoring
from vrmlib.comparison._splits import Split, Splitter
from vrmlib.comparison._stateless_steps import memories
from vrmlib.vicinities import acts_on_features, may_read_column_names

# A fit on this many rows shows whether a model needs the names of the columns.
_ROWS_FOR_A_TRIAL_FIT = 500


@dataclass(frozen=True, eq=False)
class Plan:
    """All that a worker needs to tune and test on one split.

    ``candidates`` are those of the setup, confined to the columns that may move, at the positions
    that those have after the grid's preprocessing. If the model ``is_slow``, ``tuning_grid`` has
    lighter models than ``grid``, at the same settings.
    """

    setup: Setup
    grid: ModelGrid
    tuning_grid: ModelGrid
    is_slow: bool
    candidates: Candidates
    scoring: Scoring
    splitter: Splitter

    @property
    def tunes_lighter(self) -> bool:
        return self.tuning_grid is not self.grid


def make_plan(
    setup: Setup,
    param_grid: Params | ParamGrid | None,
    scoring: Scoring,
    splitter: Splitter,
    splits: list[Split],
    *,
    split_seeds: list[int],
    model_seed: int,
    n_draws: int,
) -> Plan:
    """Return the plan for these outer splits."""
    if setup.task == "regression" and np.ptp(setup.y) == 0:
        raise ValueError("For regression, y must hold finite numbers that are not all equal.")
    inner_training_sizes = [
        len(inner.train)
        for split, seed in zip(splits, split_seeds, strict=True)
        for inner in splitter.inner_splits(split.train, seed)
    ]
    grid = make_model_grid(
        setup,
        param_grid,
        train=splits[0].train,
        min_training_rows=min(inner_training_sizes),
        n_draws=n_draws,
        use_fast_solvers=not scoring.needs_real_models,
        seed=model_seed,
    )
    _settle_memories(setup, grid, model_seed)
    columns = setup.columns
    if grid.has_preprocessor:
        columns = columns.after_preprocessor()
    is_slow = not fits_fast(setup.model, setup.n_classes)
    return Plan(
        setup=setup,
        grid=grid,
        tuning_grid=lighter_grid(grid, setup.n_rows) if is_slow else grid,
        is_slow=is_slow,
        candidates=confine_candidates(setup.candidates, columns),
        scoring=scoring,
        splitter=splitter,
    )


def _settle_memories(setup: Setup, grid: ModelGrid, seed: int) -> None:
    """Send all the real rows through each step that needs no fit, once for all the splits."""
    if not memories(grid.estimators):
        return
    fold = Fold.of_all_rows(setup, grid.preprocessing, seed)
    for memory in memories(dict(grid.preprocessing).values()):
        memory.settle()
    for setting, model in enumerate(grid.models):
        if not all(memory.is_settled for memory in memories([model])):
            fold.fit(grid, setting, None)
            for memory in memories([model]):
                memory.settle()


def default_n_draws(setup: Setup) -> int:
    """Return the draws for each row, which matter less the more rows there are."""
    if setup.has_layout:
        # A new view of an image or a series tells a model more than a new draw of noise does.
        in_all, fewest, most = (2400, 4, 8) if setup.quick else (6000, 4, 12)
    else:
        in_all, fewest, most = (2000, 2, 8) if setup.quick else (8000, 4, 8)
    return int(np.clip(in_all // setup.n_rows, fewest, most))


def perturbed_columns(setup: Setup) -> tuple[object, ...]:
    """Return the names of the columns that may move. Raise if a vicinity does not suit the data."""
    has_gaussian = any(vicinity.is_gaussian for vicinity in all_vicinities(setup.candidates))
    if setup.x_std is not None and not has_gaussian:
        raise ValueError("x_std widens the Gaussian vicinity, so vicinities must include one.")
    names = setup.columns.names
    positions: set[int] = set()
    for vicinity in all_vicinities(confine_candidates(setup.candidates, setup.columns)):
        if not (vicinity.is_dirac or acts_on_features(vicinity, setup.X)):
            fitted = clone(vicinity).fit(setup.X, setup.y, task=setup.task)
            positions.update(getattr(fitted, "columns_", range(len(names))))
    if setup.x_std is not None:
        positions.update(np.flatnonzero(setup.x_std.any(axis=0)))
    return tuple(names[position] for position in sorted(positions))


def as_array_if_possible(setup: Setup, scoring: Scoring, train: IntArray) -> Setup:
    """Turn a frame of numbers into an array, which is far faster, unless anything needs names."""
    is_numeric = len(setup.columns.numeric) == len(setup.columns.names)
    if not (isinstance(setup.X, pd.DataFrame) and is_numeric):
        return setup
    if scoring.needs_real_models or any(
        map(may_read_column_names, all_vicinities(setup.candidates))
    ):
        return setup
    X = as_floats(setup.X)
    if not setup.has_named_model:
        some = train[:: math.ceil(len(train) / _ROWS_FOR_A_TRIAL_FIT)]
        X_some = np.nan_to_num(X[some])
        if not can_fit(setup.model, X_some, setup.y[some], X_some[:1]):
            return setup
    return replace(setup, X=X)
