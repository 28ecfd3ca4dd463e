"""From held-out scores to intervals, and to the gain that they could have shown."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from scipy import stats

from vrmlib._checks import FloatArray
from vrmlib.comparison._splits import Split

_SIGNIFICANCE = 0.05
_POWER = 0.8
# A gain below this share of the score is rounding error.
ROUNDING = 1e-9


class Score(NamedTuple):
    """A model's score on one test fold, taken apart by independent blocks of rows.

    ``shares`` has each block's share of the rows, and ``effects`` how far it moves the score.
    """

    value: float
    shares: FloatArray
    effects: FloatArray


@dataclass(frozen=True)
class PairedTest:
    """A one-sided t test of the mean gain, with Bonferroni's correction over the vicinities.

    The variance comes from the independent blocks of the test folds: rows, groups or stretches of
    time. Repeats of the folds count as one round, since they reuse the rows. If a score cannot be
    taken apart, Nadeau and Bengio's variance of the fold means is used.

    Attributes
    ----------
    baseline : ERM's score on each split.
    n_rounds : How often a row is tested.
    fold_factor : Nadeau and Bengio's factor, or None where the blocks serve.
    row_effect : What one more row, on which two methods differ, would add to the gain.
    counts_errors : Whether every error has about that cost, as in accuracy and unlike in R2.
    """

    baseline: list[Score]
    n_rounds: float
    fold_factor: float | None
    n_vicinities: int
    row_effect: float
    counts_errors: bool

    @classmethod
    def from_splits(
        cls,
        splits: list[Split],
        baseline: list[Score],
        n_vicinities: int,
        *,
        by_blocks: bool,
        error_cost: float,
    ) -> Self:
        """Return the test. An ``error_cost`` of 0 says that errors have no fixed cost."""
        n_train = sum(len(split.train) for split in splits)
        tested = np.concatenate([split.test for split in splits])
        _, times_tested = np.unique(tested, return_counts=True)
        test = cls(
            baseline,
            n_rounds=float(times_tested @ times_tested / len(tested)),
            fold_factor=None if by_blocks else 1 / len(splits) + len(tested) / n_train,
            n_vicinities=n_vicinities,
            row_effect=error_cost,
            counts_errors=error_cost > 0,
        )
        if test.counts_errors:
            return test
        # Take a typical row's effect on ERM's own score.
        zeros = [Score(0.0, score.shares, np.zeros_like(score.shares)) for score in baseline]
        _, erm_stderr = test.gain(baseline, over=zeros)
        return replace(test, row_effect=erm_stderr / math.sqrt(len(times_tested)))

    @property
    def degrees_of_freedom(self) -> float:
        """Blocks of unequal size count for less than their number."""
        if self.fold_factor is not None:
            return len(self.baseline) - 1
        shares = np.concatenate([score.shares for score in self.baseline]) / len(self.baseline)
        return max(1.0, 1 / float(shares @ shares) / self.n_rounds - 1)

    @property
    def critical_value(self) -> float:
        """How many standard errors an observed gain must be, to be significant."""
        return float(stats.t.isf(_SIGNIFICANCE / self.n_vicinities, self.degrees_of_freedom))

    @property
    def stderrs_to_detect(self) -> float:
        """How many standard errors a true gain must be, to be found with the usual power."""
        return self.critical_value + float(stats.t.ppf(_POWER, self.degrees_of_freedom))

    def gain(self, scores: list[Score], over: list[Score] | None = None) -> tuple[float, float]:
        """Return the mean gain over ERM, or over another method, and its standard error.

        Given the scores of only some splits, it returns the error that all of them would leave.
        """
        pairs = list(zip(scores, over or self.baseline, strict=True))
        gains = np.array([one.value - other.value for one, other in pairs])
        mean = float(gains.mean())
        if self.fold_factor is not None:
            variance = gains.var(ddof=1) * self.fold_factor
        else:
            deviations = [
                one.effects - other.effects + one.shares * (gain - mean)
                for (one, other), gain in zip(pairs, gains, strict=True)
            ]
            squares_a_split = np.sum(np.square(np.concatenate(deviations))) / len(pairs)
            variance = self.n_rounds * squares_a_split / len(self.baseline)
            variance *= (1 + 1 / self.degrees_of_freedom) * self._dependence_factor
        if abs(mean) < ROUNDING * abs(np.mean([other.value for _, other in pairs])):
            mean = 0.0
        # One more row on which the methods differ keeps a handful of such rows from deciding.
        return mean, math.hypot(math.sqrt(variance), self.row_effect)

    def upper_margin(self, stderr: float) -> float:
        """Return how far above the estimate the true gain may lie."""
        # Methods that agree on all of n rows may still differ on about 3 in n.
        unseen = -math.log(_SIGNIFICANCE / self.n_vicinities) * self.row_effect
        return max(self.critical_value * stderr, unseen)

    def detectable_gain(self, stderr: float) -> float:
        """Return the gain whose lower limit would be above zero with the usual power."""
        gain = self.stderrs_to_detect * stderr
        if not self.counts_errors:
            return gain
        # To gain g in accuracy a model must differ on a share g of the rows, which is itself noise.
        return max(gain, self.stderrs_to_detect**2 * self._dependence_factor * self.row_effect)

    @property
    def _dependence_factor(self) -> float:
        # A row trains the models that score the others, so the blocks are not quite independent.
        # Counting two rounds as one allows for that. A single round has no such margin.
        return max(1.0, 0.5 + 1 / self.n_rounds)
