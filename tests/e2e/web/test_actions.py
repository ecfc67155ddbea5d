import shutil

import pytest

from nsp_server.model.actions import Reversibility
from nsp_server.model.errors import NspError
from nsp_server.probes.interface import Call, Guard, Returned, Stale, Threw
from tests.support.tools import need_cached

SHOP = """
var shop = {
  items: [{sku: "A-1"}, {sku: "B-2"}],
  lookups: 0,
  order(sku, amount = 1, {gift} = {}) { return [sku, amount, gift]; },
  async later(text) { await new Promise((resolve) => setTimeout(resolve, 5)); return {text, at: new Date(0)}; },
  reject: () => Promise.reject(new RangeError("sold out")),
  drop(item) { this.items.splice(this.items.indexOf(item), 1); },
  kindOf: (value) => typeof value,
  countItems() { return this.items.length; },
  getTicket() { return ++this.lookups; },
  findItem(sku) { if (sku === "B-2") this.lookups += 1; return this.items.find((item) => item.sku === sku); },
};
"""

SIGNATURE = """
name = "Corner shop"
discover = false
[match]
runtime = "v8"
has = ["shop.items"]
[state]
"stock.skus" = "shop.items.map((item) => item.sku)"
"stock.till" = "till.float"
"stock.absent" = "shop.cellar.wine"
[probe.find]
till = ["float", "openDrawer"]
[actions.count]
call = "shop.countItems"
[actions.add]
call = "(sku) => shop.items.push({sku})"
parameters = [{ name = "sku", type = "string" }]
[actions.missing]
call = "shop.nothing"
"""


async def test_parameters_come_from_the_source(visit):
    page = await visit(SHOP)
    described = [(p.name, p.type_name, p.required) for p in page.actions["shop.order"].parameters]
    assert described == [("sku", "string", True), ("amount", "number", False), ("arg3", "object", False)]
    assert await page.call("shop.order", sku="A-1", arg3={"gift": True}) == Returned(["A-1", 1, True])


async def test_promises_are_awaited(visit):
    page = await visit(SHOP)
    assert await page.call("shop.later", text="hi") == Returned({"text": "hi", "at": "1970-01-01T00:00:00.000Z"})
    assert await page.call("shop.reject") == Threw("RangeError: sold out")


async def test_an_argument_can_be_the_apps_own_object_or_a_bigint(visit):
    page = await visit(SHOP)
    await page.call("shop.drop", item={"$key": "shop.items[0]"})
    assert await page.run("shop.items") == [{"sku": "B-2"}]
    with pytest.raises(NspError, match="must name a list or a map"):
        await page.call("shop.drop", item={"$key": "shop.items[0].sku"})
    assert await page.call("shop.kindOf", value=2**60) == Returned("bigint")


async def test_a_read_is_proved_and_can_never_write(visit):
    page = await visit(SHOP)
    reads = {name for name, action in page.actions.items() if action.reversibility == Reversibility.READ}
    assert {"shop.countItems", "shop.findItem"} <= reads
    assert not reads & {"shop.getTicket", "shop.drop", "shop.later"}
    assert await page.call("shop.findItem", sku="A-1") == Returned({"sku": "A-1"})

    with pytest.raises(NspError, match="no longer offered as a read"):
        await page.call("shop.findItem", sku="B-2")
    assert (await page.capture())["shop.lookups"] == 0
    assert page.actions["shop.findItem"].reversibility == Reversibility.IRREVERSIBLE_WRITE
    assert await page.call("shop.findItem", sku="B-2") == Returned({"sku": "B-2"})


async def test_a_signature_works_under_a_strict_content_security_policy(visit):
    policy = "default-src 'none'; script-src 'self'; require-trusted-types-for 'script'"
    page = await visit(
        SHOP + "((till) => setInterval(() => till, 1000))({float: 50, openDrawer() {}});",
        html=f'<meta http-equiv="Content-Security-Policy" content="{policy}">',
        signature=SIGNATURE,
    )
    assert page.connection.signature.name == "Corner shop"
    assert page.state == {"stock.skus[0]": "A-1", "stock.skus[1]": "B-2", "stock.till": 50}
    assert (page.last.unresolved, page.actions) == (["stock.absent"], {})
    assert await page.call("add", sku="'); throw 1; //") == Returned(3)
    assert await page.call("count") == Returned(3)
    with pytest.raises(NspError, match="no function"):
        await page.call("missing")


async def test_a_signature_comes_into_force_once_the_app_has_loaded(visit):
    page = await visit("var loading = true", signature=SIGNATURE)
    assert page.connection.signature is None
    await page.run(SHOP)
    await page.until(lambda state: "stock.skus[0]" in state)
    assert page.last.full
    assert "loading" not in page.state


async def test_a_rows_own_callback_takes_the_rows_key(visit, pages):
    shutil.copy(need_cached("frameworks", "node_modules", "preact", "dist", "preact.mjs"), pages.folder / "preact.js")
    page = await visit("""
        import("./preact.js").then(({Component, h, render}) => {
          const Row = ({name}) => h("p", null, name);
          class Guests extends Component {
            state = {names: ["Ada", "Bo", "Cy"]};
            render(_, {names}) {
              const remover = (name) => () => this.setState({names: names.filter((other) => other !== name)});
              return names.map((name) => h(Row, {key: name, name, onRemove: remover(name)}));
            }
          }
          render(h(Guests), document.body);
        });
    """)
    await page.until(lambda _: "app.onRemove" in page.actions)
    await page.call("app.onRemove", key="Bo")
    await page.until(lambda state: state == {"guests.names[0]": "Ada", "guests.names[1]": "Cy"})
    with pytest.raises(NspError, match="no function"):
        await page.call("app.onRemove", key="Nobody")


async def test_a_parameter_that_is_only_compared_is_required(visit):
    page = await visit("""
        var plants = [];
        function water(id, amount, note) { plants.find((p) => p.id === id).water += amount; if (note) plants.length; }
    """)
    assert [parameter.required for parameter in page.actions["water"].parameters] == [True, True, False]


async def test_a_call_is_one_exchange_with_user_activation(visit):
    page = await visit("""
        class Till {
          #sales = [];
          #total = 0;
          sell(pence) {
            [this.#sales, this.#total] = [[...this.#sales, pence], this.#total + pence];
            return navigator.userActivation.isActive;
          }
        }
        var till = new Till(), shop = {open: false};
    """)
    # The walk after a call is left out when a new look for the model is due.
    for sale in range(50):
        await page.capture()
        await page.run(f"shop.open = {sale}")
        exchange = await page.connection.invoke(Call("till.sell", {"pence": 5}, 30_000))
        assert (exchange.before.values, exchange.answer) == ({"shop.open": sale}, Returned(True))
        if exchange.after:
            break
    assert exchange.after.values == {f"till.sales[{sale}]": 5, "till.total": 5 * (sale + 1)}

    await page.run("shop.open = false")
    guarded = await page.connection.invoke(Call("till.sell", {"pence": 5}, 30_000, guard=Guard(("shop.open",))))
    assert (guarded.before.values, guarded.answer) == ({"shop.open": False}, Stale())
    assert (await page.connection.capture(full=False)).values == {}


async def test_a_call_may_outlast_the_limit_of_a_walk(visit):
    script = "var shop = {open: true, grind() { const end = Date.now() + 900; while (Date.now() < end); return 1; }}"
    assert await (await visit(script, time_ms=400)).call("shop.grind") == Returned(1)
