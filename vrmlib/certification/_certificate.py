"""What a certificate is, how it is put in words, and the base of the predictors that it makes."""

from dataclasses import dataclass, field
from decimal import ROUND_CEILING, Context, Decimal
from typing import Any

from sklearn.base import ClassifierMixin
from sklearn.utils import ClassifierTags, Tags, TargetTags

from vrmlib._checks import IntArray
from vrmlib._results import Result
from vrmlib.bounds import CappedLoss

ERROR_CLAIM = "errs on at most {percent}% of new rows"


@dataclass(frozen=True, repr=False, eq=False)
class Certificate(Result):
    """An upper bound on the risk of one predictor: by default, its error rate on new rows.

    Attributes
    ----------
    bound : float
        With probability at least ``1 - delta`` over the data, the risk of ``model`` is at most
        this.
    model : object
        The fitted predictor that is certified. Refitting it voids the certificate.
    delta : float
        The largest probability that the bound is wrong.
    empirical_risk : float
        The mean loss of ``model`` on ``rows``; its expected loss, if it is randomised.
    rows : ndarray of int
        The positions in the data of the rows on which the bound was computed.
    statement : str
        The guarantee in one sentence: the predictor, the bound and the assumption.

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


def write_statement(
    predictor: str,
    bound: float,
    delta: float,
    evidence: str,
    *,
    claim: str = ERROR_CLAIM,
    grouped: bool = False,
    assuming: str = "",
) -> str:
    """Return the guarantee as a sentence.

    ``claim`` is a template, in which ``{percent}`` or ``{value}`` becomes the bound, rounded up.
    """
    exact = Decimal(str(bound))
    percent = None
    if 0 <= bound <= 1:
        percent = (100 * exact).quantize(Decimal("0.01"), ROUND_CEILING)
    four_digits = Context(prec=4, rounding=ROUND_CEILING).plus(exact)
    value = f"{float(four_digits):.4g}"
    # Written out, a confidence very close to 1 would be rounded up to 1.
    confidence = 1 - Decimal(str(delta)) if delta >= 1e-9 else f"1 - {delta}"
    scope = ", with all groups weighing the same" if grouped else ""
    units = "groups" if grouped else "rows"
    return (
        f"With probability at least {confidence}, {predictor} "
        f"{claim.format(percent=percent, value=value)}{scope} ({evidence}), assuming {assuming}"
        f"that all {units}, old and new, are independent draws from one "
        "distribution and that no setting was chosen by looking at the rows of the bound."
    )
