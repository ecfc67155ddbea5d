"""A screen as lines: its text in quotes, with each control in its place, as `e17 button "Save"`.

Since all of the app's text is quoted, none of it can pass for a control.
"""

import re
from itertools import zip_longest
from typing import NamedTuple

from nsp_client.agents.sketch import sketch
from nsp_client.screen import Control, ScreenState

NAME_BYTES = 100
VALUE_BYTES = 160
OPTIONS_BYTES = 160
WITHIN_BYTES = 50

_LEADING_ROLES = ("checkbox", "radio", "switch")
# What stands between a label and its field, or between two links.
_FILLER = " \t:*|/>·•\u203a\u00a0"


class Line(NamedTuple):
    text: str
    # Those of the controls that begin on it, with spaces between.
    refs: str


def lines_of(screen: ScreenState) -> list[Line]:
    texts, order = screen.text.split("\n"), screen.state.get_str("screen.order").split("\n")
    for position, text in enumerate(texts[1 : len(order)], 1):
        # A control with no text of its own is listed on the line before it, though its label may come next.
        if order[position - 1] and not order[position]:
            others, _, last = order[position - 1].rpartition(" ")
            if _name(screen, last) == text and text not in texts[position - 1]:
                order[position - 1 : position + 1] = others, last
    return [Line(*pair) for pair in zip_longest(texts, order, fillvalue="") if any(pair)]


def is_label(screen: ScreenState, lines: list[Line], position: int) -> bool:
    """Whether the line only repeats the name of the next control, or goes on with the last one's."""
    if lines[position].refs or not (text := lines[position].text.strip(_FILLER)):
        return not lines[position].refs
    after = lines[position + 1].refs.split() if position + 1 < len(lines) else []
    if after and text == _name(screen, after[0]).strip(_FILLER) and text not in lines[position + 1].text:
        return True
    start = next((p for p in range(position - 1, max(position - 5, -1), -1) if lines[p].refs), None)
    if start is None:
        return False
    name = _name(screen, lines[start].refs.split()[-1])
    return _begins(name, " ".join(line.text for line in lines[start : position + 1]))


def written(screen: ScreenState, line: Line, text_bytes: int, most_controls: int = 40) -> str:
    refs = line.refs.split()
    pieces: list[str | Control] = []
    waiting: list[Control] = []
    rest = line.text
    for control in map(screen.control, refs[:most_controls]):
        if span := _place_of(control, rest):
            pieces += [rest[: span[0]], *waiting, control]
            rest, waiting = rest[span[1] :], []
        elif control.role in _LEADING_ROLES and not waiting:
            pieces.append(control)
        else:
            waiting.append(control)
    pieces += [rest, *waiting]
    kept = [piece for piece in pieces if isinstance(piece, Control) or piece.strip(_FILLER)]
    words = [
        # A row's own text tells its controls from their namesakes.
        described(piece, with_context=(piece.within or "")[:20] not in line.text.replace("\t", " "))
        if isinstance(piece, Control)
        else sketch(piece.strip().replace("\t", " | "), text_bytes)
        for piece in kept
    ]
    return " ".join(words + [f"…{len(refs) - most_controls} more controls"] * (len(refs) > most_controls))


def described(control: Control, *, with_context: bool = True) -> str:
    words = [control.ref, re.sub(r"[^\w-]", "", control.role)[:30], sketch(control.name, NAME_BYTES)]
    if control.value not in (None, "", []):
        words += ["=", sketch(control.value, VALUE_BYTES)]
    if control.options:
        words += ["of", sketch(control.options, OPTIONS_BYTES)]
    if control.href and not control.name:
        words += ["to", sketch(control.href, 80)]
    flags = {
        "mixed" if control.checked == "mixed" else "checked": control.checked,
        "expanded" if control.expanded else "collapsed": control.expanded is not None,
        "selected": control.selected,
        "disabled": control.disabled,
        "invalid": control.invalid,
    }
    words += (flag for flag, is_set in flags.items() if is_set)
    if control.within and with_context:
        words += ["within", sketch(control.within, WITHIN_BYTES)]
    return " ".join(words)


def _name(screen: ScreenState, ref: str) -> str:
    return screen.state.get_str(f"screen.controls.{ref}.name")


def _begins(name: str, text: str) -> bool:
    """Whether the name, which will be shown whole, begins with all of the text."""
    return len(name.encode(errors="replace")) < NAME_BYTES - 20 and f"{name} ".startswith(f"{' '.join(text.split())} ")


def _place_of(control: Control, text: str) -> tuple[int, int] | None:
    """Where the text shows the control's name."""
    name = control.name.strip(_FILLER)
    if not (name and text.strip()):
        return None
    if _begins(name, text):
        return 0, len(text)
    spans, start = [], text.find(name)
    while start >= 0:
        end = start + len(name)
        before, after = text[start - 1 : start], text[end : end + 1]
        if before in ("", "\t") and after in ("", "\t"):
            return start, end
        if not (before.isalnum() or after.isalnum()):
            spans.append((start, end))
        start = text.find(name, end)
    # A row's buttons come after its data.
    return (spans[-1] if control.role == "button" else spans[0]) if spans else None
