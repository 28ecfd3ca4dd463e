"""What a learner's own settings say of its columns: categories, a threshold, a code for missing."""

from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.naive_bayes import CategoricalNB
from sklearn.preprocessing import Binarizer

from vrmlib._checks import IntArray

# As scikit-learn, imbalanced-learn, LightGBM and CatBoost spell it.
_LISTS_OF_CATEGORIES = (
    "cat_column",
    "cat_feature",
    "cat_features",
    "categorical_column",
    "categorical_feature",
    "categorical_features",
)
# Columns of type category stay as they are anyway.
_BY_TYPE = ("auto", "from_dtype")


def declares(model: Any, fit_params: dict[str, Any]) -> bool:
    """Whether the model's settings make it read any value exactly."""
    has_test = missing_code(model) is not None or binarizes(model)
    return has_test or _listed_categories(model, fit_params) is not None


def declared_categories(model: Any, X: Any, fit_params: dict[str, Any]) -> IntArray:
    """Return their positions. The model itself reports any column that ``X`` lacks."""
    everything = np.arange(X.shape[1])
    listed = _listed_categories(model, fit_params)
    if listed is None:
        return everything[:0]
    if isinstance(listed, str):  # LightGBM also takes "0,2" and "name:a,b".
        words = listed.removeprefix("name:").split(",")
        listed = [int(word) if word.isdigit() else word for word in words]
    wanted = np.asarray(listed)
    if wanted.dtype.kind == "b":
        return everything[np.resize(wanted, len(everything))]
    has_names = wanted.dtype.kind not in "iu" and isinstance(X, pd.DataFrame)
    return np.flatnonzero(pd.Index(X.columns if has_names else everything).isin(wanted))


def _listed_categories(model: Any, fit_params: dict[str, Any]) -> Any:
    if isinstance(model, CategoricalNB) or type(model).__name__ == "SMOTEN":
        return True
    settings = model.get_params(deep=False)
    settings |= {name.rpartition("__")[2]: value for name, value in fit_params.items()}
    if (kinds := settings.get("feature_types")) is not None:  # XGBoost
        return np.asarray(kinds) == "c"
    for listed in map(settings.get, _LISTS_OF_CATEGORIES):
        if listed is not None and not (isinstance(listed, str) and listed in _BY_TYPE):
            return listed
    return None


def declared_tests(model: Any, numbers: Any) -> list[Any]:
    """Return the outcome, cell by cell, of each comparison that the model makes with a number."""
    outcomes = []
    if (threshold := model.get_params(deep=False).get("binarize")) is not None:
        outcomes.append(numbers > threshold)
    if (code := missing_code(model)) is not None and not sparse.issparse(numbers):
        outcomes.append(numbers == code)
    return outcomes


def binarizes(model: Any) -> bool:
    """Whether it compares each value with a threshold."""
    return isinstance(model, Binarizer) or getattr(model, "binarize", None) is not None


def missing_code(model: Any) -> float | None:
    """Return the number that an imputer or XGBoost takes for a gap, unless that is NaN."""
    settings = model.get_params(deep=False)
    code = settings.get("missing_values", settings.get("missing"))
    return float(code) if isinstance(code, Real) and not np.isnan(float(code)) else None
