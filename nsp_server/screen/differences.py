"""What has come onto a screen, and gone from it, since a baseline."""

import json
import re
from collections import Counter
from collections.abc import Mapping
from itertools import chain, compress, repeat
from operator import ne

from nsp_server.model.ledger import Baseline, Ledger
from nsp_server.model.values import ABSENT, Value

MAX_LINE = 300

_CONTROLS = "screen.controls."
_NO_TEXT = re.compile(r'e\d+ \S* "|… and [\d,]+ more$')


def is_text_line(listed: str) -> bool:
    """Of what appeared or disappeared: whether it is neither a control nor the count of the rest."""
    return not _NO_TEXT.match(listed)


def new_lines(old: str, new: str) -> list[str]:
    """In reading order. A line that has only moved is not new."""
    if old == new:
        return []
    lines, old_lines = new.split("\n"), old.split("\n")
    # Most edits leave nearly every line in its place, and those cancel out.
    differ = [*map(ne, lines, old_lines)]
    surplus = Counter(compress(lines, chain(differ, repeat(True))))
    surplus -= Counter(compress(old_lines, chain(differ, repeat(True))))
    found = []
    for line in filter(surplus.__contains__, reversed(lines)):
        if line and surplus[line] > 0:
            surplus[line] -= 1
            found.append(line)
    return found[::-1]


def appeared_and_disappeared(ledger: Ledger, before: Baseline, most: int) -> tuple[list[str], list[str]]:
    """At most `most` lines and as many controls each way. Alerts and dialogs come first."""
    now = ledger.values
    if not before.old:
        return [], []
    then = {key: before.old.get(key, now.get(key)) for key in ("screen.text", "screen.order")} | before.old
    text, old_text = (_text(values, "screen.text") for values in (now, then))
    notices = {
        line
        for key in before.old
        if key.startswith(("screen.alerts", "screen.dialogs"))
        for line in _text(now, key).split("\n")
    }
    came = sorted(new_lines(old_text, text), key=lambda line: line not in notices)
    refs = {key[len(_CONTROLS) : -len(".role")] for key in before.old if key.endswith(".role")}
    new = [ref for ref in _in_order(now, refs) if before.old[f"{_CONTROLS}{ref}.role"] is ABSENT]
    new.sort(key=lambda ref: f"{_CONTROLS}{ref}.dialog" not in now)
    gone = [ref for ref in _in_order(then, refs) if f"{_CONTROLS}{ref}.role" not in now]
    return _listed(came, new, now, most), _listed(new_lines(text, old_text), gone, then, most)


def opened_dialog(ledger: Ledger, before: Baseline) -> str | None:
    """A new one may take another's place in the list, so they are told apart by their first lines."""
    places = [key for key in before.old if key.startswith("screen.dialogs[") and key.endswith(".text")]
    known = Counter(_text(before.old, key).partition("\n")[0] for key in places if before.old[key] is not ABSENT)
    for text in (_text(ledger.values, key) for key in sorted(places) if key in ledger.values):
        known[first := text.partition("\n")[0]] -= 1
        if known[first] < 0:
            return text
    return None


def _in_order(values: Mapping[str, Value], refs: set[str]) -> list[str]:
    return [*filter(refs.__contains__, _text(values, "screen.order").split())] if refs else []


def _listed(lines: list[str], refs: list[str], values: Mapping[str, Value], most: int) -> list[str]:
    listed = [line if len(line) <= MAX_LINE else f"{line[:MAX_LINE]}…" for line in lines[:most]]
    for ref in refs[:most]:
        role, name, within = (_text(values, f"{_CONTROLS}{ref}.{field}") for field in ("role", "name", "within"))
        listed.append(f"{ref} {role} {_quoted(name)}" + (f" within {_quoted(within)}" if within else ""))
    left_out = len(lines) + len(refs) - len(listed)
    return [*listed, f"… and {left_out:,} more"] if left_out else listed


def _text(values: Mapping[str, Value], key: str) -> str:
    return value if type(value := values.get(key)) is str else ""


def _quoted(text: str) -> str:
    return json.dumps(text[:MAX_LINE], ensure_ascii=False)
