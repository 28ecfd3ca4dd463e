"""The one rule for the columns that a vicinity leaves as they are, unless the user names them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from vrmlib._checks import FloatArray, IntArray
from vrmlib._input.declared import binarizes, missing_code
from vrmlib._input.jumps import find_jumps, readers
from vrmlib._input.models import parts
from vrmlib._input.tables import (
    categorical_columns,
    numeric_columns,
    read_block,
    resolve_columns,
    take_columns,
    take_rows,
)

# Among fewer rows, two values are no sign of a binary feature.
_ROWS_TO_TELL_BINARY = 10
# Fewer columns than a 6 x 6 image has are taken for a table, whatever they hold.
_MIN_SHARING = 36
# A pixel at the border has two values only because so few images touch it.
_RARE_PIXEL = 3


@dataclass(frozen=True)
class FixedColumns:
    """Positions of the columns that stay, by reason.

    Attributes
    ----------
    non_numeric : frozenset of int
        Columns of text, or of dtype category or bool.
    binary : frozenset of int
        Numeric columns with two values.
    codes : frozenset of int
        Numeric columns that a model takes for categories.
    exact : dict
        For each other column in which a model looks for exact values, those values.
    shared : frozenset of int
        The columns in which a row and its mixup partner must agree.
    needs_integers : bool
        Whether draws must be rounded to the integer dtype of the rows.
    needs_ties : bool
        Whether a model thresholds an image or a series, so that tiny moves must be undone.
    """

    non_numeric: frozenset[int] = frozenset()
    binary: frozenset[int] = frozenset()
    codes: frozenset[int] = frozenset()
    exact: dict[int, set[float]] = field(default_factory=dict)
    shared: frozenset[int] = frozenset()
    needs_integers: bool = False
    needs_ties: bool = False

    def positions(self, *, moves_flags: bool = False) -> IntArray:
        """Return all of them. A vicinity that ``moves_flags`` also keeps a zero count at zero."""
        fixed = self.non_numeric | self.codes
        if moves_flags:
            fixed |= {column for column, values in self.exact.items() if values != {0}}
        else:
            fixed |= self.binary | self.exact.keys()
        return np.array(sorted(fixed), dtype=np.intp)

    def without_errors(self, x_std: FloatArray | None, X: Any) -> FloatArray | None:
        """Return ``x_std`` with no error in a category code or an exact value."""
        if x_std is None or not (self.codes or self.exact):
            return x_std
        x_std = x_std.copy()
        x_std[:, list(self.codes)] = 0
        for column, values in self.exact.items():
            x_std[np.isin(read_block(X, np.array([column]))[:, 0], list(values)), column] = 0
        return x_std if x_std.any() else None


def fixed_columns(
    X: Any,
    y: Any = None,
    models: Iterable[Any] = (),
    fit_params: dict[str, Any] | None = None,
    *,
    has_layout: bool = False,
    named: Any = None,
) -> FixedColumns:
    """Return the columns of ``X`` that stay, by its values and by what the models make of them.

    Where a row ``has_layout``, as an image or a series does, none stays. If only the ``named``
    columns can move, the models are asked about those alone.
    """
    if X.ndim != 2:
        return FixedColumns()
    if has_layout:
        estimators = [part.model for model in models for part in parts(model)]
        _refuse_codes_for_missing(X, estimators)
        return FixedColumns(needs_ties=any(map(binarizes, estimators)))
    numeric, non_numeric = numeric_columns(X), set(categorical_columns(X).tolist())
    groups = [group for model in models for group in readers(model, fit_params or {})]
    # A model that prepares its columns may well take text. Any other is told that it cannot.
    text = set(range(X.shape[1])) - set(numeric.tolist()) - non_numeric if groups else set()
    asked = numeric if named is None else np.intersect1d(numeric, resolve_columns(X, named))
    jumps = find_jumps(groups if asked.size else [], X, y, asked, fit_params or {})
    binary = set(_binary_columns(X, numeric).tolist())
    # Names, notes and dates differ in most rows, and would leave mixup no partner.
    levels = {column for column in text if 2 * _count_values(X, column) <= X.shape[0]}
    return FixedColumns(
        non_numeric=frozenset(non_numeric | text),
        binary=frozenset(binary),
        codes=frozenset(jumps.codes),
        exact=jumps.values,
        shared=frozenset(non_numeric | levels | binary | jumps.codes | jumps.values.keys()),
        needs_integers=jumps.needs_integers,
    )


def fixed_by_type(X: Any) -> FixedColumns:
    """Return the columns that stay whatever the rows hold, as a fixed kernel requires."""
    return FixedColumns(non_numeric=frozenset(categorical_columns(X).tolist()))


def _count_values(X: Any, column: int) -> int:
    return pd.DataFrame(take_columns(X, np.array([column]))).iloc[:, 0].astype(str).nunique()


def _binary_columns(X: Any, numeric: IntArray) -> IntArray:
    if sparse.issparse(X) or X.shape[0] < _ROWS_TO_TELL_BINARY or not numeric.size:
        return numeric[:0]
    # The first rows rule most columns out.
    first = np.sort(read_block(take_rows(X, slice(_ROWS_TO_TELL_BINARY)), numeric), axis=0)
    suspects = numeric[(np.diff(first, axis=0) > 0).sum(axis=0) < 2]
    if not suspects.size:
        return suspects
    block = read_block(X, suspects)
    low, high = np.fmin.reduce(block), np.fmax.reduce(block)
    is_binary = (low < high) & ~((low < block) & (block < high)).any(axis=0)
    n_rarer = np.minimum((block == low).sum(axis=0), (block == high).sum(axis=0))
    # One odd value in a constant column makes no binary feature, unless the two are 0 and 1.
    is_binary &= (n_rarer > 1) | ((low == 0) & (high == 1))
    is_rare = n_rarer <= _RARE_PIXEL
    if (is_binary & is_rare).any():
        graded = np.setdiff1d(numeric, suspects[is_binary])
        if share_units(np.nan_to_num(read_block(X, graded))):
            is_binary &= ~is_rare
    return suspects[is_binary]


def share_units(block: FloatArray) -> bool:
    """Whether there are many columns, and they are mostly zero or most span the same range."""
    low, high = block.min(axis=0), block.max(axis=0)
    if (varying := low < high).sum() < _MIN_SHARING:
        return False
    slack = 0.02 * (high.max() - low.min())
    spans = (low - low.min() <= slack) & (high.max() - high <= slack)
    return bool(spans[varying].mean() > 0.5 or (low.min() == 0 and np.mean(block == 0) > 0.75))


def _refuse_codes_for_missing(X: Any, estimators: list[Any]) -> None:
    for estimator in estimators:
        code = missing_code(estimator)
        if code is not None and not sparse.issparse(X) and np.any(np.asarray(X) == code):
            raise ValueError(
                f"{type(estimator).__name__} takes {code:g} for a missing value, and moving an "
                "image or a series would blend that with its neighbours. Mark the gaps with NaN."
            )
