"""Chapter 3: covers of a class and of its difference class, Theorem 6 and Lemma 7."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier

from vrmlib._checks import FloatArray, Seed, as_generator
from vrmlib.claims.examples import threshold_sides
from vrmlib.complexity import (
    EntropyNumber,
    ModelFamily,
    Theorem6Sides,
    covering_number,
    difference_entropy_number,
    lemma_7_sides,
    lipschitz_constant,
    theorem_6_sides,
    uniform_entropy_number,
)
from vrmlib.ghosts import match
from vrmlib.problems import TwoGaussians
from vrmlib.vicinities import Gaussian


def waves(n_functions: int, z: FloatArray, sigma: float = 0.0) -> FloatArray:
    """Return a fixed class of waves a cos(z - angle) at ``z``, or their phi if sigma > 0."""
    index = np.arange(n_functions)[:, None]
    # Turning by the golden angle spreads the amplitudes and phases evenly over a disc.
    amplitude = np.sqrt((index + 0.5) / n_functions)
    angle = index * np.pi * (3 - np.sqrt(5))
    return np.exp(-(sigma**2) / 2) * amplitude * np.cos(np.asarray(z) - angle)


def cover_curves(classes: Mapping[str, FloatArray], radii: Sequence[float]) -> pd.DataFrame:
    """Return the size of the smallest cover found for each class (columns) and radius (index)."""
    sizes = {
        name: [covering_number(losses, radius).upper for radius in radii]
        for name, losses in classes.items()
    }
    return pd.DataFrame(sizes, index=pd.Index(radii, name="radius"))


def measured_constants(sigma: float, n: int, random_state: Seed = None) -> pd.DataFrame:
    """Measure Theorem 6's lambda for several classes on one sample of the two Gaussians."""
    problem, rng = TwoGaussians(), as_generator(random_state)
    cuts = np.linspace(-2, 2, 9)
    X, y = problem.sample(n, rng)
    z = X[:, 0]
    errors = problem.threshold_phi(cuts, X, y)
    trees = ModelFamily.from_grid(
        DecisionTreeClassifier(random_state=0), {"max_depth": [1, 3, 9]}, *problem.sample(n, rng)
    )
    tree_phi = trees.phi_matrix(X, y, Gaussian(sigma, relative_to=None), random_state=rng)
    cases = [
        ("Thresholds", "Dirac", errors, errors),
        ("Waves", "Gaussian", waves(30, z), waves(30, z, sigma)),
        ("Thresholds", "Gaussian", errors, problem.threshold_phi(cuts, X, y, sigma)),
        ("Three decision trees", "Gaussian", trees.loss_matrix(X, y), tree_phi),
    ]
    rows = [(name, vicinity, lipschitz_constant(f, phi)) for name, vicinity, f, phi in cases]
    return pd.DataFrame(rows, columns=["Class", "Vicinity", "Least λ"])


def _mean_sides_by_radius(
    sides_of: Callable[[FloatArray, FloatArray, float], Theorem6Sides],
    samples: FloatArray,
    radii: Sequence[float],
) -> pd.DataFrame:
    rows = []
    for radius in radii:
        for z, z_ghost in samples:
            sides = sides_of(z, z_ghost, radius)
            difference, floor = sides.difference, sides.floor
            rows.append(
                {
                    "radius": radius,
                    "difference": difference.upper,
                    "ceiling": sides.ceiling.upper,
                    "pooled": sides.pooled.upper,
                    "floor": floor.upper if floor else np.nan,
                    "ceiling_fails": difference.lower > sides.ceiling.upper,
                    "pooled_fails": difference.lower > sides.pooled.upper,
                    "floor_fails": floor is not None and floor.lower > difference.upper,
                }
            )
    return pd.DataFrame(rows).groupby("radius").mean()


def theorem_6_for_thresholds(
    n: int, radii: Sequence[float], n_repeats: int, random_state: Seed = None
) -> pd.DataFrame:
    """Return Theorem 6's mean covers and failure rates for thresholds under Dirac, by radius."""
    return _mean_sides_by_radius(
        threshold_sides, as_generator(random_state).random((n_repeats, 2, n)), radii
    )


def theorem_6_for_waves(
    n: int, sigma: float, radii: Sequence[float], n_repeats: int, random_state: Seed = None
) -> pd.DataFrame:
    """Return the same for 20 waves on standard normal points under a Gaussian vicinity."""

    def sides_of(z: FloatArray, z_ghost: FloatArray, radius: float) -> Theorem6Sides:
        paired = z_ghost[match(z, z_ghost).permutation]
        matrices = waves(20, z), waves(20, z, sigma), waves(20, paired)
        return theorem_6_sides(*matrices, radius, lipschitz=float(np.exp(-(sigma**2) / 2)))

    return _mean_sides_by_radius(
        sides_of, as_generator(random_state).normal(size=(n_repeats, 2, n)), radii
    )


def entropy_table(
    losses: FloatArray,
    phi: FloatArray,
    domain: FloatArray,
    *,
    radius: float,
    r: float,
    sizes: Sequence[int],
    max_samples: int,
    random_state: Seed = None,
) -> pd.DataFrame:
    """Tabulate eqs. 17 to 19 by sample size, marking each lower estimate."""
    search: dict = {"max_samples": max_samples, "random_state": as_generator(random_state)}

    def label(number: EntropyNumber) -> str:
        return f"{number.value}" if number.exact else f"at least {number.value}"

    rows = [
        {
            "N": n,
            "Class (17)": label(uniform_entropy_number(losses, radius, 2 * n, **search)),
            "Any pairs (18)": label(difference_entropy_number(losses, phi, radius, n, **search)),
            "Close pairs (19)": label(
                difference_entropy_number(losses, phi, radius, n, domain=domain, r=r, **search)
            ),
        }
        for n in sizes
    ]
    return pd.DataFrame(rows)


def lemma_7_on_a_coin(
    sizes: Sequence[int],
    *,
    radius: float,
    r: float,
    c: float,
    n_repeats: int,
    random_state: Seed = None,
) -> pd.DataFrame:
    """Return both sides of Lemma 7 for the class {0, N z} on a fair coin under Dirac, by N."""
    rng = as_generator(random_state)
    rows = []
    for n in sizes:
        losses = [[0, 0], [0, n]]
        sides = lemma_7_sides(
            losses, losses, [0, 1], radius, n, r=r, c=c, n_repeats=n_repeats, random_state=rng
        )
        rows.append({"mean": sides.mean, "split": sides.split_probability, **sides.printed})
    return pd.DataFrame(rows, index=pd.Index(sizes, name="N"))
