"""The compiled loop that warps images. It loads numba, so import it only on first use."""

from functools import partial

import numpy as np

from vrmlib._checks import FloatArray, IntArray
from vrmlib._compiled import compiled, inlined


@partial(compiled, fastmath={"contract"})
def warp(
    images: FloatArray,
    origin: IntArray,
    fields: FloatArray,
    row_basis: FloatArray,
    column_basis: FloatArray,
    out: FloatArray,
) -> None:
    """Fill ``out`` with the flat ``images[origin]``, each read at displaced positions.

    Pixel (i, j) of draw n moves along axis a by
    ``row_basis[:, i] @ fields[n, a] @ column_basis[:, j]``. Each step handles a whole row of
    pixels, so that its loop can be vectorised.
    """
    height, width = row_basis.shape[1], column_basis.shape[1]
    n_channels = images.shape[1] // (height * width)
    ys = np.empty(width)
    xs = np.empty(width)
    corners = np.empty(width, np.int32)
    for n in range(len(origin)):
        image, field, target = images[origin[n]], fields[n], out[n]
        for i in range(height):
            _displace_row(i, field, row_basis, column_basis, ys, xs)
            _find_corners(ys, xs, height, width, n_channels, corners)
            _interpolate_row(i, image, corners, ys, xs, height, width, n_channels, target)


@inlined
def _displace_row(
    i: int,
    field: FloatArray,
    row_basis: FloatArray,
    column_basis: FloatArray,
    ys: FloatArray,
    xs: FloatArray,
) -> None:
    """Fill ``ys`` and ``xs`` with the positions that the pixels of row ``i`` are read from."""
    n_functions, width = column_basis.shape
    for j in range(width):
        ys[j] = i
        xs[j] = j
    for b in range(n_functions):
        dy = dx = 0.0
        for a in range(n_functions):
            dy += row_basis[a, i] * field[0, a, b]
            dx += row_basis[a, i] * field[1, a, b]
        for j in range(width):
            ys[j] += dy * column_basis[b, j]
            xs[j] += dx * column_basis[b, j]


@inlined
def _find_corners(
    ys: FloatArray, xs: FloatArray, height: int, width: int, n_channels: int, corners: np.ndarray
) -> None:
    """Find the top left pixel around each position, and leave the offset from it in ys and xs."""
    for j in range(width):
        y = min(max(ys[j], 0.0), height - 1.0)
        x = min(max(xs[j], 0.0), width - 1.0)
        top = np.int32(min(y, max(height - 2.0, 0.0)))
        left = np.int32(min(x, max(width - 2.0, 0.0)))
        corners[j] = (top * width + left) * n_channels
        ys[j] = y - top
        xs[j] = x - left


@inlined
def _interpolate_row(
    i: int,
    image: FloatArray,
    corners: np.ndarray,
    ys: FloatArray,
    xs: FloatArray,
    height: int,
    width: int,
    n_channels: int,
    target: FloatArray,
) -> None:
    """Write row ``i`` of ``target``, each pixel from the four that surround its position."""
    # Unsigned indices save numba's test for a negative index at each read.
    right = np.uint64(n_channels if width > 1 else 0)
    below = np.uint64(n_channels * width if height > 1 else 0)
    for channel in range(n_channels):
        for j in range(width):
            top = np.uint64(corners[j] + channel)
            bottom = top + below
            upper = image[top] + xs[j] * (image[top + right] - image[top])
            lower = image[bottom] + xs[j] * (image[bottom + right] - image[bottom])
            pixel = np.uint64((i * width + j) * n_channels + channel)
            target[pixel] = upper + ys[j] * (lower - upper)
