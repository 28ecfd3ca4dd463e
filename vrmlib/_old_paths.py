"""What lets the pickles of earlier releases open, though they name modules that are gone."""

import importlib
import sys

from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

# Each module that is gone, and the one that holds what a pickle may ask of it, under the same name.
MOVED = {
    "vrmlib.certification._margin_training": "vrmlib.certification._margin",
    "vrmlib.certification._prior": "vrmlib.certification._pac_bayes_training",
    "vrmlib.comparison._columns": "vrmlib._setup.columns",
    "vrmlib.comparison._recipe": __name__,
    "vrmlib.problems._lookup_tables": "vrmlib.problems._whole_class",
    "vrmlib.problems._rounded_thresholds": "vrmlib.problems._whole_class",
}


def register() -> None:
    """Make each old path lead to its successor."""
    for old, new in MOVED.items():
        sys.modules[old] = importlib.import_module(new)


# scikit-learn's own classes would warn, since these pickles do not record its version.
class _BoostingClassifier(HistGradientBoostingClassifier):
    """The model "boosting" in a stored comparison."""


class _BoostingRegressor(HistGradientBoostingRegressor):
    """The same for regression."""
