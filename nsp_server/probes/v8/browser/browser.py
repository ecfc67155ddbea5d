"""One running browser: the connection that is kept to it, and its tabs."""

import asyncio
import time
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import psutil

from nsp_server.model.apps import Candidate, ProbeStatus, Process, Runtime
from nsp_server.model.errors import Code, NspError
from nsp_server.probes.v8 import endpoints
from nsp_server.probes.v8.activity.downloads import Downloads
from nsp_server.probes.v8.browser.identity import identity_of
from nsp_server.probes.v8.browser.processes import PortEndpoint, endpoint_of, is_electron
from nsp_server.probes.v8.browser.renderer import NO_RENDERER, Renderer, has_renderer, trace_renderer
from nsp_server.probes.v8.browser.tab import Tab
from nsp_server.probes.v8.devtools import Client, ClosedError, DevToolsError, Json, Session
from nsp_server.system.linux import proc
from nsp_server.tasks import Tasks

# Discovery waits this long for a look at the tabs. A slower look goes on, and the last one stands in for it.
PATIENCE_S = 5.0
TRACE_TIMEOUT_S = 10.0

_NO_DEBUGGING = {
    "chrome": "This browser was started without debugging. Open the app with `nsp launch URL`, or switch "
    "debugging on at chrome://inspect/#remote-debugging.",
    "electron": "This app was started without debugging. Quit it, and start it with `nsp launch -- COMMAND`.",
}
_NO_TABS = "This browser shows no web page. Open the app in it."
_SILENT = "The browser is not answering. If it is stopped or hung, resume or restart it."
_PROMPTING = "The browser is asking whether to allow remote debugging. Choose Allow there."
_DECLINED = "The browser did not allow remote debugging. Run `nsp attach {pid}` to be asked again, and choose Allow."


class Browser:
    _downloads: Downloads

    def __init__(self, process: Process) -> None:
        self._process = process
        self._kind = "electron" if is_electron(Path(process.exe)) else "chrome"
        self._client: Client | None = None
        self._declined: PortEndpoint | None = None
        self._renderers: dict[str, Renderer] = {}
        self._tracing = asyncio.Lock()
        # Discovery's traces wait here first, so that an attach waits for one of them at most.
        self._queue = asyncio.Lock()
        self._tasks = Tasks()
        self._looking: asyncio.Task[None] | None = None
        self._patient_until = 0.0
        self._apps = [self._itself(ProbeStatus.REFUSED, _SILENT)]

    async def apps(self) -> list[Candidate]:
        """Its tabs; or, when none can be seen, the browser itself, with the reason."""
        if self._looking is None or self._looking.done():
            self._looking = self._tasks.start(self._look())
            self._patient_until = time.monotonic() + PATIENCE_S
        looking = self._looking
        await asyncio.wait([looking], timeout=max(0, self._patient_until - time.monotonic()))
        if looking.done() and not looking.cancelled():
            looking.result()
        return self._apps

    async def open(self, app: Candidate) -> Tab:
        if app.window_id is None:
            self._declined = None
            detail = (await self.apps())[0].detail
            raise NspError(Code.ATTACH_REFUSED, detail or "That is the browser. Name one of the tabs in `nsp apps`.")
        try:
            if self._client is None:
                raise ClosedError("", sent=False)
            session = await self._client.attach(app.window_id)
        except (DevToolsError, ClosedError):
            raise NspError(Code.PROBE_DETACHED, "The tab was closed. Open it again.") from None
        return await Tab(self._client, session, app, self._locate, self._downloads).open()

    async def close(self) -> None:
        self._tasks.cancel()
        if self._client:
            await self._client.close()

    async def _look(self) -> None:
        if self._client is None or self._client.root.closed is not None:
            self._client = await self._connect()
            if self._client:
                self._downloads = Downloads(self._client.root)
        if (client := self._client) is None:
            return
        try:
            targets = (await client.root.send("Target.getTargets"))["targetInfos"]
        except (DevToolsError, ClosedError):
            self._apps = []
            return
        pages = [t for t in targets if t["type"] in ("page", "webview") and not t.get("subtype")]
        open_ids = {page["targetId"] for page in pages}
        tabs = await asyncio.gather(*(self._tab(client, page) for page in pages if identity_of(page["url"])))
        self._renderers = {target: found for target, found in self._renderers.items() if target in open_ids}
        self._apps = [tab for tab in tabs if tab] or [self._itself(ProbeStatus.REFUSED, _NO_TABS, listed=False)]

    async def _connect(self) -> Client | None:
        endpoint = await asyncio.to_thread(endpoint_of, self._process)
        if endpoint is None:
            self._apps = [self._itself(ProbeStatus.REFUSED, _NO_DEBUGGING[self._kind])]
            return None
        if endpoint == self._declined:
            return None
        prompting = endpoint if isinstance(endpoint, PortEndpoint) and endpoint.prompts else None
        if prompting:
            self._apps = [self._itself(ProbeStatus.NEEDS_CONSENT, _PROMPTING)]
        try:
            return await Client.connect(await _address(endpoint))
        except OSError as error:
            if prompting:
                # Connecting again at every discovery would put the question to the user again and again.
                self._declined = prompting
                self._apps = [self._itself(ProbeStatus.NEEDS_CONSENT, _DECLINED.format(pid=self._process.pid))]
            else:
                detail = f"The browser's debugging endpoint cannot be used: {error}. Restart it with `nsp launch`."
                self._apps = [self._itself(ProbeStatus.REFUSED, detail)]
            return None

    async def _tab(self, client: Client, page: Json) -> Candidate | None:
        target, identity = page["targetId"], identity_of(page["url"])
        renderer = self._renderers.get(target)
        alive = True
        # Even a page of the same origin may be given another renderer.
        if not (renderer and _document(renderer.url) == _document(page["url"]) and psutil.pid_exists(renderer.pid)):
            if not any((app.window_id, app.identity) == (target, identity) for app in self._apps):
                self._publish(self._candidate(page, None, alive=True))
            try:
                session = await client.attach(target)
                try:
                    alive = await has_renderer(session)
                    async with self._queue:
                        renderer = await self._locate(target, session) if alive else None
                finally:
                    client.detach(session)
            except (DevToolsError, ClosedError):
                return None
        if renderer and identity_of(renderer.url) != identity:
            # The page is still on its way, so the tab is not yet that app.
            return None
        return self._publish(self._candidate(page, renderer, alive=alive))

    def _publish(self, tab: Candidate) -> Candidate:
        """Tabs are traced one at a time. If that outlasts discovery's patience, all are listed as far as known."""
        self._apps = [*(app for app in self._apps if app.window_id not in (None, tab.window_id)), tab]
        return tab

    def _candidate(self, page: Json, renderer: Renderer | None, *, alive: bool) -> Candidate:
        identity = identity_of(page["url"])
        return Candidate(
            runtime=Runtime.V8,
            runtime_name=self._kind,
            process=self._process,
            pid=renderer.pid if renderer else self._process.pid,
            name=page["title"] or identity,
            identity=identity,
            window_id=page["targetId"],
            url=page["url"],
            title=page["title"],
            status=ProbeStatus.AVAILABLE if alive else ProbeStatus.REFUSED,
            detail="" if alive else NO_RENDERER,
        )

    async def _locate(self, target: str, session: Session) -> Renderer | None:
        self._renderers.pop(target, None)
        with suppress(TimeoutError, ClosedError):
            async with self._tracing, asyncio.timeout(TRACE_TIMEOUT_S):
                if renderer := await trace_renderer(session):
                    pid = proc.outer_pid(renderer.pid, seen_by=self._process.pid)
                    self._renderers[target] = renderer._replace(pid=pid or self._process.pid)
        return self._renderers.get(target)

    def _itself(self, status: ProbeStatus, detail: str, *, listed: bool = True) -> Candidate:
        return Candidate(
            runtime=Runtime.V8,
            runtime_name=self._kind,
            process=self._process,
            pid=self._process.pid,
            name=Path(self._process.exe).stem,
            identity=self._process.exe,
            status=status,
            detail=detail,
            listed=listed,
        )


def _document(url: str) -> str:
    return url.partition("#")[0]


async def _address(endpoint: Path | PortEndpoint) -> Path | str:
    if isinstance(endpoint, Path):
        return endpoint
    path = endpoint.path
    if path is None:
        version = await endpoints.ask(endpoint.port, "/json/version", dict[str, str])
        # Only the path is taken on trust: the address stays the one that the browser owns.
        path = urlsplit(version.get("webSocketDebuggerUrl", "")).path
    return endpoint.port.url("ws", path)
