import numpy as np
import pandas as pd
import pytest
from scipy import stats

from vrmlib.experiments import calibration, when_vrm_helps


@pytest.mark.parametrize("shift", [-1.0, 0.0, 1.0])
def test_outcomes_are_those_of_a_paired_t_test(shift):
    erm, vrm = np.random.default_rng(0).normal(scale=0.5, size=(2, 10)) + np.array([[shift], [0]])
    cell = dict.fromkeys(["measure", "condition", "dataset", "model", "vicinity"], "x")
    cells = when_vrm_helps.paired_cells(pd.DataFrame({**cell, "erm": erm, "vrm": vrm}))
    test = stats.ttest_rel(erm, vrm)
    expected = "tie" if test.pvalue > 0.05 else "win" if test.statistic > 0 else "loss"
    assert cells["outcome"].item() == expected


def test_judge_signals_on_perfect_and_reversed_signal():
    gains = np.array([0.2, 0.1, -0.1, -0.3])
    case = dict.fromkeys(["measure", "dataset", "split", "model"], "x")
    signals = pd.DataFrame({**case, "eta": gains, "validated_gain": gains, "test_gain": gains})
    judged = when_vrm_helps.judge_signals(signals)
    assert judged["rank correlation"].tolist() == pytest.approx([-1, 1])
    assert judged["won after yes"].tolist() == [0, 1]
    assert judged["gain if followed"].tolist() == [-0.3, 0.2]


def test_the_stored_calibration_is_complete():
    seeds = calibration.stored_runs()["seed"].tolist()
    assert seeds == sorted(calibration.missing_seeds([]))


# A fast model and a slow one. Boosting would not do: its fits differ between scikit-learn versions.
@pytest.mark.parametrize("model", ["tree", "svm"])
def test_the_stored_calibration_is_current(model):
    stored = calibration.stored_runs().query(f"model == '{model}' and n_rows == 1000").iloc[0]
    fresh = calibration.run_once(int(stored["seed"]))
    assert fresh["highest_low"] == pytest.approx(stored["highest_low"], abs=0.002)


def test_calibration_resumes_where_it_stopped_and_serves_every_scenario_first():
    seeds = calibration.missing_seeds([])
    assert calibration.missing_seeds(seeds[:100]) == seeds[100:]
    n_scenarios = len(calibration.SCENARIOS)
    assert seeds[:n_scenarios] == [10_000 * position for position in range(n_scenarios)]
