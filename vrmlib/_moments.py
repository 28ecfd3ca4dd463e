"""The covariance of each row's vicinity, in the forms that linear models need."""

import math
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy import sparse, special

from vrmlib._checks import FloatArray, IntArray, Targets

# A symmetric beta distribution tends to the normal one as its parameter grows.
NORMAL = math.inf


@dataclass(frozen=True, eq=False)
class Mixing:
    """A row is mixed with a partner, whose share has the given mean and mean square.

    ``odds`` holds each partner's probability. ``partner_targets`` is None if the partners have no
    targets, or have measurement errors. A row mixes only with the partners of its stratum, and one
    whose stratum is -1 with none.
    """

    alpha: float
    columns: IntArray
    share: float
    squared_share: float
    partners: Any
    partner_targets: Targets | None
    odds: FloatArray
    strata: IntArray
    partner_strata: IntArray

    def mean_of_partners(self, values: FloatArray) -> FloatArray:
        """Return for each row the mean, over its own partners, of values given for all partners."""
        stratum_totals = np.bincount(self.partner_strata, self.odds)
        probabilities = self.odds / stratum_totals[self.partner_strata]
        indices = self.partner_strata, np.arange(len(self.odds))
        stratum_means = sparse.csr_array((probabilities, indices)) @ values
        return stratum_means[self.strata]


@dataclass(frozen=True, eq=False)
class Moments:
    """The second moments of each row's vicinity.

    Row i has covariance ``row_variance[i] * shapes[group[i]] + diag(cell_variance[i])``.

    A shape is a matrix, or a vector that stands for a diagonal one. A field that is None is the
    same for all rows, and no n x d x d array is ever formed. ``cell_variance`` may be sparse.

    ``law`` is the distribution of a linear score's noise: NORMAL, the parameter of a symmetric
    beta distribution, or None if it is unknown. With ``is_nearly_normal``, NORMAL may serve as an
    approximation. The noise is centred, and comes before any ``mixing``.
    """

    shapes: FloatArray
    group: IntArray | None = None
    row_variance: FloatArray | None = None
    cell_variance: Any = None
    law: float | None = None
    is_nearly_normal: bool = False
    mixing: Mixing | None = None

    @property
    def is_shared(self) -> bool:
        """Whether all rows have the same covariance."""
        return self.group is None and self.row_variance is None and self.cell_variance is None

    def take_rows(self, rows: slice) -> Self:
        """Return the moments of these rows."""
        return replace(
            self,
            group=None if self.group is None else self.group[rows],
            row_variance=None if self.row_variance is None else self.row_variance[rows],
            cell_variance=None if self.cell_variance is None else self.cell_variance[rows],
        )

    def tail_probability(self, z: FloatArray) -> FloatArray:
        """Return the chance that a score's noise exceeds ``z`` standard deviations."""
        assert self.law is not None
        if self.law == NORMAL:
            return special.ndtr(-z)
        height = z / np.sqrt(2 * self.law + 1)
        return special.betainc(self.law, self.law, np.clip((1 - height) / 2, 0, 1))

    def score_covariance(self, coef: FloatArray) -> FloatArray:
        """Return the covariance of the k scores ``coef @ x``: n x k x k, or 1 x k x k if shared."""
        covariance = self._times_shapes(coef) @ coef.T
        if self.group is not None:
            covariance = covariance[self.group]
        if self.row_variance is not None:
            covariance = covariance * self.row_variance[:, None, None]
        if self.cell_variance is not None:
            products = (coef[:, None, :] * coef[None, :, :]).reshape(len(coef) ** 2, -1)
            by_row = self.cell_variance @ products.T
            covariance = covariance + by_row.reshape(-1, len(coef), len(coef))
        return covariance

    def coef_gradient(self, coef: FloatArray, score_gradient: FloatArray) -> FloatArray:
        """Turn a symmetric gradient with respect to `score_covariance` into one for ``coef``."""
        gradient = (self._sum_by_group(score_gradient) @ self._times_shapes(coef)).sum(axis=0)
        if self.cell_variance is not None:
            by_feature = score_gradient.reshape(len(score_gradient), -1).T @ self.cell_variance
            gradient += np.einsum("kld,ld->kd", by_feature.reshape(len(coef), *coef.shape), coef)
        return 2 * gradient

    def total_covariance(self, weight: FloatArray) -> FloatArray:
        """Return the weighted sum of the rows' covariances, d x d."""
        if self.shapes.ndim == 2:
            return np.diag(self.total_variance(weight))
        total = np.tensordot(self._sum_by_group(weight), self.shapes, axes=1)
        if self.cell_variance is not None:
            total += np.diag(weight @ self.cell_variance)
        return total

    def total_variance(self, weight: FloatArray) -> FloatArray:
        """Return the diagonal of `total_covariance`."""
        diagonals = self.shapes if self.shapes.ndim == 2 else self.shapes.diagonal(0, 1, 2)
        total = self._sum_by_group(weight) @ diagonals
        return total if self.cell_variance is None else total + weight @ self.cell_variance

    def _times_shapes(self, coef: FloatArray) -> FloatArray:
        return coef * self.shapes[:, None, :] if self.shapes.ndim == 2 else coef @ self.shapes

    def _sum_by_group(self, values: FloatArray) -> FloatArray:
        if self.row_variance is not None:
            values = (values.T * self.row_variance).T
        if self.group is None:
            return values.sum(axis=0, keepdims=True)
        return np.array([values[self.group == g].sum(axis=0) for g in range(len(self.shapes))])


def mean_positive_part(mean: FloatArray, std: FloatArray) -> FloatArray:
    """Return E max(0, T) for Gaussian T."""
    z = mean / std
    return mean * special.ndtr(z) + std * np.exp(-0.5 * z**2) / np.sqrt(2 * np.pi)
