"""Runs chapters with papermill, and caches their outputs for as long as they are valid."""

import contextlib
import hashlib
import importlib.metadata
import json
import logging
import math
import sys
import time
from collections.abc import Generator, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import papermill
from jupyter_client import BlockingKernelClient, KernelManager, LocalProvisioner
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_core.utils import ensure_event_loop
from nbformat import NotebookNode

from vrmlib._paths import PACKAGE, PROJECT
from vrmlib._signals import signals_deferred
from vrmlib.publish import _chapter, _processes
from vrmlib.publish._book import BuildError
from vrmlib.publish._results import write_json

_POLL_SECONDS = 0.1
# A kernel named python3 that the user has installed may belong to another interpreter.
_KERNEL_NAME = "vrmlib"
_KERNEL_SPEC = {
    "argv": [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"],
    "display_name": _KERNEL_NAME,
    "language": "python",
}

# papermill would print the failures that the build reports in its own words.
logging.getLogger("papermill").addHandler(logging.NullHandler())


@dataclass(frozen=True)
class Run:
    """A chapter with its outputs, and how long they took."""

    notebook: NotebookNode
    seconds: float


class _StartError(BuildError):
    """A chapter failed before its first cell."""


class _KernelManager(KernelManager):
    """Also closes its client, which papermill leaves open when it is given a manager."""

    _client: BlockingKernelClient | None = None

    @property
    def pid(self) -> int:
        assert isinstance(self.provisioner, LocalProvisioner)
        assert self.provisioner.pid is not None
        return self.provisioner.pid

    def client(self, **options: Any) -> BlockingKernelClient:
        self._client = super().client(**options)
        return self._client

    def close(self) -> None:
        if self._client is not None:
            self._client.stop_channels()
        if self.has_kernel:
            self.shutdown_kernel(now=True)


def code_digest(package: Path = PACKAGE, project: Path = PROJECT) -> str:
    """Hash all that a chapter can read: the library, its data and the installed versions."""
    digest = hashlib.sha256(sys.version.encode())
    for folder in (package, project / "benchmarks" / "results"):
        for path in sorted(folder.rglob("*")):
            parts = path.relative_to(folder).parts
            if path.is_file() and {"__pycache__", "_project", "publish"}.isdisjoint(parts):
                digest.update("/".join(parts).encode() + b"\0" + path.read_bytes() + b"\0")
    installed = {f"{d.name}=={d.version}" for d in importlib.metadata.distributions()}
    digest.update(" ".join(sorted(installed)).encode())
    return digest.hexdigest()


class Executor:
    """Runs chapters with fixed parameters. ``cache`` outlives the build; ``scratch`` does not.

    Each chapter gets a new kernel. papermill itself runs in threads of this process, because it
    only waits for the kernels, and importing it again for each chapter would take seconds.
    """

    timeout_seconds = 3600

    def __init__(self, cache: Path, scratch: Path, parameters: Mapping[str, Any]) -> None:
        self.cache = cache
        self.scratch = scratch
        self.parameters = dict(parameters)
        self.environment = _processes.child_environment(cache)
        self._digest = code_digest()
        self._kernel_pids: set[int] = set()

    def cached_run(self, chapter: str, source: NotebookNode) -> Run | None:
        """Return the last run if nothing that it depends on has changed. Prose may change."""
        try:
            cached = json.loads(self._cache_file(chapter).read_text(encoding="utf-8"))
        except (FileNotFoundError, ValueError):
            return None
        if cached["key"] != self._cache_key(source):
            return None
        notebook = _chapter.with_outputs(source, cached["outputs"], self.parameters)
        return Run(notebook, cached["seconds"])

    def execute(
        self, sources: Mapping[str, NotebookNode], jobs: int
    ) -> Generator[tuple[str, Run], None, None]:
        """Start the chapters in order, and yield each as it ends. Closing stops the rest."""
        if not sources:
            return
        write_json(self.scratch / "kernels" / _KERNEL_NAME / "kernel.json", _KERNEL_SPEC)
        self._build_font_cache()
        pool = ThreadPoolExecutor(jobs)
        pending = {}
        try:
            with signals_deferred():
                for chapter, source in sources.items():
                    pending[pool.submit(self._run, chapter, source)] = chapter
            while pending:
                # On Windows, Ctrl-C cannot interrupt a wait that has no timeout.
                done, _ = wait(pending, _POLL_SECONDS, FIRST_COMPLETED)
                for future in done:
                    yield pending.pop(future), future.result()
        finally:
            with signals_deferred():
                pool.shutdown(wait=False, cancel_futures=True)
                # A thread may still be about to start its kernel, so once is not enough.
                while not all(future.done() for future in pending):
                    for pid in self._kernel_pids.copy():
                        _processes.kill_tree(pid)
                    time.sleep(_POLL_SECONDS)
                pool.shutdown()

    def _build_font_cache(self) -> None:
        # If this is slow, matplotlib says so on stderr, which would fail a chapter's cell.
        command = [sys.executable, "-c", "import matplotlib.font_manager"]
        _processes.run_command(command, self.scratch, self.environment, self.timeout_seconds)

    def _run(self, chapter: str, source: NotebookNode) -> Run:
        start = time.monotonic()
        try:
            cells = self._run_papermill(chapter, source)
        except _StartError:
            # Another process can take a port between its choice and the kernel's start.
            cells = self._run_papermill(chapter, source)
        cached = {
            "key": self._cache_key(source),
            "seconds": time.monotonic() - start,
            "outputs": _chapter.checked_outputs(chapter, source, cells),
        }
        write_json(self._cache_file(chapter), cached)
        # Read back, so that a fresh run and a cached one give the same bytes.
        run = self.cached_run(chapter, source)
        assert run is not None
        return run

    def _run_papermill(self, chapter: str, source: NotebookNode) -> list[NotebookNode]:
        """Return the code cells with their outputs, up to the first that raised."""
        deadline = time.monotonic() + self.timeout_seconds
        started: list[NotebookNode] = []

        def note_start(cell: NotebookNode, cell_index: int) -> None:
            started.extend(_chapter.code_cells([cell]))

        def seconds_left(cell: NotebookNode) -> int:
            return max(1, math.ceil(deadline - time.monotonic()))

        with self._kernel(chapter) as kernel:
            try:
                papermill.execute_notebook(
                    source,
                    output_path=None,
                    parameters=self.parameters,
                    kernel_name=_KERNEL_NAME,
                    language="python",
                    progress_bar=False,
                    start_timeout=300,
                    execution_timeout=self.timeout_seconds,
                    # papermill hands these on to nbclient.
                    km=kernel,
                    iopub_timeout=300,
                    on_cell_start=note_start,
                    timeout_func=seconds_left,
                )
            except papermill.PapermillExecutionError:
                pass  # The error is among the cell's outputs, which the caller checks.
            except Exception as error:
                if not started:
                    log = self._log_file(chapter).read_text(encoding="utf-8", errors="replace")
                    raise _StartError(f"{chapter} did not start: {error}\n{log}".strip()) from error
                place = _chapter.describe_code_cell(chapter, source, len(started) - 1)
                if time.monotonic() >= deadline:
                    limit = self.timeout_seconds
                    raise BuildError(f"{place} was stopped after {limit} seconds.") from error
                raise BuildError(f"{place} did not finish: {error}") from error
        return started

    @contextlib.contextmanager
    def _kernel(self, chapter: str) -> Iterator[KernelManager]:
        """Start a kernel in an empty folder, and afterwards kill it and all that it started."""
        folder = self.scratch / "runs" / chapter
        folder.mkdir(parents=True, exist_ok=True)
        manager = _KernelManager(
            kernel_spec_manager=KernelSpecManager(kernel_dirs=[str(self.scratch / "kernels")]),
            kernel_name=_KERNEL_NAME,
            # papermill notices a dead kernel only through an asynchronous client.
            client_class="jupyter_client.AsyncKernelClient",
            connection_file=str(self.scratch / f"{chapter}.connection.json"),
        )
        # The callbacks run in reverse order.
        with contextlib.ExitStack() as cleanup:
            # Jupyter opens an event loop for each thread, and never closes it.
            cleanup.callback(ensure_event_loop().close)
            with self._log_file(chapter).open("wb") as log:
                manager.start_kernel(
                    extra_arguments=["--HistoryManager.enabled=False"],
                    cwd=str(folder),
                    env=self.environment,
                    stdout=log,
                    stderr=log,
                )
            cleanup.callback(manager.close)
            pid = manager.pid
            self._kernel_pids.add(pid)
            cleanup.callback(self._kernel_pids.remove, pid)
            cleanup.enter_context(_processes.group_killed_on_exit(pid))
            cleanup.callback(_processes.kill_tree, pid)
            yield manager

    def _log_file(self, chapter: str) -> Path:
        return self.scratch / f"{chapter}.log"

    def _cache_file(self, chapter: str) -> Path:
        setting = f"{self.parameters['profile']}-{self.parameters['seed']}"
        return self.cache / "runs" / setting / f"{chapter}.json"

    def _cache_key(self, source: NotebookNode) -> str:
        cells = _chapter.code_cells(source.cells)
        code = [(cell.source, _chapter.has_tag(cell, "parameters")) for cell in cells]
        inputs = json.dumps([self._digest, self.parameters, code])
        return hashlib.sha256(inputs.encode()).hexdigest()
