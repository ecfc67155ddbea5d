"""Go's and Rust's own types, with the current compilers and with older ones that lay them out differently."""

import json
from datetime import UTC, datetime

import pytest

from nsp_server.model.capture import Mark, WalkLimits
from nsp_server.model.errors import NspError
from tests.support.tools import need_cached
from tests.targets.native.build import build_go, build_rust
from tests.targets.native.programs import Running, attached, leaves, state_of, under
from tests.targets.native.servers import goreman

GO = {
    "current": lambda: build_go("ledger"),
    "buckets": lambda: build_go("ledger", "-buildmode=pie", version="1.22"),
}
RUST = {
    "current": lambda: build_rust("ledger.rs"),
    "optimised": lambda: build_rust("ledger.rs", "-O"),
    "older": lambda: build_rust("ledger.rs", version="1.81"),
}
# These pass through the growth of a small map, of a table and of a directory, and leave deleted slots behind.
STEPS = ["put 3", "put 9", "put 27", "put 53", "drop 40", "put 1700", "drop 1690", "put 20", "drop 1700"]


def items(*values):
    return {f"item{index}": value for index, value in enumerate(values)}


def reasons(capture):
    return {cut.path: cut.reason for cut in capture.cuts}


def marks(capture):
    return {key: group.mark for group in capture.marks for key in group.keys}


@pytest.mark.parametrize("build", GO)
async def test_a_go_programs_own_variables_are_its_state(build):
    with Running(GO[build]()) as app:
        state = await state_of(app.pid)
    age = datetime.now(UTC) - datetime.fromisoformat(state.values.pop("main.started"))
    assert 0 <= age.total_seconds() < 600
    cuts = {"main.logger": "machinery"} | {f"main.{name}": "unsupported" for name in ("jobs", "huge", "stream")}
    if shared := [state.values.pop(key) for key in under("main.shared", state.values)]:
        assert sorted(shared) == sorted([*range(40), *range(0, -40, -1)])
    else:
        assert build == "buckets"
        cuts["main.shared"] = "unsupported"
    tea = {"Base": {"ID": 0}, "Note": "tea", "Next": None}
    expected = {
        "title": "naïve\0ledger",
        "codes": [7, 8],
        "none": [],
        "noMap": {},
        "tree": [[], [[]]],
        "stack": {"Items": ["a"]},
        "last": {"Base": {"ID": 9}, "Note": "rent", "Next": tea},
        "values": [None, 12, "text", 2.5, {"X": 1, "Y": -2}, {"ID": 3}, [5], {"on": True}, {"To": {"ID": 4}}],
        "stringer": tea,
        "typedNil": None,
        "tenth": 0.1,
        "failure": {"s": "late"},
        "byPoint": [{"key": {"X": 1, "Y": 2}, "value": "here"}],
        "wide": {"1": [0] * 19 + [5]},
        "members": [4],
        "nested": {"a": {"b": ["c"]}},
        "opened": "2024-02-29T11:00:00.000005+00:00",
        "never": "0001-01-01T00:00:00+00:00",
        "isReady": True,
        "current": {"ID": 6},
        "setting": "dark",
        "queue": [1, "two"],
        "hook": None,
        "totals": {},
    }
    if "main.values[8]" in reasons(state):
        # Older linkers do not describe a type that only interfaces hold.
        del expected["values"][8]
        cuts["main.values[8]"] = "unsupported"
    assert state.values == leaves("main", expected) | {"ledger_store.Count": 1, "books_store.Count": 2}
    assert reasons(state) == cuts
    assert marks(state)["main.typedNil"].kind == "unread"
    kinds = [marks(state)[f"main.{name}"].kind for name in ("members", "wide", "nested", "byPoint")]
    assert kinds == ["set", "number_map", "map", "map"]


@pytest.mark.parametrize("build", RUST)
async def test_a_rust_programs_own_statics_are_its_state(build):
    with Running(RUST[build]()) as app:
        state = await state_of(app.pid)
    expected = {
        "texts": items("naïve", "b", "c", "d", "e", "/f", "é"),
        "lists": items([-1], [2, 3], [True], [4], ["x", "\0"], [{}, {}]),
        "ring": [1, 2, 3],
        "options": items(0, None, "", False, -3, None, 7),
        "twice": [None, {"Some": None}, {"Some": True}],
        "payments": ["Waived", {"Cash": 5}, {"Split": items(1, 2)}, {"Card": {"number": "42", "is_valid": True}}],
        "signed": [{"Low": 1}, {"High": 2}],
        "outcome": {"Ok": "Green"},
        "sparse": items(["Unset", {"Set": True}], {"Ok": 1}),
        "tree": [[]],
        "cells": items(1, [2], None, None, 4),
        "atomics": items(True, -5),
        "priced": items({"cents": 6}, {"cents": 7}),
        "by_id": {"8": "Red"},
        "by_colour": {"Green": {}},
        "by_pair": [{"key": items(0, 9), "value": "there"}, {"key": items(1, 2), "value": "here"}],
        "members": items([4], [-1, 2]),
        "opened": "1970-01-02T00:00:00.250000+00:00",
        "address": {"V4": {"ip": "127.0.0.1", "port": 80}},
    }
    assert state.values == leaves(
        "ledger", {"LEDGER": expected, "LATE": None, "TOTALS": None, "sorted": {"TOTALS": {}}}
    )
    assert reasons(state) == {"ledger.LEDGER.worker": "machinery", "ledger.LEDGER.chain": "unsupported"}
    assert marks(state)["ledger.TOTALS"] == Mark("unread")
    kinds = [marks(state)[f"ledger.LEDGER.{name}"].kind for name in ("members.item1", "by_id", "by_colour", "by_pair")]
    assert kinds == ["set", "number_map", "map", "map"]


@pytest.mark.parametrize(
    ("build", "keys"),
    [(GO[name], ["main.totals"]) for name in ("current", "buckets")]
    + [(RUST[name], ["ledger.TOTALS", "ledger.sorted.TOTALS"]) for name in ("current", "older")],
)
async def test_changes_to_a_map_add_up_to_what_the_app_prints(build, keys):
    with Running(build()) as app:
        async with attached(app.pid) as connection:
            values = (await connection.capture(full=True)).values
            for step in STEPS:
                printed, delta = json.loads(app.tell(step)), await connection.capture(full=False)
                removed = set(delta.removed)
                values = {key: value for key, value in (values | delta.values).items() if key not in removed}
                assert [under(key, values) for key in keys] == [leaves(key, printed) for key in keys], step
    assert values.get("ledger.LATE", "put") == "put"


async def test_common_crates_read_as_what_they_hold_and_their_own_statics_are_left_to_signatures():
    with Running(need_cached("pantry", "debug", "pantry")) as app:
        unset = await state_of(app.pid)
        app.tell("fill")
        state = await state_of(app.pid)
        bound = await state_of(app.pid, '[state]\n"level" = "log.MAX_LOG_LEVEL_FILTER"')
    assert unset.values == leaves("pantry", dict.fromkeys(["JARS", "SHELVES", "OWNER", "SEAL"]))
    assert marks(unset) == dict.fromkeys(["pantry.JARS", "pantry.SHELVES"], Mark("unread"))
    assert state.values == leaves("pantry", {"JARS": ["jam"], "SHELVES": 3, "OWNER": "Ada"})
    assert reasons(state) == {"pantry.SEAL": "unsupported"}
    assert bound.values["level"] == 2


async def test_goreman_agrees_with_its_procfile_and_with_the_system(serve):
    with goreman() as app:
        async with serve(app.pid).client() as client:
            session = await client.attach_by_pid(app.pid)
            assert {key.partition(".")[0] for key in session.state.objects} == {"main"}
            lines = "main.procs.map(p => `${p.name}: ${p.cmdline} ${p.port}`).join()"
            assert (await session.verify(f"{lines} === 'web: sleep 600 7100,worker: sleep 601 7200'", 30_000)).passed
            started = " || ".join(f"main.procs[1].cmd.Process.Pid === {child.pid}" for child in app.children())
            assert (await session.verify(started, 30_000)).passed


async def test_machinery_is_read_when_it_is_asked_for():
    with Running(GO["current"]()) as app:
        async with attached(app.pid) as connection:
            logger = await connection.read("main.logger", WalkLimits(time_ms=60_000))
    assert (logger.values["main.logger.prefix"], reasons(logger)["main.logger.out"]) == ("ledger: ", "machinery")


@pytest.mark.parametrize(
    ("build", "known", "unknown", "read", "cut"),
    [
        (GO["buckets"], b"go1.22", b"go1.99", "main.title", ["main.totals", "main.failure", "main.opened"]),
        (
            RUST["older"],
            b"version 1.81",
            b"version 2.81",
            "ledger.LEDGER.ring[0]",
            ["ledger.LATE", "ledger.LEDGER.by_id"],
        ),
    ],
)
async def test_what_dwarf_does_not_describe_is_cut_for_an_unknown_compiler(tmp_path, build, known, unknown, read, cut):
    program = tmp_path / "ledger"
    program.write_bytes(build().read_bytes().replace(known, unknown))
    program.chmod(0o700)
    with Running(program) as app:
        state = await state_of(app.pid)
    assert read in state.values
    assert {reasons(state)[key] for key in cut} == {"unreadable"}


async def test_a_go_program_with_no_debug_information_is_refused_with_gos_own_remedy():
    with Running(build_go("ledger", "-ldflags=-w")) as app, pytest.raises(NspError, match="go build"):
        await state_of(app.pid)
