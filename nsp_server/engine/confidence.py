"""How much of an app's data its model holds, and how likely each action is to be one that the app's user means."""

import re
from collections.abc import Callable
from itertools import chain

from msgspec import structs

from nsp_server.engine.intake import Admitted, Intake
from nsp_server.engine.labels import renamed
from nsp_server.engine.witness import Entries, Group, Witness
from nsp_server.model import keys
from nsp_server.model.actions import ActionSchema
from nsp_server.model.capture import Capture, Cut, Unread
from nsp_server.model.values import Value

# The figure where the signs point to a missed model, but no row proves it. It opens no gate.
DOUBTFUL = 0.2
# With this many texts, a page has content of its own.
FULL_PAGE = 10
MAX_UNREAD = 20

ACTION_CONFIDENCE = {
    "declared": 1.0,
    "screen": 1.0,
    "control": 0.9,
    "service": 0.8,
    "model": 0.7,
    "setter": 0.5,
    "library": 0.3,
    "machinery": 0.1,
}

_SETTING = re.compile(
    r"(?i:(?:config|configuration|settings|options|preferences|prefs|defaults|version|locale|i18n)s?(?:[.\[]|$))"
    r"|(?i:(?:^|\.)_*(?:cfg|conf|opts|env|argv|debug|port|host|hostname|timeout|theme|lang|language)(?:[.\[]|$))"
    r"|(?:^|\.)[A-Z]+(?:_[A-Z\d]+)+$"
)
_CUT_BECAUSE = {
    "values": "It is past the walk's limit of values. A read by prefix fetches it.",
    "time": "The walk ran out of time. A read by prefix fetches it.",
    "memory": "The app has too little memory left to walk it.",
    "unsupported": "NSP cannot read this type, or tell its length.",
    "unreadable": "Reading it failed.",
}


class Confidence:
    def __init__(self, redact: Callable[[str], str]) -> None:
        self.figure = 0.0
        self.unread: tuple[Unread, ...] = ()
        self.reasons: dict[str, str] = {}
        self._redact = redact
        self._witness = Witness()
        self._reported: list[Unread] = []
        # One key of the app's data, and one that lies in a list of it or is an empty list.
        self._datum: str | None = None
        self._listed: str | None = None
        self._known: list[Unread] = []
        self._last: tuple[object, tuple[float, list[Unread]]] = None, (0.0, [])
        self._cuts: tuple[Cut, ...] = ()
        self._cut_short: list[Unread] = []
        self._unreadable = 0

    def update(self, capture: Capture, admitted: Admitted, intake: Intake, held: dict[str, Value]) -> None:
        """`held` is the state before this capture."""

        def state() -> Entries:
            gone = {*admitted.removed, *admitted.values}
            return chain(admitted.values.items(), (entry for entry in held.items() if entry[0] not in gone))

        shown = capture.shown
        if capture.full:
            self._witness, self._reported, self.reasons = Witness(), [], {}
        if capture.reasons is not None:
            self.reasons = {
                renamed(key): self._redact(why)
                for key, why in capture.reasons.items()
                if keys.is_valid(key) and self._redact(key) == key
            }
            self._witness.forget()
            shown = [group.shown for group in self._witness.groups] if shown is None else shown
        if capture.unread is not None:
            self._reported = capture.unread
        bindings = intake.signature.bindings if intake.signature else ()
        # A signature's author has said where the model is.
        if not bindings:
            self._witness.update(shown, admitted.values, state)
            if admitted.new_shapes or admitted.removed:
                self._find_data(intake, state)
        if intake.cuts is not self._cuts:
            self._cuts = cuts = intake.cuts
            self._cut_short = [Unread(cut.path, _CUT_BECAUSE[cut.reason]) for cut in cuts if cut.reason in _CUT_BECAUSE]
            self._unreadable = sum(cut.reason == "unreadable" for cut in cuts)
        share, unread = self._resolved(capture, intake) if bindings else self._covered()
        total = len(intake.labelled)
        share *= total and total / (total + self._unreadable)
        # Rounded down, so that no gate opens by rounding.
        self.figure = int(share * 1000 + 1e-6) / 1000
        known = [*unread, *self._reported, *self._cut_short[:MAX_UNREAD]][:MAX_UNREAD]
        if known != self._known:
            self._known = known
            self.unread = tuple(Unread(self._redact(each.what), self._redact(each.why)) for each in known)

    def _find_data(self, intake: Intake, state: Callable[[], Entries]) -> None:
        if self._listed in intake.labelled:
            return
        self._datum = self._listed = None
        for key, value in state():
            shape = intake.labelled[key].shape
            if not _SETTING.search(shape):
                self._datum = key
                if "]" in shape or value in ([], {}):
                    self._listed = key
                    return

    def _resolved(self, capture: Capture, intake: Intake) -> tuple[float, list[Unread]]:
        required = [each.key for each in intake.signature.bindings if each.required] if intake.signature else []
        lost = [key for key in required if key in capture.unresolved]
        unread = [Unread(key, "The signature's source for it leads nowhere.") for key in lost]
        return 1 - len(lost) / max(len(required), 1), unread

    def _covered(self) -> tuple[float, list[Unread]]:
        inputs = self._witness, self._witness.version, self._datum is None, self._listed is None
        if inputs != self._last[0]:
            self._last = inputs, self._coverage()
        return self._last[1]

    def _coverage(self) -> tuple[float, list[Unread]]:
        loose = [group for group in self._witness.groups if group.shown.is_loose]
        groups = [group for group in self._witness.groups if group.rows and not group.shown.is_loose]
        found = [group for group in groups if _is_found(group)]
        held = sum(len(group.held) for group in found)
        explained = sum(map(_length, found))
        counted = [(group, _missing(group, explained, self._listed is not None)) for group in groups]
        if missing := [(group, count) for group, count in counted if count]:
            # A menu that the state holds does not make up for a table that it lacks.
            held -= sum(len(group.held) for group in found if group.shown.is_labels)
            return held / (held + sum(count for _, count in missing)), [_unread(*each) for each in missing]
        if held:
            return 1.0, []
        if self._datum is None:
            return DOUBTFUL, [Unread("The app's data", "Nothing was found but settings or machinery.")]
        is_full = sum(len(group.rows) for group in loose) >= FULL_PAGE
        if is_full and self._listed is None and not any(group.held for group in loose):
            return DOUBTFUL, [Unread("The text on the screen", "No value in the state holds any of it.")]
        return 1.0, []


def _is_found(group: Group) -> bool:
    """One row of two may be held by chance, unless the other has just joined it."""
    return 2 * len(group.held) + (len(group.held) > 1 or bool(group.added)) > len(group.rows)


def _length(group: Group) -> int:
    return sum(len(cell) for row in group.rows for cell in row)


def _missing(group: Group, explained: int, has_list: bool) -> int:
    """How many of its rows are data that the state lacks. `explained` is the length of the text that it does hold."""
    rows, missing = group.rows, group.missing
    if group.shown.is_labels:
        return 0
    if _is_found(group):
        # A heading or a total is laid out otherwise than the records are, and bare numbers may be worked out.
        widths = {len(row) for row in group.held}
        alike = [row for row in missing if len(row) in widths and any(map(str.isalpha, "".join(row)))]
        return len(alike) if len(alike) > max(1, len(rows) / 5) else len(group.added.intersection(alike))
    if group.shown.is_table or group.added:
        return len(missing)
    # Any other list may be help or labels, so the more the state explains, the more it must look like records.
    narrowest, widest = min(map(len, rows)), max(map(len, rows))
    is_wide = narrowest >= 2 and widest <= 2 * narrowest
    if explained:
        is_data = is_wide and len(rows) >= 5 and _length(group) > 3 * explained
    else:
        is_data = len(rows) >= (2 if not has_list else 3 if is_wide else 8)
    return len(missing) if is_data else 0


def _unread(group: Group, count: int) -> Unread:
    kind = "table" if group.shown.is_table else "list"
    name = f"The {kind} `{group.shown.label}`" if group.shown.label else f"A {kind}"
    return Unread(f"{name} on the screen", f"The state lacks {count} of its rows. Read them under `screen`.")


def ranked(actions: list[ActionSchema]) -> list[ActionSchema]:
    """Discovered actions with their confidence, likeliest first. An agent's own figure is not taken."""
    scored = (structs.replace(action, confidence=ACTION_CONFIDENCE[action.origin]) for action in actions)
    return sorted(scored, key=lambda action: (-action.confidence, action.name.count(".")))
