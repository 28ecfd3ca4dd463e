"""From held-out scores to intervals, and to the gain that they could have shown."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy import stats

from vrmlib._checks import FloatArray
from vrmlib.comparison._fold import Measured
from vrmlib.comparison._splits import Split

FALSE_RECOMMENDATIONS = 0.05
POWER = 0.8
_ROUNDING = 1e-9


@dataclass(frozen=True)
class PairedTest:
    """A one-sided t test of the mean gain, with Bonferroni's correction over the vicinities.

    The variance comes from the independent parts of the test folds: rows, groups or stretches of
    time. Repeats of the folds count as one round, since they reuse the rows. If a score cannot be
    taken apart, Nadeau and Bengio's variance of the fold means is used.

    Attributes
    ----------
    baseline : ERM's score on each split.
    rounds : How often a row is tested.
    fold_factor : Nadeau and Bengio's factor, or None where the parts serve.
    step : What one more row, on which two methods differ, would add to the gain.
    counts_errors : Whether every error has about that cost, as in accuracy and unlike in R2.
    """

    baseline: list[Measured]
    rounds: float
    fold_factor: float | None
    n_vicinities: int
    step: float
    counts_errors: bool

    @classmethod
    def of(
        cls,
        splits: list[Split],
        baseline: list[Measured],
        n_vicinities: int,
        *,
        by_parts: bool,
        step: float,
    ) -> "PairedTest":
        """A ``step`` of 0 says that errors have no fixed cost. A usual row's effect stands in."""
        n_train, n_test = (sum(map(len, side)) for side in zip(*splits, strict=True))
        times = np.unique(np.concatenate([test for _, test in splits]), return_counts=True)[1]
        factor = None if by_parts else 1 / len(splits) + n_test / n_train
        rounds = float(times @ times / n_test)
        test = cls(baseline, rounds, factor, n_vicinities, step, counts_errors=step > 0)
        if step:
            return test
        zeros = [Measured(0.0, each.shares, 0 * each.shares) for each in baseline]
        return replace(test, step=test.gain(baseline, zeros)[1] / math.sqrt(len(times)))

    @property
    def degrees(self) -> float:
        """The degrees of freedom. Parts of unequal size count for less than their number."""
        if self.fold_factor is not None:
            return len(self.baseline) - 1
        shares = np.concatenate([each.shares for each in self.baseline]) / len(self.baseline)
        return max(1.0, 1 / float(shares @ shares) / self.rounds - 1)

    @property
    def critical(self) -> float:
        return float(stats.t.isf(FALSE_RECOMMENDATIONS / self.n_vicinities, self.degrees))

    @property
    def multiple(self) -> float:
        """How many standard errors a gain must be, to be found with probability POWER."""
        return self.critical + float(stats.t.ppf(POWER, self.degrees))

    def gain(
        self, scores: list[Measured], over: list[Measured] | None = None
    ) -> tuple[float, float]:
        """Return the mean gain over ERM, or over another method, and its standard error."""
        pairs = list(zip(scores, over or self.baseline, strict=True))
        gains = np.array([one.value - other.value for one, other in pairs])
        mean = float(gains.mean())
        if self.fold_factor is not None:
            variance = gains.var(ddof=1) * self.fold_factor
        else:
            deviations: FloatArray = np.concatenate(
                [
                    one.effects - other.effects + one.shares * (gain - mean)
                    for (one, other), gain in zip(pairs, gains, strict=True)
                ]
            )
            variance = self.rounds * np.sum(np.square(deviations / len(pairs)))
            variance *= (1 + 1 / self.degrees) * self._allowance
        is_rounding = abs(mean) < _ROUNDING * abs(np.mean([other.value for _, other in pairs]))
        # One more row on which the methods differ keeps a handful of such rows from deciding.
        return 0.0 if is_rounding else mean, math.hypot(math.sqrt(variance), self.step)

    def upper_margin(self, stderr: float) -> float:
        """Return how far above the estimate the true gain may lie."""
        # Methods that agree on all of n rows may still differ on about 3 in n.
        unseen = -math.log(FALSE_RECOMMENDATIONS / self.n_vicinities) * self.step
        return max(self.critical * stderr, unseen)

    def detectable(self, stderr: float) -> float:
        """Return the gain whose lower limit would be above zero with probability POWER."""
        if not self.counts_errors:
            return self.multiple * stderr
        # To gain g in accuracy a model must differ on a share g of the rows, which is itself noise.
        return max(self.multiple * stderr, self.multiple**2 * self._allowance * self.step)

    @property
    def _allowance(self) -> float:
        # A row trains the models that score the others, so the parts are not quite independent.
        # Counting two rounds as one allows for that. A single round has no such margin.
        return max(1.0, 0.5 + 1 / self.rounds)
