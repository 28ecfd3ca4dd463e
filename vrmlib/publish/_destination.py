"""The output folder: one build at a time, and no harm to files that no build wrote."""

import contextlib
import json
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from filelock import FileLock, Timeout

from vrmlib._signals import signals_deferred
from vrmlib.publish._results import write_json

SITE = "html"
PDF = "vrmlib-book.pdf"


class Destination:
    """The folder given by ``--out``. All working files stay in its subfolder ``.vrmlib``."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.expanduser().resolve()
        self.cache = self.folder / ".vrmlib"
        self._manifest = self.cache / "written.json"

    @contextlib.contextmanager
    def locked(self, report: Callable[[str], None]) -> Iterator[Path]:
        """Wait for any other build, then yield an empty scratch folder."""
        if self.folder.exists() and not self.folder.is_dir():
            raise ValueError(f"{self.folder} is a file. Give --out a folder.")
        self.cache.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.cache / "lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            report(f"Waiting for another build in {self.folder}")
            lock.acquire()
        scratch = self.cache / "scratch"
        try:
            shutil.rmtree(scratch, ignore_errors=True)
            scratch.mkdir()
            yield scratch
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
            lock.release()

    def check_free(self, names: Iterable[str]) -> None:
        """Raise if writing these files would replace one that no build wrote."""
        for name in sorted(set(names) - self._written()):
            path = self.folder / name
            blockers = [p for p in path.parents if os.path.lexists(p) and not p.is_dir()]
            if os.path.lexists(path):
                blockers.append(path)
            if blockers:
                raise ValueError(
                    f"{blockers[0]} was not written by vrmlib and would be replaced. "
                    "Move it, or choose another folder with --out."
                )

    def install(self, finished: Path) -> None:
        """Move a finished build into place, and remove the last one's leftover pages."""
        new = {p.relative_to(finished).as_posix() for p in finished.rglob("*") if p.is_file()}
        self.check_free(new)
        old = self._written()
        leftover = {name for name in old - new if name.startswith(f"{SITE}/")}
        with signals_deferred():
            # Listed first, so that the next build may replace them if this one is killed.
            write_json(self._manifest, sorted(old | new))
            for name in new:
                (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.move(finished / name, self.folder / name)
            for name in leftover:
                (self.folder / name).unlink(missing_ok=True)
            write_json(self._manifest, sorted((old | new) - leftover))

    def _written(self) -> set[str]:
        if not self._manifest.exists():
            return set()
        return set(json.loads(self._manifest.read_text(encoding="utf-8")))
