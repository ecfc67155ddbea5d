"""Where apps offer DevTools: the ports that a process owns, and the private sockets of relays and agents."""

import ipaddress
from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec
import psutil

from nsp_server import system

_MAX_ANSWER_BYTES = 1 << 20


class Port(NamedTuple):
    """A listening socket, by its loopback address."""

    host: str
    number: int
    fd: int

    def url(self, scheme: str, path: str) -> str:
        return f"{scheme}://{self.host}:{self.number}{path}"


def ports_of(pid: int) -> list[Port]:
    """The ports that this very process listens on, and that loopback reaches."""
    try:
        listening = [c for c in psutil.Process(pid).net_connections("tcp") if c.status == psutil.CONN_LISTEN]
    except psutil.Error:
        return []
    ports = []
    for connection in listening:
        address = ipaddress.ip_address(connection.laddr[0])
        if address.is_unspecified:
            address = ipaddress.ip_address("127.0.0.1" if address.version == 4 else "::1")
        if address.is_loopback:
            host = str(address) if address.version == 4 else f"[{address}]"
            ports.append(Port(host, connection.laddr[1], connection.fd))
    return sorted(ports, key=lambda port: port.fd)


async def ask(port: Port, path: str, shape: Any) -> Any:
    """One of an endpoint's `/json` pages. Raises `OSError` if something else answers."""
    import aiohttp

    try:
        async with aiohttp.request("GET", port.url("http", path), allow_redirects=False) as response:
            if (response.content_length or _MAX_ANSWER_BYTES) >= _MAX_ANSWER_BYTES:
                raise ConnectionError("its answer is not a DevTools listing")
            return msgspec.json.decode(await response.read(), type=shape)
    except (aiohttp.ClientError, ValueError) as error:
        raise ConnectionError(f"it does not answer as DevTools does ({error})") from error


def socket_path(kind: Literal["relay", "node"], pid: int) -> Path:
    return system.private_dir() / f"v8-{kind}-{pid}.sock"
