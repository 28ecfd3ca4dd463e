"""What differs between the supported versions of scikit-learn."""

from typing import Any

import sklearn
from sklearn.linear_model import LogisticRegression

# Since then, a forest picks rows in proportion to their weights, and gives its trees none.
FORESTS_SAMPLE_BY_WEIGHT = tuple(map(int, sklearn.__version__.split(".")[:2])) >= (1, 9)


def has_alpha(logistic: Any) -> bool:
    """Whether a logistic regression's penalty is alpha = 1 / C, as from scikit-learn 1.10."""
    return getattr(logistic, "C", "deprecated") == "deprecated"


def plain_logistic(C: float, **options: Any) -> LogisticRegression:
    """Return ``LogisticRegression(C)``, under the installed version's name for the penalty."""
    model = LogisticRegression(**options)
    return model.set_params(alpha=1 / C) if has_alpha(model) else model.set_params(C=C)
