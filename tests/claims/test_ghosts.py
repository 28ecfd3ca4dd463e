import math
from itertools import combinations, product

import numpy as np
import pytest

from vrmlib.claims import _ghosts, check
from vrmlib.claims.examples import ball_at_every_point, simulate_events, two_balls
from vrmlib.ghosts import cdf_distance, match


def test_both_counterexamples_to_theorem_4_diverge():
    evidence = check("theorem-4").evidence
    assert _ghosts.diverges(evidence["log10_c_with_labels"])
    assert _ghosts.diverges(evidence["log10_c_with_bounded_density"])
    differ = 1 - math.comb(2000, 1000) / 4**1000
    expected = math.log10(differ * math.exp(1000 / 64))
    assert evidence["log10_c_with_labels"][1] == pytest.approx(expected)


def test_theorem_4_passes_on_a_line_with_c_equal_to_2():
    constants = check("theorem-4").evidence["log10_c_on_a_line"]
    assert not _ghosts.diverges(constants)
    assert max(constants) <= math.log10(2)


@pytest.mark.parametrize("radius", [0.05, 0.1, 0.25])
def test_the_repaired_inequalities_for_e2_pass(radius):
    rng = np.random.default_rng(0)
    e2, largest = simulate_events(ball_at_every_point, radius, 100, 150, rng)
    assert not _ghosts.is_outside_limits(e2, largest, near=radius, far=2 * radius)


@pytest.mark.parametrize(("cover", "radius"), [(two_balls, 0.25), (ball_at_every_point, 0.1)])
def test_each_cover_alone_refutes_the_equation_for_e2(cover, radius):
    e2, largest = simulate_events(cover, radius, 100, 150, np.random.default_rng(0))
    assert _ghosts.is_outside_limits(e2, largest, near=radius, far=radius)


def test_the_mean_distance_does_decay_exponentially():
    rates = check("ghost-distance").evidence["decay_rate_of_mean_distance"]
    assert not _ghosts.vanishes(rates)
    # Chernoff's exponent: 2N fair coins come up heads 5/8 of the time.
    assert rates[-1] == pytest.approx(2 * (5 * np.log(5 / 4) + 3 * np.log(3 / 4)) / 8, rel=0.02)


def largest_distance(points, ghosts):
    return cdf_distance(points, ghosts[match(points, ghosts).permutation], points).max()


@pytest.mark.parametrize("n_samples", [1, 3, 5])
def test_tail_on_a_line_against_every_interleaving(n_samples):
    pooled = np.arange(2 * n_samples)
    largest = np.array(
        [
            largest_distance(np.array(points), np.delete(pooled, points))
            for points in combinations(pooled, n_samples)
        ]
    )
    for xi in (0.1, 0.2, 0.5, 0.7, 0.9):
        tail = np.exp(_ghosts.log_far_pair_on_a_line(n_samples, xi))
        assert tail == pytest.approx(np.mean(largest > xi))


def test_label_probabilities_against_every_labelling():
    labellings = np.reshape(list(product([0, 1], repeat=10)), (-1, 2, 5))
    crossing = np.array([match(*labels).cost / 5 for labels in labellings])
    largest = np.array([largest_distance(*labels) for labels in labellings])
    assert np.exp(_ghosts.log_equal_counts(5)) == pytest.approx(np.mean(crossing == 0))
    assert np.exp(_ghosts.log_equal_counts(5)) == pytest.approx(crossing.mean())
    assert np.exp(_ghosts.log_many_pairs_cross(5, 0.4)) == pytest.approx(np.mean(crossing > 0.4))
    assert np.exp(_ghosts.log_far_pair_with_labels(5, 0.4)) == pytest.approx(np.mean(largest > 0.4))


def test_cell_probability_against_every_choice_of_cells():
    cells = np.reshape(list(product(range(3), repeat=10)), (-1, 2, 5))
    counts = (cells[..., None] == np.arange(3)).sum(axis=2)
    forced = (counts[:, 0, 0] != counts[:, 1, 0]) & (counts[:, 0, 1:].min(axis=1) / 5 > 0.25)
    assert np.exp(_ghosts.log_far_pair_with_cells(5, 0.25)) == pytest.approx(forced.mean())
    rng = np.random.default_rng(0)
    corners = np.array([[0, 0], [1, 2], [2, 1]])
    for chosen in rng.choice(cells[forced], 100):
        assert largest_distance(*(corners[chosen] + rng.random((2, 5, 2)))) > 0.25
