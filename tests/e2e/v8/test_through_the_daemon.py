"""What a client sees of Node's modules and of troubled tabs."""

import asyncio
import os

import pytest

from nsp_client import NSPAttachError, NSPProcessDetachedError, NSPTimeoutError
from nsp_server.probes.v8.endpoints import ports_of
from tests.support.browser import Browser, evaluate, serve_folder
from tests.support.tools import need_program
from tests.targets.v8.target import FOLDER

LEDGER = "const ledger = { entries: [{ payee: 'Grocer', pence: 1250 }] };\n"
RECORD = "function record(payee, pence) { return ledger.entries.push({ payee, pence }); }\n"
LISTEN = 'process.stdin.on("data", () => console.log(record("Baker", 300)));\nconsole.log("ready");\n'
MODULES = {
    "cjs": (f"{LEDGER}{RECORD}module.exports = {{ record }};", f'const {{ record }} = require("./books.cjs");{LISTEN}'),
    "mjs": (f"{LEDGER}export {RECORD}", f'import {{ record }} from "./books.mjs";{LISTEN}'),
}


@pytest.mark.parametrize("kind", MODULES)
async def test_module_state_is_read_after_a_consented_signal(kind, start, serve, tmp_path):
    for name, source in zip(("books", "accounts"), MODULES[kind], strict=True):
        (tmp_path / f"{name}.{kind}").write_text(source)
    environment = os.environ | {"NODE_OPTIONS": "--inspect-port=0"}
    process = start([need_program("node"), tmp_path / f"accounts.{kind}"], env=environment)
    daemon = serve(process.pid)
    async with daemon.client() as client:
        with pytest.raises(NSPAttachError, match="--signal"):
            await client.get_state(process.pid)
        session = await client.attach(process.pid, signal=True)
        assert session.state.objects["books.ledger.entries[0].payee"] == "Grocer"
        print(file=process.stdin, flush=True)
        assert (await session.verify("books.ledger.entries[1].pence === 300", timeout_ms=30_000)).passed
    daemon.kill()
    assert ports_of(process.pid) == []
    process.stdin.close()
    assert process.wait(60) == 0


async def test_two_tabs_of_one_app_and_trouble_in_a_third(serve):
    with serve_folder(FOLDER) as site, Browser(site) as browser:
        twin = browser.open_tab(site)
        troubled = browser.open_tab(site.replace("127.0.0.1", "other.localhost"))
        async with serve(browser.pid).client() as client:
            while len(apps := [app for app in await client.list_apps() if app.app_name == "Warehouse"]) < 3:
                await asyncio.sleep(0.05)
            sessions = {app.window_id: await client.attach(app.app_id) for app in apps}
            assert len({session.app_id for session in sessions.values()}) == 3

            async def quantity(window_id):
                return (await sessions[window_id].refresh(fresh_probe=True)).objects["warehouse.items[0].quantity"]

            assert (await sessions[twin].execute("warehouse.restock", {"sku": "A-1", "amount": 4})).success
            assert [await quantity(tab) for tab in (twin, browser.window_id)] == [7, 3]

            async with browser.session(troubled) as person:
                await person.send("Page.enable")
                opened = asyncio.Event()
                person.on("Page.javascriptDialogOpening", lambda _: opened.set())
                await evaluate(person, 'void setTimeout(() => alert("Saved"))')
                await opened.wait()
                with pytest.raises(NSPTimeoutError, match="Saved"):
                    await quantity(troubled)
                assert await quantity(twin) == 7
                await person.send("Page.handleJavaScriptDialog", {"accept": True})
                await evaluate(person, "0")
                assert await quantity(troubled) == 3

            os.kill(sessions[troubled].pid, 9)
            with pytest.raises((NSPProcessDetachedError, NSPAttachError), match="crashed"):
                while True:
                    await quantity(troubled)
            assert await quantity(twin) == 7


async def test_a_factory_that_was_called_twice_shows_both_closures(start, serve, tmp_path):
    (tmp_path / "board.js").write_text("""
        function makeList(first) {
          const items = [{title: first}];
          return {add(title) { items.push({title}) }};
        }
        const lists = {todo: makeList("write"), done: makeList("read")};
        setInterval(() => lists, 1000);
        console.log("ready");""")
    process = start([need_program("node"), "--inspect=0", "--inspect-publish-uid=http", tmp_path / "board.js"])
    async with serve(process.pid).client() as client:
        session = await client.wait_for_app(process.pid)
        assert (await session.execute("board.lists.done.add", {"title": "rest"})).changed_count == 1
        assert session.get_keys_with_prefix("board.done_items") == {
            "board.done_items[0].title": "read",
            "board.done_items[1].title": "rest",
        }
        assert session.state.objects["board.items[0].title"] == "write"
