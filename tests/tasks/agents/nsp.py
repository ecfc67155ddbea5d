"""`nsp mcp`, with no signature but what it learns."""

import asyncio
import json
from contextlib import asynccontextmanager

from mcp import Client, StdioServerParameters

from tests.support.daemon import NSP, Daemon
from tests.tasks.agents.agent import Agent, call_tool

NAME = "NSP"


@asynccontextmanager
async def start(stage):
    with Daemon(stage.folder / "nsp", [stage.pid], config="builtin_signatures = false") as daemon:
        command = [*NSP[1:], "mcp", "--allow-irreversible"]
        server = StdioServerParameters(
            command=NSP[0], args=command, env=daemon.environment | {"NSP_TARGET": daemon.target}
        )
        async with Client(server) as client, daemon.client() as sdk:
            yield Nsp(stage, client, sdk)


def condition(task):
    if task.shows or task.hides:
        return f"{'' if task.shows else '!'}screen.text.includes({json.dumps(task.shows or task.hides)})"
    return task.verify


class Nsp(Agent):
    def __init__(self, stage, client, sdk):
        self._stage, self._client, self.sdk = stage, client, sdk

    async def begin(self):
        await super().begin()
        async with asyncio.timeout(60):
            while not (apps := [app for app in await self.sdk.list_apps() if self._stage.shows(app)]):
                await asyncio.sleep(0.05)
        self.app = apps[0].app_id

    async def call(self, tool, **arguments):
        return await self.count((tool, arguments), call_tool(self._client, tool, {"app": self.app, **arguments}))

    async def look(self):
        await self.call("get_state")

    async def find(self, text):
        await self.call("search_state", query=text)
        return self.reply

    async def act(self, steps, task=None):
        flat = [{"action": step["action"].removeprefix("screen."), **step["parameters"]} for step in steps]
        expression = task and condition(task)
        worked = await self.call("operate", steps=flat, **({"verify_expression": expression} if expression else {}))
        # As among steps that are sent together, one that merely shows no effect stops nothing.
        return worked or (task is None and "nothing changed" in self.reply)

    async def learn(self, name, values):
        """Saves the task that was just done."""
        calls = sum(each.call[0] == "operate" for each in self.cost.transcript)
        return await self.call("learn", name=name, parameters=values, calls=calls)

    async def replay(self, name, values):
        return await self.call("execute_action", action=name, parameters=values)
