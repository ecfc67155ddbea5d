"""Finds the outside programs that `scripts/test` installs. A missing one skips the test, visibly."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
CACHE = Path(
    os.environ.get("NSP_TEST_CACHE") or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "nsp-tests")
)


def need_program(name):
    return shutil.which(name) or pytest.skip(f"{name} is not on PATH; run scripts/test")


def need_cached(*parts):
    path = CACHE.joinpath(*parts)
    return path if path.exists() else pytest.skip(f"{path} is missing; run scripts/test")
