"""Former names, for the modules that still import them."""

from vrmlib._input.learners import grows_trees
from vrmlib._input.learners import undo_small_moves as without_small_moves

__all__ = ["grows_trees", "without_small_moves"]
