"""The read plan, on plain bytes."""

import struct
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import structs

from nsp_server.model import keys
from nsp_server.model.capture import CIRCULAR, Cut, WalkLimits
from nsp_server.probes.native import declarations
from nsp_server.probes.native.paths import Path, Place
from nsp_server.probes.native.plan import Plan
from nsp_server.system import PAGE

BASE, WILD, SIZE = 0x10000, 0x900000, 64
TYPES = declarations.DeclaredTypes(
    declarations.parse(
        {
            "structs": {
                "Node": {
                    "size": SIZE,
                    "fields": {
                        "number": {"offset": 0, "type": "u64"},
                        "left": {"offset": 8, "type": "Node*"},
                        "right": {"offset": 16, "type": "Node*"},
                        "list": {"offset": 24, "type": "std::vector<u64>"},
                        "text": {"offset": 48, "type": "char*"},
                    },
                }
            }
        }
    )
)


class Bytes:
    def __init__(self):
        self.data = bytearray(16 * PAGE)
        self.reads = 0
        self.after_read = lambda: None

    def read_pages(self, numbers):
        starts = [number * PAGE - BASE for number in numbers]
        pages = [bytes(self.data[at : at + PAGE]) if 0 <= at < len(self.data) else None for at in starts]
        self.reads += bool(numbers)
        self.after_read()
        return pages

    def put(self, address, *words):
        struct.pack_into(f"<{len(words)}Q", self.data, address - BASE, *words)

    def word(self, address):
        return struct.unpack_from("<Q", self.data, address - BASE)[0]


def node(index):
    # They straddle pages.
    return BASE + 1360 * index


def plan_of(memory, roots=("a",), **limits):
    paths = {name: Path(Place(TYPES.shape("Node"), node(index))) for index, name in enumerate(roots)}
    return Plan(memory, WalkLimits(**{"time_ms": 60_000} | limits), paths)


def set_list(memory, index, start, length):
    memory.put(node(index) + 24, start, start + 8 * length, start + 8 * length)


def truth(memory, key):
    """The key's value, by following it one step at a time."""
    root, *steps = keys.split(key)
    at = node("ab".index(root))
    ancestors = [at]
    while steps[0] in ("left", "right"):
        at = memory.word(at + (8 if steps.pop(0) == "left" else 16))
        if not steps:
            return CIRCULAR if at in ancestors else None if at == 0 else "a pointer that was not followed"
        ancestors.append(at)
    if steps == ["number"]:
        return memory.word(at)
    if steps == ["text"]:
        start = memory.word(at + 48)
        return memory.data[start - BASE :].partition(b"\0")[0].decode() if start else None
    start, end = memory.word(at + 24), memory.word(at + 32)
    items = [memory.word(address) for address in range(start, end, 8)]
    return items[steps[1]] if steps[1:] else items


HEAP = BASE + 8 * PAGE
nodes = st.integers(0, 5)
changes = st.one_of(
    st.tuples(st.just("number"), nodes, st.integers(0, 3)),
    st.tuples(st.sampled_from(["left", "right"]), nodes, st.sampled_from([0, WILD, *map(node, range(6))])),
    st.tuples(st.just("list"), nodes, st.tuples(st.sampled_from([HEAP, HEAP + 8, WILD]), st.sampled_from([0, 2, 300]))),
    st.tuples(st.just("text"), nodes, st.sampled_from([0, WILD, HEAP, HEAP + 8])),
    st.tuples(st.just("heap"), st.integers(0, 2), st.sampled_from([0, 0x41, 0x4242])),
)


@settings(max_examples=200)
@given(st.lists(st.lists(changes, min_size=1, max_size=6), min_size=2, max_size=8), st.sampled_from([20, 400, 100_000]))
def test_the_differences_add_up_to_the_truth(rounds, limit):
    memory, values, cuts = Bytes(), {}, []
    plan = plan_of(memory, "ab", values=limit)
    for round_ in rounds:
        for kind, index, value in round_:
            if kind == "list":
                set_list(memory, index, *value)
            elif kind == "heap":
                memory.put(HEAP + 8 * index, value)
            else:
                memory.put(node(index) + {"number": 0, "left": 8, "right": 16, "text": 48}[kind], value)
        change = plan.capture(full=False)
        assert all(values.get(key, ...) != value for key, value in change.values.items())
        values = {key: value for key, value in values.items() if key not in change.removed} | change.values
        cuts = cuts if change.cuts is None else change.cuts
        assert values == {key: truth(memory, key) for key in values}
        assert len(values) <= limit
        # Whatever the state lacks, a cut owns up to.
        accounted = [*values, *(cut.path for cut in cuts)]
        for key in [key for key in values if key.endswith(".number")]:
            for name in ("left", "right", "list", "text"):
                assert any(keys.contains(key.replace("number", name), other) for other in accounted)
    memory.data[:] = bytes(len(memory.data))
    plan.capture(full=False)
    assert plan.capture(full=True).values == plan_of(memory, "ab", values=limit).capture(full=True).values


def test_an_unchanged_program_costs_one_read_and_yields_nothing():
    memory = Bytes()
    set_list(memory, 0, HEAP, 2000)
    plan = plan_of(memory)
    assert len(plan.capture(full=True).values) == 2004
    memory.reads = 0
    change = plan.capture(full=False)
    assert (memory.reads, change.values, change.removed, change.cuts) == (1, {}, [], None)


def test_a_large_shared_object_stays_at_its_home_and_moves_only_when_that_lets_go():
    memory = Bytes()
    set_list(memory, 2, HEAP, 300)
    memory.put(node(0) + 16, node(2))
    plan = plan_of(memory)
    plan.capture(full=True)
    memory.put(node(0) + 8, node(2))
    shared = plan.capture(full=False)
    assert (shared.removed, shared.cuts) == (["a.left"], [Cut("a.left", "shared", "map", 5)])
    memory.put(node(0) + 16, 0)
    moved = plan.capture(full=False)
    assert ("a.left.list[299]" in moved.values, moved.cuts) == (True, [])


def test_a_long_list_does_not_crowd_out_what_is_small_or_comes_later():
    memory = Bytes()
    set_list(memory, 0, HEAP, 3000)
    plan = plan_of(memory, "ab", values=1000)
    first = plan.capture(full=True)
    assert (first.values["b.number"], first.cuts) == (0, [Cut("a.list", "values", "list", 3000)])
    memory.put(node(1) + 8, node(3))
    assert "b.left.number" in plan.capture(full=False).values


def test_depth_and_string_length_are_cut_with_their_true_size():
    memory = Bytes()
    for index in range(5):
        memory.put(node(index) + 8, node(index + 1))
    memory.data[HEAP - BASE : HEAP - BASE + 5000] = b"x" * 5000
    memory.put(node(0) + 48, HEAP)
    state = plan_of(memory, depth=3, string_length=10).capture(full=True)
    assert state.values["a.text"] == "x" * 10
    assert {structs.replace(cut, revision=0) for cut in state.cuts} == {
        Cut("a.text", "string_length", "string", 5000),
        Cut("a.left.left.left", "depth", "map", 5),
    }


@pytest.mark.parametrize(
    "header", [(HEAP + 8, HEAP, HEAP), (HEAP, HEAP + 3, HEAP + 8), (HEAP, HEAP + 16, HEAP + 8), (HEAP, 2**63, 2**63)]
)
def test_a_torn_vector_is_one_unreadable_value(header):
    memory = Bytes()
    memory.put(node(0) + 24, *header)
    state = plan_of(memory).capture(full=True)
    assert (len(state.values), state.cuts) == (4, [Cut("a.list", "unreadable")])


@pytest.mark.parametrize("moves", [1, 1000])
def test_contents_that_were_freed_during_the_read_are_never_returned(moves):
    memory, places = Bytes(), iter(range(HEAP, HEAP + 8 * moves + 8, 8))

    def reallocate():
        if new := next(places, None):
            memory.put(memory.word(node(0) + 24) or new, 0xDEAD)
            memory.put(new, 7)
            set_list(memory, 0, new, 1)

    reallocate()
    memory.after_read = reallocate
    state = plan_of(memory).capture(full=True)
    expected = (7, []) if moves == 1 else (None, [Cut("a.list", "unreadable")])
    assert (state.values.get("a.list[0]"), state.cuts) == expected


def test_what_ran_out_of_time_is_read_by_later_captures(monkeypatch):
    memory, clock = Bytes(), iter(range(10**6))
    set_list(memory, 0, HEAP, 100)
    fake = SimpleNamespace(monotonic=lambda: next(clock) / 1000, thread_time=float)
    monkeypatch.setattr("nsp_server.probes.native.plan.time", fake)
    plan = plan_of(memory, time_ms=30)
    assert plan.capture(full=True).cuts == [Cut("a.list", "time", "list", 100)]
    states = [plan.capture(full=True) for _ in range(10)]
    assert (len(states[-1].values), states[-1].cuts) == (104, [])
