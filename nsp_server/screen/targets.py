"""Chooses the one node that a target means, or says why there is none."""

import json
import re
from collections.abc import Iterable
from difflib import get_close_matches
from typing import Annotated

from msgspec import Meta, Struct, to_builtins

from nsp_server.model.errors import Code, NspError
from nsp_server.model.input import Aim
from nsp_server.screen.controls import ROWS, without_digits
from nsp_server.screen.matching import Fit, fit
from nsp_server.screen.tree import CONTROL, MAX_DEPTH, fold
from nsp_server.screen.view import View

REF = re.compile(r"e[0-9]{1,12}")
FIELDS = frozenset(
    {"textbox", "searchbox", "combobox", "listbox", "checkbox", "radio", "switch", "slider", "spinbutton"}
)
MAX_LISTED = 6

_Text = Annotated[str, Meta(max_length=2000)]
# Drop-downs draw these outside the dialog that they belong to.
_POPUP_ITEMS = frozenset({"option", "menuitem", "menuitemcheckbox", "menuitemradio"})


class Description(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    role: _Text | None = None
    name: _Text | None = None
    text: _Text | None = None
    css: _Text | None = None
    within: _Text | None = None
    nth: Annotated[int, Meta(ge=0)] | None = None
    # `name`, `text` and `within` count only as whole matches.
    exact: bool = False

    def __post_init__(self) -> None:
        if not (self.role or self.name or self.css or (self.text or "").strip()):
            raise ValueError("a target needs `role`, `name`, `text` or `css`")

    def __str__(self) -> str:
        return json.dumps(to_builtins(self), ensure_ascii=False)[:400]


def describe(view: View, node: int) -> str:
    """A node, for a message."""
    if control := view.controls.by_node.get(node):
        within = f" within {_quoted(control.within)}" if control.within else ""
        return f"{control.ref} {control.role} {_quoted(control.name)}{within}"
    found = view.tree.nodes[node]
    return f"{found.role or 'element'} {_quoted(found.name or ' '.join(view.tree.text(node)[:200].split()))}"


def choose(view: View, target: str | Description, selected: list[int] | None, *, wants_field: bool = False) -> Aim:
    """`selected` is what its `css` matches. Raises `target_not_found` or `ambiguous_target`."""
    if isinstance(target, str):
        if (control := view.controls.by_ref.get(target)) is None:
            raise NspError(
                Code.TARGET_NOT_FOUND,
                f"{target} is no longer on the screen, or now shows something else. Read the screen again, or "
                "describe the control by its role and name.",
            )
        return _aim(view, control.node, control.label, control.scope)
    found = _Search(view, target).matches(selected, wants_field=wants_field)
    if len(found) > 1:
        order = {mark: n for n, mark in enumerate(m for _, marks in view.tree.lines(view.tree.root) for m in marks)}
        found.sort(key=order.__getitem__ if order.keys() >= set(found) else view.tree.position)
    if len(found) <= (target.nth or 0):
        raise _not_found(view, target, len(found))
    if len(found) > 1 and target.nth is None:
        listed = "; ".join(describe(view, node) for node in found[:MAX_LISTED]) + "; …" * (len(found) > MAX_LISTED)
        raise NspError(
            Code.AMBIGUOUS_TARGET,
            f"{len(found)} things match {target}: {listed}. Give one's REF, or add `role`, `within` or `nth`.",
        )
    node = found[target.nth or 0]
    if target.within:
        return _aim(view, node, target.within, view.tree.root)
    control = view.controls.by_node.get(node)
    return _aim(view, node, control.label, control.scope) if control else Aim(node, (node,))


def _aim(view: View, node: int, text: str | None, scope: int) -> Aim:
    """The witnesses lead from the node to the nearest place that shows the text."""
    tree, wanted, path = view.tree, fold(text or ""), []
    for outer in tree.ancestors(node) if wanted else ():
        path.append(outer)
        if wanted in tree.folded(outer):
            holder = next(iter(_holders(view, wanted, outer)), outer)
            branch = [*tree.ancestors(holder)]
            return Aim(node, (*path, *branch[: branch.index(outer)]))
        if outer == scope:
            break
    return Aim(node, (node,))


def _holders(view: View, wanted: str, top: int) -> list[int]:
    """The innermost nodes that show the text."""
    tree, found = view.tree, []
    level = [top] if wanted in tree.folded(top) else []
    for _ in range(MAX_DEPTH):
        deeper = []
        for node in level:
            inner = [child for child in tree.children(node) if wanted in tree.folded(child)]
            deeper += inner
            if not inner or any(type(run) is str and wanted in fold(run) for run in tree.nodes[node].content):
                found.append(node)
        if not (level := deeper):
            break
    return found


class _Search:
    def __init__(self, view: View, target: Description) -> None:
        self._view = view
        self._tree = view.tree
        self._target = target
        self._least = Fit.WHOLE if target.exact else Fit.PART_OF_WORD

    def matches(self, selected: list[int] | None, *, wants_field: bool) -> list[int]:
        nodes = self._tree.nodes
        fits = self._fits(selected)
        if wants_field:
            fits = {node: rank for node, rank in fits.items() if nodes[node].role in FIELDS} or fits
        if self._view.modal:
            fits = {
                node: rank
                for node, rank in fits.items()
                if self._view.is_in_modal(node) or nodes[node].role in _POPUP_ITEMS
            } or fits
        best = self._nearest(fits, fold(self._target.within)) if self._target.within else _best(fits)
        if selected is not None or len(best) == 1:
            return best
        # A link around a button of the same name is one thing.
        outer = {above for node in best for above in self._tree.ancestors(self._tree.parents.get(node, 0))}
        return [node for node in best if node not in outer]

    def _fits(self, selected: list[int] | None) -> dict[int, Fit]:
        target, tree = self._target, self._tree
        role, name, text = (part and fold(part) for part in (target.role, target.name, target.text))
        if selected is not None:
            fits = self._among([node for node in selected if node in tree.nodes], role, name)
        elif role or name:
            fits = {}
            for (its_role, its_name), group in self._view.controls.namesakes.items():
                if (not role or role == its_role) and (rank := _fit(name, its_name)) >= self._least:
                    fits.update(dict.fromkeys(group, rank))
            if not fits:
                others = (node.id for node in tree.nodes.values() if node.role and not node.traits & CONTROL)
                fits = self._among([node for node in others if role or tree.nodes[node].name], role, name)
        else:
            fits = dict.fromkeys(_holders(self._view, text or "", tree.root), Fit.WHOLE)
        if text:
            fits = {node: min(rank, self._text_fit(text, node)) for node, rank in fits.items()}
        return {node: rank for node, rank in fits.items() if rank >= self._least}

    def _among(self, nodes: Iterable[int], role: str | None, name: str | None) -> dict[int, Fit]:
        found = (node for node in map(self._tree.nodes.__getitem__, nodes) if not role or node.role == role)
        return {
            n.id: _fit(name, fold(n.name) or self._tree.folded(n.id)) if name is not None else Fit.WHOLE for n in found
        }

    def _text_fit(self, wanted: str, node: int) -> Fit:
        if not (rank := fit(wanted, self._tree.folded(node))):
            return rank
        runs = (run for run in self._tree.nodes[node].content if type(run) is str)
        return Fit.WHOLE if any(fold(part) == wanted for part in (*runs, *self._tree.segments(node))) else rank

    def _nearest(self, fits: dict[int, Fit], wanted: str) -> list[int]:
        """The matches that share the nearest ancestor with the text."""
        tree = self._tree
        # Each ancestor of a place that shows the text, with its children that lead there.
        leads: dict[int, list[int]] = {}
        holders = self._places(wanted)
        for holder in holders:
            path = [*tree.ancestors(holder)]
            for child, parent in zip([0, *path], path, strict=False):
                leads.setdefault(parent, []).append(child)
        if not leads:
            return []
        rows = {self._view.controls.row_of(holder) for holder in holders} - {0}
        in_rows = [mark for row in rows for _, marks in tree.lines(row) for mark in marks]
        fits = {node: fits[node] for node in in_rows if fits.get(node, Fit.NONE) >= Fit.WORDS} or fits
        for rank in sorted(set(fits.values()), reverse=True):
            shared: dict[int, list[tuple[int, int]]] = {}
            for node in (node for node, its_rank in fits.items() if its_rank == rank):
                branch = 0
                for outer in tree.ancestors(node):
                    if outer in leads:
                        shared.setdefault(outer, []).append((node, branch))
                        break
                    branch = outer
            further = {above for outer in shared for above in tree.ancestors(tree.parents.get(outer, 0))}
            if found := [
                node
                for outer in shared.keys() - further
                for node, branch in shared[outer]
                if not all(self._are_two_rows(branch, lead, wanted) for lead in leads[outer])
            ]:
                return found
        return []

    def _places(self, wanted: str) -> list[int]:
        """Where the text fits best. Part of a word does not count: with Ann gone, Anna's row is not hers."""
        tree, least = self._tree, max(self._least, Fit.WORDS)
        fits = {node: self._text_fit(wanted, node) for node in _holders(self._view, wanted, tree.root)}
        if Fit.WHOLE not in fits.values():
            for node in tree.nodes.values():
                value = node.details and node.details.value
                for text in (
                    node.name,
                    value if type(value) is str and not self._view.holds_secret(node, value) else "",
                ):
                    if text and (rank := fit(wanted, fold(text))):
                        fits[node.id] = max(rank, fits.get(node.id, Fit.NONE))
        return _best({node: rank for node, rank in fits.items() if rank >= least})

    def _are_two_rows(self, first: int, second: int, wanted: str) -> bool:
        """When the named row lacks the control, another row's must not be taken for it."""
        if not (first and second):
            return False
        tree = self._tree
        if tree.nodes[first].role in ROWS and tree.nodes[first].role == tree.nodes[second].role:
            return True
        ours, theirs = ({without_digits(fold(part)) for part in tree.segments(node)} for node in (first, second))
        return (len(ours) > 1 or len(tree.children(first)) > 1) and bool(
            without_digits(wanted) in ours or ours & theirs or self._names_in(first) & self._names_in(second)
        )

    def _names_in(self, node: int) -> set[str]:
        controls = self._view.controls.by_node
        return {controls[mark].folded_name for _, marks in self._tree.lines(node) for mark in marks if mark in controls}


def _fit(wanted: str | None, text: str) -> Fit:
    return Fit.WHOLE if wanted is None else fit(wanted, text)


def _best(fits: dict[int, Fit]) -> list[int]:
    top = max(fits.values(), default=Fit.NONE)
    return [node for node, rank in fits.items() if rank == top]


def _not_found(view: View, target: Description, count: int) -> NspError:
    if count:
        return NspError(Code.TARGET_NOT_FOUND, f"Only {count} things match {target}. `nth` counts from 0.")
    groups, role = view.controls.namesakes, target.role and fold(target.role)
    wanted = fold(target.name or target.text or "")[:100]
    names = get_close_matches(wanted, [*{name[:100] for _, name in groups}][:5000], MAX_LISTED, 0.3) if wanted else []
    nearest = [node for name in names for key, group in groups.items() if key[1][:100] == name for node in [*group][:3]]
    nearest += (next(iter(group)) for (its_role, _), group in groups.items() if its_role == role or not role)
    listed = "; ".join(describe(view, node) for node in [*dict.fromkeys(nearest or view.controls.by_node)][:MAX_LISTED])
    absent = target.within and not fit(fold(target.within), view.tree.folded(view.tree.root)) >= Fit.WORDS
    cause = f" The screen does not show {_quoted(target.within or '')}." if absent else ""
    remedy = f"The nearest are: {listed}." if listed else "It has no controls at present."
    return NspError(Code.TARGET_NOT_FOUND, f"Nothing on the screen matches {target}.{cause} {remedy}")


def _quoted(text: str) -> str:
    return json.dumps(text if len(text) <= 200 else f"{text[:200].rpartition(' ')[0]}…", ensure_ascii=False)
