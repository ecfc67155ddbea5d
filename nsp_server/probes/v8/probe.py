"""The probe for browser tabs, Electron windows and Node processes."""

import asyncio
import importlib.util
import shutil
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

import psutil

from nsp_server.model.apps import Candidate, Process
from nsp_server.model.errors import Code, NspError
from nsp_server.probes.interface import AttachOptions, Connection, Finding, Launch
from nsp_server.probes.v8 import launch
from nsp_server.probes.v8.browser.browser import Browser
from nsp_server.probes.v8.browser.installed import GET_A_BROWSER, find_browser
from nsp_server.probes.v8.browser.processes import browsers_among
from nsp_server.probes.v8.host import Host
from nsp_server.probes.v8.node.command import is_node
from nsp_server.probes.v8.node.process import NodeProcess

if TYPE_CHECKING:
    from nsp_server.probes.v8.ranking.naming import Claims

MAX_REMEMBERED_APPS = 100

_Life = tuple[int, float]


class V8Probe:
    def __init__(self) -> None:
        self._browsers: dict[_Life, Browser] = {}
        self._nodes: dict[_Life, NodeProcess] = {}
        # What each app's made-up keys stand for, so that they mean the same after a new attach.
        self._claims: dict[str, Claims] = {}
        self._signalling = asyncio.Lock()

    async def detect(self, processes: Sequence[Process]) -> list[Candidate]:
        nodes = [process for process in processes if is_node(process.exe)]
        found = await asyncio.gather(self._tabs(processes), asyncio.to_thread(self._node_apps, nodes))
        return [app for apps in found for app in apps]

    async def attach(self, app: Candidate, options: AttachOptions) -> Connection:
        from nsp_server.probes.v8.ranking.planner import Planning
        from nsp_server.probes.v8.workers import Threads

        host = await self.open(app, signal=options.signal)
        claims = self._claims[app.identity] = self._claims.pop(app.identity, {})
        if len(self._claims) > MAX_REMEMBERED_APPS:
            del self._claims[next(iter(self._claims))]
        return await Threads(host, options, Planning(claims, with_packages="node_modules" in app.identity)).open()

    async def open(self, app: Candidate, *, signal: bool = False) -> Host:
        """A DevTools session on an app that `detect` found."""
        if browser := self._browsers.get(_life(app.process)):
            return await browser.open(app)
        if node := self._nodes.get(_life(app.process)):
            return await node.open(app.process, signal=signal, signalling=self._signalling)
        raise NspError(Code.PROBE_DETACHED, "The app has exited. Start it again.")

    def prepare_launch(self, command: Sequence[str]) -> Launch | None:
        return launch.prepare(command)

    def diagnose(self) -> list[Finding]:
        browser = find_browser()
        return [
            Finding("browser", browser) if browser else Finding("browser", "none found", GET_A_BROWSER),
            Finding("node", shutil.which("node") or "not on PATH; only Node apps need it"),
            Finding("heap snapshots", "available")
            if importlib.util.find_spec("numpy")
            else Finding("heap snapshots", "numpy is missing", "Install NSP with its `heap` extra."),
        ]

    async def close(self) -> None:
        await asyncio.gather(*(each.close() for known in (self._browsers, self._nodes) for each in known.values()))

    async def _tabs(self, processes: Sequence[Process]) -> list[Candidate]:
        running = {_life(process) for process in processes}
        for life in self._browsers.keys() - running:
            await self._browsers.pop(life).close()
        for process in browsers_among(processes):
            if _life(process) not in self._browsers:
                self._browsers[_life(process)] = Browser(process)
        found = await asyncio.gather(*(browser.apps() for browser in self._browsers.values()))
        return [app for apps in found for app in apps]

    def _node_apps(self, processes: Sequence[Process]) -> list[Candidate]:
        nodes, apps = {}, []
        for process in processes:
            with suppress(psutil.Error):
                node = nodes[_life(process)] = self._nodes.get(_life(process)) or NodeProcess(process)
                apps.append(node.candidate(process))
        self._nodes = nodes
        return apps


def _life(process: Process) -> _Life:
    return process.pid, process.started
