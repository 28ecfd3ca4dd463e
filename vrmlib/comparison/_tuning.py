"""The search inside a training fold: first ERM's setting, then each vicinity's width."""

import math
import warnings
from collections.abc import Callable
from itertools import pairwise
from numbers import Real
from typing import NamedTuple, TypeAlias

import numpy as np

from vrmlib._checks import IntArray
from vrmlib._input.models import parameter_name
from vrmlib.comparison._default_grids import ParamGrid
from vrmlib.comparison._fold import Fold
from vrmlib.comparison._plan import Plan
from vrmlib.vicinities import Vicinity

# The validation score of a setting with a vicinity, or with None for ERM.
Validate: TypeAlias = Callable[[int, Vicinity | None], float]

# No further inner fold is used once so many validation rows have been seen.
_ROWS_TO_TUNE_ERM = 5000
_ROWS_TO_TUNE_WIDTH = 1000
_ROWS_TO_TUNE_WIDTH_QUICKLY = 250
# Scores closer than this share of their size are tied, so that rounding never decides.
_TIE = 1e-9
# A score that still rises by this share of its range, at the end of the grid, may go on rising.
_STILL_RISING = 0.02


class Choice(NamedTuple):
    """A position in the grid, and one among a method's candidates (None for zero width)."""

    setting: int
    candidate: int | None


def inner_folds(plan: Plan, rows: IntArray, seed: int) -> list[Fold]:
    """Return the folds on which to tune within ``rows``."""
    folds: list[Fold] = []
    for number, split in enumerate(plan.splitter.inner_splits(rows, seed), start=1):
        if sum(len(fold.test) for fold in folds) >= _ROWS_TO_TUNE_ERM:
            break
        # A fold takes two seeds: one for its draws, and the next for the noise on its test rows.
        fold_seed = seed + 2 * number
        folds.append(Fold(plan.setup, plan.grid.preprocessing, split, fold_seed, is_inner=True))
    return folds


class Tuner:
    """Tunes ERM, and then each method, on inner folds.

    Attributes
    ----------
    erm_scores : The validation score of each setting with no vicinity.
    erm_setting : The best of them.
    choices : The best setting and width of each method.
    folds : The first few inner folds, which are enough to choose a width.
    """

    def __init__(self, plan: Plan, folds: list[Fold]) -> None:
        self.plan = plan
        self._scoring = plan.scoring
        self._scores: dict[tuple[Fold, int, Vicinity | None], float] = {}
        folds = self._folds_with_a_score(folds)

        enough = _ROWS_TO_TUNE_WIDTH_QUICKLY if plan.setup.quick else _ROWS_TO_TUNE_WIDTH
        n_seen = np.cumsum([len(fold.test) for fold in folds])
        self.folds = folds[: int(np.searchsorted(n_seen, enough)) + 1]
        self.erm_scores = [
            float(np.mean([self._score(fold, setting, None) for fold in folds]))
            for setting in range(len(plan.grid.settings))
        ]
        self.erm_setting = first_best(self.erm_scores)
        self.choices = {method: self._tune(each) for method, each in plan.candidates.items()}

    def _tune(self, vicinities: list[Vicinity]) -> Choice:
        grid = self.plan.grid.settings
        if vicinities[0].needs_layout and len(grid[self.erm_setting]) > 1:
            return tune_invariance(self.validate, vicinities, self.erm_setting, grid)
        return tune_width(self.validate, vicinities, self.erm_setting, grid)

    def validate(self, setting: int, vicinity: Vicinity | None) -> float:
        """Return the mean score on the folds that tune the widths."""
        return sum(self._score(fold, setting, vicinity) for fold in self.folds) / len(self.folds)

    def _folds_with_a_score(self, folds: list[Fold]) -> list[Fold]:
        """Leave out the folds whose score is undefined. If all are, tune on the plain loss."""
        if scored := [fold for fold in folds if self._has_score(fold)]:
            return scored
        self._scoring = self.plan.scoring.with_plain_loss(self.plan.setup.task)
        self._scores.clear()
        asked_for, used = self.plan.scoring.name, self._scoring.name
        warnings.warn(
            f"{asked_for} was undefined in some inner folds; {used} stood in.", stacklevel=1
        )
        return folds

    def _has_score(self, fold: Fold) -> bool:
        n_distinct = len(set(fold.y_test))
        is_safe = n_distinct > 1 and n_distinct >= self.plan.setup.n_classes
        return is_safe or math.isfinite(self._score(fold, 0, None))

    def _score(self, fold: Fold, setting: int, vicinity: Vicinity | None) -> float:
        key = (fold, setting, vicinity)
        if key not in self._scores:
            model = fold.fit_to_score(self.plan.grid, setting, vicinity)
            self._scores[key] = fold.score(model, self._scoring)
        return self._scores[key]


def first_best(scores: list[float]) -> int:
    """Return the position of the highest score, the earliest among ties. NaN never wins."""
    known = np.where(np.isnan(scores), -np.inf, scores)
    highest = known.max()
    is_tied = np.abs(known - highest) <= _TIE * abs(highest)
    return int(np.argmax(is_tied))


def tune_width(
    validate: Validate, vicinities: list[Vicinity], erm_setting: int, grid: ParamGrid
) -> Choice:
    """Try each width at ERM's setting, then loosen the setting for as long as that helps.

    A vicinity regularises, so it may want less of the model's own penalty. Ties go to zero width.
    """
    candidate = first_best([validate(erm_setting, vicinity) for vicinity in vicinities])
    vicinity, setting = vicinities[candidate], erm_setting
    while True:
        best = _best_setting(validate, [setting, *looser_settings(grid, setting)], vicinity)
        if best == setting:
            break
        setting = best
    if _beats_erm(validate, setting, vicinity, erm_setting):
        return Choice(setting, candidate)
    return Choice(erm_setting, None)


def tune_invariance(
    validate: Validate, vicinities: list[Vicinity], erm_setting: int, grid: ParamGrid
) -> Choice:
    """Try each width at the loosest C, then every value of one parameter after another.

    Draws of an image or a series are new examples to be fitted. At ERM's C, the least that fits
    the rows alone, every width looks too wide; and the best kernel may be another one.
    """
    setting = _settings_along(grid, erm_setting, "C")[-1]
    candidate = first_best([validate(setting, vicinity) for vicinity in vicinities])
    vicinity = vicinities[candidate]
    names = {parameter_name(path) for path in grid[setting]}
    for name in sorted(names, key=lambda name: (name == "C", name)):  # C comes last.
        options = [setting, *_settings_along(grid, setting, name)]
        setting = _best_setting(validate, options, vicinity)
    if _beats_erm(validate, setting, vicinity, erm_setting):
        return Choice(setting, candidate)
    return Choice(erm_setting, None)


def _best_setting(validate: Validate, settings: list[int], vicinity: Vicinity) -> int:
    return settings[first_best([validate(setting, vicinity) for setting in settings])]


def _beats_erm(validate: Validate, setting: int, vicinity: Vicinity, erm_setting: int) -> bool:
    """ERM wins a tie."""
    scores = [validate(erm_setting, None), validate(setting, vicinity)]
    return first_best(scores) == 1


def looser_settings(grid: ParamGrid, setting: int) -> list[int]:
    """Return the settings that are one step less regularised.

    If the grid has every combination of its values, a step goes to the next value of any one
    parameter. Otherwise it goes to the next setting in the list.
    """
    settings = _comparable(grid)
    # An empty setting is the model as it was passed, which is no part of the combinations.
    combinations = [each for each in settings if each]
    values = {
        name: list(dict.fromkeys(each.get(name) for each in combinations)) for name in settings[0]
    }
    if math.prod(map(len, values.values())) != len(combinations):
        return [setting + 1] if setting + 1 < len(grid) else []
    current, looser = settings[setting], []
    for name, in_order in values.items():
        next_value = dict(pairwise(in_order))
        if current.get(name) in next_value:
            step = current | {name: next_value[current.get(name)]}
            if step in settings:
                looser.append(settings.index(step))
    return looser


def _settings_along(grid: ParamGrid, setting: int, name: str) -> list[int]:
    """Return the settings that differ from this one in no parameter but ``name``."""
    others = [
        {path: value for path, value in each.items() if parameter_name(path) != name}
        for each in _comparable(grid)
    ]
    return [position for position, each in enumerate(others) if each == others[setting]]


def _comparable(grid: ParamGrid) -> list[dict[str, object]]:
    """Replace the values by keys that are safe to compare. 1 and 1.0 are different settings."""

    def key(value: object) -> object:
        return (type(value), value) if np.isscalar(value) else id(value)

    return [{path: key(value) for path, value in setting.items()} for setting in grid]


def parameters_at_edge(grid: ParamGrid, scores: list[float]) -> list[str]:
    """Return the parameters whose best value is their least or greatest, by a clear margin."""
    best = first_best(scores)
    margin = _STILL_RISING * (np.nanmax(scores) - np.nanmin(scores))
    names = []
    for path, best_value in grid[best].items():
        tried = [position for position, setting in enumerate(grid) if path in setting]
        if _is_open_end(best_value, [grid[position][path] for position in tried]):
            rivals = [scores[position] for position in tried if grid[position][path] != best_value]
            if scores[best] - max(rivals) > margin:
                names.append(parameter_name(path))
    return names


def _is_open_end(value: object, tried: list[object]) -> bool:
    """Whether ``value`` ends a range of three numbers or more, beyond which others exist."""
    numbers = {float(each) for each in tried if isinstance(each, Real)}
    if not isinstance(value, Real) or len(numbers) < 3:
        return False
    # Nothing lies beyond no penalty, one neighbour or an unlimited depth, which is None.
    if value == 0 or (type(value) is int and value == 1):
        return False
    has_unlimited = any(each is None for each in tried)
    return value == min(numbers) or (value == max(numbers) and not has_unlimited)
