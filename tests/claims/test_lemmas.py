import math
from itertools import product

import numpy as np
import pytest

from vrmlib.claims._lemmas import CHECKS
from vrmlib.claims.examples import coin_tails


def test_the_repaired_lemma_14_passes_the_same_check():
    assert CHECKS["lemma-14"](as_printed=False).verdict == "holds"


def test_the_checks_catch_statements_that_claim_too_much():
    assert CHECKS["lemma-15"](c=1.5).verdict == "false"
    assert CHECKS["lemma-16"](stretch=1.2).verdict == "false"
    gap_tail, ghost_tail = coin_tails(0.3, 0.0, 0.2, n_samples=1)
    assert gap_tail > 2 * ghost_tail


def test_coin_tails_against_enumeration():
    p, flip, xi, n = 0.3, 0.2, 0.21, 4
    expected = np.zeros(2)
    for points in product((0, 1), repeat=2 * n):
        sample, ghost = np.reshape(points, (2, n))
        vicinal = np.mean(np.where(sample, 1 - flip, flip))
        gap = max(p - vicinal, (1 - p) - (1 - vicinal))
        ghost_gap = max(ghost.mean() - vicinal, vicinal - ghost.mean())
        chance = math.prod(p if z else 1 - p for z in points)
        expected += chance * np.array([gap > xi, ghost_gap > xi / 2])
    assert coin_tails(p, flip, xi, n) == pytest.approx(expected)
