"""A call that is waiting on a dialog, whose end belongs to the action that answers it."""

import asyncio
from collections.abc import Coroutine
from typing import Any

from nsp_server.probes.interface import Returned, Threw
from nsp_server.tasks import Tasks

# How long the call gets to end, once no dialog is open.
END_S = 1.0


class HeldCall:
    def __init__(self) -> None:
        self._tasks = Tasks()
        self._held: asyncio.Task[Returned | Threw] | None = None

    @property
    def is_waiting(self) -> bool:
        return self._held is not None and not self._held.done()

    async def unless_dialog(
        self, work: Coroutine[Any, Any, Returned | Threw], dialog_opens: Coroutine[Any, Any, None]
    ) -> Returned | Threw | None:
        """The call's end; or None, and then it is held."""
        working, opening = self._tasks.start(work), self._tasks.start(dialog_opens)
        try:
            await asyncio.wait([working, opening], return_when=asyncio.FIRST_COMPLETED)
        except asyncio.CancelledError:
            working.cancel()
            raise
        finally:
            opening.cancel()
        if working.done():
            return working.result()
        self._held = working
        return None

    async def thrown(self) -> str | None:
        """What it throws as it ends. It is held no longer."""
        held, self._held = self._held, None
        if held is None:
            return None
        await asyncio.wait([held], timeout=END_S)
        if held.cancel() or held.cancelled() or held.exception():
            return None
        return end.message if isinstance(end := held.result(), Threw) else None
