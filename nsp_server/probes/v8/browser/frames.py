"""The frames of a tab, in whatever process each runs, and the helper in each one's document."""

import asyncio
import itertools
import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, TypeAlias, TypeVar

import msgspec

from nsp_server.probes import wire
from nsp_server.probes.v8.browser.identity import identity_of
from nsp_server.probes.v8.devtools import Client, ClosedError, DevToolsError, Json, Session
from nsp_server.probes.v8.screen import scripts
from nsp_server.tasks import Tasks
from nsp_server.wakeup import Wakeup

# Each document numbers its nodes within a span of its own.
IDS_PER_DOCUMENT = 2**32
# The browser keeps each object that the page logs for us, until it is told to let go.
_LOGS_PER_RELEASE = 200

_T = TypeVar("_T")
_Handler: TypeAlias = Callable[[Session, Json], None]


class HelperError(Exception):
    """The helper's own code threw."""


class Document:
    """Its methods raise `DevToolsError` once the document is gone, or `ClosedError` if its process is too."""

    def __init__(self, session: Session, context: Json, number: int) -> None:
        self.session = session
        self.frame: str = context["auxData"]["frameId"]
        self.context: int = context["id"]
        self.base = number * IDS_PER_DOCUMENT
        self.created_at = time.monotonic()
        # Plain ids begin anew in each process, so a call could land in the next document.
        self._unique = context["uniqueId"]

    async def call(self, shape: type[_T], method: str, *arguments: Any) -> _T:
        return wire.decode((await self.run(**_calling(method, arguments)))["value"], shape)

    def post(self, method: str, *arguments: Any) -> None:
        self.session.post("Runtime.callFunctionOn", {"uniqueContextId": self._unique, **_calling(method, arguments)})

    async def run(self, **parameters: Any) -> Json:
        reply = await self.session.send("Runtime.callFunctionOn", {"uniqueContextId": self._unique, **parameters})
        if details := reply.get("exceptionDetails"):
            raise HelperError(details.get("exception", {}).get("description", details["text"])[:600])
        result: Json = reply["result"]
        return result


class Frames:
    def __init__(self, client: Client, session: Session, top: str) -> None:
        self.session = session
        self.top = top
        self.documents: dict[str, Document] = {}
        # For all who wait on something in the tab.
        self.wakeup = Wakeup()
        self._client = client
        self._name = f"nsp_{secrets.token_hex(8)}"
        self._urls: dict[str, str] = {}
        self._parents: dict[str, str] = {}
        self._sessions: list[Session] = []
        self._entering: set[asyncio.Task[None]] = set()
        self._contexts: dict[Session, dict[int, str]] = {}
        self._handlers: list[tuple[str, _Handler]] = []
        self._listeners: dict[str, list[Callable[[Document, Any], None]]] = {}
        self._commands: list[tuple[str, Json]] = []
        self._numbers = itertools.count()
        self._logs = 0
        self._tasks = Tasks()
        self._starting: asyncio.Task[None] | None = None
        self.on("Runtime.executionContextCreated", self._context_created)
        self.on("Runtime.executionContextDestroyed", lambda at, event: self._drop(at, event["executionContextId"]))
        self.on("Runtime.executionContextsCleared", lambda at, _: self._drop(at))
        self.on("Inspector.targetCrashed", lambda at, _: self._drop(at))
        self.on("Runtime.bindingCalled", self._told)
        self.on("Runtime.consoleAPICalled", self._logged)
        self.on("Page.frameNavigated", lambda _, event: self._note({"frame": event["frame"]}))
        self.on("Page.navigatedWithinDocument", lambda _, event: self._urls.update({event["frameId"]: event["url"]}))
        self.on("Page.frameAttached", self._frame_attached)
        self.on("Page.frameDetached", self._frame_detached)
        self.on("Target.attachedToTarget", self._attached)

    async def start(self) -> None:
        """Until this is first called, the tab pays nothing."""
        if self._starting is None:
            self._starting = self._tasks.start(self._enter(self.session, is_worker=False))
        await asyncio.shield(self._starting)

    def close(self) -> None:
        self._tasks.cancel()
        for document in self.documents.values():
            document.post("close")

    def on(self, event: str, handler: _Handler) -> None:
        """For the tab's session, and those of its frames and workers."""
        self._handlers.append((event, handler))
        for session in self._sessions:
            session.on(event, partial(handler, session))

    def hear(self, kind: str, listener: Callable[[Document, Any], None]) -> None:
        """For what a helper tells between calls, and for `created`, which is told of each new document."""
        self._listeners.setdefault(kind, []).append(listener)

    def enable(self, method: str, parameters: Json) -> None:
        """Sends a command to each session, now and to come."""
        self._commands.append((method, parameters))
        self.post(method, parameters)

    def post(self, method: str, parameters: Json) -> None:
        for session in self._sessions:
            session.post(method, parameters)

    @property
    def is_entering(self) -> bool:
        return bool(self._entering)

    def frame_of(self, session: Session, context: int) -> str | None:
        """None for a context that is not the page's own, such as an extension's."""
        return self._contexts.get(session, {}).get(context)

    def has(self, frame: str) -> bool:
        return frame == self.top or frame in self._parents

    def url(self, frame: str) -> str:
        return self._urls.get(frame, "")

    def identity(self, frame: str) -> str:
        """A frame with no address of its own belongs to its parent's app."""
        url = self.url(frame)
        found = "" if url.startswith("data:") and frame != self.top else identity_of(url)
        return found or ("" if frame == self.top else self.identity(self._parents.get(frame, self.top)))

    async def top_document(self) -> Document:
        while (document := self.documents.get(self.top)) is None:
            if self.session.closed is not None:
                raise ClosedError(self.session.closed, sent=False)
            await self.wakeup.wait()
        return document

    async def _enter(self, session: Session, *, is_worker: bool) -> None:
        self._sessions.append(session)
        session.on_close(lambda _: self._left(session))
        for event, handler in self._handlers:
            session.on(event, partial(handler, session))
        for command in self._commands:
            session.post(*command)
        if is_worker:
            session.post("Runtime.runIfWaitingForDebugger")
            return
        script = "Page.addScriptToEvaluateOnNewDocument"
        kinds = [{"type": "iframe"}, {"type": "worker"}]
        session.post("Page.enable")
        session.post("Runtime.enable")
        session.post("Runtime.addBinding", {"name": self._name, "executionContextName": self._name})
        session.post(
            "Target.setAutoAttach",
            {"autoAttach": True, "waitForDebuggerOnStart": False, "flatten": True, "filter": kinds},
        )
        session.post(
            script, {"source": scripts.page_world(self._name), "includeCommandLineAPI": True, "runImmediately": True}
        )
        session.post(script, {"source": scripts.helper(self._name), "worldName": self._name, "runImmediately": True})
        self._note((await session.send("Page.getFrameTree"))["frameTree"])

    def _note(self, tree: Json) -> None:
        frame = tree["frame"]
        self._urls[frame["id"]] = frame.get("unreachableUrl") or frame["url"] + frame.get("urlFragment", "")
        if "parentId" in frame:
            self._parents[frame["id"]] = frame["parentId"]
        for child in tree.get("childFrames", ()):
            self._note(child)

    def _frame_attached(self, _: Session, event: Json) -> None:
        self._parents[event["frameId"]] = event["parentFrameId"]

    def _frame_detached(self, _: Session, event: Json) -> None:
        if event.get("reason") != "swap":
            self._parents.pop(event["frameId"], None)
            self._urls.pop(event["frameId"], None)

    def _attached(self, parent: Session, event: Json) -> None:
        session = self._client.adopt(event["sessionId"], parent)
        task = self._tasks.start(self._enter(session, is_worker=event["targetInfo"]["type"] == "worker"))
        self._entering.add(task)
        task.add_done_callback(self._entering.discard)
        task.add_done_callback(lambda _: self.wakeup.wake_all())

    def _left(self, session: Session) -> None:
        self._sessions.remove(session)
        self._drop(session)
        self._contexts.pop(session, None)

    def _context_created(self, session: Session, event: Json) -> None:
        context = event["context"]
        if context.get("auxData", {}).get("isDefault"):
            self._contexts.setdefault(session, {})[context["id"]] = context["auxData"]["frameId"]
        elif context["name"] == self._name:
            document = Document(session, context, next(self._numbers))
            self.documents[document.frame] = document
            self._announce("created", document, None)
            self.wakeup.wake_all()

    def _drop(self, session: Session, context: int | None = None) -> None:
        known = self._contexts.get(session, {})
        self._contexts[session] = {number: frame for number, frame in known.items() if context not in (None, number)}
        for frame, document in list(self.documents.items()):
            if document.session is session and context in (None, document.context):
                del self.documents[frame]
        self.wakeup.wake_all()

    def _told(self, session: Session, event: Json) -> None:
        for document in list(self.documents.values()):
            if (document.session, document.context, self._name) == (
                session,
                event["executionContextId"],
                event["name"],
            ):
                with suppress(msgspec.DecodeError):
                    kind, value = msgspec.json.decode(event["payload"])
                    self._announce(kind, document, value)

    def _announce(self, kind: str, document: Document, value: Any) -> None:
        for listener in self._listeners.get(kind, ()):
            listener(document, value)

    def _logged(self, session: Session, _: Json) -> None:
        self._logs += 1
        if self._logs % _LOGS_PER_RELEASE == 0:
            session.post("Runtime.releaseObjectGroup", {"objectGroup": "console"})


GONE = (DevToolsError, ClosedError)


def _calling(method: str, arguments: tuple[Any, ...]) -> Json:
    return {
        "functionDeclaration": "(method, values) => helper.call(method, values)",
        "arguments": [{"value": method}, {"value": arguments}],
        "awaitPromise": True,
    }
