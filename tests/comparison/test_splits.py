"""The outer and inner folds of `compare`, seen by a model that remembers its rows."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.model_selection import TimeSeriesSplit

from vrmlib import Dirac, compare


class RowRecorder(ClassifierMixin, BaseEstimator):
    def fit(self, X, y, sample_weight=None):
        self.classes_, self.rows_ = np.unique(y), X[:, 0].astype(int)
        return self

    def predict(self, X):
        return np.repeat(self.classes_[0], len(X))


def splits_used(labels, **options):
    """Return each distinct split that is scored, inner or outer, as two arrays of rows."""
    splits = set()

    def record(model, X, y):
        if isinstance(model, RowRecorder):
            splits.add((tuple(model.rows_), tuple(X[:, 0].astype(int))))
        return np.zeros(len(y))

    X = np.arange(len(labels), dtype=float)[:, None]
    compare(RowRecorder(), X, labels, vicinities=[Dirac()], scoring=record, **options)
    return [(np.array(train), np.array(test)) for train, test in splits]


@settings(max_examples=25)
@given(st.lists(st.integers(1, 9), max_size=3), st.integers(2, 6), st.integers(0, 99))
def test_folds_are_disjoint_and_train_on_every_class(small_classes, n_folds, seed):
    counts = [8, 8, *small_classes]
    labels = np.repeat(np.arange(len(counts)), counts)
    rows = list(range(len(labels)))
    splits = splits_used(labels, cv=n_folds, random_state=seed)
    assert not any(set(train) & set(test) for train, test in splits)

    outer = [(train, test) for train, test in splits if sorted([*train, *test]) == rows]
    has_long_tail = counts.count(1) > 1
    tested = sorted(row for _, test in outer for row in test)
    assert len(outer) == n_folds
    assert tested == [row for row in rows if counts[labels[row]] > 1 or has_long_tail]
    assert has_long_tail or all(set(labels[train]) == set(labels) for train, _ in outer)


@pytest.mark.parametrize(("cv", "gap"), [("time", 0), (TimeSeriesSplit(2, gap=3), 3)])
def test_inner_folds_keep_time_order_and_the_gap(cv, gap):
    splits = splits_used(np.arange(60) % 3, cv=cv)
    assert len(splits) > 5
    assert all(train.max() + gap < test.min() for train, test in splits)


def test_in_time_order_a_tested_group_leaves_the_training_rows():
    groups = np.arange(60) // 4
    splits = splits_used(np.arange(60) % 2, cv="time", groups=groups)
    assert all(groups[train].max() < groups[test].min() for train, test in splits)
