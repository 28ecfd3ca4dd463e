"""Figures of the two chapters on certificates."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.stats import binom

from vrmlib._checks import FloatArray
from vrmlib.plotting.style import (
    BLACK,
    BLUE,
    ERM,
    GREEN,
    GREY,
    ORANGE,
    PURPLE,
    VERMILION,
    VRM,
    panels,
    styled,
)

# The colour and marker of each method.
_LOOKS = {"held-out": (GREEN, "s"), "PAC-Bayes": (BLUE, "o")}

_MARGIN_LOOKS = {
    "RBF SVC": (PURPLE, "D"),
    "linear SVC": (ORANGE, "^"),
    "vicinal": (BLUE, "o"),
    "held-out": (GREEN, "s"),
}


@styled
def binomial_tail(n_errors: int, n_samples: int, bound: float) -> Figure:
    """Draw the error counts of a classifier whose risk equals the bound."""
    figure, axes = panels(height=2.8)
    counts = np.arange(int(binom.ppf(0.9995, n_samples, bound)) + 1)
    chances, is_low = binom.pmf(counts, n_samples, bound), counts <= n_errors
    label = f"{n_errors} errors or fewer:\nprobability {chances[is_low].sum():.2f}"
    axes.bar(counts[is_low], chances[is_low], color=GREEN, hatch="///", label=label)
    axes.bar(counts[~is_low], chances[~is_low], color=GREY, alpha=0.5, label="more errors")
    axes.set(xlabel=f"errors on {n_samples} rows, if the risk is {bound:.3f}", ylabel="probability")
    axes.locator_params(axis="x", integer=True)
    figure.legend(loc="outside right center")
    return figure


@styled
def weights_or_inputs(
    weights: FloatArray, row: FloatArray, weight_draws: FloatArray, row_draws: FloatArray
) -> Figure:
    """Draw random boundaries beside a fixed row, and random rows beside a fixed boundary."""
    figure, (left, right) = panels(1, 2, height=3.6, sharey=True)
    bad_lines, bad_rows = weight_draws @ row < 0, row_draws @ weights < 0
    for draw, is_wrong in zip(weight_draws[:50], bad_lines, strict=False):
        look = {"color": VERMILION, "ls": "--"} if is_wrong else {"color": BLUE, "alpha": 0.35}
        left.axline((0, 0), (-draw[1], draw[0]), lw=1, **look)
    shown, is_wrong = row_draws[:250], bad_rows[:250]
    right.plot(*shown[~is_wrong].T, ".", color=BLUE, alpha=0.5, label="right")
    right.plot(*shown[is_wrong].T, "x", color=VERMILION, ms=4, label="wrong")
    reach = 2 * float(np.linalg.norm(row))
    for axes, name, mistakes in [(left, "weights", bad_lines), (right, "inputs", bad_rows)]:
        axes.axline((0, 0), (-weights[1], weights[0]), color=BLACK)
        axes.plot(*row, "*", color=ORANGE, mec=BLACK, ms=15)
        axes.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal", xlabel="$x_1$")
        axes.set_title(f"Random {name}: {mistakes.mean():.1%} wrong")
    left.set_ylabel("$x_2$")
    return figure


@styled
def bounds_and_errors(means: pd.DataFrame) -> Figure:
    """Join each certificate to the test error of its own predictor, table by table."""
    figure, axes = panels(height=4.2)
    positions = np.arange(len(means))
    for method, error, shift in [
        ("held-out", "test error", -0.16),
        ("PAC-Bayes", "Gibbs test error", 0.16),
    ]:
        color, marker = _LOOKS[method]
        heights, bounds = positions + shift, means[f"{method} bound"]
        axes.hlines(heights, means[error], bounds, color=color)
        axes.plot(means[error], heights, marker, color=color, mfc="white", label=f"its {error}")
        axes.plot(bounds, heights, marker, color=color, label=f"{method} bound")
    axes.plot(means["smaller class"], positions, "|", color=BLACK, ms=16, label="guessing")
    axes.set_yticks(positions, means["table"])
    axes.set(xlabel="error rate", xlim=(-0.01, None), ylim=(len(means) - 0.5, -0.5))
    handles, labels = axes.get_legend_handles_labels()
    order = [1, 0, 3, 2, 4]
    figure.legend(
        [handles[i] for i in order], [labels[i] for i in order], loc="outside upper center", ncols=3
    )
    return figure


@styled
def coverage(runs: pd.DataFrame) -> Figure:
    """Plot each certificate against the true risk of its predictor."""
    figure, pair = panels(1, 2, height=3.2, sharex=True, sharey=True)
    for axes, (method, (color, marker)) in zip(pair, _LOOKS.items(), strict=True):
        own = runs[runs["method"] == method]
        held, missed = own[~own["miss"]], own[own["miss"]]
        axes.axline((0, 0), slope=1, color=BLACK, ls="--", lw=1)
        axes.plot(held["risk"], held["bound"], marker, color=color, alpha=0.45, ms=3.5)
        axes.plot(missed["risk"], missed["bound"], "x", color=VERMILION)
        axes.set(xlabel="true risk", title=f"{method}: {len(missed)} of {len(own)} missed")
    pair[0].set(ylabel="certificate", xlim=(0, None), ylim=(0, None))
    return figure


@styled
def margin_bounds(means: pd.DataFrame) -> Figure:
    """Join each certificate to the test error of its own predictor, table by table."""
    figure, axes = panels(height=3.8)
    names = means["table"].unique()
    for index, (method, (color, marker)) in enumerate(_MARGIN_LOOKS.items()):
        own = means[means["method"] == method].set_index("table").loc[names]
        heights = np.arange(len(names)) + 0.19 * (index - 1.5)
        axes.hlines(heights, own["test error"], own["bound"], color=color)
        axes.plot(own["test error"], heights, marker, color=color, mfc="white")
        axes.plot(own["bound"], heights, marker, color=color, label=method)
    axes.set_yticks(range(len(names)), names)
    axes.set(xlabel="error rate", xlim=(-0.01, None), ylim=(len(names) - 0.5, -0.5))
    figure.legend(loc="outside upper center", ncols=4)
    return figure


@styled
def accuracy_by_radius(curves: pd.DataFrame) -> Figure:
    """Plot certified accuracy against radius, beside the exact accuracy of the linear model."""
    figure, pair = panels(1, 2, height=3.5, sharey=True)
    titles = {"linear": "Logistic regression", "tree": "Decision tree"}
    for training, color, marker in [("ERM", ERM, "s"), ("VRM", VRM, "o")]:
        trained = curves[curves["training"] == training]
        for axes, (model, title) in zip(pair, titles.items(), strict=True):
            own = trained[trained["model"] == model]
            look = {"color": color, "marker": marker, "ms": 3.5}
            axes.plot(own["radius"], own["certified"], label=f"{training}, certified", **look)
            axes.set(title=title, xlabel="radius")
        linear = trained[trained["model"] == "linear"]
        label = f"{training}, exact"
        pair[0].plot(linear["radius"], linear["exact"], "--", color=color, lw=1.3, label=label)
    pair[0].set(ylabel="robust accuracy", ylim=(None, 1))
    figure.legend(*pair[0].get_legend_handles_labels(), loc="outside upper center", ncols=2)
    return figure
