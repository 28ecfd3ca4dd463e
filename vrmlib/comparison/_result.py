"""What `compare` returns."""

import html
import math
from dataclasses import MISSING, dataclass, field, fields
from typing import Any

import pandas as pd

from vrmlib._results import Result
from vrmlib.comparison import _wording
from vrmlib.comparison._scoring import perfect_score


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Result):
    """The result of `compare`. Higher scores are better, and a gain above zero favours VRM.

    Attributes
    ----------
    recommendation : str
        ``"erm"``, unless a vicinity's interval lies above zero. If the model has no grid, only
        an image or series vicinity can be recommended. See also `best_guess`.
    table : DataFrame
        One row a ``method``, ERM first. ``score`` is the mean held-out score and ``gain`` its
        excess over ERM's. ``low`` and ``high`` are the ends of a 90% interval; each end holds for
        all vicinities at once with 95% confidence. ``detectable_gain`` is an estimate of the
        gain that would be found 80% of the time. Neither it nor ``high`` goes past a perfect
        score. ``width`` is the median width chosen. ``eta`` is the mean of the paper's eta (for
        the 0-1 or squared loss, and 0 at zero width); it decides nothing.
    estimators : dict
        Each method's model, ``"erm"`` too, tuned and fitted on all rows. It takes rows like those
        of X. A vicinity that helped at no width has ERM's model.
    best_estimator : estimator
        That of the recommended method.
    settings, vicinities : dict
        For each of those models, its tuned parameters, and its vicinity or None.
    width_names : dict
        What each vicinity's width is, with its unit.
    curves : DataFrame
        The held-out ``score``, ``gain`` and its ``stderr`` for each ``method`` at each fixed
        ``width``, with ERM's setting. The best of these flatters VRM; the table does not.
    fold_scores : DataFrame
        The score of each method (columns) on each split (rows).
    model, scoring, task, splits : str
        The model's and the scorer's names, ``"classification"`` or ``"regression"``, and how rows
        were split.
    constant_score : float
        The held-out score of the best prediction that ignores X.
    class_counts : dict
        The rows of each class.
    positive : label or None
        The class that the score treats as positive, if it needs one.
    input_noise : float
        The noise that was added to the test rows.
    n_rows : int
        The rows of X.
    rows_to_settle : float
        About how many rows would show the best vicinity's gain, or loss, 80% of the time, if it
        kept its size. Gains tend to shrink as rows are added. NaN if the gain is exactly zero.
    perturbed : tuple
        The names, or positions, of the columns that a vicinity may move.
    examples : tuple or None
        With an image or series vicinity, that vicinity, a few rows and their targets, to draw.
    caveats : tuple of str
        What weakens the answer itself. They end the `summary`.
    notes : tuple of str
        What else to bear in mind, including any warnings from the fits.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from vrmlib import compare
    >>> X, y = load_diabetes(return_X_y=True)
    >>> result = compare("ridge", X, y, vicinities=["mixup"], cv=2, random_state=0)
    >>> result.table["method"].tolist(), result.scoring
    (['erm', 'mixup'], 'r2')
    >>> result.estimators[result.best_guess].predict(X[:2]).shape
    (2,)
    """

    recommendation: str
    table: pd.DataFrame
    best_estimator: Any = field(repr=False)
    curves: pd.DataFrame = field(repr=False)
    fold_scores: pd.DataFrame = field(repr=False)
    scoring: str
    task: str = field(repr=False)
    splits: str = field(repr=False)
    perturbed: tuple[Any, ...] = field(repr=False)
    notes: tuple[str, ...] = field(repr=False)
    estimators: dict[str, Any] = field(default_factory=dict, repr=False)
    settings: dict[str, dict[str, Any]] = field(default_factory=dict, repr=False)
    vicinities: dict[str, Any] = field(default_factory=dict, repr=False)
    width_names: dict[str, str] = field(default_factory=dict, repr=False)
    model: str = field(default="", repr=False)
    constant_score: float = field(default=math.nan, repr=False)
    class_counts: dict[Any, int] = field(default_factory=dict, repr=False)
    positive: Any = field(default=None, repr=False)
    input_noise: float = field(default=0.0, repr=False)
    n_rows: int = field(default=0, repr=False)
    rows_to_settle: float = field(default=math.nan, repr=False)
    examples: tuple[Any, Any, Any] | None = field(default=None, repr=False)
    caveats: tuple[str, ...] = field(default=(), repr=False)

    def __setstate__(self, state: dict[str, Any]) -> None:
        # A result that an earlier release stored has only the first ten fields.
        empty = {f.name: f.default_factory() for f in fields(self) if f.default_factory != MISSING}
        one_model = {"estimators": {state["recommendation"]: state["best_estimator"]}}
        vars(self).update(empty | one_model | state)

    @property
    def best_guess(self) -> str:
        """The method with the best held-out score, significant or not. Ties go to ERM."""
        return str(self.table["method"][self.table["score"].idxmax()])

    @property
    def detectable_gain(self) -> float:
        """About the gain that would be found 80% of the time, whichever vicinity had it."""
        return float(self.table["detectable_gain"].max())

    @property
    def perfect_score(self) -> float:
        """The score of a model that makes no mistake, or NaN if that is unknown."""
        return perfect_score(self.scoring)

    @property
    def summary(self) -> str:
        """The recommendation, what an undecided result still shows, and any caveats."""
        return " ".join([*_wording.verdict(self), *self.caveats])

    @property
    def details(self) -> tuple[str, ...]:
        """Sentences on the model, its tuned settings, and how hard the task is."""
        return tuple(_wording.details(self))

    def __str__(self) -> str:
        table = self.table.to_string(index=False, na_rep="", float_format="{:.3g}".format)
        lines = [*self.details, *(f"Note: {note}" for note in self.notes)]
        return "\n".join([self.summary, "", table, "", *lines]).rstrip()

    def _repr_html_(self) -> str:
        table = self.table.to_html(index=False, na_rep="", float_format="{:.3g}".format, border=0)
        texts = (self.summary, *self.details, *self.notes)
        first, *rest = (f"<p>{html.escape(text)}</p>" for text in texts)
        return "".join([first, table, *rest])
