"""The requests and replies that every agent shares, whatever carries them. `docs/agent-protocol.md` gives the rules."""

from typing import Annotated, Any

from msgspec import Meta, Raw, Struct, field

from nsp_server.model.actions import ActionSchema
from nsp_server.model.capture import MAX_ACTIONS, Cut, Marked
from nsp_server.model.errors import Code, NspError
from nsp_server.model.values import Value
from nsp_server.probes import wire
from nsp_server.probes.interface import Call, NoAnswerError, Refused, Returned, Threw


class Invoked(Struct):
    """The reply to `invoke`, and to `result`."""

    before: Raw = Raw()
    after: Raw = Raw()
    stale: bool = False
    pending: bool = False
    refused: str | None = None
    code: Code = Code.INVALID_REQUEST
    threw: str | None = None
    returned: Value = None
    cuts: list[Cut] = field(default_factory=list)
    marks: list[Marked] = field(default_factory=list)
    key: Annotated[str, Meta(pattern=r"^\$returned\[\d{1,10}\]\Z")] | None = None

    def answer(self) -> Returned | Threw | Refused:
        if self.refused is not None:
            return Refused(NspError(self.code, self.refused))
        if self.threw is not None:
            return Threw(self.threw)
        value, typed = wire.decode_result(self.returned)
        return Returned(value, tuple(self.cuts), (*self.marks, *typed), self.key)

    def outcome(self) -> Returned | Threw:
        """The answer to a call that was pending."""
        if isinstance(answer := self.answer(), Refused):
            raise answer.error
        return answer


class Methods(Struct):
    actions: Annotated[list[ActionSchema], Meta(max_length=MAX_ACTIONS)] = field(default_factory=list)


def invocation(call: Call, *, tags_big_integers: bool = False) -> dict[str, Any]:
    """The fields of an `invoke`."""
    return {
        "action": call.action,
        "arguments": {name: wire.encode_value(value, tags_big_integers) for name, value in call.arguments.items()},
        "timeout_ms": call.timeout_ms,
        "dry_run": call.dry_run,
        "guard": call.guard,
    }


def invoked(reply: bytes | str) -> Invoked:
    """A reply that cannot be read does not show that nothing ran."""
    try:
        return wire.decode(reply, Invoked)
    except NspError as error:
        raise NoAnswerError(error.message) from error
