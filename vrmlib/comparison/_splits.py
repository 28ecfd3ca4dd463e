"""Outer and inner folds that respect classes, groups and time."""

from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.model_selection import TimeSeriesSplit, check_cv
from sklearn.utils.metadata_routing import get_routing_for_object

from vrmlib._checks import IntArray, check_choice, check_count
from vrmlib._input.repeats import describe_repeats

Split = tuple[IntArray, IntArray]

_OUTER_FOLDS = 5
_INNER_FOLDS = 3
_FEWEST_DISTINCT_ROWS = 10
# With fewer groups than this, a repeat gives much the same folds again.
_GROUPS_TO_REPEAT = 20
# Nearby times are alike, so a test fold counts as only this many independent stretches.
_STRETCHES = 4
# So small a share of rows may go untested. It moves an accuracy by no more than that.
_UNTESTED_SHARE = 0.01


@dataclass(frozen=True, eq=False)
class Splitter:
    """Splits rows. ``labels``, ``groups`` and ``times`` are integer codes for each row.

    ``times`` is None unless the order matters. ``gap`` then separates training from test rows.
    ``copies`` are sets of equal rows. They stay together like groups, but only in our own folds.
    """

    labels: IntArray | None
    groups: IntArray | None = None
    times: IntArray | None = None
    gap: int = 0
    copies: IntArray | None = None

    def units(self, rows: IntArray) -> IntArray:
        """Return a number for each row, the same for rows that belong together."""
        known = (self.groups, self.times, self.copies)
        return next((codes[rows] for codes in known if codes is not None), rows)

    def split(self, rows: IntArray, n_folds: int, rng: np.random.Generator) -> list[Split]:
        """Return up to ``n_folds`` splits of ``rows``. In time order the latest comes first."""
        if self.times is not None:
            return self._in_time(
                rows[np.argsort(self.times[rows], kind="stable")], self.times, n_folds
            )
        fold = self._deal(rows, n_folds, rng)
        return [(rows[fold != k], rows[fold == k]) for k in range(fold.max() + 1)]

    def inner(self, rows: IntArray, seed: int) -> list[Split]:
        """Return the splits on which to tune within ``rows``."""
        rng = np.random.default_rng(seed)
        splits = [each for each in self.split(rows, _INNER_FOLDS, rng) if self.can_fit(each[0])]
        if not splits:
            raise ValueError(
                f"A training fold of {len(rows)} rows cannot be split again for tuning: it has "
                "too few rows, groups or classes. Use more data, or other folds."
            )
        return splits

    def fewest_training_rows(self, rows: IntArray, seed: int) -> int:
        """Return the size of the smallest training set among the inner splits."""
        return min(len(train) for train, _ in self.inner(rows, seed))

    def can_fit(self, rows: IntArray) -> bool:
        """Whether a model can be fitted on these rows."""
        return len(rows) > 1 and (self.labels is None or bool(np.ptp(self.labels[rows])))

    def parts(self, rows: IntArray, at_most: int | None = None) -> IntArray:
        """Number the independent parts of a test fold: its rows, groups or stretches of time."""
        _, first, unit = np.unique(self.units(rows), return_index=True, return_inverse=True)
        if self.times is not None:
            rank = np.argsort(np.argsort(self.times[rows[first]]))
            return (rank * min(_STRETCHES, len(first)) // len(first))[unit]
        if at_most is None:
            return unit
        strata = first if self.labels is None else self.labels[rows[first]]
        return (np.argsort(np.argsort(strata, kind="stable")) % at_most)[unit]

    def _deal(self, rows: IntArray, n_folds: int, rng: np.random.Generator) -> IntArray:
        """Deal rows, or groups, to the folds class by class, however rare a class is."""
        _, first, unit = np.unique(self.units(rows), return_index=True, return_inverse=True)
        strata = np.zeros(len(first), int) if self.labels is None else self.labels[rows[first]]
        order = np.lexsort((rng.random(len(first)), strata))
        # The only row of a class stays in training, so that every model knows every class. But
        # many such rows are a long tail of classes, and the score must count the errors on it.
        is_alone = np.bincount(strata)[strata[order]] == 1
        if self.groups is None and is_alone.sum() <= max(1, _UNTESTED_SHARE * len(first)):
            order = order[~is_alone]
        fold = np.full(len(first), -1)
        fold[order] = np.arange(len(order)) % n_folds
        return fold[unit]

    def _in_time(self, rows: IntArray, times: IntArray, n_folds: int) -> list[Split]:
        """Cut rows that are in order into even periods, and test each on those before it."""
        sizes = [len(part) for part in np.array_split(rows, n_folds + 1)]
        _, first, moment = np.unique(times[rows], return_index=True, return_inverse=True)
        period = np.repeat(np.arange(n_folds + 1), sizes)[first[moment]]
        splits = []
        for test in (rows[period == each] for each in np.unique(period)[:0:-1]):
            train = rows[times[rows] < times[test[0]] - self.gap]
            if self.groups is not None:
                train = train[~np.isin(self.groups[train], self.groups[test])]
            splits.append((train, test))
        return splits


def outer_splits(
    cv: Any, X: Any, y: Any, splitter: Splitter, repeats: int, rng: np.random.Generator
) -> tuple[list[Split], Splitter, str]:
    """Return the outer splits, the splitter for the inner ones, and a description."""
    labels, groups, rows = splitter.labels, splitter.groups, np.arange(len(y))
    times = rows if splitter.times is None else splitter.times
    if isinstance(cv, str):
        check_choice("cv", cv, ("time",))
    is_count = cv is None or isinstance(cv, Integral)
    n_folds = check_count("cv", cv, minimum=2) if is_count and cv is not None else _OUTER_FOLDS
    if isinstance(cv, str) or (is_count and splitter.times is not None):
        splitter = replace(splitter, times=times)
        splits = splitter.split(rows, n_folds, rng)[::-1]
        # The earliest rows may hold only one class or one time. They then serve for training only.
        usable = [
            (train, test)
            for train, test in splits
            if any(splitter.can_fit(a) for a, _ in splitter.split(train, _INNER_FOLDS, rng))
        ]
        splits = usable if len(usable) > 1 else splits
        description = f"{len(splits)} splits in time order"
    elif is_count:
        n_units = len(np.unique(splitter.units(rows)))
        if splitter.copies is not None and n_units < _FEWEST_DISTINCT_ROWS:
            raise ValueError(
                f"{describe_repeats(splitter.copies)} The {n_units} different ones are too few for "
                "folds. If equal rows are separate cases, use independent=True (--independent)."
            )
        is_grouped = groups is not None or splitter.copies is not None
        if cv is not None or (is_grouped and n_units < _GROUPS_TO_REPEAT):
            repeats = 1
        splits = [each for _ in range(repeats) for each in splitter.split(rows, n_folds, rng)]
        kind = "grouped " if is_grouped else "" if labels is None else "stratified "
        description = f"{len(splits) // repeats} {kind}folds"
        description += f", repeated {repeats} times" if repeats > 1 else ""
    else:
        splits = _own_splits(cv, X, y, groups)
        if all(len(a) and len(b) and times[a].max() < times[b].min() for a, b in splits):
            gap = cv.gap if isinstance(cv, TimeSeriesSplit) else 0
            splitter = replace(splitter, times=times, gap=gap)
        elif splitter.times is not None:
            raise ValueError("cv trains on rows that are not earlier than its test rows. Use None.")
        description = f"{len(splits)} splits from {type(cv).__name__}"
    _check_splits(splits, splitter)
    return splits, splitter, description


def _own_splits(cv: Any, X: Any, y: Any, groups: IntArray | None) -> list[Split]:
    cv, rows = check_cv(cv), np.arange(len(y))
    is_ours_to_ask = hasattr(cv, "get_metadata_routing")
    takes_groups = not is_ours_to_ask or get_routing_for_object(cv).consumes("split", ["groups"])
    made = cv.split(X, y, groups if takes_groups else None)
    return [(rows[train], rows[test]) for train, test in made]


def _check_splits(splits: list[Split], splitter: Splitter) -> None:
    if len(splits) < 2:
        raise ValueError("An interval needs at least 2 splits. Pass more folds, groups or times.")
    for split in splits:
        check_split(split, splitter)


def check_split(split: Split, splitter: Splitter) -> None:
    """Raise unless a model can be fitted on one side and fairly scored on the other."""
    (train, test), groups = split, splitter.groups
    if not len(test) or not splitter.can_fit(train):
        raise ValueError(
            "A split has no test rows, or too few rows or classes to train on. Check that the "
            "rows are not sorted by class, and that no group spans the whole period."
        )
    if np.isin(train, test).any():
        raise ValueError("cv puts a row on both sides of a split. Use disjoint parts.")
    if groups is not None and np.isin(groups[train], groups[test]).any():
        raise ValueError("cv puts a group on both sides of a split. Use GroupKFold, or None.")
