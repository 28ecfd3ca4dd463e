import pickle

import numpy as np
import pandas as pd
import pyarrow
import pytest
from scipy import sparse
from sklearn import config_context
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.datasets import make_classification, make_regression
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import (
    AdaBoostClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge, SGDRegressor
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from vrmlib import (
    Compose,
    Dirac,
    FunctionVicinity,
    Gaussian,
    Mixup,
    UniformBall,
    VicinalClassifier,
    VicinalLogisticRegression,
    VicinalRegressor,
    vicinal_risk,
)
from vrmlib._sklearn import plain_logistic

X, codes = make_classification(
    90, 4, n_informative=3, n_redundant=0, n_classes=3, n_clusters_per_class=1, random_state=0
)
y = np.array(["ant", "bee", "cat"])[codes]
EXACT_COPIES = FunctionVicinity(lambda X, rng: X)
MODELS = [
    LogisticRegression(),
    SVC(),
    DecisionTreeClassifier(random_state=0),
    RandomForestClassifier(5, random_state=0),
    HistGradientBoostingClassifier(max_iter=5),
    MLPClassifier((8,), solver="lbfgs", max_iter=30, random_state=0),
    KNeighborsClassifier(),
    LinearDiscriminantAnalysis(),
    make_pipeline(StandardScaler(), SVC()),
    make_pipeline(StandardScaler(), AdaBoostClassifier(n_estimators=9, random_state=0)),
]
short_training = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


@short_training
@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("vicinity", [Dirac(), Gaussian(0.0)])
def test_zero_width_is_the_plain_model(model, vicinity):
    wrapped, plain = VicinalClassifier(model, vicinity).fit(X, y), clone(model).fit(X, y)
    for method in ("predict", "predict_proba", "decision_function"):
        assert hasattr(wrapped, method) == hasattr(plain, method)
        if hasattr(plain, method):
            np.testing.assert_array_equal(getattr(wrapped, method)(-X), getattr(plain, method)(-X))


@short_training
@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("vicinity", [Gaussian(), UniformBall(), Mixup()])
def test_models_learn_text_labels_from_frames(model, vicinity):
    frame = pd.DataFrame(X, columns=list("abcd"))
    wrapped = VicinalClassifier(model, vicinity, n_draws=3, random_state=0).fit(frame, pd.Series(y))
    assert wrapped.classes_.tolist() == ["ant", "bee", "cat"]
    assert wrapped.estimator_.feature_names_in_.tolist() == list("abcd")
    assert wrapped.score(frame, y) > clone(model).fit(X, y).score(X, y) - 0.15


@pytest.mark.parametrize("routing", [False, True])
def test_weights_reach_nested_steps_so_copies_leave_the_penalty_alone(routing):
    weight = np.random.default_rng(0).uniform(0.1, 3, len(y))
    scaler = StandardScaler().fit(X, sample_weight=weight)
    plain = plain_logistic(0.05, tol=1e-9)
    nested = make_pipeline(make_pipeline(StandardScaler()), make_pipeline("passthrough", plain))
    with config_context(enable_metadata_routing=routing):
        wrapped = VicinalClassifier(nested, EXACT_COPIES).fit(X, y, sample_weight=weight)
    plain.fit(scaler.transform(X), y, sample_weight=weight)
    np.testing.assert_allclose(wrapped.estimator_[-1][-1].coef_, plain.coef_, atol=1e-7)


@short_training
@pytest.mark.parametrize(
    "model",
    [
        SGDRegressor(alpha=1.0, max_iter=30, tol=None, random_state=0),
        MLPRegressor(
            hidden_layer_sizes=(), alpha=50, batch_size=50, learning_rate_init=0.01, random_state=0
        ),
    ],
)
def test_copies_leave_the_penalty_of_stochastic_solvers_alone(model):
    rows = np.random.default_rng(0).normal(size=(300, 1))
    wrapped = VicinalRegressor(model, EXACT_COPIES).fit(rows, rows[:, 0])
    # Either penalty is as strong as the data, and so halves the slope.
    assert np.diff(wrapped.predict([[0], [1]])) == pytest.approx(0.5, abs=0.05)


def test_sampled_gaussian_least_squares_is_ridge():
    rows, target = make_regression(40, 3, noise=5, random_state=0)
    wrapped = VicinalRegressor(
        LinearRegression(), Gaussian(0.5, None), n_draws=3000, random_state=0
    )
    expected = Ridge(alpha=40 * 0.25).fit(rows, target).coef_
    np.testing.assert_allclose(wrapped.fit(rows, target).coef_, expected, atol=0.5)


def test_whole_number_targets_are_averaged_not_taken_for_classes():
    rows = np.array([[0.0], [1.0]] * 5)
    wrapped = VicinalRegressor(LinearRegression(), Mixup(5.0)).fit(rows, np.array([0, 1] * 5))
    assert wrapped.vicinity_.task_ == "regression"
    assert wrapped.coef_ == pytest.approx(1)


def test_copies_never_reach_an_outer_fold():
    rng = np.random.default_rng(0)
    rows, coin_flips = rng.normal(size=(400, 5)), rng.integers(2, size=400)
    wrapped = VicinalClassifier(KNeighborsClassifier(), Gaussian(0.05), random_state=0)
    assert cross_val_score(wrapped, rows, coin_flips).mean() == pytest.approx(0.5, abs=0.1)


def test_model_without_weights_refuses_explicit_ones():
    wrapped = VicinalClassifier(make_pipeline(StandardScaler(), LinearDiscriminantAnalysis()))
    assert not wrapped.fit(X, y).weighted_
    with pytest.raises(ValueError, match="does not accept sample_weight"):
        wrapped.fit(X, y, sample_weight=np.ones(len(y)))


@pytest.mark.parametrize("kind", [Gaussian, Mixup])
def test_categories_reach_the_encoder_untouched(kind):
    frame = pd.DataFrame({"size": X[:, 0], "town": y, "floor": codes})
    encoder = make_column_transformer((OneHotEncoder(), ["town", "floor"]), remainder="passthrough")
    model = make_pipeline(encoder, LogisticRegression())
    wrapped = VicinalClassifier(model, kind(columns=["size"]), random_state=0).fit(frame, y)
    assert wrapped.estimator_[0].transformers_[0][1].categories_[1].tolist() == [0, 1, 2]
    assert wrapped.score(frame, y) == 1


def test_sparse_mixup_equals_dense():
    wrapped = VicinalClassifier(LogisticRegression(tol=1e-8), Mixup(), random_state=0)
    dense = clone(wrapped).fit(X, y).coef_
    np.testing.assert_allclose(wrapped.fit(sparse.csr_array(X), y).coef_, dense, atol=1e-5)


def test_function_vicinity_can_transform_text():
    def synonym(texts, rng):
        return [text.replace("good", rng.choice(["good", "fine"])) for text in texts]

    model = make_pipeline(CountVectorizer(), LogisticRegression())
    wrapped = VicinalClassifier(model, FunctionVicinity(synonym), random_state=0)
    assert wrapped.fit(["good film", "dull film"], [1, 0]).predict(["fine"]).tolist() == [1]


def test_wrong_kind_of_model_or_vicinity_raises():
    with pytest.raises(ValueError, match="Use VicinalRegressor"):
        VicinalClassifier(Ridge()).fit(X, y)
    with pytest.raises(TypeError, match="vicinity must be an instance"):
        VicinalClassifier(SVC(), Gaussian).fit(X, y)


@pytest.mark.parametrize("model", [Ridge(), GridSearchCV(Ridge(), {"alpha": [1]})])
def test_several_outputs_are_fitted_as_one_at_a_time(model):
    wrapped, targets = VicinalRegressor(model, Mixup(), random_state=0), X[:, :2] ** 2
    singly = np.column_stack([clone(wrapped).fit(X, column).predict(X) for column in targets.T])
    np.testing.assert_allclose(wrapped.fit(X, targets).predict(X), singly)


def test_precomputed_kernel_works_only_without_a_vicinity():
    model, kernel = SVC(kernel="precomputed"), X @ X.T
    scores = cross_val_score(VicinalClassifier(model, Dirac()), kernel, y)
    np.testing.assert_array_equal(scores, cross_val_score(model, kernel, y))
    with pytest.raises(ValueError, match="precomputed kernel"):
        VicinalClassifier(model).fit(kernel, y)


def test_arrow_tables_keep_their_column_names():
    frame = pd.DataFrame({"size": X[:, 0], "town": y})
    encoder = make_column_transformer((OneHotEncoder(), ["town"]), remainder="passthrough")
    model = make_pipeline(encoder, LogisticRegression())
    wrapped = VicinalClassifier(model, Gaussian(columns=["size"]), random_state=0)
    expected = clone(wrapped).fit(frame, y).predict_proba(frame)
    table = pyarrow.table(frame)
    np.testing.assert_array_equal(wrapped.fit(table, y).predict_proba(table), expected)


@pytest.mark.parametrize(
    "vicinity",
    [Mixup(), Mixup().fit(X), Gaussian(relative_to="neighbors"), Compose([Gaussian(), Mixup()])],
)
@pytest.mark.parametrize(
    "model",
    [
        VicinalClassifier(GridSearchCV(make_pipeline(StandardScaler(), LogisticRegression()), {})),
        VicinalLogisticRegression(n_draws=2),
    ],
)
def test_a_pickle_holds_no_training_rows(model, vicinity):
    model = clone(model).set_params(vicinity=vicinity).fit(X, y, sample_weight=1 + codes)
    saved = pickle.dumps(model)
    assert not any(cell.tobytes() in saved for cell in X.flat)
    # Centred rows have other bytes, so the size must not grow with the rows either.
    more = clone(model).fit(np.vstack([X, X + 1, X + 2]), np.tile(y, 3), np.tile(1 + codes, 3))
    assert len(pickle.dumps(more)) < len(saved) + X.nbytes / 4
    assert model.vicinity_.sample(X, y).X.shape[1] == 4
    loaded = pickle.loads(saved)
    np.testing.assert_array_equal(loaded.predict_proba(X), model.predict_proba(X))
    assert 0 < vicinal_risk(loaded, X, y, loaded.vicinity_, n_draws=2).value < 1


def test_without_a_seed_the_draws_follow_numpys_global_one():
    def slopes(seed):
        np.random.seed(seed)  # noqa: NPY002
        return VicinalRegressor(Ridge()).fit(X, codes).coef_.tolist()

    assert slopes(7) == slopes(7) != slopes(8)


def test_memory_error_gives_applicable_advice():
    with pytest.raises(ValueError, match=r"Lower n_draws.*VicinalLogisticRegression need no draws"):
        VicinalClassifier(SVC(), n_draws=2**40).fit(X, y)
    for model in (VicinalClassifier(SVC(), Mixup()), VicinalLogisticRegression(Mixup())):
        with pytest.raises(ValueError, match=r"Lower n_draws to [\d,]+ or less\.$"):
            model.set_params(n_draws=2**30).fit(X, y)
