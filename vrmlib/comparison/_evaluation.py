"""The work on one outer split: tune on its training rows, then test on the others."""

import math
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.dummy import DummyClassifier, DummyRegressor
from threadpoolctl import ThreadpoolController

from vrmlib.comparison._fold import Fold
from vrmlib.comparison._inference import Score
from vrmlib.comparison._plan import Plan
from vrmlib.comparison._splits import Split
from vrmlib.comparison._tuning import Choice, Tuner, inner_folds

# Finding the thread pools takes longer than most fits.
_thread_pools: Callable[[], ThreadpoolController] = cache(ThreadpoolController)


@dataclass(frozen=True)
class MethodResult:
    """One vicinity on one split.

    ``score`` and ``eta`` are those of the ``choice``. ``curve`` has the score of each candidate at
    ERM's setting.
    """

    choice: Choice
    score: Score
    eta: float
    curve: list[Score]


@dataclass(frozen=True)
class SplitResult:
    """The held-out scores of one split, and the inner folds' score of each of ERM's settings."""

    erm: Score
    erm_validation_scores: list[float]
    methods: dict[str, MethodResult]
    constants: list[Score]
    notes: list[str]


@contextmanager
def one_thread_with_notes() -> Iterator[list[str]]:
    """Use one thread, so that results do not depend on ``n_jobs``, and turn warnings into notes.

    The list is filled when the block ends.
    """
    notes: list[str] = []
    with _thread_pools().limit(limits=1), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        yield notes
    for warning in caught:
        first_line = str(warning.message).strip().partition("\n")[0].rstrip(":")
        if first_line not in notes:
            notes.append(first_line)


def tune_and_test(plan: Plan, split: Split, seed: int) -> SplitResult:
    """Tune every method on the split's training rows, and score it on the test rows."""
    with one_thread_with_notes() as notes:
        tuner = Tuner(plan, inner_folds(plan, split.train, seed))
        erm_setting, validation_scores, choices = tuner.erm_setting, tuner.erm_scores, tuner.choices
        del tuner  # It holds the inner folds' rows and draws.

        fold = Fold(plan.setup, plan.grid.preprocessing, split, seed)
        erm = _test(plan, fold, fold.fit_to_score(plan.grid, erm_setting, None))
        constants = _test_constants(plan, fold)
        methods = {
            method: _test_method(plan, fold, method, choice, erm_setting, erm)
            for method, choice in choices.items()
        }
    return SplitResult(erm, validation_scores, methods, constants, notes)


def _test(plan: Plan, fold: Fold, model: BaseEstimator) -> Score:
    return fold.score_by_block(model, plan.scoring, plan.splitter)


def _test_method(
    plan: Plan, fold: Fold, method: str, choice: Choice, erm_setting: int, erm: Score
) -> MethodResult:
    score, eta = erm, 0.0  # They stand if tuning chose zero width.
    curve = []
    for candidate, vicinity in enumerate(plan.candidates[method]):
        model = fold.fit_to_score(plan.grid, erm_setting, vicinity)
        curve.append(_test(plan, fold, model))
        if candidate == choice.candidate:
            score = curve[-1]
            if choice.setting != erm_setting:
                model = fold.fit_to_score(plan.grid, choice.setting, vicinity)
                score = _test(plan, fold, model)
            eta = fold.eta(model, vicinity, plan.scoring.with_plain_loss(plan.setup.task))
    return MethodResult(choice, score, eta, curve)


def _test_constants(plan: Plan, fold: Fold) -> list[Score]:
    """Score the constant predictions that may be best: each suits some scorers."""
    if plan.setup.task == "regression":
        models = [DummyRegressor(strategy="mean"), DummyRegressor(strategy="median")]
    else:
        models = [DummyClassifier()]
        if plan.scoring.positive is not None:
            models.append(DummyClassifier(strategy="constant", constant=[plan.scoring.positive]))
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Such as that it never predicts a class.
            return [_test(plan, fold, model.fit(fold.X_train, fold.y_train)) for model in models]
    except (AttributeError, TypeError, ValueError):
        # The user's scorer may need more of a model than predictions.
        undefined = Score(math.nan, shares=np.ones(1), effects=np.zeros(1))
        return [undefined for _ in models]
