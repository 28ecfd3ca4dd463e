"""The features that a function has made of each row, so that it need not see a row twice."""

import pickle
import warnings
from collections.abc import Callable
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.util import hash_array
from scipy import sparse

from vrmlib._checks import IntArray
from vrmlib._input.models import INPUT_ERRORS
from vrmlib._input.rows import row_keys
from vrmlib._input.tables import as_objects, common_dtype, join_rows, take_rows

# A memory takes no further rows once it holds this many values, which is 400 MB.
_MAX_VALUES = 50_000_000
# Features that differ by this share of their size differ by rounding, even in single precision.
_ROUNDING = 1e-5
_TABLES = (list, np.ndarray, pd.DataFrame, pd.Series, sparse.csr_array, sparse.csr_matrix)


class _Batch(NamedTuple):
    """Distinct rows of one `_form`, by their hashes, and their features."""

    form: object
    keys: pd.Index
    features: Any


class RowMemory:
    """Remembers a function's features, if a row's features do not depend on the other rows.

    That is tested on every batch until `settle` is called. A function that fails, such as one that
    centres a column or draws at random, is from then on called as usual.
    """

    def __init__(self) -> None:
        self.is_settled = False
        self._is_usable = True
        # Tuples are replaced and never changed, since splits may run in threads.
        self._batches: tuple[_Batch, ...] = ()
        self._settled_batches: tuple[_Batch, ...] = ()

    def settle(self) -> None:
        """End the tests, and keep the rows seen so far for good."""
        self.is_settled = True
        self._is_usable &= bool(self._batches)
        self._settled_batches = self._batches

    def forget_recent(self) -> None:
        """Drop the rows that have been seen since `settle`."""
        self._batches = self._settled_batches

    def call(self, function: Callable[[Any], Any], X: Any) -> Any:
        """Return ``function(X)``, but give the function only the rows that are new to it."""
        if not (self._is_usable and _count_rows(X)):
            return function(X)
        form, keys = _form(X), _hash_rows(X)
        batches = [batch for batch in self._batches if batch.form == form]
        found = _locate(batches, keys)
        new = np.flatnonzero((found < 0) & ~pd.Index(keys).duplicated())
        if new.size:
            features = function(_take(X, new))
            is_table = _count_rows(features) == len(new)
            if not (is_table and (self.is_settled or _is_row_wise(function, X, new, features))):
                self._is_usable, self._batches = False, ()
                return function(X)
            batches.append(_Batch(form, pd.Index(keys[new]), features))
            if sum(_count_values(batch.features) for batch in self._batches) < _MAX_VALUES:
                self._batches += (batches[-1],)
            found = _locate(batches, keys)
        features = _gather(batches, found)
        has_labels = all(isinstance(each, pd.DataFrame | pd.Series) for each in (X, features))
        return features.set_axis(X.index) if has_labels else features


def _count_rows(X: Any) -> int:
    """Return the number of rows, or 0 for anything that is not a table."""
    if not isinstance(X, _TABLES):
        return 0
    return len(X) if isinstance(X, list) else next(iter(X.shape), 0)


def _count_values(X: Any) -> int:
    return len(X) if isinstance(X, list) else X.size


def _form(X: Any) -> object:
    """Return all that a function can see of a table, apart from its rows."""
    if isinstance(X, list):
        return list
    if isinstance(X, pd.DataFrame):
        return tuple(X.dtypes.items())
    return type(X), X.dtype, X.shape[1:]


def _take(X: Any, rows: IntArray) -> Any:
    return [X[row] for row in rows] if isinstance(X, list) else take_rows(X, rows)


def _join(first: Any, second: Any) -> Any:
    return first + second if isinstance(first, list) else join_rows(first, second)


def _hash_rows(X: Any) -> NDArray[np.uint64]:
    """Return a hash of each row's exact content. To `row_keys`, "7" and "007" are one value."""
    if sparse.issparse(X):
        return row_keys(X)
    if isinstance(X, pd.DataFrame) and common_dtype(X) is None:
        cells = np.column_stack([_hash_rows(column) for _, column in X.items()])
    else:
        values = as_objects(X) if isinstance(X, list) else np.asarray(X)
        flat = values.ravel()
        if flat.dtype.kind not in "biuf":
            flat = as_objects(map(pickle.dumps, flat))
        cells = hash_array(flat, categorize=False).reshape(len(values), -1)
    return cells @ (hash_array(np.arange(1, cells.shape[1] + 1)) | np.uint64(1))


def _locate(batches: list[_Batch], keys: NDArray[np.uint64]) -> IntArray:
    """Return each key's position among the rows of all the batches together, or -1."""
    found, start = np.full(len(keys), -1), 0
    for batch in batches:
        missing = np.flatnonzero(found < 0)
        positions = batch.keys.get_indexer(keys[missing])
        found[missing] = np.where(positions < 0, -1, start + positions)
        start += len(batch.keys)
    return found


def _gather(batches: list[_Batch], found: IntArray) -> Any:
    """Return a copy of the features at these positions, which a later step may overwrite."""
    starts = np.cumsum([0, *(len(batch.keys) for batch in batches)])
    batch_of_row = np.searchsorted(starts, found, side="right") - 1
    pieces = [
        _take(batches[number].features, found[batch_of_row == number] - starts[number])
        for number in np.unique(batch_of_row)
    ]
    by_batch = np.argsort(batch_of_row, kind="stable")
    return _take(reduce(_join, pieces), np.argsort(by_batch))


def _is_row_wise(function: Callable[[Any], Any], X: Any, rows: IntArray, features: Any) -> bool:
    """Whether a random half of these rows, and the other half, each gets the same features."""
    shuffled = np.random.default_rng(0).permutation(len(rows))
    for half in np.array_split(shuffled, min(2, len(rows))):
        try:
            with warnings.catch_warnings(action="ignore"):
                alone = function(_take(X, rows[half]))
        except INPUT_ERRORS:
            return False
        has_same_form = _count_rows(alone) == len(half) and _form(alone) == _form(features)
        if not (has_same_form and _agree(alone, _take(features, half))):
            return False
    return True


def _agree(first: Any, second: Any) -> bool:
    if np.array_equal(_hash_rows(first), _hash_rows(second)):
        return True
    if isinstance(first, list) or sparse.issparse(first):
        return False
    first, second = np.asarray(first), np.asarray(second)
    if first.dtype.kind != "f":
        return False
    sizes = np.abs(first).max(axis=0, initial=0, where=np.isfinite(first))
    return bool(np.isclose(first, second, rtol=0, atol=_ROUNDING * sizes, equal_nan=True).all())
