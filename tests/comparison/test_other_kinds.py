"""A returned model answers rightly, or stops, on columns that were read in another way."""

import numpy as np
import pandas as pd
import pytest

from vrmlib import compare, guarantees

y = np.tile(["yes", "no", "no"], 30)
SIZES = np.random.default_rng(0).normal(size=90)


def rows(labels, dtype=None):
    return pd.DataFrame({"size": SIZES, "area": pd.Series(labels * 30, dtype=dtype)})


def from_compare(X):
    options = {"vicinities": ["gaussian"], "cv": 2, "quick": True, "random_state": 0}
    return compare("linear", X, y, **options).best_estimator


def from_guarantees(X):
    return guarantees("linear", X, y, widths=[0.1], random_state=0).models[0.1]


each_source = pytest.mark.parametrize("fit", [from_compare, from_guarantees])


@each_source
@pytest.mark.parametrize(
    ("old", "new"),
    [
        (["00412", "01000", "02139"], [412, 1000, 2139]),
        (["3.10", "3.1", "3.2"], [3.1, 3.1, 3.2]),
        (["true", "false", "false"], [True, False, False]),
        (["a", "b", "c"], [0, 1, 2]),
        ([0, 1, 2], ["a", "b", "c"]),
        ([True, False, False], [1, 0, 0]),
        (["None", "some", "all"], [None, "some", "all"]),
        (["(none)", "x", "x"], [None, "x", "x"]),
        ([None, "some", "all"], ["?", "some", "all"]),
    ],
)
def test_another_kind_stops_the_model(fit, old, new):
    model = fit(rows(old, "category"))
    for X in (rows(new), rows(new)[:1]):
        with pytest.raises(ValueError, match=r"Column 'area'.*schema\.read"):
            model.predict(X)


@each_source
@pytest.mark.parametrize(
    ("old", "new"),
    [
        (["1", "2", "3"], [1, 2, 3]),
        (["1", "2", None], [1.0, 2.0, np.nan]),
        ([1.0, 2.0, 3.0], [1, 2, 3]),
        (["True", "False", "False"], [True, False, False]),
        (["a", "b", "c"], [" a", " b", " c"]),
    ],
)
def test_the_same_labels_in_another_type_get_the_same_answers(fit, old, new):
    model = fit(rows(old, "category"))
    np.testing.assert_array_equal(model.predict(rows(new)), y)
    np.testing.assert_array_equal(model.predict(rows(new)[["area", "size"]]), y)


@each_source
def test_a_new_category_or_a_gap_is_no_other_kind(fit):
    model = fit(rows(["a", "b", "c"], "category"))
    assert model.predict(rows(["a", "new", None]))[0] == "yes"
    assert model.predict(rows([np.nan] * 3)).shape == y.shape


@each_source
def test_words_among_numbers_stop_the_model(fit):
    X = rows(["a", "b", "c"], "category")
    with pytest.raises(ValueError, match="12 kg"):
        fit(X).predict(X.assign(size="12 kg"))


@each_source
@pytest.mark.parametrize(
    "new",
    [
        rows([None, "some", "all"], "category"),
        rows(["0", "1", "2"]),
        rows([0, 1, 2]).assign(area=["all"] + [0] * 89),
    ],
    ids=["a gap for None", "codes as text", "mostly codes"],
)
def test_neither_a_category_dtype_nor_one_word_hides_another_kind(fit, new):
    with pytest.raises(ValueError, match="Column 'area'"):
        fit(rows(["None", "some", "all"], "category")).predict(new)


def test_a_real_gap_passes_where_the_categories_are_those_of_training():
    X = rows(["None", "some", "all"], "category")
    assert from_compare(X).predict(rows([None, "some", "all"], X["area"].dtype))[1] == "no"
