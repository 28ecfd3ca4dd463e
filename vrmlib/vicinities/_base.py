"""What every vicinity does: check its input, learn its widths and draw."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator, clone
from sklearn.utils.validation import check_is_fitted, validate_data

from vrmlib._checks import (
    FloatArray,
    IntArray,
    Seed,
    Targets,
    as_generator,
    check_choice,
    check_count,
    check_non_negative,
)
from vrmlib._input.columns import FixedColumns
from vrmlib._input.memory import check_memory
from vrmlib._input.rows import check_rows, check_weights, check_x_std
from vrmlib._input.stacks import flatten_for
from vrmlib._input.tables import (
    Matrix,
    MatrixLike,
    as_floats,
    as_objects,
    as_table,
    cast_like,
    holds_objects,
    is_stack,
    read_block,
    refuse_sparse,
    selection_matrix,
    write_block,
)
from vrmlib._input.task import TASKS, guess_task, possible_tasks
from vrmlib._input.texts import holds_texts
from vrmlib._moments import Moments
from vrmlib.vicinities._columns import choose_columns
from vrmlib.vicinities._draws import (
    Draws,
    RandomSource,
    Request,
    SobolSource,
    draw_in_blocks,
    restore_columns,
)

# The members that are true only of the way in which a class draws.
_TIED_TO_THE_DRAWS = (
    "_draw",
    "_compute_moments",
    "_ignores_channel_units",
    "variance",
    "is_gaussian",
    "is_scale_free",
)


class Vicinity(BaseEstimator):
    """Base class of the vicinities. A subclass defines `perturb`, and names its width.

    That is enough for `vicinal_risk`, the estimators, ``GridSearchCV``, `compare` and the bounds,
    which then sample it. As in scikit-learn, ``__init__`` only stores its arguments. With a
    parameter ``columns``, which takes what that of `Gaussian` does, only those columns are moved.
    Without one, `perturb` gets every numeric column, and a fraction that it writes into a binary
    feature or a category code is put back.

    Attributes
    ----------
    width_parameter : str
        The parameter that is the width, by default ``"width"``. At 0, VRM is ERM.
    max_width : float
        Widths must stay below this.
    keeps_sparse : bool
        Whether `perturb` takes and returns a sparse matrix.
    needs_layout : bool
        Whether a row is an image or a series, so that no column may be dropped, moved or scaled
        on its own.
    moves_flags : bool
        Whether it suits a column with only two values, such as a word's presence.

    Examples
    --------
    >>> from vrmlib import Vicinity, VicinalRidge
    >>> class Gain(Vicinity):
    ...     width_parameter = "spread"
    ...     def __init__(self, spread=0.1):
    ...         self.spread = spread
    ...     def perturb(self, X, rng):
    ...         return X * rng.normal(1, self.spread, size=(len(X), 1))
    >>> model = VicinalRidge(Gain(1.0), alpha=0, n_draws=10_000, random_state=0)
    >>> model.fit([[-1.0], [1.0]], [-1.0, 1.0]).coef_.round(1)
    array([0.5])
    """

    width_parameter: ClassVar[str] = "width"
    max_width: float = math.inf
    keeps_sparse: bool = False
    needs_layout: bool = False
    moves_flags: bool = False

    # Whether it works on vectors of numbers alone. It then flattens a stack of images or series
    # for itself, and acts on the features of texts. Any other vicinity gets rows as they are.
    _needs_vectors: bool = False
    # Whether it is the same in any units of a series' channels.
    _ignores_channel_units: bool = False
    # The columns that must stay as they are, if `fit_clone` was given them.
    _fixed: FixedColumns | None = None
    # The positions of fixed columns that are drawn with the rest, and restored afterwards.
    _restored: IntArray = np.arange(0)

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        # A subclass that draws differently must not inherit its parent's closed forms.
        if vars(cls).keys() & {"perturb", "_draw"}:
            for name in _TIED_TO_THE_DRAWS:
                if name not in vars(cls):
                    setattr(cls, name, vars(Vicinity)[name])

    def perturb(self, X: Any, rng: np.random.Generator) -> Any:
        """Return one draw for each row, in the same order and shape. The targets stay.

        Parameters
        ----------
        X : ndarray of shape (n_samples, n_columns)
            Copies of the rows, which may be overwritten: the columns to move, as floats. Sparse
            rows stay sparse. Texts, series of unequal length and arrays of images or series with
            three or more dimensions come as they are.
        rng : numpy.random.Generator
            The only source of randomness. Each row must be drawn independently of the others.
        """
        raise NotImplementedError(f"{type(self).__name__} must define perturb(self, X, rng).")

    def variance(self, X: Any) -> Any:
        """Return the variance of each cell's draws, or None. Define it to get closed forms.

        It applies if a draw's cells are uncorrelated and have the row as their mean. The squared
        loss of a linear model then needs no draws. ``X`` is as in `perturb`, but must not change.
        """
        return None

    def get_width(self) -> float | None:
        """Return the width, or None if the vicinity has none."""
        name = self.width_parameter
        if name == "width" and getattr(self, name, None) is None:
            return None
        if not hasattr(self, name):
            raise ValueError(f"width_parameter is {name!r}, which {type(self).__name__} lacks.")
        width = check_non_negative(name, getattr(self, name))
        if width >= self.max_width:
            raise ValueError(f"{name} must be below {self.max_width:g}, got {width:g}.")
        return width

    def with_width(self, width: float) -> Self:
        """Return an unfitted copy with another width."""
        if self.get_width() is None:
            raise ValueError(f"{type(self).__name__} has no width to set.")
        return clone(self).set_params(**{self.width_parameter: width})

    def widths_to_try(self) -> list[float]:
        """Return the widths among which to tune: by default half, once and twice its own."""
        width = self.get_width()
        if width is None:
            return []
        return sorted({width / 2, width, min(2 * width, (width + self.max_width) / 2)})

    def row_shape(self, n_columns: int) -> tuple[int, ...] | None:
        """Return an image's (height, width, channels), a series' (channels, length), or None."""
        return None

    def on_columns(self, columns: Any) -> Self:
        """Return a copy confined to these positions, if its ``columns`` is None; else itself."""
        params = self.get_params(deep=False)
        if "columns" not in params or params["columns"] is not None:
            return self
        if not len(columns):
            raise ValueError(
                "X has no numeric column with more than two values that the model takes for a "
                "measurement, so a vicinity has nothing to move. Categories are never perturbed: "
                "add a column of measurements. Pass a column of texts alone, as X['name']."
            )
        return clone(self).set_params(columns=np.asarray(columns).tolist())

    @property
    def learns_from_data(self) -> bool:
        """False for a fixed kernel, in which a row's vicinity depends on that row alone.

        A subclass that has its own ``fit`` is taken to learn, unless it says otherwise here.
        """
        return type(self).fit is not Vicinity.fit and not self.is_dirac

    @property
    def is_dirac(self) -> bool:
        """Whether the vicinity has zero width, so that VRM is ERM."""
        return self.get_width() == 0

    @property
    def mixes_rows(self) -> bool:
        """Whether it is, like mixup, a fixed kernel on a row and one partner from ``fit``."""
        return False

    @property
    def is_scale_free(self) -> bool:
        """Whether standardising the columns first leaves the vicinity what it was."""
        return False

    @property
    def is_gaussian(self) -> bool:
        """Whether it adds Gaussian noise, to which measurement errors simply add."""
        return False

    def fit(
        self,
        X: MatrixLike,
        y: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
        *,
        task: str | None = None,
        x_std: ArrayLike | None = None,
    ) -> Self:
        """Learn what the vicinity needs from the data: widths, or partners to mix with.

        Parameters
        ----------
        X : array-like, DataFrame or sparse matrix of shape (n_samples, n_features)
            The rows, or an array of images or series; see :ref:`images-series-and-text`.
        y : array-like of shape (n_samples,), optional
            Their targets.
        sample_weight : array-like of shape (n_samples,), optional
            Their weights.
        task : {"classification", "regression"}, optional
            By default it is guessed as in `compare`. A vicinity that reads the targets, such as
            mixup, must be told if they are more than ten different integers.
        x_std : array-like of shape (n_samples, n_features), optional
            The measurement error of each cell, which mixup's partners keep.

        Returns
        -------
        self
            The fitted vicinity.
        """
        X, y = check_rows(X, y)
        weight = check_weights(sample_weight, X.shape[0])
        check_choice("task", task, (*TASKS, None))
        task = task or self._guess_task(y)
        errors = check_x_std(x_std, X)
        X = self._as_own_rows(X, reset=True)
        self._fit(X, y, weight, task, errors)
        if X.ndim == 2:
            validate_data(self, X, skip_check_array=True)
        self.task_ = task
        return self

    def sample(
        self,
        X: MatrixLike,
        y: ArrayLike | None = None,
        n_draws: int = 10,
        random_state: Seed = None,
        *,
        sample_weight: ArrayLike | None = None,
        x_std: ArrayLike | None = None,
        soft_labels: bool = True,
        sobol: bool = False,
    ) -> Draws:
        """Draw from the vicinity of each row.

        Parameters
        ----------
        X : array-like, DataFrame or sparse matrix of shape (n_samples, n_features)
            The rows, which need not be those of `fit`.
        y : array-like of shape (n_samples,), optional
            Their targets.
        n_draws : int, default=10
            Draws for each row. Together they may fill a third of the machine's memory.
        random_state : int or random generator, optional
            The seed.
        sample_weight : array-like of shape (n_samples,), optional
            Each row's weight, which is shared among its draws.
        x_std : array-like of shape (n_samples, n_features), optional
            The measurement error of each cell. A row gets Gaussian noise of this size
            before the vicinity acts on it.
        soft_labels : bool, default=True
            Whether a mixture of two classes becomes two weighted points. If False it takes
            one parent's label, with that parent's share as the probability.
        sobol : bool, default=False
            Spread each row's draws evenly with scrambled Sobol points. Means stay unbiased
            and vary less, but the draws of one row are no longer independent.

        Returns
        -------
        Draws
            The points, targets, weights and origins.
        """
        X, y = self._check_fitted_input(X, y)
        check_memory(X, check_count("n_draws", n_draws))
        weight = check_weights(sample_weight, X.shape[0]) / n_draws
        source_class = SobolSource if sobol else RandomSource
        source = source_class(as_generator(random_state), X.shape[0], int(n_draws))
        request = Request(X, y, check_x_std(x_std, X), source, soft_labels)
        if hasattr(self, "columns_") and not (sobol or self._has_partners):
            draws = draw_in_blocks(self._draw_and_restore, request)
        else:
            draws = self._draw_and_restore(request)
        return replace(draws, weight=draws.weight * weight[draws.origin])

    def _guess_task(self, y: ArrayLike | None) -> str:
        if not self._depends_on_task:
            return possible_tasks(y)[0]
        # No summary shows this guess, and the mean of two class codes would pass for a label.
        return guess_task(y, strict=True)

    def _check_fitted_input(self, X: MatrixLike, y: ArrayLike | None) -> tuple[Any, Any]:
        check_is_fitted(self, "task_")
        X, y = check_rows(X, y)
        if hasattr(self, "n_features_in_"):
            validate_data(self, self._as_own_rows(X), reset=False, skip_check_array=True)
        return X, y

    def _as_own_rows(self, X: Matrix, *, reset: bool = False) -> Any:
        """Return the rows in the form that `_fit` and `_draw` work on."""
        if not self._needs_vectors:
            return X
        if not self.is_dirac:
            self._refuse_objects(X)
        return flatten_for(self, X, reset=reset)

    def _refuse_objects(self, X: Matrix) -> None:
        if holds_texts(X) and not self.needs_layout:
            raise ValueError(
                f"{type(self).__name__} moves numbers, and here it would get the texts themselves. "
                "Pass their word counts, or change the texts with a FunctionVicinity alone."
            )
        if holds_texts(X) or holds_objects(X):
            raise ValueError(
                f"{type(self).__name__} needs an array whose rows of numbers all have one shape. "
                "If those of X do, pass np.stack(X). Otherwise use a FunctionVicinity."
            )

    def _check_sparse(self, X: Matrix) -> None:
        if not self.keeps_sparse:
            refuse_sparse(X, f"{type(self).__name__} noise")

    def _call_perturb(self, copies: Matrix, rng: np.random.Generator, name: str = "perturb") -> Any:
        returned = self.perturb(copies, rng)
        points = as_table(returned)
        if holds_objects(copies) and points.ndim > 1:
            points = as_objects(returned)
        if points.shape != copies.shape:
            raise ValueError(
                f"{name} got rows of shape {copies.shape} and returned shape {points.shape}. "
                "It must return one transformed row for each row."
            )
        return points

    def _draw_and_restore(self, request: Request) -> Draws:
        """Return the result of `_draw`, with the fixed columns and the dtype that models need."""
        rows = self._as_own_rows(request.X)
        if is_stack(request.X) and not is_stack(rows):
            draws = self._draw_and_restore(replace(request, X=rows))
            return replace(draws, X=draws.X.reshape(-1, *request.X.shape[1:]))
        draws = restore_columns(self._draw(request), request.X, self._restored)
        if self._rounds_draws:
            return replace(draws, X=cast_like(draws.X, request.X))
        return draws

    @property
    def _rounds_draws(self) -> bool:
        return self._fixed is not None and self._fixed.needs_integers

    @property
    def _has_variance(self) -> bool:
        return type(self).variance is not Vicinity.variance

    # The built-in vicinities override the members below.

    def _fit(
        self,
        X: Matrix,
        y: Targets | None,
        weight: FloatArray,
        task: str,
        x_std: FloatArray | None,
    ) -> None:
        """Check the parameters and learn from checked input."""
        if not self.is_dirac and X.ndim == 2:
            self._check_sparse(X)
            self.columns_, self._restored = choose_columns(self, X)

    def _draw(self, request: Request) -> Draws:
        """Return draws whose weights sum to the number of draws for each row."""
        X, rng = request.X, request.source.rng
        if self.is_dirac:
            return request.with_own_targets(request.copies())
        self._check_sparse(X)
        copies = request.copies()
        if X.ndim != 2:
            return request.with_own_targets(self._call_perturb(copies, rng))
        block = read_block(copies, self.columns_)
        if sparse.issparse(X):
            moved = self._call_perturb(block, rng)
        else:
            writable = np.require(block, requirements=["C", "W"])
            moved = as_floats(self._call_perturb(writable, rng))
        rows = np.arange(copies.shape[0])
        return request.with_own_targets(write_block(copies, rows, self.columns_, moved))

    def _compute_moments(
        self, X: Matrix, y: Targets | None, cell_variance: FloatArray | None
    ) -> Moments | None:
        """Return the second moments at these checked rows, or None if they are unknown."""
        # Measurement noise comes first, so it would change what `variance` is given.
        if cell_variance is not None or not self._has_variance or X.ndim != 2:
            return None
        block = read_block(X, self.columns_)
        variance = self.variance(block)
        if variance is None:
            return None
        if not sparse.issparse(variance):
            variance = np.broadcast_to(as_floats(variance), block.shape)
        if len(self.columns_) < X.shape[1]:
            variance = variance @ selection_matrix(self.columns_, X.shape[1])
        return Moments(np.zeros((1, X.shape[1])), cell_variance=variance)

    def _default_columns(self) -> IntArray:
        """Return the positions that the fitted vicinity moves without the user naming them."""
        if self.is_dirac or self.needs_layout or getattr(self, "columns", None) is not None:
            return np.arange(0)
        return getattr(self, "columns_", np.arange(0))

    def _map_steps(self, change: Callable[["Vicinity"], "Vicinity"]) -> "Vicinity":
        """Return the changed vicinity or, if it is a chain, the chain of its changed steps."""
        return change(self)

    def _params_for_stack(self, sample_shape: tuple[int, ...]) -> dict[str, Any]:
        """Return the parameters with which it reads flat rows as it does rows of this shape."""
        return {}

    def _for_training(self) -> Self:
        """Return the form of the fitted vicinity that `sample_for_training` draws from."""
        return self

    @property
    def _has_partners(self) -> bool:
        return self.mixes_rows

    @property
    def _stores_rows(self) -> bool:
        return self._has_partners

    @property
    def _depends_on_task(self) -> bool:
        """Whether the draws differ between classification and regression."""
        return False

    @property
    def _may_read_column_names(self) -> bool:
        has_own_fit = self.learns_from_data and not self.is_scale_free
        return has_own_fit or getattr(self, "columns", None) is not None

    @classmethod
    def _usual_widths(cls, n_columns: int, input_noise: float, quick: bool) -> list[float]:
        """Return the widths that `by_name` offers."""
        return []
