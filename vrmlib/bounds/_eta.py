"""eta, eta1 and eta2 (eq. 27): how far three risks of one fitted model lie apart."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone

from vrmlib._checks import Loss, Seed, as_generator
from vrmlib._input.rows import check_labelled_rows
from vrmlib._input.tables import MatrixLike
from vrmlib._input.task import predicts_classes
from vrmlib._results import Result
from vrmlib.bounds._omega import check_population
from vrmlib.problems import TablePopulation, TwoGaussians
from vrmlib.risk import point_losses, vicinal_risk
from vrmlib.vicinities import Vicinity, ensure_fitted


@dataclass(frozen=True, repr=False)
class Eta(Result):
    r"""The three differences of eq. 27, and the risks behind them.

    Attributes
    ----------
    value : float
        :math:`\eta = Rf - R \phi f`. It is negative if the vicinity overstates the model's
        risk. That says nothing about whether VRM beats ERM.
    eta1 : float
        :math:`Rf - R_v f`, the generalization gap.
    eta2 : float
        :math:`R \phi f - R_v f`, so that ``value = eta1 - eta2``.
    stderr : float
        The standard error of ``value`` due to the held-out rows; 0 on a known population.
    risk, smoothed_risk, vicinal_risk : float
        :math:`Rf`, :math:`R \phi f` and :math:`R_v f`.

    Examples
    --------
    >>> from sklearn.dummy import DummyClassifier
    >>> from vrmlib import Dirac
    >>> from vrmlib.bounds import eta
    >>> from vrmlib.problems import TablePopulation
    >>> X, y = [[0], [1]], [0, 0]
    >>> eta(DummyClassifier().fit(X, y), X, y, TablePopulation(X, [0, 1]), Dirac())
    Eta(value=0, eta1=0.5, eta2=0.5, stderr=0)
    """

    value: float
    eta1: float
    eta2: float
    stderr: float
    risk: float = field(repr=False)
    smoothed_risk: float = field(repr=False)
    vicinal_risk: float = field(repr=False)


def eta(
    model: BaseEstimator,
    X: MatrixLike,
    y: ArrayLike,
    population: TablePopulation | TwoGaussians,
    vicinity: Vicinity,
    *,
    loss: Loss = "zero_one",
    n_draws: int = 256,
    random_state: Seed = None,
) -> Eta:
    r"""Return eta, eta1 and eta2 on a known population (eq. 27 of the paper).

    .. math::
        \eta = Rf - R \phi f, \quad \eta^{(1)} = Rf - R_v f, \quad \eta^{(2)} = R \phi f - R_v f

    Widths are learnt from the training rows. Mixup's partners are the training rows in
    :math:`R_v f` and the population in :math:`R \phi f`.

    Parameters
    ----------
    model : fitted estimator
        Any scikit-learn classifier or regressor.
    X, y : array-like
        The rows that the model was fitted on, and their targets.
    population : TablePopulation or TwoGaussians
        The distribution that they were drawn from; see ``omega``.
    vicinity : Vicinity
        Fitted on ``X`` and ``y`` unless it is fitted already.
    loss : str or callable, default="zero_one"
        As for ``vicinal_risk``.
    n_draws : int, default=256
        Draws for each row, where phi has no closed form.
    random_state : int or random generator, optional
        The seed of those draws.

    Returns
    -------
    Eta
        The three differences and the three risks.

    Examples
    --------
    >>> from sklearn.linear_model import LogisticRegression
    >>> from vrmlib import Gaussian
    >>> from vrmlib.bounds import eta
    >>> from vrmlib.problems import TwoGaussians
    >>> X, y = [[-1.0], [1.0]], [-1, 1]
    >>> model = LogisticRegression().fit(X, y)
    >>> round(eta(model, X, y, TwoGaussians(), Gaussian(1.0, relative_to=None)).value, 4)
    -0.0811
    """
    rng = as_generator(random_state)
    training_risk, for_new_rows = _on_training_rows(model, X, y, vicinity, loss, n_draws, rng)
    check_population(population)
    risk, smoothed = population.model_risks(
        [model], for_new_rows, loss, n_draws=n_draws, random_state=rng
    )
    return _from_risks(risk.item(), smoothed.item(), training_risk, stderr=0.0)


def estimate_eta(
    model: BaseEstimator,
    X: MatrixLike,
    y: ArrayLike,
    X_test: MatrixLike,
    y_test: ArrayLike,
    vicinity: Vicinity,
    *,
    loss: Loss = "zero_one",
    n_draws: int = 256,
    random_state: Seed = None,
) -> Eta:
    r"""Estimate eta, eta1 and eta2 from held-out rows, without bias.

    The held-out rows stand in for the population of ``eta``, and are one another's mixup
    partners. Report the result, but do not choose a vicinity by it: for a convex loss and
    centred noise, :math:`\eta \le 0` however badly the width is chosen.

    Parameters
    ----------
    model : fitted estimator
        Any scikit-learn classifier or regressor.
    X, y : array-like
        The rows that the model was fitted on, and their targets.
    X_test, y_test : array-like
        At least two independent rows that the model has not seen, and their targets.
    vicinity, loss, n_draws, random_state
        As for ``eta``.

    Returns
    -------
    Eta
        The estimates. For mixup the standard error is a first-order approximation.

    Examples
    --------
    >>> from sklearn.linear_model import LogisticRegression
    >>> from vrmlib import Gaussian
    >>> from vrmlib.bounds import estimate_eta
    >>> from vrmlib.problems import TwoGaussians
    >>> X, y = TwoGaussians().sample(2000, random_state=0)
    >>> model = LogisticRegression().fit(X[:100], y[:100])
    >>> found = estimate_eta(model, X[:100], y[:100], X[100:], y[100:], Gaussian(0.7))
    >>> found.value + 2 * found.stderr < 0
    True
    """
    X_test, y_test = check_labelled_rows(X_test, y_test)
    n_test = len(y_test)
    if n_test < 2:
        raise ValueError(f"Estimating eta needs at least 2 held-out rows, got {n_test}.")
    rng = as_generator(random_state)
    training_risk, for_new_rows = _on_training_rows(model, X, y, vicinity, loss, n_draws, rng)
    losses = point_losses(model, X_test, y_test, loss)
    phi = vicinal_risk(
        model, X_test, y_test, for_new_rows, loss, n_draws=n_draws, random_state=rng
    ).phi
    n_parents, correction = 1, 1.0
    if vicinity.mixes_rows:
        # A mixed point has two parents, and one time in n_test they are the same row.
        n_parents, correction = 2, n_test / (n_test - 1)
    value = correction * float(np.mean(losses - phi))
    stderr = correction * float(np.std(losses - n_parents * phi, ddof=1) / np.sqrt(n_test))
    risk = float(losses.mean())
    return _from_risks(risk, risk - value, training_risk, stderr)


def _on_training_rows(
    model: BaseEstimator,
    X: MatrixLike,
    y: ArrayLike,
    vicinity: Vicinity,
    loss: Loss,
    n_draws: int,
    rng: Seed,
) -> tuple[float, Vicinity]:
    """Return R_v f and the vicinity for new rows, which keeps its widths but not its partners."""
    X, y = check_labelled_rows(X, y)
    fitted = ensure_fitted(vicinity, X, y, predicts_classes(model), [model])
    risk = vicinal_risk(model, X, y, fitted, loss, n_draws=n_draws, random_state=rng).value
    for_new_rows = clone(fitted) if fitted.mixes_rows else fitted
    return risk, for_new_rows


def _from_risks(risk: float, smoothed: float, vicinal: float, stderr: float) -> Eta:
    return Eta(
        value=risk - smoothed,
        eta1=risk - vicinal,
        eta2=smoothed - vicinal,
        stderr=stderr,
        risk=risk,
        smoothed_risk=smoothed,
        vicinal_risk=vicinal,
    )
