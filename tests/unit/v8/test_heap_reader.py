"""Snapshots, real and damaged."""

import random
import subprocess

import pytest

from nsp_server.probes.v8.heap.reader import Reader
from nsp_server.probes.v8.heap.search import search
from tests.support.tools import need_program
from tests.targets.v8.target import FOLDER


@pytest.fixture(scope="module")
def text(tmp_path_factory):
    path = tmp_path_factory.mktemp("heap") / "snapshot"
    program = "require(process.argv[1]); v8.writeHeapSnapshot(process.argv[2]); process.exit()"
    subprocess.run([need_program("node"), "-e", program, FOLDER / "hidden.js", path], check=True)
    return path.read_text()


def leads(text, sizes=(1 << 20,), limit=1 << 30):
    reader, at, dice = Reader(limit), 0, random.Random(1)
    while at < len(text):
        reader.feed(text[at : (at := at + dice.choice(sizes))])
    return search(reader, with_packages=False)


def test_the_result_does_not_depend_on_how_the_text_is_cut(text):
    whole = leads(text, [len(text)])
    assert sorted(name for _, name in whole.objects) == ["cellar", "survey"]
    assert leads(text, [1, 2, 7, 5000]) == whole


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: "",
        lambda text: "x" * 200_000,
        lambda text: text[: len(text) // 3],
        lambda text: text[:-100],
        lambda text: text.replace('"edge_count",', '"other",', 1),
        lambda text: text.replace('"nodes":[', '"nodes":[1,1,1,1,4000000000,0,0,', 1),
        lambda text: text.replace('"edges":[', '"edges":[x,', 1),
        lambda text: text[: text.index('"strings":')] + '"strings":[]}',
    ],
    ids=[
        "empty",
        "no JSON",
        "cut in the tables",
        "cut in the strings",
        "no column",
        "billions",
        "no number",
        "no names",
    ],
)
def test_a_damaged_snapshot_is_refused(text, damage):
    with pytest.raises(ValueError):
        leads(damage(text))


def test_a_snapshot_past_the_limit_is_refused(text):
    with pytest.raises(ValueError, match="far larger"):
        leads(text, limit=len(text) - 1)
