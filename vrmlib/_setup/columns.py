"""Which columns a vicinity may move, and how the columns are imputed and encoded."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from vrmlib._checks import IntArray
from vrmlib._input.columns import FixedColumns, fixed_columns, share_units
from vrmlib._input.tables import Matrix, as_floats, flat_rows, is_stack, take_columns
from vrmlib._setup.categories import CategoriesAsText
from vrmlib.vicinities import Vicinity

_MAX_CATEGORIES = 30


@dataclass(frozen=True, eq=False)
class Columns:
    """The columns of X by kind.

    Attributes
    ----------
    names : The name of each column, or its position if it has none.
    numeric : The positions of the columns that hold numbers.
    continuous : Those of them that vary and are measurements. Any vicinity may move them.
    never_moved : Categories and exact values. Dropout may move all other numeric columns.
    needs_preprocessing : Whether there is anything to impute or encode.
    share_units : Whether they look like pixels or counts, whose rarest a scaler would inflate.
    has_binary_pixels : Whether a vicinity would leave some alone, unless it is told to move them.
    """

    names: tuple[object, ...]
    numeric: IntArray
    continuous: IntArray
    never_moved: tuple[int, ...] = ()
    needs_preprocessing: bool = False
    share_units: bool = False
    has_binary_pixels: bool = False

    def excluding(self, fixed: FixedColumns) -> Self:
        """Return a copy in which the ``fixed`` columns do not move."""
        return replace(
            self,
            continuous=np.setdiff1d(self.continuous, fixed.positions()),
            never_moved=tuple(fixed.positions(moves_flags=True).tolist()),
        )

    def confine(self, vicinity: Vicinity) -> Vicinity:
        """Confine a vicinity to the columns that it may move, unless it names its own."""
        if not self.names:
            return vicinity
        if vicinity.moves_flags:
            movable = np.setdiff1d(self.numeric, self.never_moved)
        else:
            movable = self.continuous
        if len(movable) == len(self.names) and not self.has_binary_pixels:
            # A list of thousands of columns would be copied at every fit.
            return vicinity
        return vicinity.on_columns(movable)

    def make_preprocessor(self) -> ColumnTransformer:
        """Return a transformer whose output is the numeric columns, then the categories."""
        categorical = np.setdiff1d(np.arange(len(self.names)), self.numeric)
        names = tuple(self.names[position] for position in categorical)
        imputer = SimpleImputer(strategy="median", keep_empty_features=True)
        one_hot = OneHotEncoder(
            handle_unknown="infrequent_if_exist",
            max_categories=_MAX_CATEGORIES,
            sparse_output=False,
        )
        encoder = make_pipeline(CategoriesAsText(names), one_hot)
        return ColumnTransformer(
            [("numbers", imputer, self.numeric.tolist()), ("levels", encoder, categorical.tolist())]
        )

    def after_preprocessor(self) -> Self:
        """Return a copy with the positions that the columns have in the preprocessor's output."""
        return replace(
            self,
            numeric=np.arange(len(self.numeric)),
            continuous=np.searchsorted(self.numeric, self.continuous),
            never_moved=tuple(np.flatnonzero(np.isin(self.numeric, self.never_moved)).tolist()),
        )


def classify_columns(X: Matrix) -> Columns:
    """Sort the columns of ``X`` by kind."""
    if X.ndim < 2:  # Texts, and series of unequal length, have no columns.
        return Columns(names=(), numeric=np.arange(0), continuous=np.arange(0))
    if is_stack(X):
        # Each pixel or sample is a measurement, even if it takes only two values.
        values = as_floats(flat_rows(X))
        return replace(_by_type(values), has_binary_pixels=bool(fixed_columns(values).binary))
    return _by_type(X) if sparse.issparse(X) else _by_type(X).excluding(fixed_columns(X))


def _by_type(X: Matrix) -> Columns:
    positions = np.arange(X.shape[1])
    names = tuple(X.columns if isinstance(X, pd.DataFrame) else positions.tolist())
    if sparse.issparse(X):
        return Columns(names, numeric=positions, continuous=positions, share_units=True)

    dtypes = pd.DataFrame(X).infer_objects().dtypes
    numeric = np.flatnonzero([dtype.kind in "iuf" for dtype in dtypes])
    values = as_floats(take_columns(X, numeric))
    varies = np.fmin.reduce(values) < np.fmax.reduce(values)
    needs_preprocessing = len(numeric) < len(names) or bool(np.isnan(values).any())
    is_complete = not needs_preprocessing and bool(np.isfinite(values).all())
    return Columns(
        names,
        numeric,
        continuous=numeric[varies],
        needs_preprocessing=needs_preprocessing,
        share_units=is_complete and share_units(values),
    )


def _as_text(X: Matrix) -> pd.DataFrame:
    """The step that the stored models of 0.1 and 0.2 have in place of `CategoriesAsText`."""
    return pd.DataFrame(X).astype("string").fillna("").astype(object)
