"""A signature's `[redact]` table, as it applies to keys and to names that have no key."""

import re
from collections.abc import Mapping

from nsp_server.model import keys
from nsp_server.model.values import Value
from nsp_server.redaction.known import MIN_INSIDE_TEXT
from nsp_server.signatures.model import Signature, matches

_FIELD = re.compile(r"[a-z_$][A-Za-z_$]*")
_ACCESSOR = re.compile(r"^[gs]et(?=[A-Z_])")
_TRAILING_WILDCARDS = re.compile(r"(?:\.\*|\[\*?\]?)+$")
_LAST_IDENTIFIER = re.compile(r"[\w$]+(?=[^\w$]*\Z)")


def field_name(path: str) -> str:
    """The same for a field and its accessors: `Vehicle._callSign`, `get_CallSign`, `set_call_sign`."""
    last = re.split(r'[.\["]', path[-200:].rstrip('"]'))[-1]
    return _ACCESSOR.sub("", last).replace("_", "").lower()


def _covering(rules: tuple[str, ...]) -> tuple[str, ...]:
    """A rule holds for all that lies under its key. It may be spelt as a schema spells a shape."""
    patterns = []
    for rule in rules:
        # A schema's `[]` is any index, and its `[*]` any id, which a key may spell as `.id`.
        for spelling in {rule, rule.replace("[*]", ".*")}:
            patterns += [spelling.replace("[]", "[*]") + rest for rest in ("", ".*", "[*")]
    return tuple(patterns)


class Rules:
    def __init__(self, signature: Signature | None = None, salvaged: tuple[str, ...] = ()) -> None:
        add, exempt = (signature.redact.add, signature.redact.exempt) if signature else ((), ())
        add += salvaged
        self._added, self._exempt = _covering(add), _covering(exempt)
        # A binding may give a field another name than the app's, under which it is discovered too.
        self._sources = {
            binding.key: field_name(source[0])
            for binding in (signature.bindings if signature else ())
            if self.of(binding.key) and (source := _LAST_IDENTIFIER.search(binding.source[-200:]))
        }
        self._words = {word for rule in (*add, *exempt) for word in re.split(r'[.\[\]"]', rule)}
        self._names = (*(field_name(_TRAILING_WILDCARDS.sub("", rule)) for rule in add), *self._sources.values())

    def __bool__(self) -> bool:
        return bool(self._added or self._exempt)

    def of(self, key: str) -> bool | None:
        """True or False where the signature says whether this key is a secret."""
        if self._added and matches(self._added, key):
            return True
        return False if self._exempt and matches(self._exempt, key) else None

    def telling_texts(self, values: Mapping[str, Value]) -> set[str]:
        """The texts that the rules hide, but for those that could be a field's name, on which a rule may rest."""
        texts = {value for key, value in values.items() if type(value) is str and self.of(key)}
        return {text for text in texts - self._words if len(text) >= MIN_INSIDE_TEXT and not _FIELD.fullmatch(text)}

    def covers_name(self, name: str) -> bool:
        """A result has no keys, so there a rule applies to any field with the rule's last name."""
        return bool(self._names and name) and matches(self._names, field_name(name))

    def names_of(self, key: str, name: str) -> set[str]:
        """What the field at a hidden key may be called under another path."""
        sources = (source for bound, source in self._sources.items() if keys.contains(bound, key))
        return {field_name(name), *sources}
