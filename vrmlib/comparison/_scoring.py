"""Scorers that suit the task and its labels, and that score each row where they can."""

import inspect
import math
import warnings
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import get_scorer, get_scorer_names
from sklearn.utils.metaestimators import available_if

from vrmlib._checks import FloatArray, IntArray, Targets
from vrmlib._input.tables import Matrix
from vrmlib._input.task import DEFAULT_SCORING, count_classes
from vrmlib._input.words import count, listing, quote

# Takes a model, X and y, and returns one score or one for each row.
Scorer: TypeAlias = Callable[[Any, Any, Any], Any]

_SMALLEST_PROBABILITY = np.finfo(float).eps
# Test rows with input noise are scored on several noisy copies, until there are about this many.
_NOISY_ROWS = 4000
_MAX_NOISY_COPIES = 4
# Words in the names of scikit-learn's scorers.
_FOR_REGRESSION = ("r2", "error", "deviance", "explained_variance")
_NEED_PROBABILITIES = ("log_loss", "brier", "roc_auc_ov")
_PERFECT_AT_ONE = (
    "accuracy",
    "d2_",
    "explained_var",
    "f1",
    "jaccard",
    "matthews",
    "precision",
    "r2",
    "recall",
    "roc_auc",
)
# The scores of one class against the other, and what to use with more classes.
_FOR_TWO_CLASSES = {
    **{name: f"{name}_macro" for name in ("f1", "precision", "recall", "jaccard")},
    "roc_auc": "roc_auc_ovr",
    "positive_likelihood_ratio": "balanced_accuracy",
    "neg_negative_likelihood_ratio": "balanced_accuracy",
}
_WITH_A_POSITIVE_CLASS = (
    *_FOR_TWO_CLASSES,
    "average_precision",
    "neg_brier_score",
    "d2_brier_score",
)


@dataclass(frozen=True)
class Scoring:
    """How a model is scored on test rows.

    Attributes
    ----------
    needs_real_models : Whether the scorer gets the raw rows, and never a fast solver's model. The
        user's own function does, since it may read both.
    positive : The positive class, if the score needs one.
    input_noise : Gaussian noise for the test rows, in standard deviations of each column.
    n_noisy_copies : On how many noisy copies each of them is scored.
    """

    name: str
    scorer: Scorer
    needs_real_models: bool = False
    positive: Hashable = None
    input_noise: float = 0.0
    n_noisy_copies: int = 1

    def with_input_noise(self, input_noise: float, n_rows: int) -> Self:
        """Return a copy that adds noise, with as many copies as suit a table of this size."""
        if not input_noise:
            return self
        n_copies = int(np.clip(_NOISY_ROWS // n_rows, 1, _MAX_NOISY_COPIES))
        return replace(self, input_noise=input_noise, n_noisy_copies=n_copies)

    def with_plain_loss(self, task: str) -> Self:
        """Return a copy that scores each row by the 0-1 or the squared loss."""
        name = "accuracy" if task == "classification" else "neg_mean_squared_error"
        return replace(
            self, name=name, scorer=_ROW_SCORERS[name], needs_real_models=False, positive=None
        )


def resolve_scoring(
    scoring: str | Scorer | None, task: str, y: Targets, positive: Hashable = None
) -> Scoring:
    """Return the scorer for a name, a callable or None."""
    if scoring is None:
        scoring = DEFAULT_SCORING[task]
    counts = count_classes(y) if task == "classification" else {}
    label = _positive_label(counts, positive)
    if callable(scoring):
        name, scorer = _name_of(scoring), scoring
        needs_label = _needs_positive_label(scoring)
    else:
        _check_name(scoring, task, y, len(counts))
        name, scorer = scoring, _ROW_SCORERS.get(scoring) or get_scorer(scoring)
        needs_label = scoring in _WITH_A_POSITIVE_CLASS
    if label is None or not needs_label:
        return Scoring(name, scorer, needs_real_models=callable(scoring))
    return Scoring(
        name, _BinaryScorer(scorer, label), needs_real_models=callable(scoring), positive=label
    )


def perfect_score(name: str) -> float:
    """Return the score of a model that makes no mistake, or NaN if the name does not tell."""
    if name.startswith("neg_"):
        return 0.0
    return 1.0 if any(word in name for word in _PERFECT_AT_ONE) else math.nan


def cost_of_an_error(scoring: Scoring, X: Matrix, y: Targets) -> float:
    """Return the most that one wrong label takes from a perfect score, or 0 if that is unknown."""

    def score(predictions: Targets) -> float:
        model = _FixedPredictions(predictions, classes=np.unique(y))
        return float(np.mean(scoring.scorer(model, X, y)))

    def with_one_error(true_label: Hashable, predicted_label: Hashable) -> Targets:
        predictions = y.copy()
        predictions[np.argmax(y == true_label)] = predicted_label
        return predictions

    by_count = pd.Series(y).value_counts().index
    commonest, rarest = by_count[0], by_count[-1]
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # The user did not ask for these predictions.
            perfect = score(y)
            missed = score(with_one_error(rarest, commonest))
            false_alarm = score(with_one_error(commonest, rarest))
    except (AttributeError, ValueError):  # The scorer needs probabilities.
        return 0.0
    cost = perfect - min(missed, false_alarm)
    return cost if 0 < cost < math.inf else 0.0


def check_probabilities(scoring: Scoring, estimator: BaseEstimator) -> None:
    """Raise if the scorer needs class probabilities and the model has none."""
    needs_them = any(word in scoring.name for word in _NEED_PROBABILITIES)
    if needs_them and not hasattr(estimator, "predict_proba"):
        raise ValueError(
            f"The score {scoring.name} needs class probabilities, which this model does not "
            "give. Choose another score, or another model."
        )


def accuracy(model: BaseEstimator, X: Matrix, y: Targets) -> FloatArray:
    return np.asarray(model.predict(X) == y, dtype=float)


def neg_log_loss(model: BaseEstimator, X: Matrix, y: Targets) -> FloatArray:
    """Unlike scikit-learn's, it does not need the classes in ``y`` to be those of the model."""
    true_class = np.sum(model.predict_proba(X), axis=1, where=model.classes_ == y[:, None])
    return np.log(np.maximum(true_class, _SMALLEST_PROBABILITY))


def neg_mean_squared_error(model: BaseEstimator, X: Matrix, y: Targets) -> FloatArray:
    return -np.square(np.ravel(model.predict(X)) - y.astype(float))


def neg_mean_absolute_error(model: BaseEstimator, X: Matrix, y: Targets) -> FloatArray:
    return -np.abs(np.ravel(model.predict(X)) - y.astype(float))


def r2(model: BaseEstimator, X: Matrix, y: Targets) -> FloatArray | float:
    """R2 is a ratio of two means. Each row gets R2 plus its first-order effect on that ratio."""
    errors = -neg_mean_squared_error(model, X, y)
    if np.all(y == y[0]):
        return math.nan
    deviations = np.square(y - y.mean())
    ratio = errors.mean() / deviations.mean()
    return 1 - ratio - (errors - ratio * deviations) / deviations.mean()


# These give each row a score, which makes the test of a gain more precise.
_ROW_SCORERS: dict[str, Scorer] = {
    "accuracy": accuracy,
    "neg_log_loss": neg_log_loss,
    "neg_mean_squared_error": neg_mean_squared_error,
    "neg_mean_absolute_error": neg_mean_absolute_error,
    "r2": r2,
}


def _check_name(name: object, task: str, y: Targets, n_classes: int) -> None:
    if not isinstance(name, str) or name not in get_scorer_names():
        raise ValueError(
            "scoring must be one scorer: a callable, or a name such as 'accuracy', 'roc_auc', "
            f"'neg_log_loss' or 'r2' (see sklearn.metrics.get_scorer_names); got {name!r}."
        )
    is_for_regression = any(word in name for word in _FOR_REGRESSION)
    if task == "regression" and not is_for_regression:
        raise ValueError(
            f"The score {name} is for classes, but the task is regression. Use r2 or "
            "neg_mean_absolute_error, or set the task to classification."
        )
    if is_for_regression and isinstance(y[0], str):
        raise ValueError(f"The score {name} is for amounts, but the target holds labels.")
    if n_classes > 2 and name in _FOR_TWO_CLASSES:
        counts = pd.Series(y).value_counts().items()
        found = listing(f"{quote(str(label))} ({count(n, 'row')})" for label, n in counts)
        raise ValueError(
            f"The score {name} is for two classes, but the target has {n_classes}: {found}. "
            f"Use {_FOR_TWO_CLASSES[name]}."
        )


def _name_of(scorer: Scorer) -> str:
    name = getattr(getattr(scorer, "_score_func", scorer), "__name__", "")
    sign = "neg_" if getattr(scorer, "_sign", 1) < 0 else ""
    return sign + name if name.isidentifier() else "score"


def _needs_positive_label(scorer: Any) -> bool:
    """Whether ``make_scorer`` made it from a metric that needs a positive label and has none."""
    if not hasattr(scorer, "_score_func") or scorer._kwargs.keys() & {"pos_label", "labels"}:
        return False
    is_binary = scorer._kwargs.get("average", "binary") == "binary"
    return is_binary and "pos_label" in inspect.signature(scorer._score_func).parameters


def _positive_label(counts: dict[Hashable, int], wanted: Hashable) -> Hashable:
    """Return the label asked for, or else 1 or True, or else the rarer of two."""
    labels = list(counts)
    if len(labels) != 2:
        if wanted is not None:
            found = f"has {len(labels)}" if labels else "is an amount"
            raise ValueError(f"A positive label needs two classes, but the target {found}.")
        return None
    if wanted is None:
        for label in labels:
            if _as_typed(label) in ("1", "true"):
                return label
        first, second = labels
        return first if counts[first] < counts[second] else second
    matches = [label for label in labels if label == wanted]
    if not matches:
        matches = [label for label in labels if _as_typed(label) == _as_typed(wanted)]
    if len(matches) != 1:
        raise ValueError(f"The positive label {wanted!r} is not one of the classes, {labels}.")
    return matches[0]


def _as_typed(label: Hashable) -> str:
    """Return a label as it may be typed in a command: 1.0 is "1", and True is "true"."""
    return str(label).casefold().removesuffix(".0")


@dataclass(frozen=True)
class _BinaryScorer:
    """Calls a scorer with the positive class renamed 1, and the other 0."""

    scorer: Scorer
    positive: Hashable

    def __call__(self, model: BaseEstimator, X: Matrix, y: Targets) -> Any:
        is_positive = y == self.positive
        return self.scorer(_BinaryClassifier(model, self.positive), X, is_positive.astype(int))


class _BinaryClassifier(ClassifierMixin, BaseEstimator):
    """A fitted classifier of two classes, with the positive one renamed 1 and the other 0."""

    classes_ = np.array([0, 1])

    def __init__(self, model: BaseEstimator, positive: Hashable) -> None:
        self.model, self.positive = model, positive

    @property
    def _is_swapped(self) -> bool:
        return self.model.classes_[1] != self.positive

    def predict(self, X: Matrix) -> IntArray:
        return (self.model.predict(X) == self.positive).astype(int)

    @available_if(lambda self: hasattr(self.model, "predict_proba"))
    def predict_proba(self, X: Matrix) -> FloatArray:
        probabilities = self.model.predict_proba(X)
        return probabilities[:, ::-1] if self._is_swapped else probabilities

    @available_if(lambda self: hasattr(self.model, "decision_function"))
    def decision_function(self, X: Matrix) -> FloatArray:
        scores = self.model.decision_function(X)
        return -scores if self._is_swapped else scores


class _FixedPredictions(ClassifierMixin, BaseEstimator):
    """A classifier whose predictions are given."""

    def __init__(self, labels: Targets, classes: Targets) -> None:
        self.labels, self.classes = labels, classes
        self.classes_ = classes

    def predict(self, X: Matrix) -> Targets:
        return self.labels

    @available_if(lambda self: len(self.classes) == 2)
    def decision_function(self, X: Matrix) -> FloatArray:
        return np.where(self.labels == self.classes[1], 1.0, -1.0)
