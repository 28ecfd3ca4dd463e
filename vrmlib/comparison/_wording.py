"""The sentences in which a comparison gives its answer. Each takes a `Comparison`."""

import math
from collections.abc import Iterator
from typing import Any

UNTUNED = "ERM is untuned, so a gain may be plain regularisation: give param_grid more settings."
NO_SIGNAL = "No method clearly beats a constant prediction."

_MOST_CLASSES_LISTED = 12
# An estimate of the rows needed rests on the gain, and means little when that is this small.
_MOST_GROWTH = 100


def edge_caveat(parameters: list[str]) -> str:
    names = " and ".join(parameters)
    return f"Tuning ended at the edge of its grid for {names}: a wider param_grid may help ERM."


def verdict(result: Any) -> Iterator[str]:
    """Yield the recommendation and, if it is undecided, what the data still show."""
    methods, score = result.table.set_index("method").drop("erm"), result.scoring
    erm = "untuned ERM" if UNTUNED in result.caveats else "tuned ERM"
    if result.input_noise:
        score += f", with noise of {result.input_noise:g} SD added to the test rows"
    if result.recommendation != "erm":
        gain, low, high = methods.loc[result.recommendation, ["gain", "low", "high"]]
        yield (
            f"Use the {result.recommendation} vicinity: it beats {erm} by {_short(gain)} in "
            f"{score} (90% interval {_short(low)} to {_short(high)})."
        )
    elif (methods["low"] > 0).any():
        name = methods["gain"][methods["low"] > 0].idxmax()
        yield (
            f"No vicinity is recommended. The {name} vicinity beats {erm} by "
            f"{_short(methods['gain'][name])} in {score}, but noise acts as a penalty, and this "
            "model has no default grid in which to find one. To test it as it is, pass "
            "param_grid={}."
        )
    elif (methods["high"] < 0).all():
        yield f"Keep {erm}: every vicinity did worse in {score}."
    elif result.table["score"][0] == result.perfect_score:
        yield f"Keep {erm}: it is already perfect in {score}, so there is no detectable difference."
    elif result.detectable_gain == 0:
        yield f"Keep {erm}: no vicinity changed {score} on any split."
    else:
        yield f"Keep {erm}: no detectable difference in {score}."
        yield from _undecided(result, methods)


def _undecided(result: Any, methods: Any) -> Iterator[str]:
    name, gain = methods["gain"].idxmax(), methods["gain"].max()
    if gain > 0:
        yield f"The evidence leans towards {name}, by {_short(gain)}."
    elif gain < 0:
        yield f"The evidence leans towards ERM, by {_short(-gain)}."
    else:
        yield "The evidence leans neither way."
    room, highest = result.perfect_score - result.table["score"][0], methods["high"].max()
    if highest < room or not room >= gain:
        yield f"A gain above {_short(highest)} is ruled out."
    if result.detectable_gain >= room >= gain:
        yield (
            f"ERM is {_short(room)} short of a perfect score, and there are too few rows or "
            "splits to show even that gain."
        )
    elif highest >= room >= gain:
        yield f"No gain is ruled out, up to the {_short(room)} that ERM lacks of a perfect score."
    if not result.n_rows:
        return
    if result.rows_to_settle <= _MOST_GROWTH * result.n_rows:
        rows = float(f"{result.rows_to_settle:.2g}")
        yield f"About {rows:,.0f} rows would settle a difference of this size."
    else:
        yield f"About {4 * result.n_rows:,} rows would halve the margin of error."


def details(result: Any) -> Iterator[str]:
    """Yield the model, the settings of each fitted method, and the score of a constant."""
    if result.model:
        yield f"Model: {result.model}."
    for name, setting in result.settings.items():
        tuned = ", ".join(f"{key.rpartition('__')[2]}={_value(v)}" for key, v in setting.items())
        tuned = tuned or "the model's own settings"
        if name == "erm":
            yield f"Fitted for erm: {tuned}."
        elif (vicinity := result.vicinities[name]) is None:
            yield f"Fitted for {name}: the same as for erm, since no width helped."
        elif (width := vicinity.get_width()) is None:
            yield f"Fitted for {name}: {_value(vicinity)}, with {tuned}."
        else:
            yield f"Fitted for {name}: {result.width_names[name]} = {width:.3g}, with {tuned}."
    if math.isfinite(result.constant_score):
        yield f"A constant prediction scores {result.constant_score:.3g}."
    if counts := sorted(result.class_counts.items(), key=lambda pair: -pair[1]):
        listed = [f"{label} ({count:,})" for label, count in counts]
        if len(listed) > _MOST_CLASSES_LISTED:
            listed[_MOST_CLASSES_LISTED - 1 : -1] = [f"{len(listed) - _MOST_CLASSES_LISTED} more"]
        positive = "" if result.positive is None else f" The positive one is {result.positive}."
        yield f"Classes (rows): {', '.join(listed)}.{positive}"


def _value(value: Any) -> str:
    return f"{value:.3g}" if isinstance(value, float) else " ".join(str(value).split())


def _short(value: float) -> str:
    """Two significant digits, without an exponent for tens and thousands."""
    return f"{float(f'{value:.2g}'):g}"
