"""The figure of a comparison's report."""

import math
import textwrap

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from vrmlib.comparison import Comparison
from vrmlib.plotting.style import ERM, VICINITY_LOOKS, VRM, panels, styled


def _as_error(comparison: Comparison) -> tuple[float, str]:
    """Return the score to subtract from, and a name for the difference."""
    scoring = comparison.scoring
    if comparison.perfect_score == 0:
        return 0.0, scoring.removeprefix("neg_").replace("_", " ")
    if comparison.perfect_score == 1:
        return 1.0, f"1 \u2212 {scoring}"
    return 0.0, f"\u2212 {scoring}"


@styled
def error_against_width(comparison: Comparison) -> Figure:
    """Draw held-out error against width, a panel for each vicinity, beside tuned ERM."""
    perfect, error_name = _as_error(comparison)
    curves = list(comparison.curves.groupby("method", sort=False))
    n_columns = min(len(curves), 3)
    n_rows = math.ceil(len(curves) / n_columns)
    figure, grid = panels(n_rows, n_columns, height=0.5 + 2.6 * n_rows, sharey=True, squeeze=False)
    for axes, (method, curve) in zip(grid.flat, curves, strict=False):
        color, marker = VICINITY_LOOKS.get(method, (VRM, "o"))
        error = perfect - curve["score"]
        baseline = axes.axhline(error.iloc[0] + curve["gain"].iloc[0], color=ERM, linestyle="--")
        low, high = error - curve["stderr"], error + curve["stderr"]
        axes.fill_between(curve["width"], low, high, color=color, alpha=0.2, linewidth=0)
        axes.plot(curve["width"], error, color=color, marker=marker)
        axes.xaxis.set_major_locator(MaxNLocator(4))
        axes.set_xlabel(comparison.width_names.get(method, "width"), parse_math=False)
        # A vicinity's or a scorer's name may be the user's, dollar signs included.
        axes.set_title(textwrap.fill(str(method).replace("_", " "), 20), parse_math=False)
    for axes in grid.flat[len(curves) :]:
        axes.set_visible(False)
    for axes in grid[:, 0]:
        axes.set_ylabel(textwrap.fill(error_name, 28), parse_math=False)
    figure.legend([baseline], ["tuned ERM (lower is better)"], loc="outside lower center")
    return figure
