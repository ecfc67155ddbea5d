"""Finds the secrets in any text, with one quick look for the many texts that hold none."""

from ahocorasick_rs import AhoCorasick, Implementation, MatchKind

from nsp_server.model.secrets import REDACTED
from nsp_server.redaction import settings, shapes
from nsp_server.redaction.known import encodable

MIN_LENGTH = 6
# Fewer bytes than this cannot hold a name and a secret.
MIN_BYTES = 8

_SHAPES = AhoCorasick(shapes.HINTS, MatchKind.LeftmostFirst, False, Implementation.DFA)
_NAMES = AhoCorasick(settings.HINTS, MatchKind.LeftmostFirst, False, Implementation.DFA)


def scrub(text: str) -> str:
    """The text without the parts that look like secrets."""
    if len(text) < MIN_LENGTH or (text.isalpha() and len(text) < 20):
        return text
    searched = encodable(text)
    if _SHAPES.find_matches_as_indexes(searched):
        text = shapes.without_tokens(text)
        # JSON in Base64.
        if text.startswith("eyJ") and (inner := shapes.decoded(text)) and scrub(inner) != inner:
            return REDACTED
    if "@" in text:
        text = shapes.without_logins(text)
    if len(text) > 13:
        text = shapes.without_cards(text)
    return settings.without_settings(text) if _NAMES.find_matches_as_indexes(searched.lower()) else text


def as_text(items: list[object]) -> str:
    """What a list of bytes spells, if it begins like text. Java's are signed."""
    if len(items) < MIN_BYTES or not all(map(is_printable, items[:MIN_BYTES])):
        return ""
    return bytes(item & 255 if type(item) is int else 32 for item in items).decode(errors="replace")


def is_printable(item: object) -> bool:
    return type(item) is int and (32 <= item < 127 or item in (9, 10, 13))
