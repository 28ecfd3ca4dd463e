"""With a vanishing width, a wrapped model is the plain one, up to its own randomness."""

import warnings

import numpy as np
import pytest
from imblearn import combine, over_sampling, under_sampling
from imblearn import ensemble as balanced
from imblearn.pipeline import make_pipeline as make_sampler_pipeline
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn import ensemble, linear_model, multiclass
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.feature_selection import (
    RFE,
    RFECV,
    GenericUnivariateSelect,
    SelectFromModel,
    SequentialFeatureSelector,
)
from sklearn.gaussian_process import GaussianProcessRegressor, kernels
from sklearn.model_selection import (
    FixedThresholdClassifier,
    GridSearchCV,
    HalvingGridSearchCV,
    KFold,
    RandomizedSearchCV,
    TunedThresholdClassifierCV,
)
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor, NearestCentroid
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import Pipeline, make_pipeline, make_union
from sklearn.preprocessing import KBinsDiscretizer, SplineTransformer, StandardScaler
from sklearn.semi_supervised import SelfTrainingClassifier
from sklearn.svm import SVC, NuSVC
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from sklearn.utils import all_estimators, get_tags
from sklearn.utils.validation import has_fit_parameter
from xgboost import XGBClassifier, XGBRegressor

from vrmlib import Dirac, Gaussian, Mixup, VicinalClassifier, VicinalRegressor

# From scikit-learn 1.10, this import is needless and says so.
with warnings.catch_warnings(action="ignore"):
    from sklearn.experimental import enable_iterative_imputer  # noqa: F401

rng = np.random.default_rng(0)
ROWS = rng.normal(6, 1, size=(290, 4))
X, X_NEW = ROWS[:90], ROWS[90:]
TARGET = 8 + (X - 6) @ [1, 0.7, 0.3, 0] + rng.normal(size=len(X))
LABELS = (np.quantile(TARGET, 0.7) < TARGET).astype(int)
THREE_LABELS = np.digitize(TARGET, np.quantile(TARGET, [0.2, 0.6]))
WEIGHT = rng.uniform(0.2, 3, len(X))

# Each is a vicinity, and the arguments of fit.
LIMITS = {
    "gaussian": (Gaussian(1e-9), {}),
    "mixup": (Mixup(1e-9), {}),
    "weights": (Gaussian(1e-9), {"sample_weight": WEIGHT}),
    "x_std": (Dirac(), {"x_std": np.full(X.shape, 1e-9)}),
}
SMALL = {"n_estimators": 10, "n_components": 3, "k": 2, "n_clusters": 3, "max_subpopulation": 50}
SLOW_STEPS = ("Dictionary", "SparsePCA", "LatentDirichlet")


def default_instances(kinds):
    for name, kind in kinds:
        try:
            with warnings.catch_warnings(action="ignore"):
                get_tags(model := kind())
        except (AttributeError, TypeError):  # A meta-estimator needs its members.
            continue
        small = SMALL | ({"max_iter": 3} if any(word in name for word in SLOW_STEPS) else {})
        yield model.set_params(**{key: small[key] for key in small.keys() & model.get_params()})


def classes_in(*modules):
    return [(name, getattr(module, name)) for module in modules for name in module.__all__]


def predicts(model):
    return is_classifier(model) or is_regressor(model)


def scaled(model):
    return make_pipeline(StandardScaler(), model)


FOLDS = KFold(3, shuffle=True, random_state=0)
TREE, LOGISTIC = DecisionTreeRegressor(min_samples_leaf=5), linear_model.LogisticRegression()
RIDGE, QUIET = linear_model.Ridge(20), {"verbose": -1, "n_jobs": 1, "n_estimators": 15}
XGB = {"n_jobs": 1, "n_estimators": 15, "max_depth": 2}
SCIKIT_LEARN = list(default_instances(all_estimators(["classifier", "regressor", "transformer"])))
LEARNERS = [
    *filter(predicts, SCIKIT_LEARN),
    DecisionTreeClassifier(min_samples_split=12, class_weight="balanced"),
    ensemble.ExtraTreesRegressor(10, min_samples_leaf=4),
    ensemble.GradientBoostingRegressor(n_iter_no_change=2, learning_rate=0.3),
    ensemble.GradientBoostingRegressor(n_estimators=20, subsample=0.5, min_samples_leaf=5),
    ensemble.HistGradientBoostingClassifier(early_stopping=True, n_iter_no_change=2),
    ensemble.HistGradientBoostingRegressor(max_iter=10, l2_regularization=20),
    ensemble.RandomForestClassifier(10, min_samples_leaf=5, class_weight="balanced_subsample"),
    ensemble.RandomForestRegressor(10, max_samples=0.3),
    GaussianProcessRegressor(kernels.RBF() + kernels.WhiteKernel(), normalize_y=True),
    KNeighborsClassifier(7, weights="distance"),
    LinearDiscriminantAnalysis(solver="lsqr", shrinkage="auto"),
    scaled(linear_model.LogisticRegression(class_weight={0: 1, 1: 5})),
    linear_model.LogisticRegressionCV(Cs=4, class_weight="balanced"),
    linear_model.ElasticNetCV(l1_ratio=[0.2, 0.9], cv=FOLDS),
    linear_model.RidgeClassifier(class_weight="balanced"),
    NearestCentroid(shrink_threshold=1.0),
    NuSVC(nu=0.3, probability=True),
    SVC(class_weight="balanced"),
    SVC(probability=True),
    scaled(linear_model.SGDClassifier("log_loss", alpha=0.05, class_weight="balanced")),
    scaled(linear_model.SGDRegressor(early_stopping=True, average=True)),
    scaled(linear_model.SGDRegressor(learning_rate="adaptive", eta0=0.1)),
    scaled(MLPClassifier((8,), early_stopping=True, learning_rate_init=0.02)),
    scaled(MLPRegressor(hidden_layer_sizes=(8,), solver="sgd", batch_size=20, max_iter=20)),
    XGBClassifier(scale_pos_weight=2, **XGB),
    XGBRegressor(min_child_weight=5, reg_lambda=10, **XGB),
    XGBRegressor(subsample=0.5, **XGB),
    XGBRegressor(num_parallel_tree=3, subsample=0.8, colsample_bynode=0.8, **XGB),
    LGBMClassifier(class_weight="balanced", **QUIET),
    LGBMClassifier(is_unbalance=True, **QUIET),
    LGBMRegressor(min_data=8, reg_lambda=10, **QUIET),
    LGBMRegressor(subsample=0.5, subsample_freq=1, min_child_samples=5, **QUIET),
]
SEARCH = GridSearchCV(TREE, {"max_depth": [1, 2, None]}, cv=FOLDS)
MEMBERS = [("search", SEARCH), ("ridge", scaled(RIDGE))]
COMPOSITES = [
    SEARCH,
    scaled(SEARCH),
    RandomizedSearchCV(KNeighborsRegressor(), {"n_neighbors": [1, 5, 15]}, n_iter=3, cv=FOLDS),
    HalvingGridSearchCV(RIDGE, {"alpha": [0.1, 10, 1000]}, cv=FOLDS),
    GridSearchCV(Pipeline([("last", RIDGE)]), {"last": [TREE, linear_model.Ridge()]}, cv=FOLDS),
    ensemble.StackingRegressor(MEMBERS, cv=FOLDS),
    scaled(ensemble.StackingRegressor(MEMBERS, scaled(RIDGE), cv=FOLDS, passthrough=True)),
    ensemble.StackingClassifier([("a", SVC()), ("b", KNeighborsClassifier())]),
    ensemble.VotingRegressor([*MEMBERS, ("sgd", scaled(linear_model.SGDRegressor()))]),
    ensemble.AdaBoostClassifier(DecisionTreeClassifier(min_samples_leaf=20), n_estimators=5),
    ensemble.AdaBoostClassifier(ensemble.RandomForestClassifier(3, max_depth=1), n_estimators=3),
    ensemble.BaggingRegressor(RIDGE, 4, max_features=2, max_samples=0.5, bootstrap=False),
    ensemble.BaggingRegressor(scaled(KNeighborsRegressor()), 4),
    CalibratedClassifierCV(scaled(DecisionTreeClassifier(max_depth=3)), method="isotonic", cv=3),
    CalibratedClassifierCV(SVC(), ensemble=False),
    FixedThresholdClassifier(LOGISTIC, threshold=0.3),
    TunedThresholdClassifierCV(LOGISTIC),
    multiclass.OneVsRestClassifier(scaled(LOGISTIC)),
    multiclass.OneVsOneClassifier(ensemble.RandomForestClassifier(4)),
    multiclass.OutputCodeClassifier(LOGISTIC, code_size=4),
    SelfTrainingClassifier(LOGISTIC),
    TransformedTargetRegressor(TREE, func=np.log, inverse_func=np.exp),
    RFE(RIDGE),
    RFECV(TREE, cv=FOLDS),
    *default_instances(classes_in(balanced)),
    balanced.BalancedRandomForestClassifier(10, bootstrap=True, min_samples_leaf=3),
]
STEPS = [
    *(each for each in SCIKIT_LEARN if hasattr(each, "transform")),
    GenericUnivariateSelect(mode="fpr", param=0.05),
    KBinsDiscretizer(strategy="uniform"),
    make_column_transformer((StandardScaler(), [0, 1]), remainder=SplineTransformer()),
    make_union(StandardScaler(), SelectFromModel(RIDGE)),
    SequentialFeatureSelector(LOGISTIC, cv=2),
    SplineTransformer(knots="quantile"),
]
SAMPLERS = list(default_instances(classes_in(combine, over_sampling, under_sampling)))


def seeded(model, seed):
    seeds = {name: seed for name in model.get_params() if name.endswith("random_state")}
    return clone(model).set_params(**seeds)


def outputs(model):
    methods = [name for name in ("decision_function", "predict_proba") if hasattr(model, name)]
    return {name: getattr(model, name)(X_NEW) for name in methods or ["predict"]}


def fitted_plainly(model, y, weight):
    """Give the weights to each step that takes them, as the wrapper does."""
    if weight is None:
        return model.fit(X, y)
    if not isinstance(model, Pipeline):
        return model.fit(X, y, sample_weight=weight)
    *steps, (last, _) = model.steps
    names = [last, *(name for name, step in steps if has_fit_parameter(step, "sample_weight"))]
    return model.fit(X, y, **{f"{name}__sample_weight": weight for name in names})


def reruns_of(model):
    """Yield the model with other seeds. A booster's bins are just as arbitrary as its seed."""
    settings = model.get_params()
    n_seeds = 7 if hasattr(model, "partial_fit") else 3
    if any(name.endswith("random_state") for name in settings):
        yield from (seeded(model, seed + 1) for seed in range(n_seeds))
    if "max_bins" in settings:
        yield seeded(model, 0).set_params(max_bins=2 * len(X) // 3)
    if "min_child_samples" in settings:
        yield seeded(model, 0).set_params(min_data_in_bin=2)


def check(model, y, limit):
    vicinity, arguments = LIMITS[limit]
    weight = arguments.get("sample_weight")
    with warnings.catch_warnings(record=True) as own_warnings:
        warnings.simplefilter("always")
        # Some meta-estimators drop the weights of a pipeline, which the wrapper does not.
        warnings.filterwarnings("error", ".*does not appear to accept sample_weight")
        try:
            models = [seeded(model, 0), *reruns_of(model)]
            plain, *reruns = (outputs(fitted_plainly(each, y, weight)) for each in models)
            assert all(np.isfinite(each).all() for each in plain.values())
        except (AssertionError, AttributeError, IndexError, TypeError, UserWarning, ValueError):
            pytest.skip("the plain model does not take these rows or weights")
    with warnings.catch_warnings():
        for each in own_warnings:
            warnings.simplefilter("ignore", each.category)
        wrapper = VicinalClassifier if is_classifier(model) else VicinalRegressor
        wrapped = wrapper(seeded(model, 0), vicinity, n_draws=4, random_state=0)
        found = outputs(wrapped.fit(X, y, **arguments))
    for method, expected in plain.items():
        own_randomness = max((size(each[method] - expected) for each in reruns), default=0)
        # Dividing by n - 1, or placing a bin's edge, moves a fit by about 1 / n.
        scale = size(expected) if method == "decision_function" else np.std(expected)
        assert size(found[method] - expected) <= 2 * own_randomness + 3 / len(X) * scale + 1e-6


def size(values):
    return np.sqrt(np.mean(np.square(values)))


def name(model):
    return type(model[-1] if isinstance(model, Pipeline) else model).__name__


@pytest.mark.parametrize("limit", LIMITS)
@pytest.mark.parametrize("model", [*LEARNERS, *COMPOSITES], ids=name)
def test_every_predictor(model, limit):
    y = LABELS if is_classifier(model) else TARGET
    check(model, np.column_stack([y, X[:, 0] ** 2]) if "MultiTask" in name(model) else y, limit)


@pytest.mark.parametrize("model", [*filter(is_classifier, [*LEARNERS, *COMPOSITES])], ids=name)
def test_every_classifier_with_three_classes(model):
    check(model, THREE_LABELS, "gaussian")


@pytest.mark.parametrize(
    "model",
    [
        DecisionTreeRegressor(),
        ensemble.AdaBoostRegressor(n_estimators=3, random_state=0),
        ensemble.ExtraTreesRegressor(3),
        ensemble.HistGradientBoostingRegressor(min_samples_leaf=1, max_iter=5),
        ensemble.RandomForestRegressor(3, random_state=0),
    ],
    ids=name,
)
def test_noise_does_not_let_a_tree_tell_equal_rows_apart(model):
    rows = np.column_stack([X[:, :2].round(), np.ones(len(X))])
    wrapped = VicinalRegressor(model, Gaussian(1e-3, None)).fit(rows, TARGET)
    np.testing.assert_allclose(wrapped.predict(rows), clone(model).fit(rows, TARGET).predict(rows))


@pytest.mark.parametrize("step", STEPS, ids=name)
def test_every_step(step):
    check(make_pipeline(step, RIDGE), LABELS, "gaussian")


@pytest.mark.parametrize("limit", ["gaussian", "mixup", "x_std"])
@pytest.mark.parametrize("sampler", SAMPLERS, ids=name)
def test_every_sampler(sampler, limit):
    model = make_sampler_pipeline(StandardScaler(), sampler, SplineTransformer(), LOGISTIC)
    check(model, LABELS, limit)
