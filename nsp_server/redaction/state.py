"""Redacts one app's state as it changes. A value can become a secret through a change somewhere else."""

import itertools
from collections import ChainMap, Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Protocol

from nsp_server.model.secrets import REDACTED
from nsp_server.model.values import ABSENT, Value
from nsp_server.redaction.known import MIN_INSIDE_TEXT, spellings
from nsp_server.redaction.names import MAX_NAME_LENGTH, Place
from nsp_server.redaction.neighbours import fields_named_by, named_secrecy, secrecy_after, spelt
from nsp_server.redaction.redactor import Redactor
from nsp_server.redaction.rules import field_name
from nsp_server.redaction.secrecy import is_hidden
from nsp_server.redaction.tables import Columns
from nsp_server.redaction.text import MIN_BYTES, as_text, is_printable, scrub

MAX_KEY_BYTES = 1024


def _is_set(value: Value) -> bool:
    return value not in (None, [], {})


def _named_keys(key: str) -> list[str]:
    """The keys that the text at `key` would name: the next item, or the record's value."""
    if key.endswith("]"):
        parent, _, index = key[:-1].rpartition("[")
        named = [f"{parent}[{int(index) + 1}]"] if index.isdigit() else []
    else:
        parent, _, field = key.rpartition(".")
        named = [f"{parent}.{other}" for other in fields_named_by(field)]
    return [*named, *(f"{value}[0]" for value in named)]


def _items(parent: str, values: Mapping[str, Value]) -> Iterator[tuple[str, Value]]:
    for at in itertools.count():
        if (item := values.get(key := f"{parent}[{at}]", ABSENT)) is ABSENT:
            return
        yield key, item


def _name_before(key: str, values: Mapping[str, Value]) -> Value:
    """The first of the pair whose second is at `key`, be it text or bytes."""
    if not key.endswith(("[1]", ".value")):
        return None
    first = f"{key[:-3]}[0]" if key.endswith("]") else f"{key[:-5]}key"
    return spelt([item for _, item in itertools.islice(_items(first, values), MAX_NAME_LENGTH)]) or values.get(first)


class Placed(Protocol):
    @property
    def place(self) -> Place: ...


class StateFilter:
    """`labels` has every key that is passed in. The state so far is the redactor's `shown`."""

    def __init__(self, redactor: Redactor, labels: Mapping[str, Placed]) -> None:
        self._redactor = redactor
        self._labels = labels
        # For each key, the secrets' names that stand beside it, by their own keys.
        self._named: dict[str, dict[str, str]] = {}
        self._namers: set[str] = set()
        self._columns = Columns()
        self._has_new_column = False
        # What a signature's rules hide, with the names that it may have under other keys: by key, and by value.
        self._ruled: dict[str, tuple[Value, set[str]]] = {}
        self._ruled_values: dict[Value, Counter[str]] = {}
        self._has_new_ruled = False
        # The true values of hidden bytes, and of values that were shown until they were found to be copies.
        self._bytes: dict[str, Value] = {}
        self._copies: dict[str, Value] = {}
        # Those of bytes under a secret's name.
        self._named_bytes: dict[str, Value] = {}

    def redact(self, raw: dict[str, Value], removed: list[str]) -> dict[str, Value]:
        """The changed values as clients may see them, and any others that are now to be seen differently."""
        values = self._judge(raw, removed)
        return self.sweep(skipping={*values, *removed}) | values if self._has_news else values

    def redact_fetched(self, raw: dict[str, Value], labels: Mapping[str, Placed]) -> dict[str, Value]:
        """A read past a cut, which leaves this filter as it was."""
        beside = StateFilter(self._redactor, labels)
        beside._named = {key: dict(self._named[key]) for key in self._named.keys() & raw.keys()}
        known = self._ruled_values.keys() & set(filter(_is_set, raw.values()))
        beside._ruled_values = {value: self._ruled_values[value].copy() for value in known}
        beside._bytes, beside._columns = self._bytes.copy(), self._columns.copy()
        return beside._judge(raw, [])

    def sweep(self, skipping: Iterable[str] = ()) -> dict[str, Value]:
        """The held values that are to be seen differently, now that more secrets are known."""
        redactor = self._redactor
        news, redactor.news = redactor.news, []
        restored = self._copies if redactor.has_forgotten else {}
        is_due = self._has_new_ruled or restored or self._may_hold(news)
        redactor.has_forgotten = self._has_new_ruled = False
        if not is_due:
            return {}
        held = {**self._redactor.shown, **restored}
        for key in skipping:
            held.pop(key, None)
        found = self._copies_in({key: value for key, value in held.items() if self._is_open(key, value)})
        changed = {key: value for key, value in restored.items() if key in held} | found
        self._copies = {key: held[key] for key in found} | ({} if restored else self._copies)
        return changed

    @property
    def _has_news(self) -> bool:
        return bool(self._redactor.news or self._redactor.has_forgotten or self._has_new_ruled)

    def _judge(self, raw: dict[str, Value], removed: list[str]) -> dict[str, Value]:
        remembers = self._namers or self._ruled or self._copies or self._bytes or self._named_bytes
        lists = self._forget([*removed, *raw]) if remembers else set()
        values, plain, renamed = self._by_place(raw, lists)
        current = ChainMap(values, dict.fromkeys(removed, ABSENT), self._redactor.shown)  # type: ignore[arg-type]
        for key in {*renamed, *(self._named.keys() & plain.keys())}:
            if self._is_named_secret(key, value := raw.get(key, current.get(key)), current):
                values[key] = self._redactor.hide(value, "named values")
                plain.pop(key, None)
        if self._columns.heads:
            for key in self._secret_cells(plain, current):
                values[key] = self._redactor.hide(raw.get(key, current[key]), "columns")
                plain.pop(key, None)
        for parent in lists:
            values.update(self._by_content(parent, current))
        values.update(self._copies_in(plain))
        return values

    def _by_place(self, raw: dict[str, Value], lists: set[str]) -> tuple[dict[str, Value], dict[str, Value], list[str]]:
        """All values, those that their place leaves open, and the keys that now have a secret's name beside them."""
        redactor, labels = self._redactor, self._labels
        rules = redactor.rules or None
        values, plain, renamed, secret_lists = dict(raw), dict(raw), [], set()
        for key, value in raw.items():
            place = labels[key].place
            if rules and (ruling := rules.of(key)) is not None:
                del plain[key]
                if ruling and _is_set(value):
                    values[key] = self._hide_ruled(key, value, place)
            elif place.secrecy and is_hidden(value, place.secrecy):
                del plain[key]
                values[key] = redactor.hide(value, place.name or key)
                if place.is_item and type(value) is int:
                    self._named_bytes[key] = value
                    secret_lists.add(key[: key.rindex("[")])
            elif type(value) is str:
                if (shown := scrub(value)) is not value:
                    values[key] = plain[key] = shown
            elif place.is_item and is_printable(value):
                lists.add(key[: key.rindex("[")])
            if type(value) is str and (place.is_item or fields_named_by(place.name)) and named_secrecy(value):
                renamed += self._note_name(key, value)
        for parent in secret_lists:
            # A zero is not hidden, and so not kept.
            items = itertools.islice(_items(parent, ChainMap(self._named_bytes, raw)), MAX_KEY_BYTES)
            redactor.hide_bytes([item for _, item in items], "bytes")
        return values, plain, renamed

    def _secret_cells(self, plain: dict[str, Value], current: Mapping[str, Value]) -> list[str]:
        is_due, self._has_new_column = self._has_new_column, False
        held = {key: current[key] for key in self._redactor.shown if "][" in key} if is_due else {}
        return [
            key
            for key, value in (held | plain).items()
            if self._columns.hides(key, value) and self._is_open(key, value)
        ]

    def _note_name(self, key: str, name: str) -> list[str]:
        self._namers.add(key)
        self._has_new_column |= self._columns.note(key, name)
        named = _named_keys(key)
        for each in named:
            self._named.setdefault(each, {})[key] = name
        return named

    def _is_named_secret(self, key: str, value: Value, current: Mapping[str, Value]) -> bool:
        if value in (None, ABSENT, REDACTED) or self._redactor.rules.of(key) is False:
            return False
        for namer, name in self._named[key].items():
            if namer.endswith("]"):
                is_pair = namer.endswith("[0]") and current.get(f"{namer[:-3]}[2]", ABSENT) is ABSENT
                secrecy = secrecy_after(name, value, is_pair=is_pair)
            else:
                secrecy = named_secrecy(name)
            if is_hidden(value, secrecy):
                return True
        return False

    def _by_content(self, parent: str, current: Mapping[str, Value]) -> dict[str, Value]:
        """A list of bytes is hidden whole while it spells a secret."""
        hidden = self._bytes
        first = (hidden.get(key := f"{parent}[{at}]", current.get(key)) for at in range(MIN_BYTES))
        if not all(map(is_printable, first)):
            # Hidden bytes stay hidden until they change, as in a buffer that is being used again.
            return {}
        items = {key: hidden.get(key, item) for key, item in _items(parent, current)}
        text = as_text(list(items.values()))
        is_named = is_hidden(text, named_secrecy(_name_before(parent, current)))
        if (not is_named and self._redactor.text(text) == text) or self._redactor.rules.of(parent) is False:
            return {key: hidden.pop(key) for key in items if key in hidden}
        if is_named:
            self._redactor.hide(text, "named values")
        hidden.update(items)
        return dict.fromkeys(items, REDACTED)

    def _hide_ruled(self, key: str, value: Value, place: Place) -> str:
        names = self._redactor.rules.names_of(key, place.name)
        known = self._ruled_values.setdefault(value, Counter())
        self._has_new_ruled |= not names <= known.keys()
        self._ruled[key] = value, names
        known.update(names)
        return self._redactor.hide(value, place.name, is_certain=True)

    def _copies_in(self, plain: dict[str, Value]) -> dict[str, Value]:
        found: dict[str, Value] = {**self._redactor.copies(plain, lambda key: self._labels[key].place.name)}
        ruled = self._ruled_values
        for key, value in plain.items() if ruled else ():
            if _is_set(value) and (names := ruled.get(value)):
                is_telling = type(value) is str and len(value) >= MIN_INSIDE_TEXT
                if is_telling or field_name(self._labels[key].place.name) in names:
                    found[key] = REDACTED
        return found

    def _is_open(self, key: str, value: Value) -> bool:
        rules = self._redactor.rules
        return value != REDACTED and key in self._labels and not (rules and rules.of(key) is False)

    def _may_hold(self, news: list[str]) -> bool:
        """Spares a token that rotates from costing a search of the state with every known secret."""
        if len(news) > 8 or any(text.isdigit() for text in news):
            return True
        joined = "\n".join([value for value in self._redactor.shown.values() if type(value) is str]) if news else ""
        return any(spelling in joined for text in news for spelling in spellings(text))

    def _forget(self, keys: list[str]) -> set[str]:
        """Drops what rests on the old values of these keys. Gives the lists of hidden bytes that they are in."""
        lists = set()
        for key in keys:
            self._copies.pop(key, None)
            self._named_bytes.pop(key, None)
            if self._bytes.pop(key, ABSENT) is not ABSENT:
                lists.add(key[: key.rindex("[")])
            if key in self._ruled:
                value, names = self._ruled.pop(key)
                self._ruled_values[value] -= Counter(names)
                if not self._ruled_values[value]:
                    del self._ruled_values[value]
            if key in self._namers:
                self._namers.remove(key)
                self._columns.forget(key)
                for each in _named_keys(key):
                    del self._named[each][key]
                    if not self._named[each]:
                        del self._named[each]
        return lists
