"""Runs the check of a statement, and turns its evidence into a verdict by one standard."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import Literal

from vrmlib._checks import Seed, check_choice
from vrmlib._results import Result
from vrmlib.claims._catalogue import CLAIMS, Kind

Verdict = Literal["holds", "conditional", "false", "vacuous"]


@dataclass(frozen=True, repr=False)
class Finding(Result):
    """The verdict on one statement, with the numbers that decided it.

    Attributes
    ----------
    id : str
        The claim's id, such as ``"theorem-4"``.
    title : str
        Its name in the book, such as ``"Theorem 4"``.
    statement : str
        What it says, in one line of plain text.
    verdict : {"holds", "conditional", "false", "vacuous"}
        The verdict on the statement as printed, with plain misprints mended. ``"conditional"``
        means that it fails, but that a small repair makes it true and serves the paper's proofs.
    reason : str
        Why, in one line of plain text.
    evidence : dict
        The measured values, as plain Python numbers, strings and lists.
    kind : {"numbered", "prose", "proof-step", "background"}
        A theorem, lemma, corollary or proposition of the paper; a claim in its text; a step on
        the way to a result; or a result from another source.
    replacement : str or None
        The book's name for what is true instead, such as ``"R6"``. None if the claim holds.

    Examples
    --------
    >>> from vrmlib.claims import check
    >>> check("lemma-15").verdict
    'holds'
    """

    id: str
    title: str
    statement: str
    verdict: Verdict
    reason: str
    evidence: Mapping[str, object]
    kind: Kind | None = None
    replacement: str | None = None


def decide(
    claim: str,
    evidence: Mapping[str, object],
    *,
    fails: bool,
    failure: str,
    mended: bool = False,
    repair: str = "",
    support: str = "The example meant to refute it does not; that alone is no proof.",
    applies: bool = True,
) -> Finding:
    """Return the verdict that the evidence gives, with the reason that belongs to it.

    ``fails`` says whether the statement as printed has a counterexample, which ``failure``
    describes. ``mended`` says whether a repair that is enough for the paper's proofs passes the
    same test. ``applies`` is false if no case meets the statement's hypothesis.
    """
    verdict: Verdict
    if not applies:
        verdict, reason = "vacuous", "No case that we tried meets its hypothesis."
    elif not fails:
        verdict, reason = "holds", support
    elif mended:
        verdict, reason = "conditional", f"{failure} {repair}"
    else:
        verdict, reason = "false", failure
    entry = CLAIMS[claim]
    replacement = None
    if applies and fails and entry.replacements:
        replacement = " and ".join(entry.replacements)
    return Finding(
        claim, entry.title, entry.statement, verdict, reason, evidence, entry.kind, replacement
    )


def check(claim: str, *, random_state: Seed = 0) -> Finding:
    """Run the check of one claim.

    Parameters
    ----------
    claim : str
        Its id, such as ``"theorem-4"``. An unknown id raises an error that lists them all.
    random_state : int or random generator, default=0
        The seed. It may change the evidence, and should not change the verdict.

    Returns
    -------
    Finding
        The verdict and its evidence.

    Examples
    --------
    >>> from vrmlib.claims import check
    >>> check("lemma-14").verdict
    'conditional'
    """
    check_choice("claim", claim, CLAIMS)
    # A module lists its checks in CHECKS, and is imported only when one of them runs.
    module = import_module(f"vrmlib.claims.{CLAIMS[claim].module}")
    return module.CHECKS[claim](random_state=random_state)


def check_all(claims: Iterable[str] | None = None, *, random_state: Seed = 0) -> list[Finding]:
    """Run `check` on the given claims or, by default, on all of them in the paper's order.

    Examples
    --------
    >>> from vrmlib.claims import check_all
    >>> [finding.id for finding in check_all(["lemma-14", "lemma-15"])]
    ['lemma-14', 'lemma-15']
    """
    if claims is None:
        claims = CLAIMS
    elif isinstance(claims, str):
        claims = [claims]
    return [check(claim, random_state=random_state) for claim in claims]
