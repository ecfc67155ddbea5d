"""A fresh read with 1% changed: each runtime, at each size, through each interface."""

from contextlib import asynccontextmanager

import aiohttp
import grpc
import msgspec
from mcp import ClientSession, StdioServerParameters, stdio_client

from nsp_client.v1.service_pb2 import GetStateRequest
from nsp_client.v1.service_pb2_grpc import SubstrateServiceStub
from tests.bench.floors import empty_call_time
from tests.bench.harness import at_most, measure, within
from tests.bench.stage import attached
from tests.support.daemon import NSP
from tests.targets.registry import TARGETS

LABELS = ("page", "node", "jdk17", "net10", "python", "cpp")
SIZES = (100, 5000, 50_000)
VALUES_PER_ROW = 5


async def run(report):
    for target in sorted((t for t in TARGETS if t.label in LABELS), key=lambda t: LABELS.index(t.label)):
        with target() as app:
            async with attached(app.process.pid, app.pid) as (daemon, _, session), interfaces(daemon, session) as reads:
                await compare(report, app, session, reads)


async def compare(report, app, session, reads):
    through_sdk = {}
    for size in SIZES:
        app.tell(f"rows {size // VALUES_PER_ROW}")
        assert len((await session.refresh(fresh_probe=True)).objects) > size
        for via, read in reads.items():
            # The runtime's compiler warms up under the first, which is also the one with targets.
            effort = {"warm_up": 200, "seconds": 0.7} if via == "SDK" else {"warm_up": 1, "seconds": 0.3, "least": 3}
            ours = await measure(read, prepare=lambda: app.tell("churn"), **effort)
            target = at_most(5) if (via, size) == ("SDK", 5000) else None
            # The MCP server takes what the daemon has cached.
            work = "Cached outline" if via == "MCP" else "Fresh read"
            report.add(f"{work}, 1% changed, {app.label}, {size:,} values", via, ours, target=target)
            through_sdk.setdefault(size, ours)
    floor, ours = ("empty gRPC call", await empty_call_time()), await measure(session.refresh, warm_up=200)
    work = f"refresh() with nothing changed, {app.label}, {SIZES[-1]:,} values"
    report.add(work, "SDK", ours, floor=floor, target=within(1.5))
    growth = through_sdk[50_000].p50 / through_sdk[5000].p50
    report.add(f"Time for ten times the state, {app.label}", "SDK", growth, target=at_most(12), unit="times")


@asynccontextmanager
async def interfaces(daemon, session):
    """The SDK and raw gRPC keep a cursor and get deltas. The others return the whole state, or its outline."""
    key, cursor = {"x-substrate-key": daemon.key}, ""
    server = StdioServerParameters(command=NSP[0], args=[*NSP[1:], "mcp"], env=daemon.environment)
    async with (
        grpc.aio.insecure_channel(daemon.target, [("grpc.enable_http_proxy", 0)]) as channel,
        aiohttp.ClientSession(daemon.base_url, headers=key, raise_for_status=True) as http,
        stdio_client(server) as streams,
        ClientSession(*streams) as mcp,
    ):
        stub = SubstrateServiceStub(channel)
        await mcp.initialize()

        async def by_grpc():
            nonlocal cursor
            request = GetStateRequest(app_id=session.app_id, fresh=True, cursor=cursor)
            reply = await stub.GetState(request, metadata=tuple(key.items()))
            cursor = reply.delta.cursor or reply.state.cursor

        async def by_rest():
            async with http.get(f"/substrate/v1/state/{session.app_id}?fresh=true") as reply:
                assert msgspec.json.decode(await reply.read())["objects"]

        async def by_mcp():
            assert not (await mcp.call_tool("get_state", {"app": session.app_id})).is_error

        def by_cli():
            assert daemon.cli("state", session.app_id, "--fresh", "--json").returncode == 0

        yield {
            "SDK": lambda: session.refresh(fresh_probe=True),
            "gRPC": by_grpc,
            "REST": by_rest,
            "MCP": by_mcp,
            "CLI": by_cli,
        }
