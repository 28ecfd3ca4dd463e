"""What `guarantees` returns, and how it is printed."""

import math
import textwrap
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import pandas as pd
from sklearn.base import BaseEstimator

from vrmlib._checks import IntArray
from vrmlib._results import Result, as_json_values

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

PRINTED = "Theorem 8 as printed"
REPLACEMENT = "replacement"
CLASSICAL = "ERM's counterpart"
MARGIN = "margin bound"
HELD_OUT = "held-out certificate"
MEASURED = "measured error"
BOUNDS = (PRINTED, REPLACEMENT, CLASSICAL, MARGIN, HELD_OUT, MEASURED)


class BoundEntry(NamedTuple):
    """One bound at one width, with the fitted model that it is about."""

    bound: str
    width: float
    value: float
    valid: bool
    delta: float
    predictor: str
    note: str
    model: BaseEstimator | None


@dataclass(frozen=True, repr=False, eq=False)
class Guarantees(Result):
    """The bounds on a model's risk at each width, as `guarantees` returns them. Print it to read.

    Attributes
    ----------
    table : DataFrame
        A row for each ``bound`` and ``width``. ``value`` is on the scale of the risk, and NaN if
        the bound does not apply. ``valid`` says whether it is a guarantee, and ``delta`` is the
        level at which it was computed. ``predictor`` names the model that the row is about, and
        ``note`` says how it was found, or why it does not apply.
    bound : float
        The least valid value. It holds with probability at least ``1 - delta``.
    model : estimator
        The fitted predictor that ``bound`` is about. Refitting it voids the bound.
    delta : float
        The largest probability that any valid row is wrong.
    method, vicinity : str
        The name of the model, or of its class, and that of the vicinity's class.
    loss : str
        The name of the loss, or ``"custom"``.
    loss_range : (float, float)
        The range to which it was clipped.
    baseline : float
        The held-out risk of always guessing one class or value; NaN if the loss allows no guess.
    models : dict
        Each width's model, as fitted without ``rows``.
    rows : ndarray of int
        The positions of the held-out rows.
    statement : str
        ``bound`` in one sentence, with its assumptions.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from vrmlib import guarantees
    >>> found = guarantees("ridge", *load_diabetes(return_X_y=True), widths=[1], random_state=0)
    >>> found.by_width.columns.tolist(), found.bound < found.baseline
    ([0.0, 1.0], True)
    """

    table: pd.DataFrame
    bound: float
    model: BaseEstimator = field(repr=False)
    delta: float
    method: str
    vicinity: str
    loss: str
    loss_range: tuple[float, float] = field(repr=False)
    baseline: float
    models: dict[float, BaseEstimator] = field(repr=False)
    rows: IntArray = field(repr=False)
    statement: str = field(repr=False)

    @property
    def by_width(self) -> pd.DataFrame:
        """The values alone, with a row for each bound and a column for each width."""
        return self.table.pivot(index="bound", columns="width", values="value").loc[list(BOUNDS)]

    @property
    def risk_name(self) -> str:
        """What the values bound, in words."""
        if self.loss == "zero_one":
            return "error rate"
        return f"mean {self.loss} loss, capped at {self.loss_range[1]:.4g}"

    @property
    def summary(self) -> str:
        """The statement, and how it compares with guessing."""
        if math.isnan(self.baseline):
            return self.statement
        verdict = "" if self.bound < self.baseline else ", so the bound does not show any skill"
        wording = "errs on {:.1%}" if self.loss == "zero_one" else "has a mean loss of {:.4g}"
        return f"{self.statement} A constant guess {wording.format(self.baseline)}{verdict}."

    def plot(self, ax: "Axes | None" = None) -> "Figure":
        """Draw each bound against the width, on ``ax`` if it is given, and return the figure."""
        from vrmlib.plotting.side_by_side import bounds_against_width

        return bounds_against_width(self.table, self.risk_name, ax)

    def to_dict(self) -> dict[str, Any]:
        """Return all but the models and rows as plain values for JSON, with None for NaN."""
        record = {
            "bound": self.bound,
            "summary": self.summary,
            "delta": self.delta,
            "loss": self.loss,
            "loss_range": self.loss_range,
            "baseline": self.baseline,
            "n_held_out": len(self.rows),
            "results": self.table.to_dict("records"),
        }
        return as_json_values(record)

    def __str__(self) -> str:
        starred = {name: f"{name}*" for name in (PRINTED, MEASURED)}
        grid = self.by_width.dropna(how="all").rename_axis(index=None)
        grid = grid.rename(index=starred, columns="{:g}".format)
        spec = "{:.3f}" if self.loss == "zero_one" else "{:#.4g}"
        margins = self.table[self.table["bound"] == MARGIN]
        refusals = margins.loc[~margins["valid"], "note"].unique()
        notes = [note.replace("Does", "The margin bound does", 1) for note in refusals]
        if margins["valid"].any():
            notes.insert(0, "The margin bound is for the model refitted on all rows.")
        paragraphs = [" ".join(["* No guarantee.", *notes]), self.summary]
        return "\n".join(
            [
                f"Bounds on the {self.risk_name}, by the width trained on (0 is ERM)",
                grid.to_string(float_format=spec.format, na_rep="-"),
                "\n\n".join(textwrap.fill(paragraph, 76) for paragraph in paragraphs),
            ]
        )
