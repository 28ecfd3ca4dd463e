"""Puts the book into the wheel, and the commit into the wheel and the source archive."""

import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

BOOK_FILES = (
    "_config.yml",
    "_toc.yml",
    "CITATION.cff",
    "COMMIT",
    "book/**/*",
    "benchmarks/results/*",
)


class IncludeBookHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return
        root = Path(self.root)
        included = build_data["force_include"]
        prefix = ""
        if self.target_name == "wheel":
            prefix = "vrmlib/_project/"
            for name in _book_files(root):
                included[str(root / name)] = prefix + name
        if (root / ".git").exists():
            self._scratch = tempfile.TemporaryDirectory()
            stamp = Path(self._scratch.name, "COMMIT")
            stamp.write_text(_describe_commit(root))
            included[str(stamp)] = prefix + stamp.name


def _book_files(root: Path) -> Iterator[str]:
    for pattern in BOOK_FILES:
        for path in root.glob(pattern):
            name = path.relative_to(root).as_posix()
            is_hidden = "/." in name
            if path.is_file() and not is_hidden:
                yield name


def _describe_commit(root: Path) -> str:
    command = ["git", "describe", "--always", "--abbrev=40", "--exclude=*", "--dirty=+modified"]
    try:
        return subprocess.check_output(command, cwd=root, text=True)
    except (OSError, subprocess.CalledProcessError):
        return "unknown"
