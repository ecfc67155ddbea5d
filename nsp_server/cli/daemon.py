"""Puts the daemon together, runs it, and takes it apart."""

import asyncio
import gc
import json
import os
import ssl
import threading
from collections.abc import Sequence
from contextlib import AsyncExitStack, closing, suppress

from nsp_client.home import Home, is_loopback
from nsp_server import logs, system
from nsp_server.access.guard import Guard
from nsp_server.access.keys import KeyStore, owner_secret
from nsp_server.cli.hosting import hosting
from nsp_server.config import Config, address
from nsp_server.engine.discovery import Discovery, ProcessTable
from nsp_server.engine.service import Engine
from nsp_server.gateway.server import Gateway
from nsp_server.model.errors import SetupError
from nsp_server.probes.registry import all_probes
from nsp_server.rpc.server import RpcServer
from nsp_server.signatures.registry import Registry
from nsp_server.store.database import open_database
from nsp_server.store.locks import sole_daemon


def run(home: Home, config: Config, only: Sequence[int], *, until_input_ends: bool) -> None:
    logs.configure(config)
    # Both ports full of connections must leave room for the apps and the database.
    system.allow_open_files(2 * config.limits.connections + 1024)
    system.run(lambda: _serve(home, config, only, until_input_ends))


def _stop_when_input_ends(loop: asyncio.AbstractEventLoop, stop: asyncio.Event) -> None:
    system.wait_for_end_of_input()
    with suppress(RuntimeError):
        loop.call_soon_threadsafe(stop.set)


async def _serve(home: Home, config: Config, only: Sequence[int], until_input_ends: bool) -> None:
    tls = _tls_context(config)
    table = ProcessTable(only)
    stop = asyncio.Event()
    system.on_stop(stop.set)
    if until_input_ends:
        threading.Thread(target=_stop_when_input_ends, args=(asyncio.get_running_loop(), stop), daemon=True).start()
    async with AsyncExitStack() as running:
        running.enter_context(sole_daemon(home.path))
        database = running.enter_context(closing(open_database(home.database)))
        guard = Guard(owner_secret(home.owner_key), KeyStore(database), config.limits)
        signatures = Registry(home.signatures, builtin=config.builtin_signatures)
        engine = Engine(config, guard, Discovery(table, all_probes()), signatures, database)
        running.push_async_callback(engine.close)
        rpc = RpcServer(engine, config)
        running.push_async_callback(rpc.close)
        await rpc.start()
        gateway = Gateway(engine, config, rpc.port, tls)
        running.push_async_callback(gateway.close)
        await gateway.start()
        running.push_async_callback(engine.drain)
        await engine.start()
        # What start-up made lives as long as the daemon, so the collector need never look at it.
        gc.freeze()
        # A capture makes thousands of objects and no cycles, so the default would collect again and again in vain.
        gc.set_threshold(50_000, 10, 10)
        if config.tls is None:
            running.enter_context(hosting(home, address(config.host, rpc.port)))
        running.callback(_withdraw, home)
        _announce(home, config, rpc.port, gateway.port)
        await stop.wait()


def _tls_context(config: Config) -> ssl.SSLContext | None:
    if config.tls is None:
        if not is_loopback(config.host):
            raise SetupError(
                f"Listening on {config.host} would send keys and state over the network in the clear. "
                "Add a [tls] table with `certificate` and `private_key` to config.toml."
            )
        return None
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    try:
        context.load_cert_chain(config.tls.certificate, config.tls.private_key, password="")
        if config.tls.client_ca:
            context.load_verify_locations(config.tls.client_ca)
            context.verify_mode = ssl.CERT_REQUIRED
    except OSError as error:
        raise SetupError(
            f"The files in [tls] cannot be used ({error}). Give the full paths of unencrypted PEM files."
        ) from error
    return context


def _announce(home: Home, config: Config, grpc_port: int, port: int) -> None:
    host = "localhost" if config.host in ("0.0.0.0", "::") else config.host
    target, base_url = address(host, grpc_port), f"{'https' if config.tls else 'http'}://{address(host, port)}"
    # Reads must go on when the disk is full, and clients can still be given the address.
    with suppress(OSError):
        home.signatures.mkdir(exist_ok=True)
        home.announcement.write_text(json.dumps({"pid": os.getpid(), "target": target, "base_url": base_url}))
    key = "NSP_API_KEY" if os.environ.get("NSP_API_KEY", "").strip() else home.owner_key
    print(f"NSP is ready: gRPC on {target}, REST on {base_url}/substrate/v1, the owner's key in {key}", flush=True)


def _withdraw(home: Home) -> None:
    if home.announced().get("pid") == os.getpid():
        home.announcement.unlink(missing_ok=True)
