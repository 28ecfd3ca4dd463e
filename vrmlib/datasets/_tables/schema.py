"""Read a new file, which needs no target, with the decisions made for a training file."""

import os
import warnings
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from vrmlib._checks import check_choice, check_count
from vrmlib._input.words import as_text, count, listing, quote
from vrmlib.datasets._tables.features import CategoricalFeature, Feature, NumericFeature
from vrmlib.datasets._tables.files import read_grid
from vrmlib.datasets._tables.grid import Column, FileRow, Grid, Log, list_rows, normalize_name
from vrmlib.datasets._tables.header import LONGEST_PREAMBLE, counts_from_zero
from vrmlib.datasets._tables.layout import find_columns
from vrmlib.datasets._tables.missing import MissingMarkers
from vrmlib.datasets._tables.numbers import parse_number
from vrmlib.datasets._tables.values import ColumnParser, find_decimal_marks

# Among so few rows, the others cannot show which of them are data.
_FEW_ROWS = 3
# A shorter row such as 0, 1 is more likely data than the names that pandas gives by default.
_FEWEST_COUNTED_NAMES = 3


@dataclass(frozen=True)
class Conventions:
    """How the training file as a whole was written. None means that nothing showed it."""

    delimiter: str | None
    encoding: str | None
    decimal_mark: str | None
    date_format: str | None
    markers: MissingMarkers


@dataclass(frozen=True, repr=False, eq=False)
class Schema:
    """The decisions by which `read_table` read a file. Use `read` for rows to predict on.

    It is a table's ``schema``, and can be saved beside a model with ``joblib.dump``. It holds no
    rows, but it does hold the classes, and each feature's labels or its least and greatest value.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from vrmlib.datasets import read_table
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     old, new = pathlib.Path(folder, "old.csv"), pathlib.Path(folder, "new.csv")
    ...     _ = old.write_text("zip;size;price\\n00412;1,5;3,1\\n01000;2,5;4,9\\n00412;2,0;3,3\\n")
    ...     _ = new.write_text("size;zip\\n1,250;00412\\n")
    ...     schema = read_table(old, "price", categorical=["zip"]).schema
    ...     schema.read(new).to_dict("records")
    [{'zip': '00412', 'size': 1.25}]
    """

    # What the file calls each of its columns, which is "" if nothing.
    _headings: tuple[str, ...]
    _target: int
    # How the target's classes are spelt. In a regression there are none.
    _classes: frozenset[str]
    # Each feature's name in the table, and how it was read, by its index among the headings.
    _features: dict[int, tuple[str, Feature]]
    _conventions: Conventions

    def read(
        self,
        path: str | os.PathLike[str],
        *,
        header: int | None = None,
        skip_rows: Collection[int] = (),
        keep_rows: Collection[int] = (),
        sheet: str | int | None = None,
        delimiter: str | None = None,
        decimal: str | None = None,
        encoding: str | None = None,
        date_format: str | None = None,
        missing: Sequence[str] = (),
        not_missing: Sequence[str] = (),
    ) -> pd.DataFrame:
        """Return a new file's features, in the form of the training table's ``X``.

        Columns are found by name, in any order, and all others are ignored, the target too. One
        row is enough. A ``ValueError`` names any feature that is lacking, or written in another
        way. A warning names new labels, and rows that were left out. The book's page "File formats"
        has the rules.

        The options are those of `read_table`. They are needed only where a message asks for one.

        Returns
        -------
        DataFrame
            The rows in the file's order, indexed by their numbers in it.
        """
        check_reading_options(decimal, header)
        log, old = Log(), self._conventions
        markers = old.markers.with_options(missing, not_missing)
        grid = self._read_grid(Path(path).expanduser(), sheet, delimiter, encoding, log)
        columns = self._find_columns(grid, header, set(skip_rows), set(keep_rows), markers, log)
        matched = self._match(columns)
        if self._target in matched:
            self._check_target_by_position(matched[self._target], markers, log)

        marks = self._decimal_marks(matched, grid.delimiter, markers)
        parser = ColumnParser(markers, None, bool(decimal), date_format or old.date_format, log)
        values = {}
        for index, (name, feature) in self._features.items():
            own_parser = replace(parser, decimal_mark=decimal or marks.get(index))
            values[name] = feature.read(matched[index], own_parser)
        for text in log.warnings:
            warnings.warn(text, stacklevel=2)
        return pd.DataFrame(values, index=pd.Index(columns[0].row_numbers, name="row"))

    def __repr__(self) -> str:
        return f"Schema({listing(quote(name) for name, _ in self._features.values())})"

    @property
    def _feature_headings(self) -> list[str]:
        return [self._headings[index] for index in self._features if self._headings[index]]

    def _read_grid(
        self, path: Path, sheet: str | int | None, mark: str | None, encoding: str | None, log: Log
    ) -> Grid:
        """Open the file as the training file was, since one row may not show its delimiter.

        If the columns cannot be found in that way, it was saved in another, and is read afresh.
        """
        old = self._conventions
        a_heading = next(iter(self._feature_headings), "1")
        with suppress(ValueError):
            trial = Log()
            options = mark or old.delimiter, encoding or old.encoding
            grid = read_grid(path, a_heading, sheet, *options, trial)
            if self._has_features(grid):
                log.warnings += trial.warnings
                return grid
        return read_grid(path, a_heading, sheet, mark, encoding, log)

    def _has_features(self, grid: Grid) -> bool:
        if self._feature_headings:
            return grid.names is not None or self._find_header(grid.rows) is not None
        return any(len(row.cells) >= len(self._features) for row in grid.rows)

    def _find_header(self, rows: Sequence[FileRow]) -> int | None:
        """Return the number of the first row that holds the most names of features, if any does."""
        wanted = set(map(_bare_name, self._feature_headings))
        best, n_best = None, 0
        for row in rows[:LONGEST_PREAMBLE]:
            n_found = len(wanted.intersection(map(_bare_name, map(as_text, row.cells))))
            if n_found > n_best:
                best, n_best = row.number, n_found
            if n_best == len(wanted):
                break
        return best

    def _find_columns(
        self,
        grid: Grid,
        header: int | None,
        skip_rows: set[int],
        keep_rows: set[int],
        markers: MissingMarkers,
        log: Log,
    ) -> list[Column]:
        """Return the file's columns, and warn of any row that is left out but may be data."""
        rows = [row for row in grid.rows if row.number not in skip_rows]
        if header is None and grid.names is None:
            header = self._find_header(rows) if self._feature_headings else 0
            if header is None:
                names = listing(map(quote, self._feature_headings))
                raise ValueError(f"No row of the file names the model's columns: {names}.")
            if header == 0 and _starts_with_default_names(rows):
                raise ValueError(
                    f"Row {rows[0].number} could be names or data. Use --skip-rows "
                    f"{rows[0].number} for names, or --header 0 for data."
                )
        names_row = next((row for row in rows if row.number == header), None)
        below = [row for row in rows if row.number > (header or 0)]
        columns = find_columns(
            grid,
            "",
            header=header,
            skip_rows=skip_rows,
            keep_rows=keep_rows | self._evident_rows_of_data(below),
            markers=markers,
            log=log,
            is_for_prediction=True,
        )
        # R leaves out the name above its row labels. Any other unnamed cell would shift the names.
        if names_row and len(names_row.cells) < len(columns) and self._headings[0]:
            raise ValueError(
                f"Row {header} has {count(len(names_row.cells), 'name')}, but the rows below have "
                f"{len(columns)} cells. Name every column, and quote any delimiter in a cell."
            )

        above = [row for row in rows if row.number < (header or 0)]
        like_data = [row for row in above if len(row.filled) >= len(columns) and _has_number(row)]
        left_out = {row.number for row in like_data + below} - set(columns[0].row_numbers)
        if left_out:
            numbers = sorted(left_out)
            log.warn(
                f"Left out {list_rows(numbers)} as titles, remarks, units or totals. To keep a "
                f"row, use --keep-rows {numbers[0]}."
            )
        return columns

    def _evident_rows_of_data(self, rows: Sequence[FileRow]) -> set[int]:
        """Return the rows of data that might pass for remarks, being nearly empty or very few."""
        labels: set[str] = set()
        for _, feature in self._features.values():
            if isinstance(feature, CategoricalFeature):
                labels |= feature.labels

        def has_label(row: FileRow) -> bool:
            return not labels.isdisjoint(map(as_text, row.filled))

        if len(rows) <= _FEW_ROWS:
            return {row.number for row in rows if has_label(row) or _has_number(row)}
        return {row.number for row in rows if len(row.filled) <= 2 and has_label(row)}

    def _match(self, columns: Sequence[Column]) -> dict[int, Column]:
        """Return each feature's column. Those with one name, or none, are taken in their order."""
        # Letter case counts only where it told the training file's columns apart.
        spellings = Counter(map(normalize_name, set(self._headings)))

        def key(heading: str) -> str:
            name = normalize_name(heading)
            return heading if spellings[name] > 1 else name

        old: dict[str, list[int]] = {}
        new: dict[str, list[Column]] = {}
        for index, heading in enumerate(self._headings):
            old.setdefault(key(heading), []).append(index)
        for column in columns:
            new.setdefault(key(heading_of(column)), []).append(column)

        lacking = [heading for heading in self._feature_headings if key(heading) not in new]
        if lacking:
            raise ValueError(f"The file lacks the model's columns {listing(map(quote, lacking))}.")
        matched: dict[int, Column] = {}
        for name, indices in old.items():
            if not self._features.keys().isdisjoint(indices):
                matched |= self._match_in_order(indices, new.get(name, []))
        return matched

    def _match_in_order(self, indices: list[int], columns: list[Column]) -> dict[int, Column]:
        without_target = [index for index in indices if index != self._target]
        features = [index for index in indices if index in self._features]
        for present in (indices, without_target, features):
            if len(present) == len(columns):
                return dict(zip(present, columns, strict=True))
        heading = self._headings[indices[0]]
        named = f"named {quote(heading)}" if heading else "with no name"
        raise ValueError(
            f"The file has {count(len(columns), 'column')} {named}, where the training file had "
            f"{len(without_target)} besides its target. Give it the same columns."
        )

    def _check_target_by_position(self, column: Column, markers: MissingMarkers, log: Log) -> None:
        """Check a column that only its place marks as the target, and may be a shifted feature."""
        cells = [cell for cell in dict.fromkeys(column.cells) if not markers.means_missing(cell)]
        if not cells:
            return
        remedy = "Give the file the training file's columns, less the target."
        if not self._classes:
            log.warn(f"Took {column} for the target, by its place. {remedy}")
        elif self._classes.isdisjoint(map(as_text, cells)):
            raise ValueError(f"{column.locate(cells[0])} is no class of the target. {remedy}")

    def _decimal_marks(
        self, matched: dict[int, Column], delimiter: str | None, markers: MissingMarkers
    ) -> dict[int, str | None]:
        """Return each numeric feature's mark in training, unless this file is written otherwise."""
        old = self._conventions
        marks = {
            index: feature.notation.decimal_mark or old.decimal_mark
            for index, (_, feature) in self._features.items()
            if isinstance(feature, NumericFeature)
        }
        evidence = find_decimal_marks([matched[index] for index in marks], markers)
        is_written_alike = delimiter == old.delimiter and evidence.proven <= set(marks.values())
        own_mark = evidence.best_guess(delimiter)
        return {
            index: mark if mark and is_written_alike else own_mark for index, mark in marks.items()
        }


def check_reading_options(decimal: str | None, header: int | None) -> None:
    """Raise for a bad value of the options that `read_table` and `Schema.read` share."""
    check_choice("decimal", decimal, (None, ".", ","))
    if header is not None:
        check_count("header", header, minimum=0)


def heading_of(column: Column) -> str:
    """Return what the file calls a column, without the position that tells repeats apart."""
    return column.name.removesuffix(f" (column {column.position})") if column.has_name else ""


def _has_number(row: FileRow) -> bool:
    return any(number and not number.unit for number in map(parse_number, row.filled))


def _starts_with_default_names(rows: Sequence[FileRow]) -> bool:
    if len(rows) < 2:
        return False
    return len(rows[0].filled) >= _FEWEST_COUNTED_NAMES and counts_from_zero(rows[0])


def _bare_name(text: str) -> str:
    """Return a name without the marks that may stand around it in a header."""
    return normalize_name(text.strip("#' "))
