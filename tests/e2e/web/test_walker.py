import json
from pathlib import Path

import pytest

from nsp_server.model import keys
from nsp_server.model.capture import Capture, WalkLimits
from nsp_server.model.values import same

GRAPHS = Path(__file__).with_name("graphs.js").read_text()


def expected_value(kind, text):
    if kind == "number":
        number = float(text)
        return int(number) if number.is_integer() and abs(number) < 2**53 else number
    return text if kind == "string" else json.loads(text)


@pytest.mark.parametrize("first_seed", [1, 1001])
async def test_a_snapshot_plus_its_deltas_is_the_state_and_each_key_names_its_value(visit, first_seed):
    page = await visit(GRAPHS + "globalThis.model = {};")
    compared = 0
    for seed in range(first_seed, first_seed + 12):
        await page.run(f"void (globalThis[Symbol.for('step')] = globalThis[Symbol.for('graphs')]({seed * 7919}))")
        for step in range(40):
            leaves = await page.run(f"globalThis[Symbol.for('step')]({1 + step % 7})")
            expected = {keys.join(path): expected_value(kind, text) for path, kind, text in leaves}
            state = await page.capture()
            assert {reason for reason, _ in page.cuts.values()} <= {"shared"}
            uncut = {key for key in expected if not any(keys.contains(cut, key) for cut in page.cuts)}
            assert set(state) == uncut, (seed, step)
            assert [key for key in state if not same(state[key], expected[key])] == [], (seed, step)
            compared += len(state)
    assert compared > 2000


async def test_a_recheck_captures_exactly_when_its_keys_have_changed(visit):
    page = await visit(GRAPHS + "globalThis.model = {};")
    await page.run("void (globalThis[Symbol.for('step')] = globalThis[Symbol.for('graphs')](4242))")
    spared = 0
    for step in range(300):
        old = dict(await page.capture())
        assert await page.connection.recheck(["model", *old], are_prefixes=False) == {}
        key = [*old, "model.id"][step % (len(old) + 1)]
        await page.run("void globalThis[Symbol.for('step')](2)")
        newer = await page.connection.recheck([key], are_prefixes=False)
        if isinstance(newer, Capture):
            page.absorb(newer)
        else:
            spared += 1
            assert same((await page.capture()).get(key), (old | newer).get(key)) or page.cuts, (step, key)
    assert 100 < spared < 300


async def test_only_differences_are_sent(visit):
    page = await visit("var shop = {rows: Array.from({length: 1000}, (_, id) => ({id, stock: 1}))}")
    await page.run("shop.rows[7].stock = 2; void shop.rows.pop()")
    await page.capture()
    assert page.last.values == {"shop.rows[7].stock": 2}
    assert sorted(page.last.removed) == ["shop.rows[999].id", "shop.rows[999].stock"]
    await page.capture()
    assert (page.last.values, page.last.removed, page.last.cuts, page.last.actions) == ({}, [], None, None)


async def test_values_of_every_kind(visit):
    page = await visit(r"""
        let top_level = 1;
        const context = {
          lone: "a\ud800b", pairs: new Map([[{id: 1}, "one"]]), bytes: new Uint8Array([7]), never: new Date(NaN),
          holes: [, () => {}], pattern: /a+/g, error: new RangeError("far"), element: document.body,
          huge: 2n ** 70n, promise: Promise.resolve(), address: new URL("http://localhost/a"),
        };
    """)
    assert page.state == {
        "top_level": 1,
        "context_.lone": "a\ufffdb",
        "context_.pairs[0].key.id": 1,
        "context_.pairs[0].value": "one",
        "context_.bytes[0]": 7,
        "context_.never": None,
        "context_.holes[0]": None,
        "context_.holes[1]": None,
        "context_.pattern": "/a+/g",
        "context_.error.name": "RangeError",
        "context_.error.message": "far",
        "context_.huge": str(2**70),
        "context_.address": "http://localhost/a",
    }
    await page.run("top_level = 2")
    assert (await page.capture())["top_level"] == 2


async def test_a_large_shared_object_stays_at_its_first_key(visit):
    page = await visit("var shop = {chosen: null, rows: Array.from({length: 300}, (_, n) => n)}")
    await page.run("void (shop.chosen = shop.rows)")
    assert (await page.capture())["shop.rows[299]"] == 299
    assert page.cuts == {"shop.chosen": ("shared", 300)}
    assert (await page.connection.read("shop.chosen", WalkLimits())).values["shop.chosen[299]"] == 299
    await page.run("shop.rows = null")
    assert (await page.capture())["shop.chosen[299]"] == 299


async def test_a_dense_graph_costs_no_more_than_its_edges(visit):
    page = await visit("""
        var towns = Array.from({length: 40}, (_, id) => ({id}));
        towns.forEach((town) => (town.roads = towns.slice(0, 12)));
    """)
    assert len(page.state) + len(page.cuts) < 40 * 12 * 15
    assert {reason for reason, _ in page.cuts.values()} <= {"shared", "depth"}


async def test_each_limit_cuts_with_the_true_size_and_a_read_goes_past_it(visit):
    script = """var shop = {
      note: "n".repeat(500), deep: {one: {two: {three: {four: 4}}}},
      stock: new Map(Array.from({length: 50000}, (_, n) => [{id: n}, n])), last: "still here",
    }"""
    page = await visit(script, values=200, depth=4, string_length=100)
    assert len(page.state) + len(page.cuts) <= 200
    assert page.state["shop.last"] == "still here"
    assert page.cuts["shop.note"] == ("string_length", 500)
    assert page.cuts["shop.deep.one.two.three"] == ("depth", 1)
    assert page.cuts["shop.stock"] == ("values", 50000)
    for key, value in (
        ("shop.note", "n" * 500),
        ("shop.deep.one.two.three.four", 4),
        ("shop.stock[49999].value", 49999),
    ):
        assert (await page.connection.read(key, WalkLimits())).values == {key: value}
    assert not (await page.connection.read("shop.nothing.here", WalkLimits())).values
