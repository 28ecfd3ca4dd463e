"""Read a user's file into features and a target."""

import os
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from vrmlib._checks import check_choice, check_count
from vrmlib._input.task import TASKS
from vrmlib._input.words import as_text, count, listing, quote
from vrmlib._results import Result
from vrmlib.datasets._tables.cells import Column, Log
from vrmlib.datasets._tables.files import read_grid
from vrmlib.datasets._tables.layout import Body, find_columns
from vrmlib.datasets._tables.leaks import check_leak
from vrmlib.datasets._tables.numbers import Markers
from vrmlib.datasets._tables.roles import Role, find_column, read_feature, read_named
from vrmlib.datasets._tables.subjects import are_separate_cases, find_groups, group_labels
from vrmlib.datasets._tables.values import Interpreter, usual_mark

ColumnKey: TypeAlias = str | int


@dataclass(frozen=True, repr=False, eq=False)
class Table(Result):
    """A file's features and target, with an account of how they were read.

    Attributes
    ----------
    X : DataFrame
        The features, indexed by row number in the file. Numbers are floats and categories have
        dtype ``category``. Missing values are NaN: nothing is imputed, scaled or encoded here.
    y : Series
        The target, with no missing values.
    task : {"classification", "regression"}
    groups : Series or None
        Each row's group, from the column that ``groups`` named, or else from an id that repeats.
        Pass it on to `compare` and to the certificates.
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

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from vrmlib.datasets import read_table
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "plants.csv")
    ...     _ = path.write_text("id,water,height\\n1,0.5,3.1\\n2,0.9,4.0\\n3,0.7,3.8\\n")
    ...     table = read_table(path, "height")
    >>> table.columns["role"].tolist()
    ['dropped', 'numeric', 'target']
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
    scoring: Any = None,
) -> Table:
    """Read delimited text, an Excel workbook, or a Parquet, Stata or ARFF file, as it was saved.

    Each decision is recorded in the result's notes. Where two readings would change the answer, a
    ``ValueError`` names the option for each. Messages spell options as ``vrmlib compare`` does, so
    ``--skip-rows`` is ``skip_rows`` here. The book's page "File formats" has the rules.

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
    check_choice("task", task, (None, *TASKS))
    check_choice("decimal", decimal, (None, ".", ","))
    if header is not None:
        check_count("header", header, minimum=0)
    if not isinstance(target, str | int | np.integer):
        raise ValueError(f"target must be a column's name, its position or 'last'; got {target!r}.")
    log, markers = Log(), Markers(_folded(missing), _folded(not_missing))
    grid = read_grid(Path(path).expanduser(), str(target), sheet, delimiter, encoding, log)
    skipped = set(skip_rows)
    body = Body(grid.rows, set(keep_rows) - skipped, log)
    body.skip((row for row in grid.rows if row.number in skipped), "as asked")
    columns = find_columns(grid, body, str(target), header, markers)
    mark = decimal or usual_mark(columns, grid.delimiter, markers)
    if mark == ",":
        log.note("The decimal mark is a comma (--decimal).")
    reader = Interpreter(markers, mark, decimal is not None, date_format, log)
    uses = _assign(columns, target=target, groups=groups, time=time, drop=drop)
    kinds = _assign(columns, numeric=numeric, categorical=categorical)
    roles, rows = read_named(uses, kinds, task, scoring, reader)
    has_header = any(column.has_name for column in columns)
    for column in columns:
        n_warnings = len(log.warnings)
        is_sample = all_numeric and _may_be_sample(column, has_header)
        role = roles.pop(column, None)
        roles[column] = role or read_feature(column, kinds.get(column), rows, is_sample, reader)
        if roles[column].values is None:
            del log.warnings[n_warnings:]  # How a dropped column was read does not matter.
    ids = {column: role.ids[rows] for column, role in roles.items() if role.ids is not None}
    if groups is None and time is None and (column_of_ids := find_groups(ids)):
        roles[column_of_ids] = _as_groups(column_of_ids, roles[column_of_ids], log)
    for column, role in roles.items():
        if role.values is None:
            log.note(f"Dropped {column}: {role.detail}.")
    table = _assemble(roles, rows, drop_duplicates, kinds.keys(), log)
    return replace(table, independent=are_separate_cases(ids))


def _may_be_sample(column: Column, has_header: bool) -> bool:
    """Tell an empty sample of a series, which has a number, from an empty column for remarks."""
    is_numbered = column.has_name and re.fullmatch(r"(?!Unnamed: ).*\d.*", column.name)
    return any(cell != "" for cell in column.cells) or bool(is_numbered) or not has_header


def _as_groups(column: Column, role: Role, log: Log) -> Role:
    assert role.ids is not None
    log.note(
        f"The id in {column} repeats, so rows that share it stay together, as one case "
        f"(--drop {column.position} ignores it, and --categorical or --numeric makes it a feature)."
    )
    return Role("groups", "an id that repeats", group_labels(column, role.ids))


def _folded(texts: Iterable[str]) -> frozenset[str]:
    return frozenset(as_text(str(text)).casefold() for text in _as_list(texts))


def _as_list(keys: Any) -> list[ColumnKey]:
    is_one = isinstance(keys, str) or not isinstance(keys, Iterable)
    return [] if keys is None else [keys] if is_one else list(keys)


def _assign(columns: Sequence[Column], **options: Any) -> dict[Column, str]:
    """Return the option that names each column, and refuse a column named by two."""
    assigned: dict[Column, str] = {}
    for option, keys in options.items():
        for key in _as_list(keys):
            column = find_column(columns, key, f"--{option}")
            if (earlier := assigned.setdefault(column, option)) != option:
                raise ValueError(f"Both --{earlier} and --{option} name {column}. Choose one.")
    return assigned


def _assemble(
    roles: dict[Column, Role],
    rows: np.ndarray,
    drop_duplicates: bool,
    vouched_for: Collection[Column],
    log: Log,
) -> Table:
    """Put the table together. The columns that the user has ``vouched_for`` cannot be leaks."""
    values = {c: role.values[rows] for c, role in roles.items() if role.values is not None}
    features = {c: v for c, v in values.items() if roles[c].name in ("numeric", "categorical")}
    if not features:
        raise ValueError(f"No column is left to predict from (--numeric). {log.notes[-1]}")
    target = next(column for column in values if roles[column].name == "target")
    task, index = roles[target].detail, pd.Index(np.take(target.row_numbers, rows), name="row")
    others = [(column, v) for column, v in values.items() if column not in features]
    series = {roles[c].name: pd.Series(v, index, v.dtype, c.name) for c, v in others}
    keep = np.ones(len(rows), dtype=bool)
    if drop_duplicates:
        cells = pd.DataFrame(dict(enumerate([*features.values(), values[target]])))
        keep = ~cells.duplicated().to_numpy()
        log.note(f"Dropped {count(np.sum(~keep), 'duplicate row')} (--drop-duplicates).")
    series = {use: each[keep] for use, each in series.items()}
    if (y := series["target"]).nunique() < 2:
        raise ValueError(f"The usable rows have only one value in {target}. Check --target.")
    kept = {column.name: v[keep] for column, v in features.items()}
    targets = values[target][keep]
    for column in features:
        if column not in vouched_for:
            check_leak(column, kept[column.name], targets, task, len(features), log)
    if task == "classification" and len(lone := y[~y.duplicated(keep=False)]):
        places = listing(f"{quote(label)} (row {row})" for row, label in lone.items())
        log.warn(f"Each of these classes has one row: {places}. Correct any that is a slip.")
    X = {name: pd.Categorical(v) if v.dtype == object else v for name, v in kept.items()}
    gaps = {name: int(pd.isna(v).sum()) for name, v in kept.items()}
    account = [(c.position, c.name, *role[:2], gaps.get(c.name, 0)) for c, role in roles.items()]
    return Table(
        X=pd.DataFrame(X, index=y.index),
        y=y.astype(np.int64) if task == "classification" and y.dtype == float else y,
        task=task,
        groups=series.get("groups"),
        n_rows=len(target.cells),
        n_columns=len(roles),
        columns=pd.DataFrame(account, columns=["position", "name", "role", "detail", "n_missing"]),
        notes=tuple(log.notes),
        warnings=tuple(log.warnings),
        times=series.get("time"),
    )
