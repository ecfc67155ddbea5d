"""What the JVM adds to the shared agent protocol."""

import asyncio
from dataclasses import replace
from typing import Self

import msgspec
from msgspec import Struct, structs

from nsp_server.model import keys
from nsp_server.model.actions import ActionSchema, Parameter, Reversibility
from nsp_server.model.capture import Capture
from nsp_server.model.errors import Code, NspError
from nsp_server.model.secrets import REDACTED, Secrecy, is_hidden, secrecy_of
from nsp_server.model.values import Value
from nsp_server.probes.agent import AgentConnection, Channel
from nsp_server.probes.interface import AttachOptions, Call, NoAnswerError, Returned, Threw
from nsp_server.probes.jvm.target import Target
from nsp_server.signatures.model import Signature, matches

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


class JvmConnection(AgentConnection):
    def __init__(self, channel: Channel, target: Target, options: AttachOptions) -> None:
        reserved = {DIRECT_CALL.name: DIRECT_CALL}
        super().__init__(channel, options.listener, pid=target.pid, tier="jvmti", reserved=reserved)
        self._program = target.program

    async def open(self, options: AttachOptions) -> Self:
        try:
            for signature in options.signatures:
                _check_settings(signature)
            await self._ask(
                "describe",
                main_class=self._program.main_class,
                packages=self._program.packages,
                libraries=self._program.libraries,
                reserved=sorted(keys.RESERVED_ROOTS),
            )
        except BaseException:
            await self.close()
            raise
        return await super().open(options)

    async def capture(self, *, full: bool) -> Capture:
        capture = await super().capture(full=full)
        if capture.actions:
            capture.actions = [_judged(action) for action in capture.actions]
        return capture

    async def invoke(self, call: Call) -> Returned | Threw:
        if call.action != DIRECT_CALL.name:
            return await super().invoke(call)
        timeout_ms = int(min(call.timeout_ms, call.arguments.get("timeout_ms", call.timeout_ms)))
        try:
            async with asyncio.timeout(timeout_ms / 1000):
                answer = await super().invoke(replace(call, timeout_ms=timeout_ms))
        except TimeoutError:
            raise NoAnswerError(f"The app did not answer within {timeout_ms} ms.") from None
        if isinstance(answer, Threw):
            return answer
        return Returned({"return_value": REDACTED if self._is_secret(call, answer.value) else answer.value})

    def _is_secret(self, call: Call, value: Value) -> bool:
        """The engine judges a result by the method's name. Its object and its first argument can tell as much."""
        instance = call.arguments.get("instance", "")
        rules = self.signature.redact.add if self.signature else ()
        if instance and matches((rule + rest for rule in rules for rest in ("", ".*", "[*")), instance):
            return value is not None
        # As in `getProperty("db.password")`, or `get(0)` on a list of tokens.
        words = [*call.arguments.get("args", ())[:1], *(keys.split(instance) if keys.is_valid(instance) else ())]
        names = (word[-80:] for word in words if isinstance(word, str) and " " not in word)
        secrecy = max(map(secrecy_of, names), default=Secrecy.NONE)
        return any(is_hidden(item, secrecy) for item in (value if isinstance(value, list) else [value]))


def _check_settings(signature: Signature) -> None:
    try:
        msgspec.convert(signature.probe, _Settings)
    except msgspec.ValidationError as error:
        raise NspError(
            Code.INVALID_REQUEST, f"{signature.path}: [probe] is wrong: {error}. Correct the file."
        ) from error


def _judged(action: ActionSchema) -> ActionSchema:
    """The old value of a secret is redacted, so setting one cannot be undone."""
    if action.reversibility == Reversibility.REVERSIBLE_WRITE and secrecy_of(action.name[-80:]):
        return structs.replace(action, reversibility=Reversibility.IRREVERSIBLE_WRITE)
    return action
