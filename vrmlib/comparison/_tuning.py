"""The search inside a training fold: first ERM's setting, then each vicinity's width."""

import math
import warnings
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from numbers import Real
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from vrmlib._checks import IntArray
from vrmlib._input.models import parameter_name
from vrmlib.comparison._default_grids import ParamGrid
from vrmlib.comparison._fold import Fold
from vrmlib.comparison._plan import Plan
from vrmlib.comparison._splits import Split
from vrmlib.vicinities import Vicinity

# Picks the best of some settings. The first is the best so far, and wins a tie.
PickSetting: TypeAlias = Callable[[list[int]], int]
FoldOrSplit = TypeVar("FoldOrSplit", Fold, Split)

# No further inner fold is used once so many validation rows have been seen.
_ROWS_TO_TUNE_ERM = 5000
_ROWS_TO_TUNE_WIDTH = 1000
_ROWS_TO_TUNE_WIDTH_QUICKLY = 250
# For a slow model, a fold of so many rows is reason enough to drop the worse half of the options.
_ROWS_TO_HALVE = 100
# About how many further settings the best width is tried at.
_LOOSER_SETTINGS, _SETTINGS_IN_A_SWEEP = 1.5, 5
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
    splits = _first_with(_ROWS_TO_TUNE_ERM, plan.splitter.inner_splits(rows, seed))
    # A fold takes two seeds: one for its draws, and the next for the noise on its test rows.
    return [
        Fold(plan.setup, plan.grid.preprocessing, split, seed + 2 * number, is_inner=True)
        for number, split in enumerate(splits, start=1)
    ]


def expected_tuning_work(plan: Plan, rows: IntArray, seed: int) -> float:
    """Return about how much work a `Tuner` does within ``rows``."""
    grid = plan.tuning_grid
    splits = _first_with(_ROWS_TO_TUNE_ERM, plan.splitter.inner_splits(rows, seed))
    work = len(grid.settings) * sum(grid.work(len(each.train), on_draws=False) for each in splits)
    for vicinities in plan.candidates.values():
        n_more_settings = _SETTINGS_IN_A_SWEEP if vicinities[0].needs_layout else _LOOSER_SETTINGS
        n_fits: float = len(vicinities) + min(n_more_settings, len(grid.settings) - 1)
        for split in _for_widths(plan, splits):
            work += n_fits * grid.work(len(split.train), on_draws=True)
            if _halves_after(plan, split):
                n_fits /= 2
    return work


def _first_with(n_test_rows: int, folds: list[FoldOrSplit]) -> list[FoldOrSplit]:
    """Return the first few folds, which together have this many test rows, or else all."""
    n_seen = np.cumsum([len(fold.test) for fold in folds])
    return folds[: int(np.searchsorted(n_seen, n_test_rows)) + 1]


def _for_widths(plan: Plan, folds: list[FoldOrSplit]) -> list[FoldOrSplit]:
    enough = _ROWS_TO_TUNE_WIDTH_QUICKLY if plan.setup.quick else _ROWS_TO_TUNE_WIDTH
    return _first_with(enough, folds)


def _halves_after(plan: Plan, fold: Fold | Split) -> bool:
    return plan.is_slow and len(fold.test) >= _ROWS_TO_HALVE


class Tuner:
    """Tunes ERM, and then each method, on inner folds.

    Attributes
    ----------
    erm_scores : The validation score of each setting with no vicinity.
    erm_setting : The best of them.
    choices : The best setting and width of each method.
    width_gains : For each method, each width's gain over ERM, on the folds that tried them all.
    folds : The first few inner folds, which are enough to choose a width.
    """

    def __init__(self, plan: Plan, folds: list[Fold]) -> None:
        self.plan = plan
        self._scoring = plan.scoring
        self._scores: dict[tuple[Fold, int, Vicinity | None], float] = {}
        folds = self._folds_with_a_score(folds)
        self.folds = _for_widths(plan, folds)
        self.erm_scores = [
            float(np.mean([self._score(fold, setting, None) for fold in folds]))
            for setting in range(len(plan.grid.settings))
        ]
        self.erm_setting = first_best(self.erm_scores)
        self.width_gains: dict[str, list[float]] = {}
        self.choices = {method: self._tune(method) for method in plan.candidates}

    def validate(self, setting: int, vicinity: Vicinity | None) -> float:
        """Return the mean score on the folds that tune the widths."""
        return self._mean_score(self.folds, setting, vicinity)

    def _tune(self, method: str) -> Choice:
        """Choose the width, and then the setting that suits it."""
        grid, vicinities = self.plan.grid.settings, self.plan.candidates[method]
        if vicinities[0].needs_layout and len(grid[self.erm_setting]) > 1:
            # Draws of an image or a series are new examples to be fitted. At ERM's C, the least
            # that fits the rows alone, every width looks too wide.
            start, search = _settings_along(grid, self.erm_setting, "C")[-1], _sweep_parameters
        else:
            start, search = self.erm_setting, _loosen
        candidate = self._race([(start, vicinity) for vicinity in vicinities])
        self.width_gains[method] = self._gains_over_erm(start, vicinities)
        vicinity = vicinities[candidate]
        setting = search(partial(self._pick_setting, vicinity), grid, start)
        if self._beats_erm(setting, vicinity):
            return Choice(setting, candidate)
        return Choice(self.erm_setting, None)

    def _beats_erm(self, setting: int, vicinity: Vicinity) -> bool:
        """ERM wins a tie. A lighter model understates a vicinity's gain, so one fold will do."""
        options = [(self.erm_setting, None), (setting, vicinity)]
        chances = [[fold] for fold in self.folds] if self.plan.tunes_lighter else [self.folds]
        return any(
            first_best([self._mean_score(folds, *option) for option in options]) == 1
            for folds in chances
        )

    def _pick_setting(self, vicinity: Vicinity, settings: list[int]) -> int:
        options = [(setting, vicinity) for setting in dict.fromkeys(settings)]
        return options[self._race(options, keep_first=True)][0]

    def _race(self, options: list[tuple[int, Vicinity]], *, keep_first: bool = False) -> int:
        """Return the position of the best option; for a slow model, by successive halving."""
        running = list(range(len(options)))
        for n_folds, fold in enumerate(self.folds, start=1):
            scores = [self._mean_score(self.folds[:n_folds], *options[i]) for i in running]
            best = running[first_best(scores)]
            if _halves_after(self.plan, fold):
                kept = {running[position] for position in _better_half(scores)}
                running = sorted(kept | {0} if keep_first else kept)
        return best

    def _gains_over_erm(self, setting: int, vicinities: list[Vicinity]) -> list[float]:
        folds = [
            fold
            for fold in self.folds
            if all((fold, setting, vicinity) in self._scores for vicinity in vicinities)
        ]
        erm = self._mean_score(folds, self.erm_setting, None)
        return [self._mean_score(folds, setting, vicinity) - erm for vicinity in vicinities]

    def _mean_score(self, folds: list[Fold], setting: int, vicinity: Vicinity | None) -> float:
        return sum(self._score(fold, setting, vicinity) for fold in folds) / len(folds)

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
            with warnings.catch_warnings():
                if self.plan.tunes_lighter:
                    # A lighter model is stopped early on purpose. The real one will still warn.
                    warnings.simplefilter("ignore", ConvergenceWarning)
                model = fold.fit_to_score(self.plan.tuning_grid, setting, vicinity)
            self._scores[key] = fold.score(model, self._scoring)
        return self._scores[key]


def first_best(scores: list[float]) -> int:
    """Return the position of the highest score, the earliest among ties. NaN never wins."""
    known = np.where(np.isnan(scores), -np.inf, scores)
    highest = known.max()
    is_tied = np.abs(known - highest) <= _TIE * abs(highest)
    return int(np.argmax(is_tied))


def _better_half(scores: list[float]) -> list[int]:
    """Return the positions of the higher scores, with ties settled as by `first_best`."""
    others, kept = list(range(len(scores))), list[int]()
    while len(kept) < len(others):
        kept.append(others.pop(first_best([scores[position] for position in others])))
    return kept


def _loosen(pick: PickSetting, grid: ParamGrid, setting: int) -> int:
    """Loosen the setting for as long as that helps: a vicinity may want less of a penalty."""
    while (best := pick([setting, *looser_settings(grid, setting)])) != setting:
        setting = best
    return setting


def _sweep_parameters(pick: PickSetting, grid: ParamGrid, setting: int) -> int:
    """Try every value of one parameter after another: new examples may want another kernel."""
    names = {parameter_name(path) for path in grid[setting]}
    for name in sorted(names, key=lambda name: (name == "C", name)):  # C comes last.
        setting = pick([setting, *_settings_along(grid, setting, name)])
    return setting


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
