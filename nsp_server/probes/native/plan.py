"""The read plan: which bytes of the program mean which keys.

It is built once, nearest values first, and then only mended. A capture copies the plan's pages in one system call,
compares them with the last copy, and decodes what differs. A pointer that has changed is followed again.
"""

import heapq
import itertools
import math
import time
from collections import Counter
from collections.abc import Iterator, Mapping

from nsp_server.model import keys
from nsp_server.model.capture import CIRCULAR, Capture, Cut, Mark, WalkLimits
from nsp_server.model.values import Value
from nsp_server.probes import wire
from nsp_server.probes.native.layout import Layout, Layouts
from nsp_server.probes.native.marks import Marks
from nsp_server.probes.native.output import Output
from nsp_server.probes.native.pages import Memory, Pages, Tracing
from nsp_server.probes.native.paths import Path
from nsp_server.probes.native.shapes import (
    Items,
    Leaf,
    MissingError,
    Scalar,
    Target,
    UnreadableError,
    UnsupportedError,
    unwrapped,
)
from nsp_server.probes.native.tree import Block, Node, moved_since

# The most values in a shared object that is copied under each of its keys.
MAX_COPY = 256
MAX_PAGES = 32_768
# How often a capture reads again what the app moved meanwhile, before it calls that unreadable.
ATTEMPTS = 3

# Large containers and copies wait this many ranks, so that they do not crowd out what is small and near.
_LATER = 2


class Plan:
    def __init__(
        self, memory: Memory, limits: WalkLimits, roots: Mapping[str, Path], bound: Mapping[str, Path] | None = None
    ) -> None:
        """Where a key of `bound` lies under one of `roots`, the binding has it."""
        bound = bound or {}
        self._memory, self._limits = memory, limits
        self._pages = Pages[Node | Block](memory)
        self._layouts = Layouts()
        self._output, self._marks = Output(), Marks()
        self._room = limits.values
        self._homes: dict[tuple[int, object], Block] = {}
        self._queue: list[tuple[int, int, int, Node]] = []
        self._queued: set[Node] = set()
        self._order = itertools.count()
        self._deadline = 0.0
        # Nodes that were cut for lack of room or time, and the least room with which one of them would fit.
        self._starved: dict[Node, None] = {}
        self._room_to_retry = math.inf
        # Nodes whose contents were read in this attempt, and so may have been freed under it.
        self._to_confirm: dict[Node, None] = {}
        self._missing: set[str] = set()
        self._asked_for = {key for key, path in {**roots, **bound}.items() if path.is_asked_for}
        self._taken = [key for key in bound if any(keys.contains(root, key) for root in roots)]
        for is_bound, paths in ((True, bound), (False, roots)):
            for key, path in paths.items():
                if is_bound or not any(keys.contains(taken, key) for taken in bound):
                    self._room -= 1
                    self._enqueue(Node(key, path, 0, None, 0, -is_bound, is_bound), cost=path.start.shape.size)

    def capture(self, *, full: bool) -> Capture:
        """The app runs on meanwhile, so what a changed pointer leads to is read again, and the pointer after that."""
        self._deadline = time.monotonic() + self._limits.time_ms / 1000
        scan_s, redirected = 0.0, Counter[Node]()
        for attempt in range(1, ATTEMPTS + 1):
            began = time.thread_time()
            changed = self._pages.refresh()
            scan_s += time.thread_time() - began
            for watcher in changed:
                if isinstance(watcher, Node):
                    self._enqueue(watcher)
                elif watcher.is_live:
                    redirected.update(self._update(watcher))
            is_settled = not self._queue
            self._drain()
            if attempt == 1 and self._room >= self._room_to_retry and time.monotonic() < self._deadline:
                self._room_to_retry, is_settled = math.inf, False
                for node in self._starved:
                    self._enqueue(node)
                self._drain()
            restless = [node for node, times in redirected.items() if times == ATTEMPTS]
            moved, self._to_confirm = moved_since(self._to_confirm, self._memory), {}
            for node in (*moved, *restless):
                if node.is_live:
                    self._release(node)
                    self._cut(node, Cut(node.key, "unreadable"))
                    self._enqueue(node)
            if is_settled and not moved:
                break
        capture = self._output.hand_over(full=full, max_cuts=self._limits.values)
        capture.unresolved, capture.walk_ms = sorted(self._missing), scan_s * 1000
        capture.marks, capture.fixed_fields = self._marks.hand_over(full=full), True
        wire.untag(capture)
        return capture

    def _update(self, block: Block) -> Iterator[Node]:
        """Yields the links that point elsewhere now."""
        self._to_confirm[block.node] = None
        try:
            old, new = block.data, self._fetch(block.layout, block.address)
        except UnreadableError:
            self._release(block.node)
            self._enqueue(block.node)
            return
        block.data = new
        for index, (suffix, _, _, shape, where) in enumerate(block.layout.slots):
            if old[where] == new[where] or index in block.shadowed:
                continue
            if isinstance(shape, Scalar):
                self._output.put(block.key + suffix, shape.tagged(new[where]))
                continue
            node = block.children[index]
            # Objects give up their homes before any is claimed, so one that moves is read in full at its new key.
            if node.header[shape.anchor] != new[where][shape.anchor]:
                self._release(node)
                yield node
            node.header = new[where]
            self._enqueue(node)

    def _enqueue(self, node: Node, *, delay: int = 0, cost: int = 0) -> None:
        if node not in self._queued:
            self._queued.add(node)
            heapq.heappush(self._queue, (node.rank + delay, cost, next(self._order), node))

    def _drain(self) -> None:
        while self._queue:
            rank, _, _, node = heapq.heappop(self._queue)
            self._queued.remove(node)
            if node.is_live:
                self._open(node, has_waited=rank > node.rank)

    def _open(self, node: Node, *, has_waited: bool = True) -> None:
        self._forget(node)
        self._to_confirm[node] = None
        reader = Tracing(self._pages, min(self._limits.string_length, max(self._limits.text - self._output.text, 1)))
        try:
            opened = node.link.open(node.header, node.address, reader)
            if isinstance(opened, Leaf):
                self._put(node, opened.value)
                if opened.cut_size:
                    self._cut(node, Cut(node.key, "string_length", "string", opened.cut_size, opened.revision))
                if opened.is_unread:
                    self._mark(node, Mark("unread"))
            elif isinstance(opened, Target) and opened.is_machinery and node.key not in self._asked_for:
                self._cut(node, Cut(node.key, "machinery", "map"))
            elif isinstance(opened, Target):
                self._follow(node, opened, reader, has_waited)
                if opened.may_be_array and node.blocks:
                    node.is_doubted, layout = True, self._layouts[opened.shape]
                    self._output.doubt(node.key, Cut(node.key, "unsupported", "map" if layout.is_record else "unknown"))
            else:
                if opened.mark:
                    self._mark(node, Mark(opened.mark, lookup=opened.lookup))
                self._fill(node, opened, reader, has_waited)
        except (UnreadableError, MissingError) as error:
            self._release(node)
            if node.parent is None and node.is_bound:
                self._missing.add(node.key)
            if isinstance(error, UnreadableError):
                self._cut(node, Cut(node.key, "unsupported" if isinstance(error, UnsupportedError) else "unreadable"))
        if reader.spans:
            node.evidence = reader.spans
            self._pages.watch(node, node.evidence)

    def _follow(self, node: Node, target: Target, reader: Tracing, has_waited: bool) -> None:
        target = Target(*unwrapped(target.shape, target.address), target.may_be_shared)
        # Decoding a new type takes time too.
        if target.shape not in self._layouts and time.monotonic() > self._deadline:
            self._drop_blocks(node)
            return self._starve(node, 0, Cut(node.key, "time"))
        layout, parent = self._layouts[target.shape], node.parent
        held = node.blocks.get(node.key)
        is_unmoved = held and (held.address, held.layout) == (target.address, layout)
        if held and is_unmoved and (held.original is None or held.original.is_live):
            return self._borrow(node, held.original)
        self._drop_blocks(node)
        original, size = parent and parent.original, len(layout.slots)
        if target.may_be_shared and parent:
            if ancestor := parent.ancestor(node.key, target.address, layout.identity):
                self._mark(node, Mark(same=ancestor))
                return self._put(node, CIRCULAR)
            if home := self._homes.get((target.address, layout.identity)):
                if not has_waited:
                    return self._enqueue(node, delay=_LATER)
                self._borrow(node, home)
                if (original and original not in home.lineage()) or home.holds_more_than(MAX_COPY):
                    return self._cut(node, Cut(node.key, "shared", "map", size))
                original = original or home
        # A pointer to a pointer adds no step to the key, so the rank bounds a chain of those.
        if node.depth >= self._limits.depth or node.rank > 2 * self._limits.depth:
            return self._cut(node, Cut(node.key, "depth", "map", size))
        if self._is_spent(needed := size - 1 + self._reserve(node)):
            return self._starve(node, needed, Cut(node.key, "values", "map", size))
        self._add(node, node.key, layout, target.address, reader, original)
        return None

    def _fill(self, node: Node, items: Items, reader: Tracing, has_waited: bool) -> None:
        if not items.size:
            return self._put(node, [] if items.kind == "list" else {})
        layout, original = self._layouts[items.shape], node.parent and node.parent.original
        each = len(layout.slots)
        too_many = items.size * each > MAX_COPY
        if node.depth >= self._limits.depth or (original and too_many):
            self._drop_blocks(node)
            return self._cut(
                node, Cut(node.key, "shared" if original and too_many else "depth", items.kind, items.size)
            )
        if too_many and not has_waited:
            return self._enqueue(node, delay=_LATER, cost=items.size * each)
        node.is_bulk |= too_many
        reserve = self._reserve(node)
        affordable = len(node.blocks) + max(self._room + 1 - reserve, 0) // each
        wanted = dict(itertools.islice(self._places(node.key, items), affordable))
        for key, block in list(node.blocks.items()):
            if wanted.get(key) != block.address or block.layout is not layout:
                self._drop(block)
        for key, address in wanted.items():
            if key not in node.blocks:
                if self._is_spent(each - (not node.blocks)):
                    break
                self._add(node, key, layout, address, reader, original)
        if len(node.blocks) < items.size:
            self._starve(node, each + reserve, Cut(node.key, "values", items.kind, items.size))
        elif items.name_at and items.mark and items.size > 1:
            names = tuple(str(keys.split(f"_{key[len(node.key) :]}")[1]) for key in wanted)
            self._mark(node, Mark(items.mark, names=names, lookup=items.lookup))
        return None

    def _places(self, key: str, items: Items) -> Iterator[tuple[str, int]]:
        for index, address in enumerate(items.addresses):
            if not index % 1024 and index and time.monotonic() > self._deadline:
                return
            yield keys.child(key, items.name_at(address) if items.name_at else index), address

    def _reserve(self, node: Node) -> int:
        """Large containers leave room for the small things that the app makes later."""
        return self._limits.values // 20 if node.is_bulk else 0

    def _is_spent(self, needed: int) -> bool:
        return (
            needed > self._room
            or self._output.text >= self._limits.text
            or len(self._pages) >= MAX_PAGES
            or time.monotonic() > self._deadline
        )

    def _fetch(self, layout: Layout, address: int) -> bytes:
        return b"".join([self._pages.read(address + offset, size) for offset, size in layout.spans])

    def _add(self, node: Node, key: str, layout: Layout, address: int, reader: Tracing, original: Block | None) -> None:
        try:
            data = self._fetch(layout, address)
        except UnreadableError:
            reader.spans += [(address + offset, size) for offset, size in layout.spans]
            raise
        # A node pays for one value, whether that is its own or its first block's.
        self._room -= len(layout.slots) - (not node.blocks)
        block = node.blocks[key] = Block(key, layout, address, node, node.depth + (key != node.key), data, original)
        if original is None:
            self._homes.setdefault((address, layout.identity), block)
        self._marks.add(block)
        if self._taken and not node.is_bound:
            slots = enumerate(layout.slots)
            block.shadowed = frozenset(
                i for i, s in slots if any(keys.contains(t, key + s.suffix) for t in self._taken)
            )
        self._pages.watch(block, block.spans)
        for index, (suffix, _, _, shape, where) in enumerate(layout.slots):
            if index in block.shadowed:
                continue
            if isinstance(shape, Scalar):
                self._output.put(key + suffix, shape.tagged(data[where]))
                continue
            child = block.adopt(index)
            self._open(child) if shape.is_text else self._enqueue(child)

    def _put(self, node: Node, value: Value) -> None:
        self._drop_blocks(node)
        node.has_output = True
        self._output.put(node.key, value)

    def _cut(self, node: Node, cut: Cut) -> None:
        node.has_output = True
        self._output.cut(cut)

    def _mark(self, node: Node, mark: Mark) -> None:
        """Nothing inside a copy needs one."""
        if not (node.parent and node.parent.original):
            node.has_mark = True
            self._marks.put(node.key, mark)

    def _starve(self, node: Node, needed: int, cut: Cut) -> None:
        """What ran out of time carries on at the next capture, and the rest once there is more room."""
        is_late = time.monotonic() > self._deadline and needed <= self._room
        self._starved[node] = None
        self._room_to_retry = min(self._room_to_retry, needed if is_late else max(needed, self._room + 1))
        self._cut(node, Cut(cut.path, "time", cut.kind, cut.size) if is_late else cut)

    def _borrow(self, node: Node, home: Block | None) -> None:
        if home:
            self._mark(node, Mark(same=home.key))
            node.borrowed = home
            home.borrowers[node] = None

    def _forget(self, node: Node) -> None:
        """Undoes the last opening of a node, except for its blocks."""
        if node.has_output:
            node.has_output = False
            self._output.clear(node.key)
            self._starved.pop(node, None)
        if node.has_mark:
            self._marks.put(node.key)
        if node.is_doubted:
            self._output.doubt(node.key, None)
        node.has_mark = node.is_doubted = False
        if node.evidence:
            self._pages.unwatch(node, node.evidence)
            node.evidence = []
        if node.borrowed:
            node.borrowed.borrowers.pop(node, None)
            node.borrowed = None
        if node.parent is None:
            self._missing.discard(node.key)

    def _release(self, node: Node) -> None:
        self._forget(node)
        self._drop_blocks(node)

    def _drop_blocks(self, node: Node) -> None:
        for block in list(node.blocks.values()):
            self._drop(block)

    def _drop(self, block: Block) -> None:
        block.is_live = False
        self._marks.drop(block)
        del block.node.blocks[block.key]
        self._room += len(block.layout.slots) - (not block.node.blocks)
        self._pages.unwatch(block, block.spans)
        if self._homes.get(home := (block.address, block.layout.identity)) is block:
            del self._homes[home]
        for index, slot in enumerate(block.layout.slots):
            if child := block.children.pop(index, None):
                child.is_live = False
                self._release(child)
            elif index not in block.shadowed:
                self._output.clear(block.key + slot.suffix)
        for borrower in list(block.borrowers):
            self._enqueue(borrower)
