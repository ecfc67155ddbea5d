"""gRPC's pings, from both ends. They take 20 s of waiting, so they share one test."""

import asyncio

import grpc

from nsp_client import NSPClient
from nsp_client.v1.service_pb2 import WatchRequest
from nsp_client.v1.service_pb2_grpc import SubstrateServiceStub
from tests.e2e.rest.support import Rest
from tests.faults.relay import Relay


async def test_a_silent_link_is_noticed_at_both_ends_and_a_client_may_ping(app, daemon):
    eager = [("grpc.keepalive_time_ms", 1000), ("grpc.http2.max_pings_without_data", 0), ("grpc.enable_http_proxy", 0)]
    async with (
        Relay(daemon) as relay,
        NSPClient(daemon.key, relay.target) as client,
        grpc.aio.insecure_channel(daemon.target, eager) as channel,
    ):
        session = await client.wait_for_app(app.pid)
        quiet = SubstrateServiceStub(channel).Watch(
            WatchRequest(pid=app.pid, prefix="warehouse.name"), metadata=[("x-substrate-key", daemon.key)]
        )
        await quiet.read()
        async with session.watch() as stream, asyncio.timeout(120):
            relay.silence()
            app.tell("rows 1")
            assert any(key.startswith("warehouse.rows") for key in (await stream.next(120)).values)
            # The daemon lets go of the watch that the SDK has replaced.
            with Rest(daemon) as rest:
                while "nsp_watchers 2.0" not in rest.get("/metrics").text:
                    await asyncio.sleep(0.5)
        assert not quiet.done()
