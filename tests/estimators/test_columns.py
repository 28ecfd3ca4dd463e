import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import SMOTENC
from imblearn.pipeline import make_pipeline as make_sampler_pipeline
from lightgbm import LGBMClassifier
from sklearn.base import clone
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.decomposition import PCA
from sklearn.ensemble import HistGradientBoostingClassifier, StackingClassifier, VotingClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import BernoulliNB, CategoricalNB, MultinomialNB
from sklearn.pipeline import Pipeline, make_pipeline, make_union
from sklearn.preprocessing import (
    Binarizer,
    FunctionTransformer,
    KBinsDiscretizer,
    OneHotEncoder,
    OrdinalEncoder,
    StandardScaler,
    TargetEncoder,
)
from xgboost import XGBClassifier

from vrmlib import (
    Compose,
    Dropout,
    FunctionVicinity,
    Gaussian,
    Mixup,
    TimeShift,
    UniformBall,
    VicinalClassifier,
    VicinalLinearClassifier,
    VicinalLogisticRegression,
    VicinalRegressor,
    VicinalRidge,
    Vicinity,
    certify,
    certify_robust,
    compare,
    guarantees,
    vicinal_risk,
)
from vrmlib._input.columns import fixed_columns
from vrmlib.bounds import omega, vicinal_risk_bound
from vrmlib.problems import TablePopulation

rng = np.random.default_rng(0)
X = pd.DataFrame(
    {"x": rng.normal(size=120), "shop": rng.integers(0, 6, 120), "age": rng.integers(0, 30, 120)}
)
y = X["shop"].to_numpy() % 2
LINEAR, ONE_HOT = LogisticRegression(), OneHotEncoder(handle_unknown="ignore")


def on(columns, step=ONE_HOT):
    return make_column_transformer((step, columns), remainder="passthrough")


def then_linear(*steps):
    return make_pipeline(*steps, LINEAR)


def typed(rows):
    return rows.astype({"shop": "category"})


def category_columns(model, rows, labels):
    return fixed_columns(rows, labels, [model]).positions()


def even_shop(rows):
    return rows.assign(shop=rows["shop"].isin([0, 2, 4]))


ENCODED = then_linear(on(["shop"]))


@pytest.mark.parametrize(
    "model",
    [
        ENCODED,
        then_linear(on([-2], OrdinalEncoder())),
        then_linear(on([False, True, False], TargetEncoder())),
        then_linear(on(slice("shop", "shop"))),
        then_linear(on(make_column_selector("^sh"))),
        then_linear(on(["shop"], make_pipeline(SimpleImputer(), ONE_HOT))),
        then_linear(on(["age", "shop"], on([1]))),
        then_linear(make_column_transformer(("drop", ["x", "age"]), remainder=ONE_HOT)),
        then_linear(make_union(StandardScaler(), on(["shop"]))),
        then_linear(SimpleImputer(), StandardScaler(), on([1])),
        then_linear(on(["age"], StandardScaler()), on([2])),
        then_linear(FrozenEstimator(StandardScaler().fit(X)), on([1])),
        then_linear(FunctionTransformer(lambda rows: rows.astype(str)), on(["shop"])),
        then_linear(FrozenEstimator(on(["shop"]).fit(X))),
        make_pipeline(on(["shop"], "passthrough"), XGBClassifier(feature_types=["c", "q", "q"])),
        make_pipeline(FunctionTransformer(typed), HistGradientBoostingClassifier()),
        make_sampler_pipeline(SMOTENC(["shop"], categorical_encoder=ONE_HOT), LINEAR),
        HistGradientBoostingClassifier(categorical_features=["shop"]),
        HistGradientBoostingClassifier(categorical_features=[False, True, False]),
        LGBMClassifier(categorical_feature="name:shop"),
        VotingClassifier([("a", LINEAR), ("b", ENCODED)]),
        StackingClassifier([("a", ENCODED)], CategoricalNB()),
        GridSearchCV(ENCODED, {}),
        GridSearchCV(Pipeline([("a", None), ("b", LINEAR)]), {"a": [None, on(["shop"])]}),
        then_linear(FunctionTransformer(even_shop)),
        LGBMClassifier(cat_column="1"),
    ],
)
def test_categories_are_found_wherever_they_are_declared(model):
    assert category_columns(model, X, y).tolist() == [1]


@pytest.mark.parametrize(
    "model",
    [
        "svm",
        LINEAR,
        HistGradientBoostingClassifier(),
        then_linear(KBinsDiscretizer(3, encode="ordinal", strategy="uniform"), ONE_HOT),
        then_linear(on(["x"], KBinsDiscretizer(7))),
        then_linear(SimpleImputer(strategy="most_frequent"), StandardScaler(), PCA()),
        then_linear(FunctionTransformer(lambda rows: rows + rng.normal(size=rows.shape))),
        then_linear(FunctionTransformer(lambda rows: rows + 1e9), StandardScaler()),
    ],
)
def test_continuous_columns_are_not_fixed(model):
    assert category_columns(model, X, y).size == 0


def test_a_category_is_traced_through_imputing():
    holed = X.mask(rng.random(X.shape) < 0.1).to_numpy()
    for imputer in (SimpleImputer(), SimpleImputer(strategy="most_frequent")):
        assert category_columns(then_linear(imputer, on([1])), holed, y).tolist() == [1]


@pytest.mark.parametrize("rows", [X, X.to_numpy()])
@pytest.mark.parametrize(
    "vicinity",
    [
        None,
        UniformBall(),
        Mixup(1.0),
        Dropout(),
        Compose([Gaussian(), Mixup()]),
        FunctionVicinity(lambda X, rng: X + rng.normal(0, 0.1, X.shape)),
    ],
)
def test_codes_reach_the_encoder_as_they_are(vicinity, rows):
    wrapped = VicinalClassifier(then_linear(on([1])), vicinity, random_state=0)
    wrapped.set_params(estimator__logisticregression__max_iter=1000).fit(rows, y)
    assert wrapped.estimator_[0].transformers_[0][1].categories_[0].tolist() == [*range(6)]
    assert wrapped.score(rows, y) == 1


def test_function_vicinity_may_replace_category_codes():
    def hide(rows, rng):
        return rows.assign(shop=rows["shop"].mask(rng.random(len(rows)) < 0.2, -1))

    wrapped = VicinalClassifier(ENCODED, FunctionVicinity(hide), random_state=0).fit(X, y)
    assert set(wrapped.vicinity_.sample(X).X["shop"]) == set(range(-1, 6))


def test_categories_may_be_declared_to_fit():
    model = LGBMClassifier(n_estimators=2, min_child_samples=1, verbose=-1, n_jobs=1)
    wrapped = VicinalClassifier(model).fit(X, y, categorical_feature=["shop"])
    assert wrapped.vicinity_.columns_.tolist() == [0, 2]


def test_encoded_text_needs_no_list_of_columns():
    rows = X.astype({"shop": str})
    assert VicinalClassifier(ENCODED, random_state=0).fit(rows, y).score(rows, y) == 1


def test_categorical_column_in_columns_raises():
    with pytest.raises(ValueError, match=r"\['shop'\] as categories"):
        VicinalClassifier(ENCODED, Gaussian(columns=["x", "shop"])).fit(X, y)


def test_a_category_has_no_measurement_error():
    assert VicinalClassifier(ENCODED, random_state=0).fit(X, y, x_std=X * 0 + 1).score(X, y) == 1


@pytest.mark.parametrize("vicinity", [None, Compose([Gaussian(), Mixup()])])
@pytest.mark.parametrize("model", [CategoricalNB(), then_linear(ONE_HOT)])
def test_with_only_categories_the_model_is_the_plain_one(model, vicinity):
    rows = X[["shop", "age"]]
    wrapped = VicinalClassifier(model, vicinity).fit(rows, y)
    plain = clone(model).fit(rows, y)
    np.testing.assert_array_equal(wrapped.predict_proba(rows), plain.predict_proba(rows))


def test_a_selector_by_type_still_finds_the_integers():
    integers = make_column_transformer((StandardScaler(), make_column_selector(dtype_include=int)))
    wrapped = VicinalClassifier(then_linear(integers)).fit(X, y)
    assert wrapped.estimator_[0].transformers_[0][2] == ["shop", "age"]
    assert callable(integers.transformers[0][2])


class Jitter(Vicinity):
    def perturb(self, X, rng):
        assert X.shape[1] == 3
        return X + rng.normal(0, 1e-9, X.shape)


@pytest.mark.parametrize("is_fitted", [False, True])
@pytest.mark.parametrize(
    "vicinity",
    [Gaussian(1e-9), Compose([Dropout(1e-9)]), FunctionVicinity(lambda X, rng: X + 1e-9), Jitter()],
)
def test_the_vicinal_risk_leaves_categories_alone(vicinity, is_fitted):
    vicinity = clone(vicinity).fit(X, y) if is_fitted else vicinity
    assert vicinal_risk(clone(ENCODED).fit(X, y), X, y, vicinity, n_draws=4).value == 0


def test_vanishing_width_gives_the_empirical_risk_with_categories():
    model = VicinalClassifier(ENCODED, Gaussian(1e-9), random_state=0).fit(X, y)
    for vicinity in (model.vicinity_, Gaussian(1e-9, columns=["x", "age"])):
        assert vicinal_risk(model, X, y, vicinity).value == 1 - model.score(X, y) == 0


def test_the_vicinal_risk_takes_rows_too_few_to_refit_a_step():
    model = then_linear(KBinsDiscretizer(3, encode="ordinal", strategy="kmeans"), ONE_HOT).fit(X, y)
    risk = vicinal_risk(model, X[:2], y[:2], Gaussian(1e-9, None))
    assert risk.value == pytest.approx(1 - model.score(X[:2], y[:2]))


TYPED = pd.DataFrame({"age": rng.normal(50, 10, 200), "smokes": rng.random(200) < 0.5})
CODED = TYPED.astype(float)
TARGET = 0.1 * CODED["age"] + 3 * CODED["smokes"]
LABEL = (TARGET + rng.normal(0, 0.3, 200) > 6.5).to_numpy()
NOISE, SEEDED = Gaussian(2.0, relative_to=None), {"random_state": 0}


def pilot_bound(rows):
    models, pilot = [clone(LINEAR).fit(rows[:50], LABEL[:50])], (rows[:50], LABEL[:50])
    return vicinal_risk_bound(models, rows[50:], LABEL[50:], NOISE, pilot=pilot).value


@pytest.mark.parametrize(
    "call",
    [
        lambda rows: VicinalClassifier(LINEAR, NOISE, **SEEDED).fit(rows, LABEL).coef_,
        lambda rows: VicinalClassifier(LINEAR, Mixup(), **SEEDED).fit(rows, LABEL).coef_,
        lambda rows: VicinalRidge(NOISE).fit(rows, TARGET).coef_,
        lambda rows: VicinalLogisticRegression(NOISE).fit(rows, LABEL).coef_,
        lambda rows: VicinalLinearClassifier(NOISE).fit(rows, LABEL).coef_,
        lambda rows: vicinal_risk(clone(LINEAR).fit(rows, LABEL), rows, LABEL, NOISE).value,
        lambda rows: clone(NOISE).fit(rows).sample(rows, **SEEDED).X.astype(float),
        lambda rows: certify(LINEAR, rows, LABEL, invariance=NOISE, **SEEDED).bound,
        lambda rows: certify_robust(LINEAR, rows, LABEL, sigma=2, radius=1, **SEEDED).bound,
        lambda rows: guarantees(LINEAR, rows, LABEL, NOISE, widths=[2], **SEEDED).table["value"],
        pilot_bound,
    ],
)
def test_a_binary_feature_stays_as_a_bool_does(call):
    np.testing.assert_allclose(call(CODED), call(TYPED), atol=1e-6)


@pytest.mark.parametrize(
    ("vicinity", "moved"),
    [
        (Gaussian(), [0]),
        (Gaussian(columns=["age", "smokes"]), [0, 1]),
        (Compose([Gaussian(), Mixup()]), [0]),
        (Dropout(), [0, 1]),
        (TimeShift(), [0, 1]),
    ],
)
def test_binary_feature_moves_only_on_request(vicinity, moved):
    rows = CODED * 3 + 2
    assert VicinalRidge(vicinity).fit(rows, TARGET).vicinity_.columns_.tolist() == moved


def test_border_pixel_is_not_a_binary_feature():
    images = rng.integers(256, size=(400, 49)).astype(float)
    images[:, 0] = np.where(np.arange(400) < 2, 200, 0)
    assert len(Gaussian().fit(images).columns_) == 49
    images[:, 0] = np.arange(400) % 2
    assert len(Gaussian().fit(images).columns_) == 48


@pytest.mark.parametrize("columns", [None, ["age"]])
@pytest.mark.parametrize("rows", [TYPED, CODED])
def test_mixup_keeps_the_effect_of_a_column_that_stays(rows, columns):
    mixup = Mixup(4.0, columns)
    for model in (VicinalRidge(mixup, alpha=0), VicinalRegressor(LinearRegression(), mixup)):
        np.testing.assert_allclose(model.fit(rows, TARGET).coef_, [0.1, 3])


def test_a_robust_certificate_names_the_columns_that_it_holds_fixed():
    rows, options = CODED.rename(columns={"smokes": "{smokes}"}), {"sigma": 2, "radius": 1}
    fixed = certify_robust(LINEAR, rows, LABEL, **options, **SEEDED)
    moved = certify_robust(LINEAR, rows, LABEL, **options, columns=[0, 1], **SEEDED)
    assert "with columns ['{smokes}'] held fixed" in fixed.statement
    assert "held fixed" not in moved.statement
    assert fixed.bound < 0.3 < 0.9 < moved.bound
    with pytest.raises(ValueError, match="Name those that may change"):
        certify_robust(LINEAR, rows[["{smokes}"]], LABEL, **options, groups=range(200))


def test_a_bound_does_not_choose_its_columns_by_its_own_rows():
    model, everywhere = clone(LINEAR).fit(CODED, LABEL), clone(NOISE).set_params(columns=[0, 1])
    population = TablePopulation(CODED, LABEL)
    for call in (
        lambda vicinity: vicinal_risk_bound([model], CODED, LABEL, vicinity),
        lambda vicinity: omega([model], population, vicinity),
    ):
        assert call(NOISE).value == call(everywhere).value
    with pytest.raises(ValueError, match=r"need columns \['shop'\] as they are.*pilot"):
        vicinal_risk_bound([clone(ENCODED).fit(X, y)], X, y, NOISE)


GAPPY = X.assign(age=X["x"].abs().mask(np.arange(120) == 7, -999), shop=X["shop"] + 1)
COUNTS = X.assign(shop=X["shop"] + 1, age=X["age"] // 8)


@pytest.mark.parametrize(
    ("model", "rows"),
    [
        (then_linear(SimpleImputer(missing_values=-999)), GAPPY),
        (XGBClassifier(n_estimators=1, missing=-999, n_jobs=1), GAPPY),
        (BernoulliNB(), COUNTS),
        (then_linear(Binarizer()), COUNTS),
        (then_linear(FunctionTransformer(lambda rows: rows > 0)), COUNTS),
        (then_linear(on(["age"], FunctionTransformer(np.sqrt))), COUNTS),
        (then_linear(on(["age"], KBinsDiscretizer(3, quantile_method="linear"))), COUNTS),
    ],
)
def test_an_exact_value_that_the_model_looks_for_stays(model, rows):
    wrapped = VicinalClassifier(model, Gaussian(1e-9))
    wrapped.fit(rows, y, x_std=np.full(rows.shape, 1e-9))
    assert wrapped.vicinity_.columns_.tolist() == [0, 1]
    expected = clone(model).fit(rows, y).predict_proba(rows)
    np.testing.assert_allclose(wrapped.predict_proba(rows), expected, atol=0.01)


def test_compare_leaves_the_same_columns_alone():
    model, options = then_linear(SimpleImputer(missing_values=-999)), {"quick": True, "cv": 2}
    result = compare(model, GAPPY.assign(shop=y), y, vicinities=["gaussian"], **options, **SEEDED)
    assert result.perturbed == ("x",)


def test_dropout_moves_counts_but_no_code_for_missing():
    def moved(model, rows):
        return VicinalClassifier(model, Dropout()).fit(rows, y).vicinity_.columns_.tolist()

    assert moved(BernoulliNB(), COUNTS) == [0, 1, 2]
    assert moved(then_linear(SimpleImputer(missing_values=-999)), GAPPY) == [0, 1]


def test_a_series_with_a_code_for_missing_raises():
    model = then_linear(SimpleImputer(missing_values=-999))
    with pytest.raises(ValueError, match="Mark the gaps with NaN"):
        VicinalClassifier(model, TimeShift()).fit(GAPPY, y)


@pytest.mark.parametrize("model", [BernoulliNB(), then_linear(Binarizer())])
def test_tiny_shift_does_not_change_binarized_values(model):
    pulses = rng.poisson(0.3, (120, 16)).astype(float)
    wrapped, plain = VicinalClassifier(model, TimeShift(1e-6)), clone(model).fit(pulses, y)
    found = wrapped.fit(pulses, y).predict_proba(pulses)
    np.testing.assert_allclose(found, plain.predict_proba(pulses), atol=1e-6)


def test_a_model_of_counts_gets_no_negative_draws():
    rows = COUNTS[["shop", "age"]]
    wrapped = VicinalClassifier(MultinomialNB(), Gaussian(1e-9)).fit(rows, y)
    np.testing.assert_allclose(
        wrapped.predict_proba(rows), MultinomialNB().fit(rows, y).predict_proba(rows)
    )


@pytest.mark.parametrize("vicinity", [Gaussian(1e-6), Mixup(1e-9), TimeShift(1e-6)])
def test_dtype_dependent_steps_get_integer_draws(vicinity):
    def to_unit_range(pixels):
        return pixels / 255 if pixels.dtype == np.uint8 else pixels

    pixels = rng.integers(256, size=(120, 4), dtype=np.uint8)
    model = clone(then_linear(FunctionTransformer(to_unit_range)))
    wrapped = VicinalClassifier(model, vicinity).fit(pixels, y)
    assert len(wrapped.vicinity_.columns_) == 4
    np.testing.assert_allclose(wrapped.estimator_[-1].coef_, model.fit(pixels, y)[-1].coef_)


@pytest.mark.parametrize("container", [np.asarray, pd.DataFrame])
def test_infinity_is_refused_only_in_a_column_that_moves(container):
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(100, 3))
    rows[::2, 2] = np.inf
    labels, rows = rows[:, 0] > 0, container(rows)
    model, elsewhere = HistGradientBoostingClassifier(max_iter=5), Gaussian(0.1, columns=[0])
    wrapped = VicinalClassifier(model, elsewhere, random_state=0).fit(rows, labels)
    assert wrapped.score(rows, labels) > 0.9
    assert guarantees(model, rows, labels, elsewhere, random_state=0).bound < 1
    with pytest.raises(ValueError, match="infinity"):
        VicinalClassifier(model, Gaussian()).fit(rows, labels)
