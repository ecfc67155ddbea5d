import asyncio
import subprocess
from contextlib import AsyncExitStack, ExitStack

import pytest

from nsp_server.engine.discovery import ProcessTable
from nsp_server.probes.v8.probe import V8Probe
from tests.support.browser import kill_tree


class Lookout:
    """The probe by itself, confined to one process and its descendants."""

    def __init__(self, pid):
        self.probe = V8Probe()
        self._table = ProcessTable([pid])

    async def apps(self):
        return await self.probe.detect(self._table.scan())

    async def app(self, test=lambda app: app.listed):
        """The oldest app that passes the test, once there is one."""
        async with asyncio.timeout(60):
            while not (found := [app for app in await self.apps() if test(app)]):
                await asyncio.sleep(0.05)
        # A child that Node has forked looks like Node too, until it runs its own program.
        return min(found, key=lambda app: (app.process.started, app.process.pid))


@pytest.fixture
async def lookout():
    async with AsyncExitStack() as stack:

        def make(pid):
            made = Lookout(pid)
            stack.push_async_callback(made.probe.close)
            return made

        yield make


@pytest.fixture
def start():
    """`start(command)` runs a program with pipes, waits for its first line, and ends it with the test."""
    with ExitStack() as stack:

        def run(command, *, ready=True, **options):
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
            process = stack.enter_context(subprocess.Popen(list(map(str, command)), **pipes, **options))
            stack.callback(lambda: process.poll() is None and kill_tree(process.pid))
            assert not ready or process.stdout.readline().strip() == "ready"
            return process

        yield run
