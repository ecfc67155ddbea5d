"""Turns what a probe read into what clients may see: checked and redacted."""

from collections import ChainMap
from collections.abc import Callable, Collection, Mapping
from urllib.parse import urlsplit

from msgspec import Struct, structs

from nsp_server.engine.labels import Label, Labels
from nsp_server.model import keys
from nsp_server.model.actions import ActionSchema
from nsp_server.model.capture import MAX_ACTIONS, Capture, Cut
from nsp_server.model.secrets import REDACTED
from nsp_server.model.state import Context
from nsp_server.model.values import Value
from nsp_server.redaction.names import secrecy_of
from nsp_server.redaction.redactor import Redactor
from nsp_server.redaction.rules import Rules
from nsp_server.redaction.secrecy import is_hidden
from nsp_server.redaction.state import StateFilter
from nsp_server.redaction.text import MIN_BYTES, is_printable
from nsp_server.signatures.model import Signature

MAX_URL_LENGTH = 8192
MAX_TITLE_LENGTH = 1024
MAX_ACTIONS_TEXT = 600_000
# Past this many texts, splitting every key is quicker than a search for each.
MAX_SOUGHT = 100

_BYTES_METHODS = (".inspect", ".toString", ".toLocaleString", "Slice", ".toHex", ".toBase64")


class Admitted(Struct):
    values: dict[str, Value]
    removed: list[str]
    # A value of each shape that a new key has.
    new_shapes: dict[str, Value]
    # The keys among `values` that the app has not changed, and that have turned out to hold a secret.
    concealed: Collection[str] = ()


class Intake:
    def __init__(self, redactor: Redactor) -> None:
        self._redactor = redactor
        self.labels = Labels()
        self.signature: Signature | None = None
        # From signature files that do not load. A change takes effect at the next full capture.
        self.salvaged_rules: tuple[str, ...] = ()
        # For every live key, as clients see it.
        self.labelled: dict[str, Label] = {}
        self.cuts: tuple[Cut, ...] = ()
        self._reported_cuts: list[Cut] = []
        self._filter = StateFilter(redactor, self.labelled)
        self._latest: dict[str, Value] = {}

    def admit(self, capture: Capture, signature: Signature | None, held: dict[str, Value]) -> Admitted:
        """`held` is the state so far."""
        redactor = self._redactor
        redactor.shown = held
        if capture.full:
            self.signature, redactor.rules, self.labelled = signature, Rules(signature, self.salvaged_rules), {}
            self._filter = StateFilter(redactor, self.labelled)
        if capture.passwords:
            redactor.note_passwords(capture.passwords)
        removed = [key for key in map(self._drop, capture.removed) if key]
        texts = redactor.rules.telling_texts(capture.values) if redactor.rules else set()
        moved = self._named_by(self.labels.rule(texts, anew=capture.full), held)
        removed += [key for key in moved if self.labelled.pop(key, None)]
        raw, new = self._labelled(moved | capture.values if moved else capture.values, self.labelled)
        self.labelled.update(new)
        if capture.full:
            removed = [key for key in held if key not in raw]
        values = self._latest = self._filter.redact(raw, removed)
        if is_recut := capture.cuts is not None or capture.full:
            self._reported_cuts = capture.cuts or []
        if is_recut or any(cut.path in values for cut in self._reported_cuts):
            self.cuts = self._checked(self._reported_cuts, ChainMap(values, held))
        concealed = values.keys() - raw.keys() if len(values) > len(raw) else ()
        return Admitted(values, removed, {label.shape: values[key] for key, label in new.items()}, concealed)

    def conceal(self) -> dict[str, Value]:
        """The values of the state that a password, learned between two captures, changes."""
        return self._filter.sweep()

    def context_of(self, key: str, capture: Capture) -> str | None:
        """What else must be read to judge an item that was fetched alone: the one before it, or all the bytes."""
        parent, _, index = key.removesuffix("]").rpartition("[")
        if not (index.isdigit() and (value := capture.values.get(key))):
            return None
        first = (self._redactor.shown.get(f"{parent}[{at}]", REDACTED) for at in range(MIN_BYTES))
        if is_printable(value) and all(item == REDACTED or is_printable(item) for item in first):
            return parent
        return f"{parent}[{int(index) - 1}]" if int(index) and (type(value) is str or index == "1") else None

    def admit_fetched(self, capture: Capture) -> tuple[dict[str, Value], tuple[Cut, ...]]:
        """A read of cut data, which is no part of the state."""
        raw, labels = self._labelled(capture.values, {})
        values = self._filter.redact_fetched(raw, labels)
        if rules := self._redactor.rules:
            # A rule's own keys may be cut too, so here its name is enough, unless the state shows this shape.
            doubted = [key for key, label in labels.items() if rules.covers_name(label.place.name)]
            held = self._redactor.shown.items() if doubted else ()
            shown = {self.labelled[key].shape for key, value in held if value not in (REDACTED, None)}
            hidden = (key for key in doubted if labels[key].shape not in shown and rules.of(key) is None)
            values.update(dict.fromkeys(hidden, REDACTED))
        return {key: values[key] for key in raw}, self._checked(capture.cuts or [], values)

    def context(self, url: str | None, title: str | None, window_id: str | None) -> Context:
        url = url and self._redactor.text(url[:MAX_URL_LENGTH])
        title = title and self._redactor.text(title[:MAX_TITLE_LENGTH])
        view = self.signature and self.signature.view_of(url, title)
        return Context(url, view or None, title, window_id, url and _location(url))

    def actions(self, discovered: list[ActionSchema]) -> dict[str, ActionSchema]:
        signature = self.signature
        actions = {name: action.schema for name, action in signature.actions.items()} if signature else {}
        room = MAX_ACTIONS_TEXT
        for action in discovered[:MAX_ACTIONS] if signature is None or signature.discover else ():
            text = repr(action)
            room -= len(text) - 150 * (1 + len(action.parameters))
            if room < 0:
                break
            # A default value or a map's key can carry a secret into a schema.
            if not (self._names_a_secret(action.name) or action.name.startswith("__")):
                actions.setdefault(action.name, self.without_secrets(action))
        return actions

    def _names_a_secret(self, name: str) -> bool:
        label = self.labels.of(keys.leading(name))
        if self._redactor.text(name) != name or (label is not None and label.needs_renaming):
            return True
        # The methods of bytes, such as a Buffer's `inspect`, spell them out in ways that cannot be recognised.
        state, receiver = ChainMap(self._latest, self._redactor.shown), name.rpartition(".")[0]  # type: ignore[arg-type]
        return self._redactor.holds_secret(receiver, state) or (
            name.endswith(_BYTES_METHODS) and type(state.get(f"{receiver}[0]")) is int
        )

    def without_secrets(self, action: ActionSchema) -> ActionSchema:
        hide = self._redactor.value
        for p in action.parameters:
            # The function may quote its default in a result or an error.
            if type(p.default_value) is str and is_hidden(p.default_value, secrecy_of(p.name)):
                self._redactor.hide(p.default_value, p.name)
        parameters = tuple(
            structs.replace(
                p,
                description=hide(p.description),
                allowed_values=hide(p.allowed_values),
                json_schema=_with_texts(p.json_schema, self._redactor.text),
                default_value=p.default_value if hide(p.default_value, p.name) == p.default_value else None,
            )
            for p in action.parameters
        )
        return structs.replace(action, parameters=parameters, description=hide(action.description))

    def _labelled(self, raw: dict[str, Value], known: dict[str, Label]) -> tuple[dict[str, Value], dict[str, Label]]:
        """The values under the keys that clients see, and the labels of those that are not `known`."""
        new: dict[str, Label] = {}
        irregular: dict[str, str | None] = {}
        for key in [key for key in raw if key not in known]:
            if (label := self.labels.of(key)) is None:
                irregular[key] = None
                continue
            if label.needs_renaming:
                self._redactor.note_names(key)
                irregular[key] = stand_in = self.labels.renamed(key)
                if (key := stand_in) in known:
                    continue
            new[key] = label
        if irregular:
            raw = {seen: value for key, value in raw.items() if (seen := irregular.get(key, key))}
        return raw, new

    def _named_by(self, texts: set[str], held: dict[str, Value]) -> dict[str, Value]:
        """What is held under keys that have turned out to spell a secret."""
        if not texts:
            return {}
        joined = "\n".join(self.labelled)
        if len(texts) < MAX_SOUGHT and not any(keys.child("", text) in joined for text in texts):
            return {}
        return {key: held[key] for key in self.labelled if key in held and not texts.isdisjoint(keys.split(key)[1:])}

    def _drop(self, key: str) -> str | None:
        if key not in self.labelled and (label := self.labels.of(key)) and label.needs_renaming:
            key = self.labels.renamed(key)
        return key if self.labelled.pop(key, None) else None

    def _checked(self, cuts: list[Cut], values: Mapping[str, Value]) -> tuple[Cut, ...]:
        kept = []
        for cut in cuts:
            if (label := self.labels.of(cut.path)) is None:
                continue
            # A redacted string is whole as it is, and its length is nobody's business.
            if not (cut.kind == "string" and values.get(cut.path) == REDACTED):
                kept.append(structs.replace(cut, path=self.labels.renamed(cut.path)) if label.needs_renaming else cut)
        return tuple(kept)


def _location(url: str) -> str | None:
    try:
        parts = urlsplit(url)
    except ValueError:
        return None
    # Single-page apps keep their route in the fragment.
    route = parts.fragment.lstrip("!").partition("?")[0]
    return "/" + (route if route and "=" not in route else parts.path).strip("/")


def _with_texts(schema: Value, hide: Callable[[str], str]) -> Value:
    """Only a schema's texts can be secrets: its names, such as `password`, say what to pass."""
    if isinstance(schema, dict):
        return {name: _with_texts(part, hide) for name, part in schema.items()}
    if isinstance(schema, list):
        return [_with_texts(part, hide) for part in schema]
    return hide(schema) if isinstance(schema, str) else schema
