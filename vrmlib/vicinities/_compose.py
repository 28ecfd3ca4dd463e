"""Several vicinities, one after the other."""

import copy
import math
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import clone

from vrmlib._checks import FloatArray, IntArray
from vrmlib._input.columns import FixedColumns
from vrmlib.vicinities._base import Vicinity
from vrmlib.vicinities._draws import Draws, Request
from vrmlib.vicinities._interface import check_vicinity, fit_clone


class Compose(Vicinity):
    """Applies each vicinity to the draws of the one before.

    Parameters
    ----------
    vicinities : list of Vicinity
        The steps, in order. Each is fitted on the original rows. In a `Mixup` that follows another
        step, the draw takes the larger share, so that the steps before it are not mixed away.
    strength : float, default=1.0
        The width. It multiplies the width of every step that has one. At 0, no step acts.

    Attributes
    ----------
    vicinities_ : list of Vicinity
        The fitted steps, with their widths multiplied.

    Examples
    --------
    >>> import numpy as np
    >>> from vrmlib import Affine, Compose, Elastic
    >>> Compose([Affine(), Elastic(0.5)], strength=1.5).fit(np.zeros((3, 64))).vicinities_
    [Affine(strength=1.5), Elastic(strength=0.75)]
    """

    width_parameter = "strength"

    def __init__(self, vicinities: Sequence[Vicinity], strength: float = 1.0) -> None:
        self.vicinities = vicinities
        self.strength = strength

    @property
    def _steps(self) -> Sequence[Vicinity]:
        if not isinstance(self.vicinities, list | tuple) or not self.vicinities:
            raise ValueError(f"vicinities must be a list of one or more, got {self.vicinities!r}.")
        for step in self.vicinities:
            check_vicinity(step)
        return self.vicinities

    @property
    def max_width(self) -> float:  # type: ignore[override]
        """The strength at which a step would reach its own limit."""
        limits = (step.max_width / width for step in self._steps if (width := step.get_width()))
        return min(limits, default=math.inf)

    @property
    def keeps_sparse(self) -> bool:  # type: ignore[override]
        """Whether every step does."""
        return all(step.keeps_sparse for step in self._steps)

    @property
    def needs_layout(self) -> bool:  # type: ignore[override]
        """Whether any step does."""
        return any(step.needs_layout for step in self._steps)

    @property
    def moves_flags(self) -> bool:  # type: ignore[override]
        """Whether every step does, or the rows are images or series."""
        return self.needs_layout or all(step.moves_flags for step in self._steps)

    @property
    def learns_from_data(self) -> bool:
        """Whether any step does."""
        return not self.is_dirac and any(step.learns_from_data for step in self._steps)

    @property
    def is_dirac(self) -> bool:
        """Whether the strength is zero, or no step has any width."""
        steps = getattr(self, "vicinities_", None) or self._steps
        return self.get_width() == 0 or all(step.is_dirac for step in steps)

    @property
    def _has_partners(self) -> bool:
        return any(step._has_partners for step in self._steps)

    @property
    def _stores_rows(self) -> bool:
        return any(step._stores_rows for step in self._steps)

    @property
    def _depends_on_task(self) -> bool:
        return any(step._depends_on_task for step in self._steps)

    def row_shape(self, n_columns: int) -> tuple[int, ...] | None:
        """Return the shape that the first step for images or series gives a row, or None."""
        return next(filter(None, (step.row_shape(n_columns) for step in self._steps)), None)

    def on_columns(self, columns: Any) -> Self:
        """Return a copy in which each step is confined to these positions, if it can be."""
        return clone(self).set_params(vicinities=[s.on_columns(columns) for s in self._steps])

    def perturb(self, X: Any, rng: np.random.Generator) -> Any:
        """Return one draw for each row."""
        return Compose._draw(self, Request.once(X, rng)).X

    def _fit(self, X: Any, y: Any, weight: FloatArray, task: str, x_std: FloatArray | None) -> None:
        self.vicinities_: list[Vicinity] = []
        fixed = FixedColumns() if self.needs_layout else self._fixed
        for step in [] if self.is_dirac else self._steps:
            width = step.get_width()
            scaled = step.with_width(width * self.strength) if width else step
            fitted = fit_clone(scaled, X, y, weight, fixed=fixed, task=task, x_std=x_std)
            self.vicinities_.append(fitted._for_training() if self.vicinities_ else fitted)
        moved = [getattr(step, "columns_", None) for step in self.vicinities_ if not step.is_dirac]
        if moved and all(columns is not None for columns in moved):
            self.columns_ = np.unique(np.concatenate(moved))  # type: ignore[arg-type]

    def _default_columns(self) -> IntArray:
        columns = [step._default_columns() for step in self.vicinities_ if not self.needs_layout]
        return np.unique(np.concatenate([np.arange(0), *columns]))

    def _for_training(self) -> Self:
        training = copy.copy(self)
        training.vicinities_ = [step._for_training() for step in self.vicinities_]
        return training

    def _draw(self, request: Request) -> Draws:
        if self.is_dirac:
            return request.with_own_targets(request.copies())
        first, *others = self.vicinities_
        draws, rng = first._draw_and_restore(request), request.source.rng
        for step in others:
            again = step._draw_and_restore(Request.once(draws.X, rng, draws.y, request.soft_labels))
            weight = draws.weight[again.origin] * again.weight
            draws = Draws(again.X, again.y, weight, draws.origin[again.origin])
        return draws
