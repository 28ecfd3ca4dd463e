"""The user's model at each setting of its grid, and the preprocessing that they all share."""

import warnings
from dataclasses import dataclass
from functools import cached_property

import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, clone, is_classifier, is_regressor
from sklearn.compose import ColumnTransformer
from sklearn.model_selection import ParameterGrid
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, RobustScaler, StandardScaler

from vrmlib._checks import IntArray, Targets
from vrmlib._input.learners import grows_trees, params_for_draws
from vrmlib._input.models import Steps, clone_with_seeds, final_model, is_sampling_forest
from vrmlib._input.stacks import check_swapped_parts
from vrmlib._input.tables import Matrix, as_table, flat_rows, is_stack, row_width, take_rows
from vrmlib._input.texts import count_vectorizing_steps
from vrmlib._setup.candidates import all_vicinities
from vrmlib._setup.named_models import ChannelScaler
from vrmlib._setup.resolve import Setup
from vrmlib.comparison._default_grids import ParamGrid, Params, default_grid
from vrmlib.comparison._linear_models import exact_vicinal_model, has_well_scaled_columns
from vrmlib.comparison._stateless_steps import with_memories
from vrmlib.estimators import wrap_model
from vrmlib.vicinities import Vicinity, acts_on_features, ignores_channel_units, needs_vectors

_SCALERS = (MaxAbsScaler, MinMaxScaler, RobustScaler, StandardScaler)
# Draws are cut back beyond this many values, which keeps 100,000 rows within 2 GB.
_MAX_DRAWN_VALUES = 6_000_000
# Whatever its size, a fit costs about as much as this many more points would.
_OVERHEAD_IN_POINTS = 500


@dataclass(frozen=True, eq=False)
class ModelGrid:
    """The models among which tuning chooses. A ``setting`` is a position in its lists.

    Attributes
    ----------
    preprocessing : Steps that are fitted once a fold, on the real rows, ahead of the vicinity.
    models : For each setting, the unfitted model that follows those steps.
    settings : For each setting, its parameters. An empty one is the model as it was passed.
    own_params : That model's values for the parameters of the default grid.
    is_untuned : Whether there is neither a default grid nor one of the user's.
    is_dense, is_well_scaled : Of the rows that reach the models.
    use_fast_solvers : Whether a model that is only scored may be fitted by a fast solver.
    """

    preprocessing: Steps
    models: list[BaseEstimator]
    settings: ParamGrid
    own_params: Params
    is_untuned: bool
    n_draws: int
    is_dense: bool
    is_well_scaled: bool
    use_fast_solvers: bool

    @property
    def has_preprocessor(self) -> bool:
        """Whether the preprocessing imputes and encodes, which reorders the columns."""
        return "prepare" in dict(self.preprocessing)

    @property
    def estimators(self) -> list[BaseEstimator]:
        """The steps of the preprocessing, and the models."""
        return [*dict(self.preprocessing).values(), *self.models]

    @cached_property
    def models_for_draws(self) -> list[BaseEstimator]:
        """Each model as a wrapper fits it on draws, with the settings that count rows rescaled."""
        return [
            clone(model).set_params(**params_for_draws(model, self.n_draws))
            for model in self.models
        ]

    @cached_property
    def grows_trees(self) -> list[bool]:
        """For each model, whether it cuts columns at thresholds."""
        return [grows_trees(model) for model in self.models_for_draws]

    @cached_property
    def _has_kernel(self) -> bool:
        return hasattr(final_model(self.models[0])[1], "kernel")

    def work(self, n_rows: int, *, on_draws: bool) -> float:
        """Return a number to which the time of a fit is roughly proportional."""
        size = _OVERHEAD_IN_POINTS + n_rows * (self.n_draws if on_draws else 1)
        return size**2 if self._has_kernel else size

    def parameters(self, setting: int) -> Params:
        """Return the values of the tuned parameters."""
        return self.settings[setting] or self.own_params

    def build(self, setting: int, vicinity: Vicinity | None, seed: int) -> BaseEstimator:
        """Return the unfitted model that follows the preprocessing. No vicinity means ERM."""
        model = clone(self.models[setting])
        if vicinity is None:
            return model
        exact = exact_vicinal_model(
            model,
            vicinity,
            is_dense=self.is_dense,
            is_well_scaled=self.is_well_scaled,
            n_draws=self.n_draws,
            seed=seed,
        )
        if exact is not None:
            return exact
        return wrap_model(model, vicinity, self.n_draws, seed)


def make_model_grid(
    setup: Setup,
    param_grid: Params | ParamGrid | None,
    *,
    train: IntArray,
    min_training_rows: int,
    n_draws: int,
    use_fast_solvers: bool,
    seed: int,
) -> ModelGrid:
    """Return the models to try. The ``train`` rows set the scales of a default grid."""
    # With fixed seeds, the methods differ by their vicinities alone.
    estimator = clone_with_seeds(setup.model, lambda: seed)
    X, y = take_rows(setup.X, train), setup.y[train]
    if is_stack(X) and param_grid is not None:
        check_swapped_parts(estimator, param_grid, X, y, takes_stack=not setup.needs_flat_rows)
    preprocessing = setup.steps_to_vectors()
    X = _transformed(X, y, preprocessing)
    if _needs_preprocessor(estimator, setup, X, y):
        preprocessing.append(("prepare", setup.columns.make_preprocessor()))
        X = _transformed(X, y, preprocessing[-1:])

    own_params: Params = {}
    if param_grid is not None:
        settings = list(ParameterGrid(param_grid))
    else:
        settings = default_grid(estimator, X, y, min_training_rows, has_layout=setup.has_layout)
        own_params = _own_params(estimator, settings)
        if not setup.has_named_model and own_params not in settings:
            settings.append({})
    settings = settings or [{}]
    models = [_with_params(estimator, params or own_params) for params in settings]
    models = with_memories(models, settings)

    # Steps may go ahead of the vicinity only if that leaves it unchanged. Otherwise they stay
    # inside the wrapper, and the vicinity sees the raw rows.
    vicinities = all_vicinities(setup.candidates)
    is_scale_free = all(vicinity.is_scale_free for vicinity in vicinities)
    if not all(_may_go_ahead(name, setup, vicinities) for name, _ in preprocessing):
        models = [Pipeline([*preprocessing, ("model", model)]) for model in models]
        preprocessing, is_well_scaled = [], False
    elif is_scale_free and all(map(_is_scaler_and_model, models)):
        preprocessing.append(("scale", StandardScaler()))
        models = [model[-1] for model in models]
        is_well_scaled = True
    else:
        shared, models = _take_off_shared_steps(models, settings, vicinities, X, y)
        preprocessing += shared
        X = _transformed(X, y, shared)
        has_steps = any(isinstance(model, Pipeline) for model in models)
        is_well_scaled = not has_steps and has_well_scaled_columns(X)

    n_draws = min(n_draws, max(2, _MAX_DRAWN_VALUES // (setup.n_rows * row_width(X))))
    if is_scale_free and is_sampling_forest(final_model(estimator)[1]):
        # Each batch of trees gets new noise anyway, and more draws would multiply the time.
        n_draws = 1

    return ModelGrid(
        preprocessing=preprocessing,
        models=models,
        settings=settings,
        own_params=own_params,
        is_untuned=param_grid is None and not own_params,
        n_draws=n_draws,
        is_dense=not sparse.issparse(X),
        is_well_scaled=is_well_scaled,
        use_fast_solvers=use_fast_solvers,
    )


def _transformed(X: Matrix, y: Targets, steps: Steps) -> Matrix:
    for _, step in steps:
        X = as_table(clone(step).fit_transform(X, y))
    return X


def _may_go_ahead(step_name: str, setup: Setup, vicinities: list[Vicinity]) -> bool:
    """Whether the vicinities are the same behind one of the steps that `compare` adds."""
    if step_name == "prepare":
        return all(vicinity.is_scale_free for vicinity in vicinities)
    if is_stack(setup.X):
        return all(map(needs_vectors, vicinities))
    return all(acts_on_features(vicinity, setup.X) for vicinity in vicinities)


def _take_off_shared_steps(
    models: list[BaseEstimator],
    settings: ParamGrid,
    vicinities: list[Vicinity],
    X: Matrix,
    y: Targets,
) -> tuple[Steps, list[BaseEstimator]]:
    """Return a vectorizer or a scaler of channels that one fit a fold can serve, and the rest."""
    first = models[0]
    name, count = "", 0
    if all(acts_on_features(vicinity, X) for vicinity in vicinities):
        name, count = "vectorize", count_vectorizing_steps(first, X, y)
    elif isinstance(first, Pipeline) and isinstance(first[0], ChannelScaler):
        name, count = "scale_channels", int(all(map(ignores_channel_units, vicinities)))
    if not count:
        return [], models
    tuned = {path.partition("__")[0] for setting in settings for path in setting}
    if tuned & {"steps", *first[:count].named_steps}:
        return [], models
    return [(name, _unwrapped(first[:count]))], [_unwrapped(model[count:]) for model in models]


def check_plain_model(estimator: BaseEstimator | str) -> None:
    """Raise unless it is a classifier or a regressor with no vicinity or search of its own."""
    model = final_model(estimator)[1]
    tunes_itself = hasattr(model, "cv") and hasattr(model, "refit")
    if hasattr(model, "vicinity") or tunes_itself:
        raise ValueError(
            f"Pass the plain model, not a {type(model).__name__}: compare adds the vicinities "
            "and does the tuning. Give your own settings as param_grid."
        )
    is_estimator = hasattr(estimator, "__sklearn_tags__") and not isinstance(estimator, type)
    if is_estimator and not (is_classifier(estimator) or is_regressor(estimator)):
        raise TypeError(f"{type(model).__name__} is neither a classifier nor a regressor.")


def can_fit(estimator: BaseEstimator, X: Matrix, y: Targets, X_predict: Matrix) -> bool:
    """Whether the estimator can be fitted on ``X`` as it is, and then predict ``X_predict``."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            clone(estimator).fit(X, y).predict(X_predict)
    except (AttributeError, LookupError, TypeError, ValueError):
        return False
    return True


def _with_params(estimator: BaseEstimator, params: Params) -> BaseEstimator:
    return _unwrapped(clone(estimator).set_params(**clone(params, safe=False)))


def _unwrapped(model: BaseEstimator) -> BaseEstimator:
    is_single_step = type(model) is Pipeline and len(model) == 1
    return model[0] if is_single_step else model


def _own_params(estimator: BaseEstimator, grid: ParamGrid) -> Params:
    """Return the values that the estimator itself has for the parameters of a default grid."""
    if not grid:
        return {}
    params = estimator.get_params()
    return {name: params.get(name, value) for name, value in grid[0].items()}


def _needs_preprocessor(estimator: BaseEstimator, setup: Setup, X: Matrix, y: Targets) -> bool:
    """Whether to impute and encode. A pipeline that takes the raw table gets it as it is."""
    if not setup.columns.needs_preprocessing or is_stack(X):
        return False
    if isinstance(estimator, Pipeline) and len(estimator) > 1:
        if isinstance(estimator[0], ColumnTransformer):
            return False
        if not isinstance(estimator[0], _SCALERS) and can_fit(estimator, X, y, flat_rows(setup.X)):
            return False
    if isinstance(X, pd.DataFrame):
        for name in X:
            if X[name].dtype.kind in "mM":
                raise ValueError(
                    f"The column {name!r} holds times. Drop it, or turn it into numbers."
                )
    return True


def _is_scaler_and_model(model: BaseEstimator) -> bool:
    return (
        type(model) is Pipeline
        and len(model) == 2
        and type(model[0]) is StandardScaler
        and model[0].with_mean
        and model[0].with_std
    )
