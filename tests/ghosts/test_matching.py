import subprocess
import sys
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.optimize import linear_sum_assignment
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist

from vrmlib.ghosts import _auction, _matching, match
from vrmlib.ghosts._auction import bid


def least_cost(points, ghosts):
    distances = cdist(points, ghosts)
    return distances[linear_sum_assignment(distances)].sum()


def assert_optimal(points, ghosts):
    matching = match(points, ghosts)
    assert sorted(matching.permutation) == list(range(len(points)))
    lengths = np.linalg.norm(points - ghosts[matching.permutation], axis=1)
    np.testing.assert_allclose(matching.distances, lengths, rtol=1e-13)
    assert matching.cost == pytest.approx(least_cost(points, ghosts), rel=1e-11, abs=0)


def assert_prices_prove_optimality(points, ghosts):
    permutation, prices = _auction.auction(points, ghosts)
    assert sorted(permutation) == list(range(len(points)))
    values = cdist(points, ghosts) + prices
    own = values[np.arange(len(points)), permutation]
    assert np.max(own - values.min(axis=1)) <= 1e-13 * own.max()


@pytest.fixture(params=["dense", "auction"])
def solver(request, monkeypatch):
    if request.param == "auction":
        monkeypatch.setattr(_matching, "_DENSE_POINTS", 0)
        monkeypatch.setattr(_matching, "_DENSE_POINTS_AT_MOST", 0)


def normal(n_points, n_dimensions=2):
    return np.random.default_rng(0).normal(size=(2, n_points, n_dimensions))


def pairs_of_samples(most_points, elements):
    shapes = st.tuples(st.just(2), st.integers(1, most_points), st.integers(2, 4))
    return arrays(float, shapes, elements=elements)


TIED = st.integers(-2, 2).map(float)
WILD = st.one_of(TIED, st.floats(1e-30, 1e30), st.floats(-1, -1e-3))
SHAPES = {
    "normal": lambda a, b: (a, b),
    "shifted": lambda a, b: (a, b + 1),
    "far apart": lambda a, b: (a, b + 1e6),
    "far from the origin": lambda a, b: (a + 1e12, b + 1e12),
    "rounded": lambda a, b: (a.round(), b.round()),
    "rounded and shifted": lambda a, b: (a.round(), b.round() + 0.5),
    "tied points": lambda a, b: (np.sign(a), b),
    "tied ghosts": lambda a, b: (a, np.sign(b)),
    "one point": lambda a, b: (0 * a, b),
    "one ghost": lambda a, b: (a, 0 * b),
    "heavy tails": lambda a, b: (1 / a, 1 / b),
    "very heavy tails": lambda a, b: (a**-5, b**-5),
    "clusters": lambda a, b: (a + 100 * np.sign(a), b + 100 * np.sign(b)),
    "tiny clusters": lambda a, b: (np.sign(a) + 1e-12 * a, (np.sign(a) + 1e-12 * b)[::-1]),
    "near copies": lambda a, b: (a, (a + 1e-13 * b)[::-1]),
    "collinear": lambda a, b: (a[:, :1] * [1, 2], b[:, :1] * [1, 2]),
    "labelled": lambda a, b: tuple(np.c_[z[:, 0], z[:, 1] > 0] for z in (a, b)),
    "on a sphere": lambda a, b: (1e-9 * a, b / np.linalg.norm(b, axis=1, keepdims=True)),
}


@pytest.mark.parametrize("n_dimensions", [2, 7])
@pytest.mark.parametrize("shape", SHAPES)
def test_cost_matches_scipy(solver, shape, n_dimensions):
    assert_optimal(*SHAPES[shape](*normal(200, n_dimensions)))


@pytest.mark.parametrize("shape", SHAPES)
def test_prices_are_dual_feasible_over_all_pairs(shape):
    assert_prices_prove_optimality(*SHAPES[shape](*normal(600)))


@pytest.mark.parametrize("n_points", [2, 3, 16, 17, 63, 64, 65, 129, 321, 2500])
def test_auction_at_shortlist_and_leaf_sizes(n_points):
    assert_prices_prove_optimality(*normal(n_points, 3))


@given(pairs_of_samples(6, st.one_of(TIED, st.floats(1e-3, 3))), st.integers(1, 4))
def test_cost_is_the_least_over_all_permutations(samples, n_dimensions):
    points, ghosts = samples[:, :, :n_dimensions]
    orders = np.array(list(permutations(range(len(points)))))
    costs = np.linalg.norm(points - ghosts[orders], axis=2).sum(axis=1)
    assert match(points, ghosts).cost == pytest.approx(costs.min(), rel=1e-12)


@settings(max_examples=100)
@given(st.one_of(pairs_of_samples(150, TIED), pairs_of_samples(40, WILD)))
def test_auction_agrees_with_scipy(samples):
    points, ghosts = samples
    permutation, _ = _auction.auction(points, ghosts)
    cost = np.linalg.norm(points - ghosts[permutation], axis=1).sum()
    longest_given = np.linalg.norm(points - ghosts, axis=1).max()
    assert cost == pytest.approx(least_cost(points, ghosts), rel=1e-11, abs=1e-12 * longest_given)


@pytest.mark.parametrize("scale", [1e-300, 1e-170, 1e170, 1e300])
def test_scale_changes_nothing(solver, scale):
    points, ghosts = normal(100)
    plain, scaled = match(points, ghosts), match(scale * points, scale * ghosts)
    np.testing.assert_array_equal(scaled.permutation, plain.permutation)
    assert scaled.cost / scale == pytest.approx(plain.cost, rel=1e-12)


@pytest.mark.parametrize("outlier", [1e9, 1e37, 1e300])
@pytest.mark.parametrize("side", [0, 1])
def test_outlier_leaves_the_other_pairs_optimal(solver, outlier, side):
    samples = normal(150)
    samples[side, 0] = outlier
    points, ghosts = samples
    matching = match(points, ghosts)
    rest = matching.distances < 100
    assert rest.sum() == 149
    expected = least_cost(points[rest], ghosts[matching.permutation[rest]])
    assert matching.distances[rest].sum() == pytest.approx(expected, rel=1e-11)


def test_ties_on_a_line_go_to_the_sorted_order():
    points, ghosts = np.array([2.0, 0.0, 1.0]), np.array([3.0, 2.0, 4.0])
    assert match(points, ghosts).permutation.tolist() == [2, 1, 0]
    padded = match(np.c_[np.ones(3), points], np.c_[np.ones(3), ghosts])
    assert padded.permutation.tolist() == [2, 1, 0]
    assert padded.distances.tolist() == [2, 2, 2]


def test_coincident_points_stay_together():
    matching = match([[0.0, 0.0], [1.0, 1.0]], [[-1.0, -1.0], [-0.0, 0.0]])
    assert matching.permutation.tolist() == [1, 0]


def test_same_input_gives_the_same_matching_and_is_left_alone(solver):
    points, ghosts = samples = np.array(SHAPES["rounded and shifted"](*normal(300)))
    samples.flags.writeable = False
    first = match(*samples).permutation
    again = match(pd.DataFrame(points), np.asfortranarray(ghosts)).permutation
    np.testing.assert_array_equal(first, again)


def test_small_inputs_do_not_import_numba():
    script = (
        "import sys, numpy; from vrmlib.ghosts import match; rng = numpy.random.default_rng(0);"
        "match(*rng.random((2, 1000, 2))); match(*rng.random((2, 50_000)));"
        "match(*rng.integers(3, size=(2, 20_000, 2))); assert 'numba' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_auction_can_be_interrupted(monkeypatch):
    still_waiting = []

    def interrupted_bid(*arguments):
        still_waiting.append(bid(*arguments)[0])
        raise KeyboardInterrupt

    monkeypatch.setattr(_auction, "bid", interrupted_bid)
    with pytest.raises(KeyboardInterrupt):
        match(*normal(5000, 30))
    assert still_waiting[0] > 0


def test_suboptimal_auction_raises(monkeypatch):
    def careless_bid(tree, lots, lists, point_of, waiting, step, length):
        return bid(tree, lots, lists, point_of, waiting, 0.1, length)

    monkeypatch.setattr(_auction, "bid", careless_bid)
    with pytest.raises(RuntimeError, match="proof of optimality"):
        _auction.auction(*normal(100))


@pytest.mark.parametrize(
    ("points", "ghosts", "message"),
    [
        ([1, 2], [1, 2, 3], "same number of points"),
        ([[1, 2]], [[1, 2, 3]], "same number of points"),
        ([], [], "not be empty"),
        (1.0, 2.0, "must have shape"),
        (np.ones((2, 2, 2)), np.ones((2, 2, 2)), "must have shape"),
        ([1, np.nan], [1, 2], "Z contains NaN"),
        ([1, 2], [1, np.inf], "Z_ghost contains NaN or infinity"),
        (["a"], ["b"], "real numbers"),
        ([1j], [2j], "real numbers"),
        ([[1], [1, 2]], [1, 2], "real numbers"),
        (csr_array(np.eye(2)), np.eye(2), "dense array"),
        ([[1e308, 0]], [[-1e308, 1]], "overflow"),
        (*np.broadcast_to(0.0, (2, 2_000_001, 2)), "at most 2,000,000"),
    ],
)
def test_bad_input_raises(points, ghosts, message):
    with pytest.raises(ValueError, match=message):
        match(points, ghosts)
