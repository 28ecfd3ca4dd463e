"""Whether the targets are classes or amounts, and checks of the classes."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import get_scorer, get_scorer_names, r2_score
from sklearn.utils.multiclass import check_classification_targets

from vrmlib._checks import FloatArray, IntArray

TASKS = ("classification", "regression")
# Up to the first count, distinct whole numbers are classes. Above the second they are amounts.
_SURELY_CLASSES = 10
_POSSIBLY_CLASSES = 20


def possible_tasks(y: Any, scoring: Any = None) -> tuple[str, ...]:
    """Return the task that the targets and the scorer point to, or both if they leave it open."""
    if y is None or (y := np.asarray(y)).ndim > 1:
        return ("regression",)
    if y.dtype == object:
        y = pd.Series(y).infer_objects().to_numpy()
    if y.dtype.kind not in "fiu":
        return ("classification",)
    n_values = len(np.unique(y))
    # Classes repeat: numbers that mostly differ are amounts, however few they are.
    if np.any(y != np.round(y)) or n_values > max(2, len(y) / 2):
        return ("regression",)
    if task := task_of_scorer(scoring):
        return (task,)
    if n_values <= _SURELY_CLASSES:
        return ("classification",)
    return TASKS if n_values <= _POSSIBLY_CLASSES else ("regression",)


def guess_task(y: Any, scoring: Any = None, *, name: str = "y") -> str:
    """Return the one possible task, or raise. ``name`` is what the message calls the targets."""
    tasks = possible_tasks(y, scoring)
    if len(tasks) > 1:
        raise task_in_doubt(y, name)
    return tasks[0]


def task_in_doubt(y: Any, name: str = "y") -> ValueError:
    """Return the error that asks whether these whole numbers are classes or amounts."""
    return ValueError(
        f"{name} holds {len(np.unique(y)):,} different whole numbers, which may be classes or "
        "amounts. Set the task to 'classification' or 'regression' (task= in Python, --task in "
        "a command)."
    )


def task_of_scorer(scoring: Any) -> str | None:
    """Return the task that one of scikit-learn's metrics is for, and None for any other scorer."""
    if isinstance(scoring, str) and scoring in get_scorer_names():
        scoring = get_scorer(scoring)
    module = getattr(getattr(scoring, "_score_func", None), "__module__", None) or ""
    if not module.startswith("sklearn.metrics."):
        return None
    return "regression" if module == r2_score.__module__ else "classification"


def predicts_classes(model: Any) -> bool:
    """Whether a fitted model is a classifier."""
    return hasattr(model, "classes_") or (
        hasattr(model, "__sklearn_tags__")
        and model.__sklearn_tags__().estimator_type == "classifier"
    )


def check_classes(y: Any, weight: FloatArray) -> None:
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


def label_positions(classes: Any, y: Any) -> IntArray:
    """Return the position of each label among ``classes``, or -1. True is the same label as 1."""
    classes, y = (a * 1 if a.dtype == bool else a for a in (np.asarray(classes), y))
    return pd.Index(classes).get_indexer(y)
