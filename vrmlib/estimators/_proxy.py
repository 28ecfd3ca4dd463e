"""Steps in between a meta-estimator and one of its members, for the length of a fit."""

import copy
from collections.abc import Callable
from typing import Any, Self, TypeAlias

from sklearn.base import clone
from sklearn.utils import Tags, get_tags
from sklearn.utils.validation import check_is_fitted

# It gets the member, X, y, the weights or None, and the other arguments, and returns a model.
FitFunction: TypeAlias = Callable[[Any, Any, Any, Any, dict[str, Any]], Any]

_UNWRAP = "vrmlib: unwrap"


class Proxy:
    """Passes for ``model``, down to the names of its parameters, but is fitted by a function."""

    def __init__(self, model: Any, fit_function: FitFunction) -> None:
        self._model = model
        self._fit_function = fit_function

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None, **params: Any) -> Self:
        self._model = self._fit_function(self._model, X, y, sample_weight, params)
        return self

    def set_params(self, **params: Any) -> Self:
        self._model.set_params(**params)
        return self

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name == "_model":
            raise AttributeError(name)
        value = getattr(self._model, name)
        # The model's own fit_transform would go round the function.
        return self._fit_transform if name == "fit_transform" else value

    def _fit_transform(self, X: Any, y: Any = None, **params: Any) -> Any:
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


def without_proxies(model: Any) -> Any:
    """Return a fitted meta-estimator with the members themselves, wherever it keeps them."""
    memo: dict[Any, Any] = {_UNWRAP: True}
    return copy.deepcopy(model, memo)
