import numpy as np
import pytest

from vrmlib.experiments import complexity


def test_phi_of_the_waves_is_their_gaussian_mean():
    nodes, weights = np.polynomial.hermite_e.hermegauss(30)
    mean = complexity.waves(7, 0.4 + 0.8 * nodes) @ weights / weights.sum()
    np.testing.assert_allclose(complexity.waves(7, [0.4], sigma=0.8)[:, 0], mean)


def test_measured_constants_are_the_known_ones():
    constants = complexity.measured_constants(1.0, 100, random_state=0)["Least λ"]
    assert constants.tolist() == pytest.approx([1, np.exp(-0.5), np.inf, np.inf])


def test_theorem_6_failure_rate_is_exact_and_repair_never_fails():
    row = complexity.theorem_6_for_thresholds(2, [0.1], 200, random_state=0).loc[0.1]
    assert row["ceiling_fails"] == pytest.approx(1 / 3, abs=0.13)
    assert row["difference"] == pytest.approx(3 + row["ceiling_fails"])
    waves = complexity.theorem_6_for_waves(3, 1.0, [0.2], 10, random_state=0)
    assert row["pooled_fails"] == waves["pooled_fails"].max() == 0


def test_the_entropy_table_marks_lower_estimates():
    losses = np.tri(5, 4, -1)
    table = complexity.entropy_table(
        losses, losses, np.arange(4), radius=0.3, r=0, sizes=[1, 20], max_samples=30, random_state=0
    )
    assert table.iloc[0].tolist() == [1, "3", "2", "1"]
    assert table.loc[1, "Class (17)"].startswith("at least")
