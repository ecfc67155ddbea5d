"""Captures that are sent along with a call, so that they are taken before the page draws.

Drawing a large page takes many times as long as a call does, and whatever is asked meanwhile waits for it.
"""

import asyncio
from contextlib import suppress

from msgspec import Struct

from nsp_server.model.screen import Node
from nsp_server.probes.v8.browser.frames import GONE, Document, HelperError
from nsp_server.tasks import Tasks


class Reply(Struct):
    """The helper's capture of one document."""

    nodes: list[Node]
    top: int
    # The elements that show a frame. Their nodes are made by the reader.
    frames: list[int]
    # Elements to be looked into, for a frame or a closed shadow root.
    offered: list[int]
    focus: int
    title: str
    is_loading: bool
    is_cut: bool
    walk_ms: float
    # Of an early one: the page had nothing left to do.
    is_at_rest: bool = False


class EarlyCaptures:
    """Each is a difference, so the next capture of its document must pass its nodes on."""

    def __init__(self) -> None:
        # The last one was taken after the call had ended.
        self.follows_call = False
        # The last one shows all that the call did, and stands for the next capture.
        self.is_final = False
        self._sent: list[tuple[Document, asyncio.Task[Reply]]] = []
        self._tasks = Tasks()

    def outdate(self) -> None:
        self.follows_call = self.is_final = False

    def send(self, document: Document, longest_timer_ms: float) -> None:
        self.outdate()
        self._sent.append((document, self._tasks.start(document.call(Reply, "captureAfterCall", longest_timer_ms))))

    async def shows_rest(self) -> bool:
        """Whether the call left the page with nothing to do. It says so once."""
        follows_call = self.follows_call
        self.outdate()
        if follows_call and self._sent:
            with suppress(*GONE, HelperError):
                return (await asyncio.shield(self._sent[-1][1])).is_at_rest
        return False

    async def take(self, document: Document) -> tuple[list[Reply], bool]:
        """Those of the top document, oldest first, and whether the last is final."""
        sent, is_final, self._sent = self._sent, self.is_final, []
        self.outdate()
        replies = [await task for its_document, task in sent if its_document is document]
        return replies, is_final and bool(replies)
