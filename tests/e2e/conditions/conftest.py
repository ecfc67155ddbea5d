import subprocess
from contextlib import AsyncExitStack
from types import SimpleNamespace

import pytest

from tests.support.daemon import Daemon
from tests.support.tools import need_program

# Each line on standard input is evaluated in the app, and answered as JSON.
OBEY = """
require("node:readline").createInterface({ input: process.stdin })
  .on("line", (line) => console.log(JSON.stringify((0, eval)(line) ?? null)));
console.log("ready");
"""


@pytest.fixture(scope="module")
async def node_app(tmp_path_factory):
    """`await node_app(script)` runs it with a daemon of its own, until the module's tests have ended."""
    async with AsyncExitStack() as stack:

        async def start(script, *, flags=(), arguments=(), **options):
            folder = tmp_path_factory.mktemp("app")
            (folder / "app.js").write_text(script if "ready" in script else script + OBEY)
            inspect = ("--inspect=127.0.0.1:0", "--inspect-publish-uid=http")
            command = [need_program("node"), *inspect, *flags, str(folder / "app.js"), *arguments]
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
            process = stack.enter_context(subprocess.Popen(command, **pipes))
            stack.callback(process.kill)
            assert process.stdout.readline().strip() == "ready"
            daemon = stack.enter_context(Daemon(tmp_path_factory.mktemp("home"), [process.pid], **options))
            client = await stack.enter_async_context(daemon.client())

            def ask(line):
                print(line, file=process.stdin, flush=True)
                return process.stdout.readline().strip()

            return SimpleNamespace(process=process, ask=ask, session=await client.wait_for_app(process.pid))

        yield start
