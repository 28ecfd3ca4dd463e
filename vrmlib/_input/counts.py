"""The settings of a learner that count or sample rows, and their values among draws."""

from numbers import Integral
from typing import Any

from vrmlib._input.models import parts

# Settings that count rows, each with the largest value at which it restricts nothing.
_COUNTS = {
    "min_child_samples": 1,
    "min_data": 1,
    "min_data_in_bin": 1,
    "min_data_in_leaf": 1,
    "min_data_per_group": 1,
    "min_data_per_leaf": 1,
    "min_samples_leaf": 1,
    "min_samples_split": 2,
    "n_neighbors": 0,
}
# LightGBM applies these without listing them among its parameters.
_LIGHTGBM_DEFAULTS = {"min_data_in_bin": 3, "min_data_per_group": 100}
# The share of the rows that a round of boosting sees, and LightGBM's switch for it.
_SHARES = ("subsample", "sub_row", "bagging", "bagging_fraction")
_FREQUENCIES = ("subsample_freq", "bagging_freq")


def settings_among_draws(model: Any, n_draws: int) -> dict[str, Any]:
    """Return, for ``set_params``, the values at which counts and shares keep their meaning."""
    scaled: dict[str, Any] = {}
    for part in parts(model):
        settings = part.settings
        if "min_child_samples" in settings:
            settings = _LIGHTGBM_DEFAULTS | settings
        divisor = thinning(part.model, n_draws)
        for name, share in _shares(settings).items():
            scaled[part.prefix + name] = share / divisor
        factor = n_draws / divisor
        for name, floor in _COUNTS.items():
            if isinstance(value := settings.get(name), Integral) and int(value) > floor:
                scaled[part.prefix + name] = round(int(value) * factor)
    return scaled


def counts_labels(model: Any) -> bool:
    """Whether the model counts rows, or the rows of each class, without regard to their weights."""
    balances = any(
        part.settings.get("class_weight") in ("balanced", "balanced_subsample")
        or part.settings.get("is_unbalance")
        for part in parts(model)
    )
    return balances or bool(settings_among_draws(model, 2))


def thinning(model: Any, n_draws: int) -> float:
    """Return the factor by which a booster's ``subsample`` must shrink among draws.

    Half of the draws would hold some of nearly every row. A share s / (s + k (1 - s)) of k draws
    makes a row's weight vary, relative to its mean, as much as a share s of the rows does.
    """
    share = min(_shares(model.get_params(deep=False)).values(), default=1.0)
    return share + n_draws * (1 - share)


def _shares(settings: dict[str, Any]) -> dict[str, float]:
    frequencies = [settings[name] for name in _FREQUENCIES if name in settings]
    if frequencies and not any(frequencies):
        return {}
    shares = {name: settings.get(name) for name in _SHARES}
    return {name: s for name, s in shares.items() if isinstance(s, float) and 0 < s < 1}
