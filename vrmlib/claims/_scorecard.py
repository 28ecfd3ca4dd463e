"""Findings as a table for the book, with links and typeset mathematics."""

import re
from collections.abc import Iterable

import pandas as pd

from vrmlib.claims._catalogue import CLAIMS
from vrmlib.claims._finding import Finding
from vrmlib.claims._machine_checked import COQ_MARKS

_NUMBER = r"\d+(?:,\d{3})*(?:\.\d+)?"
_POWER = r"10\^-?\d+"
_SYMBOL = r"\b(?:Omega_v|Omega|xi|alpha|eta[12]|E2|N|c|r)\b"
_FORMULAS = {"c exp(-2 N xi^2)": r"c \, e^{-2N\xi^2}", "1/sqrt(N)": r"1/\sqrt{N}"}
_MATHEMATICS = re.compile(
    "|".join(map(re.escape, _FORMULAS))
    + rf"|(?:\b4 )?{_SYMBOL}(?: [=>/] (?:{_POWER}|{_NUMBER}))?|{_POWER}|(?<= )-{_NUMBER}"
)
_TO_TEX = {
    r"\b(Omega|xi|alpha)": r"\\\1",
    r"eta(\d)": r"\\eta_\1",
    "E2": r"\\mathcal{E}_2",
    r"\^(-?\d+)": r"^{\1}",
    ",": "{,}",
}
_NAMES = {
    "R1": "the finite-class bound",
    "R2": "the covering bound",
    "R2b": "the corrected Theorem 8",
    "R4": "the mixup bound",
    "R5a": "the ghost bound on a line",
    "R5b": "the mean-distance bound",
    "R6": "the cover inequalities",
    "R8": "the total-variation bound",
    "eq. 2.c": "the repaired inequality",
    "eq. 4.a": "the limits set by the bias",
}


def scorecard(findings: Iterable[Finding]) -> pd.DataFrame:
    """Return a row for each finding, in the book's Markdown.

    A row links to the statement, to its counterexample or check, and to what to use in practice.
    A result that is checked in Coq has a mark, which links to its formal statement.

    Examples
    --------
    >>> from vrmlib.claims import check, scorecard
    >>> scorecard([check("lemma-15")])["Verdict"].tolist()
    ['**holds**']
    """
    return pd.DataFrame(map(_row, findings))


def _row(finding: Finding) -> dict[str, str]:
    fails = finding.verdict in ("false", "conditional")
    check_anchor = f"check-{finding.id}"
    # A finding of the user's own is not in the catalogue.
    statement_anchor, links = check_anchor, []
    if finding.id in CLAIMS:
        claim = CLAIMS[finding.id]
        statement_anchor = claim.anchor
        if fails and claim.counterexample:
            check_anchor = claim.counterexample
        for label, anchor in claim.replacements.items():
            name = f"{_NAMES[label]} ({label})" if label in _NAMES else label
            links.append(f"[{name}](#{anchor}){_mark(anchor)}")
        if claim.function:
            links.append(f"{{py:func}}`API <vrmlib.bounds.{claim.function}>`")
    title = f"[{_typeset(finding.title)}](#{statement_anchor})"
    evidence = "Counterexample" if fails else "Check"
    mark = _mark(statement_anchor) if fails else ""
    return {
        "Statement": f"{title}. {_typeset(finding.statement)}{mark}",
        "Verdict": f"**{finding.verdict}**",
        "Why": f"{_typeset(finding.reason)} [{evidence}](#{check_anchor}).",
        "Use": ", ".join(links),
    }


def _mark(anchor: str) -> str:
    return f" [{COQ_MARKS[anchor]}](#formal-{anchor})" if anchor in COQ_MARKS else ""


def _typeset(text: str) -> str:
    """Turn the symbols of a finding into TeX. They are stored as plain text, for terminals."""
    return _MATHEMATICS.sub(lambda found: f"${_tex(found.group())}$", text)


def _tex(formula: str) -> str:
    if formula in _FORMULAS:
        return _FORMULAS[formula]
    for pattern, replacement in _TO_TEX.items():
        formula = re.sub(pattern, replacement, formula)
    return formula
