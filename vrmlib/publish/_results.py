"""The format of ``results.json``: every value that a chapter quotes, under a lasting key."""

import hashlib
import json
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

FORMAT = 1
RESULTS = "results.json"
PROVENANCE = "provenance.json"


def collect_results(
    executed: Mapping[str, Mapping[str, Any]], not_run: list[str], provenance: Mapping[str, Any]
) -> dict[str, Any]:
    """Return the content of ``results.json``, given the executed notebooks by name."""
    return {
        **{key: provenance[key] for key in ("format", "profile", "seed", "platform")},
        "not_run": not_run,
        "chapters": {name: _quoted_values(notebook) for name, notebook in executed.items()},
    }


def _quoted_values(notebook: Mapping[str, Any]) -> dict[str, Any]:
    """Return a chapter's values by key. No key depends on a cell's position or wording."""
    values: dict[str, Any] = {}
    counts: Counter[str] = Counter()
    for cell in notebook["cells"]:
        for output in cell.get("outputs", []):
            record = output.get("metadata", {}).get("vrmlib", {})
            for name, quoted in sorted(record.get("values", {}).items()):
                key = _key_prefix(record) + name
                counts[key] += 1
                if counts[key] > 1:
                    key = f"{key}#{counts[key]}"
                values[key] = dict(sorted(quoted.items()))
    return values


def _key_prefix(record: Mapping[str, Any]) -> str:
    if record["kind"] == "caption":
        return f"fig-{record['name']}."
    if record["kind"] == "table":
        return "table-"
    # A passage has no name, so it is known by the names of all that it quotes.
    fields = " ".join(sorted(record["values"]))
    return f"say-{hashlib.sha256(fields.encode()).hexdigest()[:4]}."


def load_results(path: Path) -> dict[str, Any]:
    """Read a results file, or raise a ValueError that says what is wrong with it."""
    try:
        results = json.loads(path.read_text(encoding="utf-8"))
        version = results["format"]
        is_valid = version != FORMAT or _has_valid_content(results)
    except (ValueError, KeyError, TypeError, AttributeError):
        is_valid = False
    if not is_valid:
        raise ValueError(f"{path} is not a results file. vrmlib build writes a new one.")
    if version != FORMAT:
        raise ValueError(f"{path} has format {version}, and this vrmlib reads format {FORMAT}.")
    return dict(results)


def write_reference(build: Mapping[str, Any], out: Path, path: Path) -> None:
    """Make the results of the build in ``out`` the reference at ``path``."""
    if build["not_run"]:
        raise ValueError(f"A reference needs every chapter; {build['not_run'][0]} was not run.")
    seconds = json.loads((out / PROVENANCE).read_text(encoding="utf-8"))["seconds"]
    # The times only tell later builds which chapters to start first.
    write_json(path, {**build, "seconds": {name: round(took) for name, took in seconds.items()}})


def _has_valid_content(results: Mapping[str, Any]) -> bool:
    if not {"profile", "seed", "platform", "not_run"}.issubset(results):
        return False
    for values in results["chapters"].values():
        for quoted in values.values():
            if not isinstance(quoted["value"], str | int | float):
                return False
            if not isinstance(quoted["text"], str):
                return False
    return True


def write_json(path: Path, content: object) -> None:
    """Replace ``path`` in one step, so that no reader sees half a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{path.name}.partial")
    text = json.dumps(content, indent=1, ensure_ascii=False, allow_nan=False)
    partial.write_text(text + "\n", encoding="utf-8")
    partial.replace(path)
