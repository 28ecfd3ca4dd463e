"""The blind split into rows to fit on and rows of the bound, which every certificate needs."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from vrmlib._checks import FloatArray, IntArray, check_flag, check_probability
from vrmlib._input.repeats import refuse_copies
from vrmlib._input.rows import check_groups
from vrmlib._input.tables import MatrixLike

# Half of these is the fewest rows on which a faultless classifier beats a coin at delta = 0.05.
MIN_ROWS = 10


@dataclass(frozen=True, eq=False)
class HoldoutSplit:
    """The positions of the rows to fit on, and of the held-out rows that give the bound.

    A *unit* is one independent draw: a row, or a whole group.

    Attributes
    ----------
    units : ndarray of int
        The unit of each of ``bound_rows``, numbered from 0.
    grouped : bool
        Whether some group has several rows. This only words the statement.
    averages_groups : bool
        Whether a unit's loss may be a mean over several rows. This picks the inequality, so it
        must not depend on ``bound_rows``.
    """

    fit_rows: IntArray
    bound_rows: IntArray
    units: IntArray
    grouped: bool
    averages_groups: bool

    @property
    def n_units(self) -> int:
        """The sample size of the bound."""
        return int(self.units.max()) + 1

    @property
    def is_prefit(self) -> bool:
        """Whether the model came fitted, so that every row belongs to the bound."""
        return not len(self.fit_rows)

    @property
    def assumption(self) -> str:
        """What only the user can vouch for, as the ``assuming`` of a statement."""
        return "that it never saw these rows, " if self.is_prefit else ""

    @property
    def row_weights(self) -> FloatArray:
        """Weights of ``bound_rows`` that sum to 1, and give each unit the same total."""
        return 1 / (self.n_units * np.bincount(self.units)[self.units])

    def unit_means(self, values: ArrayLike) -> FloatArray:
        """Average one value for each of ``bound_rows`` within each unit."""
        return np.bincount(self.units, values) / np.bincount(self.units)

    def __str__(self) -> str:
        return f"{self.n_units:,} {'groups' if self.grouped else 'rows'}"


def check_no_missing_labels(y: ArrayLike) -> None:
    """Raise unless every row has a label."""
    if y is None:
        return
    n_missing = np.count_nonzero(pd.isna(y))
    if n_missing:
        raise ValueError(f"y has {n_missing} missing labels. Drop those rows first.")


def holdout_split(
    X: MatrixLike,
    y: NDArray[Any],
    groups: ArrayLike | None,
    holdout: float,
    rng: np.random.Generator,
    *,
    independent: bool,
    per_class: bool = False,
) -> HoldoutSplit:
    """Split the rows, or whole groups, at random.

    The split is blind to the data. A stratified one would make the two parts dependent. For bounds
    ``per_class``, a held-out group is always averaged: one row cannot stand for all its classes.
    """
    units = _number_units(X, y, groups, independent)
    n_units = int(units.max(initial=-1)) + 1
    grouped = n_units < len(y)
    n_held_out = _count_held_out(n_units, holdout, grouped)

    # The first units of a shuffle are held out. The rows to fit on stay in shuffled order.
    shuffled_units = rng.permutation(n_units)
    place_in_shuffle = np.argsort(shuffled_units)[units]
    bound_rows = np.flatnonzero(place_in_shuffle < n_held_out)
    fit_rows = np.argsort(place_in_shuffle, kind="stable")[len(bound_rows) :]

    averages_groups = len(fit_rows) > n_units - n_held_out or (per_class and groups is not None)
    if grouped and not averages_groups:
        # Only held-out groups have several rows, and they may not pick the inequality. The draw
        # has a stream of its own, or their sizes would shift the model's seed.
        own_rng = np.random.default_rng(shuffled_units[:n_held_out])
        bound_rows = one_row_per_unit(bound_rows, units[bound_rows], own_rng)
    bound_units, _ = pd.factorize(units[bound_rows])
    return HoldoutSplit(fit_rows, bound_rows, bound_units, grouped, averages_groups)


def hold_out_all(
    X: MatrixLike, y: NDArray[Any], groups: ArrayLike | None, *, independent: bool
) -> HoldoutSplit:
    """Give every row to the bound, for a model that has seen none of them."""
    units = _number_units(X, y, groups, independent)
    if not len(y):
        raise ValueError("A certificate needs rows, and X has none.")
    has_groups = groups is not None
    return HoldoutSplit(
        np.arange(0), np.arange(len(y)), units, grouped=has_groups, averages_groups=has_groups
    )


def one_row_per_unit(rows: IntArray, units: IntArray, rng: np.random.Generator) -> IntArray:
    """Return a random row of each unit. Its expected loss is the unit's mean loss."""
    shuffled = rng.permutation(len(rows))
    _, first_of_unit = np.unique(units[shuffled], return_index=True)
    return np.sort(rows[shuffled[first_of_unit]])


def _number_units(
    X: MatrixLike, y: NDArray[Any], groups: ArrayLike | None, independent: bool
) -> IntArray:
    """Return each row's unit, or raise if it is not clear what the independent draws are."""
    check_no_missing_labels(y)
    check_flag("independent", independent)
    if groups is not None:
        return check_groups(groups, len(y))
    if not independent and len(y):
        remedy = "drop them (--drop-duplicates) or give each subject a label in groups (--groups)"
        refuse_copies(X, y, remedy)
    return np.arange(len(y))


def _count_held_out(n_units: int, holdout: float, grouped: bool) -> int:
    n_held_out = int(np.ceil(check_probability("holdout", holdout) * n_units - 1e-9))
    n_to_fit = n_units - n_held_out
    noun, count_name = ("groups", "n_groups") if grouped else ("rows", "n_samples")
    if n_units < MIN_ROWS:
        raise ValueError(
            f"Too few {noun}: a certificate needs at least {MIN_ROWS}, got {count_name}={n_units}."
        )
    if min(n_held_out, n_to_fit) < MIN_ROWS // 2:
        raise ValueError(
            f"Too few {noun}: holdout={holdout} leaves {n_to_fit} to fit on and {n_held_out} "
            f"for the bound, and each part needs {MIN_ROWS // 2}. Move holdout towards 0.5."
        )
    return n_held_out
