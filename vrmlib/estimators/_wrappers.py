"""VRM for any scikit-learn model, by fitting its last learners on draws."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn import config_context, get_config
from sklearn.base import (
    BaseEstimator,
    ClassifierMixin,
    MetaEstimatorMixin,
    RegressorMixin,
    clone,
    is_classifier,
)
from sklearn.utils import Tags, get_tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from vrmlib._checks import FloatArray, Seed, as_generator, check_count, check_flag
from vrmlib._input.columns import FixedColumns
from vrmlib._input.rows import check_rows, check_weights, check_x_std
from vrmlib._input.stacks import adapt_to_stack, flatten_for
from vrmlib._input.tables import MatrixLike, as_table, flat_rows, is_stack
from vrmlib._input.task import check_classes
from vrmlib.estimators._base import VicinalEstimator
from vrmlib.estimators._fitting import fit_on_draws, why_weights_are_refused
from vrmlib.estimators._rows import TrainingRows
from vrmlib.estimators._weights import requested_arguments
from vrmlib.vicinities import (
    Vicinity,
    acts_on_features,
    find_fixed_columns,
)


def _inner_has(method: str) -> Callable[[Any], bool]:
    return lambda self: hasattr(getattr(self, "estimator_", self.estimator), method)


class _VicinalWrapper(MetaEstimatorMixin, VicinalEstimator):
    # The default for old pickles, which lack the attribute.
    keep_original = False

    def __init__(
        self,
        estimator: BaseEstimator,
        vicinity: Vicinity | None = None,
        *,
        n_draws: int = 10,
        random_state: Seed = None,
        keep_original: bool = False,
    ) -> None:
        self.estimator = estimator
        self.vicinity = vicinity
        self.n_draws = n_draws
        self.random_state = random_state
        self.keep_original = keep_original

    def fit(
        self,
        X: MatrixLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        x_std: ArrayLike | None = None,
        **fit_params: Any,
    ) -> Self:
        """Fit a clone of the model on draws from each row's vicinity.

        Parameters
        ----------
        X : array-like, DataFrame or sparse matrix of shape (n_samples, n_features)
            The rows. They may also be an array of images or series, raw texts, or a list of series
            of unequal length; see :ref:`images-series-and-text`.
        y : array-like of shape (n_samples,)
            Their targets.
        sample_weight : array-like of shape (n_samples,), optional
            Their weights. The model must accept weights.
        x_std : array-like of shape (n_samples, n_features), optional
            The known measurement error of each cell, in the units of ``X``. It widens the
            vicinity, which shrinks slopes further; it is no errors-in-variables fit.
        **fit_params
            Passed to the model's ``fit``, under the names that it would take alone. Held-out
            rows, as in ``eval_set`` or ``X_val``, get no noise. An argument of the last learner
            with one entry for each training row is repeated for that row's draws.

        Returns
        -------
        self
            The fitted estimator.
        """
        X, y = self._check_training_rows(X, y, sample_weight)
        n_draws = check_count("n_draws", self.n_draws)
        check_flag("keep_original", self.keep_original)
        x_std = check_x_std(x_std, X)
        model = clone(self.estimator)
        vicinity = self._given_vicinity()

        refusal = why_weights_are_refused(model)
        if refusal and sample_weight is not None:
            raise ValueError(refusal)
        self.weighted_ = refusal is None
        weight = None if sample_weight is None else check_weights(sample_weight, len(y))

        if vicinity.is_dirac and x_std is None:
            fixed = FixedColumns()
        else:
            has_x_std = x_std is not None
            fixed = find_fixed_columns(vicinity, X, y, [model], fit_params, has_x_std=has_x_std)
        x_std = fixed.zero_fixed_errors(x_std, X)
        if acts_on_features(vicinity, X):
            self.vicinity_ = clone(vicinity)  # Clones of it are fitted behind the vectorizer.
        else:
            self._fit_vicinity(X, y, weight, x_std, fixed)

        rng = as_generator(self.random_state)
        rows = TrainingRows(
            X,
            y,
            weight,
            raw=X,
            x_std=x_std,
            vicinity=self.vicinity_,
            task=self._task,
            fixed=fixed,
            n_draws=n_draws + 1 if self.keep_original else n_draws,
            keep_original=self.keep_original,
            rng=rng,
        )
        self.__dict__.pop("sample_shape_", None)
        if is_stack(X) and not adapt_to_stack(model, X, y):
            self.sample_shape_ = X.shape[1:]
            rows = rows.transformed(flat_rows)
        # Routing decides only the names of the user's arguments. The weights need none.
        uses_routing = get_config()["enable_metadata_routing"] and bool(fit_params)
        with config_context(enable_metadata_routing=uses_routing):
            self.estimator_ = fit_on_draws(model, rows, fit_params)
        return self

    def _check_training_rows(
        self, X: MatrixLike, y: Any, sample_weight: ArrayLike | None
    ) -> tuple[Any, Any]:
        estimator_type = get_tags(self.estimator).estimator_type
        if (
            estimator_type in ("classifier", "regressor")
            and estimator_type != get_tags(self).estimator_type
        ):
            raise ValueError(
                f"The wrapped model is a {estimator_type}. Use Vicinal{estimator_type.title()}."
            )
        # Beyond names and shapes, what X may hold is for the vicinity and the model to say.
        X = as_table(X)
        validate_data(self, X, y, skip_check_array=True)
        X, y = check_rows(X, y)
        # A Pipeline or a search hides whether its regressor takes several outputs: let it say.
        has_outputs = y.ndim == 2 and (y.shape[1] > 1 or get_tags(self).target_tags.multi_output)
        if is_classifier(self) or not has_outputs:
            y = column_or_1d(y, warn=True)
        if is_classifier(self):
            check_classes(y, check_weights(sample_weight, len(y)))
        elif y.dtype.kind == "f" and np.isinf(y).any():
            raise ValueError("Input y contains infinity. Drop those rows.")
        return X, y

    def get_metadata_routing(self) -> Any:
        """Return the wrapper's requests for metadata, and those of the model's parts."""
        routing = super().get_metadata_routing()
        for name in requested_arguments(self.estimator) - routing.fit.requests.keys():
            routing.fit.add_request(param=name, alias=True)
        return routing

    def _call_inner(self, method: str, X: MatrixLike) -> Any:
        check_is_fitted(self, "estimator_")
        if isinstance(X, str):
            raise ValueError("X is a single text. Pass a list of texts.")
        X = as_table(X)
        if hasattr(self, "sample_shape_"):
            X = flatten_for(self, X, reset=False)
        return getattr(self.estimator_, method)(X)

    def predict(self, X: MatrixLike) -> np.ndarray:
        """Return the fitted model's predictions. No noise is added."""
        return self._call_inner("predict", X)

    @property
    def coef_(self) -> FloatArray:
        """The fitted model's coefficients, if it has them."""
        return self.estimator_.coef_

    @property
    def intercept_(self) -> Any:
        """The fitted model's intercept, if it has one."""
        return self.estimator_.intercept_

    @property
    def feature_importances_(self) -> FloatArray:
        """The fitted model's feature importances, if it has them."""
        return self.estimator_.feature_importances_

    def __sklearn_tags__(self) -> Tags:
        tags, inner = super().__sklearn_tags__(), get_tags(self.estimator)
        stays_sparse = getattr(self.vicinity, "keeps_sparse", False)
        tags.input_tags.sparse = inner.input_tags.sparse and stays_sparse
        tags.input_tags.allow_nan = inner.input_tags.allow_nan
        tags.input_tags.pairwise = inner.input_tags.pairwise
        tags.input_tags.positive_only = inner.input_tags.positive_only
        return tags


class VicinalClassifier(ClassifierMixin, _VicinalWrapper):
    """Train any classifier on draws from each row's vicinity.

    Pipeline steps, searches, stacks and calibrators are fitted on the real rows, and only the last
    learner on draws. The draws exist only inside ``fit``, so cross-validation around the wrapper is
    honest. With zero width the result is the plain model, and as the width shrinks it becomes the
    plain model, up to the model's own randomness. :doc:`estimators` gives the rules.

    Parameters
    ----------
    estimator : classifier
        The model. Put preprocessing inside it, so that the vicinity sees the raw columns.
    vicinity : Vicinity, optional
        By default ``Gaussian()``.
    n_draws : int, default=10
        Draws for each row, which share its weight. A stochastic solver, such as ``SGDClassifier``
        or ``MLPClassifier``, ignores this: it gets one fresh draw of each row in every epoch.
    random_state : int or random generator, optional
        Seeds the draws; by default NumPy's global seed does. The model keeps its own seed.
    keep_original : bool, default=False
        Also train on each row as it is, with the weight of one draw. The model then minimises a
        mixture of the empirical and the vicinal risk. A stochastic solver gets the row itself in
        one epoch out of ``n_draws + 1``, at random.

    Attributes
    ----------
    estimator_ : classifier
        The fitted model. Its settings that count rows, such as ``n_neighbors``, now count draws.
    vicinity_ : Vicinity
        The fitted vicinity. One that holds the rows, as `Mixup` does, is unfitted in a pickle.
        So is one that acts on the features of raw texts, since each fold has its own.
    weighted_ : bool
        Whether the model takes weights. If not, if it counts rows or labels, or if it is a support
        vector machine on more than 10,000 draws, mixup draws one parent's label at random.

    Examples
    --------
    >>> from sklearn.svm import SVC
    >>> from vrmlib import Mixup, VicinalClassifier
    >>> X, y = [[0.0], [1.0], [4.0], [5.0]], ["low", "low", "high", "high"]
    >>> VicinalClassifier(SVC(), Mixup(), random_state=0).fit(X, y).predict([[0.5]]).tolist()
    ['low']
    """

    @property
    def classes_(self) -> np.ndarray:
        """The class labels."""
        return self.estimator_.classes_

    @available_if(_inner_has("predict_proba"))
    def predict_proba(self, X: MatrixLike) -> FloatArray:
        """Return the fitted model's class probabilities."""
        return self._call_inner("predict_proba", X)

    @available_if(_inner_has("predict_log_proba"))
    def predict_log_proba(self, X: MatrixLike) -> FloatArray:
        """Return the logarithms of the fitted model's class probabilities."""
        return self._call_inner("predict_log_proba", X)

    @available_if(_inner_has("decision_function"))
    def decision_function(self, X: MatrixLike) -> FloatArray:
        """Return the fitted model's scores."""
        return self._call_inner("decision_function", X)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        inner = get_tags(self.estimator).classifier_tags
        if inner is not None:
            tags.classifier_tags = replace(inner, multi_label=False)
        return tags


class VicinalRegressor(RegressorMixin, _VicinalWrapper):
    """Train any regressor on draws from each row's vicinity.

    Parameters, attributes and promises are those of `VicinalClassifier`. Mixup averages the
    targets, even if they are whole numbers. ``y`` may have several columns if the model allows it.

    Examples
    --------
    >>> from sklearn.linear_model import LinearRegression
    >>> from vrmlib import Mixup, VicinalRegressor
    >>> model = VicinalRegressor(LinearRegression(), Mixup(), random_state=0)
    >>> model.fit([[0], [1], [2]], [1, 3, 5]).coef_.round(6)
    array([2.])
    """

    def __sklearn_tags__(self) -> Tags:
        tags, inner = super().__sklearn_tags__(), get_tags(self.estimator)
        tags.target_tags = replace(inner.target_tags, required=True)
        tags.regressor_tags = inner.regressor_tags or tags.regressor_tags
        return tags


def wrap_model(model: BaseEstimator, vicinity: Vicinity, n_draws: int, seed: int) -> BaseEstimator:
    """Return the model in the wrapper for its task."""
    wrapper = VicinalClassifier if is_classifier(model) else VicinalRegressor
    return wrapper(model, vicinity, n_draws=n_draws, random_state=seed)
