"""``vrmlib verify``: compare a build's results with the committed reference."""

import argparse
from pathlib import Path
from typing import Any

from vrmlib.publish import RESULTS, Book, changes, load_results, write_reference


def add_parser(subparsers: "argparse._SubParsersAction[Any]") -> None:
    """Declare the subcommand."""
    parser = subparsers.add_parser(
        "verify",
        help="compare a build's results with the reference",
        description="Compare every value that a build quotes with the reference for its profile. "
        "Lists what moved, and exits with 1 if anything moved beyond the tolerances.",
    )
    parser.add_argument(
        "--out",
        type=Path,
        default=Path("_build"),
        metavar="DIR",
        help="the folder of the build (default: _build)",
    )
    parser.add_argument("--update", action="store_true", help="make this build the reference")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    """Compare or update."""
    out = args.out.expanduser()
    if not (out / RESULTS).is_file():
        raise ValueError(f"{out} holds no build. Run vrmlib build first, or name one with --out.")
    build = load_results(out / RESULTS)
    path = Book.find().reference(build["profile"])
    if args.update:
        write_reference(build, out, path)
        print(f"Wrote {path}")
        return 0
    if not path.is_file():
        raise ValueError(f"There is no reference for the {build['profile']} profile.")
    reference = load_results(path)
    if reference["seed"] != build["seed"]:
        raise ValueError(
            f"The reference has seed {reference['seed']} and this build has seed {build['seed']}, "
            f"so their numbers differ. Build with --seed {reference['seed']}."
        )
    return _compare(reference, build)


def _compare(reference: dict[str, Any], build: dict[str, Any]) -> int:
    found = changes(reference, build)
    for change in found:
        label = "allowed" if change.excused else "MOVED"
        print(f"{label}  {change.chapter}  {change.key}: {change.expected} -> {change.found}")
    if build["not_run"]:
        print(f"Not run, and so not compared: {', '.join(build['not_run'])}")

    n_values = sum(len(values) for values in build["chapters"].values())
    n_excused = sum(change.excused for change in found)
    n_moved = len(found) - n_excused
    summary = f"{n_moved} moved"
    if n_excused:
        summary += f", and {n_excused} by what another CPU allows"
    print(f"Compared {n_values:,} values with the {build['profile']} reference: {summary}.")
    return 1 if n_moved else 0
