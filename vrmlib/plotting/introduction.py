"""Figures of the front page and chapter 1."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, ScalarFormatter
from scipy import stats
from sklearn.base import BaseEstimator

from vrmlib._checks import FloatArray, IntArray
from vrmlib.plotting.style import (
    BLACK,
    CLASS_COLORS,
    CLASS_MARKERS,
    ERM,
    GREEN,
    ORANGE,
    TRUTH,
    VRM,
    panels,
    styled,
)
from vrmlib.vicinities import Draws

_MARKERS = ("o", "s", "^", "D")


@styled
def vicinities(X: FloatArray, y: IntArray, draws: Mapping[str, Draws]) -> Figure:
    """The same labelled points with draws from each vicinity."""
    figure, axes = panels(1, len(draws), height=1.7, sharex=True, sharey=True)
    for ax, (name, cloud) in zip(axes, draws.items(), strict=True):
        _draw_cloud(ax, cloud)
        _draw_points(ax, X, y)
        ax.set(title=name, aspect="equal")
    return figure


@styled
def boundaries(
    X: FloatArray, y: IntArray, models: Mapping[str, tuple[BaseEstimator, Draws | None]]
) -> Figure:
    """The decision regions of fitted models, each over the draws that it was trained on."""
    figure, axes = panels(1, len(models), height=2.75, sharex=True, sharey=True)
    low, high = X.min(axis=0) - 0.55, X.max(axis=0) + 0.55
    mesh = np.meshgrid(*np.linspace(low, high, 70).T)
    grid = np.column_stack([axis.ravel() for axis in mesh])
    for ax, (title, (model, cloud)) in zip(axes, models.items(), strict=True):
        scores = model.decision_function(grid).reshape(mesh[0].shape)
        ax.contourf(*mesh, scores, [-np.inf, 0, np.inf], colors=CLASS_COLORS, alpha=0.12)
        ax.contour(*mesh, scores, [0], colors=BLACK, linewidths=1.4)
        if cloud is not None:
            _draw_cloud(ax, cloud)
        _draw_points(ax, X, y)
        ax.set(title=title, xlim=(low[0], high[0]), ylim=(low[1], high[1]))
    return figure


def _draw_points(ax: Axes, X: FloatArray, y: IntArray) -> None:
    for label, color, marker in zip(np.unique(y), CLASS_COLORS, CLASS_MARKERS, strict=True):
        first, second = X[y == label].T
        ax.scatter(first, second, s=28, c=color, marker=marker, ec=BLACK, lw=0.7, zorder=3)
    ax.set(xticks=[], yticks=[])
    ax.spines[:].set_visible(False)


def _draw_cloud(ax: Axes, draws: Draws) -> None:
    colors = np.array(CLASS_COLORS)[np.unique(draws.y, return_inverse=True)[1]]
    alpha = 0.5 * draws.weight / draws.weight.max()
    ax.scatter(draws.X[:, 0], draws.X[:, 1], s=3, c=colors, alpha=alpha, lw=0)


@styled
def approach_to_truth(sample: FloatArray, sigma: float, distances: pd.DataFrame) -> Figure:
    """One vicinal density over the true one, and their distance against the width."""
    figure, (left, right) = panels(1, 2, height=3.1)
    x = np.linspace(-3.5, 3.5, 300)
    left.plot(x, stats.norm.pdf(x), c=TRUTH, ls="--", label="$P$")
    left.plot(x, stats.norm.pdf(x[:, None], sample, sigma).mean(axis=1), c=VRM, label="$P_v$")
    left.plot(sample, np.zeros_like(sample), "|", c=ERM, ms=12, label="sample")
    left.set(xlabel="$x$", ylabel="Density")
    left.legend(ncols=3, loc="lower center", bbox_to_anchor=(0.5, 1), columnspacing=0.8)
    for size, marker in zip(distances, _MARKERS, strict=False):
        right.loglog(distances[size], marker=marker, ms=3.5, label=f"$N$ = {size:,}")
    right.set(xlabel=r"Width $\sigma$", ylabel="Total variation", ylim=(None, 1))
    right.legend(ncols=2, loc="lower center", bbox_to_anchor=(0.5, 1), columnspacing=0.8)
    return figure


@styled
def smoothed_loss(phi: pd.DataFrame) -> Figure:
    """phi against the margin, a line for each column."""
    figure, ax = panels(height=2.7)
    styles = zip((ERM, VRM, GREEN), ("-", "--", "-."), strict=False)
    for name, (color, dashes) in zip(phi, styles, strict=False):
        ax.plot(phi[name], c=color, ls=dashes, label=name)
    ax.set(xlabel="Distance from the boundary (negative: wrong side)", ylabel=r"$\phi(f, z)$")
    ax.legend()
    return figure


@styled
def split_of_the_gap(runs: pd.DataFrame) -> Figure:
    """The gap and the two terms of eq. 12 against the sample size."""
    figure, ax = panels(height=3.2)
    means, gaps = runs.groupby("N").mean(), runs.groupby("N")["gap"]
    ax.fill_between(means.index, gaps.quantile(0.05), gaps.quantile(0.95), fc=TRUTH, alpha=0.1)
    ax.plot(means["bias"] + means["deviation"], "s-", c=VRM, label="Sum of the two terms")
    ax.plot(means["gap"], "o-", c=TRUTH, label="Gap $G$")
    ax.plot(means["bias"], "--", c=ORANGE, label=r"Bias $\Omega$")
    ax.plot(means["deviation"], "^:", c=GREEN, label="Deviation")
    ax.set(xscale="log", xlabel="Sample size $N$", ylabel="Difference in risk", ylim=(0, None))
    ax.legend()
    return figure


@styled
def paired_differences(summaries: Mapping[str, pd.DataFrame], baseline: str) -> Figure:
    """Differences in test error from a baseline, with 95% intervals, against the sample size."""
    figure, ax = panels(height=2.9)
    ax.axhline(0, c=ERM, ls="--", label=baseline)
    for index, (name, summary) in enumerate(summaries.items()):
        ax.errorbar(
            summary["N"] * 1.04 ** (index - (len(summaries) - 1) / 2),
            summary["Difference"],
            summary["95% margin"],
            marker=_MARKERS[index],
            capsize=3,
            label=name,
        )
    ax.set(xscale="log", xticks=summary["N"], xlabel="Training rows $N$")
    ax.set(ylabel="Change in error (points)")
    ax.xaxis.set(major_formatter=ScalarFormatter(), minor_formatter=NullFormatter())
    figure.legend(loc="outside upper center", ncols=3)
    return figure


@styled
def digit_draws(images: FloatArray, draws: Draws) -> Figure:
    """Each image, followed by its draws."""
    n_draws, side = len(draws.X) // len(images), round(np.sqrt(images.shape[1]))
    figure, axes = panels(len(images), n_draws + 1, height=0.75 * len(images) + 0.3)
    for row, image in enumerate(images):
        for ax, shown in zip(axes[row], [image, *draws.X[draws.origin == row]], strict=True):
            ax.imshow(shown.reshape(side, side), cmap="gray_r", vmin=0, vmax=images.max())
            ax.set_axis_off()
    axes[0, 0].set_title("Original")
    axes[0, 1 + n_draws // 2].set_title("Draws")
    return figure
