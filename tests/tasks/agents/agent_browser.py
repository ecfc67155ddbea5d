"""agent-browser: each turn is one batch, which ends with a snapshot of the controls alone."""

import json
from contextlib import asynccontextmanager

from tests.support.agent_browser import run_batch
from tests.tasks.agents.peer import Peer, tabs_of
from tests.tasks.locator import INTO_FRAME

NAME = "agent-browser"


@asynccontextmanager
async def start(stage):
    async with tabs_of(stage) as tabs:
        agent = AgentBrowser(stage, tabs)
        try:
            yield agent
        finally:
            await agent.run([["close"]])


def _command(step, target):
    match step:
        case {"action": "click"}:
            return ["dblclick" if step.get("count") == 2 else "click", target, *_button(step)]
        case {"action": "fill", "kind": "checkbox", "value": checked}:
            return ["check" if checked else "uncheck", target]
        case {"action": "fill", "kind": kind, "value": value}:
            return ["select" if kind == "combobox" else "fill", target, value]
        case {"action": "hover"}:
            return ["hover", target]
        case {"action": "press", "keys": keys}:
            return ["press", keys]
        case {"action": "drag", "to": to}:
            return ["drag", target, to]
        case {"action": "upload", "paths": paths}:
            return ["upload", "input[type=file]", *paths]
        case {"action": "answer", "accept": accept}:
            return ["dialog", "accept" if accept else "dismiss"]


def _button(step):
    return ["--button", step["button"]] if "button" in step else []


def _commands(step):
    frame, _, target = step.get("target", "").rpartition(INTO_FRAME)
    return [["frame", frame], _command(step, target), ["frame", "main"]] if frame else [_command(step, target)]


class AgentBrowser(Peer):
    async def run(self, commands):
        return await run_batch(self._stage.browser.websocket, self._stage.folder, commands)

    async def _call(self, *commands):
        return await self.count(commands, self.run(commands))

    async def begin(self):
        await super().begin()
        await self.run([["get", "url"]])

    async def look(self):
        await self._call(["snapshot", "-i"])

    async def find(self, text):
        await self._call(["snapshot", "-c"])
        return self.reply

    async def send(self, steps, task):
        commands = [command for step in steps for command in _commands(step)]
        if task and task.shows:
            return await self._call(*commands, ["wait", "--text", task.shows])
        if task and task.hides:
            gone = f"!document.body.innerText.includes({json.dumps(task.hides)})"
            return await self._call(*commands, ["wait", "--fn", gone])
        # A snapshot is refused while one of the browser's dialogs is open.
        return await self._call(*commands, ["snapshot", "-i"]) or "dialog" in self.reply
