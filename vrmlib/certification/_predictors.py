"""What the classifiers that a certificate returns need, to work with scikit-learn's scorers."""

from sklearn.base import ClassifierMixin
from sklearn.utils import ClassifierTags, Tags, TargetTags


class FittedClassifier:
    """A classifier that is made by a certificate, and cannot be fitted again."""

    score = ClassifierMixin.score

    def __sklearn_tags__(self) -> Tags:
        return Tags("classifier", TargetTags(required=True), classifier_tags=ClassifierTags())
