"""What a width is relative to: one class for each value of ``relative_to``.

The offset of row i is ``width * row_factor[i] * (unit_noise @ factors[group[i]])``. A factor is a
vector, standing for a diagonal matrix, or a matrix.
"""

import numpy as np
import pandas as pd
from sklearn.neighbors import NearestNeighbors

from vrmlib._checks import FloatArray, IntArray, Targets
from vrmlib._input.task import label_positions

MAX_COVARIANCE_FEATURES = 5_000


class Scale:
    """Widths in the units of X."""

    def __init__(self, n_features: int) -> None:
        self.factors: FloatArray = np.ones((1, n_features))

    def row_factor(self, block: FloatArray) -> FloatArray | None:
        return None

    def group(self, y: Targets | None) -> IntArray | None:
        return None


class StdScale(Scale):
    """Widths in standard deviations of each feature."""

    def __init__(self, block: FloatArray, weight: FloatArray) -> None:
        variance = weight @ _centre(block, weight) ** 2 / _observed_weight(block, weight)
        self.factors = np.sqrt(variance)[None]


class CovarianceScale(Scale):
    """Noise shaped like the covariance of the row's class, or of all rows if ``labels`` is None."""

    def __init__(self, block: FloatArray, weight: FloatArray, labels: Targets | None) -> None:
        if block.shape[1] > MAX_COVARIANCE_FEATURES:
            raise ValueError(
                f"relative_to='covariance' takes at most {MAX_COVARIANCE_FEATURES:,} features, got "
                f"{block.shape[1]:,}. Use relative_to='std'."
            )
        self.classes = None if labels is None else pd.Index(pd.unique(labels))
        codes = np.zeros(len(block), int) if labels is None else self.group(labels)
        members = [codes == code for code in np.unique(np.asarray(codes))]
        totals = np.array([weight[rows].sum() for rows in members])
        covariances = [_covariance(block[rows], weight[rows]) for rows in members]
        if labels is not None:
            # Last comes the pooled covariance, which code -1 picks for a class that fit never saw.
            covariances.append(np.average(covariances, axis=0, weights=totals))
        self.factors = np.array([_square_root(covariance) for covariance in covariances])

    def group(self, y: Targets | None) -> IntArray | None:
        if self.classes is None:
            return None
        if y is None:
            raise ValueError("This vicinity was fitted class by class, so it needs y.")
        return label_positions(self.classes, y.ravel()) % (len(self.classes) + 1)


class NormScale(Scale):
    """Widths as a fraction of the row's length."""

    def row_factor(self, block: FloatArray) -> FloatArray:
        return np.sqrt(np.nansum(block**2, axis=1))


class NeighborScale(Scale):
    """Widths as a fraction of the mean distance to the nearest other rows.

    Equal rows count once and are not each other's neighbours, or duplicates would get no width.
    """

    def __init__(self, block: FloatArray, weight: FloatArray, n_neighbors: int) -> None:
        super().__init__(block.shape[1])
        self.mean = _mean(block, weight)
        self.rows = np.unique(self._centred(block), axis=0)
        self.n_neighbors = n_neighbors
        self.index = NearestNeighbors(n_neighbors=min(n_neighbors + 1, len(self.rows)))
        self.index.fit(self.rows)

    def row_factor(self, block: FloatArray) -> FloatArray:
        points = self._centred(block)
        nearest = self.index.kneighbors(points, return_distance=False)
        # Computed again, because the search's own distance from a row to itself is not exactly 0.
        distances = np.column_stack(
            [np.linalg.norm(points - self.rows[column], axis=1) for column in nearest.T]
        )
        is_neighbor = (distances > 0) & (np.cumsum(distances > 0, axis=1) <= self.n_neighbors)
        return np.sum(distances, axis=1, where=is_neighbor) / np.maximum(is_neighbor.sum(axis=1), 1)

    def _centred(self, block: FloatArray) -> FloatArray:
        return np.nan_to_num(block - self.mean)


def _observed_weight(block: FloatArray, weight: FloatArray) -> FloatArray:
    """Return the total weight of each column's values that are not missing, kept above zero."""
    return np.maximum(weight @ ~np.isnan(block), np.finfo(float).tiny)


def _mean(block: FloatArray, weight: FloatArray) -> FloatArray:
    # Measured from a value of the column, so that a constant column is centred to exactly 0.
    anchor = np.nan_to_num(np.fmax.reduce(block, axis=0))
    return anchor + weight @ np.nan_to_num(block - anchor) / _observed_weight(block, weight)


def _centre(block: FloatArray, weight: FloatArray) -> FloatArray:
    """Subtract the column means, and put a missing value at its column's mean."""
    return np.nan_to_num(block - _mean(block, weight))


def _covariance(block: FloatArray, weight: FloatArray) -> FloatArray:
    centred = _centre(block, weight)
    return (centred.T * weight) @ centred / weight.sum()


def _square_root(covariance: FloatArray) -> FloatArray:
    """Return A with A'A = covariance, by way of correlations so that units do not matter."""
    std = np.sqrt(np.diag(covariance))
    divisor = np.where(std > 0, std, 1.0)
    values, vectors = np.linalg.eigh(covariance / np.outer(divisor, divisor))
    values[values < 1e-12 * values[-1]] = 0.0
    return (vectors * np.sqrt(values)) @ vectors.T * std
