import math

import pytest

from vrmlib.claims import check
from vrmlib.claims._complexity import apart_probability, parity_constants, upper_limit_evidence


def test_theorem_6_evidence_matches_closed_form():
    finding = check("theorem-6")
    assert finding.verdict == "false"
    assert finding.evidence == pytest.approx(
        {
            "upper_orders": 6,
            "upper_violating_orders": 2,
            "upper_mean_left": 10 / 3,
            "upper_mean_right": 3,
            "lower_lambda": 0.5,
            "lower_left": 2,
            "lower_right": 1,
            "lower_left_on_both_samples": 2,
        }
    )


def test_theorem_6_passes_with_cover_on_both_samples():
    assert upper_limit_evidence(lambda sides: sides.pooled)["violating_orders"] == 0


@pytest.mark.parametrize("seed", [0, 1])
def test_lemma_7_needs_a_constant_that_diverges(seed):
    finding = check("lemma-7", random_state=seed)
    evidence = finding.evidence
    assert finding.verdict == "false"
    assert evidence["simulated_mean_cover"] == pytest.approx(evidence["least_mean_cover"][0])
    by_hand = (1000 / 32 - math.log(2)) / math.log(10)
    assert evidence["log10_c, exponent N r^2"][1] == pytest.approx(by_hand)


@pytest.mark.parametrize("n", [100, 1000, 10_000])
def test_lemma_7_passes_with_true_split_probability(n):
    assert parity_constants(n, {"true": -math.log(apart_probability(n))})["true"] <= 0
