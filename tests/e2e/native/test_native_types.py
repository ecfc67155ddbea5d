"""The same values come out of every way of building a program."""

import math
import shutil
import subprocess

import pytest

from nsp_server.model.capture import Cut, WalkLimits
from tests.support.tools import need_program
from tests.targets.native.programs import Running, attached, gallery, leaves, museum, state_of, under

MUSEUM = {
    "floor": -3,
    "visitors": 2**64 - 1,
    "humidity": 0.25,
    "missing_reading": math.inf,
    "precise": -2.5,
    "lit": True,
    "phase": "FAILED",
    "odd_phase": 77,
    "flags": {"alarm": 1, "tilt": -7, "mode": "OPEN", "wide": 2**39},
    "motto": "café \ufffd",
    "initials": "AB",
    "history": "founded",
    "curator": "Ada",
    "absent": None,
    "greeting": "hé",
    "bytes": [1, 0, 255],
    "grid": [[1, 2, 3], [4, 5, 6]],
    "corners": [{"x": 1, "y": -1}, {"x": 2, "y": -2}],
    "entrance": {"x": 5, "y": 6},
    "rooms": {"name": "hall", "previous": None, "next": {"name": "attic", "next": None, "previous": "[circular]"}},
    "vault": {"coins": 99},
    "tag": {"number": 4096, "text": "0x1000"},
    "inner": 9,
    "opaque": "0x1234",
    "handler": "next_ticket",
    "scores": 10,
    "score_count": 3,
    "queue": {"items": [10, 20], "len": 2, "cap": 3},
    "self": "[circular]",
}
MUSEUM_CUTS = {Cut("museum.wild", "unreadable"), Cut("museum.scores", "unsupported")}
GALLERY = {
    "brief": "a\0b",
    "lengthy": "x" * 100,
    "wide": "hé",
    "view": "win",
    "nested": [[1], []],
    "pair": [7, 8],
    "part": [8],
    "folder": "/srv/art",
    "star": {"year": 1900, "Insured::year": 2020, "premium": 5, "medium": "Ink"},
    "none": None,
    "custom": {"x": 3, "y": 4},
    "shared": {"x": 1, "y": 2},
    "watcher": {"x": 1, "y": 2},
    "note": "kept",
    "no_note": None,
    "either": "text",
    "busy": True,
    "mixed": {"item0": 1, "item1": 2.5, "item2": "three"},
    "doors": "000101",
    "route": [4, 5],
    "delay": 250,
    "built": "1970-01-02T00:00:00+00:00",
    "both": {"left": 1, "right": 2, "code": 8},
    "reference": 3,
}
SHELVES = {
    "bits": [True, False, True],
    "by_name": {"a b": {"x": 1, "y": 1}, "c": {"x": 2, "y": 2}},
    "by_number": {"5": "five"},
    "by_point": [{"key": {"x": 1, "y": 2}, "value": 3}],
    "sorted": [1, 2, 3],
    "chain": ["first", "second"],
    "queue": list(range(70, 200)),
    "waiting": [4, 5],
    "repeated": [{"key": 1, "value": 2}, {"key": 1, "value": 3}],
}
# The test scripts install only GCC, which is a small fraction of clang's size.
CLANG = bool(shutil.which("clang"))
C_BUILDS = [
    *(("gcc", f"-g -O2 {flags}") for flags in ("", "-flto", "-no-pie", "-static", "-gz", "-gdwarf64")),
    *(("gcc", f"-gdwarf-{version}") for version in (2, 4)),
    *([("clang", "-g -O2"), ("clang", "-gdwarf-4")] if CLANG else []),
]
CPP_BUILDS = [
    ("g++", "-g"),
    ("g++", "-g -O2 -flto"),
    ("g++", "-gdwarf-4 -fdebug-types-section"),
    *([("clang++", "-g")] if CLANG else []),
]


async def check_museum(program):
    with Running(program) as app:
        state = await state_of(app.pid)
    assert under("museum", state.values) == leaves("museum", MUSEUM)
    assert set(state.cuts) == MUSEUM_CUTS
    others = {key: value for key, value in state.values.items() if not key.startswith(("museum.", "long_list"))}
    assert others == {
        "context_": 7,
        "museum_c.count": 1,
        "annex_c.count": 2,
        "next_ticket.issued": 10,
        "open_vault.vault.coins": 99,
        **leaves("main.scores", [10, 20, 30]),
    }
    assert under("long_list", state.values) == leaves("long_list", [0] * 299 + [42])


@pytest.mark.parametrize(("compiler", "flags"), C_BUILDS)
async def test_c_values(compiler, flags):
    await check_museum(museum(flags, compiler))


@pytest.mark.parametrize(("compiler", "flags"), CPP_BUILDS)
async def test_cpp_values_and_their_changes(compiler, flags):
    with Running(gallery(flags, compiler)) as app:
        async with attached(app.pid) as connection:
            state = await connection.capture(full=True)
            assert under("gallery", state.values) == leaves("gallery", GALLERY)
            assert under("shelves", state.values) == leaves("shelves", SHELVES)
            assert [state.values[key] for key in ("art.opened", "art.Registry.entries", "unnamed")] == [3, 4, 6]
            assert state.cuts == []

            app.tell("change")
            change = await connection.capture(full=False)
            values = {key: value for key, value in state.values.items() if key not in change.removed} | change.values
            assert values == (await state_of(app.pid)).values
            expected = {"shared": None, "watcher": None, "note": None, "either": 5, "nested": [[1], [9]]}
            assert under("gallery", values) == leaves("gallery", GALLERY | expected)
            expected = {"by_name": {"c": {"x": 10, "y": 2}}, "chain": ["second"]}
            assert under("shelves", values) == leaves("shelves", SHELVES | expected)

            for key in ("shelves.by_name.c", "shelves.queue[100]", "gallery.both.code", "gallery.star.medium", "art"):
                assert (await connection.read(key, WalkLimits(time_ms=60_000))).values == under(key, values) != {}
            assert (await connection.read("shelves.queue[130]", WalkLimits())).values == {}


@pytest.mark.parametrize("flags", ["-g -O2", "-g -O2 -Wl,--build-id=none"])
async def test_a_separate_debug_file_is_found_by_its_link(flags, tmp_path):
    (tmp_path / ".debug").mkdir()
    program, debug = shutil.copy(museum(flags), tmp_path), tmp_path / ".debug" / "museum.debug"
    subprocess.run(["objcopy", "--only-keep-debug", "--compress-debug-sections", program, debug], check=True)
    subprocess.run(["objcopy", "--strip-all", f"--add-gnu-debuglink={debug}", program], check=True)
    await check_museum(program)


async def test_debug_information_that_dwz_has_shared_between_programs(tmp_path):
    copies = [shutil.copy(gallery(), tmp_path / name) for name in ("one", "two")]
    subprocess.run([need_program("dwz"), "-m", tmp_path / "common.debug", *copies], check=True)
    with Running(copies[0]) as app:
        values = (await state_of(app.pid)).values
    assert under("gallery", values) == leaves("gallery", GALLERY)
    assert under("shelves", values) == leaves("shelves", SHELVES)
    assert values["art.Registry.entries"] == 4


async def test_a_length_from_the_signature_makes_a_pointer_a_list():
    with Running(museum()) as app:
        state = await state_of(app.pid, '[probe.lengths]\n"museum.scores" = "score_count"')
    assert under("museum.scores", state.values) == leaves("museum.scores", [10, 20, 30])


async def test_memory_that_closes_and_opens_again_costs_one_value_meanwhile():
    with Running(museum()) as app:
        async with attached(app.pid) as connection:
            await connection.capture(full=True)
            app.tell("guard")
            closed = await connection.capture(full=False)
            assert sorted(closed.removed) == ["museum.entrance.x", "museum.entrance.y"]
            assert Cut("museum.entrance", "unreadable") in closed.cuts
            app.tell("unguard")
            opened = await connection.capture(full=False)
            assert (opened.values["museum.entrance.y"], set(opened.cuts)) == (6, MUSEUM_CUTS)
