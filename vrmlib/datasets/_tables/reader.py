"""Read a user's file into features and a target."""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from vrmlib._checks import IntArray, check_choice
from vrmlib._input.task import TASKS
from vrmlib._input.words import as_text, count, listing, quote
from vrmlib._results import Result
from vrmlib.datasets._tables.features import describe_feature
from vrmlib.datasets._tables.files import read_grid
from vrmlib.datasets._tables.grid import Column, Log, as_list
from vrmlib.datasets._tables.identifiers import are_separate_cases
from vrmlib.datasets._tables.layout import find_columns
from vrmlib.datasets._tables.leaks import check_leak
from vrmlib.datasets._tables.missing import MissingMarkers
from vrmlib.datasets._tables.roles import (
    Role,
    find_column,
    group_by_repeated_id,
    read_named_columns,
    read_other_columns,
)
from vrmlib.datasets._tables.schema import Conventions, Schema, check_reading_options, heading_of
from vrmlib.datasets._tables.target import ScoringOption
from vrmlib.datasets._tables.values import ColumnParser, find_decimal_marks

ColumnKey: TypeAlias = str | int


@dataclass(frozen=True, repr=False, eq=False)
class Table(Result):
    """What `read_table` returns: features and a target, with an account of how they were read.

    Attributes
    ----------
    X : DataFrame
        The features, indexed by row number in the file. Numbers are floats and categories have
        dtype ``category``. Missing values are NaN: nothing is imputed, scaled or encoded here.
    y : Series
        The target, with no missing values.
    task : {"classification", "regression"}
    groups : Series or None
        Each row's group, if it has one. Pass it on to `compare` and to the certificates.
    n_rows, n_columns : int
        The size of the table as read, with its target and before anything was dropped.
    columns : DataFrame
        A row for each column: ``position``, ``name``, ``role``, ``detail`` and ``n_missing``.
    notes : tuple of str
        The decisions made, each with the option that overrides it.
    warnings : tuple of str
        What deserves a look, such as rows that have no target.
    times : Series or None
        Each row's time, if ``time`` named a column. Dates are days since 1970.
    independent : bool
        Whether an id tells all rows apart, so that equal rows are separate cases. Pass it on too.
    schema : Schema
        These decisions, by which ``schema.read(path)`` reads a new file to predict on.

    Examples
    --------
    An id that repeats groups the rows, which keep the numbers that they have in the file.

    >>> import pathlib, tempfile
    >>> from vrmlib.datasets import read_table
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "visits.csv")
    ...     _ = path.write_text("id,dose,level\\nA,1,3.1\\nA,2,4.0\\nB,1,3.8\\nC,3,4.4\\n")
    ...     table = read_table(path, "level")
    >>> table.columns["role"].tolist()
    ['groups', 'numeric', 'target']
    >>> table.groups.to_dict()
    {2: 'A', 3: 'A', 4: 'B', 5: 'C'}
    """

    X: pd.DataFrame
    y: pd.Series
    task: str
    groups: pd.Series | None
    n_rows: int
    n_columns: int
    columns: pd.DataFrame = field(repr=False)
    notes: tuple[str, ...] = field(repr=False)
    warnings: tuple[str, ...] = field(repr=False)
    times: pd.Series | None = field(default=None, repr=False)
    independent: bool = field(default=False, repr=False)
    # None in a table that an earlier release stored.
    schema: Schema | None = field(default=None, repr=False)


def read_table(
    path: str | os.PathLike[str],
    target: ColumnKey,
    *,
    task: str | None = None,
    groups: ColumnKey | None = None,
    time: ColumnKey | None = None,
    drop: Sequence[ColumnKey] = (),
    numeric: Sequence[ColumnKey] = (),
    categorical: Sequence[ColumnKey] = (),
    all_numeric: bool = False,
    drop_duplicates: bool = False,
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
    scoring: ScoringOption | None = None,
) -> Table:
    """Read delimited text, an Excel workbook, or a Parquet, Stata or ARFF file, as it was saved.

    Where two readings would change the answer, a ``ValueError`` names the option for each. Messages
    spell options as ``vrmlib compare`` does, so ``--skip-rows`` is ``skip_rows`` here. The book's
    page "File formats" has the rules.

    Parameters
    ----------
    path : str or path
        The file. Text may be compressed, with the extension .gz, .bz2 or .xz.
    target : str or int
        The column to predict. Here and below, a column is a name in any letter case, a position
        from 1, or ``"last"``.
    task : {"classification", "regression"}, optional
        By default labels, two values, or up to ten whole numbers make a classification. With 11
        to 20 whole numbers you must say.
    groups : str or int, optional
        The column that says which rows belong together. It is not a feature. By default it is an
        id that repeats, unless ``time`` is given.
    time : str or int, optional
        The column of dates or numbers to sort the rows by. It is not a feature.
    drop, numeric, categorical : sequence of str or int
        Columns to leave out, to keep as numbers, and to keep as categories.
    all_numeric : bool, default=False
        Keep constant columns of numbers, and empty numbered ones, as images and series need.
    drop_duplicates : bool, default=False
        Keep only the first of the rows that agree in every feature and the target.
    header : int, optional
        The row that names the columns, or 0 if none does. Rows are numbered from 1, as an
        editor or a spreadsheet shows them.
    skip_rows, keep_rows : collection of int
        Rows to ignore, and rows that are data whatever they look like.
    sheet : str or int, optional
        A workbook's sheet, by name or by position from 1.
    delimiter : str, optional
        One character, or "comma", "semicolon", "tab", "pipe" or "space" (any run of blanks).
    decimal : {".", ","}, optional
        The decimal mark.
    encoding : str, optional
        Needed unless the text is UTF-8, Latin-1 (Windows-1252), or UTF-16 with a byte-order mark.
    date_format : str, optional
        A ``strptime`` format, such as ``"%d/%m/%Y"``.
    missing, not_missing : sequence of str
        Texts to add to, and to remove from, the marks of a missing value ("?", "NA", -999, ...).
    scoring : str or callable, optional
        The scorer that you will use. Without ``task``, whole numbers are what it is for.

    Returns
    -------
    Table

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from vrmlib.datasets import read_table
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "plants.csv")
    ...     _ = path.write_text("Trial 7\\n\\nWater;Height\\n0,5;3,1\\n?;4,0\\n0,7;3,8\\n")
    ...     table = read_table(path, "height")
    >>> table.task, table.X["Water"].tolist()
    ('regression', [0.5, nan, 0.7])
    """
    _check_arguments(target, task, decimal, header)
    log = Log()
    markers = MissingMarkers().with_options(missing, not_missing)

    # Find the table in the file.
    grid = read_grid(Path(path).expanduser(), str(target), sheet, delimiter, encoding, log)
    columns = find_columns(
        grid,
        str(target),
        header=header,
        skip_rows=set(skip_rows),
        keep_rows=set(keep_rows),
        markers=markers,
        log=log,
    )

    # Settle how its cells are written.
    evidence = find_decimal_marks(columns, markers)
    decimal_mark = decimal or evidence.best_guess(grid.delimiter)
    if decimal_mark == ",":
        log.note("The decimal mark is a comma (--decimal).")
    parser = ColumnParser(markers, decimal_mark, decimal is not None, date_format, log)

    # Give each column its values and its role.
    options = _match_options(columns, target=target, groups=groups, time=time, drop=drop)
    kinds = _match_options(columns, numeric=numeric, categorical=categorical)
    named, rows = read_named_columns(options, kinds, task, scoring, parser)
    roles = read_other_columns(columns, named, kinds, rows, all_numeric, parser)
    ids = {column: role.ids[rows] for column, role in roles.items() if role.ids is not None}
    if groups is None and time is None:
        roles = group_by_repeated_id(roles, ids, log)
    _note_dropped_columns(roles, log)

    # Check what is left, and put it together.
    selection = _Selection(roles, rows)
    if not selection.features:
        raise ValueError(f"No column is left to predict from (--numeric). {log.notes[-1]}")
    if drop_duplicates:
        selection = _drop_duplicate_rows(selection, log)
    _check_target_varies(selection)
    _check_leaks(selection, trusted=kinds.keys(), log=log)
    _warn_of_lone_classes(selection, log)
    known_mark = decimal_mark if decimal or evidence.proven else None
    conventions = Conventions(grid.delimiter, encoding, known_mark, date_format, markers)
    schema = _build_schema(selection, parser, conventions)
    return _build_table(selection, are_separate_cases(ids), schema, log)


def _check_arguments(
    target: ColumnKey, task: str | None, decimal: str | None, header: int | None
) -> None:
    check_choice("task", task, (None, *TASKS))
    check_reading_options(decimal, header)
    if not isinstance(target, str | int | np.integer):
        raise ValueError(f"target must be a column's name, its position or 'last'; got {target!r}.")


def _match_options(
    columns: Sequence[Column], **options: ColumnKey | Iterable[ColumnKey] | None
) -> dict[Column, str]:
    """Return the option that names each column, and refuse a column named by two."""
    option_of: dict[Column, str] = {}
    for option, keys in options.items():
        for key in as_list(keys):
            column = find_column(columns, key, f"--{option}")
            earlier = option_of.get(column, option)
            if earlier != option:
                raise ValueError(f"Both --{earlier} and --{option} name {column}. Choose one.")
            option_of[column] = option
    return option_of


def _note_dropped_columns(roles: Mapping[Column, Role], log: Log) -> None:
    for column, role in roles.items():
        if role.name == "dropped":
            log.note(f"Dropped {column}: {role.detail}.")


class _Selection:
    """The values of the columns that were kept, on the rows in use."""

    def __init__(self, roles: Mapping[Column, Role], rows: IntArray) -> None:
        self.roles = roles
        self.rows = rows
        self.target = next(column for column, role in roles.items() if role.name == "target")
        self.task = roles[self.target].detail  # The task is all the detail that a target has.
        self.index = pd.Index(np.take(self.target.row_numbers, rows), name="row")
        self.features: dict[Column, np.ndarray] = {}
        self.series: dict[str, pd.Series] = {}  # the target, and any groups and time, by role
        for column, role in roles.items():
            if role.values is None:
                continue
            values = role.values[rows]
            if role.is_feature:
                self.features[column] = values
            else:
                self.series[role.name] = pd.Series(values, self.index, values.dtype, column.name)
        self.y = self.series["target"]


def _drop_duplicate_rows(selection: _Selection, log: Log) -> _Selection:
    columns = [*selection.features.values(), selection.y.to_numpy()]
    frame = pd.DataFrame(dict(enumerate(columns)))
    is_duplicate = frame.duplicated().to_numpy()
    log.note(f"Dropped {count(is_duplicate.sum(), 'duplicate row')} (--drop-duplicates).")
    return _Selection(selection.roles, selection.rows[~is_duplicate])


def _check_target_varies(selection: _Selection) -> None:
    if selection.y.nunique() < 2:
        raise ValueError(
            f"The usable rows have only one value in {selection.target}. Check --target."
        )


def _check_leaks(selection: _Selection, trusted: Collection[Column], log: Log) -> None:
    """Check each feature, except the ``trusted`` ones, which the user has asked to keep."""
    y = selection.y.to_numpy()
    for column, values in selection.features.items():
        if column not in trusted:
            check_leak(column, values, y, selection.task, len(selection.features), log)


def _warn_of_lone_classes(selection: _Selection, log: Log) -> None:
    if selection.task != "classification":
        return
    lone = selection.y.drop_duplicates(keep=False)
    if len(lone):
        places = listing(f"{quote(label)} (row {row})" for row, label in lone.items())
        log.warn(f"Each of these classes has one row: {places}. Correct any that is a slip.")


def _build_schema(selection: _Selection, parser: ColumnParser, conventions: Conventions) -> Schema:
    features = {
        column.position - 1: (column.name, describe_feature(column, role, parser))
        for column, role in selection.roles.items()
        if role.is_feature
    }
    headings = tuple(map(heading_of, selection.roles))
    target = selection.target
    classes = set(target.cells) if selection.task == "classification" else set()
    spellings = frozenset(map(as_text, classes))
    return Schema(headings, target.position - 1, spellings, features, conventions)


def _build_table(selection: _Selection, independent: bool, schema: Schema, log: Log) -> Table:
    features = {
        column.name: pd.Categorical(values) if values.dtype == object else values
        for column, values in selection.features.items()
    }
    y = selection.y
    if selection.task == "classification" and y.dtype == float:
        y = y.astype(np.int64)
    return Table(
        X=pd.DataFrame(features, index=selection.index),
        y=y,
        task=selection.task,
        groups=selection.series.get("groups"),
        n_rows=len(selection.target.cells),
        n_columns=len(selection.roles),
        columns=_describe_roles(selection),
        notes=tuple(log.notes),
        warnings=tuple(log.warnings),
        times=selection.series.get("time"),
        independent=independent,
        schema=schema,
    )


def _describe_roles(selection: _Selection) -> pd.DataFrame:
    records = []
    for column, role in selection.roles.items():
        n_missing = int(pd.isna(selection.features[column]).sum()) if role.is_feature else 0
        records.append((column.position, column.name, role.name, role.detail, n_missing))
    return pd.DataFrame(records, columns=["position", "name", "role", "detail", "n_missing"])
