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
from vrmlib.comparison._stateless_steps import memories
from vrmlib.comparison._tuning import Choice, Tuner, inner_folds
from vrmlib.vicinities import Vicinity

# Finding the thread pools takes longer than most fits.
_thread_pools: Callable[[], ThreadpoolController] = cache(ThreadpoolController)


@dataclass(frozen=True)
class MethodResult:
    """One vicinity on one split.

    ``score`` and ``eta`` are those of the ``choice``. ``curve`` has the score of each candidate at
    ERM's setting, or is empty if this split tests only the choice. ``width_gains`` has each
    candidate's gain over ERM: on the curve, or else on the inner folds.
    """

    choice: Choice
    score: Score
    eta: float
    curve: list[Score]
    width_gains: list[float]


@dataclass(frozen=True)
class SplitResult:
    """The held-out scores of one split, and the inner folds' score of each of ERM's settings."""

    erm: Score
    erm_validation_scores: list[float]
    methods: dict[str, MethodResult]
    constants: list[Score]
    notes: list[str]

    @property
    def has_curves(self) -> bool:
        return all(method.curve for method in self.methods.values())

    @property
    def is_scored(self) -> bool:
        """Whether the score is defined on this split's test rows."""
        scores = [self.erm, *(method.score for method in self.methods.values())]
        return all(math.isfinite(score.value) for score in scores)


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


def tune_and_test(plan: Plan, split: Split, seed: int, with_curves: bool) -> SplitResult:
    """Tune every method on the split's training rows, and score it on the test rows."""
    with one_thread_with_notes() as notes:
        tuner = Tuner(plan, inner_folds(plan, split.train, seed))
        erm_setting, validation_scores, choices = tuner.erm_setting, tuner.erm_scores, tuner.choices
        validated_gains = tuner.width_gains
        del tuner  # It holds the inner folds' rows and draws.

        fold = Fold(plan.setup, plan.grid.preprocessing, split, seed)
        erm = _test(plan, fold, fold.fit_to_score(plan.grid, erm_setting, None))
        constants = _test_constants(plan, fold)
        methods = {}
        for method, choice in choices.items():
            on_curve = plan.candidates[method] if with_curves else []
            curve, score, eta = _test_method(plan, fold, method, choice, erm_setting, on_curve)
            gains = [each.value - erm.value for each in curve] or validated_gains[method]
            methods[method] = MethodResult(choice, score or erm, eta, curve, gains)
    for memory in memories(plan.grid.estimators):
        memory.forget_recent()  # No other split has these draws.
    return SplitResult(erm, validation_scores, methods, constants, notes)


def _test(plan: Plan, fold: Fold, model: BaseEstimator) -> Score:
    return fold.score_by_block(model, plan.scoring, plan.splitter)


def _test_method(
    plan: Plan, fold: Fold, method: str, choice: Choice, erm_setting: int, on_curve: list[Vicinity]
) -> tuple[list[Score], Score | None, float]:
    """Return the curve, and the score and eta of the choice. At zero width the score is ERM's."""
    chosen = None if choice.candidate is None else plan.candidates[method][choice.candidate]
    curve_points = [(erm_setting, vicinity) for vicinity in on_curve]
    chosen_point = [] if chosen is None else [(choice.setting, chosen)]
    scores, eta = {}, 0.0
    # The choice is often a point of the curve, and is then fitted once.
    for setting, vicinity in dict.fromkeys(curve_points + chosen_point):
        model = fold.fit_to_score(plan.grid, setting, vicinity)
        scores[setting, vicinity] = _test(plan, fold, model)
        if (setting, vicinity) in chosen_point:
            eta = fold.eta(model, vicinity, plan.scoring.with_plain_loss(plan.setup.task))
    score = None if chosen is None else scores[choice.setting, chosen]
    return [scores[point] for point in curve_points], score, eta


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
