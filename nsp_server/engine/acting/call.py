"""Calls one of the app's functions, at a moment when all that was checked beforehand still holds."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import dataclass
from functools import partial
from typing import Any

from nsp_server.engine.subject import Subject
from nsp_server.model.errors import Code, NspError
from nsp_server.probes.interface import Call, Pending, Returned, Stale, Threw

# An app whose checked values change faster than a round trip can never be caught at rest.
MAX_JUDGEMENTS = 200


@dataclass(frozen=True)
class Judged:
    call: Call
    # The model's sequence when the first of the guarded keys was read.
    sequence: int


async def _nothing() -> None:
    pass


async def _result(subject: Subject, pending: Pending) -> Returned | Threw:
    try:
        return await pending.result()
    except NspError as error:
        raise subject.tracker.explained(error) from None
    finally:
        subject.tracker.model.acted()


async def call(
    subject: Subject,
    judge: Callable[[], Awaitable[Judged]],
    on_before: Callable[[], Awaitable[None]] = _nothing,
    dialog_opens: Callable[[], Coroutine[Any, Any, None]] | None = None,
) -> Returned | Threw | None:
    """`judge` makes every check, and is asked again whenever the app has moved on. `NspError`: nothing ran.

    None means that the call has opened a dialog, and is waiting on it.
    """
    model, tools = subject.tracker.model, subject.tracker.connection.tools

    async def end_of(pending: Pending) -> Returned | Threw | None:
        ending = _result(subject, pending)
        return await (subject.tracker.held_call.unless_dialog(ending, dialog_opens()) if dialog_opens else ending)

    for _ in range(MAX_JUDGEMENTS):
        judged = await judge()
        async with asyncio.timeout(judged.call.timeout_ms / 1000):
            if tools and judged.call.action in tools.schemas:
                await on_before()
                return await end_of(Pending(partial(tools.run, judged.call)))
            answer = await model.exchange(judged.call, judged.sequence, on_before)
            if isinstance(answer, Pending):
                return await end_of(answer)
        if not isinstance(answer, Stale):
            return answer
    raise NspError(
        Code.PRECONDITION_FAILED,
        "Nothing was run, because what the precondition reads kept changing before the call. Rest it on steadier keys.",
    )
