"""phi without sampling, for models with one linear score."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator

from vrmlib._checks import FloatArray, Loss, Targets
from vrmlib._input.tables import Matrix, read_block
from vrmlib._input.task import predicts_classes
from vrmlib._moments import NORMAL, Mixing, Moments, mean_positive_part
from vrmlib.risk._losses import class_codes, point_losses
from vrmlib.vicinities import (
    Vicinity,
    get_moments,
)


@dataclass(frozen=True, eq=False)
class _LinearModel:
    """A model's coefficients, and its scores at the rows."""

    coef: FloatArray
    scores: FloatArray


def exact_phi(
    model: BaseEstimator, X: Matrix, y: Targets, vicinity: Vicinity, loss: Loss
) -> FloatArray | None:
    """Return phi at each row, or None if no closed form applies."""
    if vicinity.is_dirac:
        return point_losses(model, X, y, loss)
    if loss not in ("zero_one", "hinge", "squared") or X.ndim != 2 or y.ndim > 1:
        return None
    linear = _as_linear_model(model, X)
    if linear is None or (loss == "zero_one" and not _knows_labels(model, y)):
        return None
    moments = get_moments(vicinity, X, y)
    if moments is None or not _has_closed_form(moments, loss):
        return None
    targets = _numeric_targets(model, y)
    if moments.mixing is not None:
        return _mixup_squared_loss(model, linear, X, targets, moments.mixing)
    variance = moments.score_covariance(linear.coef[None])[:, 0, 0]
    if loss == "squared":
        return (linear.scores - targets) ** 2 + variance
    std = np.broadcast_to(np.sqrt(np.maximum(variance, 0)), targets.shape)
    has_noise = std > 0
    margin = (targets * linear.scores)[has_noise]
    std = std[has_noise]
    phi = point_losses(model, X, y, loss)
    if loss == "hinge":
        phi[has_noise] = mean_positive_part(1 - margin, std)
    else:
        phi[has_noise] = moments.tail_probability(margin / std)
    return phi


def _has_closed_form(moments: Moments, loss: Loss) -> bool:
    """The squared loss needs only the moments. The others need the distribution of the noise."""
    if loss == "squared":
        return True
    if loss == "hinge":
        return moments.law == NORMAL
    return moments.law is not None


def _knows_labels(model: BaseEstimator, y: Targets) -> bool:
    return predicts_classes(model) and set(y.tolist()) <= set(np.asarray(model.classes_).tolist())


def _numeric_targets(model: BaseEstimator, y: Targets) -> FloatArray:
    """Return -1 and +1 for the two classes, or a regressor's targets as floats."""
    if predicts_classes(model):
        return 2.0 * class_codes(model, y) - 1
    return y.astype(np.float64)


def _as_linear_model(model: BaseEstimator, X: Matrix) -> _LinearModel | None:
    """Return the model's coefficients and scores, if the former really produce the latter."""
    coef, intercept = getattr(model, "coef_", None), getattr(model, "intercept_", None)
    if coef is None or intercept is None:
        return None
    coef = np.ravel(coef.toarray() if sparse.issparse(coef) else coef)
    precision = 1e-6 if coef.dtype == np.float32 else 1e-12
    coef = coef.astype(np.float64)
    method = "decision_function" if predicts_classes(model) else "predict"
    if coef.size != X.shape[1] or np.size(intercept) != 1 or not hasattr(model, method):
        return None
    # Having coef_ proves nothing: a Poisson regressor has it too.
    scores = np.ravel(getattr(model, method)(X)).astype(np.float64)
    rows = X if sparse.issparse(X) else np.asarray(X, dtype=np.float64)
    # Features with a large offset cancel in the score, so allow for the rounding of each term.
    rounding = precision * (abs(rows) @ np.abs(coef)) + 1e-6 * np.abs(scores).max()
    is_linear = np.all(np.abs(rows @ coef + np.ravel(intercept) - scores) <= rounding)
    return _LinearModel(coef, scores) if is_linear else None


def _mixup_squared_loss(
    model: BaseEstimator, linear: _LinearModel, X: Matrix, targets: FloatArray, mixing: Mixing
) -> FloatArray | None:
    """A draw's residual is the row's own, plus the partner's share of a step to the partner."""
    if mixing.partner_targets is None:
        return None
    columns = mixing.columns
    partner_targets = _numeric_targets(model, mixing.partner_targets)
    own = read_block(X, columns)
    others = mixing.partners[:, columns] if sparse.issparse(mixing.partners) else mixing.partners
    step, squared_step = _step_moments(
        own @ linear.coef[columns] - targets,
        others @ linear.coef[columns] - partner_targets,
        mixing,
    )
    share, squared_share = mixing.share, mixing.squared_share
    residual = linear.scores - targets
    phi = residual**2 + 2 * share * residual * step + squared_share * squared_step
    if predicts_classes(model):
        # Classes are mixed as weighted rows, which adds the variance of the label.
        phi += (share - squared_share) * _step_moments(targets, partner_targets, mixing)[1]
    return phi


def _step_moments(
    start: FloatArray, ends: FloatArray, mixing: Mixing
) -> tuple[FloatArray, FloatArray]:
    """Return the mean and mean square of (a random partner's end - start)."""
    centre = mixing.odds @ ends
    mean = mixing.mean_of_partners(ends - centre)
    variance = mixing.mean_of_partners((ends - centre) ** 2) - mean**2
    step = centre + mean - start
    has_partner = mixing.strata >= 0
    return step * has_partner, (step**2 + variance) * has_partner
