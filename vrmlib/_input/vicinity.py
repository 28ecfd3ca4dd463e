"""Checks of a ``vicinity`` argument, and its fit for a risk or a bound."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from vrmlib._input.columns import fixed_by_type
from vrmlib._input.tables import as_table, column_names


def check_vicinity(vicinity: Any) -> None:
    """Raise unless ``vicinity`` is one."""
    if isinstance(vicinity, type) or not hasattr(vicinity, "is_dirac"):
        raise TypeError(
            "vicinity must be an instance such as Gaussian() or Mixup(), or a function wrapped "
            f"in FunctionVicinity; got {vicinity!r}."
        )


def refitted_vicinity(
    vicinity: Any, X: Any, y: Any, has_classes: bool, models: Iterable[Any] = ()
) -> Any:
    """Return a clone fitted on these rows, which spares the columns that must stay."""
    check_vicinity(vicinity)
    X = as_table(X)
    fixed = vicinity._find_fixed_columns(X, y, models)
    return vicinity._fit_clone(fixed, X, y, task=_task(has_classes))


def fixed_kernel(vicinity: Any, X: Any, y: Any, has_classes: bool, models: Iterable[Any]) -> Any:
    """Return a clone fitted on a bound's own rows, whose values must not choose its columns."""
    check_vicinity(vicinity)
    X = as_table(X)
    fitted = vicinity._fit_clone(fixed_by_type(X), X, y, task=_task(has_classes))
    needed = vicinity._find_fixed_columns(X, y, models)
    spoilt = np.intersect1d(
        replace(needed, binary=frozenset()).positions(moves_flags=vicinity.moves_flags),
        fitted._unnamed_columns(),
    )
    if spoilt.size:
        raise ValueError(
            f"The models need columns {column_names(X, spoilt)} as they are, and a bound may not "
            "learn that from its own rows. Pass other rows as pilot=(X_pilot, y_pilot), or name "
            "the columns to move in the vicinity's `columns`."
        )
    return fitted


def fitted_vicinity(
    vicinity: Any, X: Any, y: Any, has_classes: bool, models: Iterable[Any] = ()
) -> Any:
    """Return the vicinity if it is fitted, and otherwise a clone fitted on these rows.

    Either way it spares the columns that the models need as they are.
    """
    if not hasattr(vicinity, "task_"):
        return refitted_vicinity(vicinity, X, y, has_classes, models)
    check_vicinity(vicinity)
    task = _task(has_classes)
    if vicinity._depends_on_task and vicinity.task_ != task:
        raise ValueError(
            f"The vicinity was fitted for {vicinity.task_}, but the model does {task}. "
            f"Fit it with fit(X, y, task={task!r}), or pass it unfitted."
        )
    return vicinity._sparing(X, y, models)


def _task(has_classes: bool) -> str:
    return "classification" if has_classes else "regression"
