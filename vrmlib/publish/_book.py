"""The book's sources, and the error for a fault in them. Needs nothing from the book extra."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from vrmlib._paths import PROJECT

# A _config.yml that names this extension belongs to a copy of this book.
_SPHINX_EXTENSION = b"vrmlib.publish._sphinx"


class BuildError(Exception):
    """A chapter or a renderer failed. The message says where, and may span lines."""


@dataclass(frozen=True)
class Book:
    """A folder that holds ``_config.yml``, ``_toc.yml`` and the pages in ``book/``."""

    root: Path

    @classmethod
    def find(cls) -> "Book":
        """Return the copy of the book in the working folder, or else the installed one."""
        config = Path.cwd() / "_config.yml"
        if config.is_file() and _SPHINX_EXTENSION in config.read_bytes():
            return cls(config.parent)
        return cls(PROJECT)

    @property
    def pages(self) -> Path:
        return self.root / "book"

    @property
    def chapters(self) -> list[str]:
        """The names of the notebooks."""
        return sorted(path.stem for path in self.pages.glob("[!.]*.ipynb"))

    def notebook(self, chapter: str) -> Path:
        return self.pages / f"{chapter}.ipynb"

    def reference(self, profile: str) -> Path:
        return self.pages / "reference" / f"{profile}.json"

    def select(self, wanted: Sequence[str]) -> list[str]:
        """Return the chapters given by name, path or the start of a name; all, if none is."""
        if not wanted:
            return self.chapters
        selected: list[str] = []
        for text in wanted:
            name = Path(text).name.removesuffix(".ipynb")
            matches = [chapter for chapter in self.chapters if name and chapter.startswith(name)]
            if not matches:
                raise ValueError(
                    f"There is no chapter {text!r}. Choose from {', '.join(self.chapters)}."
                )
            selected += [name] if name in matches else matches
        return list(dict.fromkeys(selected))
