"""A few rows beside their draws, so that one can see whether a width keeps the label."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from scipy import sparse
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from vrmlib._checks import FloatArray, IntArray, Seed, as_generator, check_count
from vrmlib._input.rows import check_rows
from vrmlib._input.tables import as_floats, read_block, resolve_columns, take_rows
from vrmlib._input.task import possible_tasks
from vrmlib._input.vicinity import check_vicinity
from vrmlib.plotting.style import BLACK, ERM, VRM, WIDTH, panels, styled
from vrmlib.vicinities import Affine, TimeShift, Vicinity

_MAX_ROWS, _MAX_DRAWS = 20, 100
_MAX_CHANNELS = 3
_MAX_POINTS = 2000


@styled
def plot_draws(
    vicinity: Vicinity,
    X: Any,
    y: Any = None,
    *,
    n_rows: int = 4,
    n_draws: int = 7,
    shape: Any = None,
    n_channels: int | None = None,
    random_state: Seed = None,
) -> Figure:
    """Draw a few rows beside their draws: images as pictures, series as curves, others as points.

    Parameters
    ----------
    vicinity : Vicinity
        Used as it is if it is fitted. Otherwise a clone is fitted on ``X`` and ``y``.
    X : array-like, DataFrame or sparse matrix of shape (n_samples, n_features)
        The rows. Points with more than two columns are shown by two principal components.
    y : array-like of shape (n_samples,), optional
        Their targets. The rows shown are then from different classes, where possible.
    n_rows, n_draws : int, default=4 and 7
        How many rows to show, up to 20, and how many draws of each, up to 100.
    shape, n_channels : optional
        Show the rows as images or as series, for a vicinity that does not know what they are.
        Only the first three channels of a series are drawn.
    random_state : int or random generator, optional
        Seeds the choice of rows and the draws.

    Returns
    -------
    Figure
        A notebook displays it, and its ``savefig`` writes it to a file.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> from vrmlib import Affine
    >>> from vrmlib.report import plot_draws
    >>> figure = plot_draws(Affine(), *load_digits(return_X_y=True), random_state=0)
    >>> len(figure.axes)  # four rows, each beside seven draws
    32
    """
    check_vicinity(vicinity)
    X, y = check_rows(X, y)
    if check_count("n_rows", n_rows) > _MAX_ROWS or check_count("n_draws", n_draws) > _MAX_DRAWS:
        raise ValueError(
            f"A figure shows at most {_MAX_ROWS} rows, and {_MAX_DRAWS} draws of each."
        )
    if X.ndim != 2:
        raise ValueError(f"plot_draws needs flat rows of numbers, but X has shape {X.shape}.")
    fitted = vicinity if hasattr(vicinity, "task_") else clone(vicinity).fit(X, y)
    rng = as_generator(random_state)
    chosen = _varied_rows(X.shape[0], y, rng)[:n_rows]
    rows, targets = take_rows(X, chosen), None if y is None else y[chosen]
    draws = fitted.sample(rows, targets, n_draws, rng, soft_labels=False).X
    titles = [f"Row {row}" + ("" if y is None else f", y = {_short(y[row])}") for row in chosen]
    judge = (
        Affine(shape=shape) if shape else TimeShift(n_channels=n_channels) if n_channels else fitted
    )
    if (layout := judge.row_shape(X.shape[1])) is None:
        columns = getattr(fitted, "columns_", None)
        columns = resolve_columns(X, None) if columns is None else columns
        others = take_rows(X, rng.permutation(X.shape[0])[:_MAX_POINTS])
        return _points(titles, *(read_block(each, columns) for each in (others, rows, draws)))
    rows, draws = (as_floats(t.toarray() if sparse.issparse(t) else t) for t in (rows, draws))
    grid = np.hstack([rows, draws.reshape(len(rows), -1)]).reshape(len(rows), -1, *layout)
    return _pictures(grid, titles) if len(layout) == 3 else _curves(grid, titles)


def _varied_rows(n_rows: int, y: Any, rng: np.random.Generator) -> IntArray:
    order = rng.permutation(n_rows)
    if "classification" not in possible_tasks(y):
        return order
    is_first = np.isin(np.arange(n_rows), np.unique(y[order].astype(str), return_index=True)[1])
    return order[np.argsort(~is_first, kind="stable")]


def _short(target: Any) -> str:
    text = f"{target:.3g}" if isinstance(target, float) else str(target)
    # A label is text, not mathematics.
    return text[:20].replace("$", r"\$")


def _pictures(grid: FloatArray, titles: list[str]) -> Figure:
    n_rows, n_columns, height, width, depth = grid.shape
    side = min(1.5, 0.9 * WIDTH / n_columns * height / width)
    figure, axes = panels(n_rows, n_columns, height=n_rows * side + 0.3, squeeze=False)
    low, high = np.nanmin(grid[:, 0]), np.nanmax(grid[:, 0])
    grid = np.clip((grid - low) / (high - low or 1), 0, 1)
    for ax, image in zip(axes.flat, grid.reshape(-1, height, width, depth), strict=True):
        colours = image if depth in (3, 4) else image.mean(axis=2)
        ax.imshow(colours, cmap="gray_r", vmin=0, vmax=1, interpolation="none")
        ax.set(xticks=[], yticks=[], frame_on=False)
    for ax, title in zip(axes[:, 0], titles, strict=True):
        ax.set_ylabel(title.replace(", ", "\n", 1), fontsize=9, rotation=0, ha="right", va="center")
        ax.set_frame_on(True)
        ax.spines[:].set_visible(True)
    axes[0, 0].set_title("Given")
    axes[0, 1].set_title("Draws")
    return figure


def _curves(grid: FloatArray, titles: list[str]) -> Figure:
    grid = grid[:, :, :_MAX_CHANNELS]
    n_rows, _, n_channels, _ = grid.shape
    figure, axes = panels(n_rows, n_channels, height=1.1 * n_rows + 0.7, squeeze=False, sharex=True)
    for (row, channel), ax in np.ndenumerate(axes):
        draws = ax.plot(grid[row, 1:, channel].T, c=VRM, lw=0.8, alpha=0.5)
        given = ax.plot(grid[row, 0, channel], c=BLACK, lw=1.4)
        ax.set_title(f"Channel {channel + 1}" if channel else titles[row], fontsize=9.5, loc="left")
    figure.supxlabel("Time", fontsize=10.5)
    figure.legend([given[0], draws[0]], ["Given", "Draws"], loc="outside upper right", ncols=2)
    return figure


def _points(titles: list[str], others: Any, rows: Any, draws: Any) -> Figure:
    names = ["First column moved", "Second column moved"]
    if others.shape[1] > 2 and others.shape[0] > 2:
        steps = (
            []
            if sparse.issparse(others)
            else [SimpleImputer(keep_empty_features=True), StandardScaler()]
        )
        view = make_pipeline(*steps, PCA(2, random_state=0)).fit(others)
        others, rows, draws = map(view.transform, (others, rows, draws))
        names = ["First principal component", "Second principal component"]
    others, rows, draws = (_in_plane(each) for each in (others, rows, draws))
    figure, ax = panels()
    ax.scatter(*others.T, s=8, c=ERM, alpha=0.3, lw=0, label="All rows")
    for row, cloud, title in zip(rows, draws.reshape(len(rows), -1, 2), titles, strict=True):
        dots = ax.scatter(*cloud.T, s=14, lw=0)
        ax.scatter(*row, s=60, color=dots.get_facecolor(), ec=BLACK, label=title, zorder=3)
    ax.set(xlabel=names[0], ylabel=names[1])
    figure.legend(loc="outside right upper")
    return figure


def _in_plane(points: Any) -> FloatArray:
    first = points[:, :2].toarray() if sparse.issparse(points) else points[:, :2]
    return np.pad(first, [(0, 0), (0, 2 - first.shape[1])])
