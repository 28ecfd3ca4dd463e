"""Checks of the targets, weights and measurement errors that accompany a table."""

import hashlib
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from vrmlib._checks import FloatArray, IntArray, Targets
from vrmlib._input.tables import (
    Matrix,
    MatrixLike,
    as_floats,
    as_table,
    check_numeric,
    flat_rows,
    refuse_sparse,
)

_ODD_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def check_rows(X: Any, y: Any) -> tuple[Any, Any]:
    """Return ``X`` as a table and ``y`` as an array (or None) of the same length."""
    X = as_table(X)
    if X.ndim == 0 or X.shape[0] == 0:
        raise ValueError(f"X has 0 sample(s) (shape={X.shape}); at least one row is required.")
    if y is None:
        return X, None
    y = np.asarray(y)
    if y.ndim == 0 or len(y) != X.shape[0]:
        raise ValueError(
            f"X and y have inconsistent numbers of samples: {X.shape[0]} and "
            f"{len(y) if y.ndim else 0}. Give one target for each row."
        )
    if pd.isna(y).any():
        raise ValueError("Input y contains NaN. Drop the rows whose target is missing.")
    return X, y


def has_entry_per_row(value: object, n_rows: int) -> bool:
    """Whether an argument of ``fit`` is as long as the table."""
    # A list may be ragged, like a list of (X, y) pairs, and then has no shape.
    shape = (len(value),) if isinstance(value, list | tuple) else getattr(value, "shape", ())
    return shape[:1] == (n_rows,)


def row_keys(X: Matrix) -> NDArray[np.uint64]:
    """Return a hash of each row's values, whatever container and type of number they come in."""
    if sparse.issparse(X):
        return _sparse_row_keys(sparse.csr_array(X, dtype=np.float64, copy=True))
    table = pd.DataFrame(flat_rows(X))
    keys = np.zeros(len(table), dtype=np.uint64)
    for _, column in table.items():
        keys = keys * _ODD_MULTIPLIER + pd.util.hash_array(_comparable(column))
    return keys


def _sparse_row_keys(X: sparse.csr_array) -> NDArray[np.uint64]:
    X.sum_duplicates()
    X.eliminate_zeros()
    keys = []
    for start, stop in pairwise(X.indptr):
        cells = np.append(X.indices[start:stop], X.data[start:stop])
        keys.append(int.from_bytes(hashlib.blake2b(cells.tobytes(), digest_size=8).digest()))
    return np.array(keys, dtype=np.uint64)


def _comparable(column: pd.Series) -> NDArray[Any]:
    try:
        # Adding zero turns -0.0 into 0.0.
        return as_floats(column) + 0.0
    except (TypeError, ValueError):
        return np.array([_as_key(cell) for cell in column], dtype=object)


def _as_key(cell: object) -> str:
    # The text of a long array leaves out its middle.
    return str(cell.tolist() if isinstance(cell, np.ndarray | pd.Series) else cell)


def check_groups(groups: ArrayLike, n_rows: int) -> IntArray:
    """Return each row's group as an integer from 0."""
    if np.shape(groups) != (n_rows,):
        raise ValueError(
            f"groups must have one entry for each of the {n_rows} rows, not {np.shape(groups)}."
        )
    codes = pd.Series(groups).factorize()[0]
    if n_missing := np.count_nonzero(codes < 0):
        raise ValueError(f"groups has {n_missing} missing labels. Give every row a group.")
    return codes


def check_weights(sample_weight: ArrayLike | None, n_rows: int) -> FloatArray:
    """Return one non-negative weight for each row."""
    if sample_weight is None:
        return np.ones(n_rows)
    weight = np.asarray(sample_weight, dtype=np.float64)
    if weight.ndim == 0:
        weight = np.full(n_rows, weight)
    if weight.shape != (n_rows,):
        raise ValueError(f"sample_weight has shape {weight.shape}; X needs ({n_rows},).")
    if not np.all(np.isfinite(weight) & (weight >= 0)):
        raise ValueError("sample_weight must be finite and not negative.")
    if not weight.any():
        raise ValueError("Every sample weight is zero; at least one must be above zero.")
    return weight


def check_x_std(x_std: Any, X: Any) -> FloatArray | None:
    """Return the measurement errors as an array, or None if there are none."""
    if x_std is None:
        return None
    refuse_sparse(X, "Measurement noise")
    if X.ndim != 2:
        raise ValueError(f"x_std needs flat rows of numbers, but X has shape {X.shape}.")
    x_std = x_std.toarray() if sparse.issparse(x_std) else as_table(x_std)
    errors = as_floats(x_std)
    if errors.shape != X.shape:
        raise ValueError(
            f"x_std has shape {errors.shape}, but X has shape {X.shape}. Give one error for each "
            "cell (np.broadcast_to spreads a row), and put preprocessing inside the wrapper."
        )
    if isinstance(x_std, pd.DataFrame) and isinstance(X, pd.DataFrame):
        errors = _align(errors, x_std, X)
    errors = np.where(np.asarray(pd.isna(X)), 0.0, errors)
    if not np.all(np.isfinite(errors) & (errors >= 0)):
        raise ValueError("x_std must be finite and not negative; use 0 for an exact cell.")
    check_numeric(X, np.flatnonzero(errors.any(axis=0)))
    return errors if errors.any() else None


def _align(errors: FloatArray, x_std: pd.DataFrame, X: pd.DataFrame) -> FloatArray:
    """Match columns by name. Rows go by position, as they do through cross-validation."""
    if _is_reordering(x_std.index, X.index):
        raise ValueError(
            "x_std has the row labels of X in another order. Pass x_std.loc[X.index] to match "
            "rows by label, or x_std.to_numpy() to match them by position."
        )
    if _is_reordering(x_std.columns, X.columns):
        return errors[:, x_std.columns.get_indexer(X.columns)]
    return errors


def _is_reordering(given: pd.Index, wanted: pd.Index) -> bool:
    return not given.equals(wanted) and wanted.is_unique and bool(wanted.isin(given).all())


def check_labelled_rows(X: MatrixLike, y: Any) -> tuple[Any, Targets]:
    """Return a table and its targets, a single column of which is flattened."""
    if y is None:
        raise ValueError("A risk needs the targets, but y is None.")
    X, y = check_rows(X, y)
    return X, y[:, 0] if y.shape[1:] == (1,) else y
