"""Turns what a probe read into what clients may see: checked and redacted."""

from urllib.parse import urlsplit

from msgspec import Struct, structs

from nsp_server.engine.labels import Label, Labels, renamed
from nsp_server.model import keys
from nsp_server.model.actions import ActionSchema
from nsp_server.model.capture import MAX_ACTIONS, Capture, Cut
from nsp_server.model.secrets import is_hidden, scrub
from nsp_server.model.state import Context
from nsp_server.model.values import Value
from nsp_server.redaction.redactor import NAMED_BY, Redactor, secrecy_by_sibling
from nsp_server.signatures.model import RedactionRules, Signature

MAX_URL_LENGTH = 8192
MAX_TITLE_LENGTH = 1024
MAX_ACTIONS_TEXT = 600_000


class Admitted(Struct):
    values: dict[str, Value]
    removed: list[str]
    # A value of each shape that a new key has.
    new_shapes: dict[str, Value]


class Intake:
    def __init__(self, redactor: Redactor) -> None:
        self._redactor = redactor
        self._labels = Labels()
        self.signature: Signature | None = None
        # For every live key, as clients see it.
        self.labelled: dict[str, Label] = {}
        self.cuts: tuple[Cut, ...] = ()

    def admit(self, capture: Capture, signature: Signature | None, held: dict[str, Value]) -> Admitted:
        """`held` is the state so far."""
        if capture.full:
            self.signature = signature
            self._redactor.follow(signature.redact if signature else RedactionRules())
            self.labelled = {}
        removed = [key for key in map(self._drop, capture.removed) if key]
        new: dict[str, Label] = {}
        values = self._redact(capture.values, held, new)
        self.labelled.update(new)
        if capture.full:
            removed = [key for key in held if key not in values]
        if capture.cuts is not None or capture.full:
            self.cuts = self._checked(capture.cuts or [])
        return Admitted(values, removed, {label.shape: values[key] for key, label in new.items()})

    def admit_fetched(self, capture: Capture) -> tuple[dict[str, Value], tuple[Cut, ...]]:
        """A read of cut data, which is no part of the state."""
        return self._redact(capture.values, {}, {}), self._checked(capture.cuts or [])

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
                actions.setdefault(action.name, self._without_secrets(action))
        return actions

    def _names_a_secret(self, name: str) -> bool:
        label = self._labels.of(keys.leading(name))
        return self._redactor.text(name) != name or (label is not None and label.needs_renaming)

    def _without_secrets(self, action: ActionSchema) -> ActionSchema:
        hide = self._redactor.value
        parameters = tuple(
            structs.replace(
                p,
                description=hide(p.description),
                allowed_values=hide(p.allowed_values),
                default_value=p.default_value if hide(p.default_value, p.name) == p.default_value else None,
            )
            for p in action.parameters
        )
        return structs.replace(action, parameters=parameters, description=hide(action.description))

    def _redact(self, raw: dict[str, Value], held: dict[str, Value], new: dict[str, Label]) -> dict[str, Value]:
        redactor, labelled = self._redactor, self.labelled
        has_rules = self.signature is not None and self.signature.redact != RedactionRules()
        values: dict[str, Value] = {}
        strings = []
        for key, value in raw.items():
            if (label := labelled.get(key)) is None:
                if (label := self._labels.of(key)) is None:
                    continue
                if label.needs_renaming:
                    redactor.note_names(key)
                    key = renamed(key)
                if key not in labelled:
                    new[key] = label
            secrecy = label.secrecy
            if label.name in NAMED_BY and not secrecy:
                secrecy = secrecy_by_sibling(key, label.name, raw, held)
            if has_rules and (ruling := redactor.ruling(key)) is not None:
                values[key] = redactor.hide(value, label.shape) if ruling and value not in (None, [], {}) else value
            elif secrecy and is_hidden(value, secrecy):
                values[key] = redactor.hide(value, label.shape)
            elif type(value) is str:
                values[key] = scrub(value)
                strings.append(key)
            else:
                values[key] = value
        redactor.hide_copies(values, strings)
        return values

    def _drop(self, key: str) -> str | None:
        if key not in self.labelled and (label := self._labels.of(key)) and label.needs_renaming:
            key = renamed(key)
        return key if self.labelled.pop(key, None) else None

    def _checked(self, cuts: list[Cut]) -> tuple[Cut, ...]:
        kept = []
        for cut in cuts:
            if (label := self._labels.of(cut.path)) is None:
                continue
            ruling = self._redactor.ruling(cut.path)
            # A redacted string is whole as it is, and its length is nobody's business.
            if not (cut.kind == "string" and (label.secrecy if ruling is None else ruling)):
                kept.append(structs.replace(cut, path=renamed(cut.path)) if label.needs_renaming else cut)
        return tuple(kept)


def _location(url: str) -> str | None:
    try:
        parts = urlsplit(url)
    except ValueError:
        return None
    # Single-page apps keep their route in the fragment.
    route = parts.fragment.lstrip("!").partition("?")[0]
    return "/" + (route if route and "=" not in route else parts.path).strip("/")
