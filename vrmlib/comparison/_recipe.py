"""How a setting and a vicinity become a model, with exact linear models where they apply."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import clone, is_classifier
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

from vrmlib._input.counts import settings_among_draws
from vrmlib._sklearn import has_alpha
from vrmlib.comparison._tuning import Grid, looser_settings
from vrmlib.estimators import (
    VicinalClassifier,
    VicinalLogisticRegression,
    VicinalRegressor,
    VicinalRidge,
)
from vrmlib.vicinities import Vicinity

# Solvers of one objective agree only if both converge. scikit-learn's do while no column is this
# many times the usual one, and the usual one is of a size that suits their absolute tolerances.
_WIDEST_RATIO = 100
_USUAL_SIZES = (1e-2, 1e3)


@dataclass(frozen=True, eq=False)
class Recipe:
    """``front`` is fitted once a fold, on the real rows; ``models`` holds one model a setting.

    An empty setting is the model as it was passed, whose values are ``own_setting``. If the rows
    that reach the models are not ``well_scaled``, no other solver takes the place of theirs.
    """

    front: list[tuple[str, Any]]
    models: list[Any]
    n_draws: int
    dense: bool = True
    well_scaled: bool = True
    allows_stand_ins: bool = True
    settings: Grid = field(default_factory=list)
    own_setting: dict[str, Any] = field(default_factory=dict)
    lacks_a_grid: bool = False

    @cached_property
    def looser(self) -> list[list[int]]:
        return looser_settings(self.settings)

    @cached_property
    def on_draws(self) -> list[Any]:
        """Each setting's model, as a wrapper fits it on draws. The fast solvers follow that."""
        return [
            clone(model).set_params(**settings_among_draws(model, self.n_draws))
            for model in self.models
        ]

    def build(self, setting: int, vicinity: Vicinity | None, seed: int) -> Any:
        """Return the unfitted model that follows the front. No vicinity means ERM."""
        model = clone(self.models[setting])
        if vicinity is None:
            return model
        # Sobol points, which the linear models use when they must sample, come in powers of two.
        sobol = {"n_draws": 1 << (self.n_draws - 1).bit_length(), "random_state": seed}
        is_direct = self.dense or needs_no_draws(vicinity)
        if is_direct and self.well_scaled and is_plain_logistic(model):
            limits = {"tol": model.tol, "max_iter": max(model.max_iter, 1000)}
            return VicinalLogisticRegression(vicinity, C=inverse_penalty(model), **limits, **sobol)
        converges = self.well_scaled or (self.dense and _is_solved_exactly(model))
        if is_direct and converges and _is_plain_least_squares(model):
            return VicinalRidge(vicinity, alpha=getattr(model, "alpha", 0.0), **sobol)
        wrapper = VicinalClassifier if is_classifier(model) else VicinalRegressor
        return wrapper(model, vicinity, n_draws=self.n_draws, random_state=seed)


def make_recipe(
    models: list[Any], preparation: Any, X: Any, *, scale_free: bool, n_draws: int
) -> Recipe:
    """Move imputing, encoding and scaling ahead of the vicinity, if that leaves it unchanged.

    Otherwise they stay inside the wrapper, and the vicinity sees the raw columns. ``X`` holds
    training rows, after any ``preparation``.
    """
    front = [] if preparation is None else [("prepare", preparation)]
    models = [m[0] if type(m) is Pipeline and len(m) == 1 else m for m in models]
    dense = not sparse.issparse(X)
    if scale_free and all(map(_is_scaler_and_model, models)):
        front, models = [*front, ("scale", StandardScaler())], [model[-1] for model in models]
        return Recipe(front, models, n_draws, dense)
    if front and not scale_free:
        front, models = [], [Pipeline([*front, ("model", model)]) for model in models]
    is_bare = not any(isinstance(model, Pipeline) for model in models)
    return Recipe(front, models, n_draws, dense, well_scaled=is_bare and _is_well_scaled(X))


def _is_well_scaled(X: Any) -> bool:
    """Whether the columns are of like and ordinary size. An offset counts towards a size."""
    if sparse.issparse(X):
        sizes = spreads = abs(sparse.csc_array(X)).max(axis=0).toarray().ravel()
    elif X.ndim == 2:
        X = np.asarray(X, dtype=float)
        sizes, spreads = np.abs(X).mean(axis=0) + X.std(axis=0), (X - X[0]).std(axis=0)
    else:
        return False
    usual = np.median(spreads[spreads > 0]) if spreads.any() else 1.0
    return bool(
        _USUAL_SIZES[0] <= usual <= _USUAL_SIZES[1] and sizes.max() <= _WIDEST_RATIO * usual
    )


def needs_no_draws(vicinity: Vicinity) -> bool:
    """Whether the linear models can work from the vicinity's variances."""
    return vicinity.is_gaussian or type(vicinity).variance is not Vicinity.variance


def _is_scaler_and_model(model: Any) -> bool:
    return (
        type(model) is Pipeline
        and len(model) == 2
        and type(model[0]) is StandardScaler
        and model[0].with_mean
        and model[0].with_std
    )


def is_plain_logistic(model: Any) -> bool:
    return (
        type(model) is LogisticRegression
        and getattr(model, "penalty", "l2") in ("l2", "deprecated")
        and not model.l1_ratio
        and model.fit_intercept
        and model.class_weight is None
        and model.solver != "liblinear"  # It penalises the intercept.
        and not _may_stop_early(model)
    )


def inverse_penalty(logistic: Any) -> float:
    if not has_alpha(logistic):
        return logistic.C
    return 1 / logistic.alpha if logistic.alpha else np.inf


def _is_plain_least_squares(model: Any) -> bool:
    return (
        type(model) in (Ridge, LinearRegression)
        and model.fit_intercept
        and not model.positive
        and np.ndim(getattr(model, "alpha", 0.0)) == 0
        and not _may_stop_early(model)
    )


def _may_stop_early(model: Any) -> bool:
    """Whether the solver is stochastic, or held to looser limits than the usual ones."""
    return (
        getattr(model, "solver", None) in ("sag", "saga")
        or (getattr(model, "max_iter", None) or np.inf) < LogisticRegression().max_iter
        or model.tol > LogisticRegression().tol
    )


def _is_solved_exactly(model: Any) -> bool:
    return type(model) is Ridge and model.solver in ("auto", "cholesky")


class _BoostingClassifier(HistGradientBoostingClassifier):
    """Named by pickles of earlier releases."""


class _BoostingRegressor(HistGradientBoostingRegressor):
    """Named by pickles of earlier releases."""
