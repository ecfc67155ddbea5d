import pytest

from nsp_server.model.errors import Code, NspError
from nsp_server.probes.interface import Returned


async def test_reading_runs_none_of_the_apps_code(visit):
    page = await visit("""
        let runs = 0;
        class Till { get total() { return ++runs; } toString() { runs++; } toJSON() { runs++; } float = 5; }
        var shop = {
          till: new Till(), get endless() { for (;;); }, get broken() { throw new Error(); },
          get counted() { return runs++; }, list: Object.defineProperty([0], 0, {get: () => ++runs}),
        };
        Object.defineProperty(window, "lazy", {enumerable: true, get: () => ++runs});
    """)
    assert await page.capture() == {"runs": 0, "shop.till.float": 5, "shop.list[0]": None}


async def test_a_proxy_that_throws_or_never_returns_is_unreadable_and_the_rest_is_read(visit):
    script = """
        var shop = {
          name: "Corner",
          throwing: new Proxy({}, {ownKeys() { throw new Error(); }}),
          endless: new Proxy({}, {ownKeys() { for (;;); }}),
          revoked: (({proxy, revoke}) => (revoke(), proxy))(Proxy.revocable({}, {})),
          open: true,
        };
    """
    page = await visit(script, time_ms=500)
    assert page.state == {"shop.name": "Corner", "shop.open": True}
    assert page.cuts == {f"shop.{name}": ("unreadable", 0) for name in ("throwing", "endless", "revoked")}
    assert await page.run("shop.name") == "Corner"


async def test_a_large_map_leaves_room_for_what_follows_it(visit):
    script = """
        var sessions = new Map(Array.from({length: 230_000}, (_, i) => [`user-${i}`, {visits: i}]));
        var log = Array.from({length: 5000}, (_, i) => i), notes = [{text: "Milk"}];
    """
    page = await visit(script, values=2000)
    assert page.cuts == {"sessions": ("values", 230_000), "log": ("values", 5000)}
    assert (page.state['sessions["user-7"].visits'], page.state["notes[0].text"]) == (7, "Milk")


async def test_data_without_end_is_cut(visit):
    script = """
        const fractal = () => new Proxy({}, {
          ownKeys: () => ["left", "right"],
          getOwnPropertyDescriptor: () => ({value: fractal(), enumerable: true, configurable: true}),
        });
        var sparse = new Array(2 ** 32 - 1), tree = fractal();
    """
    page = await visit(script, values=2000)
    assert len(page.state) <= 2000
    assert page.cuts["sparse"] == ("values", 2**32 - 1)


async def test_replaced_built_ins_do_not_change_what_is_read(visit):
    page = await visit("""
        var shop = {items: [{sku: "A-1"}], tags: new Set(["new"]), echo(value) { return [value]; }};
        JSON.stringify = () => '"forged"';
        JSON.parse = Object.keys = Object.entries = Array.isArray = Reflect.apply = () => { throw new Error(); };
        Object.prototype.toJSON = Array.prototype.toJSON = () => "forged";
        window.Map = window.WeakMap = window.Promise = function Atlas() {};
    """)
    assert page.state == {"shop.items[0].sku": "A-1", "shop.tags[0]": "new"}
    assert await page.call("shop.echo", value={"size": 1}) == Returned([{"size": 1}])


async def test_a_page_whose_arrays_are_broken_gets_a_clear_error(visit):
    with pytest.raises(NspError, match="built-in"):
        await visit("var shop = {open: true}; Array.prototype[Symbol.iterator] = Array.prototype.map = null;")


async def test_a_reload_is_the_same_app(visit):
    page = await visit("var shop = {visits: 1}")
    await page.run("shop.extra = true; shop.visits = 2")
    await page.capture()
    await page.session.send("Page.reload")
    await page.until(lambda state: state == {"shop.visits": 1})
    assert page.lost_because is None


async def test_another_origin_is_another_app_and_nothing_runs_there(visit):
    page = await visit("var shop = {sold: 0, sell() { this.sold += 1; }}")
    await page.run("void (location.hostname = 'localhost')")
    with pytest.raises(NspError, match="another site"):
        await page.until(lambda _: False)
    with pytest.raises(NspError) as refusal:
        await page.call("shop.sell")
    assert refusal.value.code == Code.PROBE_DETACHED
    await page.loaded()
    assert await page.run("[shop.sold, Object.getOwnPropertyNames(window).filter((n) => n.startsWith('__'))]") == [
        0,
        [],
    ]


async def test_closing_leaves_nothing_behind(visit):
    page = await visit("""
        const listeners = new Set();
        var store = {getState: () => 1, subscribe: (fn) => (listeners.add(fn), () => listeners.delete(fn))};
    """)
    traces = "[listeners.size, Object.getOwnPropertyNames(window).filter((name) => name.startsWith('__')).length]"
    assert await page.run(traces) == [1, 1]
    await page.connection.close()
    assert await page.run(traces) == [0, 0]
