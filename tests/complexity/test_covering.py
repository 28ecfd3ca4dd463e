from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.spatial.distance import cdist

from vrmlib.complexity import (
    HalfPlanes,
    _covering,
    _matrices,
    covering_number,
    difference_class,
    l1_distances,
)

small_classes = arrays(np.int64, (8, 5), elements=st.integers(0, 3), fill=st.nothing())


def smallest_cover(losses, total):
    """Try every set of centres, in whole numbers."""
    near = np.abs(losses[:, None] - losses).sum(axis=2) <= total
    for size in range(1, len(losses) + 1):
        if any(near[list(c)].any(axis=0).all() for c in combinations(range(len(losses)), size)):
            return size


def assert_covers(losses, cover, radius):
    nearest = cdist(losses, losses[cover.centers], "cityblock").min(axis=1) / losses.shape[1]
    assert nearest.max() <= radius + 1e-9
    assert len(cover.centers) == cover.upper


@given(small_classes, st.integers(0, 10), st.sampled_from([1, 0.1, 1e-20, 1e15 / 3]))
def test_agrees_with_brute_force_at_every_scale_with_distances_on_the_radius(losses, total, unit):
    cover = covering_number(losses * unit, total / 5 * unit)
    assert cover.lower == cover.upper == smallest_cover(losses, total)
    assert_covers(losses, cover, total / 5)


@pytest.mark.parametrize(("n", "steps"), [(10, 1), (100, 5), (100, 29), (49, 1), (1500, 20)])
def test_thresholds_have_the_closed_form(n, steps):
    cover = covering_number(np.tri(n + 1, n, -1), steps / n)
    assert cover.lower == cover.upper == np.ceil((n + 1) / (2 * steps + 1))


def test_radius_tolerance_covers_only_rounding():
    assert covering_number([[1000.1], [1000.2]], 0.1).upper == 1
    assert covering_number([[0.1 + 0.2], [0.3]], 0).upper == 1
    assert covering_number([[0.0], [0.1 + 1e-10]], 0.1).lower == 2


def test_copies_do_not_count_towards_the_limit_and_centres_index_the_input():
    losses = np.repeat([[0.0], [0.5], [1.0]], 10_000, axis=0)
    assert covering_number(losses, 0.5).centers.tolist() == [10_000]


@given(small_classes, st.lists(st.integers(0, 3), min_size=5, max_size=5).filter(any))
def test_weights_act_as_repeated_points(losses, counts):
    repeated = covering_number(np.repeat(losses, counts, axis=1), 0.75)
    assert covering_number(losses, 0.75, weights=counts).upper == repeated.upper


@pytest.mark.parametrize("radius", [0.1, 0.2, 0.3])
def test_bracket_holds_the_exact_answer(radius, monkeypatch):
    losses = HalfPlanes().loss_matrix(np.random.default_rng(0).normal(size=(9, 2)))
    exact = covering_number(losses, radius)
    monkeypatch.setattr(_covering, "_MAX_EXACT_FUNCTIONS", 0)
    bracket = covering_number(losses, radius)
    assert exact.exact
    assert bracket.lower <= exact.upper <= bracket.upper
    assert_covers(losses, bracket, radius)


def test_bracket_is_valid_at_node_limit(monkeypatch):
    monkeypatch.setattr(_covering, "_NODE_LIMIT", 1)
    cube = np.array(list(product([0, 1], repeat=6)))
    cover = covering_number(cube, 1 / 6)
    # The smallest binary covering code of length 6 and radius 1 has 12 words.
    assert 64 / 7 <= cover.lower <= 12 <= cover.upper
    assert_covers(cube, cover, 1 / 6)


@pytest.mark.parametrize("band", [64, 7, 1])
@pytest.mark.parametrize(("top", "dtype"), [(2, bool), (2, float), (200, np.uint8), (9, float)])
def test_distances_equal_scipys(top, dtype, band, monkeypatch):
    monkeypatch.setattr(_matrices, "_BAND_ROWS", band)
    losses = np.random.default_rng(0).integers(top, size=(31, 70)).astype(dtype)
    expected = cdist(losses.astype(float), losses.astype(float), "cityblock") / 70
    np.testing.assert_array_equal(l1_distances(losses), expected)


@pytest.mark.parametrize("n_points", [1, 64, 65, 1000])
@pytest.mark.parametrize("order", ["C", "F"])
def test_compiled_distances_equal_scipys(n_points, order, monkeypatch):
    monkeypatch.setattr(_matrices, "_MIN_COMPILED_WORK", 0)
    losses = np.random.default_rng(0).random((70, n_points)) < np.linspace(0, 1, 70)[:, None]
    expected = cdist(losses, losses, "hamming")
    np.testing.assert_allclose(l1_distances(np.asarray(losses, order=order)), expected, rtol=1e-14)


def test_pairing_moves_the_differences_but_not_their_mean():
    ghosts, phi = np.random.default_rng(0).random((2, 4, 3))
    paired = difference_class(ghosts, phi, [2, 0, 1])
    np.testing.assert_array_equal(paired[:, 0], ghosts[:, 2] - phi[:, 0])
    np.testing.assert_allclose(paired.mean(axis=1), difference_class(ghosts, phi).mean(axis=1))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: covering_number([0, 1], 0.1), "a row for each function"),
        (lambda: covering_number([[np.nan]], 0.1), "NaN"),
        (lambda: covering_number([["a"]], 0.1), "real numbers"),
        (lambda: covering_number([[0]], -1), "radius"),
        (lambda: covering_number([[0]], 1, weights=[0]), "not all zero"),
        (lambda: covering_number([[0]], 1, weights=[1, 1]), "one entry for each"),
        (lambda: covering_number(np.arange(20_001)[:, None], 1), "At most 20,000"),
        (lambda: difference_class([[0, 1]], [[0]]), "share one shape"),
        (lambda: difference_class([[0, 1]], [[0, 1]], [0, 0]), "each integer"),
    ],
)
def test_bad_input_raises(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()
