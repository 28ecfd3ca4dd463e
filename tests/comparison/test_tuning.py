"""The search over settings and widths, on models whose score is a known function of both."""

import numpy as np
import pytest
from sklearn.base import BaseEstimator, RegressorMixin

from vrmlib import Gaussian, TimeShift, compare

X = np.random.default_rng(0).normal(size=(40, 8))
HALVES = [(range(20), range(20, 40)), (range(20, 40), range(20))]
NOISE = [Gaussian(0.1), Gaussian(1.0)]
SHIFTS = [TimeShift(0.01), TimeShift(0.1)]


class Knobs(RegressorMixin, BaseEstimator):
    """A model that has parameters, and learns nothing."""

    def __init__(self, C=1, gamma=1, depth=1):
        self.C, self.gamma, self.depth = C, gamma, depth

    def fit(self, X, y, sample_weight=None):
        self.is_fitted_ = True
        return self

    def predict(self, X):
        return np.zeros(len(X))


def tuned(score, param_grid, candidates=NOISE):
    """Run `compare` where ``score(model, width)`` is each row's score. ERM has width 0."""

    def scorer(model, X, y):
        width = model.vicinity.get_width() if hasattr(model, "vicinity") else 0
        return np.full(len(y), score(getattr(model, "estimator", model), width))

    options = {"param_grid": param_grid, "scoring": scorer, "cv": HALVES, "random_state": 0}
    return compare(Knobs(), X, X[:, 0], vicinities={"vrm": candidates}, **options)


def test_setting_is_loosened_while_that_helps():
    at_width = {0: [0.7, 0.6, 0.5, 0.4], 0.1: [0.6, 1, 1, 1], 1.0: [0.65, 0.8, 0.75, 1]}
    result = tuned(lambda model, width: at_width[width][model.C], {"C": [0, 1, 2, 3]})
    assert result.table["score"].tolist() == pytest.approx([0.7, 0.8])
    assert (result.settings["vrm"], result.table["width"][1]) == ({"C": 1}, 1.0)


SQUARE = [{"gamma": gamma, "C": C} for gamma in (1, 2) for C in (1, 10)]


@pytest.mark.parametrize(("grid", "best"), [(SQUARE, 0.9), (SQUARE[:3], 0.6)])
def test_full_grid_is_loosened_in_each_parameter_and_a_list_in_order(grid, best):
    with_noise = {(1, 1): 0.6, (1, 10): 0.1, (2, 1): 0.9, (2, 10): 0.1}
    as_lists = [{name: [value] for name, value in setting.items()} for setting in grid]
    result = tuned(lambda m, width: with_noise[m.gamma, m.C] if width else 0.5, as_lists)
    assert result.table["score"][1] == pytest.approx(best)


@pytest.mark.parametrize("candidates", [NOISE, SHIFTS])
@pytest.mark.parametrize(("erm", "vrm"), [(0.3, 0.3), (0.3, 0.1 + 0.2)])
def test_ties_and_rounding_go_to_zero_width(candidates, erm, vrm):
    result = tuned(lambda _, width: vrm if width else erm, {"C": [1, 2], "gamma": [1]}, candidates)
    assert (result.table["width"][1], result.vicinities["vrm"]) == (0, None)


@pytest.mark.parametrize(("scores", "best"), [([np.nan, 0.3, 0.3], 1), ([-3e-20, -2e-20, -1], 1)])
def test_undefined_score_never_wins_and_tiny_scores_are_told_apart(scores, best):
    result = tuned(lambda model, _: scores[model.C], {"C": [0, 1, 2]})
    assert result.settings["erm"] == {"C": best}


def test_invariance_that_needs_a_firmer_fit_and_a_wider_kernel_is_found():
    def score(model, width):
        if width != 0.1:
            return 0.8 if (model.gamma, model.C) == (1, 1) else 0.7
        return 0.9 - model.gamma / 100 if model.C == 100 else 0.5

    result = tuned(score, {"gamma": [0.1, 1, 5], "C": [1, 10, 100]}, SHIFTS)
    assert result.table["width"][1] == 0.1
    assert result.table["score"][1] == pytest.approx(0.899)


def test_invariance_tunes_its_parameters_in_a_fixed_order():
    # Either step helps, and then the other does not. The order of a set would vary between runs.
    with_shift = {(1, 1): 0.6, (2, 1): 0.7, (1, 2): 0.8, (2, 2): 0.1}

    def score(model, width):
        return with_shift[model.depth, model.gamma] if width else 0.5

    result = tuned(score, {"gamma": [1, 2], "depth": [1, 2]}, SHIFTS)
    assert result.table["score"][1] == pytest.approx(0.7)


@pytest.mark.parametrize(
    ("values", "scores", "is_at_edge"),
    [
        ([0.1, 1.0, 10.0], [0.5, 0.6, 0.7], True),
        ([0.1, 1.0, 10.0], [0.7, 0.6, 0.5], True),
        ([0.1, 1.0, 10.0], [0.5, 0.7, 0.6], False),
        ([0.1, 1.0, 10.0], [0.5, 0.7, 0.7001], False),
        ([9, 3, 1], [0.5, 0.6, 0.7], False),
        ([2, 3, 5, None], [0.5, 0.6, 0.7, 0.6], False),
    ],
)
def test_edge_is_a_clear_best_beyond_which_values_exist(values, scores, is_at_edge):
    result = tuned(lambda model, _: scores[values.index(model.C)], {"C": values})
    assert ("edge of its grid for C" in result.summary) == is_at_edge
