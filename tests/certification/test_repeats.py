"""The test for copied rows, on which every certificate relies."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import load_iris

from vrmlib._input.repeats import count_repeats, find_copies

rng = np.random.default_rng(0)
ORIGINALS, COINS = rng.normal(size=(100, 80)), rng.integers(2, size=100)
groups = np.repeat(np.arange(100), 5)
X, y = ORIGINALS[groups], COINS[groups]


@pytest.mark.parametrize(
    "data",
    [
        X.tolist(),
        X.reshape(500, 8, 10),
        X[:, :1],
        np.where(X > 1, np.nan, X),
        X > 0,
        sparse.coo_array(X.clip(0)),
        pd.DataFrame({"a": X[:, 0], "b": np.where(X[:, 1] > 0, "up", None)}),
        [f"review {i}" for i in groups],
        [{"word": i} for i in groups],
        [list(range(i + 1)) for i in groups],
    ],
    ids=lambda data: type(data).__name__,
)
def test_repeats_are_counted_in_any_container(data):
    assert find_copies(data, y).tolist() == groups.tolist()


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, lambda rows: rows[:, :1]])
def test_oversampled_class_is_found(form):
    rng = np.random.default_rng(0)
    rows = np.append(np.arange(400), rng.integers(40, size=320))
    assert count_repeats(find_copies(form(rng.normal(size=(400, 3))[rows]), rows < 40)) == 320


def test_discrete_table_stacked_twice_is_found():
    data = np.random.default_rng(0).integers(2, size=(500, 7))
    assert find_copies(data[:, 1:], data[:, 0]) is None
    twice = np.vstack([data, data])
    assert find_copies(twice[:, 1:], twice[:, 0]) is not None


def test_one_hot_columns_and_rounded_numbers_coincide_by_chance():
    rng = np.random.default_rng(0)
    levels, labels = rng.integers(6, size=(2, 1000)), rng.integers(2, size=1000)
    assert (
        find_copies(np.column_stack([*np.eye(6)[levels], rng.integers(9, size=1000)]), labels)
        is None
    )
    assert find_copies(rng.normal(size=(1000, 1)).round(2), labels) is None


@pytest.mark.parametrize("n_columns", [1, 4, 8, 12])
def test_discrete_rows_that_coincide_by_chance_pass(n_columns):
    data = np.random.default_rng(0).integers(2, size=(1000, n_columns + 1))
    assert find_copies(data[:, 1:], data[:, 0]) is None


def test_only_many_duplicates_count_as_copies():
    assert find_copies(*load_iris(return_X_y=True)) is None
    rows = np.arange(1100) % 1000
    assert find_copies(np.random.default_rng(0).normal(size=(1000, 2))[rows], rows % 2) is not None
