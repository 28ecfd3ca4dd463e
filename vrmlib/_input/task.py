"""Whether the targets are classes or continuous, and checks of the classes."""

from collections.abc import Hashable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.metrics import get_scorer, get_scorer_names, r2_score
from sklearn.utils.multiclass import check_classification_targets

from vrmlib._checks import FloatArray, IntArray, Targets

TASKS = ("classification", "regression")
DEFAULT_SCORING = {"classification": "accuracy", "regression": "r2"}
# Up to the first count, distinct whole numbers are classes. Above the second they are continuous.
_SURELY_CLASSES = 10
_POSSIBLY_CLASSES = 20


def possible_tasks(
    y: ArrayLike | None, scoring: object = None, *, strict: bool = False
) -> tuple[str, ...]:
    """Return the task that the targets and the scorer point to, or both if they leave it open.

    With ``strict``, repeating values of an integer type may be classes however many they are.
    """
    if y is None or np.ndim(y) > 1:
        return ("regression",)
    values = np.asarray(y)
    may_be_many_classes = strict and values.dtype.kind in "iu"
    if values.dtype == object:
        values = pd.Series(values).infer_objects().to_numpy()
    if values.dtype.kind not in "fiu":
        return ("classification",)
    n_values = len(np.unique(values))
    # Classes repeat: numbers that mostly differ are continuous, however few they are.
    if np.any(values != np.round(values)) or n_values > max(2, len(values) / 2):
        return ("regression",)
    if task := task_of_scorer(scoring):
        return (task,)
    if n_values <= _SURELY_CLASSES:
        return ("classification",)
    if n_values <= _POSSIBLY_CLASSES or may_be_many_classes:
        return TASKS
    return ("regression",)


def guess_task(
    y: ArrayLike | None, scoring: object = None, *, name: str = "y", strict: bool = False
) -> str:
    """Return the one possible task, or raise. ``name`` is what the message calls the targets."""
    tasks = possible_tasks(y, scoring, strict=strict)
    if len(tasks) > 1:
        raise task_in_doubt(np.asarray(y), name)
    return tasks[0]


def task_in_doubt(y: Targets, name: str = "y") -> ValueError:
    """Return the error that asks whether these whole numbers are classes."""
    return ValueError(
        f"{name} holds {len(np.unique(y)):,} different whole numbers, which may be classes or "
        "amounts. Set the task to 'classification' or 'regression' (task= in Python, --task in "
        "a command)."
    )


def task_of_scorer(scoring: object) -> str | None:
    """Return the task that one of scikit-learn's metrics is for, and None for any other scorer."""
    if isinstance(scoring, str) and scoring in get_scorer_names():
        scoring = get_scorer(scoring)
    module = getattr(getattr(scoring, "_score_func", None), "__module__", None) or ""
    if not module.startswith("sklearn.metrics."):
        return None
    return "regression" if module == r2_score.__module__ else "classification"


def predicts_classes(model: BaseEstimator) -> bool:
    """Whether a fitted model is a classifier."""
    return hasattr(model, "classes_") or (
        hasattr(model, "__sklearn_tags__")
        and model.__sklearn_tags__().estimator_type == "classifier"
    )


def check_classes(y: Targets, weight: FloatArray) -> None:
    """Raise unless ``y`` holds labels of at least two classes that have weight."""
    if y.dtype.kind == "f" and np.isinf(y).any():
        raise ValueError("Input y contains infinity, which is no class label.")
    check_classification_targets(y)
    counted = y[weight > 0]
    if np.all(counted == counted[0]):
        raise ValueError(
            f"y has only one class, {counted[:1].tolist()[0]!r}. A classifier needs rows of at "
            "least two classes, with weights above zero."
        )


def count_classes(y: Targets) -> dict[Hashable, int]:
    """Return the rows of each class, in the order of the labels."""
    return pd.Series(y).value_counts().sort_index().to_dict()


def label_positions(classes: ArrayLike, y: Targets) -> IntArray:
    """Return the position of each label among ``classes``, or -1. True is the same label as 1."""
    return pd.Index(_bool_as_int(np.asarray(classes))).get_indexer(_bool_as_int(y))


def _bool_as_int(labels: Targets) -> Targets:
    return labels.astype(int) if labels.dtype == bool else labels
