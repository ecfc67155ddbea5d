"""The agent protocol, with what is particular to .NET: the reserved actions and a signature's `[probe]` table."""

import time
from typing import Annotated

import msgspec
from msgspec import Meta, Struct, field

from nsp_server.model import keys
from nsp_server.model.actions import ActionSchema, Parameter, Reversibility
from nsp_server.model.apps import Candidate
from nsp_server.model.errors import Code, NspError
from nsp_server.probes.agent import Channel
from nsp_server.probes.agent_screen import WindowedConnection
from nsp_server.probes.interface import AttachOptions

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


class _PasswordSource(Struct, forbid_unknown_fields=True):
    class_name: str = field(name="class")
    calls: list[Annotated[list[str | bool], Meta(min_length=1)]]


class _ProbeTable(Struct, forbid_unknown_fields=True):
    assemblies: list[str] | None = None
    heap_search: bool = True
    direct_calls: bool = True
    passwords: list[_PasswordSource] = field(default_factory=list)
    read_as: dict[str, list[str]] = field(default_factory=dict)


def check_signatures(options: AttachOptions) -> None:
    for signature in options.signatures:
        try:
            msgspec.convert(signature.probe, _ProbeTable)
        except msgspec.ValidationError as error:
            raise NspError(Code.ATTACH_REFUSED, f"{signature.path}: in [probe], {error}. Correct it.") from error


class ClrConnection(WindowedConnection):
    def __init__(self, channel: Channel, app: Candidate, options: AttachOptions) -> None:
        reserved = {action.name: action for action in RESERVED}
        super().__init__(channel, options.listener, pid=app.pid, tier="mmf_bridge", reserved=reserved)
        self._started = app.process.started
        self._identity = app.identity

    async def _introduce(self, options: AttachOptions) -> None:
        age_ms = round((time.time() - self._started) * 1000)
        self._captured(await self._ask("introduce", reserved_roots=sorted(keys.RESERVED_ROOTS), age_ms=age_ms))
