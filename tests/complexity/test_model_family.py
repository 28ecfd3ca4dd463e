import numpy as np
import pytest
from scipy.stats import norm
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import Pipeline
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from vrmlib.complexity import ModelFamily
from vrmlib.vicinities import Dirac, Gaussian, Mixup, UniformBall

rng = np.random.default_rng(0)
X = rng.normal(size=(90, 2))
y = np.where(X[:, 0] + rng.normal(size=90) > 0, 1, -1)
fitting, held_out = (X[:60], y[:60]), (X[60:], y[60:])
tree = DecisionTreeClassifier(random_state=0)


def test_rows_are_each_models_errors_and_dirac_changes_nothing():
    family = ModelFamily.from_grid(tree, {"max_depth": [1, 5]}, *fitting)
    errors = [model.predict(X[60:]) != y[60:] for model in family.models]
    assert [model.max_depth for model in family.models] == [1, 5]
    np.testing.assert_array_equal(family.loss_matrix(*held_out), errors)
    np.testing.assert_array_equal(family.phi_matrix(*held_out, Dirac()), errors)


def test_phi_of_linear_models_is_the_normal_tail_of_the_margin():
    family = ModelFamily.from_grid(LinearSVC(), {"C": [0.01, 1]}, *fitting)
    distances = [m.decision_function(X[60:]) / np.linalg.norm(m.coef_) for m in family.models]
    phi = family.phi_matrix(*held_out, Gaussian(0.5, relative_to=None))
    np.testing.assert_allclose(phi, norm.sf(y[60:] * np.array(distances) / 0.5), atol=1e-12)


@pytest.mark.parametrize("vicinity", [Gaussian(1.0), UniformBall(1.0), Mixup(1.0)], ids=repr)
def test_all_models_see_the_same_draws(vicinity):
    family = ModelFamily.from_grid(tree, {"max_depth": [3, 3]}, *fitting)
    first, second = family.phi_matrix(*held_out, vicinity, n_draws=16, random_state=rng)
    assert np.any((first > 0) & (first < 1))
    np.testing.assert_array_equal(first, second)


def test_estimator_in_the_grid_is_not_shared_between_members():
    grid = {"model": [tree], "model__max_depth": [1, 4]}
    family = ModelFamily.from_grid(Pipeline([("model", None)]), grid, *fitting)
    assert [model[-1].get_depth() for model in family.models] == [1, 4]


def test_bad_members_raise():
    with pytest.raises(NotFittedError):
        ModelFamily([LinearSVC()])
    with pytest.raises(ValueError, match="at least one"):
        ModelFamily([])
    with pytest.raises(TypeError, match=r"\[model\]"):
        ModelFamily(LinearSVC().fit(X, y))
