"""A real table taken as the whole population, so that true risks are known."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator

from vrmlib._checks import FloatArray, Loss, Seed, as_generator, check_count
from vrmlib._input.rows import check_labelled_rows
from vrmlib._input.tables import Matrix, MatrixLike, take_rows
from vrmlib.risk import empirical_risk, vicinal_risk, vicinal_risks
from vrmlib.vicinities import Vicinity


class TablePopulation:
    """The uniform distribution on a table's rows. A mean over the table is then a true risk.

    Parameters
    ----------
    X : array-like or DataFrame of shape (n_samples, n_features)
        The rows.
    y : array-like of shape (n_samples,)
        Their targets.

    Examples
    --------
    >>> from sklearn.dummy import DummyClassifier
    >>> from vrmlib.problems import TablePopulation
    >>> population = TablePopulation([[0], [1], [2], [3]], [0, 0, 0, 1])
    >>> population.risk(DummyClassifier().fit(*population.sample(100, random_state=0)))
    0.25
    """

    def __init__(self, X: MatrixLike, y: ArrayLike) -> None:
        self.X, self.y = check_labelled_rows(X, y)

    def sample(self, n: int, random_state: Seed = None) -> tuple[Matrix, NDArray[Any]]:
        """Return ``n`` rows drawn with replacement, and their targets."""
        rows = as_generator(random_state).integers(len(self.y), size=check_count("n", n))
        return take_rows(self.X, rows), self.y[rows]

    def risk(
        self,
        model: BaseEstimator,
        loss: Loss = "zero_one",
        vicinity: Vicinity | None = None,
        *,
        n_draws: int = 256,
        random_state: Seed = 0,
    ) -> float:
        """Return a fitted model's true risk or, given a vicinity, the true mean of its phi.

        The second is exact where `vicinal_risk` has a closed form, and sampled otherwise.
        """
        if vicinity is None:
            return empirical_risk(model, self.X, self.y, loss)
        return vicinal_risk(
            model, self.X, self.y, vicinity, loss, n_draws=n_draws, random_state=random_state
        ).value

    def model_risks(
        self,
        models: Sequence[BaseEstimator],
        vicinity: Vicinity,
        loss: Loss = "zero_one",
        *,
        n_draws: int = 256,
        random_state: Seed = None,
    ) -> tuple[FloatArray, FloatArray]:
        """Return each fitted model's true risk, and the true mean of its phi.

        Where phi is sampled, all models see the same draws.
        """
        smoothed = vicinal_risks(
            models, self.X, self.y, vicinity, loss, n_draws=n_draws, random_state=random_state
        )
        risks = [self.risk(model, loss) for model in models]
        return np.array(risks), np.array([each.value for each in smoothed])
