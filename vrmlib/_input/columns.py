"""The one rule for the columns that a vicinity leaves as they are, unless the user names them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator

from vrmlib._checks import FloatArray, IntArray, Targets
from vrmlib._input.declared import binarizes, missing_code
from vrmlib._input.jumps import Jumps, find_jumps, parts_to_probe
from vrmlib._input.models import parts
from vrmlib._input.tables import (
    Matrix,
    categorical_columns,
    finite_columns,
    numeric_columns,
    read_block,
    resolve_columns,
    take_columns,
    take_rows,
)

# Among fewer rows, two values are no sign of a binary feature.
_MIN_ROWS_FOR_BINARY = 10
# Fewer columns than a 6 x 6 image has are taken for a table, whatever they hold.
_MIN_IMAGE_COLUMNS = 36
# A pixel at the border has two values only because so few images touch it.
_MAX_BORDER_PIXEL_ROWS = 3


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
        """Return the sorted positions of all fixed columns.

        A vicinity that ``moves_flags``, such as dropout, may move binary features. It also keeps
        a zero at zero, so it may move a column whose only exact value is 0.
        """
        fixed = self.non_numeric | self.codes
        if moves_flags:
            fixed |= {column for column, values in self.exact.items() if values != {0}}
        else:
            fixed |= self.binary | self.exact.keys()
        return np.array(sorted(fixed), dtype=np.intp)

    def zero_fixed_errors(self, x_std: FloatArray | None, X: Matrix) -> FloatArray | None:
        """Return ``x_std`` with no error in a category code or an exact value."""
        if x_std is None or not (self.codes or self.exact):
            return x_std
        x_std = x_std.copy()
        x_std[:, list(self.codes)] = 0
        for column, values in self.exact.items():
            cells = read_block(X, np.array([column]))[:, 0]
            x_std[np.isin(cells, list(values)), column] = 0
        return x_std if x_std.any() else None


def fixed_columns(
    X: Matrix,
    y: Targets | None = None,
    models: Iterable[BaseEstimator] = (),
    fit_params: dict[str, Any] | None = None,
    *,
    has_layout: bool = False,
    named: Any = None,
) -> FixedColumns:
    """Return the columns of ``X`` that stay, by its values and by what the models make of them.

    Where a row ``has_layout``, as an image or a series does, none stays. If only the ``named``
    columns can move, the models are asked about those alone.
    """
    if has_layout and X.ndim > 1:
        estimators = [part.model for model in models for part in parts(model)]
        _refuse_codes_for_missing(X, estimators)
        return FixedColumns(needs_ties=any(map(binarizes, estimators)))
    if X.ndim != 2:
        return FixedColumns()

    fit_params = fit_params or {}
    categorical = set(categorical_columns(X).tolist())
    groups = []
    for model in models:
        groups += parts_to_probe(model, fit_params)
    # A model that preprocesses its columns may take text. For any other, text is an error later.
    text = set()
    if groups:
        text = set(range(X.shape[1])) - set(numeric_columns(X).tolist()) - categorical

    numeric = finite_columns(X)
    probed = numeric if named is None else np.intersect1d(numeric, resolve_columns(X, named))
    jumps = find_jumps(groups, X, y, probed, fit_params) if probed.size else Jumps()
    binary = set(_binary_columns(X, numeric).tolist())
    # Names, notes and dates differ in most rows, and would leave mixup no partner.
    text_categories = {column for column in text if 2 * _count_values(X, column) <= X.shape[0]}
    return FixedColumns(
        non_numeric=frozenset(categorical | text),
        binary=frozenset(binary),
        codes=frozenset(jumps.codes),
        exact=jumps.values,
        shared=frozenset(
            categorical | text_categories | binary | jumps.codes | jumps.values.keys()
        ),
        needs_integers=jumps.needs_integers,
    )


def fixed_by_type(X: Matrix) -> FixedColumns:
    """Return the columns that stay whatever the rows hold, as a fixed kernel requires."""
    if not isinstance(X, pd.DataFrame):
        return FixedColumns()
    non_numeric = set(range(X.shape[1])) - set(numeric_columns(X).tolist())
    return FixedColumns(non_numeric=frozenset(non_numeric))


def _count_values(X: Matrix, column: int) -> int:
    values = pd.DataFrame(take_columns(X, np.array([column]))).iloc[:, 0]
    return values.astype(str).nunique()


def _binary_columns(X: Matrix, numeric: IntArray) -> IntArray:
    if sparse.issparse(X) or X.shape[0] < _MIN_ROWS_FOR_BINARY or not numeric.size:
        return numeric[:0]
    # The first rows rule most columns out.
    first = np.sort(read_block(take_rows(X, slice(_MIN_ROWS_FOR_BINARY)), numeric), axis=0)
    candidates = numeric[(np.diff(first, axis=0) > 0).sum(axis=0) < 2]
    if not candidates.size:
        return candidates
    block = read_block(X, candidates)
    low, high = np.fmin.reduce(block), np.fmax.reduce(block)
    is_binary = (low < high) & ~((low < block) & (block < high)).any(axis=0)
    n_rarer = np.minimum((block == low).sum(axis=0), (block == high).sum(axis=0))
    # One odd value in a constant column makes no binary feature, unless the two are 0 and 1.
    is_binary &= (n_rarer > 1) | ((low == 0) & (high == 1))
    is_rare = n_rarer <= _MAX_BORDER_PIXEL_ROWS
    if (is_binary & is_rare).any():
        others = np.setdiff1d(numeric, candidates[is_binary])
        if share_units(np.nan_to_num(read_block(X, others))):
            is_binary &= ~is_rare
    return candidates[is_binary]


def share_units(block: FloatArray) -> bool:
    """Whether there are many columns, and they are mostly zero or most span the same range."""
    low, high = block.min(axis=0), block.max(axis=0)
    varying = low < high
    if varying.sum() < _MIN_IMAGE_COLUMNS:
        return False
    slack = 0.02 * (high.max() - low.min())
    spans_range = (low - low.min() <= slack) & (high.max() - high <= slack)
    if spans_range[varying].mean() > 0.5:
        return True
    return bool(low.min() == 0 and np.mean(block == 0) > 0.75)


def _refuse_codes_for_missing(X: Matrix, estimators: list[BaseEstimator]) -> None:
    for estimator in estimators:
        code = missing_code(estimator)
        if code is not None and not sparse.issparse(X) and np.any(np.asarray(X) == code):
            raise ValueError(
                f"{type(estimator).__name__} takes {code:g} for a missing value, and moving an "
                "image or a series would blend that with its neighbours. Mark the gaps with NaN."
            )
