"""The search of `compare` on one split of the user's choosing."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from vrmlib._checks import Seed, as_generator, check_count
from vrmlib.comparison import _planning
from vrmlib.comparison._candidates import confined, resolve_families, widths_of
from vrmlib.comparison._fold import Fold, Noise
from vrmlib.comparison._recipe import Recipe
from vrmlib.comparison._scoring import plain_scorer, resolve_scoring
from vrmlib.comparison._search import Plan, Search, isolated
from vrmlib.comparison._splits import check_split
from vrmlib.vicinities import Vicinity


class Trial:
    """Tuned VRM against tuned ERM on one split, for studies that repeat it over many.

    This is the search that `compare` runs on each of its splits. The models and scores tried on
    one trial share its inner folds, its draws and its fits.

    Parameters
    ----------
    X : array-like or sparse matrix of shape (n_samples, n_features)
        Numbers, with none missing.
    y : array-like of shape (n_samples,)
        The targets.
    train, test : array-like of int
        The positions of the rows to tune and fit on, and of those to score on.
    vicinities, task, quick, random_state, independent
        As for `compare`.
    n_draws : int, default=8
        Draws for each row, where a model needs them.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from vrmlib.comparison import Trial
    >>> X, y = load_wine(return_X_y=True)
    >>> trial = Trial(X, y, range(0, 178, 2), range(1, 178, 2), vicinities=["mixup"])
    >>> scores = trial.tuned("knn")["score"]
    >>> scores.index.tolist(), bool(scores.min() > 0.8)
    (['erm', 'mixup'], True)
    """

    def __init__(
        self,
        X: Any,
        y: Any,
        train: Any,
        test: Any,
        *,
        vicinities: Any = None,
        n_draws: int = 8,
        task: str | None = None,
        quick: bool = False,
        random_state: Seed = None,
        independent: bool = False,
    ) -> None:
        task = _planning.task_of("linear", y, task)
        self._data = data = _planning.check_data(X, y, task, None)
        if data.columns.needs_preparing:
            raise ValueError("A Trial needs numbers, with none missing. Use compare, or encode X.")
        self._split = np.arange(len(data.y))[train], np.arange(len(data.y))[test]
        self._splitter = _planning.splitter_of(data, independent)
        check_split(self._split, self._splitter)
        self._n_draws, self._quick = check_count("n_draws", n_draws), quick
        self._seed = int(as_generator(random_state).integers(2**31))
        self._given = resolve_families(vicinities, data, quick=quick)
        self._families = confined(self._given, data.columns)
        self._recipes: list[tuple[Any, Any, Recipe]] = []
        self._folds: dict[bool, tuple[Fold, list[Fold]]] = {}
        self._searches: dict[Any, Search] = {}

    def tuned(
        self,
        estimator: Any,
        param_grid: Any = None,
        *,
        scoring: Any = None,
        input_noise: float = 0.0,
    ) -> pd.DataFrame:
        """Tune each method inside the training rows, and score it on the test rows.

        The arguments are those of `compare`, but a callable scorer may get standardised rows, and
        a model that only predicts. Pass the same objects again to reuse the fits.

        Returns
        -------
        DataFrame
            The test ``score`` and the chosen ``width``, indexed by method with ERM first.
        """
        with isolated() as notes:
            search, fold = self._search(estimator, param_grid, scoring, input_noise)
            rows = {"erm": (self._score(search, fold, search.erm, None), 0.0)}
            for name, (setting, chosen) in search.choices.items():
                family = self._families[name]
                rows[name] = rows["erm"]
                if chosen is not None:
                    score = self._score(search, fold, setting, family[chosen])
                    rows[name] = score, widths_of(family)[chosen]
        _repeat(notes)
        return pd.DataFrame(np.array([*rows.values()]), [*rows], ["score", "width"])

    def fixed(self, estimator: Any, param_grid: Any = None, *, scoring: Any = None) -> pd.DataFrame:
        """Try each width at tuned ERM's setting. The arguments are those of `tuned`.

        Returns
        -------
        DataFrame
            For each ``method`` and ``width``: the ``test_gain`` over ERM, and what the inner
            folds foretold, the ``validated_gain`` and ``eta``. Eta is for the 0-1 or squared loss,
            or for minus the scores of a callable that scores each row.
        """
        by_row, rows = scoring if callable(scoring) else plain_scorer(self._data.task), []
        with isolated() as notes:
            search, fold = self._search(estimator, param_grid, scoring, 0.0)
            recipe, erm = search.plan.recipe, search.erm
            tested, validated = self._score(search, fold, erm, None), search.validate(erm, None)
            for name, family in self._families.items():
                for width, each in zip(widths_of(family), family, strict=True):
                    etas = [
                        f.eta(f.model(recipe, erm, each), each, by_row, Noise())
                        for f in search.folds
                    ]
                    gain = self._score(search, fold, erm, each) - tested
                    foretold = search.validate(erm, each) - validated, np.mean(etas)
                    rows.append((name, width, gain, *foretold))
        _repeat(notes)
        return pd.DataFrame(rows, columns=["method", "width", "test_gain", "validated_gain", "eta"])

    def _search(self, estimator: Any, grid: Any, scoring: Any, noise: float) -> tuple[Search, Fold]:
        recipe = self._recipe(estimator, grid)
        score = replace(resolve_scoring(scoring, self._data.task, self._data.y), reads_rows=False)
        _planning.check_noise(noise, self._data)
        rows = _planning.tuning_rows(self._quick)
        plan = Plan(self._data, recipe, self._families, score, self._splitter, Noise(noise), rows)
        if (is_scaled := bool(recipe.front)) not in self._folds:
            outer = Fold(self._data, recipe.front, *self._split, self._seed)
            self._folds[is_scaled] = outer, plan.inner_folds(self._split[0], self._seed)
        outer, inner = self._folds[is_scaled]
        if (key := (recipe, scoring, noise)) not in self._searches:
            self._searches[key] = Search(plan, inner)
        return self._searches[key], outer

    def _recipe(self, estimator: Any, grid: Any) -> Recipe:
        for known, known_grid, recipe in self._recipes:
            if known is estimator and known_grid is grid:
                return recipe
        _planning.task_of(estimator, self._data.y, self._data.task)
        recipe = _planning.plan_models(
            _planning.model_of(estimator, self._data, self._given, grid, self._quick),
            self._data,
            self._given,
            grid,
            train=self._split[0],
            fewest_rows=self._splitter.fewest_training_rows(self._split[0], self._seed),
            keep_own=not isinstance(estimator, str),
            n_draws=self._n_draws,
            seed=self._seed,
        )
        self._recipes.append((estimator, grid, recipe))
        return recipe

    def _score(self, search: Search, fold: Fold, setting: int, vicinity: Vicinity | None) -> float:
        plan = search.plan
        model = fold.model(plan.recipe, setting, vicinity)
        return fold.score(model, plan.scoring, plan.noise)


def _repeat(notes: list[str]) -> None:
    for note in notes:
        warnings.warn(note, stacklevel=3)
