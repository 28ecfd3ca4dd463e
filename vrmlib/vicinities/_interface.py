"""What the other packages of vrmlib need of a vicinity, beyond the public members of `Vicinity`.

These are functions and not methods, so that they stay out of the API reference and may change.
"""

import copy
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone

from vrmlib._checks import FloatArray, IntArray, Seed, Targets
from vrmlib._input.columns import FixedColumns, fixed_by_type
from vrmlib._input.tables import Matrix, MatrixLike, as_table, column_names, flat_rows
from vrmlib._input.texts import holds_texts
from vrmlib._moments import NORMAL, Moments
from vrmlib.vicinities._base import Vicinity
from vrmlib.vicinities._columns import find_fixed_columns
from vrmlib.vicinities._draws import Draws

_PILOT_OR_COLUMNS = (
    "Pass other rows as pilot=(X_pilot, y_pilot), or name the columns to move in the vicinity's "
    "`columns`."
)


def check_vicinity(vicinity: object) -> None:
    """Raise unless ``vicinity`` is an instance of a vicinity."""
    if isinstance(vicinity, type) or not hasattr(vicinity, "is_dirac"):
        raise TypeError(
            "vicinity must be an instance such as Gaussian() or Mixup(), or a function wrapped "
            f"in FunctionVicinity; got {vicinity!r}."
        )


def has_partners(vicinity: Vicinity) -> bool:
    """Whether a draw depends on other rows and their targets: mixup, alone or in a `Compose`."""
    return vicinity._has_partners


def has_variance(vicinity: Vicinity) -> bool:
    """Whether the vicinity defines `Vicinity.variance`. It need not be fitted."""
    return vicinity._has_variance


def stores_rows(vicinity: Vicinity) -> bool:
    """Whether the vicinity keeps the rows that it is fitted on."""
    return vicinity._stores_rows


def may_read_column_names(vicinity: Vicinity) -> bool:
    """Whether it names columns, or gives the table to the user's code, which may use the names."""
    return vicinity._may_read_column_names


def needs_vectors(vicinity: Vicinity) -> bool:
    """Whether it works on vectors of numbers alone. Any other vicinity gets rows as they are."""
    return vicinity._needs_vectors


def acts_on_features(vicinity: Vicinity, X: Matrix) -> bool:
    """Whether the rows are texts, and the vicinity moves the numbers that a model makes of them."""
    moves_features = vicinity._needs_vectors and not (vicinity.needs_layout or vicinity.is_dirac)
    return moves_features and holds_texts(X)


def ignores_channel_units(vicinity: Vicinity) -> bool:
    """Whether it may come before or after a scaling of each channel of a series."""
    return vicinity._ignores_channel_units


def with_layout(vicinity: Vicinity, layout: Mapping[str, Any]) -> Vicinity:
    """Give ``shape`` or ``n_channels`` to each step of the vicinity that has such a parameter."""

    def change(step: Vicinity) -> Vicinity:
        own = step.get_params(deep=False)
        params = {name: value for name, value in layout.items() if name in own}
        for name, value in params.items():
            if _sizes(own[name]) not in ([], _sizes(value)):
                raise ValueError(f"{name}={value} contradicts {step!r}. Give it only once.")
        return clone(step).set_params(**params)

    return vicinity._map_steps(change) if layout and vicinity.needs_layout else vicinity


def _sizes(layout: Any) -> list[int]:
    """Return the sizes in a ``shape`` or ``n_channels``, less those of 1, which say nothing."""
    return [size for size in np.ravel(layout).tolist() if size not in (None, 1)]


def for_flat_rows(vicinity: Vicinity, sample_shape: tuple[int, ...]) -> Vicinity:
    """Return a vicinity that reads flat rows, too, as images or series of this shape."""

    def change(step: Vicinity) -> Vicinity:
        return clone(step).set_params(**step._params_for_stack(sample_shape))

    return vicinity._map_steps(change) if vicinity.needs_layout else vicinity


def get_moments(
    vicinity: Vicinity, X: MatrixLike, y: ArrayLike | None, x_std: FloatArray | None = None
) -> Moments | None:
    """Return a fitted vicinity's second moments at these rows, or None if they are unknown."""
    X, y = vicinity._check_fitted_input(X, y)
    cell_variance = None if x_std is None else x_std**2
    if vicinity.is_dirac:
        return Moments(
            np.zeros((1, flat_rows(X).shape[-1])), cell_variance=cell_variance, law=NORMAL
        )
    # Restoring or rounding the draws changes their moments.
    if vicinity._restored.size or vicinity._rounds_draws:
        return None
    return vicinity._compute_moments(vicinity._as_own_rows(X), y, cell_variance)


def sample_for_training(
    vicinity: Vicinity,
    X: MatrixLike,
    y: ArrayLike | None,
    n_draws: int,
    random_state: Seed,
    **options: Any,
) -> Draws:
    """Call `Vicinity.sample` on all the rows that the vicinity was fitted on.

    The draws as a whole have the same distribution, but mixup's stay nearer to their own row.
    """
    return vicinity._for_training().sample(X, y, n_draws, random_state, **options)


def fit_clone(
    vicinity: Vicinity,
    X: Matrix,
    y: ArrayLike | None,
    sample_weight: ArrayLike | None = None,
    *,
    fixed: FixedColumns | None,
    **fit_params: Any,
) -> Vicinity:
    """Return a fitted clone that leaves the ``fixed`` columns as they are.

    If every column is fixed, the clone has zero width. ``fit_params`` go to `Vicinity.fit`.
    """
    fitted = clone(vicinity)
    chooses_columns = hasattr(vicinity, "columns") and vicinity.columns is None
    if fixed is not None and X.ndim == 2 and chooses_columns:
        n_fixed = len(fixed.positions(moves_flags=vicinity.moves_flags))
        if 0 < n_fixed == X.shape[1] and vicinity.get_width():
            fitted = vicinity.with_width(0)
            fitted.columns_ = np.arange(0)
    fitted._fixed = fixed
    return fitted.fit(X, y, sample_weight, **fit_params)


def fit_for_models(
    vicinity: Vicinity,
    X: MatrixLike,
    y: Targets,
    has_classes: bool,
    models: Iterable[BaseEstimator] = (),
) -> Vicinity:
    """Return a clone fitted on these rows, which also decide the columns that stay fixed."""
    check_vicinity(vicinity)
    X = as_table(X)
    fixed = find_fixed_columns(vicinity, X, y, models)
    return fit_clone(vicinity, X, y, fixed=fixed, task=_task(has_classes))


def fit_fixed_kernel(
    vicinity: Vicinity,
    X: MatrixLike,
    y: Targets,
    has_classes: bool,
    models: Iterable[BaseEstimator],
    remedy: str = _PILOT_OR_COLUMNS,
) -> Vicinity:
    """Return a clone fitted on a bound's own rows, whose values may not decide what it moves."""
    check_vicinity(vicinity)
    X = as_table(X)
    fitted = fit_clone(vicinity, X, y, fixed=fixed_by_type(X), task=_task(has_classes))
    needed = _needed_by_models(vicinity, X, y, models)
    conflicts = _conflicts(vicinity, needed, fitted._default_columns())
    if conflicts.size:
        raise ValueError(
            f"The models need columns {column_names(X, conflicts)} as they are, and a bound may "
            f"not learn that from its own rows. {remedy}"
        )
    return fitted


def ensure_fitted(
    vicinity: Vicinity,
    X: Matrix,
    y: Targets,
    has_classes: bool,
    models: Iterable[BaseEstimator] = (),
) -> Vicinity:
    """Return the vicinity if it is fitted, and otherwise `fit_for_models`.

    Either way, its draws leave unchanged the columns that the models read exactly.
    """
    if not hasattr(vicinity, "task_"):
        return fit_for_models(vicinity, X, y, has_classes, models)
    check_vicinity(vicinity)
    task = _task(has_classes)
    if vicinity._depends_on_task and vicinity.task_ != task:
        raise ValueError(
            f"The vicinity was fitted for {vicinity.task_}, but the model does {task}. "
            f"Fit it with fit(X, y, task={task!r}), or pass it unfitted."
        )
    if vicinity._fixed is not None or vicinity.is_dirac:
        return vicinity

    # The user fitted it without the models, so a copy restores their columns after each draw.
    needed = _needed_by_models(vicinity, X, y, models)
    moved = vicinity._default_columns() if hasattr(vicinity, "columns_") else np.arange(X.shape[-1])
    adapted = copy.copy(vicinity)
    adapted._fixed = needed
    adapted._restored = np.union1d(vicinity._restored, _conflicts(vicinity, needed, moved))
    return adapted


def _needed_by_models(
    vicinity: Vicinity, X: Matrix, y: Targets, models: Iterable[BaseEstimator]
) -> FixedColumns:
    """Return the fixed columns, less those that are fixed only because they are binary."""
    return replace(find_fixed_columns(vicinity, X, y, models), binary=frozenset())


def _conflicts(vicinity: Vicinity, fixed: FixedColumns, moved: IntArray) -> IntArray:
    """Return the ``moved`` positions that should be fixed."""
    return np.intersect1d(fixed.positions(moves_flags=vicinity.moves_flags), moved)


def _task(has_classes: bool) -> str:
    return "classification" if has_classes else "regression"
