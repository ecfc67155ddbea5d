"""What an app offers to do, and the confidence that each kind of action needs."""

from enum import StrEnum
from typing import Annotated, Literal, TypeAlias

from msgspec import Meta, Struct

from nsp_server.model.values import Value

TypeName: TypeAlias = Literal["string", "number", "boolean", "object", "array"]
# Where an action comes from: a signature or the app's own declaration; the screen; what one of the app's controls
# calls; a service that its container hands out; a method of its model; the setter of one value; a library's method; or
# a function of something that holds none of its data.
Origin: TypeAlias = Literal["declared", "screen", "control", "service", "model", "setter", "library", "machinery"]
_Name: TypeAlias = Annotated[str, Meta(min_length=1, max_length=512)]


class Reversibility(StrEnum):
    READ = "read"
    REVERSIBLE_WRITE = "reversible_write"
    IRREVERSIBLE_WRITE = "irreversible_write"


GATES = {
    Reversibility.READ: 0.40,
    Reversibility.REVERSIBLE_WRITE: 0.80,
    Reversibility.IRREVERSIBLE_WRITE: 0.95,
}


class Parameter(Struct, frozen=True):
    name: _Name
    type_name: TypeName
    required: bool = True
    description: str = ""
    allowed_values: list[Value] | None = None
    default_value: Value = None
    minimum: int | float | None = None
    maximum: int | float | None = None
    # The runtime declares no single type, so `type_name` is a hint and any value is passed on.
    type_is_guess: bool = False
    # What is in an object or an array, where the app declares that.
    json_schema: Value = None


class ActionSchema(Struct, frozen=True):
    name: _Name
    parameters: tuple[Parameter, ...] = ()
    reversibility: Reversibility = Reversibility.IRREVERSIBLE_WRITE
    description: str = ""
    returns: str = "unknown"
    confidence: Annotated[float, Meta(ge=0, le=1)] = 1.0
    # Of a learned action: the actions that it runs.
    steps: tuple[str, ...] = ()
    origin: Origin = "model"

    @property
    def is_ungated(self) -> bool:
        """It does not rest on the model, so the model's confidence says nothing about it."""
        return self.origin in ("screen", "service") or bool(self.steps)

    @property
    def signature(self) -> str:
        listed = ", ".join(
            f"{p.name}{'' if p.required else '?'}: {'any' if p.type_is_guess else p.type_name}" for p in self.parameters
        )
        return f"fn({listed}) -> {self.returns}"
