"""A few rows beside their draws, so that one can see whether a width keeps the label."""

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from vrmlib._checks import FloatArray, IntArray, Seed, Targets, as_generator, check_count
from vrmlib._input.rows import check_rows
from vrmlib._input.tables import (
    Matrix,
    MatrixLike,
    as_floats,
    read_block,
    resolve_columns,
    take_rows,
)
from vrmlib._input.task import possible_tasks
from vrmlib.plotting.style import BLACK, ERM, VRM, WIDTH, panels, styled
from vrmlib.vicinities import Affine, TimeShift, Vicinity, check_vicinity

_MAX_ROWS, _MAX_DRAWS = 20, 100
_MAX_CHANNELS = 3
_MAX_POINTS = 2000


@styled
def plot_draws(
    vicinity: Vicinity,
    X: MatrixLike,
    y: ArrayLike | None = None,
    *,
    n_rows: int = 4,
    n_draws: int = 7,
    shape: tuple[int, ...] | None = None,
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
    rows = take_rows(X, chosen)
    targets = None if y is None else y[chosen]
    draws = fitted.sample(rows, targets, n_draws, rng, soft_labels=False).X
    titles = [_title(row, y) for row in chosen]

    layout = _row_shape(fitted, X.shape[1], shape, n_channels)
    if layout is None:
        columns = getattr(fitted, "columns_", None)
        if columns is None:
            columns = resolve_columns(X, None)
        others = take_rows(X, rng.permutation(X.shape[0])[:_MAX_POINTS])
        others, rows, draws = (read_block(each, columns) for each in (others, rows, draws))
        return _plot_points(titles, others, rows, draws)
    # Each row comes first in its line of the grid, and its draws follow.
    grid = np.hstack([_dense(rows), _dense(draws).reshape(len(chosen), -1)])
    grid = grid.reshape(len(chosen), -1, *layout)
    return _plot_images(grid, titles) if len(layout) == 3 else _plot_series(grid, titles)


def _row_shape(
    vicinity: Vicinity, n_columns: int, shape: tuple[int, ...] | None, n_channels: int | None
) -> tuple[int, ...] | None:
    """Return the shape of an image or a series, or None if the rows are neither."""
    if shape:
        return Affine(shape=shape).row_shape(n_columns)
    if n_channels:
        return TimeShift(n_channels=n_channels).row_shape(n_columns)
    return vicinity.row_shape(n_columns)


def _dense(X: Matrix) -> FloatArray:
    return as_floats(sparse.coo_array(X).toarray() if sparse.issparse(X) else X)


def _varied_rows(n_rows: int, y: Targets | None, rng: np.random.Generator) -> IntArray:
    """Return the rows in a random order that starts with one of each class."""
    order = rng.permutation(n_rows)
    if y is None or "classification" not in possible_tasks(y):
        return order
    _, first_of_each = np.unique(y[order].astype(str), return_index=True)
    is_first = np.isin(np.arange(n_rows), first_of_each)
    return np.concatenate([order[is_first], order[~is_first]])


def _title(row: int, y: Targets | None) -> str:
    if y is None:
        return f"Row {row}"
    target = f"{y[row]:.3g}" if isinstance(y[row], float) else str(y[row])
    # A label is text, not mathematics.
    target = target[:20].replace("$", r"\$")
    return f"Row {row}, y = {target}"


def _plot_images(grid: FloatArray, titles: list[str]) -> Figure:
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


def _plot_series(grid: FloatArray, titles: list[str]) -> Figure:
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


def _plot_points(titles: list[str], others: Matrix, rows: Matrix, draws: Matrix) -> Figure:
    names = ["First column moved", "Second column moved"]
    if others.shape[1] > 2 and others.shape[0] > 2:
        steps = []
        if not sparse.issparse(others):
            steps = [SimpleImputer(keep_empty_features=True), StandardScaler()]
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


def _in_plane(points: Matrix) -> FloatArray:
    first = _dense(points[:, :2])
    return np.pad(first, [(0, 0), (0, 2 - first.shape[1])])
