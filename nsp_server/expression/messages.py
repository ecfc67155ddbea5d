"""What the daemon and a worker say to each other, as MessagePack after a four-byte length."""

import struct
from typing import Literal

from msgspec import Struct, field

from nsp_server.model.capture import Cut, Marked
from nsp_server.model.values import Value

LENGTH = struct.Struct(">I")


class Patch(Struct):
    """A change to a tree of state, applied in the order of these fields."""

    # The keys of subtrees that were fetched, which replace what was there.
    fetched: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    uncut: list[str] = field(default_factory=list)
    values: dict[str, Value] = field(default_factory=dict)
    cuts: list[Cut] = field(default_factory=list)
    marks: list[Marked] = field(default_factory=list)


class Question(Struct):
    expression: str
    # The patches that turn the mirror into `before`. With None, there is no `before`.
    before: list[Patch] | None = None
    # Cut data, fetched for this question alone.
    fetched: list[Patch] = field(default_factory=list)
    # `$params`, `$result` and `$effects`.
    names: dict[str, Value] = field(default_factory=dict)
    wants_touched: bool = False
    # The cuts and marks of `$result`. With None, it is plain data, and what it lacks is absent.
    about_result: Patch | None = None


class Sync(Struct):
    """Brings a worker's mirror of one ledger up to date."""

    mirror: str
    reset: bool
    patch: Patch


class Job(Struct):
    # The expression sees the roots of all of these.
    syncs: list[Sync]
    question: Question
    forget: list[str]
    fixed_fields: bool


class Missing(Struct):
    key: str
    parent: str
    name: str
    siblings: list[str]


class Wanted(Struct):
    """Something that was not read, and that a fetch may get."""

    tree: Literal["now", "before", "given"]
    key: str
    # As the expression wrote it.
    shown: str
    # The cut list or map that it is part of.
    within: str | None


class Evaluation(Struct):
    passed: bool = False
    value: Value = False
    # What it threw, which counts as false.
    threw: str | None = None
    # Why it can never be evaluated.
    fault: str | None = None
    # The first few keys that it read, and that it looked for in vain.
    reads: list[tuple[str, Value]] = field(default_factory=list)
    missing: list[Missing] = field(default_factory=list)
    # If asked for: the result stands until a key at, under or above one of these changes.
    touched: list[str] = field(default_factory=list)
    # The roots that it named, whether or not they exist.
    roots: list[str] = field(default_factory=list)
    # Either of these voids the result: what must be fetched first, or why it cannot be told.
    wanted: Wanted | None = None
    unknown: str | None = None
