"""Node's own inspector, which is used once, to start the agent."""

import asyncio
import time
from pathlib import Path
from urllib.parse import quote

from nsp_server.model.errors import Code, NspError
from nsp_server.probes.v8 import endpoints
from nsp_server.probes.v8.devtools import Client, ClosedError, DevToolsError, Json
from nsp_server.probes.v8.node import loops
from nsp_server.probes.v8.node.command import Command

AGENT = Path(__file__).with_name("agent.cjs")
START_TIMEOUT_S = 20.0
SET_UP_TIMEOUT_S = 5.0

_FIRST_CHOSEN_PORT = 32768
_WAITING = "The process is waiting for a debugger to start it. Start it with `--inspect`, not `--inspect-brk`."
_PAUSED = "The process is paused in a debugger, or busy in code that never yields. Resume it, and attach again."


def inspector_port(pid: int, command: Command, *, was_asked: bool = False) -> endpoints.Port | None:
    """The port of an open inspector, if this very process owns it. Nothing is connected to."""
    _, announced = command.inspector_address
    if (watched := loops.watched_by_later_loops(pid)) is None:
        is_expected = was_asked or command.has("--inspect", "--inspect-brk", "--inspect-wait")
        return _by_number(endpoints.ports_of(pid), announced) if is_expected else None
    is_unknown = announced == 0 or command.title is not None
    ports = endpoints.ports_of(pid) if watched else []
    return next((port for port in ports if port.fd in watched and (is_unknown or port.number == announced)), None)


def _by_number(ports: list[endpoints.Port], announced: int) -> endpoints.Port | None:
    """With `--inspect=0` it has a port that the system chose, and opened before any of the app's."""
    if announced:
        return next((port for port in ports if port.number == announced), None)
    chosen = [port for port in ports if port.number >= _FIRST_CHOSEN_PORT]
    # Windows shows no descriptors, and so no order.
    return chosen[0] if len(chosen) == 1 or (chosen and chosen[0].fd >= 0) else None


async def start_agent(port: endpoints.Port, socket: Path, *, close_inspector: bool) -> None:
    """Raises `OSError` if the port is not an inspector's."""
    targets = await endpoints.ask(port, "/json/list", list[Json])
    if not targets or targets[0].get("type") != "node":
        raise ConnectionError("it is not a Node inspector")
    client = await Client.connect(port.url("ws", "/" + quote(str(targets[0].get("id")))))
    try:
        async with asyncio.timeout(START_TIMEOUT_S):
            problem = await inject(client, socket, close_inspector)
    except TimeoutError:
        raise NspError(Code.EXECUTION_TIMEOUT, _PAUSED) from None
    except ClosedError:
        # Closing the inspector may overtake the reply. The agent's socket tells how it went.
        return
    except (DevToolsError, KeyError) as error:
        problem = f"its inspector gave no access to modules ({error})"
    finally:
        await client.close()
    if problem:
        raise NspError(
            Code.ATTACH_REFUSED, f"NSP's agent could not start in the process: {problem}. Start it with `nsp launch`."
        )


async def _require(client: Client) -> str:
    """Only the console's API has a `require` that works in every app, ES modules included.

    A module that is loaded before Node has set itself up stays broken, so this waits for that.
    """
    question = {"expression": '"argv0" in process && require', "includeCommandLineAPI": True, "silent": True}
    deadline = time.monotonic() + SET_UP_TIMEOUT_S
    while (found := (await client.root.send("Runtime.evaluate", question))["result"])["type"] != "function":
        if time.monotonic() > deadline:
            raise NspError(Code.EXECUTION_TIMEOUT, _WAITING)
        await asyncio.sleep(0.02)
    return str(found["objectId"])


async def inject(client: Client, socket: Path, close_inspector: bool) -> str | None:
    require = await _require(client)
    source = AGENT.read_text(encoding="utf-8")
    # The inspector interrupts the app wherever it is, so the agent waits for a turn of its own.
    starter = f"""async function (require, ...rest) {{
        await new Promise((resolve) => require("node:timers").setImmediate(resolve));
        const exports = {{}}, module = null;
        (() => {{{source}\n}})();
        return exports.inject(...rest);
    }}"""
    reply = await client.root.send(
        "Runtime.callFunctionOn",
        {
            "objectId": require,
            "functionDeclaration": starter,
            "arguments": [{"objectId": require}, {"value": str(socket)}, {"value": close_inspector}],
            "awaitPromise": True,
            "silent": True,
        },
    )
    if "exceptionDetails" in reply:
        return str(reply["result"].get("description")).partition("\n")[0]
    problem: str | None = reply["result"].get("value")
    return problem
