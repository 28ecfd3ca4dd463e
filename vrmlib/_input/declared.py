"""What a learner's own settings say of its columns: categories, a threshold, a code for missing."""

from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.naive_bayes import CategoricalNB
from sklearn.preprocessing import Binarizer

from vrmlib._checks import IntArray
from vrmlib._input.models import parameter_name
from vrmlib._input.tables import Matrix

# As scikit-learn, imbalanced-learn, LightGBM and CatBoost spell it.
_CATEGORY_PARAMS = (
    "cat_column",
    "cat_feature",
    "cat_features",
    "categorical_column",
    "categorical_feature",
    "categorical_features",
)
# Columns of type category stay as they are anyway.
_BY_DTYPE = ("auto", "from_dtype")


def reads_exact_values(model: BaseEstimator, fit_params: dict[str, Any]) -> bool:
    """Whether the model's settings make it read any value exactly."""
    compares_values = missing_code(model) is not None or binarizes(model)
    return compares_values or _listed_categories(model, fit_params) is not None


def declared_categories(model: BaseEstimator, X: Matrix, fit_params: dict[str, Any]) -> IntArray:
    """Return the positions of the listed categories. The model itself reports unknown ones."""
    positions = np.arange(X.shape[1])
    listed = _listed_categories(model, fit_params)
    if listed is None:
        return positions[:0]
    if isinstance(listed, str):  # LightGBM also takes "0,2" and "name:a,b".
        words = listed.removeprefix("name:").split(",")
        listed = [int(word) if word.isdigit() else word for word in words]
    wanted = np.asarray(listed)
    if wanted.dtype.kind == "b":
        # Resizing turns a single True into a mask of all columns.
        return positions[np.resize(wanted, len(positions))]
    if wanted.dtype.kind not in "iu" and isinstance(X, pd.DataFrame):
        return np.flatnonzero(X.columns.isin(wanted))
    return np.flatnonzero(pd.Index(positions).isin(wanted))


def _listed_categories(model: BaseEstimator, fit_params: dict[str, Any]) -> Any:
    """Return the categorical columns as the model lists them, True for all, or None."""
    if isinstance(model, CategoricalNB) or type(model).__name__ == "SMOTEN":
        return True
    settings = model.get_params(deep=False)
    settings |= {parameter_name(name): value for name, value in fit_params.items()}
    if settings.get("feature_types") is not None:  # XGBoost
        return np.asarray(settings["feature_types"]) == "c"
    for name in _CATEGORY_PARAMS:
        listed = settings.get(name)
        if listed is not None and not (isinstance(listed, str) and listed in _BY_DTYPE):
            return listed
    return None


def threshold_and_missing_masks(model: BaseEstimator, numbers: Matrix) -> list[Matrix]:
    """Return the outcome, cell by cell, of each comparison that the model makes with a number."""
    masks = []
    threshold = model.get_params(deep=False).get("binarize")
    if threshold is not None:
        masks.append(numbers > threshold)
    code = missing_code(model)
    if code is not None and not sparse.issparse(numbers):
        masks.append(numbers == code)
    return masks


def binarizes(model: BaseEstimator) -> bool:
    """Whether it compares each value with a threshold."""
    return isinstance(model, Binarizer) or getattr(model, "binarize", None) is not None


def missing_code(model: BaseEstimator) -> float | None:
    """Return the number that an imputer or XGBoost takes for missing, unless that is NaN."""
    settings = model.get_params(deep=False)
    code = settings.get("missing_values", settings.get("missing"))
    return float(code) if isinstance(code, Real) and not np.isnan(float(code)) else None
