"""Tuned VRM against tuned ERM."""

from vrmlib._setup.named_models import MODELS
from vrmlib._setup.resolve import resolve_model
from vrmlib.comparison._compare import compare
from vrmlib.comparison._result import Comparison
from vrmlib.comparison._trial import Trial

__all__ = ["MODELS", "Comparison", "Trial", "compare", "resolve_model"]
