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


def test_the_stored_calibration_has_no_gaps_and_is_current():
    runs = calibration.stored_runs()
    for position, scenario in enumerate(calibration.SCENARIOS):
        seeds = runs["seed"][runs["seed"] // 10_000 == position] % 10_000
        assert seeds.tolist() == list(range(len(seeds)))
        assert 0 < len(seeds) <= scenario.n_runs
    stored = runs.query("model == 'tree' and n_rows == 1000").iloc[0]
    fresh = calibration.run_once(
        calibration.SCENARIOS[stored["seed"] // 10_000], int(stored["seed"])
    )
    assert fresh["highest_low"] == pytest.approx(stored["highest_low"], abs=0.002)


def test_calibration_resumes_from_stored_runs():
    done = [
        {"seed": 10_000 * position + run, "seconds": 1.0}
        for position, scenario in enumerate(calibration.SCENARIOS)
        for run in range(scenario.n_runs)
    ]
    missing = done.pop(calibration.SCENARIOS[0].n_runs - 1)
    assert [run["seed"] for run in calibration.run_all(done)] == [missing["seed"]]
