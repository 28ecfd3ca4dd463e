"""Only the last learner sees draws, and it does see them: a real gain is kept."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import SMOTE, SMOTENC, RandomOverSampler
from imblearn.pipeline import make_pipeline as make_sampler_pipeline
from scipy import sparse
from sklearn import ensemble
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import RFE
from sklearn.linear_model import (
    ARDRegression,
    LassoCV,
    LinearRegression,
    LogisticRegression,
    Ridge,
    RidgeCV,
    SGDClassifier,
    SGDRegressor,
)
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score, train_test_split
from sklearn.multiclass import OneVsOneClassifier
from sklearn.multioutput import MultiOutputRegressor
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler, TargetEncoder
from sklearn.svm import SVC

from vrmlib import (
    Affine,
    Dirac,
    Dropout,
    FunctionVicinity,
    Gaussian,
    Mixup,
    VicinalClassifier,
    VicinalRegressor,
)
from vrmlib.datasets import load_dataset

rng = np.random.default_rng(0)
X = rng.normal(size=(300, 3))
X = (X - X.mean(axis=0)) / X.std(axis=0)
COINS = rng.integers(2, size=300)
FOLDS, LINEAR = KFold(3, shuffle=True, random_state=0), LinearRegression()

# scikit-learn 1.9 deprecates probability=True, which 1.11 drops.
platt = pytest.mark.filterwarnings("ignore:The `probability` parameter")
short_training = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def scaled(model):
    return make_pipeline(StandardScaler(), model)


@short_training
@pytest.mark.parametrize(
    "model",
    [
        scaled(LINEAR),
        GridSearchCV(scaled(Ridge()), {"ridge__alpha": [0.1, 1]}),
        GridSearchCV(
            Pipeline([("scale", StandardScaler()), ("last", None)]),
            {"last": [LINEAR]},
            scoring="r2",
        ),
        scaled(GridSearchCV(Ridge(), {"alpha": [0.1, 1]}, cv=FOLDS, n_jobs=2)),
        scaled(ensemble.VotingRegressor([("a", LINEAR), ("b", scaled(Ridge()))])),
        ensemble.BaggingRegressor(LINEAR, random_state=0),
        TransformedTargetRegressor(transformer=StandardScaler()),
        RFE(LINEAR, n_features_to_select=1),
        RidgeCV(),
        ARDRegression(),
        SGDRegressor(random_state=0),
        MLPRegressor(hidden_layer_sizes=(), learning_rate_init=0.02, tol=0, random_state=0),
    ],
)
@pytest.mark.parametrize("by_errors", [False, True])
def test_noise_as_wide_as_the_raw_column_halves_its_slope(model, by_errors):
    rows = pd.DataFrame(10 * X, columns=list("abc"))
    rows /= 10 if hasattr(model, "partial_fit") else 1
    width = rows["a"].std()
    vicinity, errors = (Dirac(), rows * 0 + width) if by_errors else (Gaussian(width, None), None)
    wrapped = VicinalRegressor(model, vicinity, random_state=0).fit(rows, rows["a"], x_std=errors)
    assert np.polyfit(rows["a"], wrapped.predict(rows), 1)[0] == pytest.approx(0.5, abs=0.07)


def test_steps_are_fitted_on_the_real_rows():
    wrapped = VicinalRegressor(scaled(LINEAR), Gaussian(3.0)).fit(X, X[:, 0])
    np.testing.assert_allclose(wrapped.estimator_[0].scale_, 1)


@pytest.mark.parametrize(
    "model",
    [
        make_pipeline(StandardScaler(copy=False), PCA(copy=False), Ridge(100)),
        LassoCV(copy_X=False),
    ],
)
def test_in_place_steps_change_neither_rows_nor_draws(model):
    rows = 5 * X + 3
    wrapped = VicinalRegressor(model, Gaussian(1e-9)).fit(rows, X[:, 0])
    np.testing.assert_array_equal(rows, 5 * X + 3)
    plain = clone(model).fit(rows, X[:, 0])
    np.testing.assert_allclose(wrapped.predict(5 * X), plain.predict(5 * X), atol=1e-3)


def test_draws_keep_the_cross_fitted_encoding_of_their_rows():
    rows = np.column_stack([X, rng.integers(100, size=300)])
    encoder = make_column_transformer((TargetEncoder(), [3]), remainder="passthrough")
    wrapped = VicinalRegressor(make_pipeline(encoder, LINEAR)).fit(rows, rng.normal(size=300))
    # Encoded with their own targets, the rows would give a slope above 1.
    assert abs(wrapped.estimator_[-1].coef_[0]) < 0.4


def test_search_keeps_its_class_and_scores_the_vicinal_model():
    model, grid = scaled(KNeighborsRegressor()), {"kneighborsregressor__n_neighbors": [1, 9]}
    wrapped = VicinalRegressor(model, Gaussian(0.5), random_state=0)
    search = clone(wrapped).set_params(estimator=GridSearchCV(model, grid, cv=FOLDS))
    search = search.fit(X, X[:, 0]).estimator_
    assert type(search.estimator) is type(search.best_estimator_) is type(model)
    (name, value), *others = search.best_params_.items()
    assert (name, others) == ("kneighborsregressor__n_neighbors", [])
    assert search.best_estimator_[-1].n_neighbors == 10 * value
    by_hand = cross_val_score(
        wrapped.set_params(**{f"estimator__{name}": value}), X, X[:, 0], cv=FOLDS
    )
    assert search.best_score_ == pytest.approx(by_hand.mean())


@pytest.mark.parametrize("container", [np.asarray, pd.DataFrame, sparse.csr_array])
@pytest.mark.parametrize("preprocessing", ["passthrough", StandardScaler(with_mean=False)])
def test_mixup_carries_no_row_across_the_folds_of_a_search(preprocessing, container):
    search = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [1]}, cv=FOLDS)
    wrapped = VicinalClassifier(make_pipeline(preprocessing, search), Mixup(), random_state=0)
    assert wrapped.fit(container(X), COINS).estimator_[-1].best_score_ < 0.6


def test_a_member_finds_its_own_rows_among_equal_ones():
    def remember(texts, rng):
        seen.append(sorted(texts))
        return texts

    # The vectorizer ignores single letters, so the rows are equal but for their labels.
    seen, texts = [], np.array([f"film {letter}" for letter in "abcdef"], dtype=object)
    model = make_pipeline(CountVectorizer(), OneVsOneClassifier(LogisticRegression()))
    VicinalClassifier(model, FunctionVicinity(remember), n_draws=1).fit(texts, [0, 0, 1, 1, 1, 2])
    assert seen[0] == texts[:5].tolist()


@pytest.mark.parametrize(
    "model",
    [
        MultiOutputRegressor(ensemble.RandomForestRegressor(3, random_state=0)),
        ensemble.RandomForestRegressor(12, min_samples_leaf=5, max_depth=2, random_state=0),
    ],
)
@pytest.mark.parametrize("n_draws", [1, 4])
def test_each_tree_gets_the_sample_that_it_gets_in_the_plain_forest(model, n_draws):
    rows, weight, targets = X[:, :1], 1 + COINS, X[:, 1:]
    wrapped = VicinalRegressor(model, FunctionVicinity(lambda X, rng: X), n_draws=n_draws)
    np.testing.assert_allclose(
        wrapped.fit(rows, targets, weight).predict(rows),
        clone(model).fit(rows, targets, weight).predict(rows),
    )


@pytest.mark.parametrize("kind", [ensemble.RandomForestClassifier, ensemble.BaggingClassifier])
def test_an_out_of_bag_score_raises(kind):
    with pytest.raises(ValueError, match=r"oob_score=False.*cross_val_score"):
        VicinalClassifier(scaled(kind(oob_score=True))).fit(X, COINS)
    boosting = ensemble.GradientBoostingClassifier(n_estimators=2, subsample=0.5)
    assert not hasattr(VicinalClassifier(boosting).fit(X, COINS).estimator_, "oob_score_")


def test_boosting_stops_early_by_the_real_rows():
    model = ensemble.HistGradientBoostingClassifier(early_stopping=True, random_state=0)
    rounds = clone(model).fit(X, COINS).n_iter_
    assert VicinalClassifier(model).fit(X, COINS).estimator_.n_iter_ == rounds < 30
    # It stops by itself above 10,000 rows, and 15,000 draws are not that.
    automatic = VicinalClassifier(type(model)(max_iter=2), n_draws=50).fit(X, COINS)
    assert not automatic.estimator_.do_early_stopping_


@short_training
@pytest.mark.parametrize(
    "model", [SGDRegressor(random_state=0), MLPRegressor(hidden_layer_sizes=(2,), max_iter=7)]
)
def test_a_stochastic_solver_gets_one_fresh_draw_in_each_of_its_epochs(model):
    def count(rows, rng):
        sizes.append(len(rows))
        return rows

    sizes, plain = [], clone(model).fit(X, X[:, 0])
    fitted = VicinalRegressor(model, FunctionVicinity(count)).fit(X, X[:, 0]).estimator_
    assert sizes == [len(X)] * plain.n_iter_
    assert (fitted.t_, fitted.get_params()) == (plain.t_, plain.get_params())


@pytest.mark.parametrize("class_weight", [None, "balanced"])
@pytest.mark.parametrize("start", [{}, {"coef_init": np.ones((10, 64))}])
def test_each_class_of_sgd_stops_after_its_own_epochs(class_weight, start):
    rows, labels = (each[:150] for each in load_digits(return_X_y=True))
    model = SGDClassifier(shuffle=False, class_weight=class_weight)
    wrapped = VicinalClassifier(model, FunctionVicinity(lambda X, rng: X))
    found = wrapped.fit(rows / 16, labels, **start).coef_
    expected = clone(model).fit(rows / 16, labels, **clone(start, safe=False)).coef_
    np.testing.assert_allclose(found, expected, atol=1e-6)


@short_training
def test_sgd_on_images_holds_one_draw_in_memory():
    images = rng.integers(256, size=(2000, 784), dtype=np.uint8)
    wrapped, labels = VicinalClassifier(SGDClassifier(max_iter=2), Affine()), np.arange(2000) % 3
    wrapped.fit(images[:9], labels[:9])  # compiles
    tracemalloc.start()
    wrapped.fit(images, labels)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.5 * images.astype(float).nbytes


@platt
@pytest.mark.parametrize("labels", [COINS[:90], np.arange(90) % 3, np.append(COINS[:89], 2)])
def test_svm_probabilities_are_calibrated_on_random_labels(labels):
    model = SVC(C=100, gamma=3, probability=True)
    wrapped = VicinalClassifier(model, Gaussian(0.01), random_state=0).fit(X[:90], labels)
    plain = clone(model).set_params(random_state=0).fit(X[:90], labels)
    new = np.random.default_rng(0).choice(labels, 210)
    found, expected = (
        log_loss(new, each.predict_proba(X[90:]), labels=plain.classes_)
        for each in (wrapped, plain)
    )
    assert found < expected + 0.05


class OwnSearch(RegressorMixin, BaseEstimator):
    def __init__(self, cv=FOLDS):
        self.cv = cv

    def fit(self, X, y):
        self.score_ = cross_val_score(KNeighborsRegressor(1), X, y, cv=self.cv).mean()
        return self


def test_an_unknown_learner_with_a_cv_keeps_a_rows_draws_in_one_fold():
    found = VicinalRegressor(OwnSearch(), Gaussian(1e-9)).fit(X, COINS).estimator_
    assert found.score_ == pytest.approx(OwnSearch().fit(X, COINS).score_)
    assert isinstance(found.cv, KFold)
    with pytest.raises(ValueError, match="Wrap a GridSearchCV"):
        VicinalRegressor(OwnSearch(), Mixup()).fit(X, COINS)


@pytest.mark.parametrize("sampler", [RandomOverSampler(random_state=0), SMOTE(random_state=0)])
@pytest.mark.parametrize(
    ("vicinity", "container"), [(Gaussian(1.0), np.asarray), (Dropout(0.5), sparse.csr_array)]
)
def test_a_samplers_new_rows_get_draws_too(sampler, vicinity, container):
    class Spy(ClassifierMixin, BaseEstimator):
        def fit(self, X, y):
            dense = X.toarray() if sparse.issparse(X) else X
            self.spread_ = dense.reshape(-1, 10, 3).std(axis=1).sum(axis=1)
            return self

    model = make_sampler_pipeline(StandardScaler(with_mean=False), sampler, Spy())
    wrapped = VicinalClassifier(model, vicinity).fit(container(X), np.arange(300) < 30)
    assert len(wrapped.estimator_[-1].spread_) == 2 * 270
    assert wrapped.estimator_[-1].spread_.min() > 0


def test_a_sampler_may_make_rows_with_categories():
    rows = pd.DataFrame({"x": X[:, 0], "town": rng.choice(list("pqr"), 300)})
    encoder = make_column_transformer((OneHotEncoder(), ["town"]), remainder="passthrough")
    sampler, labels = SMOTENC(["town"], random_state=0), X[:, 0] + X[:, 1] > 1.5
    model = make_sampler_pipeline(sampler, encoder, LogisticRegression(tol=1e-9))
    found = VicinalClassifier(model, Gaussian(1e-9)).fit(rows, labels).predict_proba(rows)
    np.testing.assert_allclose(found, model.fit(rows, labels).predict_proba(rows), atol=1e-6)


class NeverSeen(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        self.svm_ = SVC(C=10).fit(X, y)
        self.classes_ = self.svm_.classes_
        return self

    def predict(self, X):
        return self.svm_.predict(X)


@pytest.fixture(scope="module")
def digit_splits():
    digits = load_dataset("mnist")
    options = {"train_size": 150, "test_size": 500, "stratify": digits.y}
    return [train_test_split(digits.X, digits.y, random_state=s, **options) for s in range(3)]


@platt
@pytest.mark.parametrize(
    "model",
    [
        SVC(C=10),
        SVC(C=10, probability=True),
        GridSearchCV(SVC(), {"C": [1, 100]}, cv=2),
        CalibratedClassifierCV(SVC(C=10), cv=2, ensemble=False),
        NeverSeen(),
        ensemble.RandomForestClassifier(30, random_state=0),
    ],
)
def test_turning_150_digits_lowers_the_error(model, digit_splits):
    gains = []
    for train, test, y, y_test in digit_splits:
        wrapped = VicinalClassifier(model, Affine(), random_state=0)
        plain, vicinal = (
            each.fit(train, y).score(test, y_test) for each in (clone(model), wrapped)
        )
        gains.append(vicinal - plain)
    # The gain is near 5 points, and three splits measure it to within about one.
    assert np.mean(gains) > 0.03
