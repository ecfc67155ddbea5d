"""One action at a time in each app, among all of the user's daemons."""

import asyncio
import zlib
from functools import cache
from typing import Literal

from nsp_server import system
from nsp_server.model.apps import Candidate
from nsp_server.store.locks import LockFile

POLL_S = 0.002


@cache
def _shared() -> LockFile:
    return LockFile(system.private_dir() / "actions.lock")


class ActionLock(asyncio.Lock):
    def __init__(self, app: Candidate) -> None:
        super().__init__()
        # Two positions: the next in line holds the first while it waits, so a busy daemon cannot starve it.
        self._queue = zlib.crc32(f"{app.process.pid} {app.window_id}".encode()) >> 2 << 1
        self._turn = self._queue + 1

    async def acquire(self) -> Literal[True]:
        await super().acquire()
        try:
            await _take(self._queue)
            try:
                await _take(self._turn)
            finally:
                _shared().unlock(self._queue)
        except BaseException:
            super().release()
            raise
        return True

    def release(self) -> None:
        _shared().unlock(self._turn)
        super().release()


async def _take(at: int) -> None:
    while not _shared().try_lock(at):
        await asyncio.sleep(POLL_S)
