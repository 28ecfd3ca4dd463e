"""Choose one model for the bounds on each class, so that the others take no share of delta."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, clone

from vrmlib._checks import IntArray
from vrmlib._input.tables import MatrixLike
from vrmlib.certification._classes import balanced_error, measure_class_errors
from vrmlib.certification._fitting import fit_on, select_rows
from vrmlib.certification._held_out import ERROR_RATE
from vrmlib.certification._split import MIN_ROWS, HoldoutSplit

VALIDATION_SHARE = 1 / 3


def validation_split(
    y: NDArray[Any], groups: ArrayLike | None, fit_rows: IntArray
) -> HoldoutSplit | None:
    """Split the rows to fit on once more, or return None if they are too few to choose with."""
    # These rows come in shuffled order, group by group, so the first units are a random sample.
    units, _ = pd.factorize(fit_rows if groups is None else np.asarray(groups)[fit_rows])
    is_validation = units < VALIDATION_SHARE * (units.max() + 1)
    training_rows = fit_rows[~is_validation]
    if len(training_rows) < MIN_ROWS or len(pd.unique(y[training_rows])) < 2:
        return None
    grouped = groups is not None
    return HoldoutSplit(
        training_rows, fit_rows[is_validation], units[is_validation], grouped, grouped
    )


def least_balanced_error(
    templates: Iterable[BaseEstimator], X: MatrixLike, y: NDArray[Any], split: HoldoutSplit
) -> int:
    """Return the position of the first of the unfitted models that do best on this split."""
    balanced_errors = []
    for template in templates:
        model = fit_on(clone(template), X, y, split.fit_rows)
        errors = ERROR_RATE(model, *select_rows(X, y, split.bound_rows))
        balanced_errors.append(balanced_error(measure_class_errors(model, errors, y, split)))
    return int(np.argmin(balanced_errors))
