"""Check the arguments of `compare`, and settle what will be fitted on which rows."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.compose import ColumnTransformer
from sklearn.model_selection import ParameterGrid
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, RobustScaler, StandardScaler
from sklearn.utils.validation import column_or_1d

from vrmlib._checks import IntArray, check_choice, check_flag, check_non_negative
from vrmlib._input.columns import fixed_columns
from vrmlib._input.models import final_model, is_sampling_forest
from vrmlib._input.repeats import find_copies
from vrmlib._input.rows import check_groups, check_rows, check_x_std
from vrmlib._input.tables import (
    as_floats,
    as_table,
    read_block,
    refuse_sparse,
    row_width,
    take_rows,
)
from vrmlib._input.task import check_classes, guess_task
from vrmlib.comparison._candidates import Families, all_candidates, confined
from vrmlib.comparison._columns import describe_columns
from vrmlib.comparison._fold import Data
from vrmlib.comparison._grids import default_grid, own_setting
from vrmlib.comparison._models import IMPLIED_TASKS, named_model
from vrmlib.comparison._recipe import Recipe, make_recipe
from vrmlib.comparison._splits import Splitter

MIN_ROWS = 10
# Solvers and trees have absolute thresholds, which matter this many powers of ten from 1.
_USUAL_DECADES = 3
_TRIAL_ROWS = 500
_SCALERS = (MaxAbsScaler, MinMaxScaler, RobustScaler, StandardScaler)
# Draws are cut back beyond this many values, which keeps 100,000 rows within 2 GB.
_MAX_DRAWN_VALUES = 6_000_000


def task_of(estimator: Any, y: Any, task: str | None, scoring: Any = None) -> str:
    """Return the task: the estimator's own, or the one stated, or a guess."""
    check_choice("task", task, (None, "classification", "regression"))
    if isinstance(estimator, str):
        return task or IMPLIED_TASKS.get(estimator) or guess_task(y, scoring)
    if isinstance(estimator, type) or not hasattr(estimator, "__sklearn_tags__"):
        raise TypeError(f"estimator must be a scikit-learn model or a name, got {estimator!r}.")
    model = final_model(estimator)[1]
    if hasattr(model, "vicinity") or (hasattr(model, "cv") and hasattr(model, "refit")):
        raise ValueError(
            f"Pass the plain model, not a {type(model).__name__}: compare adds the vicinities "
            "and does the tuning. Give your own settings as param_grid."
        )
    if not (is_classifier(estimator) or is_regressor(estimator)):
        raise TypeError(f"{type(model).__name__} is neither a classifier nor a regressor.")
    own = "classification" if is_classifier(estimator) else "regression"
    if task not in (None, own):
        raise ValueError(f"{type(model).__name__} does {own}, but task is {task!r}.")
    return own


def check_data(X: Any, y: Any, task: str, x_std: Any) -> Data:
    """Return the rows, checked."""
    if y is None or pd.isna(np.asarray(y)).any():
        raise ValueError("y has missing values. Drop those rows.")
    X, y = check_rows(X, y)
    y = column_or_1d(y)
    if len(y) < MIN_ROWS:
        raise ValueError(f"A comparison needs at least {MIN_ROWS} rows, got {len(y)}.")
    if task == "classification":
        check_classes(y, np.ones(len(y)))
    else:
        y = pd.to_numeric(y, errors="coerce").astype(float)
        if not np.isfinite(y).all() or np.ptp(y) == 0:
            raise ValueError("For regression, y must hold finite numbers that are not all equal.")
    n_classes = len(set(y)) if task == "classification" else 0
    return Data(X, y, describe_columns(X), n_classes, check_x_std(x_std, X))


def sparing_codes(data: Data, estimator: Any, families: Families) -> Data:
    """Return the data with the columns marked that the user's model needs as they are."""
    if isinstance(estimator, str) or all(each.needs_layout for each in all_candidates(families)):
        return data
    fixed = fixed_columns(data.X, data.y, [clone(estimator)])
    return replace(data, columns=data.columns.sparing(fixed))


def check_noise(input_noise: float, data: Data) -> None:
    """Raise unless this much noise can be added to the rows."""
    if check_non_negative("input_noise", input_noise):
        refuse_sparse(data.X, "input_noise")


def tuning_rows(quick: bool) -> int:
    """Return how many validation rows are enough to choose a width."""
    return 250 if quick else 1000


def model_of(estimator: Any, data: Data, families: Families, param_grid: Any, quick: bool) -> Any:
    """Return the user's estimator, or the named model that suits the data."""
    if not isinstance(estimator, str):
        return estimator
    # A grid of the user's is meant for the usual model.
    is_ours = param_grid is None
    return named_model(
        estimator,
        data.task,
        n_rows=len(data.y),
        quick=quick,
        shared_units=_has_layout(families)
        or sparse.issparse(data.X)
        or (is_ours and data.columns.share_units),
        extreme_units=is_ours and _has_extreme_units(data),
    )


def _has_layout(families: Families) -> bool:
    return any(each.needs_layout for each in all_candidates(families))


def _has_extreme_units(data: Data) -> bool:
    spreads = [np.ones(1) if data.n_classes else np.ptp(data.y, keepdims=True)]
    if len(data.columns.continuous) and not sparse.issparse(data.X):
        block = read_block(data.X, data.columns.continuous)
        spreads.append(np.nanmax(block, axis=0) - np.nanmin(block, axis=0))
    return bool(np.abs(np.log10(np.concatenate(spreads))).max() > _USUAL_DECADES)


def splitter_of(data: Data, independent: bool, groups: Any = None, times: Any = None) -> Splitter:
    """Return what splits these rows. Groups, if given, settle which rows belong together."""
    check_flag("independent", independent)
    n_rows = len(data.y)
    return Splitter(
        labels=pd.factorize(data.y)[0] if data.n_classes else None,
        groups=_group_codes(groups, n_rows),
        times=_time_codes(times, n_rows),
        copies=None if independent or groups is not None else find_copies(data.X, data.y),
    )


def _time_codes(times: Any, n_rows: int) -> IntArray | None:
    """Return the times as ranks from 0."""
    if times is None:
        return None
    if np.shape(times) != (n_rows,):
        raise ValueError(f"times must have one entry for each of the {n_rows} rows.")
    codes, moments = pd.factorize(as_table(times), sort=True)
    if codes.min() < 0 or len(moments) < 4:
        raise ValueError("times must hold at least 4 different times, and have no missing values.")
    return codes


def _group_codes(groups: Any, n_rows: int) -> IntArray | None:
    """Return the groups as integers from 0."""
    if groups is None:
        return None
    if (codes := check_groups(groups, n_rows)).max() < 2:
        raise ValueError("groups must name at least 3 groups.")
    return codes


def plan_models(
    estimator: Any,
    data: Data,
    families: Families,
    param_grid: Any,
    *,
    train: IntArray,
    fewest_rows: int,
    keep_own: bool,
    n_draws: int,
    seed: int,
) -> Recipe:
    """Return the recipe. ``keep_own`` adds the estimator's own setting to a default grid."""
    estimator = _seeded(estimator, seed)
    X, y = take_rows(data.X, train), data.y[train]
    preparation = data.columns.preparation() if _needs_preparing(estimator, data, X, y) else None
    if preparation is not None:
        X = clone(preparation).fit_transform(X)
    if param_grid is not None:
        grid, own = list(ParameterGrid(param_grid)), {}
    else:
        grid = default_grid(estimator, X, y, n_rows=fewest_rows, has_layout=_has_layout(families))
        own = own_setting(estimator, grid)
        if keep_own and grid and own not in grid:
            grid.append({})
    grid = grid or [{}]
    models = [clone(estimator).set_params(**clone(each or own, safe=False)) for each in grid]
    scale_free = all(each.is_scale_free for each in all_candidates(families))
    n_draws = min(n_draws, max(2, _MAX_DRAWN_VALUES // (len(data.y) * row_width(X))))
    if scale_free and is_sampling_forest(final_model(estimator)[1]):
        # Each batch of trees gets new noise anyway, and more draws would multiply the time.
        n_draws = 1
    recipe = make_recipe(models, preparation, X, scale_free=scale_free, n_draws=n_draws)
    is_untuned = param_grid is None and not own
    return replace(recipe, settings=grid, own_setting=own, lacks_a_grid=is_untuned)


def behind_front(families: Families, data: Data, recipe: Recipe) -> Families:
    """Confine the vicinities to the columns that may move, wherever the front puts those."""
    columns = data.columns
    if "prepare" in dict(recipe.front):
        moved = np.searchsorted(columns.numeric, columns.continuous)
        codes = tuple(np.flatnonzero(np.isin(columns.numeric, columns.codes)).tolist())
        numeric = np.arange(len(columns.numeric))
        columns = replace(columns, numeric=numeric, continuous=moved, codes=codes)
    return confined(families, columns)


def as_array(data: Data, estimator: Any, families: Families, train: IntArray) -> Data:
    """Return a frame of numbers as an array, which is far faster, unless anything needs names."""
    X, columns = data.X, data.columns
    if not isinstance(X, pd.DataFrame) or len(columns.numeric) < len(columns.names):
        return data
    if any(map(_may_read_names, all_candidates(families))):
        return data
    array = as_floats(X)
    if not isinstance(estimator, str):
        filled = np.nan_to_num(array[train][:: -(-len(train) // _TRIAL_ROWS)])
        labels = data.y[train][:: -(-len(train) // _TRIAL_ROWS)]
        if not _copes(estimator, filled, labels, filled[:1]):
            return data
    return replace(data, X=array)


def _may_read_names(vicinity: Any) -> bool:
    own = vicinity.get_params(deep=False)
    if "vicinities" in own:
        return any(map(_may_read_names, own["vicinities"]))
    has_own_fit = vicinity.learns_from_data and not vicinity.is_scale_free
    return "func" in own or own.get("columns") is not None or has_own_fit


def check_families(families: Families, data: Data) -> tuple[Any, ...]:
    """Raise if a vicinity does not suit the data. Return the columns that any of them may move."""
    candidates = all_candidates(families)
    if data.x_std is not None and not any(each.is_gaussian for each in candidates):
        raise ValueError("x_std widens the Gaussian vicinity, so vicinities must include one.")
    moved: set[int] = set()
    for each in all_candidates(confined(families, data.columns)):
        if not each.is_dirac:
            fitted = clone(each).fit(data.X, data.y, task=data.task)
            moved.update(getattr(fitted, "columns_", range(len(data.columns.names))))
    if data.x_std is not None and data.x_std.any():
        moved.update(np.flatnonzero(data.x_std.any(axis=0)))
    return tuple(data.columns.names[position] for position in sorted(moved))


def _seeded(estimator: Any, seed: int) -> Any:
    """Fill in missing seeds, so that the methods differ by their vicinities alone."""
    params = estimator.get_params()
    unset = [name for name in params if name.endswith("random_state") and params[name] is None]
    return clone(estimator).set_params(**dict.fromkeys(unset, seed))


def _needs_preparing(estimator: Any, data: Data, X: Any, y: Any) -> bool:
    """Whether to impute and encode. A pipeline that copes with the raw table gets it as it is."""
    if not data.columns.needs_preparing:
        return False
    if isinstance(estimator, Pipeline) and len(estimator) > 1:
        if isinstance(estimator[0], ColumnTransformer):
            return False
        if not isinstance(estimator[0], _SCALERS) and _copes(estimator, X, y, data.X):
            return False
    if isinstance(X, pd.DataFrame) and (dates := [n for n in X if X[n].dtype.kind in "mM"]):
        raise ValueError(f"The column {dates[0]!r} holds times. Drop it, or turn it into numbers.")
    return True


def _copes(estimator: Any, X: Any, y: Any, all_rows: Any) -> bool:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            clone(estimator).fit(X, y).predict(all_rows)
    except (AttributeError, LookupError, TypeError, ValueError):
        return False
    return True


def draws_wanted(n_rows: int, families: Families, quick: bool) -> int:
    """Return the draws for each row, which matter less the more rows there are."""
    if _has_layout(families):
        # A new view of an image or a series tells a model more than a new draw of noise does.
        return int(np.clip(2400 // n_rows, 4, 8) if quick else np.clip(6000 // n_rows, 4, 12))
    return int(np.clip(2000 // n_rows, 2, 8) if quick else np.clip(8000 // n_rows, 4, 8))
