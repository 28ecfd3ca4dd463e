"""The work on one outer split: tune on its training rows, then score on the others."""

import math
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from sklearn.dummy import DummyClassifier, DummyRegressor
from threadpoolctl import ThreadpoolController

from vrmlib._checks import IntArray
from vrmlib.comparison._candidates import Families
from vrmlib.comparison._fold import Data, Fold, Measured, Noise
from vrmlib.comparison._recipe import Recipe
from vrmlib.comparison._scoring import Scoring, plain_scorer
from vrmlib.comparison._splits import Split, Splitter
from vrmlib.comparison._tuning import Choice, first_best, tune_invariance, tune_width
from vrmlib.vicinities import Vicinity

_ROWS_TO_TUNE_ERM = 5000
_JACKKNIFE_PARTS = 6


@dataclass(frozen=True, eq=False)
class Plan:
    """All that a worker needs. Widths are tuned on inner folds until ``tuning_rows`` are seen."""

    data: Data
    recipe: Recipe
    families: Families
    scoring: Scoring
    splitter: Splitter
    noise: Noise
    tuning_rows: int

    def inner_folds(self, rows: IntArray, seed: int) -> list[Fold]:
        folds: list[Fold] = []
        for position, split in enumerate(self.splitter.inner(rows, seed)):
            if sum(len(fold.test) for fold in folds) < _ROWS_TO_TUNE_ERM:
                own_seed = seed + 2 * position + 2
                folds.append(Fold(self.data, self.recipe.front, *split, own_seed, only_tunes=True))
        return folds


class Search:
    """Tunes ERM, and then each vicinity, on inner folds."""

    def __init__(self, plan: Plan, folds: list[Fold]) -> None:
        self.plan, self.scoring = plan, plan.scoring
        self._scores: dict[Any, float] = {}
        is_risky = [fold.lacks_a_class or np.all(fold.y_test == fold.y_test[0]) for fold in folds]
        defined = [
            fold
            for fold, risky in zip(folds, is_risky, strict=True)
            if not risky or math.isfinite(self._score(fold, 0))
        ]
        if not defined:
            name = "accuracy" if plan.data.n_classes else "neg_mean_squared_error"
            self.scoring, self._scores = Scoring(name, plain_scorer(plan.data.task)), {}
            message = f"{plan.scoring.name} was undefined in some inner folds; {name} stood in."
            warnings.warn(message, stacklevel=1)
        folds = defined or folds
        seen = np.cumsum([len(fold.test) for fold in folds])
        self.folds = folds[: int(np.searchsorted(seen, plan.tuning_rows)) + 1]
        self.erm_scores = [
            float(np.mean([self._score(fold, setting) for fold in folds]))
            for setting in range(len(plan.recipe.models))
        ]
        self.erm = first_best(self.erm_scores)
        self.choices = {
            name: tune_invariance(self.validate, candidates, self.erm, plan.recipe.settings)
            if candidates[0].needs_layout and len(plan.recipe.settings[self.erm]) > 1
            else tune_width(self.validate, candidates, self.erm, plan.recipe.looser)
            for name, candidates in plan.families.items()
        }

    def validate(self, setting: int, vicinity: Vicinity | None) -> float:
        """Return the mean score on the folds that tune the widths."""
        return sum(self._score(fold, setting, vicinity) for fold in self.folds) / len(self.folds)

    def forget_folds(self) -> None:
        """Free the folds' rows and draws. The choices stay."""
        self.folds, self._scores = [], {}

    def _score(self, fold: Fold, setting: int, vicinity: Vicinity | None = None) -> float:
        if (key := (fold, setting, vicinity)) not in self._scores:
            model = fold.model(self.plan.recipe, setting, vicinity)
            self._scores[key] = fold.score(model, self.scoring, self.plan.noise)
        return self._scores[key]


@dataclass(frozen=True)
class Outcome:
    """One split's held-out results by method. ``curves`` has each candidate at ERM's setting."""

    erm_validated: list[float]
    choices: dict[str, Choice]
    scores: dict[str, Measured]
    curves: dict[str, list[Measured]]
    constants: list[Measured]
    etas: dict[str, float]
    notes: list[str]

    def all_scores(self) -> list[Measured]:
        return [*self.scores.values(), *(each for curve in self.curves.values() for each in curve)]


# Finding the thread pools takes longer than most fits.
_thread_pools: Callable[[], ThreadpoolController] = cache(ThreadpoolController)


@contextmanager
def isolated() -> Iterator[list[str]]:
    """Use one thread, so that results do not depend on ``n_jobs``, and turn warnings into notes."""
    notes: list[str] = []
    with _thread_pools().limit(limits=1), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        yield notes
    lines = (str(each.message).strip().partition("\n")[0].rstrip(":") for each in caught)
    notes.extend(dict.fromkeys(lines))


def run_split(plan: Plan, split: Split, seed: int) -> Outcome:
    """Tune every method on the split's training rows and score it on the test rows."""
    with isolated() as notes:
        search = Search(plan, plan.inner_folds(split[0], seed))
        search.forget_folds()
        fold = Fold(plan.data, plan.recipe.front, *split, seed)
        parts = plan.splitter.parts(fold.test), plan.splitter.parts(fold.test, _JACKKNIFE_PARTS)

        def measure(model: Any) -> Measured:
            return fold.measure(model, plan.scoring, plan.noise, *parts)

        erm = measure(fold.model(plan.recipe, search.erm, None))
        constants = _constant_scores(plan, fold, measure)
        outcome = Outcome(search.erm_scores, search.choices, {"erm": erm}, {}, constants, {}, notes)
        for name, (setting, chosen) in search.choices.items():
            outcome.scores[name], outcome.etas[name], outcome.curves[name] = erm, 0.0, []
            for position, vicinity in enumerate(plan.families[name]):
                model = fold.model(plan.recipe, search.erm, vicinity)
                outcome.curves[name].append(measure(model))
                if position != chosen:
                    continue
                outcome.scores[name] = outcome.curves[name][-1]
                if setting != search.erm:
                    model = fold.model(plan.recipe, setting, vicinity)
                    outcome.scores[name] = measure(model)
                outcome.etas[name] = fold.eta(
                    model, vicinity, plain_scorer(plan.data.task), plan.noise
                )
    return outcome


def _constant_scores(plan: Plan, fold: Fold, measure: Callable[[Any], Measured]) -> list[Measured]:
    """Score the constants that may be best: each suits some scorers."""
    if not plan.data.n_classes:
        models = [DummyRegressor(strategy=each) for each in ("mean", "median")]
    elif (positive := plan.scoring.positive) is None:
        models = [DummyClassifier()]
    else:
        models = [DummyClassifier(), DummyClassifier(strategy="constant", constant=[positive])]
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Such as that it never predicts a class.
            return [measure(model.fit(fold.X_train, fold.y_train)) for model in models]
    except (AttributeError, TypeError, ValueError):
        # The user's scorer may need more of a model than predictions.
        return [Measured(math.nan, np.ones(1), np.zeros(1))] * len(models)


def fit_on_all_rows(plan: Plan, choices: dict[str, Choice], seed: int) -> dict[str, Any]:
    """Return each method's model, which takes raw rows."""
    rows = np.arange(len(plan.data.y))
    fold = Fold(plan.data, plan.recipe.front, rows, rows[:1], seed)
    models: dict[str, Any] = {}
    for name, (setting, candidate) in choices.items():
        if candidate is None and "erm" in models:
            models[name] = models["erm"]
        else:
            vicinity = None if candidate is None else plan.families[name][candidate]
            models[name] = fold.with_front(fold.fit(plan.recipe, setting, vicinity))
    return models
