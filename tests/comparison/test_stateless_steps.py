"""A step that needs no fit sees each row once a split, and nothing else changes."""

import pickle
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_digits
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from vrmlib import compare
from vrmlib.comparison import _row_memory, _stateless_steps
from vrmlib.comparison._row_memory import RowMemory

IMAGES, LABELS = (each[:60] for each in load_digits(n_class=3, return_X_y=True))
TABLE = np.random.default_rng(0).normal(size=(60, 3)) + LABELS[:, None]
OPTIONS = {"cv": 2, "quick": True, "random_state": 0}
SEEN = Counter()


def features(X, scale=0.1):
    rows = np.asarray(X)
    SEEN.update((scale, row.tobytes()) for row in rows)
    return np.tanh(scale * rows.reshape(len(rows), -1))


def centre(X):
    return X - X.mean(axis=0)


class Features(TransformerMixin, BaseEstimator):
    def fit(self, X, y=None):
        return self

    def transform(self, X):
        return features(X)

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags


def behind(*steps):
    return make_pipeline(*steps, RidgeClassifier())


STEP = FunctionTransformer(features)
TUNED_STEP = {
    "functiontransformer__kw_args": [{"scale": 0.01}, {"scale": 1.0}],
    "ridgeclassifier__alpha": [1, 10],
}
CASES = {
    "flat images": (behind(STEP, StandardScaler()), IMAGES, {"vicinities": ["affine"]}),
    "stack": (behind(STEP), IMAGES.reshape(-1, 8, 8), {"vicinities": ["affine"]}),
    "own class": (behind(Features()), TABLE, {}),
    "in a union": (behind(make_union(STEP, StandardScaler())), TABLE, {}),
    "named columns": (
        behind(make_column_transformer((STEP, ["x0", "x1"]), remainder="passthrough")),
        pd.DataFrame(TABLE).add_prefix("x"),
        {},
    ),
    "tuned step": (behind(STEP), TABLE, {"param_grid": TUNED_STEP}),
}


def assert_same_as_without_memory(result, monkeypatch, model, X, **options):
    monkeypatch.setattr(_stateless_steps, "_needs_memory", lambda part: False)
    expected = compare(model, X, LABELS, **OPTIONS, **options)
    pd.testing.assert_frame_equal(result.table, expected.table)
    pd.testing.assert_frame_equal(result.curves, expected.curves)
    stored = pickle.loads(pickle.dumps(result))  # This fails if a step has kept its subclass.
    for method, fitted in expected.estimators.items():
        np.testing.assert_array_equal(stored.estimators[method].predict(X), fitted.predict(X))


@pytest.mark.parametrize(("model", "X", "options"), CASES.values(), ids=CASES)
def test_each_row_passes_once_a_split_at_most(model, X, options, monkeypatch):
    SEEN.clear()
    result = compare(model, X, LABELS, **OPTIONS, **options)
    assert 0 < max(SEEN.values()) <= len(result.fold_scores)
    assert_same_as_without_memory(result, monkeypatch, model, X, **options)
    assert max(SEEN.values()) > 10


def test_raw_texts_pass_once_a_split_at_most():
    def words(text):
        SEEN[text] += 1
        return text.split()

    SEEN.clear()
    texts = [f"kind{label} number{row} filler{row % 7}" for row, label in enumerate(LABELS)]
    model = behind(HashingVectorizer(analyzer=words, n_features=64))
    compare(model, texts, LABELS, **OPTIONS)
    assert max(SEEN.values()) == 2


def test_a_step_that_reads_the_other_rows_is_not_remembered(monkeypatch):
    model = behind(FunctionTransformer(centre))
    result = compare(model, TABLE, LABELS, **OPTIONS)
    assert_same_as_without_memory(result, monkeypatch, model, TABLE)


def test_workers_give_the_same_result(monkeypatch):
    model = behind(FunctionTransformer(np.sinc))
    result = compare(model, TABLE, LABELS, **OPTIONS, n_jobs=2)
    assert_same_as_without_memory(result, monkeypatch, model, TABLE)


def test_the_users_own_objects_stay_as_they_are(tmp_path):
    step = FunctionTransformer(features).fit(TABLE)
    cached = make_pipeline(step, RidgeClassifier(), memory=str(tmp_path))
    for model in (behind(step), behind(FrozenEstimator(step)), cached):
        compare(model, TABLE, LABELS, vicinities=["mixup"], param_grid={}, **OPTIONS)
        assert type(step) is FunctionTransformer


FORMS = {
    "array": lambda ids: np.column_stack([ids, np.square(ids)]),
    "large integers": lambda ids: 2**60 + np.array(ids)[:, None],
    "frame": lambda ids: pd.DataFrame({"x": ids, "code": ["0" * i + "7" for i in ids]}, index=ids),
    "texts": lambda ids: ["0" * i + "7" for i in ids],
    "series": lambda ids: [np.zeros(i + 1) for i in ids],
    "sparse": lambda ids: sparse.csr_array(np.eye(9)[ids]),
}


@pytest.mark.parametrize("make", FORMS.values(), ids=FORMS)
@given(st.lists(st.lists(st.integers(0, 8), min_size=1, max_size=6), min_size=1, max_size=4))
def test_a_memory_returns_what_the_function_does_and_asks_for_no_row_twice(make, batches):
    n_asked = []

    def unchanged(X):
        n_asked.append(X.shape[0] if sparse.issparse(X) else len(X))
        return X

    memory = RowMemory()
    memory.call(unchanged, make([0]))
    memory.settle()
    n_asked.clear()
    for ids in batches:
        found, expected = memory.call(unchanged, make(ids)), make(ids)
        assert type(found) is type(expected)
        if isinstance(expected, pd.DataFrame):
            pd.testing.assert_frame_equal(found, expected)
        elif sparse.issparse(expected):
            assert (found != expected).nnz == 0
        else:
            np.testing.assert_equal(found, expected)
    assert sum(n_asked) == len({row for ids in batches for row in ids} - {0})


@pytest.mark.parametrize(
    "function",
    [
        lambda X: X.fillna(X.mean()),
        lambda X: X.diff(),
        lambda X: X.dropna(),
        lambda X: pd.get_dummies(X.round().astype(str)),
    ],
    ids=["mean", "difference", "fewer rows", "dummies"],
)
def test_a_function_of_the_whole_batch_is_called_as_usual(function):
    frame = pd.DataFrame({"x": [1.0, 2.0, np.nan, 4.0, 8.0, 9.0]})
    memory = RowMemory()
    memory.call(function, frame)
    memory.settle()
    pd.testing.assert_frame_equal(memory.call(function, frame[1:4]), function(frame[1:4]))


def test_a_full_memory_still_answers_and_a_later_step_cannot_spoil_it(monkeypatch):
    monkeypatch.setattr(_row_memory, "_MAX_VALUES", 10)
    memory = RowMemory()
    memory.call(np.sinc, TABLE[:20])[:] = 0
    memory.settle()
    for _ in range(2):
        np.testing.assert_allclose(memory.call(np.sinc, TABLE), np.sinc(TABLE))
