"""Reads the measurements that ``make bench`` stored, for the Speed page."""

import json

import numpy as np
import pandas as pd

from vrmlib._paths import PROJECT

SUITES = (
    "estimators",
    "structured",
    "comparing",
    "release",
    "release_large",
    "matching",
    "distances",
    "sampling",
)


def load_measurements() -> pd.DataFrame:
    """Return every stored measurement, with its suite, its machine and ``ratio`` to the peer."""
    frames = []
    for suite in SUITES:
        record = json.loads((PROJECT / "benchmarks" / "results" / f"{suite}.json").read_bytes())
        frame = pd.DataFrame(record["measurements"])
        frames.append(frame.assign(suite=suite, machine=record["machine"]))
    rows = pd.concat(frames, ignore_index=True).astype({"max_ratio": float})
    return rows.assign(ratio=rows["ours"] / rows["theirs"])


def against_peers(measurements: pd.DataFrame, *suites: str) -> pd.DataFrame:
    """Return these suites' comparisons with their targets, ready to print."""
    rows = measurements[measurements["suite"].isin(suites) & (measurements["kind"] == "peer")]
    verdicts = np.where(rows["ratio"] <= rows["max_ratio"], "met", "**missed**")
    targets = [
        "" if np.isnan(limit) else f"{_format_ratio(limit)}: {verdict}"
        for limit, verdict in zip(rows["max_ratio"], verdicts, strict=True)
    ]
    return pd.DataFrame(
        {
            "Work": rows["work"],
            "Peer": rows["peer"],
            "Ours": list(map(_format_cost, rows["ours"], rows["unit"])),
            "Ours / peer's": rows["ratio"].map(_format_ratio),
            "Target": targets,
        }
    )


def growth(measurements: pd.DataFrame) -> pd.DataFrame:
    """Return the cost at ten times the size, and its ratio to the cost at the base size."""
    rows = measurements[measurements["kind"] == "growth"]
    return pd.DataFrame(
        {
            "Work": rows["work"],
            "Against": rows["peer"],
            "Cost": list(map(_format_cost, rows["ours"], rows["unit"])),
            "Growth": rows["ratio"],
        }
    )


def _format_ratio(ratio: float) -> str:
    if ratio >= 10:
        return _format_number(ratio)
    return f"{ratio:.2f}" if ratio > 0.5 else f"1/{_format_number(1 / ratio)}"


def _format_cost(value: float, unit: str) -> str:
    if unit == "variance":
        return f"{value:.1e}"
    if unit == "s" and value < 1:
        value, unit = 1000 * value, "ms"
    return f"{_format_number(value)}&nbsp;{unit}"


def _format_number(value: float) -> str:
    return f"{value:,.0f}" if value >= 10 else f"{value:.2g}"
