"""The nodes of one screen, kept current by captures, and their text. A change costs its own path to the root."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import chain, filterfalse, pairwise
from operator import attrgetter
from typing import TypeAlias, cast

from nsp_server.model.screen import Node, ScreenCapture, Trait

# Plain integers: arithmetic on an IntFlag is thirty times slower.
CONTROL, INLINE, DISABLED, INVALID, MODAL, SECRET = (int(trait) for trait in Trait)

MAX_DEPTH = 400
MANY_CHILDREN = 32
TABLES = frozenset({"table", "grid", "treegrid"})
CELLS = frozenset({"cell", "gridcell", "columnheader", "rowheader"})
DIALOGS = frozenset({"dialog", "alertdialog"})
ALERTS = frozenset({"alert", "status"})
LANDMARKS = TABLES | DIALOGS | ALERTS | {"heading"}

# A line's text, and the controls and landmarks that begin on it.
Line: TypeAlias = tuple[str, tuple[int, ...]]

_NOTHING = Node(0, [])


@dataclass
class Change:
    # Nodes that are new or differ.
    nodes: list[Node] = field(default_factory=list)
    # Those, and all that hold them.
    dirty: set[int] = field(default_factory=set)
    removed: list[Node] = field(default_factory=list)
    # Some node has come, gone, moved or changed its kind.
    is_structural: bool = False


def fold(text: str) -> str:
    """Text as targets compare it."""
    return " ".join(text.casefold().split())


class Tree:
    def __init__(self, may_see: Callable[[str], bool]) -> None:
        self.root = 0
        self.nodes: dict[int, Node] = {0: _NOTHING}
        self.parents: dict[int, int] = {}
        self._may_see = may_see
        self._lines: dict[int, list[Line]] = {}
        self._folded: dict[int, str] = {}

    def apply(self, capture: ScreenCapture) -> Change:
        nodes, parents, change = self.nodes, self.parents, Change()
        incoming = {node.id: self._unless_foreign(node) if node.details else node for node in capture.nodes}
        incoming.pop(0, None)
        root = capture.root if capture.root or capture.full else self.root
        dropped: list[tuple[int, int]] = []
        if root != self.root and self.root:
            dropped.append((self.root, 0))
        self.root = root if root in incoming or root in nodes else 0
        edited = [node for node in incoming.values() if node.id in nodes and node != nodes[node.id]]
        added = [] if self.root in nodes else [incoming[root]]
        for node in edited:
            old, nodes[node.id] = nodes[node.id], node
            was, now = _children(old), _children(node)
            if was != now or old.role != node.role or old.traits & ~DISABLED != node.traits & ~DISABLED:
                change.is_structural = True
                dropped += ((child, node.id) for child in set(was).difference(now))
        nodes.update((node.id, node) for node in added)
        change.nodes = edited + added
        # The list grows as new children are met.
        for node in change.nodes:
            for child in node.content:
                if type(child) is int and child != root:
                    parents[child] = node.id
                    if child not in nodes:
                        nodes[child] = new = incoming.get(child) or Node(child, [])
                        change.nodes.append(new)
        for child, parent in dropped:
            self._remove(child, parent, change)
        if change.removed:
            change.nodes = [node for node in change.nodes if node.id in nodes]
        change.is_structural |= bool(added or change.removed)
        self._invalidate(edited, change)
        return change

    def ancestors(self, node: int) -> Iterator[int]:
        """From the node itself up to the root."""
        for _ in range(MAX_DEPTH):
            if not node:
                return
            yield node
            node = self.parents.get(node, 0)

    def children(self, node: int) -> list[int]:
        return _children(self.nodes[node])

    def position(self, node: int) -> list[int]:
        """Sorts in reading order."""
        path = [*self.ancestors(node)][::-1]
        return [self.nodes[parent].content.index(child) for parent, child in pairwise(path)]

    def text(self, node: int) -> str:
        lines = self._lines.get(node) or self.lines(node)
        return lines[0][0] if len(lines) == 1 else "\n".join([text for text, _ in lines if text])

    def folded(self, node: int) -> str:
        if (text := self._folded.get(node)) is None:
            text = self._folded[node] = fold(self.text(node))
        return text

    def segments(self, node: int) -> list[str]:
        """Its lines, with a table's rows split into cells."""
        return [*filter(None, self.text(node).replace("\n", "\t").split("\t"))]

    def lines(self, node: int, depth: int = 0) -> list[Line]:
        """A line with no text holds controls that show none."""
        if (lines := self._lines.get(node)) is not None:
            return lines
        found = self.nodes.get(node, _NOTHING)
        content = found.content
        marks = (node,) if found.traits & CONTROL or found.role in LANDMARKS else ()
        if len(content) == 1 and type(text := content[0]) is str and "\n" not in text:
            lines = [(" ".join(text.split()), marks)]
        elif found.role == "row" and (cells := self._cells(found, marks, depth)):
            lines = cells
        else:
            flow = _Flow(marks)
            self._pour(found, flow, depth)
            lines = flow.end_line()
        self._lines[node] = lines
        return lines

    def _cells(self, row: Node, marks: tuple[int, ...], depth: int) -> list[Line] | None:
        """A row is one line, with a tab between its cells, unless it only lays out larger things."""
        texts = []
        for child in row.content:
            if type(child) is int and depth < MAX_DEPTH:
                lines = self.lines(child, depth + 1)
                if len(lines) == 1:
                    texts.append(lines[0][0])
                    marks += lines[0][1]
                elif len(lines) > 8:
                    return None
                else:
                    texts.append(" ".join([text for text, _ in lines if text]))
                    marks += tuple([mark for _, found in lines for mark in found])
            elif type(child) is str and child.strip():
                texts.append(" ".join(child.split()))
        return [("\t".join(filter(None, texts)), marks)]

    def _pour(self, node: Node, flow: "_Flow", depth: int) -> None:
        if len(node.content) > MANY_CHILDREN and self._pour_blocks(node, flow, depth):
            return
        for item in node.content if depth < MAX_DEPTH else ():
            if type(item) is str:
                flow.add_text(item)
            elif type(item) is int and self.parents.get(item) == node.id:
                child = self.nodes[item]
                if not child.traits & INLINE:
                    flow.add_block(self.lines(item, depth + 1))
                    continue
                is_control = child.traits & CONTROL
                if is_control or child.role in LANDMARKS:
                    flow.marks += (item,)
                # A link is part of its sentence. Two buttons side by side are two words.
                gap = " " if is_control and child.role != "link" else ""
                flow.text += gap
                self._pour(child, flow, depth + 1)
                flow.text += gap

    def _pour_blocks(self, node: Node, flow: "_Flow", depth: int) -> bool:
        """The rows of a long list, nearly all of whose lines are known."""
        children = cast(list[int], node.content)
        if depth >= MAX_DEPTH or {*map(self.parents.get, children)} != {node.id}:
            return False
        if any(traits & INLINE for traits in {*map(attrgetter("traits"), map(self.nodes.__getitem__, children))}):
            return False
        for child in [*filterfalse(self._lines.__contains__, children)]:
            self.lines(child, depth + 1)
        flow.add_block([*chain.from_iterable(map(self._lines.__getitem__, children))])
        return True

    def _unless_foreign(self, node: Node) -> Node:
        frame = node.details and node.details.frame
        return Node(node.id, []) if frame and not self._may_see(frame) else node

    def _remove(self, top: int, parent: int, change: Change) -> None:
        pending = [(top, parent)]
        while pending:
            node, parent = pending.pop()
            # One that has found another parent has moved.
            if node and node != self.root and node in self.nodes and self.parents.get(node, 0) == parent:
                change.removed.append(gone := self.nodes.pop(node))
                for cache in (self.parents, self._lines, self._folded):
                    cache.pop(node, None)
                pending += ((child, node) for child in _children(gone))

    def _invalidate(self, edited: list[Node], change: Change) -> None:
        for node in edited:
            for outer in self.ancestors(node.id):
                if outer in change.dirty or outer not in self.nodes:
                    break
                change.dirty.add(outer)
                self._lines.pop(outer, None)
                self._folded.pop(outer, None)
        change.dirty.update([node.id for node in change.nodes])


class _Flow:
    """The lines of one block, as they are gathered."""

    __slots__ = ("_lines", "marks", "text")

    def __init__(self, marks: tuple[int, ...]) -> None:
        self.text = ""
        self.marks = marks
        self._lines: list[Line] = []

    def add_text(self, run: str) -> None:
        *ended, rest = run.split("\n")
        for part in ended:
            self.text += part
            self.end_line()
        self.text += rest

    def add_block(self, lines: list[Line]) -> None:
        if self.text and not self.text.isspace():
            self.end_line()
        self.text = ""
        if self.marks and lines:
            lines, self.marks = [(lines[0][0], self.marks + lines[0][1]), *lines[1:]], ()
        self._lines += lines

    def end_line(self) -> list[Line]:
        if (text := " ".join(self.text.split())) or self.marks:
            self._lines.append((text, self.marks))
        self.text, self.marks = "", ()
        return self._lines


def _children(node: Node) -> list[int]:
    return [item for item in node.content if type(item) is int]
