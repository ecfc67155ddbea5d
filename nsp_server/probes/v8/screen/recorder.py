"""What a person does in a tab: in its documents, in its dialogs, and with the browser's own controls."""

import asyncio
import time
from collections.abc import AsyncGenerator
from contextlib import suppress

import msgspec
from msgspec import Struct, structs

from nsp_server.model.errors import Code, NspError
from nsp_server.model.input import Answer, Back, Gesture, Goto, Input
from nsp_server.model.screen import Details, Node, ScreenCapture
from nsp_server.probes.v8.browser.dialogs import Dialogs
from nsp_server.probes.v8.browser.frames import GONE, Document, Frames
from nsp_server.probes.v8.devtools import Json, Session
from nsp_server.probes.v8.screen.reader import FRAME_S, Reader
from nsp_server.tasks import Tasks

# A page goes back by itself, unannounced, this soon after a click on its own button for that.
_BY_PAGE_S = 0.3


class _Told(Struct):
    input: Input
    # None when it is that of the document's last gesture.
    screen: ScreenCapture | None


class Recorder:
    """A gesture's screen is that of its own frame."""

    def __init__(self, frames: Frames, dialogs: Dialogs, reader: Reader) -> None:
        self._frames = frames
        self._dialogs = dialogs
        self._reader = reader
        self._queues: list[asyncio.Queue[Gesture]] = []
        self._screens: dict[str, ScreenCapture] = {}
        self._is_page_leaving = False
        self._gestured_at = 0.0
        self._tasks = Tasks()
        frames.hear("gesture", self._told)
        frames.hear("offers", lambda document, _: self._look_around(document))
        frames.hear("created", self._created)
        frames.on("Page.frameRequestedNavigation", self._requested)
        frames.on("Page.frameStartedNavigating", self._started)
        frames.on("Page.javascriptDialogClosed", self._answered)

    async def record(self) -> AsyncGenerator[Gesture | None, None]:
        queue = asyncio.Queue[Gesture]()
        self._queues.append(queue)
        closed = self._tasks.start(self._closed())
        try:
            for document in list(self._frames.documents.values()):
                with suppress(*GONE, TimeoutError):
                    await asyncio.wait_for(document.call(object, "record", document.base, True), FRAME_S)
            yield None
            while not (closed.done() and queue.empty()):
                getting = self._tasks.start(queue.get())
                await asyncio.wait([getting, closed], return_when=asyncio.FIRST_COMPLETED)
                if not getting.cancel():
                    yield getting.result()
            raise NspError(Code.PROBE_DETACHED, self._frames.session.closed or "")
        finally:
            self._queues.remove(queue)
            if not self._queues:
                self._tasks.cancel()
                self._screens.clear()
                for document in self._frames.documents.values():
                    document.post("record", document.base, False)

    async def _closed(self) -> None:
        while self._frames.session.closed is None:
            await self._frames.wakeup.wait()

    def _add(self, input: Input, screen: ScreenCapture) -> None:
        for queue in self._queues:
            queue.put_nowait(Gesture(input, structs.replace(screen, url=self._frames.url(self._frames.top))))

    def _created(self, document: Document, _: object) -> None:
        if self._queues:
            document.post("record", document.base, True)

    def _look_around(self, document: Document) -> None:
        self._tasks.start(self._reader.look_around(document))

    def _told(self, document: Document, message: Json) -> None:
        told, self._gestured_at = msgspec.convert(message, _Told), time.monotonic()
        if screen := told.screen:
            root = Node(document.base + 1, [screen.root], details=Details(frame=self._frames.identity(document.frame)))
            self._screens[document.frame] = ScreenCapture(True, root.id, [*screen.nodes, root], screen.focus)
        if document.frame in self._screens:
            self._add(told.input, self._screens[document.frame])

    def _requested(self, _: Session, event: Json) -> None:
        if event["frameId"] == self._frames.top and event["disposition"] == "currentTab":
            self._is_page_leaving = True

    def _started(self, _: Session, event: Json) -> None:
        """A load that the page has not asked for comes from the address bar or a button of the browser's."""
        if event["frameId"] != self._frames.top:
            return
        is_by_page, self._is_page_leaving = self._is_page_leaving, False
        if not is_by_page and event["url"].startswith("http"):
            if not event["navigationType"].startswith(("history", "restore")):
                self._add(Goto(event["url"]), ScreenCapture(full=True))
            elif time.monotonic() > self._gestured_at + _BY_PAGE_S:
                self._add(Back(), ScreenCapture(full=True))

    def _answered(self, _: Session, event: Json) -> None:
        dialog = self._dialogs.last
        text = event["userInput"] if event["result"] and dialog.get("type") == "prompt" else None
        self._add(Answer(event["result"], text), ScreenCapture(full=True, dialog=dialog.get("message", "")))
