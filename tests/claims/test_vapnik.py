from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vrmlib.bounds import excess_risk_bound, finite_class_bound
from vrmlib.claims import _vapnik, check
from vrmlib.claims.examples import all_classifiers_errors


def test_two_functions_do_not_survive_a_wide_vicinity():
    finding = check("vapnik-1")
    x = np.random.default_rng(0).normal(1, finding.evidence["sigma"], 400_000)
    smoothed_risk = np.mean(np.where(np.abs(x) < 2, np.sign(x), -np.sign(x)) != 1)
    assert finding.verdict == "false"
    assert finding.evidence["N=1e6"]["gap"] == pytest.approx(smoothed_risk, abs=0.004)
    assert finding.evidence["N=1e6"]["excess_risk"] == 1


@pytest.mark.parametrize("sigma", [0.3, 3.0])
@pytest.mark.parametrize("n", [10, 10**6])
def test_the_first_argument_passes_once_the_bias_is_allowed_for(sigma, n):
    problem = _vapnik.two_classifier_problem(sigma)
    errors, differences = _vapnik.small_class_errors(problem, n), problem.differences
    assert errors["gap"] <= finite_class_bound(n, 2, omega=differences.max()).value
    assert errors["excess_risk"] <= excess_risk_bound(n, 2, spread=np.ptp(differences)).value


@pytest.mark.parametrize("seed", [0, 1])
def test_the_second_argument_fails_by_omega_and_passes_by_total_variation(seed):
    finding = check("vapnik-2", random_state=seed)
    assert finding.verdict == "holds"
    assert finding.evidence["close_in_total_variation"]["violations"] == 0
    assert finding.evidence["negative_omega"] == pytest.approx(
        {"omega": -0.01, "gap": 0.8, "excess_risk": 0.7}
    )
    assert finding.evidence["close_in_total_variation"]["mean_total_variation"] < 0.15


@pytest.mark.parametrize("n", [1, 7, 10_000])
def test_the_memoriser_is_as_bad_at_every_size(n):
    assert _vapnik.memoriser_errors(n) == pytest.approx(
        {"omega": -0.01, "gap": 0.8, "excess_risk": 0.7}
    )


@given(seed=st.integers(0, 1000), reach=st.integers(0, 2))
def test_the_majority_vote_is_vrm_over_every_labelling(seed, reach):
    rng = np.random.default_rng(seed)
    masses = rng.dirichlet(np.ones(12)).reshape(2, 6)
    counts = rng.multinomial(9, masses.ravel()).reshape(2, 6)
    votes = sum(np.roll(counts, shift, axis=1) for shift in range(-reach, reach + 1))
    labellings = np.array(list(product([0, 1], repeat=6)))
    losses = np.stack([labellings, 1 - labellings], axis=1)
    risks, wrong_votes = (losses * masses).sum(axis=(1, 2)), (losses * votes).sum(axis=(1, 2))
    risk = risks[wrong_votes == wrong_votes.min()].mean()

    errors = all_classifiers_errors(masses, counts, reach * _vapnik.CELL_WIDTH)
    assert errors["excess_risk"] == pytest.approx(risk - risks.min())
    assert errors["gap"] == pytest.approx(risk - wrong_votes.min() / votes.sum())
    assert max(errors["gap"], errors["excess_risk"] / 2) <= errors["total_variation"] + 1e-12
