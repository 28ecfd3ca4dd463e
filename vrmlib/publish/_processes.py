"""Starts the build's child processes, and leaves none behind when the build stops."""

import contextlib
import os
import re
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import psutil

from vrmlib._signals import signals_deferred

# Sums depend on the number of threads, and chapters already run side by side.
_THREAD_VARIABLES = (
    "MKL_NUM_THREADS",
    "NUMBA_NUM_THREADS",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)


def child_environment(cache: Path) -> dict[str, str]:
    """Return variables that keep a process to one thread, this Python's modules and ``cache``."""
    inherited = {name: value for name, value in os.environ.items() if name != "MATPLOTLIBRC"}
    return {
        **inherited,
        **dict.fromkeys(_THREAD_VARIABLES, "1"),
        "IPYTHONDIR": str(cache / "ipython"),
        # With any other backend, plt.show() silently drops its figure.
        "MPLBACKEND": "module://matplotlib_inline.backend_inline",
        "MPLCONFIGDIR": str(cache / "matplotlib"),
        "NUMBA_CACHE_DIR": str(cache / "numba"),
        "PYDEVD_DISABLE_FILE_VALIDATION": "1",  # or ipykernel's debugger warns when imported
        "PYTHONHASHSEED": "0",
        "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)),
        "PYTHONSAFEPATH": "1",
        "PYTHONUTF8": "1",
        "VRMLIB_VECTOR_FIGURES": "1",
    }


def run_command(
    command: Sequence[str], folder: Path, environment: Mapping[str, str], timeout: float
) -> tuple[int, str]:
    """Return a command's exit status and all that it printed, or raise ``TimeoutExpired``."""
    with subprocess.Popen(
        command,
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    ) as process:
        try:
            output, _ = process.communicate(timeout=timeout)
        except BaseException:
            with signals_deferred():
                if process.poll() is None:
                    kill_tree(process.pid)
                process.wait()
            raise
    return process.returncode, strip_colour(output)


def strip_colour(text: str) -> str:
    """Remove a terminal's colour codes."""
    return re.sub(r"\x1b\[[0-9;]*m", "", text)


def kill_tree(pid: int) -> None:
    """Kill a process and all its descendants."""
    try:
        root = psutil.Process(pid)
        tree = [root, *root.children(recursive=True)]
    except psutil.NoSuchProcess:
        return
    for process in tree:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()


@contextlib.contextmanager
def group_killed_on_exit(leader: int) -> Iterator[None]:
    """Kill a process group when the block ends, or when this process is killed.

    This reaches the workers of a kernel that has died, which `kill_tree` cannot find.
    """
    if sys.platform == "win32":
        yield
        return
    # The shell waits for its pipe to close, which happens even after SIGKILL.
    watchdog = ["/bin/sh", "-c", f"read line; kill -s KILL -- -{leader}"]
    with subprocess.Popen(
        watchdog, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL, start_new_session=True
    ):
        yield
