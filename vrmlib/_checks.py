"""Argument checks and type aliases shared by the whole package."""

import math
from collections.abc import Callable
from numbers import Integral, Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_random_state

FloatArray: TypeAlias = NDArray[np.float64]
IntArray: TypeAlias = NDArray[np.intp]
# The targets once they are checked: labels of any type, or numbers.
Targets: TypeAlias = NDArray[Any]
Loss: TypeAlias = str | Callable[[Any, Any, Any], Any]
Seed: TypeAlias = int | np.random.Generator | np.random.RandomState | None


def as_generator(random_state: Seed) -> np.random.Generator:
    """Return a NumPy generator for any of scikit-learn's or NumPy's kinds of seed.

    As in scikit-learn, None stands for NumPy's global state, which ``np.random.seed`` sets.
    """
    if random_state is None or isinstance(random_state, np.random.RandomState):
        state = check_random_state(random_state)
        return np.random.default_rng(state.randint(2**32, size=4, dtype=np.uint32))
    if isinstance(random_state, np.random.Generator):
        return random_state
    return np.random.default_rng(check_count("random_state", random_state, minimum=0))


def check_finite(name: str, value: Any) -> float:
    """Return ``value`` as a float, or raise if it is no finite real number."""
    if isinstance(value, bool) or not isinstance(value, Real) or not math.isfinite(value):
        raise ValueError(f"{name} must be a finite number, got {value!r}.")
    return float(value)


def check_positive(name: str, value: Any) -> float:
    """Return ``value`` as a float, or raise unless it is above zero."""
    if check_finite(name, value) <= 0:
        raise ValueError(f"{name} must be greater than 0, got {value}.")
    return float(value)


def check_non_negative(name: str, value: Any) -> float:
    """Return ``value`` as a float, or raise if it is below zero."""
    if check_finite(name, value) < 0:
        raise ValueError(f"{name} must be 0 or greater, got {value}.")
    return float(value)


def check_probability(name: str, value: Any) -> float:
    """Return ``value`` as a float, or raise unless it lies strictly between 0 and 1."""
    if not 0 < check_finite(name, value) < 1:
        raise ValueError(f"{name} must lie strictly between 0 and 1, got {value}.")
    return float(value)


def check_count(name: str, value: Any, *, minimum: int = 1) -> int:
    """Return ``value`` as an int, or raise unless it is a whole number of at least ``minimum``."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < minimum:
        raise ValueError(f"{name} must be an integer of at least {minimum}, got {value!r}.")
    return int(value)


def check_flag(name: str, value: Any) -> None:
    """Raise unless ``value`` is True or False. The text "no" would otherwise assert something."""
    if not isinstance(value, bool | np.bool_):
        raise ValueError(f"{name} must be True or False, got {value!r}.")


def check_choice(name: str, value: Any, choices: Any) -> None:
    """Raise unless ``value`` is one of ``choices``."""
    if not (value is None or isinstance(value, str)) or value not in choices:
        options = ", ".join(map(repr, choices))
        raise ValueError(f"{name} must be one of {options}; got {value!r}.")
