"""Each built-in signature on the real app: its keys, and every one of its actions."""

import asyncio
import json
import urllib.request
from contextlib import asynccontextmanager

from nsp_server.signatures.registry import BUILTIN
from tests.targets.web.drivers import DRIVERS
from tests.targets.web.servers import JUPYTER_TOKEN
from tests.targets.web.stage import PATIENCE_S

WAIT_MS = 30_000
AWKWARD = "\"Q3\" <b>'report'</b> `${1}` é"


class Agent:
    def __init__(self, session):
        self.session = session
        self.tried = set()

    async def call(self, action, **parameters):
        self.tried.add(action)
        return await self.session.execute(
            action, parameters, verify=True, verify_timeout_ms=WAIT_MS, timeout_ms=WAIT_MS
        )

    async def does(self, action, **parameters):
        response = await self.call(action, **parameters)
        assert response.success, response
        return response.result

    async def fails(self, action, **parameters):
        response = await self.call(action, **parameters)
        assert response.outcome == "failed", response
        return response.error_message

    async def sees(self, expression):
        verification = await self.session.verify(expression, WAIT_MS)
        assert verification.passed, verification.explanation
        return await self.session.refresh()


@asynccontextmanager
async def signed(stage, name):
    """The app with "Quokka" entered through its interface, and an agent that must go on to try every action."""
    async with stage.open(DRIVERS[name]) as app:
        await app.enter("Quokka")
        agent = Agent(await app.attach())
        yield app, agent
        assert agent.tried == {name for name in agent.session.actions if not name.startswith("screen.")}
        checked = await asyncio.to_thread(
            app.daemon.cli, "signature", "check", BUILTIN / f"{name}.toml", agent.session.app_id
        )
        assert checked.returncode == 0, checked.stdout + checked.stderr


def fetch(url):
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as reply:
        return json.load(reply)


async def test_maildev(stage):
    async with signed(stage, "maildev") as (app, agent):
        state = await agent.sees("inbox.total_count === 1")
        first = state.objects["inbox.emails[0].id"]
        assert (state.app_name, state.context.view, state.confidence) == ("MailDev", "maildev_inbox", 1)
        assert state.objects == {
            "inbox.total_count": 1,
            "inbox.unread_count": 1,
            "inbox.emails[0].id": first,
            "inbox.emails[0].from": "alice@example.com",
            "inbox.emails[0].to[0]": "bob@example.com",
            "inbox.emails[0].subject": "Quokka",
            "inbox.emails[0].preview": "The figures are attached.",
            "inbox.emails[0].received_at": state.objects["inbox.emails[0].received_at"],
            "inbox.emails[0].is_read": False,
            "inbox.emails[0].has_attachments": False,
            "inbox.search": "",
            "inbox.open_email_id": None,
        }

        assert "Subject: Quokka" in await agent.does("get_source", email_id=first)
        assert not fetch(f"{app.site.url}api/email/summary")["items"][0]["read"]
        await agent.does("open_email", email_id=first)
        await agent.sees("context.view === 'maildev_email' && inbox.unread_count === 0")
        assert (await agent.does("get_email", email_id=first))["text"].strip() == "The figures are attached."

        await app.enter("Wombat")
        await agent.sees("inbox.unread_count === 1")
        await agent.does("mark_all_read")
        await agent.does("search", text="Wombat")
        assert agent.session.get("inbox.emails[0].subject") == "Wombat"
        assert agent.session.get("inbox.emails[1].subject") is None
        await agent.does("search", text="")

        for wrong in ("all", "../email/all", "nobody"):
            assert "inbox.emails" in await agent.fails("delete_email", email_id=wrong)
        await agent.does("delete_email", email_id=agent.session.get("inbox.emails[0].id"))
        await app.shows("Wombat", "hidden")
        assert [email["id"] for email in fetch(f"{app.site.url}api/email")] == [first]


async def test_tiddlywiki(stage):
    async with signed(stage, "tiddlywiki") as (app, agent):
        state = await agent.sees(
            "wiki.tiddlers.some(t => t.title === 'Quokka') && story.open_titles.includes('Quokka')"
        )
        assert (state.app_name, state.context.view, state.confidence) == ("TiddlyWiki", "tiddlywiki_story", 1)

        async with agent.session.watch(prefix="wiki.tiddlers") as changes:
            await app.enter("Wombat")
            while "Wombat" not in changes.state.objects.values():
                assert await changes.next(PATIENCE_S)

        await agent.does("create_tiddler", title=AWKWARD, text="Bilbies dig", tags=["field notes"])
        await agent.does("open_tiddler", title=AWKWARD)
        await app.shows("Bilbies dig")
        assert await agent.does("search", words="bilbies") == [AWKWARD]
        assert (await agent.does("get_tiddler", title=AWKWARD))["tags"] == "[[field notes]]"

        assert "taken" in await agent.fails("create_tiddler", title=AWKWARD, text="Lost")
        assert "$:/" in await agent.fails("create_tiddler", title="$:/SiteTitle")
        await agent.does("set_text", title=AWKWARD, text="Bilbies hop")
        await app.shows("Bilbies hop")
        await agent.does("close_tiddler", title=AWKWARD)
        await app.shows("Bilbies hop", "hidden")
        await agent.does("delete_tiddler", title="Wombat")
        await app.shows("Wombat", "hidden")


async def test_node_red(stage):
    async with signed(stage, "node-red") as (app, agent):
        state = await agent.sees("editor.flows[0].label === 'Quokka' && editor.has_undeployed_changes")
        assert (state.app_name, state.context.view, state.confidence) == ("Node-RED", "nodered_editor", 1)

        flow = await agent.does("add_flow", label=AWKWARD)
        await app.shows(AWKWARD)
        timer = await agent.does("add_node", type="inject", name="Bilby")
        log = await agent.does("add_node", type="debug", x=400)
        await app.shows("Bilby")
        assert "palette" in await agent.fails("add_node", type="nonsense")
        assert "output" in await agent.fails("connect", from_id=log, to_id=timer)

        await agent.does("connect", from_id=timer, to_id=log)
        await agent.does("undo")
        await agent.sees("editor.wires.length === 0 && editor.nodes.length === 2")
        await agent.does("connect", from_id=timer, to_id=log)
        assert (await agent.does("get_node", node_id=timer))["wires"] == [[log]]

        await agent.does("open_flow", flow_id=state.objects["editor.flows[0].id"])
        await agent.does("deploy")
        running = {node["id"]: node for node in fetch(f"{app.site.url}flows")}
        assert (running[timer]["z"], running[timer]["wires"], running[flow]["label"]) == (flow, [[log]], AWKWARD)


async def test_jupyterlab(stage):
    async with signed(stage, "jupyterlab") as (app, agent):
        state = await agent.sees("notebook.cells[0].source === 'Quokka' && context.view === 'jupyterlab_notebook'")
        assert (state.app_name, state.confidence) == ("JupyterLab", 1)
        assert JUPYTER_TOKEN not in repr(state)

        assert "failed" in await agent.fails("run_cell", cell_id=state.objects["notebook.cells[0].id"])
        await agent.sees("notebook.cells[0].outputs[0].text.startsWith('NameError')")
        cell = await agent.does("add_cell", source="print('Bil' + 'by', 6 * 7)")
        await agent.does("run_cell", cell_id=cell)
        await app.shows("Bilby 42")
        await agent.sees("notebook.cells[1].outputs[0].text === 'Bilby 42\\n'")

        await agent.does("save")
        assert "Bilby 42" in await agent.does("read_file", path="Untitled.ipynb")
        assert await agent.does("new_notebook") == "Untitled1.ipynb"
        await agent.does("open_file", path="Untitled.ipynb")
        await agent.sees("notebook.cells.length === 2 && files.entries.some(f => f.path === 'Untitled1.ipynb')")
