"""From the results of the splits to the tables, the caveats and the final models' settings."""

import math
import warnings
from statistics import mode

import numpy as np
import pandas as pd

from vrmlib._checks import IntArray
from vrmlib._input.tables import take_rows
from vrmlib._setup.candidates import widths_of
from vrmlib.comparison._evaluation import SplitResult
from vrmlib.comparison._inference import ROUNDING, PairedTest, Score
from vrmlib.comparison._plan import Plan
from vrmlib.comparison._result import NO_SIGNAL, UNTUNED
from vrmlib.comparison._scoring import cost_of_an_error, perfect_score
from vrmlib.comparison._splits import Split
from vrmlib.comparison._tuning import Choice, first_best, parameters_at_edge

_COLUMNS = ["method", "score", "gain", "low", "high", "detectable_gain", "width", "eta"]


class Assessment:
    """What the splits say of each method. Those on which the score is undefined are left out.

    ``table``, ``curves``, ``n_curve_splits`` and ``fold_scores`` are those of `Comparison`.
    """

    def __init__(self, plan: Plan, splits: list[Split], results: list[SplitResult]) -> None:
        self._plan = plan
        self.fold_scores = pd.DataFrame([_score_values(result) for result in results])
        scored = _scored_splits(results, plan.scoring.name)
        splits = [splits[position] for position in scored]
        self._results = [results[position] for position in scored]
        self._erm_score = float(self.fold_scores["erm"].iloc[scored].mean())
        self._test = self._paired_test(splits, self._results)
        with_curves = [position for position, each in enumerate(self._results) if each.has_curves]
        self._curve_results = [self._results[position] for position in with_curves]
        self.n_curve_splits = len(with_curves) if len(with_curves) < len(splits) else None
        self._curve_test = self._paired_test(
            [splits[position] for position in with_curves], self._curve_results
        )
        self._curves = {method: self._curve(method) for method in plan.candidates}
        self.curves = pd.concat(self._curves.values(), ignore_index=True)
        erm_row = {"method": "erm", "score": self._erm_score, "width": 0.0}
        rows = [self._table_row(method) for method in plan.candidates]
        self.table = pd.DataFrame([erm_row, *rows], columns=_COLUMNS)

    def recommendation(self) -> str:
        """Return the vicinity with the largest gain among those whose interval lies above zero."""
        gains = self.table.set_index("method").query("low > 0")["gain"]
        if self._plan.grid.is_untuned:
            # Noise acts as a penalty, and ERM has had no chance to choose one.
            candidates = self._plan.candidates
            gains = gains.loc[
                [method for method in gains.index if candidates[method][0].needs_layout]
            ]
        return "erm" if gains.empty else str(gains.idxmax())

    def final_choices(self) -> dict[str, Choice]:
        """Choose each method's setting and width on the evidence of all the splits together."""
        erm_setting = first_best(self._erm_validation_scores())
        choices = {"erm": Choice(erm_setting, None)}
        tuned_gains = self.table.set_index("method")["gain"]
        for method in self._plan.candidates:
            results = [result.methods[method] for result in self._results]
            gains = np.mean([result.width_gains for result in results], axis=0).tolist()
            best = first_best(gains)
            if tuned_gains[method] > 0 or gains[best] > ROUNDING * abs(self._erm_score):
                made = [result.choice for result in results]
                settings = [choice.setting for choice in made if choice.candidate == best]
                choices[method] = Choice(mode(settings or [erm_setting]), best)
            else:
                choices[method] = choices["erm"]
        return choices

    def lead(self) -> tuple[float, float]:
        """Return the best vicinity's gain over ERM, and its standard error."""
        return self._gain(self.table["method"][self.table["gain"].idxmax()])

    def rows_to_settle(self) -> float:
        """Return the rows on which the best vicinity's gain, or loss, would usually be found."""
        gain, stderr = self.lead()
        if gain == 0:
            return math.nan
        shortfall = self._test.stderrs_to_detect * stderr / gain
        return self._plan.setup.n_rows * shortfall**2

    def constant_score(self) -> float:
        """Return the score of the best constant prediction, or NaN if none can be scored."""
        constant = self._best_constant()
        return math.nan if constant is None else _mean_value(constant)

    def caveats(self) -> tuple[str, ...]:
        """Return what weakens the answer."""
        settings = self._plan.grid.settings
        caveats = []
        if len(settings) == 1:
            caveats.append(UNTUNED)
        if not self._beats_a_constant():
            caveats.append(NO_SIGNAL)
        elif names := parameters_at_edge(settings, self._erm_validation_scores()):
            caveats.append(
                f"Tuning ended at the edge of its grid for {' and '.join(names)}: a wider "
                "param_grid may help ERM."
            )
        return tuple(caveats)

    def _paired_test(self, splits: list[Split], results: list[SplitResult]) -> PairedTest:
        return PairedTest.from_splits(
            splits,
            baseline=[result.erm for result in results],
            n_vicinities=len(self._plan.candidates),
            by_blocks=all(map(_has_finite_effects, results)),
            error_cost=_error_cost(self._plan, splits),
        )

    def _scores(self, method: str) -> list[Score]:
        """Return a tuned method's score on each split."""
        if method == "erm":
            return [result.erm for result in self._results]
        return [result.methods[method].score for result in self._results]

    def _erm_validation_scores(self) -> list[float]:
        return np.mean([result.erm_validation_scores for result in self._results], axis=0).tolist()

    def _best_constant(self) -> list[Score] | None:
        by_constant = zip(*(result.constants for result in self._results), strict=True)
        scored = [list(scores) for scores in by_constant if math.isfinite(_mean_value(scores))]
        return max(scored, key=_mean_value, default=None)

    def _beats_a_constant(self) -> bool:
        constant = self._best_constant()
        if constant is None:
            return True
        for method in self.table["method"]:
            gain, stderr = self._test.gain(self._scores(method), over=constant)
            if gain > self._test.critical_value * np.nan_to_num(stderr):
                return True
        return False

    def _scores_by_width(self, method: str) -> list[list[Score]]:
        curves = [result.methods[method].curve for result in self._curve_results]
        return [list(scores) for scores in zip(*curves, strict=True)]

    def _stderrs_by_width(self, method: str) -> pd.Series:
        """Return the standard error that each fixed width's gain would have on all the splits."""
        erm = self._curve_test.baseline
        return pd.Series(self._test.gain(each, erm)[1] for each in self._scores_by_width(method))

    def _curve(self, method: str) -> pd.DataFrame:
        """Return the gain at each fixed width, from zero up."""
        by_width = [self._curve_test.gain(scores) for scores in self._scores_by_width(method)]
        gains, stderrs = np.transpose([(0.0, 0.0), *by_width])
        return pd.DataFrame(
            {
                "method": method,
                "width": [0.0, *widths_of(self._plan.candidates[method])],
                "score": self._erm_score + gains,
                "gain": gains,
                "stderr": stderrs,
            }
        )

    def _gain(self, method: str) -> tuple[float, float]:
        """Return a tuned method's gain over ERM, and its standard error."""
        gain, stderr = self._test.gain(self._scores(method))
        # Splits that chose zero width differ by exactly nothing, which is no sign of precision.
        return gain, max(stderr, self._stderrs_by_width(method).min())

    def _table_row(self, method: str) -> dict[str, str | float]:
        curve = self._curves[method]
        gain, stderr = self._gain(method)
        typical_stderr = max(stderr, self._stderrs_by_width(method).median())
        largest_gain = perfect_score(self._plan.scoring.name) - self._erm_score
        if math.isnan(largest_gain) or largest_gain < gain:
            largest_gain = math.inf
        results = [result.methods[method] for result in self._results]
        chosen = [result.choice.candidate for result in results]
        widths = [0.0 if each is None else curve["width"][each + 1] for each in chosen]
        return {
            "method": method,
            "score": self._erm_score + gain,
            "gain": gain,
            "low": gain - self._test.critical_value * stderr,
            "high": min(largest_gain, gain + self._test.upper_margin(stderr)),
            "detectable_gain": min(largest_gain, self._test.detectable_gain(typical_stderr)),
            "width": np.quantile(widths, 0.5, method="lower"),
            "eta": float(np.mean([result.eta for result in results])),
        }


def _mean_value(scores: list[Score] | tuple[Score, ...]) -> float:
    return float(np.mean([score.value for score in scores]))


def _score_values(result: SplitResult) -> dict[str, float]:
    values = {method: each.score.value for method, each in result.methods.items()}
    return {"erm": result.erm.value, **values}


def _has_finite_effects(result: SplitResult) -> bool:
    """Whether every score could be taken apart into the effects of its blocks."""
    scores = [result.erm]
    for method in result.methods.values():
        scores += [method.score, *method.curve]
    return all(np.isfinite(score.effects).all() for score in scores)


def _error_cost(plan: Plan, splits: list[Split]) -> float:
    """Return what one wrong label among the tested rows costs, or 0 if that is not known."""
    setup, copies = plan.setup, plan.splitter.copies
    # A user's own function is given real models only.
    if setup.task == "regression" or plan.scoring.needs_real_models:
        return 0.0
    rows = np.unique(np.concatenate([split.test for split in splits]))
    if copies is not None:  # They count as one row.
        _, first_of_each = np.unique(copies[rows], return_index=True)
        rows = rows[first_of_each]
    if plan.scoring.name == "accuracy":
        return 1 / len(rows)
    return cost_of_an_error(plan.scoring, take_rows(setup.X, rows), setup.y[rows])


def _scored_splits(results: list[SplitResult], name: str) -> IntArray:
    scored = np.flatnonzero([result.is_scored for result in results])
    if len(scored) < 2:
        raise ValueError(
            f"The score {name} is undefined on almost every split. Check that it suits the task, "
            "and that each test fold has the rows and classes it needs; or use fewer folds."
        )
    if left_out := len(results) - len(scored):
        warnings.warn(f"{name} was undefined on {left_out} splits, now left out.", stacklevel=1)
    return scored
