"""Finds the apps that an action has led to: new tabs, and its own tab on another site."""

import asyncio
from contextlib import ExitStack

from nsp_server.access.keys import OWNER, Key
from nsp_server.engine.directory import Directory, Entry
from nsp_server.engine.subject import Subject
from nsp_server.model.errors import NspError
from nsp_server.model.requests import AppRequest

# A browser's list of tabs lags a little behind what the tabs themselves report.
PAUSES_S = (0.0, 0.02, 0.05, 0.1, 0.2, 0.4, 0.8)


class Tabs:
    def __init__(self, directory: Directory, held: ExitStack) -> None:
        """`held` lets go of the locks that are taken here."""
        self._directory = directory
        self._held = held

    async def app_in(self, window_id: str, key: Key) -> str | None:
        for pause in PAUSES_S:
            await asyncio.sleep(pause)
            if entry := await self._entry(window_id):
                return entry.stable_id if key.may_see(entry.stable_id, entry.app.identity) else None
        return None

    async def follow(self, subject: Subject) -> bool:
        """Makes the app that the subject's tab now shows the subject, if the caller may see it."""
        window_id = subject.tracker.app.window_id
        for pause in PAUSES_S if window_id else ():
            await asyncio.sleep(pause)
            try:
                if (entry := await self._entry(window_id or "")) is None:
                    continue
                if not subject.key.may_see(entry.stable_id, entry.app.identity):
                    return False
                tracker = await self._directory.tracker(entry)
            except NspError:
                continue
            await tracker.action_lock.acquire()
            self._held.callback(tracker.action_lock.release)
            if tracker.ended is None:
                subject.move_to(tracker)
                return True
        return False

    async def _entry(self, window_id: str) -> Entry | None:
        for app in await self._directory.summaries(OWNER):
            if app.window_id == window_id:
                return await self._directory.find(AppRequest(app_id=app.app_id, window_id=window_id), OWNER)
        return None
