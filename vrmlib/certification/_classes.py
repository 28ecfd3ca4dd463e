"""A classifier's error on each class: measured, bounded (R15), and put in words."""

import math
from collections.abc import Hashable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator

from vrmlib._checks import FloatArray
from vrmlib._input.words import listing
from vrmlib.bounds import betting_bound, held_out_bound
from vrmlib.certification._split import HoldoutSplit

_MAX_CLASSES_LISTED = 20


def measure_class_errors(
    model: BaseEstimator, errors: ArrayLike, y: NDArray[Any], split: HoldoutSplit
) -> dict[Hashable, float]:
    """Return each class's mean error on the rows of the bound, or NaN if it has none there.

    ``errors`` has an entry for each of those rows, and ``y`` for each of all rows.
    """
    return {
        label: float(unit_errors.mean()) if len(unit_errors) else math.nan
        for label, unit_errors in _errors_by_class(model, errors, y, split)
    }


def bound_class_errors(
    model: BaseEstimator, errors: ArrayLike, y: NDArray[Any], split: HoldoutSplit, delta: float
) -> dict[Hashable, float]:
    """Return bounds on each class's error, which hold together with probability ``1 - delta``."""
    # The shares go to the model's own classes, which the rows of the bound cannot change.
    known = set(_known_classes(model))
    if not known:
        raise TypeError(f"per_class=True needs the classes_ of the {type(model).__name__}.")
    share = delta / len(known)
    bounds = {}
    for label, unit_errors in _errors_by_class(model, errors, y, split):
        if label not in known or not len(unit_errors):
            bounds[label] = 1.0
        elif split.averages_groups:
            bounds[label] = betting_bound(unit_errors, delta=share).value
        else:
            n_errors = int(unit_errors.sum())
            bounds[label] = held_out_bound(n_errors, len(unit_errors), delta=share).value
    return bounds


def balanced_error(class_errors: Mapping[Hashable, float]) -> float:
    """Return the mean over the classes, less those that were not measured."""
    return float(np.nanmean(list(class_errors.values())))


def word_class_error(error: float) -> str:
    """Return a measured error as a percentage, or say that the class had no row."""
    return "no row" if math.isnan(error) else f"{error:.1%}"


def describe_class_errors(
    class_errors: Mapping[Hashable, float], *, are_training_rows: bool = False
) -> str:
    """Return a sentence that lists the measured errors."""
    entries = [
        f"{word_class_error(error)} for class {label!r}" for label, error in class_errors.items()
    ]
    rows = "rows that it was fitted on" if are_training_rows else "the held-out rows"
    return f"Each class's error, as measured on {rows}: {listing(entries, _MAX_CLASSES_LISTED)}."


def check_some_label_is_known(model: BaseEstimator, y: NDArray[Any]) -> None:
    """Raise if a fitted classifier spells its classes in another way than ``y``."""
    known, labels = _known_classes(model), pd.unique(y).tolist()
    if known and set(known).isdisjoint(labels):
        raise ValueError(
            f"The model predicts {listing(map(repr, known))}, but y holds only other labels: "
            f"{listing(map(repr, labels))}. Code y as it was coded in training."
        )


def _known_classes(model: BaseEstimator) -> list[Hashable]:
    return np.asarray(getattr(model, "classes_", [])).tolist()


def _errors_by_class(
    model: BaseEstimator, errors: ArrayLike, y: NDArray[Any], split: HoldoutSplit
) -> Iterator[tuple[Hashable, FloatArray]]:
    """Yield each class of the model or of ``y``, with its mean error in each unit that has it."""
    codes, labels = pd.factorize(y)
    means = pd.Series(errors, dtype=float).groupby([codes[split.bound_rows], split.units]).mean()
    by_code = {code: of_class.to_numpy() for code, of_class in means.groupby(level=0)}
    by_label = {label: by_code.get(code, np.empty(0)) for code, label in enumerate(labels.tolist())}
    for label in dict.fromkeys([*_known_classes(model), *by_label]):
        yield label, by_label.get(label, np.empty(0))
