import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

from vrmlib import Dirac, FunctionVicinity
from vrmlib.datasets import load_dataset
from vrmlib.experiments import where_vrm_wins as experiments


def test_gains_are_paired_t_intervals():
    erm, vrm = np.array([0.30, 0.20, 0.25, 0.40]), np.array([0.26, 0.19, 0.20, 0.33])
    errors = pd.DataFrame(
        {"N": 10, "split": split, "method": method, "error": error}
        for method, column in {"erm": erm, "vrm": vrm}.items()
        for split, error in enumerate(column)
    )
    error, gain, margin = experiments.gains(errors).loc[(10, "vrm")]
    assert error == pytest.approx(vrm.mean())
    assert (gain - margin, gain + margin) == pytest.approx(
        tuple(stats.ttest_rel(erm, vrm).confidence_interval())
    )


def test_deskew_straightens_and_centres_a_stroke():
    image = np.zeros((21, 21))
    for step in range(-4, 5):
        image[8 + step, 7 + step] = 1
    upright = np.zeros((21, 21))
    upright[6:15, 10] = 1
    np.testing.assert_allclose(
        experiments.deskew(image.reshape(1, -1))[0], upright.ravel(), atol=1e-9
    )


def test_random_convolutions_are_nearly_shift_invariant():
    bumps = np.zeros((3, 400))
    bumps[0, 195:200], bumps[1, 200:205], bumps[2, 195:200] = 1, 1, -1
    first, later, negative = experiments.random_convolutions(bumps, 1, np.random.default_rng(0))
    assert len(first) == 2000
    assert np.linalg.norm(first - later) < np.linalg.norm(first - negative) / 2


def test_biases_are_exact_where_every_draw_is_known():
    # The classes mirror each other, so a mirrored row always gets the other label.
    y = np.arange(60) % 2
    X = (2.0 * y[:, None] - 1) * 5 + np.random.default_rng(0).normal(size=(60, 3))
    vicinities = {"none": Dirac(), "mirror": FunctionVicinity(lambda X, rng: -X)}
    found = experiments.biases(X, y, vicinities, size=20, n_splits=2, seed=0)
    assert found.loc["none"].tolist() == [0, 0, 0]
    assert found.loc["mirror"].to_dict() == {"gain": -1, "of_erm": -1, "of_vrm": 1}


def test_words_are_chosen_from_the_training_texts_alone():
    counts = sparse.csr_matrix([[1, 0, 3], [2, 0, 0], [0, 1, 1], [0, 1, 1]])
    known = experiments._known_words(counts, np.array([0, 1]))
    assert known.toarray().ravel().tolist() == [1, 2, 0, 0]


def test_no_method_learns_from_shuffled_labels():
    X = load_dataset("gun_point").X
    y = np.random.default_rng(0).permutation(np.arange(len(X)) % 2)
    errors = experiments.series_errors(X, y, 1, [20], n_splits=1, seed=0)
    assert set(errors["method"]) == {"erm", "time_shift", "time_warp", "specialist"}
    # Four standard errors of a share among 180 test rows.
    np.testing.assert_allclose(errors["error"], 0.5, atol=4 * 0.5 / np.sqrt(180))
