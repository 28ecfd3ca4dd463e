"""Which columns may move, and how the others are imputed and encoded."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder

from vrmlib._checks import IntArray
from vrmlib._input.columns import FixedColumns, fixed_columns, share_units
from vrmlib._input.tables import read_block

_MAX_LEVELS = 30


@dataclass(frozen=True, eq=False)
class Columns:
    """Positions by kind. Continuous columns are the numeric ones that vary and need not stay.

    Pixels and word counts ``share_units``: standardising them would inflate the rarest.
    """

    names: tuple[Any, ...]
    numeric: IntArray
    continuous: IntArray
    needs_preparing: bool
    share_units: bool = False
    codes: tuple[int, ...] = ()

    def sparing(self, fixed: FixedColumns) -> "Columns":
        """Mark the numeric columns that stay as they are. Dropout may move more than the rest."""
        continuous = np.setdiff1d(self.continuous, fixed.positions())
        codes = tuple(fixed.positions(moves_flags=True).tolist())
        return replace(self, continuous=continuous, codes=codes)

    def movable(self, *, flags_too: bool) -> IntArray:
        return np.setdiff1d(self.numeric, self.codes) if flags_too else self.continuous

    def preparation(self) -> ColumnTransformer:
        """Return a transformer whose output is the numeric columns, then the categories."""
        others = np.setdiff1d(np.arange(len(self.names)), self.numeric)
        encoder = OneHotEncoder(
            handle_unknown="infrequent_if_exist", max_categories=_MAX_LEVELS, sparse_output=False
        )
        imputer = SimpleImputer(strategy="median", keep_empty_features=True)
        categories = make_pipeline(FunctionTransformer(_as_text), encoder)
        return ColumnTransformer(
            [("numbers", imputer, self.numeric.tolist()), ("levels", categories, others.tolist())]
        )


def describe_columns(X: Any) -> Columns:
    """Sort the columns of ``X`` by kind. Texts and images have none."""
    everything = np.arange(X.shape[1] if X.ndim == 2 else 0)
    names = tuple(X.columns if isinstance(X, pd.DataFrame) else everything.tolist())
    if sparse.issparse(X) or X.ndim != 2:
        return Columns(names, everything, everything, False, share_units=X.ndim == 2)
    kinds = pd.DataFrame(X).infer_objects().dtypes
    numeric = np.flatnonzero([kind.kind in "iuf" for kind in kinds])
    block = read_block(X, numeric)
    varying = numeric[np.fmin.reduce(block) < np.fmax.reduce(block)]
    needs_preparing = len(numeric) < len(names) or bool(np.isnan(block).any())
    is_alike = not needs_preparing and share_units(block)
    columns = Columns(names, numeric, varying, needs_preparing, is_alike)
    return columns.sparing(fixed_columns(X))


def _as_text(X: Any) -> Any:
    """Make a missing value a level of its own, and levels of mixed types comparable."""
    return pd.DataFrame(X).astype("string").fillna("").astype(object)
