"""Chooses which of a screen's lines a reply shows: an outline of them all, what is new, or a page."""

import heapq
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from itertools import filterfalse, groupby, pairwise
from typing import TypeAlias

from nsp_client.agents.reply import DATA_BYTES, Reply, counted, listing
from nsp_client.agents.screen_lines import Line, described, is_label, lines_of, written
from nsp_client.agents.sketch import clip, size, sketch
from nsp_client.screen import ScreenState

TEXT_BYTES = 240
NOTICE_BYTES = 400
GONE_BYTES = 160
BEHIND_DIALOG_BYTES = 300
GAP_BYTES = 24
# Of a table that is longer than the first, an outline shows the second.
LONG_TABLE, SAMPLE_ROWS = 30, 8
LEAST_REPEATED_LINES = 3
MAX_CONTROLS_IN_LINE = 12
MAX_CONTROLS_REPEATED = 3
PAGED_TEXT_CHARACTERS = 500
AS_BEFORE = "lines as before"

# Each kind of line gets this share of the room, so that neither a long menu nor a long table crowds out a form.
_SHARES = {"field": 6, "heading": 3, "button": 3, "row": 5, "link": 2, "text": 2}
_FIELD_ROLES = {"textbox", "searchbox", "combobox", "listbox", "spinbutton", "slider"}
_TOGGLES = {"checkbox", "radio", "switch"}
# A change in these alone is no news.
_QUIET = (".focused", ".within", ".dialog", ".href")

# One of `_SHARES`, and a number that tells one table's rows from another's.
_Kind: TypeAlias = tuple[str, int]


def is_blank(screen: ScreenState) -> bool:
    return not (screen.text or screen.dialogs or screen.state.get_str("screen.order").strip())


def has_browser_dialog(screen: ScreenState) -> bool:
    return screen.state.get_bool(f"screen.dialogs[{len(screen.dialogs) - 1}].browser")


def outline(screen: ScreenState, room: int, before: ScreenState | None = None) -> list[str]:
    """The dialog if one is open, alerts, and then the page. What `before` had too is only counted."""
    if has_browser_dialog(screen):
        # Nothing else can be used, or can change, until it is answered.
        return [f"dialog: {sketch(screen.dialogs[-1], min(room - 10, DATA_BYTES // 3))}"]
    lines = lines_of(screen)
    inside, behind = _split_by_dialog(screen, lines)
    alerts = [text for text in screen.alerts if text and not (inside and before and text in before.alerts)]
    head = [] if inside else [f"dialog: {sketch(text, room // 5)}" for text in screen.dialogs[-2:]]
    head += [f"alert: {sketch(text, room // 12)}" for text in alerts[:3]]
    room -= total(head)
    if not inside:
        return head + _fitted(screen, lines, room, before)
    shown = ["dialog:", *_fitted(screen, inside, room - 60), *head]
    if before and before.state.context.url == screen.state.context.url:
        return shown
    return [*shown, "behind it:", *_fitted(screen, behind, min(room - total(shown) - 20, BEHIND_DIALOG_BYTES))]


def news(before: ScreenState | None, screen: ScreenState, room: int) -> tuple[list[str], bool]:
    """What has appeared, changed and gone; or, if most of it is new, the outline and True."""
    if before is None or len(screen.dialogs) > len(before.dialogs):
        return outline(screen, room, before), True
    if before.state.objects is screen.state.objects:
        return [], False
    old, lines = lines_of(before), lines_of(screen)
    refs, old_refs = (set(state.state.get_str("screen.order").split()) for state in (screen, before))
    is_new_page = len(refs & old_refs) * 2 < min(len(refs), len(old_refs)) or not old
    # That the last page has gone is no news. That a row has, from a page that is otherwise as before, is.
    texts = {line.text for line in lines}
    gone = [
        line
        for line in (old if before.state.context.url == screen.state.context.url else ())
        if (line.text not in texts if line.text else not is_new_page)
        and refs.isdisjoint(line.refs.split())
        and (line.refs or not is_new_page)
    ]
    went = [f"gone: {_summary(before, gone)}"] if gone else []
    room -= total(went)
    if is_new_page:
        return outline(screen, room, before) + went, True
    changed, left, new = _changed_refs(before, screen), Counter(line.text for line in old), []
    for line in lines:
        left[line.text] -= 1
        if left[line.text] < 0 or (changed and not changed.isdisjoint(line.refs.split())):
            new.append(_without_known_icons(screen, line, changed))
    came = _fitted(screen, new, room - 5, alerts=False)
    return ["new:"] * bool(came) + came + went, False


def page(screen: ScreenState, number: int) -> Reply:
    """All of the screen, a page at a time."""
    lines = [piece for line in lines_of(screen) for piece in _pieces(line)]
    headings = _headings(screen, lines)
    head = [f"dialog: {sketch(text, NOTICE_BYTES)}" for text in screen.dialogs]

    def shown() -> Iterator[str]:
        yield from head
        for line in lines:
            yield clip("# " * (line in headings) + written(screen, line, DATA_BYTES), DATA_BYTES - 1)

    return listing("line", len(head) + len(lines), shown(), number)


def total(lines: Sequence[str]) -> int:
    return sum(size(line) + 1 for line in lines)


def _pieces(line: Line) -> Iterator[Line]:
    """A line that is too long for a page goes on in the next ones, with its controls after its text."""
    refs, step = line.refs.split(), PAGED_TEXT_CHARACTERS
    if len(line.text) <= step and len(refs) <= MAX_CONTROLS_IN_LINE:
        yield line
        return
    yield from (Line(line.text[start : start + step], "") for start in range(0, len(line.text), step))
    yield from (Line("", ref) for ref in refs)


def _fitted(
    screen: ScreenState,
    lines: list[Line],
    room: int,
    before: ScreenState | None = None,
    *,
    alerts: bool = True,
) -> list[str]:
    """As many of these lines as fit, in order, with a count of each run that does not."""
    headings, said = _headings(screen, lines), set(screen.alerts if alerts else ())
    kinds = {p: _kind(screen, line, headings) for p, line in enumerate(lines) if line.refs or line.text not in said}
    kinds = {p: kind for p, kind in kinds.items() if kind[0] != "text" or not is_label(screen, lines, p)}
    repeated = _repeated(screen, lines, kinds, before) if before else set()
    groups: dict[_Kind, deque[int]] = defaultdict(deque)
    for position in kinds:
        if position not in repeated:
            groups[kinds[position]].append(position)
    following, previous = dict(pairwise(kinds)), dict(pairwise(reversed(kinds)))
    chosen: dict[int, str] = {}
    queue = [(0.0, kind, 0) for kind in sorted(groups)]
    room -= GAP_BYTES
    while queue:
        used, kind, taken = heapq.heappop(queue)
        group = groups[kind]
        if not group or (kind[0] == "row" and taken == SAMPLE_ROWS and len(group) + taken > LONG_TABLE):
            continue
        position = group.popleft()
        text = clip("# " * (kind[0] == "heading") + written(screen, lines[position], TEXT_BYTES), DATA_BYTES // 3)
        # A line with no neighbour splits one gap into two, and one between two closes a gap.
        neighbours = sum(p in chosen for p in (previous.get(position), following.get(position)))
        if (cost := size(text) + 1 + GAP_BYTES * (1 - neighbours)) <= room:
            chosen[position], room = text, room - cost
            heapq.heappush(queue, (used + size(text) / _SHARES[kind[0]], kind, taken + 1))
    shown: list[str] = []
    for is_chosen, found in groupby(kinds, chosen.__contains__):
        run = list(found)
        gap = f"({len(run)} {AS_BEFORE})" if repeated.issuperset(run) else f"…{counted(len(run), 'line')}"
        shown += (chosen[position] for position in run) if is_chosen else [gap]
    return shown


def _repeated(screen: ScreenState, lines: list[Line], kinds: dict[int, _Kind], before: ScreenState) -> set[int]:
    """The runs of links, rows and text that the last page had too, such as its menus."""
    known = {_content(before, line) for line in lines_of(before)}

    def is_known(position: int) -> bool:
        return kinds[position][0] in ("link", "row", "text") and _content(screen, lines[position]) in known

    runs = (list(run) for is_repeat, run in groupby(kinds, is_known) if is_repeat)
    return {position for run in runs if len(run) >= LEAST_REPEATED_LINES for position in run}


def _headings(screen: ScreenState, lines: list[Line]) -> set[Line]:
    """A menu's link often has the words of a heading, which is then the line with no control."""
    texts = set(screen.headings)
    found = {line for line in lines if line.text in texts}
    return {line for line in found if not line.refs or Line(line.text, "") not in found}


def _kind(screen: ScreenState, line: Line, headings: set[Line]) -> _Kind:
    if cells := line.text.count("\t"):
        return "row", cells
    if line in headings:
        return "heading", 0
    roles = {screen.state.get(f"screen.controls.{ref}.role") for ref in line.refs.split()}
    if roles & _FIELD_ROLES:
        return "field", 0
    if len(roles) > 1:
        # The items of a list have the same controls as each other, and are sampled like rows.
        return "row", -len(line.refs.split())
    return "text" if not roles else "link" if roles == {"link"} else "field" if roles & _TOGGLES else "button", 0


def _content(screen: ScreenState, line: Line) -> tuple[str, ...]:
    fields = ("name", "value", "checked", "disabled", "invalid")
    return line.text, *(screen.state.get_str(f"screen.controls.{r}.{f}") for r in line.refs.split() for f in fields)


def _split_by_dialog(screen: ScreenState, lines: list[Line]) -> tuple[list[Line], list[Line]]:
    """The lines of the open modal dialog, and the others."""

    def is_inside(ref: str) -> bool:
        return screen.state.get_bool(f"screen.controls.{ref}.dialog")

    found = [p for p, line in enumerate(lines) if any(map(is_inside, line.refs.split()))] if screen.dialogs else []
    if not found:
        return [], lines
    start, end, last = found[0], found[-1] + 1, " ".join(lines[found[-1]].text.split())
    # Another dialog may be open under it.
    texts = [" ".join(dialog.split()) for dialog in screen.dialogs]
    text = " ".join([each for each in texts if last in each] or texts)

    def has_its_text(line: Line) -> bool:
        return " ".join(line.text.split()) in text

    while start > 0 and not lines[start - 1].refs and has_its_text(lines[start - 1]):
        start -= 1
    while end < len(lines) and not lines[end].refs and has_its_text(lines[end]):
        end += 1
    inside = [Line(line.text, " ".join(filter(is_inside, line.refs.split()))) for line in lines[start:end]]
    # Its first control may have no text, and is then listed on the last line before the dialog.
    if not has_its_text(inside[0]):
        inside[0] = Line("", inside[0].refs)
    outside = (Line(line.text, " ".join(filterfalse(is_inside, line.refs.split()))) for line in lines[start:end])
    return inside, [*lines[:start], *(line for line in outside if line.refs), *lines[end:]]


def _without_known_icons(screen: ScreenState, line: Line, changed: set[str]) -> Line:
    """A toolbar's buttons have no text, so they all stand on one line, of which one may have changed."""
    refs = line.refs.split()
    if len(refs) <= MAX_CONTROLS_REPEATED:
        return line
    kept = (r for r in refs if r in changed or screen.state.get_str(f"screen.controls.{r}.name") in line.text)
    return Line(line.text, " ".join(kept))


def _changed_refs(before: ScreenState, after: ScreenState) -> set[str]:
    old, new = before.state.objects, after.state.objects
    keys = [key for key, value in new.items() if old.get(key, old) != value]
    keys += old.keys() - new.keys()
    return {key.split(".")[2] for key in keys if key.startswith("screen.controls.") and not key.endswith(_QUIET)}


def _summary(screen: ScreenState, lines: list[Line]) -> str:
    shown: list[str] = []
    for line in lines:
        text = sketch(line.text.replace("\t", " | "), 80) if line.text else ""
        text = text or clip(described(screen.control(line.refs.split()[0]), with_context=False), 80)
        if total([*shown, text]) > GONE_BYTES:
            return ", ".join([*shown, f"…{counted(len(lines) - len(shown), 'line')}"])
        shown.append(text)
    return ", ".join(shown)
