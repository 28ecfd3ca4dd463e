"""Compares the values of a build with those of the reference."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

# CONTRIBUTING.md explains these, under "Tolerances".
_RELATIVE_TOLERANCE = 0.02
_MAX_EXCUSED_SHARE = 0.05
_ALWAYS_EXCUSABLE_COUNT = 3
_ROUNDING_ERROR = 1e-6

_ABSOLUTE_TOLERANCE = 1e-12
_NUMBER = re.compile(r"([-+]?\d+(?:,\d{3})*(?:\.\d+)?(?:e[-+]?\d+)?)")
_VERDICT = re.compile(r"\b(holds|conditional|false|vacuous)\b")

Quoted = Mapping[str, Any]


@dataclass(frozen=True)
class Change:
    """A value beyond its tolerance. ``excused`` if another CPU can account for that."""

    chapter: str
    key: str
    expected: str
    found: str
    excused: bool


def changes(reference: Mapping[str, Any], build: Mapping[str, Any]) -> list[Change]:
    """List what differs, leaving out the chapters that the build did not run."""
    other_platform = reference["platform"] != build["platform"]
    all_changes = []
    for chapter in {**reference["chapters"], **build["chapters"]}:
        if chapter not in build["not_run"]:
            expected = reference["chapters"].get(chapter, {})
            found = build["chapters"].get(chapter, {})
            all_changes += _chapter_changes(chapter, expected, found, other_platform)
    return all_changes


def _chapter_changes(
    chapter: str, expected: Mapping[str, Quoted], found: Mapping[str, Quoted], other_platform: bool
) -> list[Change]:
    shared = expected.keys() & found.keys()
    close = {key for key in shared if _is_close(expected[key], found[key], other_platform)}
    moved = [key for key in {**expected, **found} if key not in close]

    # A fit that ends a little differently shifts some numbers, and can tip a near tie.
    fit_differs = any(_differs_beyond_rounding(expected[key], found[key]) for key in close)
    few_moved = len(moved) <= max(_ALWAYS_EXCUSABLE_COUNT, _MAX_EXCUSED_SHARE * len(expected))
    may_excuse = other_platform and fit_differs and few_moved

    chapter_changes = []
    for key in moved:
        if key in shared:
            old, new = _describe(expected[key], found[key])
            excused = may_excuse and _verdicts(expected[key]) == _verdicts(found[key])
        else:
            old = expected[key]["text"] if key in expected else "(absent)"
            new = found[key]["text"] if key in found else "(absent)"
            excused = False
        chapter_changes.append(Change(chapter, key, old, new, excused))
    return chapter_changes


def _describe(expected: Quoted, found: Quoted) -> tuple[str, str]:
    """Return the two texts, or the exact values if the texts hide the difference."""
    field = "value" if expected["text"] == found["text"] else "text"
    return str(expected[field]), str(found[field])


def _verdicts(quoted: Quoted) -> list[str]:
    return _VERDICT.findall(quoted["text"])


def _differs_beyond_rounding(expected: Quoted, found: Quoted) -> bool:
    a, b = expected["value"], found["value"]
    if isinstance(a, float) and isinstance(b, float):
        return not math.isclose(a, b, rel_tol=_ROUNDING_ERROR, abs_tol=_ABSOLUTE_TOLERANCE)
    return bool(a != b)


def _is_close(expected: Quoted, found: Quoted, other_platform: bool) -> bool:
    a, b = expected["value"], found["value"]
    if isinstance(a, str | bool) or isinstance(b, str | bool):
        return _texts_are_close(str(a), str(b), other_platform)
    if isinstance(a, int) and isinstance(b, int):
        return _counts_are_close(a, b, other_platform)
    return _within_tolerance(a, b, _unit_of_last_digit(expected["text"]))


def _texts_are_close(expected: str, found: str, other_platform: bool) -> bool:
    # The pieces alternate between words and numbers.
    old_pieces, new_pieces = _NUMBER.split(expected), _NUMBER.split(found)
    if old_pieces[::2] != new_pieces[::2]:
        return False
    pairs = zip(old_pieces[1::2], new_pieces[1::2], strict=True)
    return all(_numerals_are_close(old, new, other_platform) for old, new in pairs)


def _numerals_are_close(expected: str, found: str, other_platform: bool) -> bool:
    old, new = float(expected.replace(",", "")), float(found.replace(",", ""))
    are_integers = {".", "e"}.isdisjoint(expected + found)
    if are_integers:
        return _counts_are_close(old, new, other_platform)
    return _within_tolerance(old, new, _unit_of_last_digit(expected))


def _counts_are_close(expected: float, found: float, other_platform: bool) -> bool:
    # A count of zero is a finding of its own, so it gets no tolerance.
    if not other_platform or 0 in (expected, found):
        return expected == found
    return _within_tolerance(expected, found, 1)


def _within_tolerance(expected: float, found: float, unit: float) -> bool:
    return (
        abs(found - expected)
        <= max(_RELATIVE_TOLERANCE * abs(expected), unit) + _ABSOLUTE_TOLERANCE
    )


def _unit_of_last_digit(text: str) -> float:
    """Return the place value of the last digit shown, or 0 if too few are shown to tell."""
    number = _NUMBER.search(text)
    if number is None:
        return 0.0
    mantissa, _, exponent = number.group().partition("e")
    decimals = len(mantissa.partition(".")[2])
    n_significant = len(re.sub(r"\D", "", mantissa).lstrip("0"))
    unit = 10.0 ** (int(exponent or 0) - decimals)
    if "%" in text:
        return unit / 100
    # "0.1" may be a setting or a rounded 0.100; a whole unit would let 0.2 pass.
    if decimals < 3 and n_significant < 2:
        return 0.0
    return unit
