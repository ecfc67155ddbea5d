"""Keeps one app's secrets out of everything that leaves the tracker."""

import hmac
import itertools
import re
import secrets
from collections.abc import Iterable

from nsp_server.model import keys
from nsp_server.model.errors import Code, NspError
from nsp_server.model.secrets import REDACTED, Secrecy, is_hidden, scrub, secrecy_of
from nsp_server.model.values import Value
from nsp_server.redaction.known import KnownSecrets
from nsp_server.signatures.model import RedactionRules, matches

MAX_MESSAGE_LENGTH = 4000

# Long, unbroken, and mixing letters with digits or signs: no ordinary word, so it can be hidden wherever it turns up.
_DISTINCTIVE = re.compile(r"(?=.*[0-9!@#$%^&*+])(?=.*[A-Za-z])\S{8,}")
# Parameters whose value says what a call reads or writes.
_NAMING_PARAMETERS = frozenset(
    {"name", "key", "path", "field", "property", "attribute", "setting", "method", "class", "type", "instance"}
)
# Headers, form fields and settings are often kept as `{name: "password", value: …}`. For each way to spell the value's
# field, those that may name it.
NAMED_BY = {
    "value": ("name", "key", "type", "id"),
    "Value": ("Name", "Key", "Type", "Id"),
    "_value": ("_name", "_key", "_type", "_id"),
    "value_": ("name_", "key_", "type_", "id_"),
}
_ACCESSOR = re.compile(r"^[gs]et(?=[A-Z_])")
_SALT = secrets.token_bytes(16)


def _covered(patterns: tuple[str, ...]) -> tuple[str, ...]:
    """A rule for a key holds for all that lies under it."""
    return tuple(pattern + rest for pattern in patterns for rest in ("", ".*", "[*"))


def safe_name(name: str, parent: str) -> str:
    """A map's key, unless that is itself a secret, as in a table of sessions by their token."""
    if len(name) < 16 or (scrub(name) == name and not (_holds_secrets(parent) and _DISTINCTIVE.fullmatch(name))):
        return name
    return _stand_in(name)


def secrecy_by_sibling(key: str, field: str, raw: dict[str, Value], held: dict[str, Value]) -> Secrecy:
    """For a key whose last name, `field`, is in `NAMED_BY`."""
    stem = key.removesuffix(field)
    return secrecy_of(_secret_among(raw.get(stem + name, held.get(stem + name)) for name in NAMED_BY[field]))


def with_siblings(key: str) -> str:
    """What must be read to tell whether the value at `key` is a secret."""
    parent, _, field = key.rpartition(".")
    return parent if parent and field in NAMED_BY else key


def _secret_among(names: Iterable[Value]) -> str:
    texts = (name for name in names if type(name) is str and len(name) < 80 and secrecy_of(name))
    return max(texts, key=secrecy_of, default="")


def _holds_secrets(name: str) -> bool:
    return bool(secrecy_of(name[-80:])) or name.lower().endswith("sessions")


def _stand_in(name: str) -> str:
    return f"[redacted:{hmac.digest(_SALT, name.encode(), 'sha256').hex()[:12]}]"


def _last_name(path: str) -> str:
    """The same for a field and its accessors: `Vehicle._callSign`, `get_CallSign`, `set_call_sign`."""
    last = re.split(r'[.\["]', path[-200:].rstrip('"]'))[-1]
    return _ACCESSOR.sub("", last).replace("_", "").lower()


class Redactor:
    """Also remembers the secrets that it has hidden, to catch them again in messages, results and copies."""

    def __init__(self) -> None:
        self._added: tuple[str, ...] = ()
        self._exempt: tuple[str, ...] = ()
        # A result has no keys, so there a signature's rule applies to any field with the rule's last name.
        self._added_names: tuple[str, ...] = ()
        # The state's own are looked for first, so that a caller's choice of "secret" cannot break one in two.
        self._in_state = KnownSecrets(whole_words=False)
        self._in_calls = KnownSecrets(whole_words=False)
        self._words = KnownSecrets(whole_words=True)

    def follow(self, rules: RedactionRules) -> None:
        self._added, self._exempt = _covered(rules.add), _covered(rules.exempt)
        self._added_names = tuple(_last_name(re.sub(r"(\.\*|\[\*\]?)+$", "", rule)) for rule in rules.add)

    def topic_of(self, action: str, arguments: dict[str, Value]) -> str:
        """The name of the secret that a call is about, if any, as in `getPassword()` or `set("password", value)`."""
        naming = [value for name, value in arguments.items() if name in _NAMING_PARAMETERS and type(value) is str]
        # A direct call has no parameter names, but `getProperty("db.password")` says as much.
        match arguments.get("args") if action.startswith("__") else None:
            case [str(first), *_] if " " not in first:
                naming.append(first)
        topics = [name for name in (action, *naming) if _holds_secrets(name) or self._is_added(name)]
        return max(topics, key=lambda name: (self._is_added(name), secrecy_of(name[-80:])), default="")

    def check_instance(self, instance: Value, state: dict[str, Value]) -> None:
        """A reserved action must not run on a secret, whose own methods would give it away piece by piece."""
        if type(instance) is not str or not keys.is_valid(instance):
            return
        names = keys.split(instance)
        key = keys.join(names)
        by_name = self.ruling(key)
        if by_name is None:
            by_name = any(type(name) is str and secrecy_of(name) for name in names)
        if by_name or REDACTED in str(state.get(key)):
            raise NspError(
                Code.FORBIDDEN,
                "`instance` names a secret. If it is none, exempt it in a signature's [redact] table.",
            )

    def ruling(self, key: str) -> bool | None:
        """True or False where the signature says whether this key is a secret."""
        if self._added and matches(self._added, key):
            return True
        return False if self._exempt and matches(self._exempt, key) else None

    def hide(self, value: Value, place: str = "") -> str:
        """For a value of the state. `place` is the shape of its key."""
        return self._remembered(value, place, self._in_state)

    def note_names(self, key: str) -> None:
        """Remembers the names in a key that are themselves secrets."""
        names = (name for name in keys.split(key) if type(name) is str)
        for parent, name in itertools.pairwise(names):
            if safe_name(name, parent) != name:
                self.hide(name, f"names in {parent}")

    def hide_copies(self, values: dict[str, Value], among: list[str]) -> None:
        """Hides distinctive secrets in the strings under the keys `among`."""
        for known in (self._in_state, self._in_calls):
            if known and known.spans("\n".join([values[key] for key in among])):
                for key in among:
                    values[key] = known.hidden_in(values[key])

    def text(self, text: str) -> str:
        for known in (self._in_state, self._in_calls, self._words):
            if known:
                text = known.hidden_in(text)
        return scrub(text)

    def message(self, text: str) -> str:
        """What an app said, fit to show."""
        text = self.text(text[: 4 * MAX_MESSAGE_LENGTH])
        return text if len(text) <= MAX_MESSAGE_LENGTH else f"{text[:MAX_MESSAGE_LENGTH]}…"

    def value(self, value: Value, name: str = "", inherited: Secrecy = Secrecy.NONE) -> Value:
        """A parameter or a result. `name` is what it goes by."""
        if isinstance(value, dict) and value.keys() == {"return_value"}:
            # The wrapper around what `__jvm_invoke__` gives.
            return {"return_value": self.value(value["return_value"], name, inherited)}
        secrecy = max(secrecy_of(name), min(inherited, Secrecy.TEXT))
        if name and self._is_added(name):
            return REDACTED
        if isinstance(value, list):
            return [self.value(item, name, inherited) for item in value]
        if isinstance(value, dict):
            return {
                self._safe_field(field, name): self.value(item, self._name_of(field, value), secrecy)
                for field, item in value.items()
            }
        if is_hidden(value, secrecy):
            return self._remembered(value, "", self._in_calls)
        if type(value) is int and self._words and self._words.spans(str(value)):
            return REDACTED
        return self.text(value) if type(value) is str else value

    def arguments(self, arguments: dict[str, Value], topic: str) -> dict[str, Value]:
        shown = {name: self.value(value, name) for name, value in arguments.items()}
        about_topic = shown.keys() - {*_NAMING_PARAMETERS, "timeout_ms"} if topic else ()
        return shown | {name: self.value(shown[name], topic) for name in about_topic}

    def _name_of(self, field: str, record: dict[str, Value]) -> str:
        if field not in NAMED_BY:
            return field
        names = [name for sibling in NAMED_BY[field] if type(name := record.get(sibling)) is str]
        return next(filter(self._is_added, names), None) or _secret_among(names) or field

    def _safe_field(self, field: str, parent: str) -> str:
        is_known = self._in_state and self._in_state.spans(field)
        return _stand_in(field) if is_known else safe_name(field, parent)

    def _remembered(self, value: Value, place: str, if_distinctive: KnownSecrets) -> str:
        text = str(value)
        if 4 <= len(text) <= 512 and text not in REDACTED:
            (if_distinctive if _DISTINCTIVE.fullmatch(text) else self._words).add(text, place)
        return REDACTED

    def _is_added(self, name: str) -> bool:
        return bool(self._added_names) and matches(self._added_names, _last_name(name))
