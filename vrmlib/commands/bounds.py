"""``vrmlib bounds``: how small an error can be proved for a model on the table in this file?"""

import argparse
import dataclasses
import math
import sys
import warnings
from pathlib import Path
from typing import Any

from vrmlib._setup.candidates import default_vicinity_names, make_layout
from vrmlib.certification import Guarantees, guarantees
from vrmlib.commands._call import TableCall
from vrmlib.commands._output import (
    check_report_path,
    describe_call,
    describe_reading,
    print_json,
    print_text,
    progress_on_stderr,
    write_report,
)
from vrmlib.commands._table_options import (
    COLUMNS_AND_ROWS,
    AddArgument,
    add_layout_options,
    add_main_arguments,
    add_reading_options,
    make_call,
    vicinity_name,
    whole_number,
)
from vrmlib.datasets import Table

_EXAMPLES = f"""examples:
  vrmlib bounds data.csv --target outcome
  vrmlib bounds churn.csv --target left --per-class
  vrmlib bounds data.xlsx --target last --model svm --vicinity mixup --report bounds.html
  vrmlib bounds visits.tsv --target cost --groups patient --cap 500 --json

{COLUMNS_AND_ROWS}"""

_WAY_TO_THE_MODEL = "For the code that saves this model and uses it, add --report bounds.html."


def add_parser(subparsers: "argparse._SubParsersAction[Any]") -> None:
    parser = subparsers.add_parser(
        "bounds",
        help="bound a model's error on new rows of your own table",
        description="Fit a model on half of a table, and guarantee its error with the other half.\n"
        "It is trained in the ordinary way (ERM) and with augmentation (VRM) at several widths.\n"
        "The rows must be independent draws.",
        usage="%(prog)s FILE --target COLUMN [options]",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add_main_arguments(parser)
    _add_bound_options(parser.add_argument_group("the bounds").add_argument)
    add_reading_options(parser)
    parser.set_defaults(run=run)


def _add_bound_options(add: AddArgument) -> None:
    add(
        "--model",
        metavar="NAME",
        default="linear",
        type=str.lower,
        help="any of compare's, but not tuned (default: linear)",
    )
    add(
        "--vicinity",
        metavar="NAME",
        type=vicinity_name,
        help="one of compare's (default: gaussian; for images affine; for series time_shift)",
    )
    add_layout_options(add)
    add("--widths", metavar="W", type=float, nargs="+", help="default: the vicinity's usual ones")
    add("--delta", metavar="P", type=float, help="the chance that any bound fails (default: 0.05)")
    add("--per-class", action="store_true", help="bound each class's error, and their mean")
    add("--task", choices=("classification", "regression"), help="default: judged from the target")
    add(
        "--cap",
        metavar="ERROR",
        type=float,
        help="in regression, the most that one error counts for (default: the targets' range)",
    )
    add("--groups", metavar="COLUMN", help="count the rows that share this value as one draw")
    add("--seed", metavar="N", type=whole_number, default=0, help="default: 0")


def run(args: argparse.Namespace) -> int:
    if args.report is not None:
        check_report_path(args.report, source=Path(args.file))
    if args.cap is not None and not 0 < args.cap < math.inf:
        raise ValueError(f"--cap must be a number above 0, got {args.cap:g}.")
    call = _make_call(args)
    table = call.read()
    if args.cap is not None and table.task != "regression":
        raise ValueError("--cap is for regression. Leave it out, or add --task regression.")

    with progress_on_stderr(), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        found = call.run(table, progress=True)
    messages = [" ".join(str(warning.message).split()) for warning in caught]
    table = dataclasses.replace(table, warnings=(*table.warnings, *dict.fromkeys(messages)))

    # The report comes first, since printing fails if a pipe is closed. If it fails, we still print.
    try:
        if args.report is not None:
            from vrmlib.report import bounds_report  # It loads matplotlib.

            write_report(args.report, bounds_report, found, call, table)
    finally:
        for text in table.warnings:
            print(f"warning: {text}", file=sys.stderr)
        if args.json:
            print_json(_record(call, table, found), table)
        else:
            advice = [] if args.report else [_WAY_TO_THE_MODEL]
            print_text(found, describe_reading(table, table.notes), *advice)
    return 0


def _make_call(args: argparse.Namespace) -> TableCall:
    vicinity = args.vicinity or default_vicinity_names(make_layout(args.shape, args.channels))[0]
    options = {
        "vicinity": vicinity,
        "shape": args.shape,
        "n_channels": args.channels,
        "widths": args.widths,
        "delta": args.delta,
        "per_class": args.per_class or None,
        "loss_range": None if args.cap is None else (0, args.cap),
    }
    return make_call(guarantees, args, [vicinity], options)


def _record(call: TableCall, table: Table, found: Guarantees) -> dict[str, Any]:
    return {
        **found.to_dict(),
        **describe_call(call, table),
        "vicinity": call.options["vicinity"],
        "notes": table.notes,
    }
