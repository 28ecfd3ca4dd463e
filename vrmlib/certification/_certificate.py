"""What a certificate is, how it is put in words, and the base of the predictors that it makes."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from decimal import ROUND_CEILING, Context, Decimal
from typing import Any

from sklearn.base import ClassifierMixin
from sklearn.utils import ClassifierTags, Tags, TargetTags

from vrmlib._checks import IntArray
from vrmlib._results import SHOWN_UNLESS_NONE, Result
from vrmlib.bounds import CappedLoss
from vrmlib.certification._classes import describe_class_errors

ERROR_CLAIM = "errs on at most {percent}% of new rows"


@dataclass(frozen=True, repr=False, eq=False)
class Certificate(Result):
    """An upper bound on the risk of one predictor: by default, its error rate on new rows.

    Attributes
    ----------
    bound : float
        With probability at least ``1 - delta`` over the data, the risk of ``model`` is at most
        this. With ``per_class``, the risk is the balanced error: the mean of the classes' errors.
    model : object
        The fitted predictor that is certified. Refitting it voids the certificate.
    delta : float
        The largest probability that the bound is wrong.
    empirical_risk : float
        The mean loss of ``model`` on ``rows``; its expected loss, if it is randomised. With
        ``per_class``, the mean of ``class_errors`` over the classes that have rows.
    rows : ndarray of int
        The positions in the data of the rows on which the bound was computed.
    statement : str
        The guarantee in words: the predictor, the bound and the assumption.
    class_errors : dict or None
        For a classifier, each label's error rate on ``rows``, or NaN if it has none there. These
        are measurements, and no guarantee.
    class_bounds : dict or None
        With ``per_class``, a bound on each label's error rate. They all hold together, and
        ``bound`` is their mean.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.naive_bayes import GaussianNB
    >>> from vrmlib import certify
    >>> certificate = certify(GaussianNB(), *load_iris(return_X_y=True), random_state=0)
    >>> certificate.empirical_risk < certificate.bound < 0.2
    True
    """

    bound: float
    model: Any = field(repr=False)
    delta: float
    empirical_risk: float
    rows: IntArray = field(repr=False)
    statement: str = field(repr=False)
    class_errors: dict[Hashable, float] | None = field(default=None, metadata=SHOWN_UNLESS_NONE)
    class_bounds: dict[Hashable, float] | None = field(default=None, metadata=SHOWN_UNLESS_NONE)


class FittedClassifier:
    """A classifier that a certificate makes. It suits scikit-learn's scorers, but has no fit."""

    score = ClassifierMixin.score

    def __sklearn_tags__(self) -> Tags:
        return Tags("classifier", TargetTags(required=True), classifier_tags=ClassifierTags())


def loss_claim(loss: CappedLoss) -> str:
    """Return what a certificate says of this loss, as the ``claim`` of `write_statement`."""
    if loss.is_error_rate:
        return ERROR_CLAIM
    name = "loss" if callable(loss.loss) else f"{loss.loss} loss"
    low, high = loss.range
    return f"has a mean {name}, clipped to [{low:g}, {high:g}], of at most {{value}} on new rows"


def class_claim(class_bounds: Mapping[Hashable, float]) -> str:
    """Return what a certificate says of each class, as the ``claim`` of `write_statement`."""
    entries = ", ".join(
        f"{percent_rounded_up(bound)}% for class {label!r}" for label, bound in class_bounds.items()
    )
    return (
        "has a balanced error of at most {percent}% on new rows, which is the mean of its error "
        f"rates on these {len(class_bounds)} classes, each at most as given: {as_literal(entries)}"
    )


def as_literal(text: str) -> str:
    """Return a user's text in the form in which it stays text inside a ``claim``."""
    return text.replace("{", "{{").replace("}", "}}")


def percent_rounded_up(bound: float) -> Decimal:
    """Return a bound as a percentage with two decimals, which is never below it."""
    return (100 * Decimal(str(bound))).quantize(Decimal("0.01"), ROUND_CEILING)


def word_claim(claim: str, bound: float) -> str:
    """Fill in a template, in which ``{percent}`` or ``{value}`` becomes the bound, rounded up."""
    percent = percent_rounded_up(bound) if 0 <= bound <= 1 else None
    four_digits = Context(prec=4, rounding=ROUND_CEILING).plus(Decimal(str(bound)))
    return claim.format(percent=percent, value=word_number(float(four_digits)))


def word_number(value: float, digits: int = 4) -> str:
    """Return so many significant digits, with thousands and millions written out."""
    rounded = float(f"{value:.{digits}g}")
    return f"{rounded:,.12g}"


def word_confidence(delta: float, spec: str = "") -> str:
    """Return ``1 - delta`` exactly, which a float very close to 1 would not give."""
    return format(1 - Decimal(str(delta)), spec) if delta >= 1e-9 else f"1 - {delta}"


def write_statement(
    predictor: str,
    bound: float,
    delta: float,
    evidence: str,
    *,
    claim: str = ERROR_CLAIM,
    grouped: bool = False,
    assuming: str = "",
    class_errors: Mapping[Hashable, float] | None = None,
    are_training_rows: bool = False,
) -> str:
    """Return the guarantee as a sentence, and then any measured errors of the classes."""
    scope = ", with all groups weighing the same" if grouped else ""
    units = "groups" if grouped else "rows"
    guarantee = (
        f"With probability at least {word_confidence(delta)}, {predictor} "
        f"{word_claim(claim, bound)}{scope} ({evidence}), assuming {assuming}"
        f"that all {units}, old and new, are independent draws from one "
        "distribution and that no setting was chosen by looking at the rows of the bound."
    )
    if not class_errors:
        return guarantee
    return f"{guarantee} {describe_class_errors(class_errors, are_training_rows=are_training_rows)}"
