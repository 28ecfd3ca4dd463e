"""Finds the values at which a model's features jump: category codes, thresholds, codes for missing.

No step is known by its class. The rows are nudged by a trillionth of their range and sent through
the fitted steps, which shows an encoder inside a user's own function as plainly as any other.
"""

import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.utils import gen_batches
from sklearn.utils.validation import check_is_fitted

from vrmlib._checks import FloatArray, IntArray
from vrmlib._input.declared import declared_categories, declared_tests, declares
from vrmlib._input.models import Part, apply_steps, is_model, is_sampler, parts
from vrmlib._input.tables import (
    as_floats,
    as_table,
    common_dtype,
    numeric_columns,
    read_block,
    take_columns,
    take_rows,
    write_block,
)

_NUDGE = 1e-12
# A feature has jumped if it moves by this share of its size, which rounding cannot explain.
_JUMP = 1e-6
_ROWS_TO_NUDGE = 500
_CELLS_AT_ONCE = 2**20
# A threshold matters if at least this share of the rows, and two of them, lie exactly on it.
_TIED_SHARE = 0.02
# What a step raises at a value that it cannot take.
_REFUSALS = (ArithmeticError, AttributeError, LookupError, RuntimeError, TypeError, ValueError)


@dataclass
class Jumps:
    """The columns that are ``codes`` at every value, and the exact ``values`` of others.

    ``needs_integers`` says that the steps treat a table of integers differently from one of floats.
    """

    codes: set[int] = field(default_factory=set)
    values: dict[int, set[float]] = field(default_factory=dict)
    needs_integers: bool = False


def readers(model: Any, fit_params: dict[str, Any]) -> list[list[Part]]:
    """Return the parts that may read exact values, grouped by the steps in front of them."""
    groups: dict[tuple[int, ...], list[Part]] = {}
    for variant in _with_searched_steps(model):
        for part in parts(variant):
            # A stack's last model gets predictions, not the columns.
            if "final_estimator" in part.path or (part.is_step and not is_sampler(part.model)):
                continue
            if part.steps or declares(part.model, fit_params):
                groups.setdefault(tuple(map(id, part.steps)), []).append(part)
    return list(groups.values())


def _with_searched_steps(model: Any) -> Iterator[Any]:
    """Yield the model, and its variant for each estimator that a search would put into it."""
    yield model
    for part in parts(model):
        grids = part.settings.get("param_grid") or part.settings.get("param_distributions")
        if not grids or hasattr(part.model, "best_estimator_"):
            continue
        for grid in grids if isinstance(grids, list) else [grids]:
            for name, values in grid.items():
                for step in filter(is_model, values if isinstance(values, list | tuple) else ()):
                    yield clone(model).set_params(**{f"{part.prefix}estimator__{name}": step})


def find_jumps(
    groups: list[list[Part]], X: Any, y: Any, columns: IntArray, fit_params: dict[str, Any]
) -> Jumps:
    """Return the jumps in these numeric columns. Steps that are unfitted are fitted as clones."""
    jumps = Jumps()
    for group in groups:
        learners = [part.model for part in group]
        if sparse.issparse(X):
            for learner in [] if group[0].steps else learners:
                jumps.codes.update(declared_categories(learner, X, fit_params).tolist())
            continue
        with warnings.catch_warnings(action="ignore"):
            try:
                probe = _Probe(_fitted(group[0].steps, X, y), learners, fit_params, X, columns)
                probe.add_to(jumps)
            except _REFUSALS:
                # The steps fail on the rows as they are, which the model's own call will report.
                continue
    return jumps


def _fitted(steps: tuple[Any, ...], X: Any, y: Any) -> list[Any]:
    transformers = [step for step in steps if hasattr(step, "transform")]
    try:
        for step in transformers:
            check_is_fitted(step)
    except NotFittedError:
        # A step may work in place.
        transformers, X = clone(transformers), X.copy()
        for step in transformers[:-1]:
            X = step.fit(X.copy(), y).transform(X)
        transformers[-1].fit(X, y)
    return transformers


@dataclass(frozen=True, eq=False)
class _Features:
    """What the learners see of some rows: ``numbers``, and ``labels`` that must match exactly."""

    numbers: Any
    labels: list[Any]

    def rows_that_differ(self, other: "_Features", tolerance: FloatArray) -> Any:
        if sparse.issparse(self.numbers):
            changes = abs(self.numbers - other.numbers) @ sparse.diags_array(1 / tolerance) > 1
        else:
            changes = np.abs(self.numbers - other.numbers) > tolerance
            changes |= np.isnan(self.numbers) != np.isnan(other.numbers)
        unequal = [own != theirs for own, theirs in zip(self.labels, other.labels, strict=True)]
        return np.any([np.ravel(each.sum(axis=1)) for each in (changes, *unequal)], axis=0)

    def tolerance(self) -> FloatArray:
        if sparse.issparse(self.numbers):
            sizes = abs(self.numbers).max(axis=0).toarray().ravel()
        else:
            sizes = np.abs(np.nan_to_num(self.numbers, posinf=0, neginf=0)).max(axis=0)
        # A feature that is zero but for rounding is judged against the others.
        floor = np.clip(1e3 * _NUDGE * sizes.max(initial=0), 1e-300, 1e-3)
        return np.maximum(_JUMP * sizes, floor)


class _Probe:
    """Nudges cells of ``X`` in front of one line of fitted steps and the learners behind it."""

    def __init__(
        self,
        steps: list[Any],
        learners: list[Any],
        fit_params: dict[str, Any],
        X: Any,
        columns: IntArray,
    ) -> None:
        self.steps, self.learners, self.fit_params = steps, learners, fit_params
        self.X, self.columns, self.block = X, columns, read_block(X, columns)
        low, high = np.fmin.reduce(self.block), np.fmax.reduce(self.block)
        self.ranges = np.where(high > low, high - low, 1.0)
        # Codes for missing are extreme, and may be rare.
        extremes = [(self.block == limit).argmax(axis=0) for limit in (low, high)]
        spaced = np.arange(len(X))[:: -(-len(X) // _ROWS_TO_NUDGE)]
        self.some_rows = np.unique(np.concatenate([spaced, *extremes]))
        self.reference = self._features(self._rows(self.some_rows))
        self.tolerance = self.reference.tolerance()

    def add_to(self, jumps: Jumps) -> None:
        if not any(self._anything_jumps(sign) for sign in (1, -1)):
            return
        if self._differ(self._rows(self.some_rows), self.reference).any():
            return  # The steps are random, so a nudge shows nothing.
        minds_type, dtype = self._anything_jumps(0), common_dtype(self.X)
        if minds_type and dtype is not None and dtype.kind in "iu":
            jumps.needs_integers = True
            return
        cells = {place: self._telling_cells(place) for place in range(len(self.columns))}
        places = np.concatenate([np.full(len(rows), place) for place, (rows, _) in cells.items()])
        rows, is_tied = map(np.concatenate, zip(*cells.values(), strict=True))
        up, down = self._cells_that_jump(rows, places, minds_type).T
        matters = (up & down) | ((up | down) & is_tied)
        for place in np.unique(places[matters]):
            column, own = int(self.columns[place]), places == place
            if (up & down)[own].all():
                jumps.codes.add(column)
            else:
                found = self.block[rows[own & matters], place].tolist()
                jumps.values.setdefault(column, set()).update(found)

    def _telling_cells(self, place: int) -> tuple[IntArray, Any]:
        """Return a row for each extreme or common value of a column, and which are common."""
        present = np.flatnonzero(~np.isnan(self.block[:, place]))
        _, first, counts = np.unique(
            self.block[present, place], return_index=True, return_counts=True
        )
        is_tied = counts >= max(2, _TIED_SHARE * len(present))
        is_telling = is_tied | np.isin(np.arange(len(counts)), (0, len(counts) - 1))
        return present[first[is_telling]], is_tied[is_telling]

    def _anything_jumps(self, sign: int) -> bool:
        nudged = self._nudged(self.some_rows, np.arange(len(self.columns)), sign)
        try:
            return bool(self._differ(nudged, self.reference).any())
        except _REFUSALS:
            return True

    def _cells_that_jump(self, rows: IntArray, places: IntArray, minds_type: bool) -> Any:
        """Nudge one cell in each of these rows up and down, and return whether each way jumps.

        Steps that refuse the rows are given fewer columns at a time. So are those that mind the
        type: to them, the mere change of a column to floats is a jump.
        """
        distinct, place_numbers = np.unique(places, return_inverse=True)
        is_small = len(rows) * self.X.shape[1] <= _CELLS_AT_ONCE
        if len(distinct) == 1 or (is_small and not minds_type):
            twice = np.tile(rows, 2)
            up = 1 * (place_numbers[:, None] == np.arange(len(distinct)))
            try:
                nudged = self._features(self._nudged(twice, distinct, np.vstack([up, -up])))
            except _REFUSALS:
                if len(distinct) == 1:
                    return np.ones((len(rows), 2), dtype=bool)
            else:
                reference = self._features(self._rows(twice))
                return nudged.rows_that_differ(reference, self.tolerance).reshape(2, -1).T
        halves = gen_batches(len(distinct), -(-len(distinct) // 2))
        shares = (np.isin(places, distinct[half]) for half in halves)
        return np.vstack([self._cells_that_jump(rows[s], places[s], minds_type) for s in shares])

    def _rows(self, rows: IntArray) -> Any:
        """Return these rows in double precision, where a nudge is not lost."""
        table = take_rows(self.X, rows)
        if isinstance(table, pd.DataFrame):
            singles = {name: float for name, kind in table.dtypes.items() if kind == np.float32}
            return table.astype(singles) if singles else table
        return table.astype(float) if table.dtype == np.float32 else table

    def _nudged(self, rows: IntArray, places: IntArray, signs: Any) -> Any:
        cells = self.block[np.ix_(rows, places)]
        cells += signs * np.fmax(_NUDGE * self.ranges[places], 4 * np.spacing(np.abs(cells)))
        return write_block(self._rows(rows), np.arange(len(rows)), self.columns[places], cells)

    def _differ(self, rows: Any, reference: _Features) -> Any:
        return self._features(rows).rows_that_differ(reference, self.tolerance)

    def _features(self, rows: Any) -> _Features:
        table = as_table(apply_steps(self.steps, rows))
        labels = []
        if sparse.issparse(table):
            numbers = table.astype(float)
        else:
            table = table if table.ndim == 2 else np.reshape(np.asarray(table), (len(table), -1))
            if isinstance(table, np.ndarray):
                with suppress(TypeError, ValueError):  # A learner reads "1.5" as a number.
                    table = as_floats(table)
            numeric = numeric_columns(table)
            numbers = as_floats(take_columns(table, numeric))
            labels.append(_as_labels(table, np.setdiff1d(np.arange(table.shape[1]), numeric)))
        for learner in self.learners:
            labels.append(_as_labels(table, declared_categories(learner, table, self.fit_params)))
            labels += declared_tests(learner, numbers)
        return _Features(numbers, labels)


def _as_labels(table: Any, positions: IntArray) -> Any:
    if sparse.issparse(table):
        return table[:, positions].toarray()
    cells = np.asarray(take_columns(table, positions), dtype=object)
    return np.where(pd.isna(cells), np.array(None), cells)
