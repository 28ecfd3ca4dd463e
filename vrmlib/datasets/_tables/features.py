"""How each feature of a file was read, so that the same column of a new file is read alike."""

from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from typing import TypeAlias

import numpy as np
import pandas as pd

from vrmlib._checks import FloatArray
from vrmlib._input.words import as_text, count, listing, quote
from vrmlib.datasets._tables.grid import Cell, CellError, Column
from vrmlib.datasets._tables.missing import NO_LABEL, refuse_new_codes
from vrmlib.datasets._tables.numbers import BARE_NUMBER, parse_number
from vrmlib.datasets._tables.roles import Role
from vrmlib.datasets._tables.values import BOOLEANS, ColumnParser, Notation, unit_is_needed

_CORRECT_OR_SKIP = "Correct the file, or use --missing or --skip-rows."


@dataclass(frozen=True)
class NumericFeature:
    """A column of amounts. ``codes`` marked gaps, and the other values lay within ``span``."""

    notation: Notation
    codes: tuple[float, ...]
    span: tuple[float, float]

    def read(self, column: Column, parser: ColumnParser) -> FloatArray:
        """Return the values, or raise if the column is written in another way."""
        date_format = parser.date_format if self.notation.kind == "dates" else None
        parser = replace(parser, date_format=date_format, day_first=self.notation.day_first)
        try:
            values = parser.parse(column, "numeric")
        except CellError as error:
            raise ValueError(f"{error.cause} {_CORRECT_OR_SKIP}") from None
        assert values is not None
        self._check_notation(column, values, parser.notation_of(column))
        codes = [code for code in self.codes if not parser.markers.is_declared_data(code)]
        values[np.isin(values, codes)] = np.nan
        refuse_new_codes(column, values, self.span, parser.markers)
        return values

    def _check_notation(self, column: Column, values: FloatArray, new: Notation) -> None:
        old = self.notation
        telling = np.flatnonzero(np.nan_to_num(values))  # Zero needs no unit.
        units = {old.unit, new.unit}
        units_differ = len(units) > 1 and ("" not in units or any(map(unit_is_needed, units)))
        if telling.size and (new.kind != old.kind or units_differ):
            unit = f" in {quote(old.unit)}" if old.unit else " with no unit"
            raise ValueError(
                f"{column.locate(column.cells[telling[0]])} is unlike the training file, which had "
                f"{old.kind}{unit if old.kind == 'numbers' else ''} there. Correct the file."
            )


@dataclass(frozen=True)
class CategoricalFeature:
    """A column of categories, with the label that each spelling had, or None for a gap."""

    label_of: dict[str, str | None]

    @cached_property
    def labels(self) -> set[str]:
        return {label for label in self.label_of.values() if label is not None}

    def read(self, column: Column, parser: ColumnParser) -> pd.Categorical:
        """Return the labels, or raise if the column is written in another way."""
        label_of = {cell: self._label(cell, column, parser) for cell in dict.fromkeys(column.cells)}
        present = {cell: label for cell, label in label_of.items() if label not in (None, NO_LABEL)}
        unseen = [cell for cell, label in present.items() if label not in self.labels]
        old_kinds = set(map(kind_of_label, self.labels - {NO_LABEL}))
        if unseen and old_kinds.isdisjoint(map(kind_of_label, map(str, present.values()))):
            raise ValueError(
                f"{column.locate(unseen[0])} is unlike the training file, which had labels such as "
                f"{listing(map(quote, sorted(self.labels)[:3]))} there. {_CORRECT_OR_SKIP}"
            )
        if unseen:
            parser.log.warn(
                f"The training file lacked {count(len(unseen), 'label')} of {column}, so a model "
                f"has learnt nothing about {listing(map(quote, unseen))}."
            )
        # With the training file's categories first, each keeps its code.
        categories = [*sorted(self.labels), *sorted(set(map(str, present.values())) - self.labels)]
        return pd.Categorical([label_of[cell] for cell in column.cells], categories)

    def _label(self, cell: Cell, column: Column, parser: ColumnParser) -> str | None:
        text = as_text(cell)
        if text in self.label_of and text.casefold() not in parser.markers.added:
            return self.label_of[text]
        if parser.markers.means_missing(cell, among_numbers=False):
            return NO_LABEL if NO_LABEL in self.labels else None
        if text.casefold() in BOOLEANS:
            return self._by_lower_case.get(text.casefold(), text)
        same_number = self._by_number.get(Decimal(text), []) if BARE_NUMBER.fullmatch(text) else []
        if not same_number:
            return text
        # A gap makes many programs write 1 as 1.0. But 412 need not be 00412, nor 3.10 be 3.1.
        if len(same_number) == 1 and same_number[0].removesuffix(".0") == text.removesuffix(".0"):
            return same_number[0]
        raise ValueError(
            f"{column.locate(cell)} may be the training file's label {quote(same_number[0])}, or "
            "a new one. Save the column as text, spelt as it was there."
        )

    @cached_property
    def _by_lower_case(self) -> dict[str, str]:
        return {label.casefold(): label for label in sorted(self.labels)}

    @cached_property
    def _by_number(self) -> dict[Decimal, list[str]]:
        by_number: dict[Decimal, list[str]] = {}
        for label in filter(BARE_NUMBER.fullmatch, sorted(self.labels)):
            by_number.setdefault(Decimal(label), []).append(label)
        return by_number


Feature: TypeAlias = NumericFeature | CategoricalFeature


def describe_feature(column: Column, role: Role, parser: ColumnParser) -> Feature:
    """Return the decisions by which ``parser`` gave the column this role."""
    assert role.values is not None
    if role.name == "categorical":
        label_of = dict(zip(column.cells, role.values.tolist(), strict=True))
        return CategoricalFeature({as_text(cell): label for cell, label in label_of.items()})
    span = float(np.fmin.reduce(role.values)), float(np.fmax.reduce(role.values))
    return NumericFeature(parser.notation_of(column), role.codes, span)


def kind_of_label(label: str) -> str:
    """Return whether a label is spelt as a number, a truth value or a word."""
    if label.casefold() in ("true", "false"):
        return "truth value"
    number = parse_number(label)
    return "number" if number and not number.unit else "word"
