import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.special import rel_entr

from vrmlib.bounds import held_out_bound, kl_inverse, margin_bound, pac_bayes_bound, robust_bound


@pytest.mark.parametrize(
    ("n_errors", "expected"), [(0, 1 - 0.05**0.01), (5, 0.102253377643), (100, 1.0)]
)
def test_held_out_values(n_errors, expected):
    bound = held_out_bound(n_errors, 100)
    assert bound.value == pytest.approx(expected, abs=1e-11)
    assert bound.vacuous == (n_errors == 100)


@given(st.integers(1, 5000), st.floats(0, 0.999), st.floats(1e-9, 0.9))
def test_held_out_inverts_the_binomial_tail(n, share, delta):
    j = int(share * n)
    limit = held_out_bound(j, n, delta=delta).value
    assert stats.binom.cdf(j, n, limit) == pytest.approx(delta, rel=1e-3)


def test_held_out_coverage_is_exact():
    counts = np.arange(101)
    limits = np.array([held_out_bound(j, 100).value for j in counts])
    misses = [stats.binom.pmf(counts[limits < p], 100, p).sum() for p in limits[:-1] + 1e-10]
    assert 0.0499 < max(misses) <= 0.05


def test_inverse_of_kl():
    assert kl_inverse(0.1, 0.05) == pytest.approx(0.220078601107, abs=1e-11)
    assert kl_inverse(0.0, 0.05) == pytest.approx(1 - math.exp(-0.05))
    assert kl_inverse(1.0, 0.05) == kl_inverse(0.5, 100.0) == 1.0


@given(st.floats(0, 0.7), st.floats(0, 20), st.integers(50, 10**7), st.integers(1, 100))
def test_kl_bound_solves_its_equation(q, divergence, n, k):
    bound = pac_bayes_bound(q, divergence, n, n_priors=k)
    spent = rel_entr(q, bound.value) + rel_entr(1 - q, 1 - bound.value)
    assert n * spent == pytest.approx(divergence + math.log(2 * k * n**0.5 / 0.05), rel=1e-6)
    assert sum(bound.terms.values()) == pytest.approx(bound.value)


def test_catoni_at_best_slope_equals_kl_inverse():
    # One row and this delta give Catoni's bound a budget of 0.05.
    tangents = [
        pac_bayes_bound(0.1, 0, 1, slope=slope, delta=math.exp(-0.05)).value
        for slope in np.linspace(0.5, 1.5, 2001)
    ]
    assert min(tangents) == pytest.approx(0.220078601107, abs=1e-7)


def test_maurers_constant_also_serves_for_fewer_than_eight_rows():
    for n in range(1, 200):
        counts = np.arange(n + 1)
        assert stats.binom.pmf(counts, n, counts / n).sum() <= 2 * math.sqrt(n) + 1e-12


@pytest.mark.parametrize("slope", [None, 0.3, 0.7])
def test_exact_coverage_of_the_best_of_many_classifiers(slope):
    # Each of m classifiers errs independently at rate p; the posterior sits on the luckiest.
    n, m, p = 200, 1000, 0.3

    def miss_rate(divergence):
        limits = [pac_bayes_bound(j / n, divergence, n, slope=slope).value for j in range(n + 1)]
        one_misses = stats.binom.pmf(np.flatnonzero(np.array(limits) < p), n, p).sum()
        return 1 - (1 - one_misses) ** m

    assert miss_rate(math.log(m)) <= 0.05 < miss_rate(0.0)


def test_margin_value():
    bound = margin_bound(1000, stats.norm.cdf(-2.5), 50, shift=0.5, n_priors=4)
    assert bound.value == pytest.approx(0.112409950318, abs=1e-11)
    assert sum(bound.terms.values()) == pytest.approx(bound.value)


@pytest.mark.parametrize("shift", [0, 1])
def test_margin_bound_fails_without_vote_term(shift):
    # A share 0.4 of the rows lies just on the wrong side, and the rest far on the right one.
    bound = margin_bound(10**6, 0.4 * stats.norm.cdf(shift), 0, shift=shift)
    assert bound.value - bound.terms["vote"] < 0.4 < bound.value < 0.41


def test_robust_value():
    # With 100 draws at half a sigma, 19 wrong copies pass and 20 do not.
    chances = stats.binom.cdf([19, 20], 100, stats.norm.cdf(-0.5))
    assert chances[0] <= 0.01 < chances[1]
    bound = robust_bound([20] * 5 + [19] * 95, 100, sigma=2, radius=1)
    assert bound.value == pytest.approx(0.102253377643 / (1 - chances[0]))


def test_robust_coverage_in_the_worst_case():
    # Rows that are not robust have the least phi that allows it. The control omits 1 - alpha.
    n, m, risk = 20_000, 100, 0.9
    fails = stats.binom.sf(19, m, stats.norm.cdf(-0.5))
    counts = np.arange(17_700, 18_100)
    bounds = [robust_bound(m * (np.arange(n) < j), m, sigma=2, radius=1) for j in counts]
    limits = np.array([[bound.value, bound.value - bound.terms["draws"]] for bound in bounds])
    honest, control = stats.binom.pmf(counts, n, risk * fails) @ (limits < risk)
    assert 0.04 < honest <= 0.05 < control


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: kl_inverse(0.5, -1), "budget"),
        (lambda: margin_bound(10, 2, 0), "vicinal_risk"),
        (lambda: margin_bound(10, 0, 0, shift=-1), "shift"),
        (lambda: robust_bound([0.5], 100, sigma=1, radius=0), "whole number"),
        (lambda: robust_bound([101], 100, sigma=1, radius=0), "whole number"),
        (lambda: held_out_bound(3, 2), "cannot exceed"),
        (lambda: held_out_bound(-1, 2), "n_errors"),
        (lambda: held_out_bound(0, 0), "n_samples"),
        (lambda: held_out_bound(0, 5, delta=1), "delta"),
        (lambda: pac_bayes_bound(1.1, 0, 10), "empirical_risk"),
        (lambda: pac_bayes_bound(0.1, -1, 10), "divergence"),
        (lambda: pac_bayes_bound(0.1, 0, 10, slope=0), "slope"),
        (lambda: pac_bayes_bound(0.1, 0, 10, n_priors=0), "n_priors"),
        (lambda: pac_bayes_bound(0.1, 0, 10, delta=0), "delta"),
    ],
)
def test_bad_arguments_raise(call, message):
    with pytest.raises(ValueError, match=message):
        call()
