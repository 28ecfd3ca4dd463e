"""The normal equations of vicinal least squares, solved for tall, wide or sparse rows."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import LinearOperator, cg
from sklearn.exceptions import ConvergenceWarning

from vrmlib._checks import FloatArray, Targets
from vrmlib._input.tables import Matrix
from vrmlib._moments import Mixing, Moments

MAX_FEATURES = 20_000
# Beyond this ratio of a column's sum of squares to its penalty, the rows' kernel loses its digits.
_MAX_LEVERAGE = 1e9
_CG_TOLERANCE = 1e-8

# Rescaled copies of the sample: for each, the factors on its columns and the factor on its target.
_Copies: TypeAlias = list[tuple[FloatArray, float]]


def least_squares(
    rows: Matrix, y: Targets, weight: FloatArray, moments: Moments, alpha: float
) -> tuple[FloatArray, FloatArray]:
    """Return the slopes, one row for each target, and the intercepts."""
    targets = np.asarray(y, dtype=np.float64).reshape(len(y), -1)
    x_mean = weight @ rows / weight.sum()
    y_mean = weight @ targets / weight.sum()
    if moments.mixing is not None and moments.cell_variance is not None:
        # Measurement noise comes first, so mixing shrinks it as it does the columns.
        kept = sum(factors**2 for factors, _ in _mixup_copies(moments.mixing, rows.shape[1]))
        moments = replace(moments, cell_variance=moments.cell_variance * kept)
    solve = _solve_sparse if sparse.issparse(rows) else _solve_dense
    coef = solve(rows, x_mean, targets - y_mean, weight, moments, alpha).T
    return coef, y_mean - coef @ x_mean


def _mixup_copies(mixing: Mixing | None, n_features: int) -> _Copies:
    """Write mixup's second moments as those of rescaled copies of the centred sample.

    One is the mean draw, which shrinks towards the centre. The other is the scatter about it.
    """
    if mixing is None:
        return [(np.ones(n_features), 1.0)]
    mixed = np.isin(np.arange(n_features), mixing.columns).astype(np.float64)
    scatter = np.sqrt(2 * mixing.squared_share - mixing.share**2)
    if mixed.all():
        both = float(np.hypot(1 - mixing.share, scatter))
        return [(both * mixed, both)]
    return [(1 - mixing.share * mixed, 1 - mixing.share), (scatter * mixed, scatter)]


def _stack_copies(
    values: FloatArray, factors: Sequence[FloatArray | float], weight: FloatArray, mixing: Mixing
) -> FloatArray:
    """Stack the copies of centred values. A row shrinks towards the mean of its own stratum."""
    if not mixing.partner_strata.any():
        return np.vstack([values * factor for factor in factors])
    # The partners are the rows that have any weight, sorted by stratum.
    partners = np.flatnonzero(weight)
    partners = partners[np.argsort(mixing.strata[partners], stable=True)]
    means = mixing.mean_of_partners(values[partners])
    first, *others = ((values - means) * factor for factor in factors)
    return np.vstack([means + first, *others])


def _solve_dense(
    rows: FloatArray,
    x_mean: FloatArray,
    targets: FloatArray,
    weight: FloatArray,
    moments: Moments,
    alpha: float,
) -> FloatArray:
    n_rows, n_features = rows.shape
    # A constant column must be centred to exactly 0, or its rounding error would get a slope.
    anchor = rows[weight.argmax()]
    centre = x_mean.copy()
    for j in np.flatnonzero(np.abs(x_mean - anchor) < 1e-9 * np.abs(anchor)):
        if np.all(rows[weight > 0, j] == anchor[j]):
            centre[j] = anchor[j]
    rows = rows - centre
    sqrt_weight = np.sqrt(weight)[:, None]
    if moments.mixing is not None:
        by_column, by_target = zip(*_mixup_copies(moments.mixing, n_features), strict=True)
        rows = _stack_copies(rows, by_column, weight, moments.mixing)
        targets = _stack_copies(targets, by_target, weight, moments.mixing)
        sqrt_weight = np.tile(sqrt_weight, (len(by_target), 1))
    if np.any(weight != 1):
        rows *= sqrt_weight
        targets = targets * sqrt_weight
    if len(rows) < n_features and moments.shapes.ndim == 2:
        penalty = moments.total_variance(weight) + alpha
        if np.all(np.einsum("nd,nd->d", rows, rows) <= _MAX_LEVERAGE * penalty):
            return _solve_by_rows(rows, targets, penalty)
    if n_features > MAX_FEATURES:
        raise ValueError(
            f"VicinalRidge takes at most {MAX_FEATURES:,} features, got {n_features:,} in "
            f"{n_rows:,} rows. Use VicinalRegressor(Ridge())."
        )
    gram = rows.T @ rows + moments.total_covariance(weight)
    gram.flat[:: n_features + 1] += alpha
    return _solve(gram, rows.T @ targets)


def _solve_by_rows(rows: FloatArray, targets: FloatArray, penalty: FloatArray) -> FloatArray:
    """Scale the columns to a penalty of 1, and solve one equation for each row."""
    scale = np.sqrt(np.where(penalty > 0, penalty, 1.0))
    rows /= scale
    kernel = rows @ rows.T + np.eye(len(rows))
    return rows.T @ linalg.cho_solve(linalg.cho_factor(kernel), targets) / scale[:, None]


def _solve_sparse(
    rows: sparse.csr_array,
    x_mean: FloatArray,
    targets: FloatArray,
    weight: FloatArray,
    moments: Moments,
    alpha: float,
) -> FloatArray:
    """Conjugate gradients, which need only products with the rows, so that these stay sparse."""
    n_features, columns = rows.shape[1], rows.T
    copies = _mixup_copies(moments.mixing, n_features)
    penalty = moments.total_variance(weight) + alpha

    def correlate(values: FloatArray) -> FloatArray:
        return columns @ (weight * values) - x_mean * (weight @ values)

    def times_gram(coef: FloatArray) -> FloatArray:
        product = penalty * coef
        for factors, _ in copies:
            scaled = factors * coef
            product = product + factors * correlate(rows @ scaled - x_mean @ scaled)
        return product

    # Without a penalty the solution may not be unique, and only plain steps find the shortest.
    diagonal = penalty + weight @ rows.power(2) if penalty.all() else np.ones(n_features)
    gram = LinearOperator((n_features, n_features), times_gram)
    preconditioner = sparse.diags_array(1 / diagonal)
    solutions = []
    for target in targets.T:
        cross = correlate(target) * sum(factors * factor for factors, factor in copies)
        coef, info = cg(gram, cross, rtol=_CG_TOLERANCE, M=preconditioner)
        if info:
            message = "Conjugate gradients did not converge. Raise alpha, or scale the columns."
            warnings.warn(message, ConvergenceWarning, stacklevel=4)
        solutions.append(coef)
    return np.column_stack(solutions)


def _solve(gram: FloatArray, cross: FloatArray) -> FloatArray:
    try:
        factor = linalg.cholesky(gram, check_finite=False)
        # A pivot lost in rounding means a column that depends on the others.
        if np.all(np.diag(factor) ** 2 > 1e-13 * np.diag(gram)):
            return linalg.cho_solve((factor, False), cross, check_finite=False)
    except linalg.LinAlgError:
        pass
    return _shortest_solution(gram, cross)


def _shortest_solution(gram: FloatArray, cross: FloatArray) -> FloatArray:
    """Solve singular equations. The rank is judged on correlations, so units do not matter."""
    scale = np.sqrt(np.diag(gram))
    scale[scale == 0] = 1.0
    values, vectors = linalg.eigh(gram / np.outer(scale, scale))
    kept = values > 1e-14 * values[-1]
    # Rounding must not tie a column to a dependence among others in far larger units.
    vectors[(np.abs(vectors) < 1e-13) & ~kept] = 0.0
    vectors /= scale[:, None]
    coef = (vectors[:, kept] / values[kept]) @ (vectors[:, kept].T @ cross)
    null_space = linalg.qr(vectors[:, ~kept], mode="economic")[0]
    return coef - null_space @ (null_space.T @ coef)
