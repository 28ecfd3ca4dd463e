"""A step that needs no fit gives a row the same features in every fold, so they are made once.

Such a step gets a subclass of its own class, which holds a `RowMemory`. Its clones then share the
memory, and whatever knows the step by its class still does. No model that is returned has one.
"""

import copy
from collections.abc import Hashable, Iterable
from typing import Any, ClassVar, TypeVar

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.preprocessing import Binarizer, FunctionTransformer, Normalizer
from sklearn.utils import get_tags

from vrmlib._input.models import Part, members, parts
from vrmlib.comparison._default_grids import Params
from vrmlib.comparison._row_memory import RowMemory

T = TypeVar("T")


class _Remembering:
    """Comes first among the bases of a step's subclass."""

    row_memory: ClassVar[RowMemory]
    plain_class: ClassVar[Any]

    def transform(self, X: Any, **params: Any) -> Any:
        def transform(rows: Any) -> Any:
            return self.plain_class.transform(self, rows, **params)

        return transform(X) if params else self.row_memory.call(transform, X)

    def set_params(self, **params: Any) -> Any:
        # With other parameters it is another step, of which the memory knows nothing.
        self.__class__ = plain_class = self.plain_class
        return plain_class.set_params(self, **params)


def with_memories(models: list[BaseEstimator], settings: list[Params]) -> list[BaseEstimator]:
    """Return clones in which each step that needs no fit has a memory.

    The models are one estimator at these settings. Where two agree on a step, it has one memory.
    """
    subclasses: dict[Hashable, type] = {}
    clones = clone(models)
    for original, model, setting in zip(models, clones, settings, strict=True):
        # A frozen estimator is its own clone, and the user's own object must stay as it is.
        not_cloned = {id(part.model) for part in parts(original)}
        for part in filter(_needs_memory, parts(model)):
            if id(part.model) not in not_cloned:
                key = (part.path, _values_that_reach(part, setting))
                if key not in subclasses:
                    subclasses[key] = _subclass_with_memory(type(part.model))
                part.model.__class__ = subclasses[key]
    return clones


def memories(models: Iterable[BaseEstimator]) -> list[RowMemory]:
    """Return the memories of these models' steps."""
    return [subclass.row_memory for subclass in _subclasses(models)]


def without_memories(fitted: T, models: Iterable[BaseEstimator]) -> T:
    """Return what was fitted from these models, with each step of its own class again."""
    if not _subclasses(models):
        return fitted
    # A deep copy reaches every step, wherever it is kept, and lists each copy in its memo.
    memo: dict[int, Any] = {}
    plain = copy.deepcopy(fitted, memo)
    for each in memo.values():
        if isinstance(each, _Remembering):
            each.__class__ = each.plain_class
    return plain


def _needs_memory(part: Part) -> bool:
    step = part.model
    is_transformer = part.is_step and hasattr(step, "transform") and not any(members(step))
    if not (is_transformer and isinstance(step, BaseEstimator)) or isinstance(step, _Remembering):
        return False
    # A pipeline with a cache of its own pickles its steps, which such a subclass does not allow.
    is_cached = any(getattr(parent, "memory", None) for parent in part.parents)
    return not (is_cached or _is_cheap(step) or get_tags(step).requires_fit)


def _is_cheap(step: BaseEstimator) -> bool:
    """Whether the step is one pass over the values, which takes less time than looking rows up."""
    if type(step) is FunctionTransformer:
        return isinstance(step.func, np.ufunc | None)
    return type(step) in (Binarizer, Normalizer)


def _values_that_reach(part: Part, setting: Params) -> Hashable:
    """Identify the values that a setting gives to this part, or to an estimator around it."""
    return tuple(
        (path, id(value))
        for path, value in setting.items()
        if part.path[: path.count("__")] == tuple(path.split("__")[:-1])
    )


def _subclass_with_memory(plain: type) -> type:
    attributes = {"row_memory": RowMemory(), "plain_class": plain}
    return type(plain.__name__, (_Remembering, plain), attributes)


def _subclasses(models: Iterable[BaseEstimator]) -> set[type[_Remembering]]:
    steps = (part.model for model in models for part in parts(model))
    return {type(step) for step in steps if isinstance(step, _Remembering)}
