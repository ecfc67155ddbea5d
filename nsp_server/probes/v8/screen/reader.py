"""Joins the trees of a tab's documents into one."""

import asyncio
import time
from contextlib import suppress

from msgspec import Struct

from nsp_server.model.errors import Code, NspError
from nsp_server.model.screen import Details, Node, ScreenCapture
from nsp_server.probes.v8.browser.frames import GONE, IDS_PER_DOCUMENT, Document, Frames
from nsp_server.probes.v8.devtools import DevToolsError
from nsp_server.probes.v8.screen.early import EarlyCaptures, Reply
from nsp_server.tasks import Tasks

# A page that is still arriving after this long is read as far as it has come.
PARSING_S = 3.0
# A frame in another process may hang by itself. It is then left out.
FRAME_S = 2.0
# Each round may find closed shadow roots inside those of the round before.
_MAX_ROUNDS = 12
_GROUP = "nsp.screen"


class _Selection(Struct):
    # Matches and frames, in reading order, each with whether it matches.
    nodes: tuple[tuple[int, bool], ...] = ()
    refused: str = ""


class View:
    """A document, as the last capture had it."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.root = document.base + 1
        self.parent: tuple[View, int] | None = None
        self.top = 0
        # The frame that each element shows, and the view that the last capture put there.
        self.frames: dict[int, str] = {}
        self.children: dict[int, View | None] = {}
        # A reply was lost, or it has not been in a capture.
        self.is_behind = True


class Reader:
    def __init__(self, frames: Frames, early: EarlyCaptures) -> None:
        self.top: View | None = None
        self._early = early
        self._frames = frames
        self._views: dict[int, View] = {}
        self._is_behind = True
        self._tasks = Tasks()

    def view_of(self, node: int) -> View | None:
        base = node - node % IDS_PER_DOCUMENT
        return next((view for view in self.shown() if view.document.base == base), None)

    def shown(self) -> list[View]:
        views = [self.top] if self.top else []
        for view in views:
            views += filter(None, view.children.values())
        return [view for view in views if self._frames.documents.get(view.document.frame) is view.document]

    async def capture(self, *, full: bool) -> ScreenCapture:
        """Raises `DevToolsError` if the top document goes meanwhile."""
        view = self._view(await self._frames.top_document())
        capture = ScreenCapture(full=full or self._is_behind or view is not self.top, root=view.root)
        self._is_behind = True
        reply = await self._read(view, capture, full=capture.full)
        capture.url, capture.title, capture.focus = self._frames.url(self._frames.top), reply.title, reply.focus
        self.top, self._is_behind = view, False
        bases = {document.base for document in self._frames.documents.values()}
        self._views = {base: each for base, each in self._views.items() if base in bases}
        return capture

    def lone_document(self) -> Document | None:
        """The top one, if it has no frames and the last capture was of it."""
        is_lone = self.top and not self._is_behind and [*self._frames.documents.values()] == [self.top.document]
        return self.top.document if self.top and is_lone else None

    async def select(self, css: str, view: View | None = None) -> list[int]:
        view = view or self._view(await self._frames.top_document())
        found = await view.document.call(_Selection, "select", view.document.base, css)
        if found.refused:
            raise NspError(Code.INVALID_REQUEST, found.refused)
        nodes = []
        for node, is_match in found.nodes:
            nodes += [node] * is_match
            if child := view.children.get(node):
                with suppress(*GONE, TimeoutError):
                    nodes += await asyncio.wait_for(self.select(css, child), FRAME_S)
        return nodes

    async def look_around(self, document: Document) -> None:
        """Finds closed shadow roots between captures."""
        if offered := await document.call(list[int], "offers"):
            await self._look_into(self._view(document), offered)

    def _view(self, document: Document) -> View:
        if document.base not in self._views:
            self._views[document.base] = View(document)
        return self._views[document.base]

    async def _read(self, view: View, capture: ScreenCapture, *, full: bool) -> Reply:
        """Adds the nodes of a document and of its frames. The reply's `focus` is that of them all."""
        full, view.is_behind = full or view.is_behind, True
        reply = await self._ask(view, capture, full=full)
        if full or reply.top != view.top:
            details = Details(frame=self._frames.identity(view.document.frame))
            reply.nodes.append(Node(view.root, [reply.top] if reply.top else [], details=details))
        before = {} if full else view.children
        inner = await asyncio.gather(
            *(self._read_frame(view, owner, before.get(owner), capture) for owner in reply.frames)
        )
        view.top, view.children, view.is_behind = reply.top, {}, False
        for owner, (child, focus) in zip(reply.frames, inner, strict=True):
            view.children[owner] = child
            if owner not in before or before[owner] is not child:
                reply.nodes.append(Node(owner, [child.root] if child else []))
            if reply.focus == owner and child:
                reply.focus = focus or child.root
        capture.nodes += reply.nodes
        capture.is_cut |= reply.is_cut
        capture.walk_ms += reply.walk_ms
        return reply

    async def _read_frame(
        self, parent: View, owner: int, before: View | None, capture: ScreenCapture
    ) -> tuple[View | None, int]:
        """The view in a frame, and the node that has its focus."""
        frame = parent.frames.get(owner, "")
        part = ScreenCapture()
        try:
            async with asyncio.timeout(FRAME_S):
                # The helper reaches a frame in another process a moment after that frame's parent.
                while frame not in self._frames.documents and self._frames.is_entering:
                    await self._frames.wakeup.wait()
                if (document := self._frames.documents.get(frame)) is None:
                    return None, 0
                view = self._view(document)
                view.parent = parent, owner
                focus = (await self._read(view, part, full=view is not before)).focus
        except GONE:
            return None, 0
        except TimeoutError:
            capture.is_cut = True
            return None, 0
        capture.nodes += part.nodes
        capture.is_cut |= part.is_cut
        capture.walk_ms += part.walk_ms
        return view, focus

    async def _ask(self, view: View, capture: ScreenCapture, *, full: bool) -> Reply:
        document = view.document
        earlier, is_final = await self._early.take(document) if document.frame == self._frames.top else ([], False)
        capture.is_early = is_final and not full
        reply = earlier.pop() if capture.is_early else await document.call(Reply, "capture", document.base, full)
        if not full:
            reply.nodes[:0] = [node for each in earlier for node in each.nodes]
        for _ in range(_MAX_ROUNDS):
            is_stale = bool(reply.offered) and await asyncio.shield(
                self._tasks.start(self._look_into(view, reply.offered))
            )
            if (
                reply.is_loading
                and view.parent is None
                and (left := document.created_at + PARSING_S - time.monotonic()) > 0
            ):
                await document.call(object, "parsed", left * 1000)
            elif not is_stale:
                break
            reply = await document.call(Reply, "capture", document.base, True)
        return reply

    async def _look_into(self, view: View, offered: list[int]) -> bool:
        """Notes the frames among the elements, and hands over their closed shadow roots. Says if there were any."""
        document, session = view.document, view.document.session
        options = {"serialization": "deep", "maxDepth": 2, "additionalParameters": {"maxNodeDepth": 0}}
        listed = await document.run(
            functionDeclaration="(ids) => helper.elements(ids)",
            arguments=[{"value": offered}],
            serializationOptions=options,
            objectGroup=_GROUP,
        )
        roots = []
        for node, element in zip(offered, listed["deepSerializedValue"]["value"], strict=True):
            described = element.get("value", {})
            if "frameId" in described:
                view.frames[node] = described["frameId"]
            elif (root := (described.get("shadowRoot") or {}).get("value", {})).get("mode") == "closed":
                roots.append(root["backendNodeId"])

        async def adopt(root: int) -> None:
            with suppress(DevToolsError):
                asked = {"backendNodeId": root, "executionContextId": document.context, "objectGroup": _GROUP}
                remote = (await session.send("DOM.resolveNode", asked))["object"]
                await document.run(
                    functionDeclaration="(root) => helper.adopt(root)", arguments=[{"objectId": remote["objectId"]}]
                )

        await asyncio.gather(*map(adopt, roots))
        session.post("Runtime.releaseObjectGroup", {"objectGroup": _GROUP})
        return bool(roots)
