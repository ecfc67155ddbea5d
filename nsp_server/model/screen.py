"""What a probe reports of a screen: a tree of nodes, the same for a web page and a desktop window."""

from enum import IntFlag
from typing import Literal

from msgspec import Struct, field

MAX_NODES = 200_000


class Trait(IntFlag):
    # A person can operate it. It gets a REF, and needs a role and a name.
    CONTROL = 1
    # Its text runs on in its parent's line. Every other node begins and ends a line.
    INLINE = 2
    DISABLED = 4
    # On an alert: it tells of an error.
    INVALID = 8
    # A dialog that keeps input from all that is outside it. Of several, the last in reading order is on top.
    MODAL = 16
    # A password field. The probe reports its value, and the daemon hides it.
    SECRET = 32


class Details(Struct, frozen=True, gc=False):
    """What only some nodes have. None means that it does not apply."""

    value: str | int | float | list[str] | None = None
    checked: bool | Literal["mixed"] | None = None
    expanded: bool | None = None
    selected: bool | None = None
    # The labels of a list's options.
    options: list[str] | None = None
    href: str | None = None
    # On the root of a frame: the identity of the app that it shows. A limited key sees only its own apps' frames.
    frame: str | None = None


class Node(Struct, array_like=True, frozen=True, gc=False):
    """One visible element. A probe may leave out a wrapper that has no role, no text of its own and one child."""

    # Above 0. It stays with the element, and is never given to another, even after a page load.
    id: int
    # Runs of visible text, and the ids of child nodes, in reading order. "\n" in a run ends a line.
    content: list[int | str]
    # ARIA's. The daemon reads table, grid, treegrid, row, cell, gridcell, columnheader, rowheader, listitem, heading,
    # dialog, alertdialog, alert and status on nodes that are no controls too.
    role: str = ""
    # A sum of `Trait`s.
    traits: int = 0
    name: str = ""
    details: Details | None = None


class ScreenCapture(Struct):
    """The screen, as the difference from the capture before it."""

    # `nodes` is the whole tree.
    full: bool = False
    root: int = 0
    # Those that are new or differ. A node that its parent no longer lists is gone, with all that is under it.
    nodes: list[Node] = field(default_factory=list)
    # The node that has the keyboard's focus, or the root of the frame that has it.
    focus: int = 0
    url: str | None = None
    title: str | None = None
    # The text of the browser's own dialog. While one is open, the nodes stay as they were.
    dialog: str | None = None
    # The tree stops short of the screen's end, at `MAX_NODES`.
    is_cut: bool = False
    # It was taken some moments ago, as the last action ended.
    is_early: bool = False
    # Time spent inside the app, which sets how often it is polled.
    walk_ms: float = 0.0
