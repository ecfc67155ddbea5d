"""Gives each control a REF, and the text that tells it from its namesakes."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import takewhile
from typing import TypeVar

from nsp_server.model.screen import Node
from nsp_server.screen.tree import CONTROL, Change, Tree, fold

ROWS = frozenset({"row", "listitem", "article", "treeitem"})
MAX_WITHIN = 80
MAX_RELABELLED = 20
MAX_ROW_SEGMENTS = 12

_K = TypeVar("_K")
_WORD = re.compile(r"[^\W\d_]{2}")
_DIGITS = re.compile(r"\d+")


@dataclass(slots=True, eq=False)
class Control:
    node: int
    role: str
    name: str
    folded_name: str
    ref: str
    within: str | None = None
    # The largest node that holds it and none of its namesakes, or else its row, and the text that names that node.
    # When the text goes, the element has been recycled for another row.
    scope: int = 0
    label: str | None = None


def without_digits(text: str) -> str:
    return _DIGITS.sub("0", text)


class Controls:
    def __init__(self, tree: Tree, new_ref: Callable[[], str]) -> None:
        self.by_node: dict[int, Control] = {}
        self.by_ref: dict[str, Control] = {}
        # By role and folded name.
        self.namesakes: dict[tuple[str, str], dict[int, Control]] = {}
        self._by_scope: dict[int, dict[int, Control]] = {}
        self._by_within: dict[tuple[str, str, str | None], Control] = {}
        # Rises whenever a REF comes or goes.
        self.revision = 0
        self._tree = tree
        self._new_ref = new_ref
        self._changed: set[Control] = set()

    def update(self, change: Change) -> set[Control]:
        """The controls whose keys may differ, those that are gone included."""
        self._changed = changed = set()
        regrouped: set[tuple[str, str]] = set()
        shrunk: set[tuple[str, str]] = set()
        for node in change.removed:
            if control := self.by_node.get(node.id):
                shrunk.add(self._forget(control))
        for node in change.nodes:
            old = self.by_node.get(node.id)
            is_control = node.traits & CONTROL
            if old and is_control and (old.role, old.name) == (node.role, node.name):
                changed.add(old)
                continue
            if old:
                shrunk.add(self._forget(old))
            if is_control:
                regrouped.add(self._add(node, old))
        for scope in self._by_scope.keys() & change.dirty.union([node.id for node in change.removed]):
            regrouped.update(self._check_labels(scope))
        # What told a control from many namesakes still tells it from fewer.
        for group in regrouped | {group for group in shrunk if len(self.namesakes.get(group, ())) <= MAX_RELABELLED}:
            self._tell_apart(self.namesakes.get(group, {}).values())
        return changed

    def row_of(self, node: int) -> int:
        nodes = self._tree.nodes
        return next((outer for outer in self._tree.ancestors(node) if nodes[outer].role in ROWS), 0)

    def _add(self, node: Node, old: Control | None) -> tuple[str, str]:
        ref = old.ref if old and self._only_counted(old, node) else self._new_ref()
        control = self.by_node[node.id] = self.by_ref[ref] = Control(
            node.id, node.role, node.name, fold(node.name), ref
        )
        group = (node.role, control.folded_name)
        self.revision += 1
        self.namesakes.setdefault(group, {})[node.id] = control
        self._changed.add(control)
        return group

    def _only_counted(self, old: Control, node: Node) -> bool:
        """`Inbox (3)` is still `Inbox (4)`, but `Invoice 3` among other invoices is not `Invoice 4`."""
        stem = without_digits(old.folded_name)
        return (
            old.role == node.role
            and stem == without_digits(fold(node.name))
            and not any(role == old.role and without_digits(name) == stem for role, name in self.namesakes)
            and (not old.scope or stem.endswith("0)"))
        )

    def _forget(self, control: Control) -> tuple[str, str]:
        del self.by_node[control.node], self.by_ref[control.ref]
        group = (control.role, control.folded_name)
        self.revision += 1
        self._by_within.pop((*group, control.within), None)
        _discard(self.namesakes, group, control.node)
        if control.scope:
            _discard(self._by_scope, control.scope, control.node)
        self._changed.add(control)
        return group

    def _check_labels(self, scope: int) -> list[tuple[str, str]]:
        """The groups whose labels an edit inside this scope may have spoilt."""
        groups, segments = [], self._tree.segments(scope)
        for control in [*self._by_scope.get(scope, {}).values()]:
            group = (control.role, control.folded_name)
            if scope not in self._tree.ancestors(control.node):
                control.label = None
                groups.append(group)
            elif control.label is not None and not any(
                _best([segment], control.name) == control.label for segment in segments
            ):
                self._forget(control)
                groups.append(self._add(self._tree.nodes[control.node], None))
            elif control.label is None or any(
                self._by_within.get((*group, s), control) is not control for s in segments
            ):
                groups.append(group)
        return groups

    def _tell_apart(self, group: Iterable[Control]) -> None:
        controls, tree = [*group], self._tree
        if len(controls) == 1:
            (control,) = controls
            if control.label is None and (row := self.row_of(control.node)):
                self._place(control, row, _best(tree.segments(row), control.name), None)
            else:
                self._place(control, control.scope if control.label else 0, control.label, None)
            return
        scopes = self._scopes(controls)
        segments = [tree.segments(scope) for scope in scopes]
        counts = Counter([segment for found in segments for segment in set(found)])
        for control, scope, found in zip(controls, scopes, segments, strict=True):
            if control.within and counts[control.within] == 1 and control.within in found:
                within: str | None = control.within
            else:
                headings = self._headings_over(control.node, scope) if len(found) > MAX_ROW_SEGMENTS else []
                within = _best([segment for segment in (*headings, *found) if counts[segment] == 1], control.name)
            label = within or _best(found, control.name)
            self._place(control, scope, label, within or label)

    def _headings_over(self, node: int, scope: int) -> list[str]:
        """Nearest first. The start of a large scope may be about something else."""
        tree, found = self._tree, []
        for inner in takewhile(scope.__ne__, tree.ancestors(node)):
            siblings = tree.children(tree.parents.get(inner, 0))
            earlier = reversed([*takewhile(inner.__ne__, siblings)])
            found += [tree.text(sibling) for sibling in earlier if tree.nodes[sibling].role == "heading"][:1]
        return found

    def _scopes(self, controls: list[Control]) -> list[int]:
        parents, seen, shared = self._tree.parents, set(), {0}
        for control in controls:
            node = control.node
            while node and node not in seen:
                seen.add(node)
                node = parents.get(node, 0)
            shared.add(node)
        scopes = []
        for control in controls:
            node = control.node
            while (parent := parents.get(node, 0)) not in shared:
                node = parent
            scopes.append(node)
        return scopes

    def _place(self, control: Control, scope: int, label: str | None, within: str | None) -> None:
        if scope != control.scope:
            if control.scope:
                _discard(self._by_scope, control.scope, control.node)
            if scope:
                self._by_scope.setdefault(scope, {})[control.node] = control
        if within != control.within:
            self._changed.add(control)
            self._by_within.pop((control.role, control.folded_name, control.within), None)
            self._by_within[control.role, control.folded_name, within] = control
        control.scope, control.label, control.within = scope, label, within


def _best(segments: list[str], name: str) -> str | None:
    """The first that has a word in it, since a bare number is often a position."""
    fallback = None
    for segment in segments:
        # A line of inline things has the control's own text in it.
        if segment := "" if segment == name else segment.removesuffix(f" {name}").removeprefix(f"{name} "):
            if _WORD.search(segment):
                return _shortened(segment)
            fallback = fallback or segment
    return fallback and _shortened(fallback)


def _shortened(segment: str) -> str:
    return (
        segment if len(segment) <= MAX_WITHIN else segment[: MAX_WITHIN + 1].rpartition(" ")[0] or segment[:MAX_WITHIN]
    )


def _discard(index: dict[_K, dict[int, Control]], key: _K, node: int) -> None:
    members = index[key]
    del members[node]
    if not members:
        del index[key]
