"""The figure of `vrmlib.guarantees`."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from vrmlib.plotting import style
from vrmlib.plotting.style import panels, styled

_LOOKS: dict[str, dict[str, Any]] = {
    "Theorem 8 as printed": {"color": style.AS_PRINTED, "linestyle": ":", "marker": "x"},
    "replacement": {"color": style.VRM, "marker": "o"},
    "ERM's counterpart": {"color": style.ERM, "linestyle": "--", "marker": "s"},
    "margin bound": {"color": style.ORANGE, "linestyle": "-.", "marker": "D"},
    "held-out certificate": {"color": style.GREEN, "marker": "^"},
    "measured error": {"color": style.TRUTH, "marker": ".", "linewidth": 1.0},
}


@styled
def bounds_against_width(table: pd.DataFrame, risk_name: str, ax: Axes | None = None) -> Figure:
    """Draw a line for each bound that applies, in a new figure or on ``ax``."""
    if ax is None:
        _, axes = panels(height=4.0)
    else:
        axes = ax
    for name, rows in table.dropna(subset="value").groupby("bound", sort=False):
        label = name if rows["valid"].all() else f"{name} (no guarantee)"
        axes.plot(rows["width"], rows["value"], label=label, **_LOOKS[name])
    axes.set(xlabel="Width of the vicinity in training (0 is ERM)", ylabel=risk_name.capitalize())
    axes.set_ylim(bottom=min(0, 1.1 * table["value"].min()))
    if ax is None:
        axes.figure.legend(loc="outside lower center", ncols=2)
    else:
        axes.legend()
    return axes.figure.figure
