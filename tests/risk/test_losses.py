import numpy as np
import pytest
from sklearn import metrics
from sklearn.datasets import make_classification, make_regression
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeClassifier

from vrmlib import empirical_risk


def classes(n_classes):
    X, y = make_classification(80, 5, n_informative=3, n_classes=n_classes, random_state=0)
    return X, np.array(["ant", "bee", "cat"])[y]


@pytest.mark.parametrize("n_classes", [2, 3])
def test_classification_losses_equal_scikit_learns(n_classes):
    X, y = classes(n_classes)
    model = LogisticRegression().fit(X, y)
    expected = {
        "zero_one": metrics.zero_one_loss(y, model.predict(X)),
        "log": metrics.log_loss(y, model.predict_proba(X)),
        "hinge": metrics.hinge_loss(y, model.decision_function(X)),
    }
    assert {loss: empirical_risk(model, X, y, loss) for loss in expected} == pytest.approx(expected)


def test_regression_losses_equal_scikit_learns():
    X, y = make_regression(50, 3, noise=10, random_state=0)
    model = Ridge().fit(X, y)
    expected = {
        "squared": metrics.mean_squared_error(y, model.predict(X)),
        "absolute": metrics.mean_absolute_error(y, model.predict(X)),
    }
    found = {loss: empirical_risk(model, X, y[:, None], loss) for loss in expected}
    assert found == pytest.approx(expected)


def test_squared_loss_of_a_model_without_scores_is_four_times_brier():
    X, y = classes(2)
    tree = DecisionTreeClassifier(max_depth=1).fit(X, y)
    brier = metrics.brier_score_loss(y == "bee", tree.predict_proba(X)[:, 1])
    assert empirical_risk(tree, X, y, "squared") == pytest.approx(4 * brier)


@pytest.mark.parametrize(
    ("model", "labels", "loss", "message"),
    [
        (Ridge(), [0, 1], "zero_one", "for classifiers"),
        (LinearSVC(), [0, 1], "log", "needs predict_proba"),
        (LinearSVC(), [0, 1], "l2", "loss must be one of"),
        (LinearSVC(), [0, 5], "hinge", "label 5"),
        (LinearSVC(), ["0", "1"], "zero_one", "one is text"),
        (LinearSVC(), [0, 1], lambda model, X, y: 0.0, "one value for each"),
    ],
)
def test_unsuitable_loss_names_its_cause(model, labels, loss, message):
    X = [[0.0], [1.0]]
    with pytest.raises(ValueError, match=message):
        empirical_risk(model.fit(X, [0, 1]), X, labels, loss)


@pytest.mark.parametrize(
    "model",
    [SVC(decision_function_shape="ovo"), GridSearchCV(SVC(), {"decision_function_shape": ["ovo"]})],
)
def test_one_vs_one_scores_raise(model):
    X, y = classes(3)
    with pytest.raises(ValueError, match="decision_function_shape='ovr'"):
        empirical_risk(model.fit(X, y), X, y, "hinge")


def test_one_target_for_several_outputs_raises():
    X, y = make_regression(20, 3, n_targets=2, random_state=0)
    with pytest.raises(ValueError, match=r"predicts 2 output.*y has 1"):
        empirical_risk(Ridge().fit(X, y), X, y[:, 0], "squared")
