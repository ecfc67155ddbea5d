"""Traps of Python builds other than the one that runs these tests."""

import re

import pytest

from tests.support.tools import ROOT


@pytest.mark.parametrize(
    "trap",
    [
        # Before 3.11.5, Debian 12's included, a group with a possessive repeat matches wrongly. `(?>(?:…)*)` is sound.
        r"\)(?:[*+?]|\{[\d,]+\})\+",
        # conda's builds lack these, which system/linux/handles.py has in their place.
        r"\b(?:os|signal)\.(?:pidfd_|memfd_)",
    ],
)
def test_the_source_avoids(trap):
    sources = [*ROOT.glob("nsp_client/**/*.py"), *ROOT.glob("nsp_server/**/*.py")]
    assert [path for path in sources if "_pb2" not in path.name and re.search(trap, path.read_text())] == []
