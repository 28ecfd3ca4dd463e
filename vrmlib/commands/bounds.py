"""``vrmlib bounds``: how small an error can be proved for a model on the table in this file?"""

import argparse
import dataclasses
import json
import sys
import warnings
from pathlib import Path
from typing import Any

from vrmlib.commands._table_options import (
    COLUMNS_AND_ROWS,
    add_layout_options,
    add_main_arguments,
    add_reading_options,
    print_text,
    reading_options,
    vicinity_name,
    whole_number,
)

_EXAMPLES = f"""examples:
  vrmlib bounds data.csv --target outcome
  vrmlib bounds data.xlsx --target last --model svm --vicinity mixup --report bounds.html
  vrmlib bounds visits.tsv --target cost --groups patient --cap 500 --json

{COLUMNS_AND_ROWS}"""


def add_parser(subparsers: "argparse._SubParsersAction[Any]") -> None:
    parser = subparsers.add_parser(
        "bounds",
        help="bound a model's error on new rows of your own table",
        description="Fit a model on half of a table, by ERM and by VRM at several widths, and set\n"
        "the bounds on its error side by side. The rows must be independent draws.",
        usage="%(prog)s FILE --target COLUMN [options]",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add_main_arguments(parser)
    add = parser.add_argument_group("the bounds").add_argument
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
    add("--task", choices=("classification", "regression"), help="default: judged from the target")
    add(
        "--cap",
        metavar="ERROR",
        type=float,
        help="in regression, the most that one error counts for (default: the targets' range)",
    )
    add("--groups", metavar="COLUMN", help="count the rows that share this value as one draw")
    add("--seed", metavar="N", type=whole_number, default=0, help="default: 0")
    add_reading_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from vrmlib.commands._destination import check_destination

    if args.report is not None:
        check_destination(args.report, source=Path(args.file))
    if args.cap is not None and not 0 < args.cap < float("inf"):
        raise ValueError(f"--cap must be a number above 0, got {args.cap:g}.")

    from vrmlib.certification import guarantees
    from vrmlib.commands._recipe import Recipe
    from vrmlib.commands._text import bounds_as_record, bounds_as_text

    options = _bounding(args)
    reading = reading_options(args, [options["vicinity"]])
    recipe = Recipe(guarantees, args.file, args.target, args.model, reading, options)
    table = recipe.read()
    if args.cap is not None and table.task != "regression":
        raise ValueError("--cap is for regression. Leave it out, or add --task regression.")
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        found = recipe.run(table)
    raised = dict.fromkeys(" ".join(str(each.message).split()) for each in caught)
    table = dataclasses.replace(table, warnings=(*table.warnings, *raised))
    for text in table.warnings:
        print(f"warning: {text}", file=sys.stderr)
    if args.json:
        print(json.dumps(bounds_as_record(recipe, table, found), indent=2, allow_nan=False))
    else:
        print_text(bounds_as_text(table, found))
    if args.report is not None:
        from vrmlib.report import bounds_report

        recipe.write_report(args.report, bounds_report, found, table)
    return 0


def _bounding(args: argparse.Namespace) -> dict[str, Any]:
    """Return the options of `guarantees` that the user gave, the vicinity and the seed."""
    usual = "affine" if args.shape else "gaussian" if args.channels is None else "time_shift"
    options = {
        "vicinity": args.vicinity or usual,
        "shape": args.shape,
        "n_channels": args.channels,
        "widths": args.widths,
        "delta": args.delta,
        "loss_range": args.cap and (0, args.cap),
        "independent": args.independent or None,
        "random_state": args.seed,
    }
    return {name: value for name, value in options.items() if value is not None}
