"""An exchange for a probe that has no code in the app to do it in one step."""

from collections.abc import Awaitable, Callable

from nsp_server.probes.interface import Call, Connection, Exchange, Pending, Returned, Stale, Threw


async def in_separate_steps(
    connection: Connection, call: Call, run: Callable[[Call], Awaitable[Returned | Threw]]
) -> Exchange:
    """The app runs on between the check and the call."""
    guard = call.guard
    digests = {key: (await connection.read(key, guard.limits)).digest for key in guard.fetched}
    before = await connection.capture(full=False)
    is_stale = before.full or digests != guard.fetched or guard.is_broken_by((*before.values, *before.removed))
    return Exchange(before, Stale() if is_stale else Pending(lambda: run(call)))
