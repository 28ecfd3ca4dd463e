"""The blind split into rows to choose on and rows of the bound, which every certificate needs."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from vrmlib._checks import FloatArray, IntArray, check_flag, check_probability
from vrmlib._input.repeats import refuse_copies
from vrmlib._input.rows import check_groups

# Half of these is the fewest rows on which a faultless classifier beats a coin at delta = 0.05.
MIN_ROWS = 10


@dataclass(frozen=True, eq=False)
class Split:
    """The two parts. ``units`` numbers the independent draws, rows or groups, within ``rows``.

    ``grouped`` says that some group has several rows, and only words the statement. ``averages``
    says that a unit's loss may be a mean, and picks the inequality, so ``rows`` have no say in it.
    """

    fit_rows: IntArray
    rows: IntArray
    units: IntArray
    grouped: bool
    averages: bool

    @property
    def n(self) -> int:
        """The sample size of the bound."""
        return int(self.units.max()) + 1

    @property
    def shares(self) -> FloatArray:
        """Weights of ``rows`` that sum to 1, and give each unit the same total."""
        return 1 / (self.n * np.bincount(self.units)[self.units])

    def unit_means(self, values: Any) -> FloatArray:
        """Average one value for each of ``rows`` within each unit."""
        return np.bincount(self.units, values) / np.bincount(self.units)

    def __str__(self) -> str:
        return f"{self.n:,} {'groups' if self.grouped else 'rows'}"


def check_no_missing_labels(y: Any) -> None:
    """Raise unless every row has a label."""
    if y is not None and (n_missing := np.count_nonzero(pd.isna(y))):
        raise ValueError(f"y has {n_missing} missing labels. Drop those rows first.")


def split_rows(
    X: Any, y: Any, groups: Any, holdout: float, rng: np.random.Generator, *, independent: bool
) -> Split:
    """Split the rows, or whole groups, at random.

    The split is blind to the data. A stratified one would make the two parts dependent.
    """
    codes = _units(X, y, groups, independent)
    n_units = int(codes.max(initial=-1)) + 1
    grouped = n_units < len(y)
    n_held = _count_held(n_units, holdout, grouped)
    order = rng.permutation(n_units)
    rank = np.argsort(order)[codes]
    rows = np.flatnonzero(rank < n_held)
    fit_rows = np.argsort(rank, kind="stable")[len(rows) :]
    averages = len(fit_rows) > n_units - n_held
    if grouped and not averages:
        # A stream of its own, or the held-out groups' sizes would shift the model's seed.
        rows = one_row_of_each(rows, codes[rows], np.random.default_rng(order[:n_held]))
    return Split(fit_rows, rows, pd.factorize(codes[rows])[0], grouped, averages)


def hold_out_all(X: Any, y: Any, groups: Any, *, independent: bool) -> Split:
    """Give every row to the bound, for a model that has seen none of them."""
    codes, rows = _units(X, y, groups, independent), np.arange(len(y))
    if not len(rows):
        raise ValueError("A certificate needs rows, and X has none.")
    return Split(rows[:0], rows, codes, grouped=groups is not None, averages=groups is not None)


def one_row_of_each(rows: IntArray, units: IntArray, rng: np.random.Generator) -> IntArray:
    """Return a random row of each unit. Its expected loss is the unit's mean loss."""
    shuffled = rng.permutation(len(rows))
    _, first_of_unit = np.unique(units[shuffled], return_index=True)
    return np.sort(rows[shuffled[first_of_unit]])


def _units(X: Any, y: Any, groups: Any, independent: bool) -> IntArray:
    """Number the independent draws, or raise if it is not clear what they are."""
    check_no_missing_labels(y)
    check_flag("independent", independent)
    if groups is not None:
        return check_groups(groups, len(y))
    if not independent and len(y):
        remedy = "drop them (--drop-duplicates) or give each subject a label in groups (--groups)"
        refuse_copies(X, y, remedy)
    return np.arange(len(y))


def _count_held(n_units: int, holdout: float, grouped: bool) -> int:
    n_held = int(np.ceil(check_probability("holdout", holdout) * n_units - 1e-9))
    units, count = ("groups", "n_groups") if grouped else ("rows", "n_samples")
    if n_units < MIN_ROWS:
        raise ValueError(
            f"Too few {units}: a certificate needs at least {MIN_ROWS}, got {count}={n_units}."
        )
    if min(n_held, n_units - n_held) < MIN_ROWS // 2:
        raise ValueError(
            f"Too few {units}: holdout={holdout} leaves {n_units - n_held} to fit on and {n_held} "
            f"for the bound, and each part needs {MIN_ROWS // 2}. Move holdout towards 0.5."
        )
    return n_held
