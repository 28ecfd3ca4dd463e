"""The table that leads from the modules named in stored pickles to today's."""

import pickle
import pkgutil
import subprocess
import sys
from pathlib import Path

import pytest

import vrmlib
from vrmlib._old_paths import MOVED


@pytest.mark.parametrize("old", MOVED)
def test_old_path_hides_no_module(old):
    package, _, name = old.rpartition(".")
    folder = Path(vrmlib.__file__).parent.joinpath(*package.split(".")[1:])
    assert name not in [module.name for module in pkgutil.iter_modules([str(folder)])]


def test_old_path_opens_before_vrmlib_is_imported():
    reference = b"cvrmlib.certification._prior\nFeatureMap\n."
    script = f"import pickle; print(pickle.loads({reference!r}).__module__)"
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert printed.strip() == pickle.loads(reference).__module__ != "vrmlib.certification._prior"
