"""Patterns that are tried only near the words that they need, as `re` reads a megabyte ten times more slowly."""

import re
from collections.abc import Callable, Iterable, Iterator

from ahocorasick_rs import AhoCorasick, Implementation, MatchKind

from nsp_server.redaction.known import encodable

# A shorter text is read whole.
MIN_LENGTH = 1000


class Hinted:
    def __init__(self, pattern: str, hints: Iterable[str], reach: int) -> None:
        """Every match begins at most `reach` before a hint, in any case, and can be told by `reach` after it."""
        self._pattern = re.compile(pattern, re.VERBOSE)
        self._hints = AhoCorasick([hint.lower() for hint in hints], MatchKind.Standard, False, Implementation.DFA)
        self._reach = reach

    def finditer(self, text: str) -> Iterator[re.Match[str]]:
        return self._pattern.finditer(text) if len(text) < MIN_LENGTH else self._near_hints(text)

    def sub(self, replace: Callable[[re.Match[str]], str], text: str) -> str:
        if len(text) < MIN_LENGTH:
            return self._pattern.sub(replace, text)
        parts, position = [], 0
        for found in self._near_hints(text):
            parts += [text[position : found.start()], replace(found)]
            position = found.end()
        return "".join(parts) + text[position:]

    def _near_hints(self, text: str) -> Iterator[re.Match[str]]:
        position = 0
        for start, end in self._stretches(text):
            position = max(position, start)
            while near := self._pattern.search(text, position, end):
                position = near.start() + 1
                # It may go on past the stretch.
                if found := self._pattern.match(text, near.start()):
                    yield found
                    position = max(position, found.end())

    def _stretches(self, text: str) -> list[list[int]]:
        # The dotted capital I alone gets longer in lower case.
        lowered = encodable(text).replace("İ", "i").lower()
        stretches: list[list[int]] = []
        for _, start, end in self._hints.find_matches_as_indexes(lowered):
            if stretches and start - self._reach <= stretches[-1][1]:
                stretches[-1][1] = end + self._reach
            else:
                stretches.append([start - self._reach, end + self._reach])
        return stretches
