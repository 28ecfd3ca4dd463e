import numpy as np
import pytest

from vrmlib.claims import check
from vrmlib.claims._mixup import mixup_against_erm
from vrmlib.claims.examples import mixup_fit


def test_mixup_loses_on_the_parabola():
    finding = check("remark-12")
    assert finding.verdict == "false"
    assert finding.evidence["alpha=1"]["mixup_limit_risk"] == pytest.approx(811 / 18432)
    assert finding.evidence["alpha=1"]["erm_limit_risk"] == 0
    np.testing.assert_allclose(mixup_fit(np.full((1, 3), 1 / 3), 1), [[45 / 64, 17 / 48]])


def test_the_exact_fit_agrees_with_sampled_mixup():
    rng, shares, alpha = np.random.default_rng(0), [0.5, 0.2, 0.3], 0.4
    first, second = rng.choice([-1.0, 0.0, 1.0], (2, 200_000), p=shares)
    mix = rng.beta(alpha, alpha, first.size)
    x, y = mix * first + (1 - mix) * second, mix * first**2 + (1 - mix) * second**2
    exact = mixup_fit(np.array([shares]), alpha)[0]
    np.testing.assert_allclose(exact, np.polyfit(x**2, y, 1), atol=0.01)


@pytest.mark.parametrize("alpha", [0.01, 1, 100])
def test_a_straight_line_passes_the_same_check(alpha):
    result = mixup_against_erm(alpha, 30, power=1)
    assert result["chance_that_mixup_loses"] == 0
    assert result["mixup_limit_risk"] == pytest.approx(result["erm_limit_risk"])
