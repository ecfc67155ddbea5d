"""Secrets that were hidden once, so that they can be found again in other text, in time linear in that text."""

import base64
import html
import json
import re
from urllib.parse import quote, quote_plus

from ahocorasick_rs import AhoCorasick, Implementation, MatchKind

from nsp_server.model.secrets import REDACTED

# Each place has a share of its own, so that a token that rotates, or a table of them, cannot push out the password.
MAX_PER_PLACE = 500
MAX_REMEMBERED = 2000
# A shorter secret is hidden only where it is a whole line, or in quotes.
MIN_INSIDE_TEXT = 4
# Only a secret of such a length is looked for in Base64 too.
ENCODED_LENGTHS = range(8, 129)
_EDGES = ("", "\n", '"', "'")

_INSIDE_WORD = re.compile(r"(?<=\w)\w")


def encodable(text: str) -> str:
    """Of the same length, without the lone surrogates that a file name or a command line can hold."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def spellings(secret: str) -> set[str]:
    """As it is, and as a URL, a form, JSON, HTML and Base64 write it."""
    found = {secret := encodable(secret)}
    if not (secret.isascii() and secret.isalnum()):
        found |= {quote(secret, safe) for safe in ("", "/", "!'()*", "!'()*;/?:@&=+$,#")}
        found |= {quote_plus(secret), quote_plus(secret, "*").replace("~", "%7E"), html.escape(secret, quote=False)}
        found |= {json.dumps(secret, ensure_ascii=is_ascii)[1:-1] for is_ascii in (True, False)}
    if len(secret) in ENCODED_LENGTHS:
        encoded = base64.b64encode(secret.encode()).decode().rstrip("=")
        found |= {encoded, encoded.replace("+", "-").replace("/", "_")}
    return found


def _stands_alone(text: str, start: int, end: int, shortest: int) -> bool:
    if end - start < shortest:
        return text[start - 1 : start] in _EDGES and text[end : end + 1] in _EDGES
    is_marker = text.startswith(REDACTED, max(start - 1, 0))
    return not (is_marker or _INSIDE_WORD.match(text, start) or _INSIDE_WORD.match(text, end))


class KnownSecrets:
    def __init__(self, *, whole_words: bool, shortest: int = MIN_INSIDE_TEXT) -> None:
        self._shortest = shortest
        self._whole_words = whole_words
        # Both levels are oldest first.
        self._places: dict[str, dict[str, set[str]]] = {}
        self._count = 0
        self._matcher: AhoCorasick | None = None

    def __bool__(self) -> bool:
        return self._count > 0

    def add(self, secret: str, place: str) -> bool:
        """Says whether it is new."""
        kept = self._places.setdefault(place, {})
        if secret in kept:
            return False
        kept[secret], self._matcher = spellings(secret), None
        if len(kept) > MAX_PER_PLACE:
            del kept[next(iter(kept))]
        else:
            self._count += 1
        if self._count > MAX_REMEMBERED:
            self._make_room()
        return True

    def at(self, place: str) -> list[str]:
        return list(self._places.get(place, ()))

    def forget(self, secret: str, place: str) -> None:
        del self._places[place][secret]
        self._count, self._matcher = self._count - 1, None

    def has(self, text: str) -> bool:
        """Whether the whole text is one of them."""
        return bool(self) and self.spans(text) == [(0, len(text))]

    def may_be_in(self, text: str) -> bool:
        return bool(self._matches(text))

    def spans(self, text: str) -> list[tuple[int, int]]:
        found = self._matches(text)
        spans = [(start, end) for _, start, end in found]
        return [span for span in spans if _stands_alone(text, *span, self._shortest)] if self._whole_words else spans

    def hidden_in(self, text: str) -> str:
        if not (spans := self.spans(text)):
            return text
        parts, position = [], 0
        for start, end in spans:
            parts.append(text[position:start])
            position = end
        return REDACTED.join([*parts, text[position:]])

    def _matches(self, text: str) -> list[tuple[int, int, int]]:
        if self._matcher is None:
            secrets = {each for kept in self._places.values() for spelt in kept.values() for each in spelt}
            # The longest, since a password that was seen as it was typed is known by each of its beginnings too.
            self._matcher = AhoCorasick(secrets, MatchKind.LeftmostLongest, False, Implementation.NoncontiguousNFA)
        return self._matcher.find_matches_as_indexes(encodable(text))

    def _make_room(self) -> None:
        """Drops the largest places, until half is free, so that this is seldom done."""
        for place in sorted(self._places, key=lambda name: -len(self._places[name])):
            if self._count > MAX_REMEMBERED // 2:
                self._count -= len(self._places.pop(place))
