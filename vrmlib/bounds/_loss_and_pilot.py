"""The loss and the vicinity that `omega` and `vicinal_risk_bound` must agree on."""

from typing import Any

import joblib

from vrmlib._checks import Loss
from vrmlib._input.rows import check_labelled_rows
from vrmlib._input.vicinity import check_vicinity
from vrmlib.bounds._capped_loss import CappedLoss
from vrmlib.vicinities import Vicinity


def describe_arguments(
    n_models: int, vicinity: Vicinity, pilot: Any, loss: Loss, loss_range: Any
) -> dict[str, Any]:
    """Return what Omega depends on, in plain values that can be compared and pickled."""
    check_vicinity(vicinity)
    uses_pilot = pilot is not None and vicinity.learns_from_data
    is_clipped = loss_range is not None and loss != "zero_one"
    return {
        "number of models": n_models,
        "vicinity": repr(vicinity),
        "pilot": joblib.hash(check_pilot(pilot)) if uses_pilot else None,
        "loss": loss if isinstance(loss, str) else getattr(loss, "__name__", type(loss).__name__),
        "loss_range": tuple(loss_range) if is_clipped else None,
    }


def check_pilot(pilot: Any) -> tuple[Any, Any]:
    """Return the pilot's rows and targets."""
    if not isinstance(pilot, tuple | list) or len(pilot) != 2:
        raise TypeError("pilot must be a pair (X_pilot, y_pilot).")
    return check_labelled_rows(*pilot)


def loss_for_risks(capped: CappedLoss) -> Loss:
    """Return the loss to give `vicinal_risks`, which has closed forms only for a named one."""
    if capped.loss != "zero_one":
        return capped
    low, high = capped.range
    # A certificate says in words that its loss is clipped. A bare number would pass for an error.
    if low > 0 or high < 1:
        raise ValueError(
            f"loss_range=({low:g}, {high:g}) would clip the 0-1 loss, and the result would not "
            "bound the error rate. Leave loss_range out."
        )
    return "zero_one"
