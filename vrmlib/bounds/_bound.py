"""The result of every generalization bound, and the terms that the replacement bounds share."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from vrmlib._checks import check_count, check_finite, check_probability
from vrmlib._results import Result


@dataclass(frozen=True, repr=False)
class Bound(Result):
    """An upper bound and the terms that it adds up.

    Attributes
    ----------
    name : str
        The statement that gives the bound.
    value : float
        The bound: the sum of ``terms``.
    terms : dict of str to float
        Each term by name.
    vacuous : bool
        Whether ``value`` is no better than the range of the loss gives for free.
    valid : bool
        False for a formula that is computed as printed and is no guarantee.

    Examples
    --------
    >>> from vrmlib.bounds import Bound
    >>> Bound.from_terms("example", {"omega": 0.25, "confidence": 1.0}, trivial=1.0).vacuous
    True
    """

    name: str
    value: float
    terms: Mapping[str, float]
    vacuous: bool
    valid: bool

    @classmethod
    def from_terms(
        cls, name: str, terms: Mapping[str, float], *, trivial: float, valid: bool = True
    ) -> "Bound":
        """Add up ``terms``; ``trivial`` is the bound that holds with no theory, such as b - a."""
        plain = {key: float(term) for key, term in terms.items()}
        value = sum(plain.values())
        return cls(name, value, plain, bool(value >= trivial), valid)

    def __float__(self) -> float:
        return self.value


@dataclass(frozen=True)
class Setting:
    """The checked sample size, confidence level and loss range of a bound."""

    n_samples: int
    delta: float
    loss_range: tuple[float, float] = (0.0, 1.0)

    def __post_init__(self) -> None:
        # Plain numbers, because NumPy's small integer types overflow.
        object.__setattr__(self, "n_samples", check_count("n_samples", self.n_samples))
        object.__setattr__(self, "delta", check_probability("delta", self.delta))
        range_width(self.loss_range)

    @property
    def width(self) -> float:
        """Return B = b - a."""
        return self.loss_range[1] - self.loss_range[0]

    def deviation(self, n_events: int = 1) -> float:
        """Return Hoeffding's deviation for ``n_events`` means that share delta."""
        log_ratio = math.log(n_events) - math.log(self.delta)
        return self.width * math.sqrt(log_ratio / (2 * self.n_samples))

    def check_difference(self, name: str, value: float | None, share: float = 1.0) -> float:
        """Return ``value``, or raise if it is below ``-share * B``, as no such mean can be."""
        number, least = check_finite(name, value), -share * self.width
        if number < least and not math.isclose(number, least):
            raise ValueError(
                f"{name} cannot be below {least:g} for losses in {self.loss_range}, got {number}. "
                "Check its sign, and set loss_range to hold every possible loss."
            )
        return number

    def bound(self, name: str, terms: dict[str, float]) -> Bound:
        """Add up ``terms`` to a bound on a difference of two risks."""
        return Bound.from_terms(name, terms, trivial=self.width)


def range_width(loss_range: tuple[float, float]) -> float:
    """Return b - a, or raise unless ``loss_range`` is a pair (a, b) with a < b."""
    if isinstance(loss_range, tuple | list) and len(loss_range) == 2:
        low, high = (check_finite("Each end of loss_range", end) for end in loss_range)
        if low < high:
            return high - low
    raise ValueError(f"loss_range must be a pair (a, b) with a < b, got {loss_range!r}.")


def omega_terms(
    setting: Setting,
    omega: float | None,
    empirical_omega: float | None,
    *,
    weight: float = 1.0,
    spread: float = 2.0,
) -> tuple[dict[str, float], Setting]:
    """Return the terms that bound ``weight * Omega``, and the setting left for the other terms.

    A known Omega is free. One bounded from data (R7) takes half of delta, and ``spread`` is how
    far one point moves its estimate, in units of B / N.
    """
    if (omega is None) == (empirical_omega is None):
        raise ValueError(
            "Give exactly one of omega (a known upper bound on Omega) and empirical_omega (the "
            "largest excess of the empirical risk over the vicinal risk on the sample)."
        )
    if omega is not None:
        return {"omega": weight * setting.check_difference("omega", omega)}, setting
    half = Setting(setting.n_samples, setting.delta / 2, setting.loss_range)
    estimate = setting.check_difference("empirical_omega", empirical_omega)
    return {"omega": estimate, "omega_margin": spread * half.deviation()}, half
