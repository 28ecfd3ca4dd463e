"""A linear classifier that minimises its own PAC-Bayes certificate (R9)."""

import copy
import inspect
import traceback
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtr
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.dummy import DummyClassifier
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from vrmlib._checks import FloatArray, Seed, as_generator, check_choice, check_probability
from vrmlib._input.stacks import flatten_for
from vrmlib.bounds import pac_bayes_bound
from vrmlib.certification._certificate import Certificate, FittedClassifier, write_statement
from vrmlib.certification._classes import measure_class_errors
from vrmlib.certification._held_out import held_out_certificate
from vrmlib.certification._pac_bayes_training import (
    PRIOR_LENGTHS,
    FeatureMap,
    as_signs,
    bound_objective,
    confidence_cost,
    fit_direction,
    fit_posterior,
    gibbs_error,
    guess_slope,
    unit_rows,
)
from vrmlib.certification._split import HoldoutSplit, check_no_missing_labels, holdout_split

_BOUND_NAMES = {"catoni": "Catoni's PAC-Bayes bound", "kl": "PAC-Bayes-kl bound"}


class PACBayesClassifier(ClassifierMixin, BaseEstimator):
    r"""A linear classifier for two classes, trained by minimising a PAC-Bayes bound (R9).

    One part of the rows fixes the scaling and eight priors :math:`N(w_0, I)`, which lie along a
    logistic regression. The other part moves the posterior :math:`N(w, I)` to the lowest bound.
    The empirical term of that bound,

    .. math:: \frac{1}{n} \sum_i \Phi(-y_i \, w \cdot x_i / \lVert x_i \rVert),

    is the Gaussian-vicinal 0-1 risk of :math:`w`, with the width
    :math:`\lVert x_i \rVert / \lVert w \rVert` at row :math:`i`. The method is essentially that of
    Germain et al. (2009), with the learned priors of Parrado-Hernández et al. (2012).

    The fit yields two predictors. ``certificate_.model`` is the randomised (Gibbs) classifier,
    which draws new weights for each prediction; ``certificate_.bound`` is about that one. This
    estimator's own ``predict`` is their deterministic majority vote, bounded by ``vote_bound_``.
    A pickled Gibbs classifier resumes from the saved draw, so load it once, not once for each row.

    Pass the raw rows. A ``Pipeline`` fits its earlier steps on the bound's rows too, a grid search
    chooses on them, and a wrapper copies them. So when another estimator fits this one, it predicts
    but has no ``certificate_`` or ``vote_bound_``. Give such a model to `certify`.

    Parameters
    ----------
    delta : float, default=0.05
        The largest allowed probability that the bound is wrong.
    inequality : {"catoni", "kl"}, default="catoni"
        The bound to minimise. Catoni's has a free slope, which is fixed on the prior's rows.
        ``"kl"`` is PAC-Bayes-kl: it equals Catoni's at the best slope for the bound's rows, and
        pays :math:`\log(2 \sqrt{n})` nats for that choice. So Catoni's is tighter unless its
        slope is badly guessed. To keep the lower of the two, halve ``delta``.
    holdout : float, default=0.5
        The share of the rows kept from the prior, for the bound. The split is not stratified.
    random_state : int, Generator, RandomState or None, default=None
        Seeds the split and the draws of the Gibbs classifier.
    independent : bool, default=False
        As in `certify`: assert that equal rows are separate cases.

    Attributes
    ----------
    certificate_ : Certificate
        The bound on the Gibbs classifier, which has ``predict``, ``predict_proba`` and ``score``.
        If the prior's rows hold one class only, the model always predicts that class, and has
        the held-out bound: even the second label may not come from the rows of the bound.
    vote_bound_ : float
        The bound on the error rate of ``predict``: twice that of the Gibbs classifier, at most 1.
    divergence_ : float
        The Kullback-Leibler divergence of the posterior from its prior, in nats.
    width_ : float
        The width of the vicinity as a share of a standardised row's length, :math:`1 / |w|`.
    coef_ : ndarray of shape (1, n_features)
        The mean weights, in the units of X.
    intercept_ : ndarray of shape (1,)
        The mean intercept.
    classes_ : ndarray of shape (2,)
        The labels.

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> from vrmlib import PACBayesClassifier
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> certificate = PACBayesClassifier(random_state=0).fit(X, y).certificate_
    >>> certificate.bound < 0.12
    True
    >>> certificate.model.predict(X[:3])
    array([0, 0, 0])
    """

    # For the pickles of releases that had no such parameter.
    independent = False

    def __init__(
        self,
        delta: float = 0.05,
        *,
        inequality: str = "catoni",
        holdout: float = 0.5,
        random_state: Seed = None,
        independent: bool = False,
    ) -> None:
        self.delta = delta
        self.inequality = inequality
        self.holdout = holdout
        self.random_state = random_state
        self.independent = independent

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Fit and certify on at least 10 i.i.d. rows, which need no scaling.

        ``groups`` is as in `certify`: a group stays on one side, and counts as one draw.
        """
        check_probability("delta", self.delta)
        check_choice("inequality", self.inequality, tuple(_BOUND_NAMES))
        check_no_missing_labels(y)
        flat = flatten_for(self, X, reset=True)
        data, labels = validate_data(self, flat, y, dtype=np.float64)
        rng = as_generator(self.random_state)
        self._fitted_by = _enclosing_estimator(self)
        # Within another estimator there is no certificate, so repeated rows do no harm.
        independent = self.independent or self._fitted_by is not None
        split = holdout_split(data, labels, groups, self.holdout, rng, independent=independent)
        self.classes_ = _two_classes(labels)
        signs = as_signs(labels, self.classes_)
        self._feature_map = FeatureMap.fit(data[split.fit_rows])
        features = self._feature_map(data)

        if np.ptp(signs[split.fit_rows]) == 0:
            self._fit_constant(features, signs, split, data, labels)
        else:
            self._fit_posterior(features, signs, split, labels, rng)
        if self._fitted_by:
            del self.certificate_, self.vote_bound_
        return self

    def decision_function(self, X: ArrayLike) -> FloatArray:
        """Return the score of the mean weights; a positive one predicts ``classes_[1]``."""
        return self._features(X) @ self._weights

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Return the deterministic majority vote, whose bound is ``vote_bound_``."""
        is_second = self.decision_function(X) > 0
        return self.classes_[is_second.astype(int)]

    def _fit_constant(
        self,
        features: FloatArray,
        signs: FloatArray,
        split: HoldoutSplit,
        data: FloatArray,
        labels: NDArray[Any],
    ) -> None:
        """Always predict the one class of the prior's rows, and give that the held-out bound."""
        prior_rows = split.fit_rows
        self._set_weights(fit_direction(features[prior_rows], signs[prior_rows]))
        self.divergence_ = self.width_ = 0.0
        constant = DummyClassifier().fit(data[prior_rows], labels[prior_rows])
        errors = (signs[split.bound_rows] != signs[prior_rows[0]]).astype(np.float64)
        class_errors = measure_class_errors(constant, errors, labels, split)
        self.certificate_ = held_out_certificate(
            constant, errors, split, self.delta, class_errors=class_errors
        )
        self.vote_bound_ = self.certificate_.bound

    def _fit_posterior(
        self,
        features: FloatArray,
        signs: FloatArray,
        split: HoldoutSplit,
        labels: NDArray[Any],
        rng: np.random.Generator,
    ) -> None:
        prior_rows, bound_rows = split.fit_rows, split.bound_rows
        n, n_priors = split.n_units, len(PRIOR_LENGTHS)
        priors = np.outer(PRIOR_LENGTHS, fit_direction(features[prior_rows], signs[prior_rows]))
        slope = None
        if self.inequality == "catoni":
            # The cost is the same at every slope, so any will do here.
            budget = confidence_cost(n, n_priors, 1.0, self.delta) / n
            slope = guess_slope(features[prior_rows], signs[prior_rows], budget)

        signed_rows = signs[bound_rows, None] * unit_rows(features[bound_rows])
        cost = confidence_cost(n, n_priors, slope, self.delta)
        objective = bound_objective(signed_rows, split, cost, slope)
        weights, self.divergence_ = fit_posterior(objective, priors)
        self._set_weights(weights)
        self.width_ = 1 / float(np.linalg.norm(weights)) if weights.any() else np.inf

        q, _ = gibbs_error(weights, signed_rows, split.row_weights)
        bound = pac_bayes_bound(
            q, self.divergence_, n, n_priors=n_priors, slope=slope, delta=self.delta
        ).value
        gibbs = GibbsClassifier(self, np.random.default_rng(rng.integers(2**63)))
        class_errors = measure_class_errors(gibbs, ndtr(-signed_rows @ weights), labels, split)
        statement = write_statement(
            "this randomised (Gibbs) linear classifier, which draws new weights for each "
            "prediction,",
            bound,
            self.delta,
            f"{_BOUND_NAMES[self.inequality]} on {split}, with priors from "
            f"{len(prior_rows):,} {'other rows' if split.grouped else 'others'}",
            grouped=split.grouped,
            class_errors=class_errors,
            are_training_rows=True,
        )
        self.certificate_ = Certificate(
            bound, gibbs, float(self.delta), q, bound_rows, statement, class_errors
        )
        self.vote_bound_ = min(1.0, 2 * bound)

    def _set_weights(self, weights: FloatArray) -> None:
        self._weights = weights
        self.coef_, self.intercept_ = self._feature_map.to_raw_units(weights)

    def _features(self, X: ArrayLike) -> FloatArray:
        check_is_fitted(self, "coef_")
        flat = flatten_for(self, X, reset=False)
        return self._feature_map(validate_data(self, flat, dtype=np.float64, reset=False))

    def __getattr__(self, name: str) -> Any:
        outer = vars(self).get("_fitted_by")
        if outer and name in ("certificate_", "vote_bound_"):
            raise AttributeError(
                f"There is no {name}: a {outer} fitted this classifier, and may have used the rows "
                "of the bound. Fit it alone, on the raw rows, or give the whole model to certify."
            )
        return super().__getattribute__(name)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


class GibbsClassifier(FittedClassifier):
    """The randomised predictor of a `PACBayesClassifier`: new weights for each prediction."""

    def __init__(self, fitted: PACBayesClassifier, rng: np.random.Generator) -> None:
        # A copy, so that refitting the estimator leaves a certified model as it was.
        self._vote = copy.copy(fitted)
        self._vote.__dict__.pop("certificate_", None)
        # The generator moves on from call to call; a fixed seed would repeat one draw.
        self._rng = rng
        self.classes_ = fitted.classes_

    def predict_proba(self, X: ArrayLike) -> FloatArray:
        """Return the probability that ``predict`` gives each class; it is no class posterior."""
        margins = unit_rows(self._vote._features(X)) @ self._vote._weights
        return ndtr(np.column_stack([-margins, margins]))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Return each row's label under its own draw of the weights."""
        chance = self.predict_proba(X)[:, 1]
        is_second = self._rng.random(len(chance)) < chance
        return self.classes_[is_second.astype(int)]

    def __repr__(self) -> str:
        return f"GibbsClassifier({self._vote!r})"


def _enclosing_estimator(model: BaseEstimator) -> str | None:
    """Name the estimator within whose ``fit`` that of ``model`` is running, if there is one."""
    # scikit-learn does not tell a step what surrounds it, so only the call stack can.
    for frame, _ in traceback.walk_stack(inspect.currentframe()):
        if not frame.f_code.co_name.startswith("fit"):
            continue
        caller = frame.f_locals.get("self")
        if isinstance(caller, BaseEstimator) and caller is not model:
            return type(caller).__name__
    return None


def _two_classes(y: NDArray[Any]) -> NDArray[Any]:
    check_classification_targets(y)
    classes = np.unique(y)
    if len(classes) == 1:
        raise ValueError("y holds only one class, and PACBayesClassifier needs two.")
    if len(classes) > 2:
        raise ValueError(
            f"Only binary classification is supported, and y holds {len(classes)} classes. "
            "Use certify, which takes any number."
        )
    return classes
