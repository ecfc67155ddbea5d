"""What a signature file that does not load was meant to hide. A typo must not show it."""

import re
import tomllib
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from nsp_server.model.apps import Candidate
from nsp_server.signatures.loader import MAX_FILE_BYTES
from nsp_server.signatures.model import Match, matches

_HEADER = re.compile(r"^[ \t]*+\[++[ \t]*+([\w.]++)[ \t\]]*+(?:#.*)?$", re.MULTILINE)
_ENTRY = re.compile(r"""^[ \t]*+["']?([\w.$]++)["']?[ \t]*+[=:]""", re.MULTILINE)
# The closing quote may be what is missing.
_STRING = re.compile(r""""((?:[^"\\\n]|\\.)*)"?|'([^'\n]*+)'?|#.*""")
_NAME = re.compile(r"[A-Za-z_$][\w$]*+")


class Salvage(Struct, frozen=True):
    # None if it cannot be read, and then the patterns hold for every app.
    match: Match | None
    patterns: tuple[str, ...]

    def admits(self, app: Candidate) -> bool:
        return self.match is None or self.match.admits(app)


def salvage(path: Path) -> Salvage:
    """The file's bindings are not in force, so each rule is widened to every key with its last name."""
    tables = _split(_HEADER, _text_of(path))
    entries = [(table, name, _strings(text)) for table, body in tables for name, text in _split(_ENTRY, body)]
    rules = [
        rule
        for table, name, strings in entries
        if name in ("add", "redact", "redact.add") or (table == "redact" and name != "exempt")
        for rule in strings
    ]
    covering = [rule + rest for rule in rules for rest in ("", ".*")]
    sources = [strings[0] for table, key, strings in entries if "state" in table and strings and matches(covering, key)]
    names = sorted({found[-1] for text in (*rules, *sources) if (found := _NAME.findall(text))})
    match = _match(next((body for table, body in tables if table == "match"), ""))
    return Salvage(match, (*rules, *names, *(f"*.{name}" for name in names)))


def _text_of(path: Path) -> str:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                # Names are ASCII, which is what is left of them in UTF-16 too.
                return file.read(MAX_FILE_BYTES).decode("ascii", "ignore").replace("\0", "").replace("\r", "")
    return ""


def _split(heading: re.Pattern[str], text: str) -> list[tuple[str, str]]:
    parts = ["", *heading.split(text)]
    return list(zip(parts[::2], parts[1::2], strict=True))


def _strings(text: str) -> list[str]:
    found = ((double or single).replace('\\"', '"').strip(", ") for double, single in _STRING.findall(text))
    return [string for string in found if string]


def _match(body: str) -> Match | None:
    try:
        table = tomllib.loads(body[:10_000])
        listed = {name: [item] if isinstance(item, str) and name != "runtime" else item for name, item in table.items()}
        return msgspec.convert(listed, Match)
    except (ValueError, RecursionError):
        return None
