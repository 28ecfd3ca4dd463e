import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import multinomial

from vrmlib.bounds import betting_bound, held_out_bound, kl_inverse


@pytest.mark.parametrize("loss", [0, 0.05, 0.9, 1])
@pytest.mark.parametrize("n", [1, 100, 10**5])
def test_equal_losses_get_the_best_possible_bound(loss, n):
    # No less is valid: a share 1 - delta^(1/n) of losses of 1 goes unseen with chance delta.
    expected = 1 - (1 - loss) * 0.05 ** (1 / n)
    assert betting_bound(np.full(n, loss)).value == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("n_errors", [1, 5, 50, 99])
def test_zeros_and_ones_get_chernoffs_bound(n_errors):
    value = betting_bound(np.arange(100) < n_errors).value
    assert value == pytest.approx(kl_inverse(n_errors / 100, np.log(20) / 100), abs=1e-8)
    assert value > held_out_bound(n_errors, 100).value


@settings(derandomize=True, max_examples=50)
@given(st.lists(st.floats(0, 0.99), min_size=2, max_size=40), st.floats(0.001, 0.5))
def test_best_bet_reaches_wealth_one_over_delta(losses, delta):
    bound = betting_bound(losses, delta=delta).value
    bets = np.linspace(0, 1, 20001)[:, None]
    wealth = np.prod(1 - bets + bets * (1 - np.array(losses)) / (1 - bound), axis=1)
    assert wealth.max() == pytest.approx(1 / delta, rel=1e-3)


@settings(derandomize=True, max_examples=200)
@given(st.lists(st.floats(0, 1), min_size=1, max_size=60), st.floats(0.001, 0.5))
def test_it_never_exceeds_hoeffdings_bound(losses, delta):
    hoeffding = np.mean(losses) + np.sqrt(np.log(1 / delta) / (2 * len(losses)))
    assert betting_bound(losses, delta=delta).value <= hoeffding + 1e-9


def test_bound_follows_a_change_of_units():
    losses = np.random.default_rng(0).random(50)
    bound = betting_bound(30 * losses - 10, loss_range=(-10, 20))
    assert bound.value == pytest.approx(30 * betting_bound(losses).value - 10)
    assert sum(bound.terms.values()) == pytest.approx(bound.value)


@pytest.mark.parametrize("middle", [0.2, 0.7])
def test_exact_coverage_on_three_values(middle):
    n, values = 12, np.array([0, middle, 1])
    counts = np.array([(i, j, n - i - j) for i in range(n + 1) for j in range(n + 1 - i)])
    laws = [np.array([a, b, 20 - a - b]) / 20 for a, b in itertools.product(range(21), repeat=2)]
    laws = [law for law in laws if law[2] >= 0]
    chances = np.array([multinomial.pmf(counts, n, law) for law in laws])

    def worst_miss_rate(delta):
        bounds = np.array([betting_bound(np.repeat(values, c), delta=delta).value for c in counts])
        return np.sum(chances * (bounds < (laws @ values)[:, None] - 1e-12), axis=1).max()

    assert worst_miss_rate(0.05) <= 0.05 < worst_miss_rate(0.1)


@pytest.mark.parametrize(
    ("losses", "message"),
    [([], "one number"), ([[0.5]], "one number"), ([1.5], "loss_range"), ([np.nan], "loss_range")],
)
def test_bad_losses_raise(losses, message):
    with pytest.raises(ValueError, match=message):
        betting_bound(losses)
