from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.stats import binom, norm

from vrmlib.complexity import (
    covering_number,
    difference_entropy_number,
    lemma_7_sides,
    lipschitz_constant,
    theorem_6_sides,
    uniform_entropy_number,
)


def matrices(*shape):
    return arrays(float, shape, elements=st.integers(0, 3), fill=st.nothing())


@settings(max_examples=15)
@given(matrices(2, 5, 3), st.sampled_from([0.5, 1.0]))
def test_entropy_numbers_equal_the_maximum_over_all_ordered_samples(values, radius):
    (losses, phi), domain = values, np.array([0, 1, 3])
    samples = [list(sample) for sample in product(range(3), repeat=2)]
    plain = max(covering_number(losses[:, z], radius).upper for z in samples)
    paired = [
        (covering_number(losses[:, g] - phi[:, z], radius).upper, abs(domain[g] - domain[z]).max())
        for g, z in product(samples, repeat=2)
    ]
    found = [
        uniform_entropy_number(losses, radius, 2),
        difference_entropy_number(losses, phi, radius, 2),
        difference_entropy_number(losses, phi, radius, 2, domain=domain, r=0.5),
    ]
    expected = [plain, max(paired)[0], max(count for count, gap in paired if gap <= 1)]
    assert [(number.value, number.exact) for number in found] == [(e, True) for e in expected]


def test_local_search_is_not_exact():
    thresholds = np.tri(13, 12, -1)
    found = uniform_entropy_number(thresholds, 0.3, 12, max_samples=300, random_state=0)
    # Four thresholds can be more than 0.3 apart, and five cannot.
    assert 2 <= found.value <= 4
    assert not found.exact


@given(matrices(2, 4, 2))
def test_lipschitz_constant_is_the_largest_ratio_over_all_pairs(values):
    run, rise = np.abs(values[:, :, None] - values[:, None]).reshape(2, -1)
    ratios = [up / across if across else np.inf for across, up in zip(run, rise, strict=True) if up]
    assert lipschitz_constant(*values) == max(ratios, default=0)


def test_lipschitz_constants_of_known_classes():
    z, scales = np.linspace(-3, 3, 50), np.linspace(-1, 1, 5)[:, None]
    nodes, weights = np.polynomial.hermite_e.hermegauss(30)
    smoothed = np.cos(z[:, None] + nodes) @ weights / weights.sum()
    assert lipschitz_constant(scales * np.cos(z), scales * smoothed) == pytest.approx(np.exp(-0.5))
    assert lipschitz_constant(z > scales, norm.cdf(z - scales)) == np.inf
    assert lipschitz_constant([[0.3], [0.3]], [[0.3], [0.1 + 0.2]]) == 0


@given(matrices(2, 6, 3), st.sampled_from([0, 0.5, 1, 3]), st.sampled_from([0.4, 1, 2]))
def test_pooled_cover_is_a_true_upper_limit(values, lipschitz, radius):
    losses, ghosts = values
    sides = theorem_6_sides(losses, lipschitz * losses, ghosts, radius, lipschitz=lipschitz)
    assert sides.difference.upper <= sides.pooled.lower
    assert (sides.floor is None) == (lipschitz != 0.5)


def test_lemma_7_on_a_coin_matches_the_binomial_law():
    losses = [[0, 0], [0, 20]]
    sides = lemma_7_sides(losses, losses, [0, 1], 0.5, 20, r=0.25, c=3, random_state=0)
    assert sides.mean == pytest.approx(2 - binom.pmf(20, 40, 0.5), abs=4 * sides.stderr)
    assert sides.mean == pytest.approx(1 + sides.split_probability)
    assert sides.printed == pytest.approx(
        {"N^2": 1, "N xi^2": 1 + 6 * np.exp(-2.5), "N r^2": 1 + 6 * np.exp(-0.625)}
    )


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: theorem_6_sides([[0], [1]], [[0], [2]], [[0], [0]], 1, lipschitz=1), ">= 2"),
        (lambda: difference_entropy_number([[0, 1]], [[0, 1]], 0.1, 2, r=1), "domain must"),
        (lambda: difference_entropy_number(*np.zeros((2, 1, 9000)), 0.1, 2), "coarser"),
        (lambda: uniform_entropy_number([[0, 1]], 0.1, 0), "n_points"),
        (lambda: lemma_7_sides([[0]], [[0]], [0], 0.1, 2, r=1, c=0), "c must"),
    ],
)
def test_bad_input_raises(call, message):
    with pytest.raises(ValueError, match=message):
        call()
