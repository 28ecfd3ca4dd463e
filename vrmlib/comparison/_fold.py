"""One split of the rows, on which models are fitted and scored."""

import math
import warnings
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, clone
from sklearn.pipeline import Pipeline

from vrmlib._checks import FloatArray, IntArray, Targets
from vrmlib._input.labels import accepting_labels
from vrmlib._input.learners import takes_soft_labels, undo_small_moves
from vrmlib._input.models import Steps
from vrmlib._input.tables import Matrix, as_table, row_width, take_rows
from vrmlib._progress import count_fit
from vrmlib._setup.resolve import Setup
from vrmlib.comparison._fast_solvers import FastSolver, has_fast_solver
from vrmlib.comparison._inference import Score
from vrmlib.comparison._linear_models import is_plain_logistic, needs_no_draws
from vrmlib.comparison._model_grid import ModelGrid
from vrmlib.comparison._scoring import Scoring
from vrmlib.comparison._splits import Split, Splitter
from vrmlib.vicinities import (
    Gaussian,
    Vicinity,
    acts_on_features,
    get_moments,
    has_partners,
    sample_for_training,
)

T = TypeVar("T")

# If its draws, or their distances, have more values, a fold keeps the draws of only two vicinities.
_MAX_CACHED_VALUES = 1_000_000
_JACKKNIFE_BLOCKS = 6
_ETA_ROWS = 1000
_ETA_DRAWS = 4


class HeldOutRows(NamedTuple):
    """The test rows with any input noise, before and after the preprocessing."""

    X_raw: Matrix
    X: Matrix
    y: Targets


class Fold:
    """Training and test rows, with the preprocessing fitted on the former.

    All models, settings and scores share the rows, the draws and the noise on the test rows.
    The scores of an inner fold are never shown, so it may use a logistic solver of our own.
    """

    def __init__(
        self, setup: Setup, preprocessing: Steps, split: Split, seed: int, *, is_inner: bool = False
    ) -> None:
        self.setup, self.seed, self.is_inner = setup, seed, is_inner
        self.train, self.test = split
        self.y_train, self.y_test = setup.y[self.train], setup.y[self.test]
        self.preprocessing = [(name, clone(step)) for name, step in preprocessing]
        self.X_train = take_rows(setup.X, self.train)
        for _, step in self.preprocessing:
            self.X_train = as_table(step.fit_transform(self.X_train, self.y_train))
        self.x_std = None if setup.x_std is None else self._preprocess_errors(setup.x_std)
        self._held_out: dict[tuple[float, int], HeldOutRows] = {}
        self._cache: dict[Vicinity | None, dict[Hashable, Any]] = {}

    @classmethod
    def of_all_rows(cls, setup: Setup, preprocessing: Steps, seed: int) -> Self:
        """Return the fold that trains on every row."""
        rows = np.arange(setup.n_rows)
        return cls(setup, preprocessing, Split(train=rows, test=rows[:0]), seed)

    def fit(self, grid: ModelGrid, setting: int, vicinity: Vicinity | None) -> BaseEstimator:
        """Return the model that a user would get, fitted on the preprocessed rows."""
        model = accepting_labels(grid.build(setting, vicinity, self.seed), self.y_train)
        if vicinity is not None and vicinity.is_gaussian:
            return model.fit(self.X_train, self.y_train, x_std=self.x_std)
        return model.fit(self.X_train, self.y_train)

    def fit_to_score(
        self, grid: ModelGrid, setting: int, vicinity: Vicinity | None
    ) -> BaseEstimator:
        """Return a model that predicts as that of `fit` does, by the fastest means."""

        def fit() -> BaseEstimator:
            model = self._fit_fast(grid, setting, vicinity)
            count_fit(grid.work(len(self.train), on_draws=vicinity is not None))
            return model

        n_points = len(self.train) * grid.n_draws
        if n_points * max(n_points, row_width(self.X_train)) > _MAX_CACHED_VALUES:
            self._trim_cache(vicinity)
            return fit()
        return self._cached(vicinity, (grid, setting), fit)

    def with_preprocessing(self, model: BaseEstimator) -> BaseEstimator:
        """Return the fitted model as one that takes raw rows."""
        if not self.preprocessing:
            return model
        return Pipeline([*self.preprocessing, ("model", model)])

    def score(self, model: BaseEstimator, scoring: Scoring) -> float:
        """Return the score on the test rows, or NaN where a missing class leaves it undefined."""
        return float(np.mean(self._call_scorer(model, scoring)))

    def score_by_block(self, model: BaseEstimator, scoring: Scoring, splitter: Splitter) -> Score:
        """Return the score, with the effect on it of each independent block of test rows."""
        scores = self._call_scorer(model, scoring)
        value = float(np.mean(scores))
        is_per_row = np.ndim(scores) > 0
        blocks = splitter.blocks(self.test, at_most=None if is_per_row else _JACKKNIFE_BLOCKS)
        blocks = np.repeat(blocks, scoring.n_noisy_copies)
        shares = np.bincount(blocks) / len(blocks)
        if is_per_row:
            return Score(value, shares, np.bincount(blocks, scores - value) / len(blocks))

        # The jackknife: score again without each block.
        without = np.full(len(shares), value)
        if math.isfinite(value):
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # The user did not ask for these subsets.
                for block in np.flatnonzero(shares < 1):
                    others = np.flatnonzero(blocks != block)
                    without[block] = self._call_scorer(model, scoring, others)
        return Score(value, shares, (1 - shares) * (value - without))

    def eta(self, model: BaseEstimator, vicinity: Vicinity, scoring: Scoring) -> float:
        """Return the held-out risk less the held-out vicinal risk.

        The loss is minus each row's score. The result is NaN if the scorer gives rows none, or if
        the vicinity acts on features that each model makes for itself.
        """
        if acts_on_features(vicinity, self.X_train):
            return math.nan
        held_out = self._held_out_rows(scoring)
        some = slice(None, None, math.ceil(len(held_out.y) / _ETA_ROWS))
        X, y = take_rows(held_out.X, some), held_out.y[some]
        draws = self._cached(
            vicinity,
            ("test draws", scoring.input_noise, scoring.n_noisy_copies),
            lambda: self._fitted(vicinity).sample(X, y, _ETA_DRAWS, self.seed),
        )
        on_draws = scoring.scorer(model, draws.X, draws.y)
        if np.ndim(on_draws) == 0:
            return math.nan
        on_rows = scoring.scorer(model, X, y)
        return float(np.average(on_draws, weights=draws.weight) - np.mean(on_rows))

    def _preprocess_errors(self, x_std: FloatArray) -> FloatArray:
        """Return the training rows' measurement errors, in the columns and units of `X_train`."""
        steps = dict(self.preprocessing)
        x_std = x_std[self.train]
        if "prepare" in steps:
            numeric = self.setup.columns.numeric
            n_encoded = self.X_train.shape[1] - len(numeric)
            x_std = np.pad(x_std[:, numeric], [(0, 0), (0, n_encoded)])
        if "scale" in steps:
            x_std = x_std / steps["scale"].scale_
        return x_std

    def _held_out_rows(self, scoring: Scoring) -> HeldOutRows:
        sigma, n_copies = scoring.input_noise, scoring.n_noisy_copies
        if (sigma, n_copies) not in self._held_out:
            X_raw = take_rows(self.setup.X, self.test)
            if sigma:
                noise = Gaussian(sigma, columns=self.setup.columns.continuous)
                noise.fit(take_rows(self.setup.X, self.train))
                X_raw = noise.sample(X_raw, n_draws=n_copies, random_state=self.seed + 1).X
            X = X_raw
            for _, step in self.preprocessing:
                X = as_table(step.transform(X))
            y = np.repeat(self.y_test, n_copies)
            self._held_out[sigma, n_copies] = HeldOutRows(X_raw, X, y)
        return self._held_out[sigma, n_copies]

    def _call_scorer(
        self, model: BaseEstimator, scoring: Scoring, subset: IntArray | None = None
    ) -> Any:
        X_raw, X, y = self._held_out_rows(scoring)
        if scoring.needs_real_models:
            model, X = self.with_preprocessing(model), X_raw
        if subset is not None:
            X, y = take_rows(X, subset), y[subset]
        try:
            return scoring.scorer(model, X, y)
        except ValueError:
            if len(set(y)) < self.setup.n_classes:
                return math.nan
            raise

    def _fit_fast(self, grid: ModelGrid, setting: int, vicinity: Vicinity | None) -> BaseEstimator:
        if vicinity is not None and vicinity.is_gaussian and self.x_std is not None:
            return self.fit(grid, setting, vicinity)

        if vicinity is None or vicinity.is_dirac:
            model = grid.models[setting]
            if self._has_fast_solver(grid, model, n_draws=1):
                return self._cached(None, "solver", self._solver_on_rows).fit(model)
            return self.fit(grid, setting, vicinity)

        model = grid.models_for_draws[setting]
        if not self._has_fast_solver(grid, model, grid.n_draws):
            return self.fit(grid, setting, vicinity)
        if not (is_plain_logistic(model) and needs_no_draws(vicinity)):
            return self._solver_on_draws(grid, setting, vicinity).fit(model)
        sigma = self._cached(vicinity, "sigma", lambda: self._isotropic_sigma(vicinity))
        if sigma > 0:
            return self._solver_on_rows().fit_logistic_under_noise(model, sigma)
        return self.fit(grid, setting, vicinity)

    def _has_fast_solver(self, grid: ModelGrid, model: BaseEstimator, n_draws: int) -> bool:
        if not (grid.use_fast_solvers and grid.is_well_scaled):
            return False
        if sparse.issparse(self.X_train) or self.X_train.ndim != 2:
            return False
        if is_plain_logistic(model) and not self.is_inner:
            return False
        n_points = len(self.train) * n_draws
        return has_fast_solver(model, n_points, self.X_train.shape[1])

    def _solver_on_rows(self) -> FastSolver:
        return FastSolver(self.X_train, self.y_train, weight=np.ones(len(self.train)))

    def _solver_on_draws(self, grid: ModelGrid, setting: int, vicinity: Vicinity) -> FastSolver:
        """Return a solver on the very draws that a wrapper would give this model."""
        model, n_points = grid.models_for_draws[setting], len(self.train) * grid.n_draws
        soft_labels = not has_partners(vicinity) or takes_soft_labels(model, n_points)
        is_tree = grid.grows_trees[setting]

        def make_solver() -> FastSolver:
            fitted = self._fitted(vicinity)
            draws = sample_for_training(
                fitted, self.X_train, self.y_train, grid.n_draws, self.seed, soft_labels=soft_labels
            )
            X = undo_small_moves(draws.X, self.X_train, draws.origin) if is_tree else draws.X
            return FastSolver(X, draws.y, draws.weight)

        return self._cached(vicinity, ("solver", grid.n_draws, soft_labels, is_tree), make_solver)

    def _isotropic_sigma(self, vicinity: Vicinity) -> float:
        """On wide rows, return the size of a Gaussian noise that is equal in all columns; or 0."""
        if not vicinity.is_gaussian or self.X_train.shape[1] <= len(self.train):
            return 0.0
        spread = get_moments(self._fitted(vicinity), self.X_train, self.y_train)
        if spread is None or not spread.is_shared or spread.shapes.ndim != 2:
            return 0.0
        varies = np.ptp(np.asarray(self.X_train), axis=0) > 0
        variances = spread.shapes[0, varies]
        if variances.size and np.allclose(variances, variances[0], atol=0):
            return math.sqrt(variances[0])
        return 0.0

    def _fitted(self, vicinity: Vicinity) -> Vicinity:
        def fit() -> Vicinity:
            return clone(vicinity).fit(self.X_train, self.y_train, task=self.setup.task)

        return self._cached(vicinity, "fitted", fit)

    def _cached(self, vicinity: Vicinity | None, key: Hashable, make: Callable[[], T]) -> T:
        entries = self._cache.setdefault(vicinity, {})
        if key not in entries:
            entries[key] = make()
        return entries[key]

    def _trim_cache(self, vicinity: Vicinity | None) -> None:
        """Keep the entries of this vicinity, and of the one that was used before it."""
        own_entries = self._cache.pop(vicinity, {})
        for older in list(self._cache)[:-1]:
            del self._cache[older]
        self._cache[vicinity] = own_entries
