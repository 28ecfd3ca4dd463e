"""What a vicinity is asked for, and what it returns."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import gen_batches

from vrmlib._checks import FloatArray, IntArray
from vrmlib._input.tables import (
    as_table,
    common_dtype,
    numeric_columns,
    read_block,
    take_rows,
    write_block,
)
from vrmlib._results import Result
from vrmlib.vicinities._sources import RandomSource

# A block holds this share of the draws, within these numbers of cells.
_BLOCK_SHARE, _BLOCK_CELLS = 1 / 64, (2**13, 2**17)


@dataclass(frozen=True, eq=False, repr=False)
class Draws(Result):
    """Weighted points drawn from the vicinities of some rows.

    Attributes
    ----------
    X : array, DataFrame or sparse matrix
        The points, in the container that the rows came in.
    y : ndarray or None
        Their targets.
    weight : ndarray
        Their weights. Those of one row's draws sum to that row's own weight.
    origin : ndarray of int
        The position of the row that each point came from.

    Examples
    --------
    >>> from vrmlib import Dirac
    >>> draws = Dirac().fit([[0.0], [1.0]]).sample([[0.0], [1.0]], n_draws=2)
    >>> draws.origin, draws.weight
    (array([0, 0, 1, 1]), array([0.5, 0.5, 0.5, 0.5]))
    """

    X: Any
    y: Any
    weight: FloatArray
    origin: IntArray


@dataclass(frozen=True, eq=False)
class Request:
    """The checked arguments of one call to ``sample``."""

    X: Any
    y: Any
    x_std: FloatArray | None
    source: RandomSource
    soft_labels: bool

    @property
    def origin(self) -> IntArray:
        n_rows, n_draws = self.source.shape
        return np.repeat(np.arange(n_rows), n_draws)

    @classmethod
    def once(
        cls, X: Any, rng: np.random.Generator, y: Any = None, soft_labels: bool = True
    ) -> Self:
        """Ask for one draw of each row."""
        X = as_table(X)
        return cls(X, y, None, RandomSource(rng, X.shape[0], 1), soft_labels)

    def with_own_targets(self, points: Any) -> Draws:
        """Pair ``points``, listed row by row, with their rows' targets."""
        origin = self.origin
        targets = None if self.y is None else self.y[origin]
        return Draws(points, targets, np.ones(len(origin)), origin)

    def copies(self) -> Any:
        """Return the rows, each repeated, with their measurement noise if they have any."""
        return self.with_noise(take_rows(self.X, self.origin))

    def with_noise(self, points: Any, cell_std: FloatArray | None = None) -> Any:
        """Add measurement noise to ``points``: that of their own rows, unless given."""
        if cell_std is None:
            if self.x_std is None:
                return points
            cell_std = self.x_std[self.origin]
        noisy = np.flatnonzero(cell_std.any(axis=0))
        if noisy.size == 0:
            return points
        noise = self.source.normal(len(noisy)).reshape(-1, len(noisy)) * cell_std[:, noisy]
        return write_block(points, np.arange(len(noise)), noisy, read_block(points, noisy) + noise)


def draw_in_blocks(draw: Callable[[Request], Draws], request: Request) -> Draws:
    """Draw rows of a compact type a few at a time, since the arithmetic is in double precision."""
    X, origin, dtype = request.X, request.origin, common_dtype(request.X)
    is_compact = dtype is not None and dtype.kind in "biuf" and dtype.itemsize < 8
    if not is_compact or sparse.issparse(X) or X.ndim != 2:
        return draw(request)
    n_cells = np.clip(_BLOCK_SHARE * len(origin) * X.shape[1], *_BLOCK_CELLS)
    values, points = np.asarray(X), None
    for block in gen_batches(len(origin), max(1, int(n_cells) // X.shape[1])):
        rows = origin[block]
        y, x_std = (None if each is None else each[rows] for each in (request.y, request.x_std))
        drawn = draw(replace(Request.once(values[rows], request.source.rng, y), x_std=x_std)).X
        if points is None:
            points = np.empty((len(origin), X.shape[1]), dtype=drawn.dtype)
        if drawn.dtype != points.dtype or (isinstance(X, pd.DataFrame) and drawn.dtype != dtype):
            # Some columns become floats, and a frame keeps the types of the others.
            return draw(request)
        points[block] = drawn
    if isinstance(X, pd.DataFrame):
        return request.with_own_targets(pd.DataFrame(points, columns=X.columns, copy=False))
    return request.with_own_targets(points)


def restore_columns(draws: Draws, X: Any, columns: IntArray) -> Draws:
    """Undo the noise in these columns. A whole number is no noise: a function may swap codes."""
    if not columns.size or sparse.issparse(X):
        return draws
    columns = np.intersect1d(columns, numeric_columns(draws.X))
    drawn, own = read_block(draws.X, columns), read_block(X, columns)[draws.origin]
    cells = np.where(np.abs(drawn - np.rint(drawn)) > 0, own, drawn)
    points = write_block(draws.X, np.arange(len(cells)), columns, cells)
    if isinstance(X, pd.DataFrame):
        for j in columns[((cells == own) | np.isnan(own)).all(axis=0)]:
            points.isetitem(j, take_rows(X.iloc[:, j], draws.origin))
    return replace(draws, X=points)
