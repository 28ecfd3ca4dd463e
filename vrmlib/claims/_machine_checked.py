"""Which results of the book are checked in Coq, and the mark that each of them gets."""

_REFUTED = "Refuted in Coq"
_REPAIRED = "Refuted and repaired in Coq"
_PROVED = "Proved in Coq"

# By the anchor of the result's box. The tests compare this with the theorems in book/proofs.
COQ_MARKS = {
    "theorem-4": _REFUTED,
    "theorem-6": _REFUTED,
    "lemma-7": _REFUTED,
    "theorem-8": _REFUTED,
    "corollary-9": _REFUTED,
    "theorem-11": _REPAIRED,
    "lemma-14": _REPAIRED,
    "r1": _PROVED,
    "r2": _PROVED,
    "r2b": _PROVED,
    "r3": _PROVED,
    "r10": _PROVED,
    "r12": _PROVED,
    "r16": _PROVED,
}
