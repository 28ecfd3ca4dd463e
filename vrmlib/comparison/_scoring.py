"""Scorers that suit the task and its labels, and that score each row where they can."""

import inspect
import math
import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import get_scorer, get_scorer_names
from sklearn.utils.metaestimators import available_if

from vrmlib._checks import FloatArray
from vrmlib._input.words import count, listing, quote

Scorer = Callable[[Any, Any, Any], Any]

_SMALLEST_PROBABILITY = np.finfo(float).eps
_FOR_AMOUNTS = ("r2", "error", "deviance", "explained_variance")
_UP_TO_ONE = re.compile(
    "accuracy|r2|roc_auc|f1|precision|recall|jaccard|d2_|matthews|explained_var"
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
    """A scorer, which returns one score or one for each row, and its name.

    A user's own function may read X, so it gets the raw rows and the library's own models.
    """

    name: str
    scorer: Scorer
    reads_rows: bool = False
    positive: Any = None


def resolve_scoring(scoring: Any, task: str, y: Any, positive: Any = None) -> Scoring:
    """Return the scorer for a name, a callable or None."""
    if scoring is None:
        scoring = "accuracy" if task == "classification" else "r2"
    counts = pd.Series(y).value_counts().sort_index() if task == "classification" else pd.Series()
    label = _positive_label(counts, positive)
    if callable(scoring):
        name, scorer, needs_label = _name_of(scoring), scoring, _leaves_label_open(scoring)
    else:
        _check_name(scoring, task, y, len(counts))
        name, needs_label = scoring, scoring in _WITH_A_POSITIVE_CLASS
        scorer = _BY_ROW.get(name) or get_scorer(name)
    if label is None or not needs_label:
        return Scoring(name, scorer, callable(scoring))
    return Scoring(name, _AgainstTheRest(scorer, label), callable(scoring), label)


def perfect_score(name: str) -> float:
    """Return the score of a model that makes no mistake, or NaN if the name does not tell."""
    if name.startswith("neg_"):
        return 0.0
    return 1.0 if _UP_TO_ONE.search(name) else math.nan


def cost_of_an_error(scoring: Scoring, X: Any, y: Any) -> float:
    """Return the most that one wrong label takes from a perfect score, or 0 if that is unknown."""
    by_count = pd.Series(y).value_counts().index
    commonest, rarest = by_count[0], by_count[-1]
    predictions = [y.copy() for _ in range(3)]
    predictions[1][np.argmax(y == rarest)] = commonest
    predictions[2][np.argmax(y == commonest)] = rarest
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # These predictions are ours, and so are their faults.
            perfect, *others = (
                np.mean(scoring.scorer(_Predicting(each, np.unique(y)), X, y))
                for each in predictions
            )
    except (AttributeError, ValueError):  # The scorer needs probabilities.
        return 0.0
    cost = float(perfect - min(others))
    return cost if 0 < cost < math.inf else 0.0


def check_probabilities(scoring: Scoring, estimator: Any) -> None:
    """Raise if the scorer needs class probabilities and the model has none."""
    needs_them = any(word in scoring.name for word in ("log_loss", "brier", "roc_auc_ov"))
    if needs_them and not hasattr(estimator, "predict_proba"):
        raise ValueError(
            f"The score {scoring.name} needs class probabilities, which this model does not "
            "give. Choose another score, or another model."
        )


def plain_scorer(task: str) -> Scorer:
    """Return the scorer of each row under the 0-1 or the squared loss."""
    return accuracy if task == "classification" else neg_mean_squared_error


def accuracy(model: Any, X: Any, y: Any) -> FloatArray:
    return np.asarray(model.predict(X) == y, dtype=float)


def neg_log_loss(model: Any, X: Any, y: Any) -> FloatArray:
    """Unlike scikit-learn's, it does not need the classes in ``y`` to be those of the model."""
    of_truth = np.sum(model.predict_proba(X), axis=1, where=model.classes_ == y[:, None])
    return np.log(np.maximum(of_truth, _SMALLEST_PROBABILITY))


def neg_mean_squared_error(model: Any, X: Any, y: Any) -> FloatArray:
    return -np.square(np.ravel(model.predict(X)) - y.astype(float))


def neg_mean_absolute_error(model: Any, X: Any, y: Any) -> FloatArray:
    return -np.abs(np.ravel(model.predict(X)) - y.astype(float))


def r2(model: Any, X: Any, y: Any) -> Any:
    """R2 is a ratio of two means. Each row gets R2 plus its first-order effect on that ratio."""
    errors = -neg_mean_squared_error(model, X, y)
    if np.all(y == y[0]):
        return math.nan
    spreads = np.square(y - y.mean())
    ratio = errors.mean() / spreads.mean()
    return 1 - ratio - (errors - ratio * spreads) / spreads.mean()


_BY_ROW: dict[str, Scorer] = {
    each.__name__: each
    for each in (accuracy, neg_log_loss, neg_mean_squared_error, neg_mean_absolute_error, r2)
}


def _check_name(name: Any, task: str, y: Any, n_classes: int) -> None:
    if not isinstance(name, str) or name not in get_scorer_names():
        raise ValueError(
            "scoring must be one scorer: a callable, or a name such as 'accuracy', 'roc_auc', "
            f"'neg_log_loss' or 'r2' (see sklearn.metrics.get_scorer_names); got {name!r}."
        )
    is_for_amounts = any(word in name for word in _FOR_AMOUNTS)
    if task == "regression" and not is_for_amounts:
        raise ValueError(
            f"The score {name} is for classes, but the task is regression. Use r2 or "
            "neg_mean_absolute_error, or set the task to classification."
        )
    if is_for_amounts and isinstance(y[0], str):
        raise ValueError(f"The score {name} is for amounts, but the target holds labels.")
    if n_classes > 2 and name in _FOR_TWO_CLASSES:
        counts = pd.Series(y).value_counts().items()
        found = listing(f"{quote(str(label))} ({count(n, 'row')})" for label, n in counts)
        raise ValueError(
            f"The score {name} is for two classes, but the target has {n_classes}: {found}. "
            f"Use {_FOR_TWO_CLASSES[name]}."
        )


def _name_of(scorer: Any) -> str:
    name = getattr(getattr(scorer, "_score_func", scorer), "__name__", "")
    sign = "neg_" if getattr(scorer, "_sign", 1) < 0 else ""
    return sign + name if name.isidentifier() else "score"


def _leaves_label_open(scorer: Any) -> bool:
    """Whether ``make_scorer`` made it from a metric that needs a positive label and has none."""
    if not hasattr(scorer, "_score_func") or scorer._kwargs.keys() & {"pos_label", "labels"}:
        return False
    is_binary = scorer._kwargs.get("average", "binary") == "binary"
    return is_binary and "pos_label" in inspect.signature(scorer._score_func).parameters


def _positive_label(counts: pd.Series, wanted: Any) -> Any:
    """Return the label asked for, or else 1 or True, or else the rarer of two."""
    labels = counts.index.tolist()
    if len(labels) != 2:
        if wanted is not None:
            found = f"has {len(labels)}" if labels else "is an amount"
            raise ValueError(f"A positive label needs two classes, but the target {found}.")
        return None
    if wanted is None:
        usual = [each for each in labels if _spelling(each) in ("1", "true")]
        return usual[0] if usual else labels[int(counts.iloc[1] <= counts.iloc[0])]
    same = [each for each in labels if each == wanted]
    if len(same := same or [e for e in labels if _spelling(e) == _spelling(wanted)]) != 1:
        raise ValueError(f"The positive label {wanted!r} is not one of the classes, {labels}.")
    return same[0]


def _spelling(label: Any) -> str:
    return str(label).casefold().removesuffix(".0")


@dataclass(frozen=True)
class _AgainstTheRest:
    scorer: Scorer
    positive: Any

    def __call__(self, model: Any, X: Any, y: Any) -> Any:
        return self.scorer(_ZeroOne(model, self.positive), X, 1 * (y == self.positive))


class _Predicting(ClassifierMixin, BaseEstimator):
    """A classifier whose predictions are given."""

    def __init__(self, labels: Any, classes: Any) -> None:
        self.labels, self.classes, self.classes_ = labels, classes, classes

    def predict(self, X: Any) -> Any:
        return self.labels

    @available_if(lambda self: len(self.classes) == 2)
    def decision_function(self, X: Any) -> FloatArray:
        return np.where(self.labels == self.classes[1], 1.0, -1.0)


class _ZeroOne(ClassifierMixin, BaseEstimator):
    """A fitted classifier of two classes, with the positive one renamed 1 and the other 0."""

    classes_ = np.array([0, 1])

    def __init__(self, model: Any, positive: Any) -> None:
        self.model, self.positive = model, positive

    @property
    def _order(self) -> int:
        return 1 if self.model.classes_[1] == self.positive else -1

    def predict(self, X: Any) -> Any:
        return 1 * (self.model.predict(X) == self.positive)

    @available_if(lambda self: hasattr(self.model, "predict_proba"))
    def predict_proba(self, X: Any) -> FloatArray:
        return self.model.predict_proba(X)[:, :: self._order]

    @available_if(lambda self: hasattr(self.model, "decision_function"))
    def decision_function(self, X: Any) -> FloatArray:
        return self._order * self.model.decision_function(X)
