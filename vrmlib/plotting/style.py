"""The one look of every figure: colours, sizes and a figure factory."""

import io
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

import matplotlib as mpl
from cycler import cycler
from matplotlib.figure import Figure

# Okabe and Ito's palette, which stays distinct under the common colour-vision deficiencies.
BLUE = "#0072B2"
ORANGE = "#E69F00"
GREEN = "#009E73"
VERMILION = "#D55E00"
PURPLE = "#CC79A7"
SKY = "#56B4E9"
GREY = "#767676"
BLACK = "#1A1A1A"

# An idea keeps its colour from chapter to chapter.
TRUTH = BLACK
ERM = GREY
VRM = BLUE
AS_PRINTED = VERMILION
# The colour and marker of each vicinity, by its name in `compare`.
VICINITY_LOOKS = {"gaussian": (BLUE, "o"), "uniform_ball": (GREEN, "s"), "mixup": (PURPLE, "^")}
CLASS_COLORS = (BLUE, ORANGE)
CLASS_MARKERS = ("o", "^")

# Narrow enough, for this font size, that labels survive a phone's screen.
WIDTH = 6.4

_SETTINGS: Any = {
    "axes.prop_cycle": cycler(color=[BLUE, ORANGE, GREEN, VERMILION, PURPLE, SKY, GREY]),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 11,
    "figure.dpi": 140,
    "figure.facecolor": "white",
    "font.size": 10.5,
    "image.cmap": "cividis",
    "legend.fontsize": 10,
    "legend.frameon": False,
    "lines.linewidth": 1.8,
    "lines.markersize": 5,
    "svg.hashsalt": "vrmlib",  # without one, the ids in an SVG file are random
}

P = ParamSpec("P")
T = TypeVar("T")


def styled(draw: Callable[P, T]) -> Callable[P, T]:
    """Run a drawing function in the book's style, leaving the caller's settings alone."""

    @wraps(draw)
    def in_style(*args: P.args, **kwargs: P.kwargs) -> T:
        with mpl.rc_context(_SETTINGS):
            return draw(*args, **kwargs)

    return in_style


class _SelfShowingFigure(Figure):
    """A figure that a notebook can display although pyplot was never imported."""

    @styled
    def _repr_png_(self) -> bytes:
        buffer = io.BytesIO()
        self.savefig(buffer, format="png", metadata={"Software": None})
        return buffer.getvalue()


@styled
def panels(
    rows: int = 1, columns: int = 1, *, height: float = 3.4, **options: Any
) -> tuple[Figure, Any]:
    """Return a page-wide figure and its axes. pyplot does not track it, so it needs no closing."""
    figure = _SelfShowingFigure(figsize=(WIDTH, height), layout="constrained")
    return figure, figure.subplots(rows, columns, **options)
