"""Playwright MCP: a form in one call, and a search in place of a second snapshot."""

import os
from contextlib import asynccontextmanager

from mcp import Client, StdioServerParameters, stdio_client

from tests.support.tools import need_cached, need_program
from tests.tasks.agents.agent import call_tool
from tests.tasks.agents.peer import Peer, tabs_of

NAME = "Playwright MCP"


@asynccontextmanager
async def start(stage):
    script = need_cached("mcp-peers", "node_modules", ".bin", "playwright-mcp")
    arguments = [str(script), "--codegen=none", "--cdp-endpoint", stage.browser.address]
    server = StdioServerParameters(command=need_program("node"), args=arguments, env=dict(os.environ), cwd=stage.folder)
    with (stage.folder / "log").open("w") as log:
        async with tabs_of(stage) as tabs, Client(stdio_client(server, errlog=log)) as client:
            yield PlaywrightMcp(stage, tabs, client)


def _calls(step):
    match step:
        case {"action": "click", "target": target}:
            options = {"button": step.get("button", "left"), "doubleClick": step.get("count") == 2}
            return [("click", {"target": target, **options})]
        case {"action": "hover", "target": target}:
            return [("hover", {"target": target})]
        case {"action": "press", "keys": keys}:
            return [("press_key", {"key": keys})]
        case {"action": "drag", "target": target, "to": to}:
            return [("drag", {"startTarget": target, "endTarget": to})]
        case {"action": "upload", "target": target, "paths": paths}:
            return [("click", {"target": target}), ("file_upload", {"paths": paths})]
        case {"action": "answer", "accept": accept}:
            return [("handle_dialog", {"accept": accept})]


def _field(step):
    value = str(step["value"]).lower() if step["kind"] == "checkbox" else step["value"]
    return {"name": "field", "target": step["target"], "type": step["kind"], "value": value}


class PlaywrightMcp(Peer):
    def __init__(self, stage, tabs, client):
        super().__init__(stage, tabs)
        self._client = client

    async def begin(self):
        await super().begin()
        await call_tool(self._client, "browser_tabs", {"action": "select", "index": 0})

    async def _call(self, tool, arguments):
        return await self.count((tool, arguments), call_tool(self._client, f"browser_{tool}", arguments))

    async def look(self):
        await self._call("snapshot", {})

    async def find(self, text):
        await self._call("find", {"text": text})
        return self.reply

    async def send(self, steps, task):
        fields = [_field(step) for step in steps if step["action"] == "fill"]
        calls = [("fill_form", {"fields": fields})] if fields else []
        for call in calls + [call for step in steps if step["action"] != "fill" for call in _calls(step)]:
            if not await self._call(*call):
                return False
        if task and task.shows and task.shows not in self.reply:
            return await self._call("wait_for", {"text": task.shows})
        return not (task and task.hides) or await self._call("wait_for", {"textGone": task.hides})
