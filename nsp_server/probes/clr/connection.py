"""The agent protocol, with what is particular to .NET: the reserved actions and a signature's `[probe]` table."""

import asyncio
import time
from dataclasses import replace
from typing import Self

import msgspec
from msgspec import Struct, field, structs

from nsp_server.model import keys
from nsp_server.model.actions import ActionSchema, Parameter, Reversibility
from nsp_server.model.apps import Candidate
from nsp_server.model.capture import Capture
from nsp_server.model.errors import Code, NspError
from nsp_server.model.secrets import secrecy_of
from nsp_server.probes.agent import AgentConnection, Channel
from nsp_server.probes.interface import AttachOptions, Call, NoAnswerError, Returned, Threw

_TIMEOUT = Parameter("timeout_ms", "number", required=False, minimum=1)
RESERVED = (
    ActionSchema(
        "__clr_invoke__",
        (
            Parameter("type", "string"),
            Parameter("method", "string"),
            Parameter("args", "array", required=False),
            Parameter("instance", "string", required=False),
            _TIMEOUT,
        ),
    ),
    ActionSchema(
        "__clr_heap_walk__",
        (
            Parameter("include_prefix", "string", required=False, default_value=""),
            Parameter("max_instances", "number", required=False, default_value=32, minimum=1, maximum=1000),
            _TIMEOUT,
        ),
        Reversibility.READ,
    ),
)


class _ProbeTable(Struct, forbid_unknown_fields=True):
    assemblies: list[str] | None = None
    heap_search: bool = True
    read_as: dict[str, list[str]] = field(default_factory=dict)


def check_signatures(options: AttachOptions) -> None:
    for signature in options.signatures:
        try:
            msgspec.convert(signature.probe, _ProbeTable)
        except msgspec.ValidationError as error:
            raise NspError(Code.ATTACH_REFUSED, f"{signature.path}: in [probe], {error}. Correct it.") from error


class ClrConnection(AgentConnection):
    def __init__(self, channel: Channel, app: Candidate, options: AttachOptions) -> None:
        reserved = {action.name: action for action in RESERVED}
        super().__init__(channel, options.listener, pid=app.pid, tier="mmf_bridge", reserved=reserved)
        self._started = app.process.started

    async def open(self, options: AttachOptions) -> Self:
        age_ms = round((time.time() - self._started) * 1000)
        try:
            await self._ask("greet", reserved_roots=sorted(keys.RESERVED_ROOTS), age_ms=age_ms)
        except BaseException:
            await self.close()
            raise
        return await super().open(options)

    async def capture(self, *, full: bool) -> Capture:
        capture = await super().capture(full=full)
        if capture.actions:
            capture.actions = [_unless_secret(action) for action in capture.actions]
        return capture

    async def invoke(self, call: Call) -> Returned | Threw:
        # The vendor's client gives its timeout among a reserved action's parameters.
        wanted = call.arguments.get(_TIMEOUT.name) if call.action in self.reserved_actions else None
        if wanted is None or wanted >= call.timeout_ms:
            return await super().invoke(call)
        try:
            async with asyncio.timeout(wanted / 1000):
                return await super().invoke(replace(call, timeout_ms=int(wanted)))
        except TimeoutError:
            raise NoAnswerError(f"The app did not answer within {wanted:g} ms.") from None


def _unless_secret(action: ActionSchema) -> ActionSchema:
    """A setter can be undone because its old value is in the state, which a secret's is not."""
    if action.reversibility == Reversibility.REVERSIBLE_WRITE and secrecy_of(action.name):
        return structs.replace(action, reversibility=Reversibility.IRREVERSIBLE_WRITE)
    return action
