"""The normal equations of vicinal least squares, solved for tall, wide or sparse rows."""

import warnings
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import LinearOperator, cg
from sklearn.exceptions import ConvergenceWarning

from vrmlib._checks import FloatArray
from vrmlib._spread import Mixing, Spread

MAX_FEATURES = 20_000
# Beyond this ratio of a column's sum of squares to its penalty, the rows' kernel loses its digits.
_MAX_LEVERAGE = 1e9
_RESIDUAL = 1e-8

# The sample is counted once for each part, with these factors on its columns and its target.
_Parts: TypeAlias = list[tuple[FloatArray, float]]


def least_squares(
    rows: Any, y: Any, weight: FloatArray, spread: Spread, alpha: float
) -> tuple[FloatArray, FloatArray]:
    """Return the slopes, one row for each target, and the intercepts."""
    targets = np.asarray(y, dtype=np.float64).reshape(len(y), -1)
    x_mean, y_mean = weight @ rows / weight.sum(), weight @ targets / weight.sum()
    if spread.mixing is not None and spread.cell_variance is not None:
        # Measurement noise comes first, so mixing shrinks it as it does the columns.
        kept = sum(factors**2 for factors, _ in _parts(spread.mixing, rows.shape[1]))
        spread = replace(spread, cell_variance=spread.cell_variance * kept)
    solve = _solve_sparse if sparse.issparse(rows) else _solve_dense
    coef = solve(rows, x_mean, targets - y_mean, weight, spread, alpha).T
    return coef, y_mean - coef @ x_mean


def _parts(mixing: Mixing | None, n_features: int) -> _Parts:
    """Write mixup's second moments as those of rescaled copies of the centred sample.

    One is the mean draw, which shrinks towards the centre. The other is the scatter about it.
    """
    if mixing is None:
        return [(np.ones(n_features), 1.0)]
    mixed = np.isin(np.arange(n_features), mixing.columns) * 1.0
    scatter = np.sqrt(2 * mixing.squared_share - mixing.share**2)
    if mixed.all():
        both = float(np.hypot(1 - mixing.share, scatter))
        return [(both * mixed, both)]
    return [(1 - mixing.share * mixed, 1 - mixing.share), (scatter * mixed, scatter)]


def _mixed(values: FloatArray, factors: Any, weight: FloatArray, mixing: Mixing) -> FloatArray:
    """Stack the parts of centred values. A row shrinks towards the mean of its own stratum."""
    if not mixing.partner_strata.any():
        return np.vstack([values * factor for factor in factors])
    # The partners are the rows that have any weight, sorted by stratum.
    counted = np.flatnonzero(weight)
    means = mixing.mean_of_partners(
        values[counted[np.argsort(mixing.strata[counted], stable=True)]]
    )
    first, *others = ((values - means) * factor for factor in factors)
    return np.vstack([means + first, *others])


def _solve_dense(
    rows: FloatArray,
    x_mean: FloatArray,
    targets: FloatArray,
    weight: FloatArray,
    spread: Spread,
    alpha: float,
) -> FloatArray:
    n_rows, n_features = rows.shape
    # A constant column must be centred to exactly 0, or its rounding error would get a slope.
    anchor, centre = rows[weight.argmax()], x_mean.copy()
    for j in np.flatnonzero(np.abs(x_mean - anchor) < 1e-9 * np.abs(anchor)):
        if np.all(rows[weight > 0, j] == anchor[j]):
            centre[j] = anchor[j]
    rows, root = rows - centre, np.sqrt(weight)[:, None]
    if spread.mixing is not None:
        by_column, by_target = zip(*_parts(spread.mixing, n_features), strict=True)
        rows = _mixed(rows, by_column, weight, spread.mixing)
        targets = _mixed(targets, by_target, weight, spread.mixing)
        root = np.tile(root, (len(by_target), 1))
    if np.any(weight != 1):
        rows *= root
        targets = targets * root
    if len(rows) < n_features and spread.shapes.ndim == 2:
        penalty = spread.total_variance(weight) + alpha
        if np.all(np.einsum("nd,nd->d", rows, rows) <= _MAX_LEVERAGE * penalty):
            return _solve_by_rows(rows, targets, penalty)
    if n_features > MAX_FEATURES:
        raise ValueError(
            f"VicinalRidge takes at most {MAX_FEATURES:,} features, got {n_features:,} in "
            f"{n_rows:,} rows. Use VicinalRegressor(Ridge())."
        )
    gram = rows.T @ rows + spread.total(weight)
    gram.flat[:: n_features + 1] += alpha
    return _solve(gram, rows.T @ targets)


def _solve_by_rows(rows: FloatArray, targets: FloatArray, penalty: FloatArray) -> FloatArray:
    """Scale the columns to a penalty of 1, and solve one equation for each row."""
    scale = np.sqrt(np.where(penalty > 0, penalty, 1.0))
    rows /= scale
    kernel = rows @ rows.T + np.eye(len(rows))
    return rows.T @ linalg.cho_solve(linalg.cho_factor(kernel), targets) / scale[:, None]


def _solve_sparse(
    rows: Any,
    x_mean: FloatArray,
    targets: FloatArray,
    weight: FloatArray,
    spread: Spread,
    alpha: float,
) -> FloatArray:
    """Conjugate gradients, which need only products with the rows, so that these stay sparse."""
    size, columns = rows.shape[1], rows.T
    parts, penalty = _parts(spread.mixing, size), spread.total_variance(weight) + alpha

    def correlate(values: FloatArray) -> FloatArray:
        return columns @ (weight * values) - x_mean * (weight @ values)

    def times_gram(coef: FloatArray) -> FloatArray:
        images = (f * correlate(rows @ (f * coef) - x_mean @ (f * coef)) for f, _ in parts)
        return sum(images, penalty * coef)

    # Without a penalty the solution may not be unique, and only plain steps find the shortest.
    diagonal = penalty + weight @ rows.power(2) if penalty.all() else np.ones(size)
    gram, inverse = LinearOperator((size, size), times_gram), sparse.diags_array(1 / diagonal)
    solutions = []
    for target in targets.T:
        cross = correlate(target) * sum(factors * factor for factors, factor in parts)
        coef, n_steps_short = cg(gram, cross, rtol=_RESIDUAL, M=inverse)
        if n_steps_short:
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
    free = linalg.qr(vectors[:, ~kept], mode="economic")[0]
    return coef - free @ (free.T @ coef)
