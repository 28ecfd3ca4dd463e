import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from vrmlib.bounds import estimate_eta, eta
from vrmlib.problems import TablePopulation, TwoGaussians
from vrmlib.vicinities import Dirac, Gaussian, Mixup

PROBLEM = TwoGaussians(n_features=2)
X, Y = PROBLEM.sample(30, random_state=0)
TABLE = TablePopulation(*PROBLEM.sample(200, random_state=1))


def test_least_squares_by_hand_with_widths_from_the_training_rows():
    model = LinearRegression().fit(X, Y)
    added = 0.25 * np.sum((model.coef_ * X.std(axis=0)) ** 2)
    risk = np.mean((model.predict(TABLE.X) - TABLE.y) ** 2)
    optimism = risk - np.mean((model.predict(X) - Y) ** 2)
    found = eta(model, X, Y, TABLE, Gaussian(0.5), loss="squared")
    assert (found.value, found.eta1, found.eta2, found.risk) == pytest.approx(
        (-added, optimism - added, optimism, risk)
    )


@pytest.mark.parametrize("is_fitted", [False, True])
def test_mixup_takes_its_partners_from_the_population(is_fitted):
    model = LinearRegression().fit(X, Y)
    mixup = Mixup(1.0).fit(X, Y, task="regression") if is_fitted else Mixup(1.0)
    found = eta(model, X, Y, TABLE, mixup, loss="squared")
    assert found.value == pytest.approx(np.var(model.predict(TABLE.X) - TABLE.y) / 3)


def test_tree_that_memorises_has_equal_eta1_and_eta2():
    tree = DecisionTreeClassifier(random_state=0).fit(X, Y)
    found = eta(tree, X, Y, TABLE, Dirac())
    error = 1 - tree.score(TABLE.X, TABLE.y)
    assert (found.value, found.eta1, found.eta2) == pytest.approx((0, error, error))


@pytest.mark.parametrize("vicinity", [Gaussian(1.0, relative_to=None), Mixup(1.0)])
def test_estimate_is_unbiased_and_its_standard_error_is_right(vicinity):
    model, rng = LogisticRegression().fit(X, Y), np.random.default_rng(0)
    estimates = [
        estimate_eta(model, X, Y, *PROBLEM.sample(100, rng), vicinity, n_draws=32, random_state=rng)
        for _ in range(100)
    ]
    values = np.array([found.value for found in estimates])
    exact = eta(model, X, Y, PROBLEM, vicinity, random_state=0).value
    assert abs(values.mean() - exact) < 4 * values.std() / 10
    assert np.mean([found.stderr for found in estimates]) == pytest.approx(values.std(), rel=0.3)


def test_mixup_is_unbiased_even_with_two_held_out_rows():
    model, rows = LinearRegression().fit(X, Y), TablePopulation(TABLE.X[:3], TABLE.y[:3])
    values = [
        estimate_eta(model, X, Y, rows.X[[i, j]], rows.y[[i, j]], Mixup(), loss="squared").value
        for i, j in np.ndindex(3, 3)
    ]
    assert np.mean(values) == pytest.approx(eta(model, X, Y, rows, Mixup(), loss="squared").value)


def test_pipeline_on_a_data_frame_with_text_labels_is_reproducible():
    frame, labels = pd.DataFrame(TABLE.X, columns=["u", "v"]), np.where(TABLE.y > 0, "yes", "no")
    model = make_pipeline(StandardScaler(), LogisticRegression()).fit(frame[:50], labels[:50])
    arguments = (model, frame[:50], labels[:50], frame[50:], labels[50:], Gaussian(1.0))
    found = estimate_eta(*arguments, loss="log", n_draws=16, random_state=0)
    assert found == estimate_eta(*arguments, loss="log", n_draws=16, random_state=0)
    assert found.value < 0  # Jensen's inequality
    assert found.value == pytest.approx(found.eta1 - found.eta2)


def test_one_held_out_row_raises():
    with pytest.raises(ValueError, match="at least 2 held-out rows"):
        estimate_eta(LogisticRegression().fit(X, Y), X, Y, X[:1], Y[:1], Dirac())
