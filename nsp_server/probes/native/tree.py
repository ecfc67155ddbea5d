"""The two kinds of thing that a read plan is made of. They alternate: a link leads to blocks, which hold links."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from nsp_server.model import keys
from nsp_server.probes.native.layout import Layout
from nsp_server.probes.native.pages import Memory, Pages, Span
from nsp_server.probes.native.shapes import Link, UnreadableError
from nsp_server.system import PAGE


@dataclass(eq=False, slots=True)
class Node:
    """One link in the running program: a variable, a pointer, a string or a container."""

    key: str
    link: Link
    address: int
    parent: "Block | None"
    depth: int
    # Lower ranks are read first, and so are the last to be cut.
    rank: int
    # It belongs to one of a signature's bindings.
    is_bound: bool
    header: bytes = b""
    # It is a large container, or lies under one.
    is_bulk: bool = False
    # What opening it read, besides the header.
    evidence: list[Span] = field(default_factory=list)
    blocks: dict[str, "Block"] = field(default_factory=dict)
    # The home of the object that it points at, if that is elsewhere.
    borrowed: "Block | None" = None
    # Its key holds a value or a cut of its own.
    has_output: bool = False
    # It has marked its key, or listed it as the start of an array.
    has_mark: bool = False
    is_doubted: bool = False
    is_live: bool = True


@dataclass(eq=False, slots=True)
class Block:
    """One object, with all that lies inside it."""

    key: str
    layout: Layout
    address: int
    node: Node
    depth: int
    data: bytes
    # The home of the object that this is a copy of, or is part of a copy of.
    original: "Block | None"
    # By slot.
    children: dict[int, Node] = field(default_factory=dict)
    # Slots whose keys a binding has taken.
    shadowed: frozenset[int] = frozenset()
    borrowers: dict[Node, None] = field(default_factory=dict)
    is_live: bool = True

    @property
    def spans(self) -> list[Span]:
        return [(self.address + offset, size) for offset, size in self.layout.spans]

    def adopt(self, index: int) -> Node:
        """The node for the link in this slot."""
        (suffix, depth, offset, link, where), above = self.layout.slots[index], self.node
        assert isinstance(link, Link)
        node = Node(
            self.key + suffix, link, self.address + offset, self, self.depth + depth, above.rank + 1, above.is_bound
        )
        node.header, node.is_bulk = self.data[where], above.is_bulk
        self.children[index] = node
        return node

    def lineage(self) -> Iterator["Block"]:
        block: Block | None = self
        while block:
            yield block
            block = block.node.parent

    def ancestor(self, key: str, address: int, identity: object) -> str | None:
        """This object's key, if it is one of the key's own ancestors."""
        for block in self.lineage():
            suffix = block.layout.inner.get((address - block.address, identity))
            if suffix is not None and keys.contains(block.key + suffix, key):
                return block.key + suffix
        return None

    def holds_more_than(self, limit: int) -> bool:
        waiting = [self]
        while waiting and limit >= 0:
            block = waiting.pop()
            limit -= len(block.layout.slots)
            for node in block.children.values() if limit >= 0 else ():
                limit += bool(node.blocks)
                if len(node.blocks) > limit:
                    return True
                waiting += node.blocks.values()
        return limit < 0


def moved_since(nodes: Iterable[Node], memory: Memory) -> list[Node]:
    """Those that no longer point where they did when their contents were read."""
    anchored = [node for node in nodes if node.is_live and node.link.anchor.stop]
    now = Pages[None](memory)
    now.load(node.address // PAGE for node in anchored)

    def has_moved(node: Node) -> bool:
        try:
            return now.read(node.address, len(node.header))[node.link.anchor] != node.header[node.link.anchor]
        except UnreadableError:
            return True

    return list(filter(has_moved, anchored))
