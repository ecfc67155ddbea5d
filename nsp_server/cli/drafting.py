"""Turns a live app's schema into the text of a signature. The schema has names and types, and no values."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice

from nsp_client import ActionParameter, ActionSchema, AppSchema, AppSummary, KeyShape, SignatureTrial
from nsp_client.state import ranked
from nsp_server.cli.output import literal
from nsp_server.engine.labels import Labels
from nsp_server.model import keys
from nsp_server.redaction.text import scrub

# A file that one can read on a screen or two. The rest stays reachable with `discover = true`.
MAX_BINDINGS = 30
MAX_ACTIONS = 12
MAX_FIELDS = 20
MAX_HINTS = 8

_NAMES = re.compile(r"[\w$]+(?:\.[\w$]+)?", re.ASCII)
_BARE = re.compile(r"[\w-]+", re.ASCII)


def _string(text: str) -> str:
    """JSON's escapes are TOML's too, so nothing that an app says can leave its string or its line."""
    return literal(scrub(text))


def _name(name: str) -> str:
    return name if _BARE.fullmatch(name) else _string(name)


class Draft:
    def __init__(self, app: AppSummary, schema: AppSchema) -> None:
        self._app = app
        self.name = scrub(app.app_name)[:80]
        bindings = _subtrees(schema.keys)
        actions = [action for action in ranked(schema.actions.values()) if not action.steps]
        largest = sorted(bindings, key=lambda key: -sum(shape.count for shape in bindings[key]))[:MAX_BINDINGS]
        self.bindings = {key: shapes for key, shapes in bindings.items() if key in largest}
        best = (action for action in actions if _is_free_of_data(action.name))
        self.actions = {action.name: action for action in islice(best, MAX_ACTIONS)}
        self._found = (len(bindings), len(actions))

    def drop_faults(self, trial: SignatureTrial) -> None:
        """Leaves out what the probe finds by itself, but cannot reach by that name."""
        self.bindings = {key: shapes for key, shapes in self.bindings.items() if key not in trial.unresolved_keys}
        self.actions = {name: action for name, action in self.actions.items() if name not in trial.action_faults}

    def text(self) -> str:
        return "\n".join(self._lines()) + "\n"

    def _lines(self) -> Iterator[str]:
        yield f"name = {_string(self.name)}"
        yield "# With true, all that NSP finds by itself is offered as well."
        if (len(self.bindings), len(self.actions)) != self._found:
            yield "# It found {} places and {} actions, of which this file has only some.".format(*self._found)
        yield "discover = false"
        yield ""
        yield "[match]"
        yield f"runtime = {_string(self._app.runtime)}"
        yield f"identity = {_string(self._app.identity)}"
        yield ""
        yield "[views]"
        yield '# settings = "*/settings*"'
        yield ""
        yield "# On the left, the key that clients will see: rename it. On the right, where the data is."
        yield "# Delete what nobody needs, and move what is not always there to [optional_state]."
        yield "[state]"
        for key, shapes in self.bindings.items():
            yield f"{'.'.join(map(_name, key.split('.')))} = {_string(key)}  # {_hint(key, shapes)}"
        for name, action in self.actions.items():
            yield ""
            yield from _action(name, action)


def _is_free_of_data(action: str) -> bool:
    """Not so for a method of a map's entry, whose path may hold an id or an address."""
    label = Labels().of(keys.leading(action))
    return scrub(action) == action and not (label and "[*]" in label.shape)


def _subtrees(shapes: Iterable[KeyShape]) -> dict[str, list[KeyShape]]:
    """Each root's fields, or the root alone if its members are many or are data, such as ids."""
    roots: dict[str, dict[str, list[KeyShape]]] = defaultdict(lambda: defaultdict(list))
    for shape in shapes:
        if (names := _NAMES.match(shape.shape)) and scrub(names[0]) == names[0]:
            roots[names[0].partition(".")[0]][names[0]].append(shape)
    subtrees = {}
    for root, fields in roots.items():
        is_whole = root in fields or len(fields) > MAX_FIELDS
        subtrees.update({root: [shape for group in fields.values() for shape in group]} if is_whole else fields)
    return subtrees


def _hint(key: str, shapes: list[KeyShape]) -> str:
    inner = [shape.shape.removeprefix(key) or " or ".join(shape.type_names) for shape in shapes]
    return _string(", ".join(inner[:MAX_HINTS] + ["…"] * (len(inner) > MAX_HINTS)))[1:-1]


def _action(name: str, action: ActionSchema) -> Iterator[str]:
    yield f"[actions.{_name(name)}]"
    yield f"call = {_string(name)}"
    yield f"description = {_string(action.description)}"
    yield f"reversibility = {_string(action.reversibility)}"
    if action.parameters:
        yield "parameters = ["
        yield from map(_parameter, action.parameters)
        yield "]"
    if action.reversibility != "read":
        yield '# postcondition = "an expression over the state, before, $params and $result"'


def _parameter(parameter: ActionParameter) -> str:
    """A default is a value of the app's, so it stays out."""
    kind = "any" if parameter.type_is_guess else parameter.type_name
    fields = [f"name = {_string(parameter.name)}", f"type = {_string(kind)}"]
    if not parameter.required:
        fields.append("required = false")
    if parameter.description:
        fields.append(f"description = {_string(parameter.description)}")
    if parameter.type_name == "string" and parameter.allowed_values:
        choices = (_string(choice) for choice in parameter.allowed_values if isinstance(choice, str))
        fields.append(f"allowed_values = [{', '.join(choices)}]")
    return f"  {{ {', '.join(fields)} }},"
