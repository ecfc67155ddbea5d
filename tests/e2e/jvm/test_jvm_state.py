"""What the probe finds with no configuration."""

import asyncio
import math

import pytest

from nsp_server.model import keys
from nsp_server.model.capture import WalkLimits
from tests.targets.jvm import jdks
from tests.targets.jvm.program import PATIENT, attached, shop

CACHE = 'mbeans["acme:type=Cache"]'


@pytest.fixture(scope="module", params=[17, "newest"])
def app(request):
    with shop(version=request.param) as running:
        yield running


@pytest.fixture
async def mirror(app):
    async with attached(app.pid) as opened:
        yield opened


async def eventually(mirror, condition):
    async with asyncio.timeout(60):
        while not condition(await mirror.capture()):
            await asyncio.sleep(0.1)


async def test_the_jdks_types_read_as_values(mirror):
    found = mirror.under("Main.specimens.")
    assert math.isnan(found.pop("nan"))
    assert type(found["whole"]) is float
    assert {key: value for key, value in found.items() if not key.startswith("blob")} == {
        "tiny": -1,
        "letter": "é",
        "tenth": 0.1,
        "whole": 3.0,
        "least": -(2**63),
        "awkward": 'a"\\\n\0😀\ufffd',
        "chars": "hi",
        "grid[0][0]": 1,
        "grid[0][1]": 2,
        "grid[1]": [],
        "colour": "RED",
        "point.x": 1,
        "point.y": 2,
        "price": 19.99,
        "exact": "0.12345678901234567890123",
        "huge": str(2**70),
        "instant": "2024-05-06T07:08:09Z",
        "zoned": "2024-05-06T09:08:09+02:00",
        "day": "2024-05-06",
        "duration": "PT1M30S",
        "date": "2024-05-06T07:08:09Z",
        "uuid": "00000000-0000-0001-0000-000000000002",
        "path": "/var/shop",
        "builder": "sn☃w",
        "buffer": "buffered",
        "present": "here",
        "absent": None,
        "counter": 5,
        "flag": True,
        "reference.x": 3,
        "reference.y": 4,
        "longs[0]": 8,
        "adder": 3,
        "fixed[0]": "a",
        "guarded[0]": "g",
        "vector[0]": "v",
        "table.t": 1,
        "properties.mode": "fast",
        "colours[0]": "GREEN",
        "queue[0]": 1,
        "queue[1]": 2,
        "keys[0]": "k",
        'named["a\\"b"]': 1,
        'named["font.size"]': 12,
        "named.plain": 2,
        'numbered["7"]': "seven",
        "byColour.RED": 1,
        "byPoint[0].key.x": 5,
        "byPoint[0].key.y": 6,
        "byPoint[0].value": "there",
        "clashing[0].key": 1,
        "clashing[0].value": "number",
        "clashing[1].key": "1",
        "clashing[1].value": "text",
        "empty": {},
        "lazy.loads": 0,
        "counting.c": 1,
        "nosy.id": 1,
        "mixed[0]": "[java.lang.Thread]",
        "mixed[1]": "[lambda]",
        "mixed[2]": 1,
    }
    assert all(keys.is_valid(key) for key in mirror.values)


async def test_the_roots_are_the_apps_own_classes_and_its_live_objects(app):
    app.tell("haunt")
    async with attached(app.pid) as mirror:
        roots = {keys.split(key)[0] for key in mirror.values}
        # Held by a library's static, a thread pool, a stack frame and the MBean server. No ghost, and no Container.
        assert roots == {"Main", "Till", "Cache", "mbeans", "billing", "job", "visitor", "coupons", "loaders", "cache"}
        assert (mirror.values["billing.invoices"], mirror.values["visitor.name"]) == (4, "Ada")


async def test_a_collection_that_only_a_frame_holds_stays_live(app, mirror):
    app.tell("coupon autumn")
    await mirror.capture()
    assert mirror.under("coupons") == {".spring.percent": 10, ".autumn.percent": 10}


async def test_reading_runs_none_of_the_apps_code(app, mirror):
    await mirror.connection.read("Main.specimens", PATIENT)
    assert app.tell("disturbances") == "[]"


async def test_a_long_byte_array_is_cut_and_can_be_read_by_key(mirror):
    assert mirror.cuts["Main.specimens.blob"].size == 1000
    assert len((await mirror.connection.read("Main.specimens.blob", PATIENT)).values) == 1000


async def test_mbeans_are_state(mirror):
    assert mirror.under(CACHE) == {".Capacity": 10, ".Hits.cart": 1, ".Hits.home": 3}
    memory = 'mbeans["java.lang:type=Memory"]'
    assert mirror.cuts[memory].reason == "machinery"
    assert (await mirror.connection.read(memory, PATIENT)).values[f"{memory}.HeapMemoryUsage.used"] > 0


async def test_collections_that_the_app_is_changing_stay_dense_and_readable(app, mirror):
    app.tell("churn on")
    try:
        for _ in range(25):
            await mirror.capture()
            for name in ("busyList", "busyLinks"):
                items = mirror.under(f"Main.{name}[")
                assert set(items) == {f"{index}]" for index in range(len(items))}
            assert not [cut for cut in mirror.cuts.values() if cut.reason == "unreadable"]
            assert "Main.busyList" not in mirror.cuts
    finally:
        app.tell("churn off")
    await eventually(mirror, lambda _: len(mirror.under("Main.busyTree[")) == 200)


async def test_locks_that_the_app_holds_do_not_stop_a_capture(app, mirror):
    app.tell("lock")
    await eventually(mirror, lambda values: values["Main.specimens.counter"] == 6)
    assert {"guarded[0]", "vector[0]", "table.t", "buffer"} <= set(mirror.under("Main.specimens."))


async def test_an_mbean_that_hangs_is_cut_and_the_rest_goes_on(app):
    async with attached(app.pid, limits=WalkLimits(time_ms=2000)) as mirror:
        app.tell("jam on")
        try:
            await mirror.capture()
            await mirror.capture()
        finally:
            app.tell("jam off")
        assert mirror.cuts[CACHE].reason == "time"
        assert mirror.values["Main.till.label"] == "front"
        assert (await mirror.connection.read(CACHE, PATIENT)).values[f"{CACHE}.Capacity"] == 10


async def test_an_object_keeps_its_home_when_others_point_at_it(app, mirror):
    assert mirror.values["Main.graph.parts[0].owner"] == "[circular]"
    app.tell("graph small")
    await mirror.capture()
    assert mirror.under("Main.graph.first") == {".owner": "[circular]", ".next": None, ".numbers[0]": 0}

    app.tell("graph large")
    await mirror.capture()
    assert not mirror.under("Main.graph.first")
    assert mirror.cuts["Main.graph.first"].reason == "shared"
    assert len(mirror.under("Main.graph.parts[1].numbers")) == 300
    fetched = (await mirror.connection.read("Main.graph.first", PATIENT)).values
    assert (len(fetched), fetched["Main.graph.first.owner"]) == (302, "[circular]")

    app.tell("graph orphan")
    await mirror.capture()
    assert len(mirror.under("Main.graph.first.numbers")) == 300
    app.tell("graph text")
    await mirror.capture()
    assert mirror.under("Main.graph.") == {"first": "text", "parts": [], "chain": None}


async def test_a_long_chain_is_cut_at_the_depth_limit(app, mirror):
    app.tell("graph chain")
    await mirror.capture()
    assert mirror.cuts["Main.graph.chain" + ".next" * (PATIENT.depth - 2)].reason == "depth"


async def test_a_class_appears_once_the_app_has_initialised_it(app, mirror):
    assert "Dormant.value" not in mirror.values
    app.tell("wake")
    assert (await mirror.capture())["Dormant.value"] == 7


async def test_a_found_object_gives_way_to_the_one_that_replaces_it(app, mirror):
    app.tell("visitor Grace")
    app.tell("collect")
    await eventually(mirror, lambda values: values.get("visitor.name") == "Grace")


async def test_each_class_loader_has_its_own_copy_and_a_dead_one_has_none(app, mirror):
    plugin = jdks.compiled("plugin")
    app.tell(f"load {plugin} 1")
    await mirror.capture()
    app.tell(f"load {plugin} 2")
    await mirror.capture()
    assert mirror.under("Counter") == {".hits": 1, "_2.hits": 2}
    assert await mirror.call("Counter_2.hit") == 3

    app.tell("unload")
    app.tell(f"load {plugin} 9")
    await mirror.capture()
    assert mirror.under("Counter") == {".hits": 9}

    # The agent must not be what keeps a class loaded.
    app.tell("unload")
    await eventually(mirror, lambda _: app.tell("collect") and not mirror.under("Counter"))
