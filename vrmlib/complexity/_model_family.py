"""A finite class made of fitted scikit-learn models."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone
from sklearn.model_selection import ParameterGrid
from sklearn.utils.validation import check_is_fitted

from vrmlib._checks import FloatArray, Loss, Seed, as_generator
from vrmlib._input.tables import MatrixLike
from vrmlib.risk import point_losses, vicinal_risks
from vrmlib.vicinities import Vicinity


class ModelFamily:
    """A finite function class whose members are fitted models.

    A bound treats the class as fixed before its sample was drawn. So fit the models on rows other
    than those passed to ``loss_matrix`` and ``phi_matrix``; the family cannot check this.

    Parameters
    ----------
    models : iterable of fitted estimators
        The members, in the order of the matrices' rows.

    Examples
    --------
    >>> from sklearn.svm import LinearSVC
    >>> from vrmlib.complexity import ModelFamily
    >>> from vrmlib.problems import TwoGaussians
    >>> from vrmlib.vicinities import Gaussian
    >>> X, y = TwoGaussians().sample(60, random_state=0)
    >>> family = ModelFamily.from_grid(LinearSVC(), {"C": [0.01, 1]}, X[:40], y[:40])
    >>> family.phi_matrix(X[40:], y[40:], Gaussian(0.5)).shape
    (2, 20)
    """

    def __init__(self, models: Iterable[BaseEstimator]) -> None:
        # An ensemble or a pipeline can be iterated too, which would give its parts.
        if isinstance(models, BaseEstimator):
            raise TypeError("models must be a list of fitted models; for one, pass [model].")
        if isinstance(models, str | Mapping):
            raise TypeError("models must be a list of fitted models; for a dict, pass its values.")
        self.models = tuple(models)
        if not self.models:
            raise ValueError("models must hold at least one fitted model.")
        for model in self.models:
            if isinstance(model, BaseEstimator):
                check_is_fitted(model)

    @classmethod
    def from_grid(
        cls,
        estimator: BaseEstimator,
        param_grid: Mapping[str, Any] | Sequence[Mapping[str, Any]],
        X: MatrixLike,
        y: ArrayLike,
    ) -> "ModelFamily":
        """Fit a clone of ``estimator`` on ``X`` and ``y`` for each setting in ``param_grid``."""
        settings = (clone(setting, safe=False) for setting in ParameterGrid(param_grid))
        return cls(clone(estimator).set_params(**setting).fit(X, y) for setting in settings)

    def __len__(self) -> int:
        return len(self.models)

    def __repr__(self) -> str:
        return f"ModelFamily(<{len(self)} fitted models>)"

    def loss_matrix(self, X: MatrixLike, y: ArrayLike, *, loss: Loss = "zero_one") -> FloatArray:
        """Return the loss of each model (rows) at each point (columns)."""
        return np.array([point_losses(model, X, y, loss=loss) for model in self.models], float)

    def phi_matrix(
        self,
        X: MatrixLike,
        y: ArrayLike,
        vicinity: Vicinity,
        *,
        loss: Loss = "zero_one",
        n_draws: int = 256,
        random_state: Seed = None,
    ) -> FloatArray:
        """Return the loss of each model averaged over the vicinity of each point.

        Where there is no closed form, all models see the same ``n_draws`` draws, so that the
        distance between two rows reflects the models and not the noise.
        """
        seed = int(as_generator(random_state).integers(2**32))
        risks = vicinal_risks(self.models, X, y, vicinity, loss, n_draws=n_draws, random_state=seed)
        return np.array([risk.phi for risk in risks])
