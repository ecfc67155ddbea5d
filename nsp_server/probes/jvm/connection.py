"""What the JVM adds to the shared agent protocol."""

import msgspec
from msgspec import Struct

from nsp_server.model import keys
from nsp_server.model.actions import ActionSchema, Parameter
from nsp_server.model.errors import Code, NspError
from nsp_server.probes.agent import Channel
from nsp_server.probes.agent_screen import WindowedConnection
from nsp_server.probes.interface import AttachOptions
from nsp_server.probes.jvm.target import Target
from nsp_server.signatures.model import Signature

DIRECT_CALL = ActionSchema(
    "__jvm_invoke__",
    (
        Parameter("class", "string", description="A class's full name, or its key in the state."),
        Parameter("method", "string", description="`getFoo` falls back to the field `foo`."),
        Parameter("args", "array", required=False),
        Parameter("instance", "string", required=False, description="The state key of the object to call."),
        Parameter("timeout_ms", "number", required=False, minimum=1),
    ),
    description="Call a method of a loaded class.",
    returns="object",
)


class _Settings(Struct, forbid_unknown_fields=True):
    """A signature's `[probe]` table."""

    packages: tuple[str, ...] = ()
    event_thread: bool = True


class JvmConnection(WindowedConnection):
    def __init__(self, channel: Channel, target: Target, options: AttachOptions, identity: str) -> None:
        reserved = {DIRECT_CALL.name: DIRECT_CALL}
        super().__init__(channel, options.listener, pid=target.pid, tier="jvmti", reserved=reserved)
        self._program = target.program
        self._identity = identity

    async def _introduce(self, options: AttachOptions) -> None:
        for signature in options.signatures:
            _check_settings(signature)
        described = await self._ask(
            "describe",
            main_class=self._program.main_class,
            packages=self._program.packages,
            libraries=self._program.libraries,
            reserved=sorted(keys.RESERVED_ROOTS),
        )
        self._captured(described)


def _check_settings(signature: Signature) -> None:
    try:
        msgspec.convert(signature.probe, _Settings)
    except msgspec.ValidationError as error:
        raise NspError(
            Code.INVALID_REQUEST, f"{signature.path}: [probe] is wrong: {error}. Correct the file."
        ) from error
