"""Weighs the candidates against each other and against the screen, for one copy of each piece of the app's data."""

from collections.abc import Iterator, Mapping, Set
from math import sqrt

from nsp_server.probes.v8.ranking import names
from nsp_server.probes.v8.ranking.parsing import Binding
from nsp_server.probes.v8.ranking.report import Candidate, Report, Source
from nsp_server.probes.v8.ranking.rules import SMALL, SMALL_APP, TOP_LEVEL, Standing, Subject, judge

# The values that may be taken with no sign of being the model, for components and for all else.
SPARE_VALUES = 100
MAX_BY_SCREEN = 16
MAX_BY_SHAPE = 3
# An owner may bring in this many values beside twice those of its data. A record alone may have as many.
MAX_BESIDE = 30
# A collection with more values than this for each label that it explains is a table of constants.
VALUES_PER_LABEL = 40
SCREENFUL = 8

# How likely each kind of place is to own its data, and not to hold a copy. Of two that hold the same, the first wins.
OWNERSHIP: dict[Source, float] = {
    **dict.fromkeys(("global", "provider", "store", "variable", "export", "instance", "field", "cell"), 1.0),
    **dict.fromkeys(("context",), 0.8),
    **dict.fromkeys(("local", "derived", "prop"), 0.6),
    **dict.fromkeys(("closure",), 0.5),
    **dict.fromkeys(("storage", "heap"), 0.2),
}
TEXT_WORTH = {"row": 1.0, "text": 0.6, "label": 0.2}


def _is_collection(each: Candidate) -> bool:
    return bool(each.tables) or each.kind == "list"


def _is_plumbing(each: Candidate) -> bool:
    return any(map(names.is_plumbing, (*each.path, *each.way)))


def _is_outdone(each: Candidate, others: list[Candidate]) -> bool:
    """What a widget was first given stays behind when rows are added, and shows only some of what they do."""
    mine = set(each.shown)
    return each.source not in ("field", "cell") and any(
        other.is_table
        and other.source != "storage"
        and len(other.shown) > len(mine)
        and mine.issubset(other.shown)
        and other.size > each.size
        and other.size <= 2 * len(other.shown)
        for other in others
    )


class Choice:
    """`taken` and `left` give the reason for each candidate, by its id."""

    def __init__(self, report: Report, earlier: Set[int], modules: Mapping[str, Mapping[str, Binding]]) -> None:
        self.report = report
        self.by_id = {each.id: each for each in report.candidates}
        self.subjects = {
            each.id: Subject(each, self._root(each), report, modules.get(each.module, {}).get(each.variable))
            for each in report.candidates
        }
        verdicts = {number: judge(subject) for number, subject in self.subjects.items()}
        self._standing = {number: standing for number, (standing, _) in verdicts.items()}
        self.left = {number: why for number, (_, why) in verdicts.items()}
        self.taken: dict[int, str] = {}
        self._earlier = earlier
        self._explained: set[int] = set()
        self._take_models()
        self._take_by_screen()
        self._keep_earlier()
        self._take_by_shape()
        self._take_spare()

    def above(self, each: Candidate) -> Iterator[Candidate]:
        # The agent is untrusted, and its parents may go round in a circle.
        for _ in range(12):
            if each.parent not in self.by_id:
                return
            yield (each := self.by_id[each.parent])

    def shows_data(self, each: Candidate) -> bool:
        return any(self._kind(index) != "label" for index in each.shown)

    def _root(self, each: Candidate) -> Candidate:
        return next((other for other in self.above(each) if not other.depth), each) if each.depth else each

    def _open(self, *standings: Standing) -> list[Candidate]:
        return [
            each for each in self.by_id.values() if self._standing[each.id] in standings and each.id not in self.taken
        ]

    def _take(self, each: Candidate, why: str | None = None) -> None:
        self.taken[each.id] = why or self.left[each.id]
        self._explained.update(each.shown)

    def _is_repeat(self, each: Candidate) -> bool:
        """A global keeps its name whatever else holds it, and so does a field that points at one record."""
        if any(other.id in self.taken for other in self.above(each)):
            return True
        is_pointer = each.source in ("field", "cell") and each.name and not each.tables and each.kind != "list"
        if (each.source == "global" and not each.depth) or is_pointer:
            return False
        # A store's enhancers wrap it in other stores, which give the same state.
        stores = self.taken if each.is_store and each.source == "closure" and each.fields else ()
        twins = [
            number for number in stores if self.by_id[number].is_store and self.by_id[number].fields == each.fields
        ]
        if holder := next((number for number in (*each.within, *twins) if number in self.taken), None):
            self.left[each.id] = "what it holds is in the state under another key"
        return holder is not None

    def _take_models(self) -> None:
        def order(each: Candidate) -> tuple[object, ...]:
            is_own_name = each.source in ("global", "provider") and not each.depth
            # Stores stay in the order of the tree, where the one that is provided comes before its views.
            if each.source == "store":
                return (1,)
            kind = 0 if is_own_name else 2 if each.is_store else 4 if each.source == "closure" else 3
            return kind, -each.values, each.functions, each.depth, each.source != "export", each.path

        for each in sorted(self._open(Standing.MODEL), key=order):
            if not self._is_repeat(each):
                self._take(each)

    def _worth(self, each: Candidate) -> float:
        texts = sum(TEXT_WORTH[self._kind(index)] for index in each.shown)
        shape = 3 if each.is_table else 2 if each.tables else 1.5 if each.kind == "list" else 1
        noise = 1 + (each.values / 2000 if each.is_table else each.values / 300) + each.functions / 20 + each.is_trimmed
        ownership = 1 if len(each.path) > 2 and each.source == "closure" else OWNERSHIP[each.source]
        ownership *= 1.7 if names.says_model(each.name) or names.says_rows(each.name) else 1
        steadiness = 1.5 if each.id in self._earlier else 1
        return (
            sqrt(texts)
            * shape
            * ownership
            * steadiness
            / noise
            / (1 + each.distance / 20)
            / (1 + 3 * _is_plumbing(each))
        )

    def _kind(self, index: int) -> str:
        return self.report.texts[index].kind if 0 <= index < len(self.report.texts) else "label"

    def _take_by_screen(self) -> None:
        """Each must show some text that no better one does."""
        shown = [each for each in self._open(Standing.SPARE, Standing.IF_SHOWN) if each.shown]
        room = MAX_BY_SCREEN
        # Of equals, the outermost component wins, and is first in the report. The order of a search must not count.
        shown.sort(key=lambda each: (each.path, each.mark) if each.distance else ((), ""))
        for each in sorted(shown, key=lambda each: (not _is_collection(each), -self._worth(each))):
            fresh = [self._kind(index) for index in each.shown if index not in self._explained]
            if room and self._is_convincing(each, fresh) and not _is_outdone(each, shown) and not self._is_repeat(each):
                room -= 1
                owner = self._owner(each)
                self._take(owner, f"it holds {len(owner.shown)} of the texts on the screen")

    def _has_records(self) -> bool:
        taken = map(self.by_id.__getitem__, self.taken)
        return any(_is_collection(each) and (each.shown or self.report.is_blind) for each in taken)

    def _is_convincing(self, each: Candidate, fresh: list[str]) -> bool:
        has_model = self._has_records()
        rows, texts = fresh.count("row"), len(fresh) - fresh.count("label")
        if not _is_collection(each):
            # Large maps of strings are translations, and a lone record that is passed around is some list's row.
            is_state = each.source in ("field", "cell") or not (
                has_model or each.is_wired or each.functions > each.values
            )
            return bool(texts) and is_state and each.values <= MAX_BESIDE and each.kind != "scalar"
        # What mostly repeats the model, with a date or a sum worked out, is a view of it.
        if each.source not in ("field", "cell") and 2 * len(fresh) < len(each.shown):
            return False
        # Beside a model, one or two texts in something that is no plain table are chance.
        if (
            has_model
            and each.distance
            and len(fresh) < 3
            and (each.functions or each.is_trimmed or not each.is_table or _is_plumbing(each))
        ):
            return False
        # A long list may draw only a screenful of its rows.
        is_window = each.is_table and (rows >= SCREENFUL or not has_model or each.size <= 10 * rows)
        if rows and (is_window or each.values <= VALUES_PER_LABEL * rows * (1 if has_model else 10)):
            return True
        # Records that hold functions are the app's menus and tables of commands.
        is_menu = each.functions or each.is_trimmed or (not texts and (len(fresh) < 2 or not each.is_table))
        is_sparse = each.values > VALUES_PER_LABEL * len(fresh) or (each.values > SMALL and not each.is_table)
        return bool(fresh) and not (has_model and (is_menu or is_sparse)) and bool(texts or not is_sparse)

    def _owner(self, each: Candidate) -> Candidate:
        """The outermost object around the data that is still data, and not much more than it."""
        most = MAX_BESIDE + 2 * each.values
        for other in [] if each.is_trimmed else self.above(each):
            is_slots = other.kind == "list" and not other.is_table
            is_larger = other.values > most
            has_taken_part = any(self.by_id[number].parent == other.id for number in self.taken)
            if self._standing[other.id] == Standing.MACHINERY or is_slots or is_larger or has_taken_part:
                break
            each = other
            if other.kind == "instance":
                break
        return each

    def _keep_earlier(self) -> None:
        """A key does not go just because its data has scrolled away. It does when other data has taken its place."""
        newcomers = [self.by_id[number] for number in self.taken.keys() - self._earlier]
        for each in self._open(Standing.SPARE, Standing.IF_SHOWN):
            if each.id not in self._earlier or self._is_repeat(each):
                continue
            is_replaced = each.source not in ("field", "cell") and self._explained.issuperset(each.shown)
            if is_replaced and each.fields and any(other.fields == each.fields for other in newcomers):
                self.left[each.id] = "data of the same shape has taken its place on the screen"
            elif each.tables or self._standing[each.id] == Standing.IF_SHOWN or self.subjects[each.id].is_small:
                self._take(each, None if self._standing[each.id] == Standing.SPARE else "the screen has shown it")

    def _take_by_shape(self) -> None:
        """With nothing on the screen to go by, and no records found: the largest tables, or what storage holds."""
        if any(self.by_id[number].tables or self.by_id[number].shown for number in self.taken):
            return
        open_ = [
            each for each in self._open(Standing.SPARE, Standing.IF_SHOWN) if not self.subjects[each.id].is_library
        ]
        is_stored = [each for each in open_ if each.source == "storage" and each.kind != "scalar" and not self.taken]
        tables = [each for each in open_ if each.is_table and not (each.functions or each.is_trimmed)]
        # In Node, what the app's own code leads to has been judged already, and the rest is its libraries'.
        tables = tables if self.report.is_blind and not any(each.module for each in self.by_id.values()) else []
        for each in sorted([*tables, *is_stored], key=lambda each: (-each.values, each.path))[:MAX_BY_SHAPE]:
            if not self._is_repeat(each):
                self._take(self._owner(each), "it is among the largest collections, and the screen gives no clue")

    def _take_spare(self) -> None:
        taken = [self.by_id[number] for number in self.taken]
        sure = [each for each in taken if each.shown or each.tables]
        groups, parents = {each.group for each in sure} - {None}, {each.parent for each in sure}
        room = {True: SPARE_VALUES, False: SPARE_VALUES}
        for each in taken:
            if self._standing[each.id] == Standing.SPARE and not each.shown:
                room[each.source in TOP_LEVEL] -= min(each.values, MAX_BESIDE)

        def is_near(each: Candidate) -> bool:
            return each.parent in parents if each.depth else each.group in groups

        def is_eligible(each: Candidate) -> bool:
            if is_near(each) or each.is_store or each.source in TOP_LEVEL:
                return True
            if each.source == "local":
                return not (sure or self.report.components or self.report.is_server_rendered)
            if each.depth:
                return each.kind == "list" and not each.size
            return self.report.components <= SMALL_APP or (each.source == "field" and each.path[0] != "app")

        spare = filter(is_eligible, self._open(Standing.SPARE))
        for each in sorted(spare, key=lambda each: (not is_near(each), each.depth, each.values, each.path, each.mark)):
            cost = max(each.values, 1)
            if each.is_whole and cost <= room[each.source in TOP_LEVEL] and not self._is_repeat(each):
                room[each.source in TOP_LEVEL] -= cost
                self._take(each)
