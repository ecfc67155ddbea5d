"""The way in: finds apps and opens sessions on them."""

import re
import time
from typing import ClassVar, Self

from msgspec import structs

from nsp_client import decoding
from nsp_client.endpoint import TLS, Address
from nsp_client.errors import (
    NSPAttachError,
    NSPConnectionError,
    NSPNotFoundError,
    NSPProcessDetachedError,
    NSPTimeoutError,
)
from nsp_client.reading import Selector, build, read_state, select
from nsp_client.results import JournalPage, SignatureTrial
from nsp_client.session import NSPSession
from nsp_client.state import AppSummary, SubstrateState
from nsp_client.transport import AsyncTransport, Transport
from nsp_client.v1.service_pb2 import AttachRequest, DetachRequest, ListAppsRequest, ListJournalRequest
from nsp_client.watch import StateStream

# The two forms of an app id. Both resolve, though a listing shows only one.
_STABLE_ID = re.compile(r"(v8|jvm|clr|native)-[0-9a-f]{12}(-\d+)?")
_FIRST_ID = re.compile(r"[a-z0-9-]+-[a-z]+-\d+(-\d+)?")


class NSPClient:
    """With no arguments it finds the local daemon and its key. `async with` is optional.

    `target` is the gRPC address, and `base_url` the gateway's, which knows it. `metadata` goes with every call, for a
    proxy to route by. `timeout` is the deadline of a call, in seconds, on top of any wait that the call asks for.
    """

    _transport_type: ClassVar[type[Transport]] = AsyncTransport

    def __init__(
        self,
        api_key: str | None = None,
        target: str | None = None,
        *,
        base_url: str | None = None,
        tls: TLS | None = None,
        metadata: dict[str, str] | None = None,
        timeout: float = 120.0,
    ) -> None:
        self._transport = self._transport_type(Address(api_key, target, base_url, tls, metadata or {}), timeout)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        await self._transport.close()

    async def ping(self) -> bool:
        """Whether a daemon answers. One that refuses the key raises `NSPAuthError`."""
        try:
            await self.list_journal(page_size=1)
        except (NSPConnectionError, NSPTimeoutError):
            return False
        return True

    async def list_apps(self) -> list[AppSummary]:
        return [decoding.app(app) for app in (await self._transport.call("ListApps", ListAppsRequest())).apps]

    async def attach(
        self,
        app: str | int,
        *,
        fresh: bool = False,
        window_id: str | None = None,
        signal: bool = False,
        model: bool = True,
    ) -> NSPSession:
        """`app` is a name, part of one, an app id or a pid. `signal` consents to opening a Node inspector by signal.

        With `model=False` the screen is read instead, and `state` has no keys until it is refreshed.
        """
        selector = await self._find(app, window_id)
        if signal:
            await self._transport.call("Attach", build(AttachRequest, **selector, signal=True))
        state = await read_state(self._transport, selector, fresh=fresh, prefix="" if model else "screen")
        if model:
            return NSPSession(self._transport, state)
        return NSPSession(self._transport, structs.replace(state, objects={}, truncated=[], cursor=""), state)

    async def attach_by_pid(
        self, pid: int, *, fresh: bool = False, window_id: str | None = None, signal: bool = False
    ) -> NSPSession:
        return await self.attach(pid, fresh=fresh, window_id=window_id, signal=signal)

    async def wait_for_app(self, app: str | int, *, timeout: float = 60.0, poll_interval: float = 0.1) -> NSPSession:
        """Attaches as soon as the daemon is up and the app is there."""
        deadline = time.monotonic() + timeout
        while True:
            try:
                return await self.attach(app)
            except (NSPNotFoundError, NSPProcessDetachedError, NSPConnectionError) as error:
                if (left := deadline - time.monotonic()) <= 0:
                    raise NSPTimeoutError(
                        f"`{app}` did not appear within {timeout} s. {error}", "wait_timeout"
                    ) from None
            await self._transport.sleep(min(poll_interval, left))

    async def detach(self, app: str | int, *, window_id: str | None = None) -> AppSummary:
        request = build(DetachRequest, **await self._find(app, window_id))
        return decoding.app((await self._transport.call("Detach", request)).app)

    async def get_state(
        self, app: str | int, *, fresh: bool = False, prefix: str = "", window_id: str | None = None
    ) -> SubstrateState:
        return await read_state(self._transport, await self._find(app, window_id), fresh=fresh, prefix=prefix)

    def watch(
        self,
        app: str | int,
        *,
        prefix: str = "",
        window_id: str | None = None,
        max_queue: int = 128,
        auto_reconnect: bool = True,
    ) -> StateStream:
        """`app` is an app id or a pid."""
        selector = select(app, window_id)
        return StateStream(self._transport, selector, prefix=prefix, max_queue=max_queue, auto_reconnect=auto_reconnect)

    async def try_signature(self, app: str | int, toml: str, *, window_id: str | None = None) -> SignatureTrial:
        """How a signature's text would fare on the app. No action runs, and no other client sees it."""
        request = build(AttachRequest, **await self._find(app, window_id), trial_signature=toml)
        return decoding.trial((await self._transport.call("Attach", request)).trial)

    async def list_journal(
        self, *, app_id: str | None = None, page_size: int = 100, page_token: str | None = None
    ) -> JournalPage:
        request = build(ListJournalRequest, app_id=app_id, page_size=page_size, page_token=page_token)
        return decoding.journal_page(await self._transport.call("ListJournal", request))

    async def _find(self, app: str | int, window_id: str | None) -> Selector:
        selector = select(app, window_id)
        if isinstance(app, int) or "pid" in selector or _STABLE_ID.fullmatch(app):
            return selector
        apps = [found for found in await self.list_apps() if window_id in (None, found.window_id)]
        wanted = app.casefold()
        named = (
            [found for found in apps if found.app_id == app]
            or [found for found in apps if found.app_name.casefold() == wanted]
            or [found for found in apps if wanted and wanted in found.app_name.casefold()]
        )
        if len(named) > 1:
            raise NSPAttachError(
                f"{len(named)} apps match `{app}`. Name one by its id: {_listed(named)}.", "ambiguous_app"
            )
        if named:
            return Selector(app_id=named[0].app_id, window_id=named[0].window_id or "")
        if _FIRST_ID.fullmatch(app):
            return selector
        running = f"Running: {_listed(apps)}." if apps else "`nsp launch` starts one that NSP can reach."
        raise NSPNotFoundError(f"No app matches `{app}`. {running}", "app_not_found")


def _listed(apps: list[AppSummary]) -> str:
    return ", ".join(f"{app.app_name[:60]!r} ({app.app_id})" for app in apps[:20])
