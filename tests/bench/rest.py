"""The gateway's cached read, against an aiohttp handler that serves the same bytes from a constant."""

import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import aiohttp

from tests.bench.harness import Timing, measure, within
from tests.support.daemon import Daemon
from tests.targets.v8.target import NodeWarehouse

ROUNDS = 6
CONSTANT_SERVER = """
import socket, sys, uvloop
from aiohttp import web

body = open(sys.argv[1], "rb").read()
async def constant(_):
    return web.Response(body=body, content_type="application/json")

app = web.Application()
app.router.add_get("/", constant)
listener = socket.create_server(("127.0.0.1", 0))
print(listener.getsockname()[1], flush=True)
web.run_app(app, sock=listener, access_log=None, print=None, loop=uvloop.new_event_loop())
"""


@contextmanager
def constant_server(file):
    with subprocess.Popen([sys.executable, "-c", CONSTANT_SERVER, file], stdout=subprocess.PIPE) as server:
        try:
            yield f"http://127.0.0.1:{int(server.stdout.readline())}/"
        finally:
            server.kill()


async def run(report):
    with (
        tempfile.TemporaryDirectory() as folder,
        NodeWarehouse() as app,
        Daemon(Path(folder), [app.pid]) as daemon,
    ):
        async with aiohttp.ClientSession(headers={"X-Substrate-Key": daemon.key}, raise_for_status=True) as http:

            async def get(url):
                async with http.get(url) as reply:
                    return await reply.read()

            url, body = f"{daemon.base_url}/substrate/v1/state/{app.pid}", Path(folder, "state.json")
            for values in (5000, 50_000):
                app.tell(f"rows {values // 5}")
                body.write_bytes(await get(f"{url}?fresh=true"))
                ours, floor = [], []
                with constant_server(body) as constant:
                    # In turns, so that a change in the machine's load falls on both.
                    for _ in range(ROUNDS):
                        ours += (await measure(lambda: get(url), seconds=0.25)).samples
                        floor += (await measure(lambda: get(constant), seconds=0.25)).samples
                report.add(
                    f"Cached read, {values:,} values",
                    "REST",
                    Timing(ours),
                    floor=("constant aiohttp handler", Timing(floor)),
                    target=within(2),
                )
