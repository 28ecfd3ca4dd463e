import datetime

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.compose import make_column_selector
from sklearn.exceptions import NotFittedError

from vrmlib import Dirac, FunctionVicinity, Gaussian, Mixup, UniformBall

X, y = np.random.default_rng(0).normal(size=(6, 2)), np.arange(6) % 3


@pytest.fixture
def frame():
    return pd.DataFrame(
        {
            "count": [1, 2, 3, 4],
            "town": ["a", "b", "a", None],
            "size": np.float32([0.5, 1.5, 2.5, 3.5]),
            "grade": pd.Categorical([1, 2, 1, 2]),
            "age": pd.array([30, None, 50, 60], dtype="Int64"),
            "member": [True, False, True, True],
        },
        index=[9, 3, 3, 7],
    )


@pytest.mark.parametrize("kind", [Gaussian, UniformBall, Mixup])
@pytest.mark.parametrize(
    "columns",
    [
        ["count", "size", "age"],
        [0, 2, -2],
        [True, False] * 3,
        make_column_selector(dtype_include="number"),
    ],
)
def test_frames_keep_names_and_types_and_integers_are_promoted(frame, kind, columns):
    draws = kind(1.0, columns=columns).fit(frame).sample(frame, None, 5, 0)
    kept = ["town", "grade", "member"]
    expected = frame.iloc[draws.origin].reset_index(drop=True)
    pd.testing.assert_frame_equal(draws.X[kept], expected[kept])
    assert list(draws.X) == list(frame)
    assert (draws.X["count"].dtype, draws.X["size"].dtype) == (np.float64, np.float32)
    assert (draws.X["count"] % 1 != 0).any()


def test_categorical_and_binary_columns_are_fixed_by_default(frame):
    assert Gaussian().fit(frame.drop(columns="town")).columns_.tolist() == [0, 1, 3]


def test_function_may_return_an_array_for_a_frame():
    rows = pd.DataFrame(X, columns=["a", "b"])
    draws = FunctionVicinity(lambda X, rng: -X.to_numpy()).fit(rows).sample(rows, None, 1)
    pd.testing.assert_frame_equal(draws.X, -rows)


def test_x_std_columns_are_matched_by_name():
    rows = pd.DataFrame(np.zeros((2, 2)), columns=["a", "b"], index=["p", "q"])
    errors = pd.DataFrame({"b": [0.0, 1.0], "a": [0.0, 0.0]}, index=["p", "q"])
    moved = Dirac().fit(rows).sample(rows, None, 1, 0, x_std=errors).X != 0
    assert moved.to_numpy().tolist() == [[False, False], [False, True]]


@pytest.mark.parametrize(
    ("vicinity", "rows", "message"),
    [
        (Gaussian(-1), X, "sigma must be 0 or greater"),
        (Gaussian(np.nan), X, "sigma must be a finite number"),
        (UniformBall(-1), X, "radius must be 0 or greater"),
        (Mixup(-1), X, "alpha must be 0 or greater"),
        (Gaussian(relative_to="sd"), X, "relative_to must be one of"),
        (Gaussian(n_neighbors=0), X, "n_neighbors"),
        (Gaussian(columns=[2]), X, "has 2 columns"),
        (Gaussian(columns=["a"]), X, "Pass a DataFrame"),
        (Gaussian(columns=["c"]), pd.DataFrame(X, columns=["a", "b"]), "no column 'c'"),
        (Gaussian(columns=[]), X, "No column is left"),
        (Mixup(), pd.DataFrame({"town": list("abcdef")}), r"\['town'\].*text.*`columns`"),
        (Gaussian(), np.array([[1.0, "a"]] * 6, dtype=object), r"\[1\].*text"),
        (Gaussian(), X[:5], "inconsistent numbers of samples: 5 and 6"),
        (Gaussian(), X[:, 0], "Reshape"),
        (Gaussian(), X * np.inf, "infinity"),
        (Gaussian(), sparse.csr_array(X), "sparse.*Use Dropout or Mixup"),
        (UniformBall(), sparse.csr_array(X), "sparse.*Use Dropout or Mixup"),
        (FunctionVicinity(lambda X, rng: X[:1]), X, "one transformed row for each"),
    ],
)
def test_bad_input_names_its_cause(vicinity, rows, message):
    with pytest.raises(ValueError, match=message):
        vicinity.fit(rows, y).sample(rows, y)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_draws": 0}, "n_draws must be an integer"),
        ({"n_draws": 10**12}, "GB of memory.*Lower n_draws"),
        ({"sample_weight": -np.ones(6)}, "not negative"),
        ({"x_std": np.ones(2)}, "x_std has shape"),
        ({"x_std": -np.ones((6, 2))}, "x_std must be finite and not negative"),
    ],
)
def test_bad_options_name_their_cause(options, message):
    with pytest.raises(ValueError, match=message):
        Gaussian().fit(X, y).sample(X, y, **options)


def test_sampling_needs_a_fit_on_as_many_features():
    with pytest.raises(NotFittedError):
        Gaussian().sample(X)
    with pytest.raises(ValueError, match="expecting 2 features"):
        Gaussian().fit(X).sample(X[:, :1])


def test_x_std_in_another_row_order_raises():
    rows = pd.DataFrame(np.zeros((2, 1)), index=[1, 0])
    with pytest.raises(ValueError, match=r"x_std.loc\[X.index\]"):
        Dirac().fit(rows, x_std=pd.DataFrame([[1.0], [0.0]]))


def test_missing_cells_of_any_container_stay_missing_and_need_no_error():
    rows = pd.DataFrame({"a": pd.array([1, None], dtype="Int64"), "b": [1.0, 2.0]})
    for table in (rows, rows.astype(object), rows.to_numpy()):
        draws = Gaussian().fit(table).sample(table, None, 1, 0, x_std=table)
        assert np.asarray(pd.isna(draws.X)).tolist() == [[False, False], [True, False]]


def test_lists_may_mix_numbers_and_text():
    rows = [[1.0, "a"], [2.0, "b"]]
    draws = Gaussian(1e-9, columns=[0]).fit(rows).sample(rows, None, 1, 0)
    assert draws.X.tolist() == [[pytest.approx(1), "a"], [pytest.approx(2), "b"]]


def test_text_changed_in_place_is_not_truncated():
    def lengthen(texts, rng):
        texts[0] += " indeed"
        return texts

    assert FunctionVicinity(lengthen).fit(["good"]).sample(["good"], None, 1).X[0] == "good indeed"


def test_column_selector_with_integer_names():
    rows = pd.DataFrame({1: [0.5, 1.5], 2: [0, 1]})
    selector = make_column_selector(dtype_include=float)
    assert Gaussian(columns=selector).fit(rows).columns_.tolist() == [0]


def test_object_column_of_dates_raises():
    with pytest.raises(ValueError, match=r"Cannot perturb columns \['day'\]"):
        Gaussian().fit(pd.DataFrame({"day": [datetime.date(2020, 1, 1)]}))


def test_mixing_exact_rows_adds_no_noise():
    mixup = Mixup().fit([[1.0], [1.0]], None, [1e-30, 1], x_std=[[1.0], [0.0]])
    assert mixup.sample([[1.0]], None, 2, 0).X.tolist() == [[1.0], [1.0]]
