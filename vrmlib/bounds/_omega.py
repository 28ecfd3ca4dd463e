"""Omega: the most by which a vicinity understates the risk, over a class or over its cover."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import joblib
import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator

from vrmlib._checks import (
    FloatArray,
    IntArray,
    Loss,
    Seed,
    as_generator,
    check_positive,
)
from vrmlib._input.rows import check_labelled_rows
from vrmlib._input.tables import Matrix, MatrixLike
from vrmlib._input.task import predicts_classes
from vrmlib._results import Result
from vrmlib.bounds._capped_loss import CappedLoss, loss_for_risks
from vrmlib.complexity import ModelFamily, covering_number
from vrmlib.problems import TablePopulation, TwoGaussians
from vrmlib.vicinities import Vicinity, check_vicinity, fit_fixed_kernel, fit_for_models


@dataclass(frozen=True, eq=False, repr=False)
class Omega(Result):
    r"""The largest :math:`D(f) = Rf - R \phi f` over some of a class's functions.

    Attributes
    ----------
    value : float
        The largest of ``differences[members]``.
    differences : ndarray of shape (n_functions,)
        D(f) of every function in the class.
    members : ndarray of int
        The functions that count: all for ``omega``, the centres of the cover for ``omega_v``.

    Examples
    --------
    >>> from vrmlib.bounds import omega_v
    >>> omega_v([[0.0], [1.0]], [0.1, 0.3], xi=0.4)
    Omega(value=0.3)
    """

    value: float
    differences: FloatArray = field(repr=False)
    members: IntArray = field(repr=False)
    _arguments: dict[str, Any] | None = field(default=None, repr=False)


def omega(
    models: ModelFamily | Iterable[BaseEstimator],
    population: TablePopulation | TwoGaussians,
    vicinity: Vicinity,
    *,
    pilot: tuple[MatrixLike, ArrayLike] | None = None,
    loss: Loss = "zero_one",
    loss_range: tuple[float, float] | None = None,
    n_draws: int = 256,
    random_state: Seed = None,
) -> Omega:
    r"""Return Omega for fitted models on a known population (eq. 26 of the paper).

    .. math:: \Omega = \max_f (Rf - R \phi f)

    A positive value means that the vicinal risk flatters some model. A negative value means
    that it overstates every model's risk, which does not imply that VRM beats ERM.

    For `vicinal_risk_bound`, give both calls the same ``pilot``, ``loss`` and ``loss_range``, and
    pass it the whole result, so that it can check that.

    Parameters
    ----------
    models : ModelFamily or list of fitted estimators
        The class.
    population : TablePopulation or TwoGaussians
        A table takes any model, loss and vicinity; phi is sampled where it has no closed form.
        Two Gaussians take linear classifiers and the 0-1 loss. They need no sampling for mixup,
        or for a Gaussian or a ball whose width is in the units of X.
    vicinity : Vicinity
        If it is not fitted and there is no ``pilot``, its widths or partners come from the whole
        population.
    pilot : (X, y), optional
        Rows on which to fit a clone of the vicinity, and to find the columns that stay, as in
        `vicinal_risk_bound`.
    loss : str or callable, default="zero_one"
        As for ``vicinal_risk``.
    loss_range : (float, float), optional
        The range to which losses are clipped. By default they are not.
    n_draws : int, default=256
        Draws for each row, where phi is sampled. All models see the same draws. Two Gaussians
        have no rows, so they get 1,024 times this many points, with one draw each.
    random_state : int or random generator, optional
        The seed of those draws.

    Returns
    -------
    Omega
        The maximum, and D(f) of each model.

    Examples
    --------
    >>> from sklearn.linear_model import LogisticRegression
    >>> from vrmlib import Gaussian
    >>> from vrmlib.bounds import omega
    >>> from vrmlib.problems import TwoGaussians
    >>> model = LogisticRegression().fit([[-1.0], [1.0]], [-1, 1])
    >>> omega([model], TwoGaussians(), Gaussian(1.0, relative_to=None))
    Omega(value=-0.08109)
    """
    family = models if isinstance(models, ModelFamily) else ModelFamily(models)
    seed = int(as_generator(random_state).integers(2**32))
    clipped = loss
    if loss_range is not None:
        clipped = loss_for_risks(CappedLoss.checked(loss, loss_range))
    arguments = describe_arguments(len(family), vicinity, pilot, loss, loss_range)
    check_population(population)
    has_classes = predicts_classes(family.models[0])
    if pilot is not None:
        vicinity = fit_for_models(vicinity, *check_pilot(pilot), has_classes, family.models)
    elif isinstance(population, TablePopulation) and _needs_no_pilot(vicinity):
        vicinity = fit_fixed_kernel(
            vicinity, population.X, population.y, has_classes, family.models
        )
    risks, smoothed = population.model_risks(
        family.models, vicinity, clipped, n_draws=n_draws, random_state=seed
    )
    differences = risks - smoothed
    return Omega(float(differences.max()), differences, np.arange(len(differences)), arguments)


def _needs_no_pilot(vicinity: Vicinity) -> bool:
    """Whether `vicinal_risk_bound` may go without one, so that both must move the same columns."""
    if not vicinity.learns_from_data:
        return True
    is_fitted = hasattr(vicinity, "task_")
    return vicinity.mixes_rows and not is_fitted


def check_pilot(pilot: object) -> tuple[Matrix, NDArray[Any]]:
    """Return the pilot's rows and targets."""
    if not isinstance(pilot, tuple | list) or len(pilot) != 2:
        raise TypeError("pilot must be a pair (X_pilot, y_pilot).")
    return check_labelled_rows(*pilot)


def describe_arguments(
    n_models: int,
    vicinity: Vicinity,
    pilot: tuple[MatrixLike, ArrayLike] | None,
    loss: Loss,
    loss_range: tuple[float, float] | None,
) -> dict[str, Any]:
    """Return what Omega depends on, in plain values that can be compared and pickled."""
    check_vicinity(vicinity)
    uses_pilot = pilot is not None and vicinity.learns_from_data
    return {
        "number of models": n_models,
        "vicinity": repr(vicinity),
        "pilot": joblib.hash(check_pilot(pilot)) if uses_pilot else None,
        "loss": loss if isinstance(loss, str) else getattr(loss, "__name__", type(loss).__name__),
        "loss_range": None if loss_range is None or loss == "zero_one" else tuple(loss_range),
    }


def known_omega(given: float | Omega, arguments: dict[str, Any], learns_from_pilot: bool) -> float:
    """Return the value of a user's Omega, or raise if it may be that of other ``arguments``."""
    if not isinstance(given, Omega):
        if learns_from_pilot:
            raise ValueError(
                "The vicinity learns from pilot, and a bare number may be the Omega of another "
                "fit. Pass the whole result of omega(..., pilot=pilot), or leave omega out."
            )
        return given
    recorded = given._arguments
    if recorded is None:
        raise ValueError("omega must be a number or come from omega(). Omega_v can be too low.")
    differing = [name for name in arguments if arguments[name] != recorded[name]]
    if differing:
        raise ValueError(
            f"omega was computed with another {' and '.join(differing)}. Give omega() the same "
            "models, vicinity, pilot, loss and loss_range as this call."
        )
    return given.value


def omega_v(pair_losses: ArrayLike, differences: ArrayLike, *, xi: float) -> Omega:
    r"""Return the paper's Omega, which looks only at the centres of a cover (eq. 22).

    .. math:: \Omega_v = \max_{p \in \Lambda^*} E \frac{1}{N} \sum_n p(s_n)

    :math:`\Lambda^*` is a smallest cover of the difference class on the matched pairs, at radius
    :math:`\xi / 4`. The value depends on the sample and on which smallest cover is found, and
    never exceeds Omega. Where ``covering_number`` is not exact, its best cover is used.

    Parameters
    ----------
    pair_losses : array-like of shape (n_functions, n_samples)
        The difference class on the matched pairs, from ``difference_class``.
    differences : array-like of shape (n_functions,)
        The expected mean of each row. For a fixed kernel that is ``omega(...).differences``;
        for mixup it is ``1 - 1 / n_samples`` times that.
    xi : float
        Four times the radius of the cover.

    Returns
    -------
    Omega
        The maximum and the centres. ``len(members)`` is the covering number.

    Examples
    --------
    The middle function covers the other two, so the largest difference is missed:

    >>> from vrmlib.bounds import omega_v
    >>> found = omega_v([[0.0], [0.1], [0.2]], [0.0, -0.05, 0.08], xi=0.4)
    >>> found.value, found.members.tolist()
    (-0.05, [1])
    """
    centers = covering_number(pair_losses, check_positive("xi", xi) / 4).centers
    means = np.array(differences, dtype=float)
    n_functions = np.shape(pair_losses)[0]
    if not np.isfinite(means).all():
        raise ValueError("differences must hold only finite numbers, but has a NaN or an infinity.")
    if means.shape != (n_functions,):
        raise ValueError(
            f"differences must hold one finite number for each of the {n_functions} rows of "
            f"pair_losses; got shape {means.shape}."
        )
    return Omega(float(means[centers].max()), means, centers)


def check_population(population: object) -> None:
    """Raise unless ``population`` is one whose true risks are known."""
    if not isinstance(population, TablePopulation | TwoGaussians):
        raise TypeError(
            "population must be TablePopulation(X, y) or TwoGaussians(), "
            f"got {type(population).__name__}."
        )
