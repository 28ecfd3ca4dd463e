"""One split of the rows, on which candidates are fitted and scored."""

import math
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from vrmlib._checks import FloatArray, IntArray
from vrmlib._input.counts import counts_labels
from vrmlib._input.labels import accepting_labels
from vrmlib._input.tables import row_width, take_rows
from vrmlib._input.ties import grows_trees, without_small_moves
from vrmlib.comparison._columns import Columns
from vrmlib.comparison._recipe import Recipe, is_plain_logistic, needs_no_draws
from vrmlib.comparison._scoring import Scorer, Scoring
from vrmlib.comparison._stand_ins import Points, has_stand_in
from vrmlib.vicinities import Gaussian, Vicinity

# A fold whose draws, or their distances, have more values than this keeps two vicinities' only.
_VALUES_TO_KEEP = 1_000_000
_ETA_ROWS = 1000
_ETA_DRAWS = 4


@dataclass(frozen=True, eq=False)
class Data:
    """The checked rows. ``n_classes`` is 0 in regression."""

    X: Any
    y: Any
    columns: Columns
    n_classes: int
    x_std: FloatArray | None = None

    @property
    def task(self) -> str:
        return "classification" if self.n_classes else "regression"


class Noise(NamedTuple):
    """Gaussian noise for the test rows, each of which is scored on ``n_copies`` noisy copies."""

    sigma: float = 0.0
    n_copies: int = 1


class Measured(NamedTuple):
    """A score, with each part's share of the test rows and its effect on that score."""

    value: float
    shares: FloatArray
    effects: FloatArray


class Fold:
    """Training and test rows behind a front fitted on the former.

    All models, settings and scores share the rows, the draws and the noise on the test rows.
    The scores of a fold that ``only_tunes`` are never shown, so it may use a solver of our own.
    """

    def __init__(
        self,
        data: Data,
        front: list[tuple[str, Any]],
        train: IntArray,
        test: IntArray,
        seed: int,
        *,
        only_tunes: bool = False,
    ) -> None:
        self.data, self.train, self.test, self.seed = data, train, test, seed
        self.only_tunes = only_tunes
        self.y_train, self.y_test = data.y[train], data.y[test]
        self.X_train = take_rows(data.X, train)
        self.lacks_a_class = len(set(self.y_test)) < data.n_classes
        self.x_std = None if data.x_std is None else data.x_std[train]
        self.front = [(name, clone(step)) for name, step in front]
        for name, step in self.front:
            self.X_train = step.fit_transform(self.X_train)
            if self.x_std is not None and name == "scale":
                self.x_std = self.x_std / step.scale_
            elif self.x_std is not None:
                encoded = self.X_train.shape[1] - len(data.columns.numeric)
                self.x_std = np.pad(self.x_std[:, data.columns.numeric], [(0, 0), (0, encoded)])
        self._test_rows: dict[Noise, tuple[Any, Any, Any]] = {}
        self._kept: dict[Vicinity | None, dict[Any, Any]] = {}

    def test_rows(self, noise: Noise) -> tuple[Any, Any, Any]:
        """Return the test rows with their noise, raw and behind the front, and their targets."""
        if noise not in self._test_rows:
            raw = take_rows(self.data.X, self.test)
            if noise.sigma:
                blur = Gaussian(noise.sigma, columns=self.data.columns.continuous)
                blur.fit(take_rows(self.data.X, self.train))
                raw = blur.sample(raw, n_draws=noise.n_copies, random_state=self.seed + 1).X
            rows = raw
            for _, step in self.front:
                rows = step.transform(rows)
            self._test_rows[noise] = raw, rows, np.repeat(self.y_test, noise.n_copies)
        return self._test_rows[noise]

    def fit(self, recipe: Recipe, setting: int, vicinity: Vicinity | None) -> Any:
        """Return the library's own model, fitted behind the front."""
        model = accepting_labels(recipe.build(setting, vicinity, self.seed), self.y_train)
        errors = {"x_std": self.x_std} if vicinity is not None and vicinity.is_gaussian else {}
        return model.fit(self.X_train, self.y_train, **errors)

    def model(self, recipe: Recipe, setting: int, vicinity: Vicinity | None) -> Any:
        """Return `fit`'s model or a stand-in for it, made once."""
        n_points = len(self.train) * recipe.n_draws
        if n_points * max(n_points, row_width(self.X_train)) > _VALUES_TO_KEEP:
            own = self._kept.pop(vicinity, {})
            self._kept = dict([*self._kept.items()][-1:]) | {vicinity: own}
            return self._fastest(recipe, setting, vicinity)
        return self._once(
            vicinity, (recipe, setting), lambda: self._fastest(recipe, setting, vicinity)
        )

    def with_front(self, model: Any) -> Any:
        """Return the fitted model as one that takes raw rows."""
        return Pipeline([*self.front, ("model", model)]) if self.front else model

    def score(self, model: Any, scoring: Scoring, noise: Noise) -> float:
        """Return the score on the test rows, or NaN where a missing class leaves it undefined."""
        return float(np.mean(self._scores(model, scoring, noise)))

    def measure(
        self, model: Any, scoring: Scoring, noise: Noise, parts: IntArray, few_parts: IntArray
    ) -> Measured:
        """Return the score and each part's effect: by the jackknife, unless rows have scores."""
        scores = self._scores(model, scoring, noise)
        parts = np.repeat(parts if np.ndim(scores) else few_parts, noise.n_copies)
        value, shares = float(np.mean(scores)), np.bincount(parts) / len(parts)
        if np.ndim(scores):
            return Measured(value, shares, np.bincount(parts, scores - value) / len(parts))
        without = np.full(len(shares), value)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # These subsets are ours, and so are their faults.
            for part in np.flatnonzero(shares < 1) if math.isfinite(value) else ():
                without[part] = self._scores(model, scoring, noise, np.flatnonzero(parts != part))
        return Measured(value, shares, (1 - shares) * (value - without))

    def _scores(self, model: Any, scoring: Scoring, noise: Noise, some: Any = None) -> Any:
        raw, rows, y = self.test_rows(noise)
        if scoring.reads_rows:
            model, rows = self.with_front(model), raw
        if some is not None:
            rows, y = take_rows(rows, some), y[some]
        try:
            return scoring.scorer(model, rows, y)
        except ValueError:
            if len(set(y)) < self.data.n_classes:
                return math.nan
            raise

    def eta(self, model: Any, vicinity: Vicinity, by_row: Scorer, noise: Noise) -> float:
        """Return the held-out risk less the held-out vicinal risk, for minus the rows' scores."""
        _, rows, y = self.test_rows(noise)
        some = slice(None, None, -(-len(y) // _ETA_ROWS))
        rows, y = take_rows(rows, some), y[some]
        draws = self._once(
            vicinity, noise, lambda: self._fitted(vicinity).sample(rows, y, _ETA_DRAWS, self.seed)
        )
        smoothed = by_row(model, draws.X, draws.y)
        smoothed = np.average(smoothed, weights=draws.weight) if np.ndim(smoothed) else math.nan
        return float(smoothed - np.mean(by_row(model, rows, y)))

    def _once(self, vicinity: Vicinity | None, key: Any, make: Callable[[], Any]) -> Any:
        kept = self._kept.setdefault(vicinity, {})
        if key not in kept:
            kept[key] = make()
        return kept[key]

    def _fitted(self, vicinity: Vicinity) -> Vicinity:
        rows = self.X_train, self.y_train
        return self._once(vicinity, "fit", lambda: clone(vicinity).fit(*rows, task=self.data.task))

    def _fastest(self, recipe: Recipe, setting: int, vicinity: Vicinity | None) -> Any:
        draws = None if vicinity is None or vicinity.is_dirac else vicinity
        model = recipe.models[setting] if draws is None else recipe.on_draws[setting]
        n_draws = 1 if draws is None else recipe.n_draws
        if (
            not (recipe.allows_stand_ins and recipe.well_scaled)
            or (is_plain_logistic(model) and not self.only_tunes)
            or sparse.issparse(self.X_train)
            or self.X_train.ndim != 2
            or (vicinity is not None and vicinity.is_gaussian and self.x_std is not None)
            or not has_stand_in(
                model, len(self.train) * n_draws, self.X_train.shape[1], len(self.test)
            )
        ):
            return self.fit(recipe, setting, vicinity)
        if draws is not None and is_plain_logistic(model) and needs_no_draws(draws):
            if sigma := self._once(draws, "sigma", lambda: self._even_noise(draws)):
                return self._points(None, 1).fit_blurred(model, sigma)
            return self.fit(recipe, setting, vicinity)
        # As in the wrapper, a model that counts rows gets one parent's label for a mixture.
        soft = draws is None or not (draws._has_partners and counts_labels(model))
        form = soft, draws is not None and grows_trees(model)
        points = self._once(draws, ("points", *form), lambda: self._points(draws, n_draws, *form))
        return points.fit(model)

    def _even_noise(self, vicinity: Vicinity) -> float:
        """On wide rows, return the size of a Gaussian noise that is equal in all columns; or 0."""
        if not vicinity.is_gaussian or self.X_train.shape[1] <= len(self.train):
            return 0.0
        spread = self._fitted(vicinity)._moments(self.X_train, self.y_train)
        if spread is None or not spread.is_shared or spread.shapes.ndim != 2:
            return 0.0
        variances = spread.shapes[0, np.ptp(np.asarray(self.X_train), axis=0) > 0]
        is_even = variances.size and np.allclose(variances, variances[0], atol=0)
        return math.sqrt(variances[0]) if is_even else 0.0

    def _points(
        self,
        vicinity: Vicinity | None,
        n_draws: int,
        soft_labels: bool = True,
        for_tree: bool = False,
    ) -> Points:
        if vicinity is None:
            return Points(self.X_train, self.y_train, np.ones(len(self.train)))
        draws = (
            self._fitted(vicinity)
            ._for_training()
            .sample(self.X_train, self.y_train, n_draws, self.seed, soft_labels=soft_labels)
        )
        points = without_small_moves(draws.X, self.X_train, draws.origin) if for_tree else draws.X
        return Points(points, draws.y, draws.weight)
