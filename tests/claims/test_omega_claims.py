import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vrmlib.bounds import Bound, as_printed
from vrmlib.claims import _omega, check
from vrmlib.claims._omega import coin_problem
from vrmlib.claims._toy_problems import ToyProblem
from vrmlib.complexity import covering_number


def random_problem(seed, *, n_functions=4, dirac=False):
    rng = np.random.default_rng(seed)
    kernel = np.eye(3) if dirac else rng.dirichlet(np.ones(3), size=3)
    return ToyProblem(rng.dirichlet(np.ones(3)), rng.random((n_functions, 3)), kernel)


def test_the_example_of_proposition_10_meets_its_hypothesis():
    problem = _omega.lipschitz_problem()
    losses, phi = problem.losses, problem.phi
    assert np.all(np.abs(phi[:, None] - phi) <= 0.5 * np.abs(losses[:, None] - losses) + 1e-15)


def test_omega_v_changes_with_the_sample_and_never_exceeds_omega():
    evidence = check("proposition-10").evidence
    assert len(evidence["values_of_omega_v"]) > 1
    assert max(evidence["values_of_omega_v"]) <= evidence["omega"]


def test_proposition_10_needs_no_lipschitz_condition():
    problem = random_problem(0)
    assert covering_number(problem.losses, 0.1).lower > 1
    by_22, by_26 = _omega.omega_by_both_equations(problem, n_samples=1, xi=0.4).T
    np.testing.assert_allclose(by_22, by_26)


def test_the_slope_example_has_its_closed_form():
    problem = _omega.slope_problem()
    np.testing.assert_allclose(problem.differences, [-1 / 4, -1])
    evidence = check("negative-omega").evidence
    assert (evidence["vrm_risk"], evidence["erm_risk"]) == (0.25, 0)
    assert evidence["chance_that_vrm_loses"] == 1


@pytest.mark.parametrize("n", [1, 500])
def test_with_twins_vrm_loses_on_gap_and_on_risk(n):
    expected = {"omega": -0.15, "erm_risk": 0, "erm_gap": 0, "vrm_risk": 0.75, "vrm_gap": 0.75}
    assert _omega.twin_errors(n) == pytest.approx(expected)


def test_vrm_loses_by_no_more_than_the_spread_of_d():
    problem = _omega.slope_problem()
    spread = np.ptp(problem.differences)
    assert _omega.chance_that_vrm_loses(problem.vrm_outcomes(100), allowance=spread) == 0


@pytest.mark.parametrize("n", [1, 10, 100])
def test_mean_eta2_is_the_mean_absolute_deviation_of_a_binomial(n):
    expected = sum(math.comb(n, k) * abs(k / n - 0.5) for k in range(n + 1)) / 2**n
    assert _omega.mean_eta2(coin_problem(), n) == pytest.approx(expected)


@given(seed=st.integers(0, 1000), n=st.integers(1, 8))
def test_the_repaired_claims_about_eta(seed, n):
    assert _omega.mean_eta2(random_problem(seed), n) >= -_omega.TOLERANCE
    assert abs(_omega.mean_eta2(random_problem(seed, n_functions=1), n)) <= _omega.TOLERANCE
    erm = random_problem(seed, dirac=True).vrm_outcomes(n)
    assert erm.chances @ erm.eta1 >= -_omega.TOLERANCE


def chernoff(tau, alpha, b1, b2):
    log_c2 = (1 + alpha) * math.log(b2 / (1 + alpha)) + alpha * math.log(alpha)
    log_rate = min(log_c2 - alpha * math.log(tau), 700)
    return Bound.from_terms("Chernoff", {"tail": b1 * math.exp(-math.exp(log_rate))}, trivial=1)


@pytest.mark.parametrize(("outside_loss", "says_something"), [(0.0, False), (1.0, True)])
def test_theorem_11_with_chernoffs_constants_passes_the_same_check(outside_loss, says_something):
    sides = _omega.theorem_11_sides(coin_problem(leak=0.5, outside_loss=outside_loss), chernoff)
    assert sides["condition_28_met"]
    assert sides["claimed_chance"] <= sides["chance_of_negative_eta"]
    assert (sides["claimed_chance"] > 0.9) == says_something


def test_absolute_constants_also_fail_for_one_alpha_once_the_loss_is_rescaled():
    coin = coin_problem(leak=0.5)
    outcomes = ToyProblem(coin.probabilities, 1e-6 * coin.losses, coin.kernel).vrm_outcomes(1)
    assert outcomes.eta.min() > 0
    assert outcomes.eta2.min() > 0
    assert as_printed.theorem_11(tau=outcomes.eta1.max(), alpha=1, c1=1e3, c2=1e-3).value < 1e-9


@pytest.mark.parametrize("n", [3, 101])
def test_any_odd_number_of_tosses_refutes_theorem_11(n):
    outcomes = coin_problem(leak=0.5).vrm_outcomes(n)
    assert outcomes.eta2.min() == pytest.approx(1 / (4 * n))
    assert outcomes.eta1.max() == pytest.approx(1 / 2)
    np.testing.assert_allclose(outcomes.eta, 1 / 4)
