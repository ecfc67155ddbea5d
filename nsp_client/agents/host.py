"""What the MCP server runs on: a daemon, found or started, and the browsers that it opens."""

import asyncio
import os
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from urllib.parse import urlsplit

import psutil

from nsp_client.agents.reply import Refusal
from nsp_client.blocking import BlockingClient
from nsp_client.client import NSPClient
from nsp_client.errors import NSPAuthError, NSPNotFoundError, NSPTimeoutError
from nsp_client.home import Home
from nsp_client.session import NSPSession
from nsp_client.state import AppSummary
from nsp_client.testing import app as launching
from nsp_client.testing.daemon import Daemon
from nsp_client.testing.processes import Child

MAX_SESSIONS = 16
MAX_BROWSERS = 8
LAUNCH_TIMEOUT_S = 45.0
# How long a new page gets to show some data, which a page with none never does.
LOAD_TIMEOUT_S = 5.0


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
        """With a current state. Only ids are remembered, since a name can come to mean another app."""
        session = self._sessions.pop(app, None)
        try:
            if session:
                await session.refresh()
        except NSPNotFoundError:
            session = None
        session = session or await (await self.client()).attach(app)
        self._sessions[session.app_id] = session
        if len(self._sessions) > MAX_SESSIONS:
            del self._sessions[next(iter(self._sessions))]
        return session

    async def launch(self, url: str) -> NSPSession:
        if not _is_web_address(url):
            raise Refusal("Give a whole http:// or https:// URL. Files and commands are not opened.", "invalid_request")
        await (await self.client()).list_apps()
        session = await self.session(await asyncio.to_thread(self._open, url))
        with suppress(NSPTimeoutError):
            await session.wait_for(lambda state: state.objects, timeout=LOAD_TIMEOUT_S)
        return session

    def close(self) -> None:
        self._started.close()

    def _open(self, url: str) -> str:
        if sum(child.process.poll() is None for child in self._browsers) >= MAX_BROWSERS:
            raise Refusal(f"{MAX_BROWSERS} browsers are open. Use one of them, or have one closed.", "too_large")
        stack = self._started.enter_context(ExitStack())
        child = launching.start([url], _scratch(stack), headless=self._headless)
        stack.callback(child.stop)
        self._browsers.append(child)
        try:
            with self._daemon.blocking_client() if self._daemon else BlockingClient() as client:
                return launching.attach(client, child, ready="true", name="", timeout=LAUNCH_TIMEOUT_S).app_id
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
        folder = home.path
        if self._only and (target := home.announced().get("target")) and _answers(target):
            # The home's own daemon stays the one that other clients find.
            folder = _scratch(self._started)
            for shared in (home.config, home.signatures, home.database):
                if shared.exists():
                    (folder / shared.name).symlink_to(shared.resolve())
        # This process is the parent of the browsers that it opens.
        only = [*self._only, os.getpid()] if self._only else None
        daemon = Daemon(folder, only=only, key=os.environ.get("NSP_API_KEY", "").strip(), rate_limit=True)
        self._daemon = self._started.enter_context(daemon)


def _scratch(stack: ExitStack) -> Path:
    return Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="nsp-", ignore_cleanup_errors=True)))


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
