"""Describes a node so that it can be found again after a reload, among other data, and in a new build."""

from collections.abc import Callable, Iterator, Mapping

from msgspec import structs, to_builtins

from nsp_server.model import input as inputs
from nsp_server.model.errors import NspError
from nsp_server.model.steps import DoneStep, Step
from nsp_server.model.values import Value
from nsp_server.screen import actions
from nsp_server.screen.controls import MAX_WITHIN
from nsp_server.screen.targets import FIELDS, Description, choose
from nsp_server.screen.view import View

MAX_ROW_TEXTS = 12


def step_of(view: View, made: inputs.Input, asked: Mapping[str, actions.Target] | None = None) -> DoneStep | None:
    """The step that would make this input again, with no secret in it. None if its target is not in this view."""
    action, parameters, rows = actions.name_of(made), {}, {}
    for field in structs.fields(made):
        name, value = "target" if field.name == "aim" else field.name, getattr(made, field.name)
        if isinstance(value, inputs.Aim):
            if value.node not in view.tree.nodes:
                return None
            target = (asked or {}).get(name)
            parameters[name] = to_builtins(_description(view, value.node, None if isinstance(target, str) else target))
            rows[name] = _row_texts(view, value.node)
        elif name == "files":
            parameters[name] = [{"name": file.name} for file in value]
        elif value != field.default:
            parameters[name] = list(value) if isinstance(value, tuple) else value
    aim = getattr(made, "aim", None)
    node = view.tree.nodes.get(aim.node if aim else view.focus)
    if node is None and isinstance(made, inputs.Press):
        return None
    if (typed := actions.typed_text(action, parameters)) is not None and (
        view.asks_for_secret(view.dialog) if view.dialog is not None else node and view.holds_secret(node, typed)
    ):
        parameters[actions.TYPED[action]] = view.hide(typed)
    # A click would undo it in a row that has been ticked already.
    if node and node.role in ("checkbox", "switch") and made == inputs.Click(aim or inputs.Aim(0)) and node.details:
        action, parameters["value"] = "screen.fill", node.details.checked is not True
    names = {name: each.name for name, each in (asked or {}).items() if isinstance(each, Description) and each.name}
    return DoneStep(Step(action, parameters), view.url, rows, names)


def redacted(done: DoneStep, hide: Callable[[Value], Value]) -> DoneStep:
    parameters = {name: value if name == "keys" else hide(value) for name, value in done.step.parameters.items()}
    rows = {name: hide(row) for name, row in done.rows.items()}
    return DoneStep(Step(done.step.action, parameters), hide(done.url), rows, hide(done.asked))


def _description(view: View, node: int, asked: Description | None = None) -> Description:
    """By role, name and row. Only what nothing else tells from its twins gets a position."""
    if asked and asked.nth is None and (asked.css or node not in view.controls.by_node):
        return asked
    # A field that the caller knew only by its place has no name but a guess from the data around it.
    if asked and asked.nth is None and asked.within and not asked.name and asked.role in FIELDS:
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


def _row_texts(view: View, node: int) -> list[str]:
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
