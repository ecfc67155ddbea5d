"""An attached tab: its renderer, and the dialogs and crashes that keep it from answering."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Self

import psutil

from nsp_server.model.apps import Candidate
from nsp_server.model.errors import Code, NspError
from nsp_server.probes.v8.activity.activity import TabActivity
from nsp_server.probes.v8.activity.downloads import Downloads
from nsp_server.probes.v8.browser.dialogs import Dialogs
from nsp_server.probes.v8.browser.frames import Frames
from nsp_server.probes.v8.browser.identity import identity_of
from nsp_server.probes.v8.browser.renderer import NO_RENDERER, Renderer, has_renderer
from nsp_server.probes.v8.browser.webmcp import PageTools
from nsp_server.probes.v8.devtools import Client, ClosedError, DevToolsError, Json, Session
from nsp_server.probes.v8.host import Host, WorkerFound
from nsp_server.probes.v8.screen.screen import TabScreen
from nsp_server.tasks import Tasks

# A silent renderer is given another spell for as long as it is seen working.
SPELL_S = 3.0
_SPELLS = 8
_WORKING_CPU_S = 0.05
_WAITING = "The tab is not answering, most likely because a dialog is open in it. Answer the dialog; NSP never does."
_BUSY = "The tab is too busy to answer. Try again once it responds."


class Tab(Host):
    def __init__(
        self,
        client: Client,
        session: Session,
        app: Candidate,
        locate: Callable[[str, Session], Awaitable[Renderer | None]],
        downloads: Downloads,
    ) -> None:
        super().__init__(session, app.pid)
        self._app = app
        self._client = client
        self._locate = locate
        self._isolate: object = None
        self._tasks = Tasks()
        self._frames = Frames(client, session, app.window_id or "")
        self.tools: PageTools = PageTools(session, self._frames.top)
        dialogs = Dialogs(self._frames)
        self.activity: TabActivity = TabActivity(self._frames, dialogs, client.root, downloads)
        self.screen: TabScreen = TabScreen(self._frames, dialogs, self.activity)

    async def open(self) -> Self:
        session = self.session
        try:
            if not await has_renderer(session):
                raise NspError(Code.ATTACH_REFUSED, NO_RENDERER)
            session.on("Inspector.targetCrashed", lambda _: session.end(NO_RENDERER))
            session.on("Page.javascriptDialogOpening", self._dialog_opened)
            session.on("Page.javascriptDialogClosed", lambda _: self._block(None))
            session.on("Page.frameNavigated", self._navigated)
            if self._app.window_id and self.pid == self._app.process.pid:
                await self._follow_renderer(self._app.window_id)
            await self._enable_page_events()
            self.tools.enable()
            await self._check_identity()
            self._isolate = await self.unless_blocked(self._isolate_now())
        except BaseException as error:
            await self.release()
            if isinstance(error, ClosedError | DevToolsError):
                raise NspError(Code.PROBE_DETACHED, session.closed or str(error)) from error
            raise
        return self

    async def follow_workers(self, found: WorkerFound) -> None:
        """On a session of its own, as each session has one setting for what it attaches to."""

        def attached(event: Json) -> None:
            session = self._client.adopt(event["sessionId"], watching)
            # A frame of another origin is another app, and so are its workers.
            url = event["targetInfo"]["url"]
            if identity_of(url.removeprefix("blob:")) == self._app.identity or not url.startswith(
                ("http", "blob:http")
            ):
                found(url, lambda: asyncio.sleep(0, Host(session, self.pid, is_web_worker=True)))

        wanted = {"autoAttach": True, "waitForDebuggerOnStart": False, "flatten": True, "filter": [{"type": "worker"}]}
        with suppress(DevToolsError, ClosedError):
            watching = await self._client.attach(self._app.window_id or "")
            self.session.on_close(lambda _: self._client.detach(watching))
            watching.on("Target.attachedToTarget", attached)
            await watching.send("Target.setAutoAttach", wanted)

    def call_sent(self) -> None:
        self.screen.capture_early()

    def call_ended(self) -> None:
        self.activity.early.follows_call = True

    async def release(self) -> None:
        self._tasks.cancel()
        self.screen.close()
        self.activity.close()
        self._frames.close()
        self._client.detach(self.session)

    async def _enable_page_events(self) -> None:
        """A dialog that opened before the attach sends no event. It shows as a renderer that is silent and idle."""
        enabling = self._tasks.start(self.session.send("Page.enable"))
        for _ in range(_SPELLS):
            before = _cpu_seconds(self.pid)
            await asyncio.wait([enabling], timeout=SPELL_S)
            if enabling.done():
                enabling.result()
                return
            if _cpu_seconds(self.pid) - before < _WORKING_CPU_S:
                raise NspError(Code.EXECUTION_TIMEOUT, _WAITING)
        raise NspError(Code.EXECUTION_TIMEOUT, _BUSY)

    async def _check_identity(self) -> None:
        """The tab may have moved on since it was listed, or be listed under a page that is still on its way."""
        frame = (await self.unless_blocked(self.session.send("Page.getFrameTree")))["frameTree"]["frame"]
        if identity_of(frame.get("unreachableUrl") or frame["url"]) != self._app.identity:
            raise NspError(Code.PROBE_DETACHED, "The tab is not on that site now. `nsp apps` lists what it shows.")

    def _dialog_opened(self, dialog: Json) -> None:
        self._block(
            f"The tab is waiting on a dialog ({dialog['type']}: {dialog['message'][:200]!r}). "
            "Answer it in the browser, or with `screen.answer`."
        )

    def _navigated(self, event: Json) -> None:
        if "parentId" not in event["frame"]:
            self._tasks.start(self._follow_load(event["frame"]["id"]))

    async def _follow_load(self, target: str) -> None:
        """Finding the renderer slows the page's load, and mostly it is the one that it was."""
        isolate = await self._isolate_now()
        if isolate != self._isolate:
            self._isolate = isolate
            await self._follow_renderer(target)

    async def _isolate_now(self) -> object:
        return (await self.session.send("Runtime.getIsolateId"))["id"]

    async def _follow_renderer(self, target: str) -> None:
        if renderer := await self._locate(target, self.session):
            self.pid = renderer.pid


def _cpu_seconds(pid: int) -> float:
    try:
        times = psutil.Process(pid).cpu_times()
    except psutil.Error:
        return 0.0
    return times.user + times.system
