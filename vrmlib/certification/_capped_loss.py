"""A loss clipped to a range, at each row or averaged over its vicinity."""

from typing import Any

import numpy as np

from vrmlib import bounds
from vrmlib._checks import FloatArray
from vrmlib._input.tables import as_table, row_width
from vrmlib.bounds import betting_bound
from vrmlib.certification._certificate import ERROR_CLAIM
from vrmlib.vicinities import Vicinity

CELLS_AT_ONCE = 2**20
_MAX_PREDICTIONS = 10**9
_FALSE_ALARM_RATE = 0.001


class CappedLoss(bounds.CappedLoss):
    """A capped loss, with what a certificate does with it."""

    @property
    def claim(self) -> str:
        """What a certificate says of this loss, for `write_statement`."""
        if self.is_error_rate:
            return ERROR_CLAIM
        name = "loss" if callable(self.loss) else f"{self.loss} loss"
        low, high = self.range
        return (
            f"has a mean {name}, clipped to [{low:g}, {high:g}], of at most {{value}} on new rows"
        )

    def phi(
        self, model: Any, X: Any, y: Any, vicinity: Vicinity, n_draws: int, rng: np.random.Generator
    ) -> FloatArray:
        """Return each row's mean over plain random draws, which keep the rows independent."""
        check_prediction_count(len(y), n_draws)
        at_once = max(1, CELLS_AT_ONCE // (len(y) * (row_width(as_table(X)) + 8)))
        totals = np.zeros(len(y))
        for done in range(0, n_draws, at_once):
            count = min(at_once, n_draws - done)
            draws = vicinity.sample(X, y, count, rng)
            totals += count * np.bincount(
                draws.origin, draws.weight * self(model, draws.X, draws.y)
            )
        return totals / n_draws

    def check_invariance(self, excess: FloatArray) -> None:
        """Raise if losses exceed their phi, which under an invariance they do not on average."""
        width = self.range[1] - self.range[0]
        saving = np.clip(-excess, -width, width)
        if betting_bound(saving, loss_range=(-width, width), delta=_FALSE_ALARM_RATE).value < 0:
            raise ValueError(
                "The held-out rows refute the invariance: the loss is higher on them than on their "
                f"transformed copies, by {excess.mean():.3g} on average. Leave out invariance."
            )


def check_prediction_count(n_rows: int, n_draws: int) -> None:
    """Refuse a number of draws that would take hours."""
    if n_rows * n_draws > _MAX_PREDICTIONS:
        raise ValueError(
            f"n_draws={n_draws:,} for {n_rows:,} rows is more than {_MAX_PREDICTIONS:,} "
            "predictions. Lower n_draws."
        )
