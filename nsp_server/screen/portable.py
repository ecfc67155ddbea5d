"""Describes a node so that it can be found again after a reload, among other data, and in a new build."""

from collections.abc import Iterator

from msgspec import structs

from nsp_server.model.errors import NspError
from nsp_server.screen.controls import MAX_WITHIN
from nsp_server.screen.targets import Description, choose
from nsp_server.screen.view import View

MAX_ROW_TEXTS = 12


def description_of(view: View, node: int, asked: Description | None = None) -> Description:
    """By role, name and row. Only what nothing else tells from its twins gets a position."""
    if asked and asked.nth is None and (asked.css or node not in view.controls.by_node):
        return asked
    if (control := view.controls.by_node.get(node)) and (control.name or not asked):
        plain = Description(role=control.role, name=control.name or None)
        within = (asked and asked.within) or control.within
        # A lone row has no namesakes today, and will have tomorrow.
        within = within or (control.label if control.name and control.label and _is_data_row(view, node) else None)
        if not control.within or (asked and asked.within):
            return structs.replace(plain, within=within)
    else:
        plain = asked or _by_text(view, node)
    tries = (structs.replace(plain, within=text, nth=None) for text in _surroundings(view, node))
    return next((each for each in tries if _finds(view, each, node)), None) or _by_position(view, plain, node)


def row_texts(view: View, node: int) -> list[str]:
    control = view.controls.by_node.get(node)
    row = view.controls.row_of(node) or (control.scope if control else 0)
    return [text for text in view.tree.segments(row) if len(text) <= 200][:MAX_ROW_TEXTS]


def _is_data_row(view: View, node: int) -> bool:
    return view.tree.nodes[view.controls.row_of(node)].role == "row" and view.controls.by_node[node].role != "textbox"


def _by_text(view: View, node: int) -> Description:
    found = view.tree.nodes[node]
    if text := next(iter(view.tree.segments(node)), "")[:MAX_WITHIN]:
        return Description(text=text)
    return Description(role=found.role or "generic", name=found.name or None)


def _surroundings(view: View, node: int) -> Iterator[str | None]:
    control = view.controls.by_node.get(node)
    yield control.within if control else None
    for outer in [*view.tree.ancestors(node)][1:5]:
        yield from (text[:MAX_WITHIN] for text in (view.tree.nodes[outer].name, *view.tree.segments(outer)[:3]) if text)


def _finds(view: View, description: Description, node: int) -> bool:
    try:
        return description.css is None and choose(view, description, None).node == node
    except NspError:
        return False


def _by_position(view: View, plain: Description, node: int) -> Description:
    tries = (structs.replace(plain, nth=nth) for nth in range(20))
    return next((each for each in tries if _finds(view, each, node)), plain)
