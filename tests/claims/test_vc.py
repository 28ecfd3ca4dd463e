import numpy as np
import pytest
from scipy.stats import kstest

from vrmlib.claims import check
from vrmlib.claims._vc import simulate_cases, vc_evidence
from vrmlib.claims.examples import threshold_deviations


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_the_vc_inequality_holds(seed):
    finding = check("vc-inequality", random_state=seed)
    assert finding.verdict == "holds"
    assert 0.1 < finding.evidence["largest_mean_over_bound"] < 1


def test_the_check_catches_a_bound_that_ignores_the_size_of_the_class():
    cases = [case._replace(log_shatter=0.0) for case in simulate_cases(np.random.default_rng(0))]
    assert vc_evidence(cases)["violations"] > 0


def test_the_deviation_of_thresholds_is_kolmogorovs_statistic():
    samples = np.random.default_rng(0).random((5, 17))
    expected = [kstest(sample, "uniform").statistic for sample in samples]
    np.testing.assert_allclose(threshold_deviations(samples), expected)
