"""Keeps one app's secrets out of text, parameters and results, and remembers them to catch their copies."""

import base64
import hmac
import itertools
import re
import secrets
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager

from nsp_server.model import keys
from nsp_server.model.errors import Code, NspError
from nsp_server.model.secrets import REDACTED
from nsp_server.model.values import Value
from nsp_server.redaction.known import MIN_INSIDE_TEXT, KnownSecrets
from nsp_server.redaction.names import Place, is_descriptor, secrecy_of
from nsp_server.redaction.neighbours import NAMING_FIELDS, VALUE_FIELDS, children
from nsp_server.redaction.rules import Rules
from nsp_server.redaction.secrecy import Secrecy, is_hidden
from nsp_server.redaction.tables import secret_cells
from nsp_server.redaction.text import MIN_BYTES, as_text, scrub

MAX_MESSAGE_LENGTH = 4000
MAX_REMEMBERED_LENGTH = 4096
MAX_QUOTED_LENGTH = 100
# While a password is being typed, a shorter beginning of it is forgotten at the next keystroke.
MIN_LASTING_PREFIX = 6

# Long, unbroken, and mixing letters with digits or signs: no ordinary word, so it can be hidden wherever it turns up.
_DISTINCTIVE = re.compile(r"(?=.*[0-9!@#$%^&*+])(?=.*[A-Za-z])\S{8,}")
# Parameters whose value says what a call reads or writes.
_NAMING_PARAMETERS = frozenset(
    {"name", "key", "path", "field", "property", "attribute", "setting", "method", "class", "type", "instance"}
)
_DIGITS = re.compile(r"[0-9]+")
_PASSWORD_FIELDS = "password fields"
_SALT = secrets.token_bytes(16)


def safe_name(name: str, parent: str) -> str:
    """A map's key, unless that is itself a secret, as in a table of sessions by their token."""
    if len(name) < 16 or (scrub(name) == name and not (_is_keyed_by_secrets(parent) and _is_token(name))):
        return name
    return stand_in(name)


def _is_token(name: str) -> bool:
    return bool(_DISTINCTIVE.fullmatch(name)) and is_hidden(name, Secrecy.MIXED) and not secrecy_of(name)


def _is_keyed_by_secrets(name: str) -> bool:
    return secrecy_of(name) >= Secrecy.MIXED or name.lower().endswith("sessions")


def stand_in(name: str) -> str:
    return f"[redacted:{hmac.digest(_SALT, name.encode(errors='replace'), 'sha256').hex()[:12]}]"


def _without_cells(table: list[Value] | dict[str, Value]) -> Value:
    for row, at in secret_cells(table):
        row[at] = REDACTED
    return table


def _nothing_given() -> KnownSecrets:
    return KnownSecrets(whole_words=True, shortest=1)


class Redactor:
    def __init__(self) -> None:
        self.rules = Rules()
        # Rises whenever `text` may give another answer than before.
        self.revision = 0
        # The state as clients see it.
        self.shown: Mapping[str, Value] = {}
        # Called when a password field has given a new secret, which the state may hold already.
        self.on_password: Callable[[], None] = lambda: None
        # Secrets that the state has not been searched for yet, and whether any has been forgotten since it was.
        self.news: list[str] = []
        self.has_forgotten = False
        # The app's own are looked for first, so that a caller's choice of "secret" cannot break one in two.
        self._distinctive = KnownSecrets(whole_words=False)
        self._from_calls = KnownSecrets(whole_words=False)
        # Plain words that are secrets beyond doubt: those typed into a password field, or hidden by a signature.
        self._certain = KnownSecrets(whole_words=True)
        # Plain words under a secret's name. `postgres` may be the user and the database as well as the password.
        self._words = KnownSecrets(whole_words=True)
        self._typed_numbers: set[int] = set()
        # Those of the call under way, which hold for its own replies alone.
        self._given = _nothing_given()
        self._is_dispatched = False
        # What callers gave as secrets though the state showed it. The app may store it as a password, to no effect.
        self._plain: set[str] = set()

    # Learning secrets.

    def hide(self, value: Value, place: str = "", *, is_certain: bool = False) -> str:
        """Remembers a secret of the state. With no `place`, it is what a password field holds or is given."""
        text = str(value)
        if not place:
            if self.note_passwords([text]):
                self.on_password()
        # A caption such as "Password", or a row of stars, is not the secret.
        elif len(text) >= MIN_INSIDE_TEXT and text not in self._plain and len(set(text)) > 1:
            is_certain = type(value) is str and (is_certain or (len(text) >= 12 and not secrecy_of(text)))
            if is_certain or not (text.istitle() and secrecy_of(text)):
                self._learn(text, place, self._certain if is_certain else self._words)
        return REDACTED

    def hide_bytes(self, items: list[Value], place: str) -> None:
        """Remembers a secret that is held as bytes, in the ways that an app writes those."""
        if len(items) >= MIN_BYTES and all(type(item) is int and -128 <= item < 256 for item in items):
            data = bytes(item & 255 for item in items)
            for text in (as_text(items), data.hex(), base64.b64encode(data).decode().rstrip("="), repr(data)[2:-1]):
                self.hide(text, place)

    def note_passwords(self, texts: list[str]) -> bool:
        """Takes what password fields hold now, and says whether any of it is new."""
        if not any([self._learn(text, _PASSWORD_FIELDS, self._certain) for text in texts]):  # noqa: C419
            return False
        typed = [*self._certain.at(_PASSWORD_FIELDS), *texts]
        for text in {text for text in typed if len(text) < MIN_LASTING_PREFIX}.difference(texts):
            if any(other != text and other.startswith(text) for other in typed):
                self._certain.forget(text, _PASSWORD_FIELDS)
                self.has_forgotten = True
        numbers = (text for text in self._certain.at(_PASSWORD_FIELDS) if _DIGITS.fullmatch(text))
        self._typed_numbers = {int(text) for text in numbers if MIN_INSIDE_TEXT <= len(text) < 20}
        return True

    def note_names(self, key: str) -> None:
        """Remembers the names in a key that are themselves secrets."""
        names = (name for name in keys.split(key) if type(name) is str)
        for parent, name in itertools.pairwise(names):
            if safe_name(name, parent) != name:
                self.hide(name, f"names in {parent}")

    @contextmanager
    def calling(self) -> Iterator[None]:
        """For the length of one action. Its secret parameters are hidden in its own replies."""
        self._given, self._is_dispatched = _nothing_given(), False
        try:
            yield
        finally:
            self._given, self._is_dispatched = _nothing_given(), False

    def dispatching(self) -> None:
        """The app is about to get the parameters, and may put them anywhere."""
        self._is_dispatched = True
        for text in self._given.at(""):
            self._keep(text)

    # Hiding them.

    def text(self, text: str) -> str:
        for known in (self._distinctive, self._from_calls, self._certain, self._words):
            if known:
                text = known.hidden_in(text)
        return scrub(text)

    def message(self, text: str) -> str:
        """What an app said, fit to show."""
        text = self._reply(text[: 4 * MAX_MESSAGE_LENGTH])
        return text if len(text) <= MAX_MESSAGE_LENGTH else f"{text[:MAX_MESSAGE_LENGTH]}…"

    def value(self, value: Value, name: str = "") -> Value:
        """A parameter or a result. `name` is what it goes by."""
        if isinstance(value, dict) and value.keys() == {"return_value"}:
            # The wrapper around what `__jvm_invoke__` gives.
            return {"return_value": self.value(value["return_value"], name)}
        return self._at(value, Place().child(name))

    def arguments(self, arguments: dict[str, Value], topic: str) -> dict[str, Value]:
        shown: dict[str, Value] = self._at(arguments, Place())
        about_topic = shown.keys() - {*_NAMING_PARAMETERS, "timeout_ms"} if topic else ()
        return shown | {name: self.value(shown[name], topic) for name in about_topic}

    def copies(self, values: Mapping[str, Value], name_of: Callable[[str], str]) -> dict[str, str]:
        """The values of the state that hold a known secret, without it."""
        found = {}
        matchers = [known for known in (self._distinctive, self._from_calls, self._certain, self._words) if known]
        strings = {key: value for key, value in values.items() if type(value) is str} if matchers else {}
        joined = "\n".join(strings.values())
        for known in matchers:
            if not known.may_be_in(joined):
                continue
            for key, text in strings.items():
                if known is self._words:
                    if known.has(text) and not is_descriptor(name_of(key)):
                        found[key] = REDACTED
                elif (shown := known.hidden_in(found.get(key, text))) != text:
                    found[key] = shown
        if numbers := self._typed_numbers:
            found.update({key: REDACTED for key, value in values.items() if type(value) is int and value in numbers})
        return found

    # Calls.

    def topic_of(self, action: str, arguments: dict[str, Value]) -> str:
        """The name of the secret that a call is about, if any, as in `getPassword()` or `set("password", value)`."""
        naming = [value for name, value in arguments.items() if name in _NAMING_PARAMETERS and type(value) is str]
        # A direct call has no parameter names, but `getProperty("db.password")` says as much.
        match arguments.get("args") if action.startswith("__") else None:
            case [str(first), *_] if " " not in first:
                naming.append(first)
        # `passwordsByUser.get` is about its receiver, while `auth.setTheme` is not.
        receiver, _, method = action.rpartition(".")
        of_action = receiver if Place().child(receiver).below >= Secrecy.TEXT and not secrecy_of(method) else method
        is_ruled = self.rules.covers_name
        topics = [name for name in (of_action, *naming) if _is_keyed_by_secrets(name) or is_ruled(name)]
        return max(topics, key=lambda name: (is_ruled(name), secrecy_of(name)), default="")

    def check_instance(self, instance: Value, state: Mapping[str, Value]) -> None:
        """A reserved action must not run on a secret, whose own methods would give it away piece by piece."""
        if type(instance) is not str or not keys.is_valid(instance):
            return
        key, place = keys.join(keys.split(instance)), Place()
        for segment in keys.split(key):
            place = place.child(segment)
        is_secret = self.rules.of(key)
        if is_secret is None and place.secrecy >= Secrecy.WORD:
            # `auth` and `token` are as often objects with plain fields, whose methods are the app's own.
            is_secret = place.below >= Secrecy.WORD or not any(held.startswith(f"{key}.") for held in state)
        if is_secret or self.holds_secret(key, state):
            raise NspError(
                Code.FORBIDDEN,
                "`instance` names a secret. If it is none, exempt it in a signature's [redact] table.",
            )

    @staticmethod
    def holds_secret(key: str, state: Mapping[str, Value]) -> bool:
        """Whether it is a hidden text, or a list of hidden bytes."""
        return REDACTED in str(state.get(key)) or all(state.get(f"{key}[{at}]") == REDACTED for at in range(4))

    def _at(self, value: Value, place: Place) -> Value:
        if self.rules.covers_name(place.name):
            return REDACTED
        if isinstance(value, list):
            if (text := as_text(value)) and self._reply(text) != text:
                return REDACTED
            return _without_cells([self._at(item, child) for _, item, child in children(value, place)])
        if isinstance(value, dict):
            ruled = VALUE_FIELDS if self.rules and self._names_a_rule(value.get(n) for n in NAMING_FIELDS) else ()
            return _without_cells(
                {
                    self._safe_field(str(field), place.name): REDACTED if field in ruled else self._at(item, child)
                    for field, item, child in children(value, place)
                }
            )
        if is_hidden(value, place.secrecy):
            self._note_given(str(value))
            return REDACTED
        if type(value) is int and any(known.has(str(value)) for known in (self._words, self._certain, self._given)):
            return REDACTED if abs(value) >= 1000 else value
        return self._reply(value) if type(value) is str else value

    def _names_a_rule(self, names: Iterable[Value]) -> bool:
        return any(type(name) is str and self.rules.covers_name(name) for name in names)

    def _reply(self, text: str) -> str:
        text = self.text(text)
        if not self._given:
            return text
        text = self._given.hidden_in(text)
        # An explanation quotes only the beginning of a long value.
        for given in self._given.at("") if "…" in text else ():
            for length in range(min(len(given), MAX_QUOTED_LENGTH), MIN_INSIDE_TEXT - 1, -1):
                text = text.replace(f"{given[:length]}…", f"{REDACTED}…")
        return text

    def _safe_field(self, field: str, parent: str) -> str:
        is_known = (self._distinctive and self._distinctive.spans(field)) or self._is_ruled(field)
        return stand_in(field) if is_known else safe_name(field, parent)

    def _is_ruled(self, text: str) -> bool:
        return bool(self.rules) and self._certain.has(text)

    def _learn(self, text: str, place: str, if_plain: KnownSecrets) -> bool:
        if len(text) > MAX_REMEMBERED_LENGTH or text in ("", REDACTED):
            return False
        is_new = (self._distinctive if _DISTINCTIVE.fullmatch(text) else if_plain).add(text, place)
        if is_new:
            self.news.append(text)
            self.revision += 1
        return is_new

    def _note_given(self, text: str) -> None:
        is_new = len(text) <= MAX_REMEMBERED_LENGTH and text != REDACTED and self._given.add(text, "")
        if is_new and self._is_dispatched:
            self._keep(text)

    def _keep(self, text: str) -> None:
        """A caller chose it, so it lasts only if it is not data that others read, nor the next id of a series."""
        shown = "\n".join([value for value in self.shown.values() if type(value) is str])
        is_distinctive = _DISTINCTIVE.fullmatch(text)
        pattern = re.sub("[0-9]", "[0-9]", re.escape(text)) if is_distinctive else rf"{re.escape(text)}(?!\w)"
        if re.search(pattern, shown):
            if len(self._plain) > 1000:
                self._plain.clear()
            self._plain.add(text)
        elif is_distinctive and self._from_calls.add(text, ""):
            self.revision += 1
