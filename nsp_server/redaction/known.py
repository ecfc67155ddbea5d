"""Secrets that were hidden once, so that they can be found again in other text, in time linear in that text."""

import re

from ahocorasick_rs import AhoCorasick, Implementation, MatchKind

from nsp_server.model.secrets import REDACTED

# Each place has a share of its own, so that a token that rotates, or a table of them, cannot push out the password.
MAX_PER_PLACE = 500
MAX_REMEMBERED = 2000

_INSIDE_WORD = re.compile(r"(?<=\w)\w")


def _encodable(text: str) -> str:
    """Of the same length, without the lone surrogates that a file name or a command line can hold."""
    return text if text.isascii() else text.encode(errors="replace").decode()


class KnownSecrets:
    def __init__(self, *, whole_words: bool) -> None:
        self._whole_words = whole_words
        # Both levels are oldest first.
        self._places: dict[str, dict[str, None]] = {}
        self._count = 0
        self._matcher: AhoCorasick | None = None

    def __bool__(self) -> bool:
        return self._count > 0

    def add(self, secret: str, place: str) -> None:
        kept = self._places.setdefault(place, {})
        if secret in kept:
            return
        kept[secret], self._matcher = None, None
        if len(kept) > MAX_PER_PLACE:
            del kept[next(iter(kept))]
            return
        self._count += 1
        if self._count > MAX_REMEMBERED:
            self._make_room()

    def spans(self, text: str) -> list[tuple[int, int]]:
        if self._matcher is None:
            secrets = {_encodable(secret) for kept in self._places.values() for secret in kept}
            # The longest, since a password that was seen as it was typed is known by each of its beginnings too.
            self._matcher = AhoCorasick(secrets, MatchKind.LeftmostLongest, False, Implementation.NoncontiguousNFA)
        return [
            (start, end)
            for _, start, end in self._matcher.find_matches_as_indexes(_encodable(text))
            if not (self._whole_words and (_INSIDE_WORD.match(text, start) or _INSIDE_WORD.match(text, end)))
        ]

    def hidden_in(self, text: str) -> str:
        parts, position = [], 0
        for start, end in self.spans(text):
            parts.append(text[position:start])
            position = end
        return REDACTED.join([*parts, text[position:]])

    def _make_room(self) -> None:
        """Drops the largest places, until half is free, so that this is seldom done."""
        for place in sorted(self._places, key=lambda name: -len(self._places[name])):
            if self._count > MAX_REMEMBERED // 2:
                self._count -= len(self._places.pop(place))
