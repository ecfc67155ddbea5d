"""The least that a gRPC call costs here. Run as a module, this is the server, in a process of its own."""

import asyncio
import subprocess
import sys
from contextlib import asynccontextmanager

import grpc
import uvloop

from tests.bench.harness import measure


@asynccontextmanager
async def empty_call():
    """Yields a function that makes an empty call to a `grpc.aio` server that does nothing."""
    with subprocess.Popen([sys.executable, "-m", __name__], stdout=subprocess.PIPE, text=True) as server:
        try:
            target = f"127.0.0.1:{int(server.stdout.readline())}"
            async with grpc.aio.insecure_channel(target, [("grpc.enable_http_proxy", 0)]) as channel:
                call = channel.unary_unary("/floor.Floor/Nothing")
                yield lambda: call(b"")
        finally:
            server.kill()


async def empty_call_time():
    async with empty_call() as call:
        return await measure(call, warm_up=200)


async def walk_and_call(walk):
    """The floor of a fresh read, given the time of the walk alone."""
    return f"the walk ({walk.p50:.2f}) and an empty gRPC call", walk.p50 + (await empty_call_time()).p50


async def _serve():
    async def nothing(request, _context):
        return request

    server = grpc.aio.server()
    handlers = {"Nothing": grpc.unary_unary_rpc_method_handler(nothing)}
    server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler("floor.Floor", handlers)])
    port = server.add_insecure_port("127.0.0.1:0")
    await server.start()
    print(port, flush=True)
    await asyncio.Future()


if __name__ == "__main__":
    uvloop.run(_serve())
