import numpy as np
import pytest
from scipy.special import ndtr
from sklearn.datasets import load_iris, make_blobs
from sklearn.svm import SVC

from vrmlib import Dirac, Gaussian, Mixup, VicinalLinearClassifier, vicinal_risk
from vrmlib.estimators import _zero_one
from vrmlib.problems import TwoGaussians


def direction(model):
    return model.coef_[0] / np.linalg.norm(model.coef_)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("relative_to", [None, "norm"])
def test_no_line_on_a_fine_grid_does_better(seed, relative_to):
    X, y = TwoGaussians(2).sample(40, seed)
    vicinity = Gaussian(0.5, relative_to)
    widths = 0.5 * (np.linalg.norm(X, axis=1) if relative_to else 1)
    angles = np.linspace(0, 2 * np.pi, 180)
    scores = np.column_stack([np.cos(angles), np.sin(angles)]) @ X.T
    grid = ndtr(-y * (scores + np.linspace(-3, 3, 121)[:, None, None]) / widths).mean(axis=-1)
    model = VicinalLinearClassifier(vicinity).fit(X, y)
    assert vicinal_risk(model, X, y, vicinity).value <= grid.min()


@pytest.mark.parametrize("vicinity", [Gaussian(0.01, None), Gaussian(0.001, None)])
def test_narrow_vicinity_gives_the_largest_margin(vicinity):
    X, y = make_blobs(30, centers=[[0, 0], [6, 3]], random_state=0)
    model = VicinalLinearClassifier(vicinity).fit(X, y)
    hard_margin = SVC(kernel="linear", C=1e6, tol=1e-8).fit(X, y)
    np.testing.assert_allclose(direction(model), direction(hard_margin), atol=0.005)


def test_wide_vicinity_gives_the_direction_between_the_means():
    X, y = make_blobs(30, centers=[[0, 0], [2, 1]], random_state=0)
    between = X[y == 1].mean(axis=0) - X[y == 0].mean(axis=0)
    model = VicinalLinearClassifier(Gaussian(100.0, None)).fit(X, y)
    np.testing.assert_allclose(direction(model), between / np.linalg.norm(between), atol=0.001)


def test_dirac_separates_separable_data_beside_a_constant_column():
    X, y = make_blobs(30, centers=[[0, 0], [6, 3]], random_state=0)
    X = np.column_stack([X, np.full(30, 0.1)])
    model = VicinalLinearClassifier(Dirac()).fit(X, y)
    assert (model.score(X, y), model.coef_[0, 2]) == (1, 0)


def test_units_do_not_matter_for_relative_widths():
    X, y = load_iris(return_X_y=True)
    rows = X * [1e-3, 1, 1e4, 1] + 50
    plain, rescaled = (VicinalLinearClassifier(Gaussian(0.3)).fit(r, y) for r in (X, rows))
    np.testing.assert_array_equal(plain.predict(X), rescaled.predict(rows))
    assert plain.score(X, y) > 0.85


def test_other_vicinities_raise():
    with pytest.raises(ValueError, match="needs a Gaussian vicinity"):
        VicinalLinearClassifier(Mixup()).fit([[0], [1]], [0, 1])


@pytest.mark.parametrize("relative_to", [None, "neighbors", "covariance"])
@pytest.mark.parametrize("separation", [0.3, 3.0])
@pytest.mark.parametrize("sigma", [0.03, 0.4])
def test_early_exits_find_the_same_minimum(relative_to, separation, sigma, monkeypatch):
    X, y = TwoGaussians(4, separation).sample(25, 0)
    quick = VicinalLinearClassifier(Gaussian(sigma, relative_to)).fit(X, y)
    monkeypatch.setattr(_zero_one, "_SAME_MINIMUM", 0.0)
    monkeypatch.setattr(_zero_one._Problem, "_is_global_minimum", lambda *_: False)
    thorough = VicinalLinearClassifier(Gaussian(sigma, relative_to)).fit(X, y)
    np.testing.assert_allclose(direction(quick), direction(thorough), atol=1e-5)
    assert quick.n_iter_ <= thorough.n_iter_
