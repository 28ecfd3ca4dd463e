"""From the outcomes of the splits to the tables, and to the settings of the final models."""

import math
import warnings
from statistics import mode
from typing import Any

import numpy as np
import pandas as pd

from vrmlib._input.tables import take_rows
from vrmlib.comparison._candidates import widths_of
from vrmlib.comparison._inference import PairedTest
from vrmlib.comparison._scoring import cost_of_an_error, perfect_score
from vrmlib.comparison._search import Outcome, Plan
from vrmlib.comparison._splits import Split
from vrmlib.comparison._tuning import Choice, first_best, grid_edges

_COLUMNS = ["method", "score", "gain", "low", "high", "detectable_gain", "width", "eta"]


class Assessment:
    """What the splits that have scores say of each method."""

    def __init__(self, plan: Plan, splits: list[Split], outcomes: list[Outcome]) -> None:
        self.plan = plan
        self.fold_scores = pd.DataFrame(
            [{name: score.value for name, score in each.scores.items()} for each in outcomes]
        )
        scored = _scored_splits(self.fold_scores, plan.scoring.name)
        self._outcomes = [outcomes[position] for position in scored]
        self._erm = float(self.fold_scores["erm"].iloc[scored].mean())
        self._stderrs: dict[str, float] = {}
        effects = [s.effects for each in self._outcomes for s in each.all_scores()]
        self._test = PairedTest.of(
            [splits[position] for position in scored],
            self._scores("erm"),
            len(plan.families),
            by_parts=bool(np.isfinite(np.concatenate(effects)).all()),
            step=_step(plan, [splits[position] for position in scored]),
        )
        curves = [self._curve(name) for name in plan.families]
        rows = [self._row(name, curve) for name, curve in zip(plan.families, curves, strict=True)]
        erm = {"method": "erm", "score": self._erm, "width": 0.0}
        self.table = pd.DataFrame([erm, *rows], columns=_COLUMNS)
        self.curves = pd.concat(curves, ignore_index=True)

    @property
    def recommendation(self) -> str:
        """The vicinity with the largest gain among those whose interval lies above zero."""
        winners = self.table[self.table["low"] > 0]
        if self.plan.recipe.lacks_a_grid:
            # Noise acts as a penalty, and ERM has had no chance to choose one.
            families = self.plan.families
            winners = winners.loc[[families[name][0].needs_layout for name in winners["method"]]]
        return "erm" if winners.empty else str(winners.loc[winners["gain"].idxmax(), "method"])

    def rows_to_settle(self) -> float:
        """Return the rows on which the best vicinity's gain, or loss, would usually be found."""
        best = self.table.loc[self.table["gain"].idxmax()]
        if not best["gain"]:
            return math.nan
        shortfall = self._test.multiple * self._stderrs[best["method"]] / best["gain"]
        return len(self.plan.data.y) * shortfall**2

    def against_a_constant(self) -> tuple[float, bool]:
        """Return the best constant prediction's score, and whether a method clearly beats it."""
        constants = zip(*(each.constants for each in self._outcomes), strict=True)
        means = [(float(np.mean([s.value for s in each])), list(each)) for each in constants]
        if not (means := [each for each in means if math.isfinite(each[0])]):
            return math.nan, True
        score, constant = max(means, key=lambda each: each[0])
        gains = [self._test.gain(self._scores(name), constant) for name in self.table["method"]]
        return score, any(gain > self._test.critical * np.nan_to_num(e) for gain, e in gains)

    def edges(self) -> list[str]:
        """Return the parameters whose best value for ERM may lie beyond the grid."""
        return grid_edges(self.plan.recipe.settings, self._validated())

    def final_choices(self) -> dict[str, Choice]:
        """Choose each method's settings on the evidence of all the splits together."""
        erm = first_best(self._validated())
        choices = {"erm": Choice(erm, None)}
        for name, gain in self.table.set_index("method")["gain"].drop("erm").items():
            fixed = self.curves["gain"][self.curves["method"] == name].tolist()[1:]
            best = first_best(fixed)
            chosen = [each.choices[name] for each in self._outcomes]
            settings = [setting for setting, candidate in chosen if candidate == best]
            is_useful = gain > 0 or fixed[best] > 0
            choices[name] = Choice(mode(settings or [erm]), best) if is_useful else choices["erm"]
        return choices

    def _validated(self) -> list[float]:
        return np.mean([each.erm_validated for each in self._outcomes], axis=0).tolist()

    def _scores(self, method: str) -> Any:
        return [each.scores[method] for each in self._outcomes]

    def _curve(self, name: str) -> pd.DataFrame:
        by_width = zip(*(each.curves[name] for each in self._outcomes), strict=True)
        gains, errors = np.array([(0.0, 0.0), *(self._test.gain(list(s)) for s in by_width)]).T
        widths = [0.0, *widths_of(self.plan.families[name])]
        columns = {"width": widths, "score": self._erm + gains, "gain": gains, "stderr": errors}
        return pd.DataFrame({"method": name, **columns})

    def _row(self, name: str, curve: pd.DataFrame) -> dict[str, Any]:
        test, errors = self._test, curve["stderr"][1:]
        gain, stderr = test.gain(self._scores(name))
        # Splits that chose zero width differ by exactly nothing, which is no sign of precision.
        self._stderrs[name] = stderr = max(stderr, errors.min())
        room = perfect_score(self.plan.scoring.name) - self._erm
        room = room if room >= gain else math.inf
        chosen = [each.choices[name].candidate for each in self._outcomes]
        widths = [0.0 if each is None else curve["width"][each + 1] for each in chosen]
        return {
            "method": name,
            "score": self._erm + gain,
            "gain": gain,
            "low": gain - test.critical * stderr,
            "high": min(room, gain + test.upper_margin(stderr)),
            "detectable_gain": min(room, test.detectable(max(stderr, errors.median()))),
            "width": np.quantile(widths, 0.5, method="lower"),
            "eta": np.mean([each.etas[name] for each in self._outcomes]),
        }


def _step(plan: Plan, splits: list[Split]) -> float:
    """Return what one wrong label among the tested rows costs. Copies count as one row."""
    # A user's own function is given real models only.
    if not plan.data.n_classes or plan.scoring.reads_rows:
        return 0.0
    rows = np.unique(np.concatenate([test for _, test in splits]))
    if (copies := plan.splitter.copies) is not None:
        rows = rows[np.unique(copies[rows], return_index=True)[1]]
    if plan.scoring.name == "accuracy":
        return 1 / len(rows)
    return cost_of_an_error(plan.scoring, take_rows(plan.data.X, rows), plan.data.y[rows])


def _scored_splits(fold_scores: pd.DataFrame, name: str) -> Any:
    scored = np.flatnonzero(np.isfinite(fold_scores).all(axis=1))
    if len(scored) < 2:
        raise ValueError(
            f"The score {name} is undefined on almost every split. Check that it suits the task, "
            "and that each test fold has the rows and classes it needs; or use fewer folds."
        )
    if left_out := len(fold_scores) - len(scored):
        warnings.warn(f"{name} was undefined on {left_out} splits, now left out.", stacklevel=1)
    return scored
