"""``vrmlib claims``: check the paper's statements and print the verdicts."""

import argparse
import dataclasses
import json
import textwrap
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from vrmlib.claims import Finding

_KINDS = {
    "numbered": "The paper's numbered results",
    "prose": "Claims in its prose",
    "proof-step": "Steps in its arguments",
    "background": "Background, from another source",
}


def add_parser(subparsers: "argparse._SubParsersAction[Any]") -> None:
    """Declare the subcommand."""
    parser = subparsers.add_parser("claims", help="check the paper's statements")
    parser.add_argument("ids", nargs="*", metavar="ID", help="such as theorem-4 (default: all)")
    parser.add_argument("--json", action="store_true", help="print the evidence too, as JSON")
    parser.add_argument("--seed", type=int, default=0, help="seed of the simulations (default: 0)")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    """Print the findings. A false claim is a result, so the status is 0."""
    from vrmlib.claims import check_all

    findings = check_all(args.ids or None, random_state=args.seed)
    if args.json:
        print(json.dumps([dataclasses.asdict(f) for f in findings], indent=2, allow_nan=False))
        return 0
    for finding in findings:
        _print_finding(finding)
    if not args.ids:
        print()
        _print_totals(findings)
    return 0


def _print_finding(finding: "Finding") -> None:
    print(f"{finding.id}: {finding.verdict}")
    lines = [f"Claim: {finding.statement}", f"Found: {finding.reason}"]
    if finding.replacement:
        lines.append(f"Use:   {finding.replacement}")
    for line in lines:
        print(textwrap.fill(line, 100, initial_indent="  ", subsequent_indent=" " * 9))


def _print_totals(findings: Sequence["Finding"]) -> None:
    for kind, heading in _KINDS.items():
        counts = Counter(finding.verdict for finding in findings if finding.kind == kind)
        totals = [f"{verdict} {counts[verdict]}" for verdict in sorted(counts, reverse=True)]
        print(f"{heading} ({counts.total()}): {', '.join(totals)}")
