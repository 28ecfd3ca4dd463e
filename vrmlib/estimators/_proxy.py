"""A proxy takes the place of a meta-estimator's member while the meta-estimator is fitted."""

import copy
from collections.abc import Callable
from typing import Any, Self, TypeAlias

from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone
from sklearn.utils import Tags, get_tags
from sklearn.utils.validation import check_is_fitted

from vrmlib._input.tables import MatrixLike

# It gets the member, X, y, the weights or None, and the other arguments, and returns a model.
FitFunction: TypeAlias = Callable[[Any, Any, Any, Any, dict[str, Any]], Any]

# A key in the memo of a deep copy, which tells each proxy to return its model.
_UNWRAP = "vrmlib: unwrap"


class Proxy:
    """Behaves like ``model``, down to the names of its parameters, but is fitted by a function."""

    def __init__(self, model: BaseEstimator, fit_function: FitFunction) -> None:
        self._model = model
        self._fit_function = fit_function

    def fit(
        self,
        X: MatrixLike,
        y: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
        **params: Any,
    ) -> Self:
        self._model = self._fit_function(self._model, X, y, sample_weight, params)
        return self

    def set_params(self, **params: Any) -> Self:
        self._model.set_params(**params)
        return self

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name == "_model":
            raise AttributeError(name)
        value = getattr(self._model, name)
        # The model's own fit_transform would bypass the function.
        return self._fit_transform if name == "fit_transform" else value

    def _fit_transform(
        self, X: MatrixLike, y: ArrayLike | None = None, **params: Any
    ) -> MatrixLike:
        return self.fit(X, y, **params).transform(X)

    def __getitem__(self, key: Any) -> Any:
        return self._model[key]

    def __sklearn_clone__(self) -> "Proxy":
        return Proxy(clone(self._model), self._fit_function)

    def __sklearn_tags__(self) -> Tags:
        return get_tags(self._model)

    def __sklearn_is_fitted__(self) -> bool:
        check_is_fitted(self._model)
        return True

    def __deepcopy__(self, memo: dict[Any, Any]) -> Any:
        if _UNWRAP in memo:
            return self._model
        return Proxy(copy.deepcopy(self._model, memo), self._fit_function)


def without_proxies(model: BaseEstimator) -> BaseEstimator:
    """Return a fitted meta-estimator with the members themselves, wherever it keeps them."""
    memo: dict[Any, Any] = {_UNWRAP: True}
    return copy.deepcopy(model, memo)
