"""What the MCP server runs on: a daemon, found or started, and the browsers that it opens."""

import asyncio
import os
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from urllib.parse import urlsplit

import psutil

from nsp_client.agents.reply import Refusal
from nsp_client.blocking import BlockingClient
from nsp_client.client import NSPClient
from nsp_client.errors import (
    NSPAuthError,
    NSPConnectionError,
    NSPError,
    NSPNotFoundError,
    NSPProcessDetachedError,
    NSPTimeoutError,
)
from nsp_client.home import Home
from nsp_client.session import NSPSession
from nsp_client.state import AppSummary
from nsp_client.testing import app as launching
from nsp_client.testing.daemon import Daemon
from nsp_client.testing.processes import Child, wait_until

MAX_SESSIONS = 16
MAX_BROWSERS = 8
LAUNCH_TIMEOUT_S = 45.0
# How long a new page gets to show something; to stop changing after that; and what counts as having stopped.
LOAD_TIMEOUT_S, RESTLESS_S, QUIET_S = 8.0, 2.0, 0.3
MODEL_WAIT_S = 1.0
RIVAL_START_S = 5.0


class Host:
    """All that it starts ends when it is closed. With `only`, it never uses a daemon that sees more."""

    def __init__(self, only: Sequence[int] = (), *, headless: bool = False) -> None:
        self._only = list(only)
        self._headless = headless
        self._started = ExitStack()
        self._daemon: Daemon | None = None
        self._client: NSPClient | None = None
        self._sessions: dict[str, NSPSession] = {}
        self._browsers: list[Child] = []
        self._own_tabs: set[str] = set()
        self._connecting = asyncio.Lock()

    async def client(self) -> NSPClient:
        async with self._connecting:
            if self._client is None:
                await asyncio.to_thread(self._find_or_start_daemon)
                self._client = self._daemon.client() if self._daemon else NSPClient()
            return self._client

    async def disconnect(self) -> None:
        """The next call looks for a daemon again."""
        client, self._client, self._sessions = self._client, None, {}
        if client:
            await client.close()

    async def apps(self) -> list[AppSummary]:
        """Without this server and its helpers, which are native programs like any other to the daemon."""
        found = await (await self.client()).list_apps()
        own = {os.getpid(), *(member.pid for member in psutil.Process().children(recursive=True))}
        return [app for app in found if app.runtime != "native" or app.pid not in own]

    async def session(self, app: str) -> NSPSession:
        """Only ids are remembered, since a name can come to mean another app."""
        session = self._sessions.pop(app, None) or await self._attach(app)
        known = self._sessions.pop(session.app_id, None)
        # The id outlives its tab, and a session does not.
        if known and known.state.context.window_id == session.state.context.window_id:
            session = known
        self._sessions[session.app_id] = session
        if len(self._sessions) > MAX_SESSIONS:
            del self._sessions[next(iter(self._sessions))]
        return session

    async def successor(self, app: str) -> str | None:
        """Forgets the app's session. If its tab now shows another site, gives that app's id."""
        session = self._sessions.pop(app, None)
        if not (session and (window := session.state.context.window_id)):
            return None
        return next((a.app_id for a in await self.apps() if a.window_id == window and a.app_id != app), None)

    def is_own_browser(self, session: NSPSession) -> bool:
        return session.state.context.window_id in self._own_tabs

    @property
    def lacks_display(self) -> bool:
        has_display = sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))
        return not (has_display or self._headless or os.environ.get("NSP_HEADLESS", "") not in ("", "0"))

    async def launch(self, url: str) -> NSPSession:
        """Returns once the page shows something, and has stopped changing."""
        if not _is_web_address(url):
            raise Refusal("Give a whole http:// or https:// URL. Files and commands are not opened.", "invalid_request")
        await (await self.client()).list_apps()
        app: str | None = await asyncio.to_thread(self._open, url)
        while True:
            assert app is not None
            try:
                session = await self.session(app)
                await _until_drawn(session)
                # The search for a large app's model goes on in the daemon, while the agent reads the screen.
                with suppress(NSPError, TimeoutError):
                    await asyncio.wait_for(session.refresh(), MODEL_WAIT_S)
                return session
            except (NSPNotFoundError, NSPProcessDetachedError):
                # Its script sent it on, such as to a sign-in page.
                if (app := await self.successor(app)) is None:
                    raise

    def close(self) -> None:
        self._started.close()

    async def _attach(self, app: str) -> NSPSession:
        session = await (await self.client()).attach(app, model=False)
        # A tab keeps its id for life, but not its process, so it is judged while the pid is new.
        if (tab := session.state.context.window_id) and any(
            member.pid == session.pid for child in self._browsers for member in child.family()
        ):
            self._own_tabs.add(tab)
        return session

    def _open(self, url: str) -> str:
        if sum(child.process.poll() is None for child in self._browsers) >= MAX_BROWSERS:
            raise Refusal(f"{MAX_BROWSERS} browsers are open. Use one of them, or have one closed.", "too_large")
        stack = self._started.enter_context(ExitStack())
        child = launching.start([url], _scratch(stack), headless=self._headless)
        stack.callback(child.stop)
        self._browsers.append(child)
        try:
            with self._daemon.blocking_client() if self._daemon else BlockingClient() as client:
                return launching.attach(client, child, ready=False, name="", timeout=LAUNCH_TIMEOUT_S).app_id
        except BaseException as error:
            stack.close()
            if isinstance(error, NSPTimeoutError) and not self._daemon:
                error.message += " A daemon that was started with --only does not see new browsers."
            raise

    def _find_or_start_daemon(self) -> None:
        if self._daemon and self._daemon.is_running:
            return
        self._daemon, home = None, Home()
        if not self._only and (os.environ.get("NSP_TARGET") or _answers(None)):
            return
        if not (self._only and _is_served(home)):
            try:
                self._start_daemon(home.path)
                return
            except NSPConnectionError:
                # A home has one daemon, and another may have begun at the same moment.
                if not wait_until(lambda: _is_served(home), RIVAL_START_S):
                    raise
        if self._only:
            # The home's own daemon stays the one that other clients find.
            folder = _scratch(self._started)
            home.grants.mkdir(mode=0o700, exist_ok=True)
            for shared in (home.config, home.signatures, home.database, home.grants):
                if shared.exists():
                    (folder / shared.name).symlink_to(shared.resolve())
            self._start_daemon(folder)

    def _start_daemon(self, folder: Path) -> None:
        # This process is the parent of the browsers that it opens.
        only = [*self._only, os.getpid()] if self._only else None
        daemon = Daemon(folder, only=only, key=os.environ.get("NSP_API_KEY", "").strip(), rate_limit=True)
        self._daemon = self._started.enter_context(daemon)


async def _until_drawn(session: NSPSession) -> None:
    """A page with no controls is likely to be loading still, so it gets longer."""
    async with session.watch(prefix="screen") as stream:
        deadline = time.monotonic() + LOAD_TIMEOUT_S
        while (left := deadline - time.monotonic()) > 0:
            state = stream.state
            if has_controls := bool(state.get_str("screen.order").strip()):
                deadline = min(deadline, time.monotonic() + RESTLESS_S)
            patience = QUIET_S if has_controls else RESTLESS_S if state.get("screen.text") else left
            if await stream.next(min(patience, left)) is None:
                return


def _scratch(stack: ExitStack) -> Path:
    return Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="nsp-", ignore_cleanup_errors=True)))


def _is_served(home: Home) -> bool:
    return bool((target := home.announced().get("target")) and _answers(target))


def _answers(target: str | None) -> bool:
    try:
        with BlockingClient(target=target, timeout=10) as client:
            return client.ping()
    except NSPAuthError:
        return True


def _is_web_address(url: str) -> bool:
    try:
        return url.startswith(("http://", "https://")) and url.isprintable() and bool(urlsplit(url).hostname)
    except ValueError:
        return False
