"""Learning problems on a few points, small enough that every sample can be listed."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.stats import multinomial

from vrmlib._checks import FloatArray, IntArray


@dataclass(frozen=True, eq=False)
class ToyProblem:
    """A distribution, a loss matrix and a fixed kernel (row i: the vicinity of point i)."""

    probabilities: FloatArray
    losses: FloatArray
    kernel: FloatArray

    @property
    def phi(self) -> FloatArray:
        """The mean loss of each function over the vicinity of each point."""
        return self.losses @ self.kernel.T

    @property
    def risks(self) -> FloatArray:
        """Rf of each function."""
        return self.losses @ self.probabilities

    @property
    def differences(self) -> FloatArray:
        """D(f) = Rf - R phi f of each function."""
        return self.risks - self.phi @ self.probabilities

    def vrm_outcomes(self, n_samples: int) -> "Outcomes":
        """Run VRM on every possible sample; a tie goes to the first function."""
        counts, chances = all_samples(self.probabilities, n_samples)
        vicinal_risks = counts @ self.phi.T / n_samples
        chosen = vicinal_risks.argmin(axis=1)
        eta = self.differences[chosen]
        eta1 = self.risks[chosen] - vicinal_risks.min(axis=1)
        erm_chosen = (counts @ self.losses.T).argmin(axis=1)
        return Outcomes(chances, self.risks[chosen], self.risks[erm_chosen], eta, eta1, eta1 - eta)


@dataclass(frozen=True, eq=False)
class Outcomes:
    """For each possible sample: its probability, the risks of both choices, and eq. 27."""

    chances: FloatArray
    vrm_risk: FloatArray
    erm_risk: FloatArray
    eta: FloatArray
    eta1: FloatArray
    eta2: FloatArray


def all_samples(probabilities: FloatArray, n_samples: int) -> tuple[IntArray, FloatArray]:
    """Return how often each point occurs in each possible sample, and the samples' chances."""
    support = np.flatnonzero(probabilities)
    # The counts of all points but the last are free, and the last takes what is left.
    free = np.array(list(product(range(n_samples + 1), repeat=len(support) - 1)), dtype=np.intp)
    free = free[free.sum(axis=1) <= n_samples]
    counts = np.zeros((len(free), len(probabilities)), dtype=np.intp)
    counts[:, support] = np.column_stack([free, n_samples - free.sum(axis=1)])
    return counts, multinomial.pmf(counts[:, support], n_samples, probabilities[support])


def leaky_kernel(n_points: int, leak: float) -> FloatArray:
    """Return the kernel that moves to the last point with probability ``leak``, or else stays."""
    kernel = (1 - leak) * np.eye(n_points)
    kernel[:, -1] += leak
    return kernel
