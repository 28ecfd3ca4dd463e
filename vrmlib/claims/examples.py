"""The claims' worked examples that the chapters' experiments repeat at other sizes.

These change with the chapters. The module has no ``__all__``, which keeps it out of the API
reference.
"""

# ruff: noqa: F401

from vrmlib.claims._complexity import threshold_sides
from vrmlib.claims._ghosts import (
    ball_at_every_point,
    log_far_pair_on_a_line,
    log_far_pair_with_labels,
    simulate_events,
    two_balls,
)
from vrmlib.claims._lemmas import coin_tails
from vrmlib.claims._mixup import mixup_fit, true_risk
from vrmlib.claims._theorem_8 import large_xi_example, negative_omega_example, printed_theorem
from vrmlib.claims._vapnik import all_classifiers_errors, cell_masses
from vrmlib.claims._vc import threshold_deviations
