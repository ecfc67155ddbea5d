"""Answers an agent's report with a plan: what to read under which key, and whose functions to offer."""

from dataclasses import dataclass, field

from msgspec import Struct

from nsp_server.model import keys
from nsp_server.model.actions import Origin
from nsp_server.probes.v8.ranking import names, parsing
from nsp_server.probes.v8.ranking.choice import Choice
from nsp_server.probes.v8.ranking.naming import Claims, Namer, Path, wish_of
from nsp_server.probes.v8.ranking.report import Candidate, Report
from nsp_server.probes.v8.ranking.rules import MANY_FUNCTIONS, SMALL_APP, TOP_LEVEL

MAX_MACHINERY = 80
# Steps from a listener to a variable of its closure.
NEAR = 2
MAX_CALLED = 2000
_SEEN_AT_ONCE = ("global", "storage")


class Pick(Struct, frozen=True, omit_defaults=True):
    id: int
    key: str
    # It is listed as a cut, and read only by prefix.
    is_machinery: bool = False
    # Leave out its instances' private wiring and minified fields.
    lean: bool = False
    # The origin of its methods as actions, or None if they are not offered.
    acts: Origin | None = None
    # How the module variable above it is declared, if it lies under one.
    binding: parsing.Binding | None = None


class Plan(Struct, frozen=True):
    picks: list[Pick]
    # The names of the functions that the app's controls call.
    called: list[str]
    is_small_app: bool


@dataclass(frozen=True)
class Planning:
    """What is known of an app before any of its agents reports."""

    claims: Claims = field(default_factory=dict)
    # The app was installed as a package, so code under node_modules may be its own.
    with_packages: bool = False
    # What its keys begin with. Only a worker's have one.
    root: Path = ()


class Planner:
    """One for each agent."""

    def __init__(self, planning: Planning) -> None:
        self._root = planning.root
        self._reasons: dict[str, str] = {}
        self._sent: dict[str, str] = {}
        self._looked_for: list[str] = []
        # Whether there is a sign of the model, and whether the page is such that none is to be expected.
        self.has_model = self.had_model = False
        self.is_server_rendered = False
        # Only the search finds the data that is on this page.
        self.needs_search = False
        self._namer = Namer(planning.claims)
        self._modules: dict[str, dict[str, parsing.Binding]] = {}
        self._called: set[str] = set()

    def plan(self, report: Report) -> Plan:
        self._modules |= {file: parsing.bindings(source) for file, source in report.modules.items()}
        if len(self._called) < MAX_CALLED:
            self._called.update(name for source in report.handlers for name in parsing.called(source))
        choice = Choice(report, self._namer.paths.keys(), self._modules)
        taken = [choice.by_id[number] for number in choice.taken]
        self._namer.assign(taken, report)
        picks = [self._pick(choice, each, self._namer.paths[each.id]) for each in taken]
        picks += [self._pick(choice, each, path) for path, each in self._machinery(choice).items()]
        picks = [pick for pick in picks if keys.is_valid(pick.key)]
        self._reasons = {
            pick.key: f"Left out: {choice.left[pick.id]}." if pick.is_machinery else f"Taken: {choice.taken[pick.id]}."
            for pick in picks
        }
        self._looked_for = [pick.key for pick in picks if choice.by_id[pick.id].source not in _SEEN_AT_ONCE]
        self.has_model = any(each.values or not each.functions for each in taken)
        self.needs_search |= any(
            each.source in ("closure", "local", "heap") and choice.shows_data(each) for each in taken
        )
        self.had_model |= self.has_model
        self.is_server_rendered = report.is_server_rendered
        # The walker reads a shared object in full under the first key that reaches it, so owners come first.
        rank = {
            each.id: (each.id not in choice.taken, not each.tables, each.source not in TOP_LEVEL, not each.is_store)
            for each in choice.by_id.values()
        }
        return Plan(
            sorted(picks, key=lambda pick: (rank[pick.id], pick.key)),
            sorted(self._called),
            report.components <= SMALL_APP,
        )

    def late_roots(self) -> list[str]:
        """Since the reasons were last taken."""
        return [] if self._reasons is self._sent else [key for key in self._looked_for if key not in self._sent]

    def take_reasons(self, is_full: bool) -> dict[str, str] | None:
        """None while the keys are as they were."""
        if not is_full and (self._reasons is self._sent or self._reasons.keys() == self._sent.keys()):
            return None
        self._sent = self._reasons
        return self._sent

    def _pick(self, choice: Choice, each: Candidate, path: Path) -> Pick:
        subject = choice.subjects[each.id]
        is_taken = each.id in choice.taken
        owns_data = is_taken or any(
            other[: len(path)] == path and (choice.by_id[number].tables or choice.by_id[number].shown)
            for number, other in self._namer.paths.items()
        )
        is_own = not (subject.is_library or each.is_foreign or subject.binding == "import")
        acts: Origin | None = None
        if owns_data or (is_own and each.source in (*TOP_LEVEL, "local")):
            is_aside = each.source == "instance" or each.functions >= MANY_FUNCTIONS or not (is_taken or each.is_wired)
            acts = "machinery" if is_aside and not (owns_data and each.values) else "model"
        if each.source == "provider" and not each.depth and choice.report.is_blind and not choice.report.components:
            acts = "service"
        return Pick(
            each.id,
            keys.join([*self._root, *path]),
            is_machinery=not is_taken,
            lean=is_taken
            and not (each.source == "global" and not each.depth and not each.is_wired and not each.is_trimmed),
            acts=acts,
            binding=subject.binding if subject.binding != "import" else None,
        )

    def _machinery(self, choice: Choice) -> dict[Path, Candidate]:
        """What was left out and has a name, those first that have a part in the state."""
        kept = list(self._namer.paths.values())
        listed: dict[Path, Candidate] = {}
        for each in choice.by_id.values():
            subject = choice.subjects[each.id]
            is_named = each.source in (*TOP_LEVEL, "field") or (each.source == "context" and each.is_wired)
            # An unminified app's controller is a variable beside its listeners.
            is_named |= (
                each.source == "local"
                and each.kind == "instance"
                and each.distance <= NEAR
                and names.is_telling(each.name)
            )
            if each.id in choice.taken or each.depth or not is_named or subject.binding == "import":
                continue
            if names.is_tooling(each.name) or each.kind in ("scalar", "unreadable"):
                continue
            path = wish_of(each, choice.report)
            if not any(path[: len(other)] == other for other in kept):
                listed.setdefault(path, each)

        def order(path: Path) -> tuple[bool, bool, Path]:
            has_part = any(other[: len(path)] == path for other in kept)
            return not has_part, listed[path].source not in TOP_LEVEL, path

        return {path: listed[path] for path in sorted(listed, key=order)[:MAX_MACHINERY]}
