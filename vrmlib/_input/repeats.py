"""The check that test rows are not copies of training rows."""

import pickle
import warnings
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from vrmlib._checks import FloatArray, IntArray
from vrmlib._input.rows import row_keys
from vrmlib._input.tables import as_table


class RepeatedRowsWarning(UserWarning):
    """Held-out rows repeat training rows, so their error says too little about new rows.

    Examples
    --------
    >>> from vrmlib import RepeatedRowsWarning
    >>> issubclass(RepeatedRowsWarning, UserWarning)
    True
    """


def repeated_rows_note(X: Any, y: Any, train: IntArray, test: IntArray) -> str | None:
    """Say how many test rows equal a training row, target included, if chance does not explain it.

    Rows of a few discrete columns coincide by chance, which is reckoned as if the columns were
    independent. A share s of copies hides at most that share of the errors, so 1% is let pass.
    """
    try:
        X = as_table(X)
    except ValueError:  # Rows of different lengths.
        X = pd.Series(X)
    targets = np.asarray(y).reshape(len(y), -1)
    row_codes, target_codes = _row_codes(X), _row_codes(targets)
    codes = row_codes * len(targets) + target_codes
    n_repeats = np.count_nonzero(np.isin(codes[test], codes[train]))
    tolerated = max(2, 0.01 * len(test))
    if n_repeats <= tolerated:
        return None
    match = _match_chance(target_codes)
    is_table = not sparse.issparse(X) and X.ndim == 2
    for column in _column_codes(X) if is_table else [row_codes]:
        match = match * _match_chance(column)
    chance = 1 - (1 - match[test]) ** len(train)
    if n_repeats <= tolerated + chance.sum() + 3 * np.sqrt(chance @ (1 - chance)):
        return None
    return f"{n_repeats:,} of the {len(test):,} held-out rows repeat a training row exactly."


def warn_of_repeated_rows(
    X: Any, y: Any, train: IntArray, test: IntArray, *, stacklevel: int
) -> None:
    """Warn that a certificate may be void, and say how to use ``groups``."""
    if note := repeated_rows_note(X, y, train, test):
        warnings.warn(
            f"{note} If they are copies, the certificate is void: pass groups, with one label for "
            "each subject or original row. If they are independent draws that coincide, say so "
            "with groups=range(len(y)).",
            RepeatedRowsWarning,
            stacklevel=stacklevel + 1,
        )


def _row_codes(X: Any) -> IntArray:
    """Return a number below the count of rows, the same for equal rows only."""
    if sparse.issparse(X):
        return _codes(row_keys(X))
    if not (isinstance(X, np.ndarray) and X.dtype.kind in "biuf"):
        X = np.column_stack(_column_codes(X))
    return _codes([hash(row.tobytes()) for row in X]) if X.size > len(X) else _codes(X.ravel())


def _column_codes(X: Any) -> list[IntArray]:
    if isinstance(X, pd.DataFrame):
        return [_codes(column) for _, column in X.items()]
    return [_codes(column) for column in np.asarray(X).reshape(len(X), -1).T]


def _codes(values: Any) -> IntArray:
    try:
        return pd.Series(values).factorize(use_na_sentinel=False)[0]
    except TypeError:  # Cells such as dicts and lists have no hash.
        return _codes([pickle.dumps(value) for value in values])


def _match_chance(codes: IntArray) -> FloatArray:
    """Return the share of the other rows that have each row's value."""
    return (np.bincount(codes)[codes] - 1) / (len(codes) - 1)
