"""Node's worker threads.

The main thread's inspector reaches them, but interrupts their code wherever it is. So it is used once, to start the
same agent as on the main thread, which answers between the worker's own tasks.
"""

import secrets
from collections.abc import Awaitable, Callable
from functools import partial

from nsp_server.model.errors import Code, NspError
from nsp_server.probes.v8 import endpoints
from nsp_server.probes.v8.devtools import Client, ClosedError, DevToolsError, Json, Session
from nsp_server.probes.v8.node.inspector import inject


class _Tunnel:
    """A transport inside the `NodeWorker` domain."""

    def __init__(self, main: Session, worker: str) -> None:
        self._main = main
        self._worker = worker

    def send(self, message: bytes) -> None:
        self._main.post("NodeWorker.sendMessageToWorker", {"sessionId": self._worker, "message": message.decode()})

    def close(self) -> None:
        pass


async def _connect(tunnel: Client, pid: int) -> Client:
    beside = endpoints.socket_path("node", pid)
    socket = beside.with_name(f"v8-worker-{pid}-{secrets.token_hex(4)}.sock")
    try:
        if problem := await inject(tunnel, socket, False):
            raise NspError(Code.ATTACH_REFUSED, f"The agent could not start in it: {problem}")
        return await Client.connect(socket)
    except (ClosedError, DevToolsError, OSError) as error:
        raise NspError(Code.PROBE_DETACHED, "The worker has ended.") from error
    finally:
        # A worker that is terminated cannot clear up after itself.
        socket.unlink(missing_ok=True)


async def follow(session: Session, pid: int, found: Callable[[str, Callable[[], Awaitable[Client]]], None]) -> None:
    clients: dict[str, Client] = {}

    def attached(event: Json) -> None:
        client = clients[event["sessionId"]] = Client.over(_Tunnel(session, event["sessionId"]))
        found(event["workerInfo"]["url"], partial(_connect, client, pid))

    def received(event: Json) -> None:
        if client := clients.get(event["sessionId"]):
            client.received(event["message"].encode())

    def detached(event: Json) -> None:
        if client := clients.pop(event["sessionId"], None):
            client.disconnected()

    session.on("NodeWorker.attachedToWorker", attached)
    session.on("NodeWorker.receivedMessageFromWorker", received)
    session.on("NodeWorker.detachedFromWorker", detached)
    await session.send("NodeWorker.enable", {"waitForDebuggerOnStart": False})
