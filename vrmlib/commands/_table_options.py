"""What the commands that read a user's table share: their options, and safe printing."""

import argparse
import sys
from pathlib import Path
from typing import Any

COLUMNS_AND_ROWS = """A COLUMN is a name (in any letter case), a position from 1, or "last".
Rows are numbered from 1, as an editor or a spreadsheet shows them."""

_MOST_SKIPPED_ROWS = 1_000_000
# Of the models that do one task only.
_USUAL_SCORERS = {"logistic": "accuracy", "ridge": "r2"}
_NEED_EVERY_COLUMN = {"affine", "elastic", "time_shift", "time_warp", "dropout"}


def add_main_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the file, its target and the forms of output."""
    parser.add_argument("file", metavar="FILE", help="CSV or TSV, Excel, Parquet, Stata or ARFF")
    parser.add_argument("--target", metavar="COLUMN", required=True, help="the column to predict")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parser.add_argument("--report", metavar="FILE.html", type=Path, help="also write a report")


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    """Add the options that override how the file is read."""
    _add_column_options(parser.add_argument_group("columns and rows").add_argument)
    _add_file_options(parser.add_argument_group("the file (detected by default)").add_argument)


def add_layout_options(add: Any) -> None:
    """Add the options which say that the rows are images or series."""
    add("--shape", metavar="HxW[xC]", type=_shape, help="the rows are images, such as 28x28")
    add("--channels", metavar="N", type=whole_number, help="the rows are series with N channels")


def reading_options(args: argparse.Namespace, vicinities: list[str]) -> dict[str, Any]:
    """Return the options of `read_table` that the user gave, or that the vicinities need."""
    names = (
        "task groups time drop numeric categorical header skip_rows keep_rows sheet delimiter "
        "decimal encoding date_format missing not_missing"
    )
    options = {name: getattr(args, name, None) for name in names.split()}
    if args.task is None:
        options["scoring"] = getattr(args, "scoring", None) or _USUAL_SCORERS.get(args.model)
    options["drop_duplicates"] = args.drop_duplicates or None
    has_layout = args.shape or args.channels or set(vicinities) & _NEED_EVERY_COLUMN
    options["all_numeric"] = bool(has_layout) or None
    return {name: value for name, value in options.items() if value is not None}


def print_text(text: str) -> None:
    """Print a user's text, escaping what the terminal's encoding lacks."""
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding))


def _add_column_options(add: Any) -> None:
    several = {"metavar": "COLUMN", "nargs": "+", "action": "extend"}
    add("--drop", **several, help="leave these columns out")
    add("--numeric", **several, help="keep these columns, as numbers")
    add("--categorical", **several, help="keep these columns, as categories that never get noise")
    add("--drop-duplicates", action="store_true", help="keep one of each set of equal rows")
    add("--independent", action="store_true", help="equal rows are separate cases, and no copies")


def _add_file_options(add: Any) -> None:
    several = {"metavar": "TEXT", "nargs": "+", "action": "extend"}
    add("--header", metavar="ROW", type=whole_number, help="the row of names, or 0 for none")
    add("--skip-rows", metavar="ROWS", type=_row_numbers, action="extend", help="such as 1-3,17")
    add("--keep-rows", metavar="ROWS", type=_row_numbers, action="extend", help="these are data")
    add("--sheet", metavar="NAME", help="a workbook's sheet, by name or position")
    add("--delimiter", metavar="MARK", help="a character, or comma, semicolon, tab, pipe or space")
    add("--decimal", metavar="MARK", choices=(".", ","), help="the decimal mark, '.' or ','")
    add("--encoding", metavar="NAME", help="such as cp1251 or shift_jis")
    add("--date-format", metavar="FORMAT", help="such as %%d/%%m/%%Y")
    add("--missing", **several, help="further marks of a missing value, such as -999")
    add("--not-missing", **several, help="marks, such as NA or -999, that are data here")


def vicinity_name(text: str) -> str:
    return text.lower().replace("-", "_")


def _shape(text: str) -> tuple[int, ...]:
    sides = text.lower().split("x")
    if len(sides) not in (2, 3) or not all(side.isdecimal() and int(side) for side in sides):
        raise argparse.ArgumentTypeError(f"expected a shape such as 28x28 or 32x32x3, got {text!r}")
    return tuple(map(int, sides))


def whole_number(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"expected a whole number from 0, got {text!r}")
    return int(text)


def _row_numbers(text: str) -> list[int]:
    numbers: list[int] = []
    for part in text.split(","):
        first, _, last = part.strip().partition("-")
        rows = range(whole_number(first), whole_number(last or first) + 1)
        if not 0 < rows.stop - rows.start <= _MOST_SKIPPED_ROWS:
            raise argparse.ArgumentTypeError(f"{part!r} is backwards, or over a million rows")
        numbers.extend(rows)
    return numbers
