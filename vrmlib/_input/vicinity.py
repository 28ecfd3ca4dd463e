"""Former names of functions in `vrmlib.vicinities`, for the modules that still import them."""

from typing import Any


def check_vicinity(vicinity: Any) -> None:
    """Raise unless ``vicinity`` is one."""
    if isinstance(vicinity, type) or not hasattr(vicinity, "is_dirac"):
        raise TypeError(
            "vicinity must be an instance such as Gaussian() or Mixup(), or a function wrapped "
            f"in FunctionVicinity; got {vicinity!r}."
        )


def refitted_vicinity(vicinity: Any, X: Any, y: Any, has_classes: bool, models: Any = ()) -> Any:
    check_vicinity(vicinity)
    return vicinity._fit_for_models(X, y, has_classes, models)


def fixed_kernel(vicinity: Any, X: Any, y: Any, has_classes: bool, models: Any = ()) -> Any:
    check_vicinity(vicinity)
    return vicinity._fit_fixed_kernel(X, y, has_classes, models)


def fitted_vicinity(vicinity: Any, X: Any, y: Any, has_classes: bool, models: Any = ()) -> Any:
    check_vicinity(vicinity)
    return vicinity._ensure_fitted(X, y, has_classes, models)
