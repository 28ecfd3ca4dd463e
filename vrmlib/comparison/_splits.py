"""Outer and inner folds that respect classes, groups and time."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.model_selection import BaseCrossValidator, TimeSeriesSplit, check_cv
from sklearn.utils.metadata_routing import get_routing_for_object

from vrmlib._checks import IntArray, check_choice, check_count
from vrmlib._input.repeats import describe_repeats, find_copies
from vrmlib._setup.resolve import Setup

CV: TypeAlias = int | str | BaseCrossValidator | Iterable[tuple[ArrayLike, ArrayLike]] | None

_OUTER_FOLDS = 5
_INNER_FOLDS = 3
_MIN_DISTINCT_ROWS = 10
# With fewer groups than this, a repeat gives much the same folds again.
_MIN_GROUPS_TO_REPEAT = 20
# Nearby times are alike, so a test fold counts as only this many independent stretches.
_STRETCHES_OF_TIME = 4
# So small a share of rows may go untested. It moves an accuracy by no more than that.
_MAX_UNTESTED_SHARE = 0.01


class Split(NamedTuple):
    """Positions of rows."""

    train: IntArray
    test: IntArray


def make_split(n_rows: int, train: Any, test: Any) -> Split:
    """Return the split for anything that can index the rows: positions, a mask or a slice."""
    rows = np.arange(n_rows)
    return Split(rows[train], rows[test])


@dataclass(frozen=True, eq=False)
class Splitter:
    """Makes folds. Its arrays hold an integer code for each row, or are None.

    Attributes
    ----------
    labels : The classes, by which folds are stratified.
    groups : A group stays on one side of every split.
    times : If given, a model is tested only on later rows.
    gap : How many times are left out between training and test rows.
    copies : Sets of equal rows. They stay together like groups, but only in our own folds.
    """

    labels: IntArray | None
    groups: IntArray | None = None
    times: IntArray | None = None
    gap: int = 0
    copies: IntArray | None = None

    def units(self, rows: IntArray) -> IntArray:
        """Return a number for each row, the same for rows that belong together."""
        for codes in (self.groups, self.times, self.copies):
            if codes is not None:
                return codes[rows]
        return rows

    def split(self, rows: IntArray, n_folds: int, rng: np.random.Generator) -> list[Split]:
        """Return up to ``n_folds`` splits of ``rows``. In time order the latest comes first."""
        if self.times is not None:
            return self._split_in_time(rows, self.times, n_folds)
        folds = self._assign_folds(rows, n_folds, rng)
        return [Split(rows[folds != k], rows[folds == k]) for k in range(folds.max() + 1)]

    def inner_splits(self, rows: IntArray, seed: int) -> list[Split]:
        """Return the splits on which to tune within ``rows``."""
        splits = self.split(rows, _INNER_FOLDS, np.random.default_rng(seed))
        splits = [split for split in splits if self.is_trainable(split.train)]
        if not splits:
            raise ValueError(
                f"A training fold of {len(rows)} rows cannot be split again for tuning: it has "
                "too few rows, groups or classes. Use more data, or other folds."
            )
        return splits

    def is_trainable(self, rows: IntArray) -> bool:
        """Whether there are two rows or more, and two classes or more if there are classes."""
        if len(rows) < 2:
            return False
        return self.labels is None or bool(np.ptp(self.labels[rows]))

    def check(self, split: Split) -> None:
        """Raise unless a model can be fitted on one side and fairly scored on the other."""
        train, test = split
        if not len(test) or not self.is_trainable(train):
            raise ValueError(
                "A split has no test rows, or too few rows or classes to train on. Check that the "
                "rows are not sorted by class, and that no group spans the whole period."
            )
        if np.isin(train, test).any():
            raise ValueError("cv puts a row on both sides of a split. Use disjoint parts.")
        if self.groups is not None and np.isin(self.groups[train], self.groups[test]).any():
            raise ValueError("cv puts a group on both sides of a split. Use GroupKFold, or None.")

    def blocks(self, rows: IntArray, at_most: int | None = None) -> IntArray:
        """Number the independent blocks of a test fold: its rows, groups or stretches of time.

        With ``at_most``, rows or groups are pooled into that many blocks, class by class.
        """
        first_rows, unit_of_row = self._number_units(rows)
        n_units = len(first_rows)
        if self.times is not None:
            rank = np.argsort(np.argsort(self.times[rows[first_rows]]))
            block_of_unit = rank * min(_STRETCHES_OF_TIME, n_units) // n_units
        elif at_most is not None:
            strata = first_rows if self.labels is None else self.labels[rows[first_rows]]
            rank = np.argsort(np.argsort(strata, kind="stable"))
            block_of_unit = rank % at_most
        else:
            return unit_of_row
        return block_of_unit[unit_of_row]

    def _number_units(self, rows: IntArray) -> tuple[IntArray, IntArray]:
        """Return where in ``rows`` each unit first appears, and each row's unit from 0."""
        _, first, unit_of_row = np.unique(self.units(rows), return_index=True, return_inverse=True)
        return first, unit_of_row

    def _assign_folds(self, rows: IntArray, n_folds: int, rng: np.random.Generator) -> IntArray:
        """Return each row's test fold, or -1. Units go round the folds class by class."""
        first_rows, unit_of_row = self._number_units(rows)
        n_units = len(first_rows)
        strata = np.zeros(n_units, int) if self.labels is None else self.labels[rows[first_rows]]
        order = np.lexsort((rng.random(n_units), strata))
        # The only row of a class stays in training, so that every model knows every class. But
        # many such rows are a long tail of classes, and the score must count the errors on it.
        is_alone = np.bincount(strata)[strata[order]] == 1
        if self.groups is None and is_alone.sum() <= max(1, _MAX_UNTESTED_SHARE * n_units):
            order = order[~is_alone]
        fold_of_unit = np.full(n_units, -1)
        fold_of_unit[order] = np.arange(len(order)) % n_folds
        return fold_of_unit[unit_of_row]

    def _split_in_time(self, rows: IntArray, times: IntArray, n_folds: int) -> list[Split]:
        """Cut the rows into even periods, and test each but the first on those before it."""
        rows = rows[np.argsort(times[rows], kind="stable")]
        sizes = [len(part) for part in np.array_split(rows, n_folds + 1)]
        periods = np.repeat(np.arange(n_folds + 1), sizes)
        # Rows of one time all go to the period of the first of them.
        _, first_rows, time_of_row = np.unique(times[rows], return_index=True, return_inverse=True)
        periods = periods[first_rows[time_of_row]]
        splits = []
        for period in reversed(np.unique(periods)[1:]):
            test = rows[periods == period]
            train = rows[times[rows] < times[test[0]] - self.gap]
            if self.groups is not None:
                train = train[~np.isin(self.groups[train], self.groups[test])]
            splits.append(Split(train, test))
        return splits


def make_splitter(setup: Setup) -> Splitter:
    """Return what splits these rows. Groups, if given, settle which rows belong together."""
    may_have_copies = setup.groups is None and not setup.independent
    return Splitter(
        labels=pd.factorize(setup.y)[0] if setup.n_classes else None,
        groups=setup.groups,
        times=setup.times,
        copies=find_copies(setup.X, setup.y) if may_have_copies else None,
    )


def outer_splits(
    cv: CV, setup: Setup, n_repeats: int, rng: np.random.Generator
) -> tuple[list[Split], Splitter, str]:
    """Return the outer splits, the splitter for the inner ones, and a description.

    Only the default folds are repeated.
    """
    splitter = make_splitter(setup)
    rows = np.arange(setup.n_rows)
    times = rows if setup.times is None else setup.times
    n_folds = _OUTER_FOLDS
    if isinstance(cv, str):
        check_choice("cv", cv, ("time",))
        splitter = replace(splitter, times=times)
    elif isinstance(cv, Integral):
        n_folds, n_repeats = check_count("cv", cv, minimum=2), 1

    if not (cv is None or isinstance(cv, str | Integral)):
        splits = _user_splits(cv, setup)
        splitter = _keep_time_order(splitter, splits, times, cv)
        description = f"{len(splits)} splits from {type(cv).__name__}"
    elif splitter.times is not None:
        splits = _time_splits(splitter, rows, n_folds, rng)
        description = f"{len(splits)} splits in time order"
    else:
        splits, description = _shuffled_splits(splitter, rows, n_folds, n_repeats, rng)

    if len(splits) < 2:
        raise ValueError("An interval needs at least 2 splits. Pass more folds, groups or times.")
    for split in splits:
        splitter.check(split)
    return splits, splitter, description


def _time_splits(
    splitter: Splitter, rows: IntArray, n_folds: int, rng: np.random.Generator
) -> list[Split]:
    def can_tune(split: Split) -> bool:
        inner_splits = splitter.split(split.train, _INNER_FOLDS, rng)
        return any(splitter.is_trainable(inner.train) for inner in inner_splits)

    splits = splitter.split(rows, n_folds, rng)[::-1]
    # The earliest rows may hold only one class or one time. They then serve for training only.
    usable = [split for split in splits if can_tune(split)]
    return usable if len(usable) > 1 else splits


def _shuffled_splits(
    splitter: Splitter, rows: IntArray, n_folds: int, n_repeats: int, rng: np.random.Generator
) -> tuple[list[Split], str]:
    n_units = len(np.unique(splitter.units(rows)))
    if splitter.copies is not None and n_units < _MIN_DISTINCT_ROWS:
        raise ValueError(
            f"{describe_repeats(splitter.copies)} The {n_units} different ones are too few for "
            "folds. If equal rows are separate cases, use independent=True (--independent)."
        )
    if splitter.groups is not None or splitter.copies is not None:
        kind = "grouped folds"
        if n_units < _MIN_GROUPS_TO_REPEAT:
            n_repeats = 1
    else:
        kind = "folds" if splitter.labels is None else "stratified folds"
    splits = []
    for _ in range(n_repeats):
        splits += splitter.split(rows, n_folds, rng)
    description = f"{len(splits) // n_repeats} {kind}"
    if n_repeats > 1:
        description += f", repeated {n_repeats} times"
    return splits, description


def _user_splits(cv: CV, setup: Setup) -> list[Split]:
    splitter = check_cv(cv)
    groups = setup.groups
    # scikit-learn's splitters warn about groups that they do not use.
    if hasattr(splitter, "get_metadata_routing"):
        routing = get_routing_for_object(splitter)
        if not routing.consumes("split", ["groups"]):
            groups = None
    splits = splitter.split(setup.X, setup.y, groups)
    return [make_split(setup.n_rows, train, test) for train, test in splits]


def _keep_time_order(splitter: Splitter, splits: list[Split], times: IntArray, cv: CV) -> Splitter:
    """If the user's splits train only on earlier rows, make the inner folds do so too."""

    def is_in_order(split: Split) -> bool:
        if not len(split.train) or not len(split.test):
            return False
        return bool(times[split.train].max() < times[split.test].min())

    if all(map(is_in_order, splits)):
        return replace(splitter, times=times, gap=cv.gap if isinstance(cv, TimeSeriesSplit) else 0)
    if splitter.times is not None:
        raise ValueError("cv trains on rows that are not earlier than its test rows. Use None.")
    return splitter
