"""Judges one candidate by itself. The first rule that fits decides, and its words are the reason that users see."""

from dataclasses import dataclass
from enum import Enum, auto

from nsp_server.probes.v8.ranking import names
from nsp_server.probes.v8.ranking.parsing import Binding
from nsp_server.probes.v8.ranking.report import Candidate, Report

SMALL = 150
# Past this many values, a theme or a table of translations is noise.
MAX_DRESSING = 30
# In an app with no more components than this, none is likely to be a library's.
SMALL_APP = 30
MANY_FUNCTIONS = 20

# The app's authors put these at the top of their program, and named them.
TOP_LEVEL = ("global", "provider", "variable", "export", "instance")


class Standing(Enum):
    # It is the app's data, whether or not the screen shows it.
    MODEL = auto()
    # It is taken if the screen shows it, or else while there is room.
    SPARE = auto()
    IF_SHOWN = auto()
    MACHINERY = auto()


@dataclass(frozen=True)
class Subject:
    candidate: Candidate
    # The offer that it is a part of, or itself.
    root: Candidate
    report: Report
    binding: Binding | None = None

    @property
    def is_small(self) -> bool:
        return self.candidate.is_whole and max(self.candidate.values, self.candidate.functions) <= SMALL

    @property
    def is_data(self) -> bool:
        return not self.candidate.is_wired or self.candidate.is_store

    @property
    def has_records(self) -> bool:
        """Records with functions in them are mostly routes, menus or commands."""
        each = self.candidate
        most = 0 if each.is_table else each.values / 10
        return bool(each.tables) and each.functions <= most and not each.is_trimmed

    @property
    def is_minified(self) -> bool:
        each = self.candidate
        is_plain_table = each.is_table and not each.functions and each.tables == 1
        return not is_plain_table and each.made_up > max(each.values / 4, each.values > 2)

    @property
    def is_library(self) -> bool:
        root = self.root
        if root.source != "global" or root.is_store:
            return root.is_in_library or (root.source == "closure" and names.is_tooling(root.name))
        is_large = (
            root.is_wired or root.functions >= MANY_FUNCTIONS or (root.functions > root.values and not root.tables)
        )
        is_namespace = root.kind == "map" and (
            (is_large and root.has_version)
            or (root.constructors >= 3 and not root.is_table and (is_large or root.constructors >= 6))
        )
        return is_namespace or names.is_tooling(root.name)


def judge(subject: Subject) -> tuple[Standing, str]:
    each = subject.candidate
    if subject.binding == "import" and each.source in ("variable", "closure") and not each.is_store:
        return Standing.MACHINERY, "its module imports it from another"
    if each.is_store or each.source == "store":
        if each.source == "closure" and not (each.tables or each.shown):
            return Standing.SPARE, "it is a store, though it holds no records"
        return Standing.MODEL, "it is a store"
    if subject.is_library:
        if subject.is_data and (each.depth or each.source == "closure"):
            return Standing.IF_SHOWN, "it lies in a library or a namespace of classes"
        return Standing.MACHINERY, "it is a library, a namespace of classes or a tool's global"
    if each.source in TOP_LEVEL and not each.depth:
        return _top_level(subject)
    if not subject.is_data:
        return Standing.MACHINERY, "it leads into functions, elements or many classes"
    if subject.is_minified and each.source != "storage":
        return Standing.MACHINERY, "its fields have a minifier's names"
    if any(map(names.is_dressing, (*each.path, *each.way))) and each.values > MAX_DRESSING:
        return Standing.MACHINERY, "its name says that it holds looks or wording"
    if any(map(names.is_plumbing, (*each.path[1:], *each.way))) and each.kind != "scalar":
        return Standing.IF_SHOWN, "its name says that it holds copies or wiring"
    return _part(subject) if each.depth else _inner(subject)


def _top_level(subject: Subject) -> tuple[Standing, str]:
    each = subject.candidate
    where = {"global": "a global", "provider": "a service", "instance": "an instance of a class"}.get(each.source)
    where = f"{where or 'a variable'} of the app's own"
    is_plain_data = not each.functions and not each.classes
    if each.source in ("variable", "export"):
        if names.is_constant(each.name) or each.name.startswith("__"):
            return Standing.MACHINERY, "its name says that it is a constant"
        if each.is_foreign and each.tables and subject.is_data and names.says_model(each.name):
            return Standing.MODEL, "it is a library's database or store, and holds records"
        if each.is_foreign or (each.has_version and each.kind == "map" and each.values > MAX_DRESSING):
            return Standing.MACHINERY, "it is a library's object or a package's manifest"
        if each.kind == "map" and each.functions > each.values and not each.tables:
            return Standing.MACHINERY, "it holds more functions than data"
    if each.source == "instance" and not each.tables:
        return Standing.SPARE if subject.is_data else Standing.MACHINERY, f"it is {where}, with no records"
    # A small object is read whole whatever is in it, and a list cannot be split.
    is_listed = any(
        subject.report.texts[index].kind == "row" for index in each.shown if index < len(subject.report.texts)
    )
    if not (subject.is_small or is_listed) and (names.is_setting(each.name) or names.is_dressing(each.name)):
        return Standing.MACHINERY, "it is large, and its name says that it holds settings, looks or wording"
    is_busy = each.functions >= MANY_FUNCTIONS and each.kind == "map" and not (each.shown or each.is_table)
    if is_busy and not subject.is_small:
        return Standing.MACHINERY, f"it is {where}, but is large, full of functions and not on the screen"
    if subject.is_data or (each.source == "global" and (each.kind == "list" or subject.is_small)):
        if subject.is_minified and each.source != "global" and not is_plain_data:
            return Standing.MACHINERY, "its fields have a minifier's names"
        return Standing.MODEL, f"it is {where}"
    return Standing.MACHINERY, f"it is {where}, but leads into functions, elements or many classes"


def _part(subject: Subject) -> tuple[Standing, str]:
    each, root, is_blind = subject.candidate, subject.root, subject.report.is_blind
    is_own = not (root.is_foreign or names.is_setting(root.name) or names.is_constant(each.name))
    is_top_level, is_direct = is_own and root.source in TOP_LEVEL, each.depth == 1
    if root.source == "provider" and (each.tables or (is_direct and not each.name.startswith("_"))):
        return Standing.MODEL, "it is data that a service keeps"
    if is_top_level and is_direct and names.says_model(each.name) and (each.tables or subject.is_small):
        return Standing.MODEL, "its name says that it is the model"
    if root.is_foreign and names.says_model(root.name) and subject.has_records:
        return Standing.MODEL, "it holds the records of a library's database or store"
    # With a screen to go by, records that lie deeper must be on it.
    is_plain_to_see = (is_direct and each.is_table) or (is_blind and (is_direct or subject.is_small))
    if subject.has_records and is_plain_to_see and (is_top_level or (is_blind and root.source == "field")):
        return Standing.MODEL, "it holds records, inside an object that is mostly machinery"
    if is_direct and subject.is_small and not (root.is_foreign or names.is_constant(each.name)):
        return Standing.SPARE, "it is a small part of an object that is mostly machinery"
    return Standing.IF_SHOWN, "it lies inside machinery"


def _inner(subject: Subject) -> tuple[Standing, str]:
    """What a component holds, or the search came to."""
    each, report = subject.candidate, subject.report
    is_small_app = report.components <= SMALL_APP
    is_tuple = each.kind == "list" and not each.is_table and (each.functions or each.classes)
    if each.source == "field" or (each.source == "cell" and (each.name or (is_small_app and not is_tuple))):
        if subject.has_records and (is_small_app or each.source == "field"):
            return Standing.MODEL, "it is a component's state, and holds records"
        return Standing.SPARE, "it is a component's state"
    if each.source == "context" and (is_small_app or (each.is_observable and each.tables)):
        return Standing.SPARE, "it is handed to the components from outside"
    if each.source == "local" and names.is_telling(each.name) and not names.is_constant(each.name):
        return Standing.SPARE, "it is a named variable beside the app's data or listeners"
    if each.source == "closure" and each.is_observable and each.values and not report.components:
        return Standing.SPARE, "the app has declared it observable"
    if each.source == "closure" and each.is_near_app and subject.has_records and not names.is_constant(each.variable):
        return Standing.MODEL, "it holds records that a library keeps for the app"
    if each.source == "heap" and (names.is_telling(each.name) or (each.name and each.tables)):
        return Standing.MODEL, "a heap snapshot found it in the app's own code"
    return Standing.IF_SHOWN, "nothing says that it is the app's data"
