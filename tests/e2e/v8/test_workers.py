"""Apps that keep their model in a worker: a page's dedicated one, and a Node thread."""

import pytest

from nsp_client import NSPPreconditionError
from tests.support.browser import Browser, serve_folder
from tests.support.daemon import NSP
from tests.support.tools import need_program

PATIENCE_S = 60
GRIND_S = 5
MODEL = """
    let orders = [{dish: "Soup"}, {dish: "Pie"}];
    function order(dish) {
      orders = [...orders, {dish}];
      port.postMessage(orders);
    }
    function grind(ms) { setTimeout(() => { for (const end = Date.now() + ms; Date.now() < end; ); }, 200); }
    function leave() { setTimeout(globalThis.close ?? process.exit); }
"""
PAGE = """<ul></ul><script>
    new Worker("till.js").onmessage = ({data}) => (document.querySelector("ul").innerHTML =
      data.map((each) => `<li>${each.dish}`).join(""));
</script>"""
NODE = 'new (require("node:worker_threads").Worker)(`${__dirname}/till.js`); setInterval(() => {}, 1000);'


@pytest.fixture(params=["page", "node"])
def till(request, start, tmp_path):
    """The app's pid, and what the worker's keys begin with."""
    if request.param == "node":
        port = 'const port = require("node:worker_threads").parentPort;'
        (tmp_path / "till.js").write_text(f'{port}{MODEL}port.on("message", () => [order, grind, leave]);')
        (tmp_path / "main.js").write_text(NODE)
        process = start([*NSP, "launch", "--", need_program("node"), tmp_path / "main.js"], ready=False)
        yield process.pid, "$workers.till.till"
    else:
        (tmp_path / "till.js").write_text(f"var port = self;{MODEL}postMessage(orders);")
        (tmp_path / "index.html").write_text(PAGE)
        with serve_folder(tmp_path) as site, Browser(site) as browser:
            yield browser.pid, "$workers.till"


async def test_a_workers_model_is_read_and_acted_on_and_never_served_stale(till, serve, lookout):
    pid, root = till
    app = await lookout(pid).app(lambda app: app.status == "available" and app.runtime_name in ("node", "chrome"))
    async with serve(pid).client() as client:
        session = await client.wait_for_app(app.pid)
        state = await session.wait_for(lambda state: state.objects and state.confidence >= 0.95, timeout=PATIENCE_S)
        assert state.objects == {f"{root}.orders[0].dish": "Soup", f"{root}.orders[1].dish": "Pie"}

        with pytest.raises(NSPPreconditionError):
            await session.execute(f"{root}.order", {"dish": "Tea"}, precondition=f"{root}.orders.length === 0")
        done = await session.execute(
            f"{root}.order",
            {"dish": "Tea"},
            precondition=f"{root}.orders.length === 2",
            verify_expression=f"{root}.orders[2].dish === 'Tea'",
        )
        assert done.success, done.error_message

        async with session.watch() as changes:
            # On a busy machine the call itself may wait out the grinding, and then no read meets it.
            while changes.state.objects:
                await session.execute(f"{root}.grind", {"arg1": GRIND_S * 1000})
                while changes.state.objects and await changes.next(GRIND_S):
                    pass
            state = changes.state
        assert "$workers.till" in [each.what for each in state.unread]
        await session.wait_for(lambda state: len(state.objects) == 3 and state.confidence >= 0.95, timeout=PATIENCE_S)

        await session.execute(f"{root}.leave")
        state = await session.wait_for(lambda state: not state.objects, timeout=PATIENCE_S)
        assert not [name for name in state.actions if name.startswith("$workers")]
