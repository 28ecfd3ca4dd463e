import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.stats import norm

from vrmlib.ghosts import cdf_distance, cover_events, match

SAMPLES = arrays(
    float,
    st.tuples(st.just(3), st.integers(1, 12), st.integers(1, 3)),
    elements=st.integers(-4, 4).map(float),
    fill=st.nothing(),
)


def by_definition(first, second, sample):
    return np.linalg.norm((sample <= first).mean(axis=0) - (sample <= second).mean(axis=0))


@given(SAMPLES)
def test_empirical_distance_follows_equation_15(samples):
    first, second, sample = samples
    expected = [by_definition(a, b, sample) for a, b in zip(first, second, strict=True)]
    np.testing.assert_allclose(cdf_distance(first, second, sample), expected, atol=1e-15)


@given(SAMPLES)
def test_stretching_an_axis_changes_nothing(samples):
    np.testing.assert_array_equal(cdf_distance(*samples), cdf_distance(*np.exp(samples)))


def test_empirical_distance_tends_to_the_true_one():
    rng = np.random.default_rng(0)
    first, second = rng.normal(size=(2, 50, 2))
    true = cdf_distance(first, second, norm.cdf)
    assert cdf_distance([[0, 0]], [[40, -40]], norm.cdf) == pytest.approx(np.sqrt(0.5))
    empirical = cdf_distance(first, second, rng.normal(size=(100_000, 2)))
    np.testing.assert_allclose(empirical, true, atol=0.01)


@given(SAMPLES, st.sampled_from([0.11, 0.29, 0.61]))
def test_events_follow_their_definition(samples, radius):
    points, ghosts, _ = samples
    events = cover_events(points, ghosts, radius)
    pairs = list(zip(points, ghosts[match(points, ghosts).permutation], strict=True))
    reach = np.array(
        [[[by_definition(z, c, points) for c in events.centers] for z in pair] for pair in pairs]
    )
    assert reach.min(axis=2).max() <= radius
    split = reach.max(axis=1).min(axis=1) > radius
    np.testing.assert_array_equal(events.split, split)
    assert (events.e1, events.e2) == (not split.any(), split.any())
    assert events.largest_distance == pytest.approx(max(by_definition(*p, points) for p in pairs))


@given(SAMPLES, st.sampled_from([0.11, 0.29, 0.61]))
def test_e2_lies_between_the_events_at_r_and_2r_for_the_richest_cover(samples, radius):
    points, ghosts, _ = samples
    events = cover_events(points, ghosts, radius, centers=np.concatenate([points, ghosts]))
    assert (events.largest_distance > 2 * radius) <= events.e2 <= (events.largest_distance > radius)


def test_balls_are_closed():
    points = np.arange(10.0)
    assert cover_events(points, points, 0.3, centers=[2, 6]).e1


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: cdf_distance([[1, 2]], [[3, 4]], [1, 2]), "reference has 1 dimensions"),
        (lambda: cdf_distance([1], [3], lambda z: z), r"numbers in \[0, 1\]"),
        (lambda: cdf_distance([[1, 2]], [[3, 4]], lambda z: [0.5]), "marginal CDF"),
        (lambda: cover_events([1, 2], [1, 2], 0), "radius must be greater"),
        (lambda: cover_events([1, 2], [1, 2], 0.1, centers=[1]), "leave 2 points uncovered"),
    ],
)
def test_bad_input_raises(call, message):
    with pytest.raises(ValueError, match=message):
        call()
