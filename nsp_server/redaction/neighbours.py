"""Secrets that are named by the value beside them, as in `{name: "password", value: …}` or `["--token", …]`."""

import re
from collections.abc import Iterator
from functools import lru_cache

from nsp_server.model.values import Value
from nsp_server.redaction.names import MAX_NAME_LENGTH, Place, is_descriptor, secrecy_of
from nsp_server.redaction.secrecy import Secrecy, is_hidden


def _spellings(names: str) -> frozenset[str]:
    """As JavaScript, .NET, Python and C++ write a field."""
    return frozenset(s for name in names.split() for s in (name, name[0].upper() + name[1:], f"_{name}", f"{name}_"))


NAMING_FIELDS = _spellings("name key type id label header field param variable inputType autocomplete first")
VALUE_FIELDS = _spellings("value values val defaultValue currentValue second")
# A record of a change, such as an audit row or a JSON Patch, has a name and two values.
_SUBJECT_FIELDS = _spellings("name key field fieldName field_name path column property attribute setting")
_CHANGE_FIELDS = frozenset(
    "old new from to before after previous current oldValue newValue old_value new_value OldValue NewValue".split()  # noqa: SIM905
)
# `ParameterKey` names `ParameterValue`.
_ENDINGS = {"Key": "Value", "Name": "Value", "_key": "_value", "_name": "_value"}

_NAME = re.compile(r"[\w.:/\[\] -]++")
_IDENTIFIER = re.compile(r"[A-Za-z_ .-]++")


@lru_cache(maxsize=8192)
def fields_named_by(field: str) -> frozenset[str]:
    own = {field.removesuffix(ending) + other for ending, other in _ENDINGS.items() if field.endswith(ending)}
    if field in _SUBJECT_FIELDS:
        return VALUE_FIELDS | _CHANGE_FIELDS | own
    return VALUE_FIELDS if field in NAMING_FIELDS else frozenset(own)


def _may_be_named(field: str) -> bool:
    return field in VALUE_FIELDS or field in _CHANGE_FIELDS or field.endswith(("Value", "_value"))


def spelt(value: Value) -> Value:
    """The text that a short list of bytes spells, as ASGI gives a header's name. Anything else stays as it is."""
    is_short = type(value) is list and 0 < len(value) <= MAX_NAME_LENGTH
    return bytes(value).decode() if is_short and all(type(b) is int and 32 <= b < 127 for b in value) else value


def named_secrecy(name: Value) -> Secrecy:
    """What a value says of its neighbour, when it is taken for a name."""
    if type(name) is not str or len(name) > MAX_NAME_LENGTH:
        return Secrecy.NONE
    secrecy = secrecy_of(name)
    return secrecy if secrecy and _NAME.fullmatch(name) else Secrecy.NONE


def secrecy_after(name: str, value: Value, *, is_pair: bool) -> Secrecy:
    """For the item that follows `name` in a list, which may as well be a list of fields or of words."""
    secrecy = named_secrecy(name)
    if name.startswith("-"):
        return Secrecy.NONE if type(value) is str and value.startswith("--") else secrecy
    if type(value) is not str:
        return secrecy if is_pair else Secrecy.NONE
    if _IDENTIFIER.fullmatch(value) and (is_descriptor(value) or secrecy_of(value) or not (is_pair or " " in value)):
        return min(secrecy, Secrecy.RANDOM)
    return secrecy


def children(value: list[Value] | dict[str, Value], place: Place) -> Iterator[tuple[str | int, Value, Place]]:
    """Each child with its place, in which its neighbours have their say."""
    if isinstance(value, list):
        item_place, previous = place.child(0), None
        for index, item in enumerate(value):
            said = named_secrecy(previous) and secrecy_after(str(previous), item, is_pair=len(value) == 2)
            yield index, item, _raised(item_place, said)
            previous = spelt(item)
        return
    said_of: dict[str, Secrecy] = {}
    for field, item in value.items():
        if type(item) in (str, list) and (named := fields_named_by(field)) and (said := named_secrecy(spelt(item))):
            said_of |= {each: max(said, said_of.get(each, said)) for each in named if each in value}
    for field, item in value.items():
        child = place.child(field)
        yield field, item, _raised(child, said_of[field]) if field in said_of else child


def with_siblings(key: str) -> str:
    """What must be read to tell whether the value at `key` is named by a field beside it."""
    parent, _, field = key.removesuffix("[0]").rpartition(".")
    return parent if parent and _may_be_named(field) else key


def secrets_in(value: Value, place: Place) -> Iterator[Value]:
    if isinstance(value, list | dict):
        for _, item, child in children(value, place):
            yield from secrets_in(item, child)
    elif is_hidden(value, place.secrecy):
        yield value


def _raised(place: Place, secrecy: Secrecy) -> Place:
    if secrecy <= place.secrecy:
        return place
    return Place(place.name, secrecy, max(place.below, min(secrecy, Secrecy.MIXED)), is_item=place.is_item)
