"""Loss matrices (functions by points): checks, distances and the difference class."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial.distance import cdist

from vrmlib._checks import FloatArray
from vrmlib._input.tables import as_real_array

MAX_FUNCTIONS = 20_000
_BAND_ROWS = 64
# Functions squared times points. Smaller jobs never load numba.
_MIN_COMPILED_WORK = 2**29


def check_matrix(name: str, values: ArrayLike) -> NDArray[Any]:
    """Return ``values`` as a finite real matrix, without widening a compact type."""
    matrix = as_real_array(name, values)
    if matrix.ndim != 2 or matrix.size == 0:
        raise ValueError(
            f"{name} must be a dense matrix with a row for each function and a column for each "
            f"point, got shape {matrix.shape}."
        )
    if matrix.dtype.kind == "f" and not np.isfinite(matrix).all():
        raise ValueError(f"{name} holds NaN or infinity; clip the loss to a finite range.")
    return matrix


def check_matrices(**matrices: ArrayLike) -> list[FloatArray]:
    """Return float matrices that describe the same functions on equally many points."""
    checked = {name: check_matrix(name, values) for name, values in matrices.items()}
    if len({matrix.shape for matrix in checked.values()}) > 1:
        shapes = ", ".join(f"{name} {matrix.shape}" for name, matrix in checked.items())
        raise ValueError(f"The matrices must share one shape (functions x points), got {shapes}.")
    return [matrix.astype(float, copy=False) for matrix in checked.values()]


def check_function_count(n_functions: int) -> None:
    """Refuse a class whose matrix of distances would not fit in memory."""
    if n_functions > MAX_FUNCTIONS:
        raise ValueError(
            f"At most {MAX_FUNCTIONS:,} functions can be compared, got {n_functions:,}. Use fewer "
            "functions or points, or a bound such as the class's log_covering_bound."
        )


def as_indicators(matrix: NDArray[Any]) -> NDArray[np.bool_] | None:
    """Return the matrix as booleans if it holds only zeros and ones."""
    if matrix.dtype == bool:
        return matrix
    ones = matrix == 1
    return ones if np.array_equal(ones, matrix != 0) else None


def distinct_row_indices(matrix: NDArray[Any]) -> NDArray[np.intp]:
    """Return the index of the first copy of each distinct row, in rising order."""
    indicators = as_indicators(matrix)
    # Adding zero turns -0.0, whose bytes differ, into 0.0.
    keys = matrix + 0.0 if indicators is None else np.packbits(indicators, axis=1)
    first: dict[bytes, int] = {}
    for index, key in enumerate(keys):
        first.setdefault(key.tobytes(), index)
    return np.fromiter(first.values(), dtype=np.intp)


def distance_bands(matrix: NDArray[Any]) -> Iterator[tuple[int, FloatArray]]:
    """Yield a row number, and the distances from a band of rows there to all rows from there on."""
    rows, summed_differences = _fastest_route(matrix)
    for start in range(0, len(rows), _BAND_ROWS):
        band = summed_differences(rows[start : start + _BAND_ROWS], rows[start:])
        band /= matrix.shape[1]
        yield start, band


def put_symmetric(square: NDArray[Any], start: int, band: NDArray[Any]) -> None:
    """Write a band of `distance_bands`, and its mirror image."""
    square[start : start + len(band), start:] = band
    square[start:, start : start + len(band)] = band.T


def _fastest_route(matrix: NDArray[Any]) -> tuple[NDArray[Any], Callable[..., FloatArray]]:
    """Return the rows in a suitable form, and the function that sums their differences."""
    indicators = as_indicators(matrix)
    if indicators is None:
        return np.ascontiguousarray(matrix, dtype=float), partial(cdist, metric="cityblock")
    if len(matrix) * matrix.size < _MIN_COMPILED_WORK:
        return indicators.astype(float), _disagreements
    from vrmlib.complexity import _bit_counts

    return _bit_counts.as_words(indicators), _bit_counts.disagreements


def _disagreements(band: FloatArray, rows: FloatArray) -> FloatArray:
    # For zeros and ones, |f - h| = f + (1 - 2 f) h.
    return band.sum(axis=1)[:, None] + (1 - 2 * band) @ rows.T


def l1_distances(losses: ArrayLike) -> FloatArray:
    r"""Return the distance :math:`\frac1N \sum_n |f(z_n) - h(z_n)|` between every two functions.

    A matrix of zeros and ones takes a faster route to the same result. From about 800 functions
    on 800 points that route is compiled, and its first call takes a second or two longer.

    Parameters
    ----------
    losses : array-like of shape (n_functions, n_points)
        The values of at most 20,000 functions.

    Returns
    -------
    ndarray of shape (n_functions, n_functions)
        The mean absolute difference between each pair of rows.

    Examples
    --------
    >>> from vrmlib.complexity import l1_distances
    >>> l1_distances([[0, 0, 0, 0], [0, 1, 1, 1]])
    array([[0.  , 0.75],
           [0.75, 0.  ]])
    """
    matrix = check_matrix("losses", losses)
    check_function_count(len(matrix))
    distances = np.empty((len(matrix), len(matrix)))
    for start, band in distance_bands(matrix):
        put_symmetric(distances, start, band)
    return distances


def difference_class(
    ghost_losses: ArrayLike, phi: ArrayLike, permutation: ArrayLike | None = None
) -> FloatArray:
    r"""Evaluate the difference class, :math:`f(z'_{\pi(n)}) - \phi(f, z_n)`, on matched pairs.

    This is eq. 16 of Zhang, Hsieh and Tao.

    Parameters
    ----------
    ghost_losses : array-like of shape (n_functions, n_points)
        Each function on the ghost sample.
    phi : array-like of shape (n_functions, n_points)
        Each function averaged over the vicinity of each point of the sample.
    permutation : array-like of shape (n_points,), optional
        The ghost paired with each point, as in ``match(Z, Z_ghost).permutation``.
        By default the columns are already paired.

    Returns
    -------
    ndarray of shape (n_functions, n_points)
        Each difference function on each pair.

    Examples
    --------
    >>> from vrmlib.complexity import difference_class
    >>> difference_class([[1, 0]], [[0.25, 0.5]], permutation=[1, 0])
    array([[-0.25,  0.5 ]])
    """
    ghosts, smoothed = check_matrices(ghost_losses=ghost_losses, phi=phi)
    if permutation is None:
        return ghosts - smoothed
    order, n_points = np.asarray(permutation), ghosts.shape[1]
    is_index = order.dtype.kind in "iu" and order.ndim == 1
    if not (is_index and np.array_equal(np.sort(order), np.arange(n_points))):
        raise ValueError(f"permutation must hold each integer from 0 to {n_points - 1} once.")
    return ghosts[:, order] - smoothed
