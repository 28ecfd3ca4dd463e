"""Short printing, and JSON, for the frozen dataclasses that vrmlib returns."""

import dataclasses
import json
from collections.abc import Mapping
from typing import Any

import numpy as np

# Metadata for a field that applies to some results only, and is left out of the others' repr.
SHOWN_UNLESS_NONE = {"hide_none": True}


def as_json_values(record: dict[str, Any]) -> dict[str, Any]:
    """Return a copy with lists for tuples, and None for each number that is not finite."""
    return json.loads(json.dumps(record), parse_constant=lambda _: None)


def _summarise(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.4g}"
    if isinstance(value, np.generic):
        return _summarise(value.item())
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{k!r}: {_summarise(v)}" for k, v in value.items()) + "}"
    if hasattr(value, "shape"):
        return f"<{' x '.join(map(str, value.shape))} {type(value).__name__}>"
    return repr(value)


class Result:
    """Base of result dataclasses (declare them with ``repr=False``): one line, arrays by shape."""

    def __repr__(self) -> str:
        fields = dataclasses.fields(self)  # type: ignore[arg-type]
        shown = []
        for field in fields:
            value = getattr(self, field.name)
            does_not_apply = value is None and field.metadata == SHOWN_UNLESS_NONE
            if field.repr and not does_not_apply:
                shown.append(f"{field.name}={_summarise(value)}")
        return f"{type(self).__name__}({', '.join(shown)})"
