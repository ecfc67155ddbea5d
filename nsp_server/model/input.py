"""What a person does to a screen, once its target has been chosen, and what comes of one try at it."""

from typing import Literal, TypeAlias

from msgspec import Struct

from nsp_server.model.screen import ScreenCapture
from nsp_server.model.values import Value

Modifier: TypeAlias = Literal["Alt", "Control", "Meta", "Shift"]


class Aim(Struct, frozen=True):
    node: int
    # The nodes that the choice rests on: the target, the text that tells it from its namesakes, and those between. If
    # one no longer has the name and content that the last capture gave it, the input must not be delivered.
    witnesses: tuple[int, ...] = ()


class _Input(Struct, frozen=True, tag_field="kind", tag=str.lower):
    pass


class Click(_Input, frozen=True):
    aim: Aim
    button: Literal["left", "right", "middle"] = "left"
    count: int = 1
    modifiers: tuple[Modifier, ...] = ()
    # From the target's top left corner.
    at: tuple[float, float] | None = None


class Fill(_Input, frozen=True):
    aim: Aim
    value: str | bool | int | float | list[str]


class Press(_Input, frozen=True):
    # A key by its DOM name, after any modifiers: `Enter`, `Control+a`.
    keys: str
    aim: Aim | None = None


class Hover(_Input, frozen=True):
    aim: Aim


class Scroll(_Input, frozen=True):
    """With `by`, turns the wheel over the target. Without, brings the target into view, or goes a screenful down."""

    aim: Aim | None = None
    by: tuple[float, float] | None = None


class Drag(_Input, frozen=True):
    aim: Aim
    to: Aim


class File(Struct, frozen=True):
    name: str
    content: bytes


class Upload(_Input, frozen=True):
    aim: Aim
    files: tuple[File, ...]


class Goto(_Input, frozen=True):
    # Absolute, http(s), and already checked against the key's apps.
    url: str


class Back(_Input, frozen=True):
    pass


class Answer(_Input, frozen=True):
    accept: bool
    text: str | None = None


Input: TypeAlias = Click | Fill | Press | Hover | Scroll | Drag | Upload | Goto | Back | Answer


class Delivered(Struct, frozen=True):
    """The app got the input, even if a dialog has kept its handler from ending."""


class NotTaken(Struct, frozen=True):
    """The app got the input, and the field holds something else, or the page did not load."""

    reason: str
    # What the field holds. It is apart from `reason` since it may be a secret.
    value: Value = None
    # A caller may be testing for just this, as with a form that is invalid, so a condition decides if there is one.
    may_be_meant: bool = False


class Blocked(Struct, frozen=True):
    """No control got a press or a key. The daemon captures, chooses and tries again until its time is up."""

    reason: Literal["changed", "disabled", "read_only", "moving", "covered", "hidden", "loading"]
    # The node that is in the way.
    by: int = 0


Delivery: TypeAlias = Delivered | NotTaken | Blocked


class Gesture(Struct, frozen=True):
    """One thing that a person did, with the whole screen as it was just before. Typing is a `Fill` with all so far."""

    input: Input
    screen: ScreenCapture
