"""One action among several, as it is asked for and as it was done."""

from typing import Annotated

from msgspec import Meta, Struct, field

from nsp_server.model.values import Value

MAX_STEPS = 200


class Step(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    action: Annotated[str, Meta(min_length=1, max_length=512)]
    parameters: dict[str, Value] = field(default_factory=dict)
    verify_expression: Annotated[str, Meta(max_length=2048)] | None = None


class DoneStep(Struct, frozen=True, omit_defaults=True):
    """What learning needs of a step. Its targets are descriptions that outlast the page, and it holds no secret."""

    step: Step
    # The page's URL just before.
    url: str | None = None
    # By parameter: the texts of the target's row that would tell it from its namesakes as well.
    rows: dict[str, list[str]] = field(default_factory=dict)
    # By parameter: the part of the target's name that the caller went by.
    asked: dict[str, str] = field(default_factory=dict)
