from fractions import Fraction
from itertools import permutations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.optimize import linprog

from vrmlib.complexity import (
    HalfPlanes,
    Intervals,
    Stumps,
    Thresholds,
    covering_number,
    rademacher_complexity,
)

CLASSES = [Thresholds(), Intervals(), Stumps(3), HalfPlanes()]


def tied_points(n_points, n_features):
    return arrays(float, (n_points, n_features), elements=st.integers(0, 3), fill=st.nothing())


def as_set(rows):
    return {tuple(map(int, row)) for row in rows}


def exact_half_planes(X):
    """Nudge the line through each two points in every way, in rational arithmetic."""
    points, found = [tuple(map(Fraction, row)) for row in X.tolist()], set()
    for (ax, ay), (bx, by) in permutations(set(points), 2):
        side = [(bx - ax) * (y - ay) - (by - ay) * (x - ax) for x, y in points]
        along = [(bx - ax) * (x - ax) + (by - ay) * (y - ay) for x, y in points]
        for sign in (1, -1):
            found.add(tuple((s, sign * t) > (0, 0) for s, t in zip(side, along, strict=True)))
    return as_set([*found, [0] * len(X), [1] * len(X)])


@given(tied_points(6, 3))
def test_axis_classes_list_each_labelling_once(X):
    cuts, x = np.arange(-0.5, 4), X[:, 0]
    sides = [s * (feature - t) > 0 for feature in X.T for t in cuts for s in (1, -1)]
    for listed, expected in [
        (Thresholds().loss_matrix(x), [x > t for t in cuts]),
        (Intervals().loss_matrix(x), [(s < x) & (x <= t) for s in cuts for t in cuts]),
        (Stumps(3).loss_matrix(X), sides),
    ]:
        assert as_set(listed) == as_set(expected)
        assert len(listed) == len(as_set(expected))


@settings(max_examples=60)
@given(tied_points(8, 2), st.sampled_from([1, 0.1, 1e-300, 1e300]), st.sampled_from([1, -1 / 3]))
def test_half_planes_are_exact_on_tied_collinear_and_nearly_collinear_points(X, unit, stretch):
    X = X * unit * [1, stretch]
    listed, expected = HalfPlanes().loss_matrix(X), exact_half_planes(X)
    assert as_set(listed) == expected
    assert len(listed) == len(expected)


def test_half_planes_are_the_labellings_that_a_linear_programme_separates():
    X = np.array([[0, 0], [1, 1], [2, 2], [0, 2], [2, 0], [1, 1]])

    def is_separable(labels):
        rows = (1 - 2 * np.array(labels))[:, None] * np.c_[X, np.ones(len(X))]
        return linprog(np.zeros(3), rows, -np.ones(len(X)), bounds=(None, None)).success

    expected = set(filter(is_separable, product([0, 1], repeat=len(X))))
    assert as_set(HalfPlanes().loss_matrix(X)) == expected


@pytest.mark.parametrize("family", CLASSES, ids=repr)
@settings(max_examples=40)
@given(data=st.data())
def test_suprema_equal_the_maximum_over_the_loss_matrix(family, data):
    n = data.draw(st.integers(1, 9))
    X = data.draw(tied_points(n, family.n_features))
    rng = np.random.default_rng(data.draw(st.integers(0, 99)))
    y, weights = rng.choice([-1, 1], n), rng.normal(size=(5, n))
    losses = family.loss_matrix(X, y)
    np.testing.assert_array_equal(losses, family.loss_matrix(X) != (y > 0))
    expected = (losses @ weights.T).max(axis=0)
    np.testing.assert_allclose(family.supremum(X, y, weights), expected, atol=1e-12)
    assert family.supremum(X, y > 0, weights[0]) == pytest.approx(expected[0])


@pytest.mark.parametrize("family", CLASSES, ids=repr)
@pytest.mark.parametrize("n", [1, 2, 3, 25])
def test_points_in_general_position_reach_the_shatter_coefficient(family, n):
    count = len(family.loss_matrix(np.random.default_rng(n).normal(size=(n, family.n_features))))
    if isinstance(family, Stumps):
        assert count <= family.shatter_coefficient(n) <= 2**n
    else:
        assert count == family.shatter_coefficient(n)


def test_log_shatter_coefficient_does_not_overflow():
    assert HalfPlanes().log_shatter_coefficient(10**200) == pytest.approx(400 * np.log(10))
    assert Stumps(5).log_shatter_coefficient(10**400) == pytest.approx(401 * np.log(10))


@pytest.mark.parametrize("family", CLASSES, ids=repr)
@pytest.mark.parametrize("radius", [0.05, 0.3, 1])
def test_covering_bounds_exceed_a_measured_cover(family, radius):
    losses = family.loss_matrix(np.random.default_rng(0).normal(size=(25, family.n_features)))
    assert np.log(covering_number(losses, radius).upper) <= family.log_covering_bound(radius)


@pytest.mark.parametrize("family", CLASSES, ids=repr)
def test_class_and_its_centred_matrix_have_the_same_rademacher_average(family):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(20, family.n_features)), rng.integers(2, size=20)
    direct = family.rademacher_complexity(X, y, n_draws=30, random_state=1)
    listed = rademacher_complexity(family.loss_matrix(X, y) - 0.5, n_draws=30, random_state=1)
    assert (direct.value, direct.stderr) == pytest.approx((listed.value, listed.stderr))


def test_rademacher_average_of_thresholds_on_three_points_is_a_third():
    average = Thresholds().rademacher_complexity([1, 2, 3], n_draws=8)
    assert (average.value, average.stderr) == pytest.approx((1 / 3, 0))


def test_standard_error_matches_the_scatter_about_the_exact_value():
    losses = np.random.default_rng(0).random((6, 10))
    exact = rademacher_complexity(losses, n_draws=1024).value
    runs = [rademacher_complexity(losses, n_draws=100, random_state=seed) for seed in range(300)]
    scores = np.array([(run.value - exact) / run.stderr for run in runs])
    assert scores.mean() == pytest.approx(0, abs=0.25)
    assert scores.std() == pytest.approx(1, abs=0.2)
    assert np.isnan(rademacher_complexity(losses, n_draws=1, random_state=0).stderr)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: HalfPlanes().loss_matrix([1, 2]), "2 column"),
        (lambda: Thresholds().loss_matrix([1, np.nan]), "NaN"),
        (lambda: Thresholds().loss_matrix([1, 2], [1, 2]), "-1 and 1"),
        (lambda: Thresholds().loss_matrix([1, 2], ["a", "b"]), "-1 and 1"),
        (lambda: Thresholds().loss_matrix([1, 2], [1]), "2 labels"),
        (lambda: Thresholds().supremum([1, 2], None, [1]), "weights"),
        (lambda: Intervals().loss_matrix(np.arange(2000)), "too large"),
        (lambda: HalfPlanes().rademacher_complexity(np.arange(40_002).reshape(-1, 2)), "20,000"),
        (lambda: Stumps(0), "n_features"),
        (lambda: rademacher_complexity([[0]], n_draws=0), "n_draws"),
    ],
)
def test_bad_input_raises(call, message):
    with pytest.raises(ValueError, match=message):
        call()
