"""Former names, for the modules that still import them."""

from vrmlib._input.learners import counts_rows as counts_labels
from vrmlib._input.learners import params_for_draws as settings_among_draws

__all__ = ["counts_labels", "settings_among_draws"]
