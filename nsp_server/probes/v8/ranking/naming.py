"""Gives each chosen candidate its key. A key comes from the data, never from the order in which it was found."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple, TypeAlias

from nsp_server.model import keys
from nsp_server.probes.v8.ranking import names
from nsp_server.probes.v8.ranking.report import Candidate, Report

MAX_CLAIMS = 1000

Path: TypeAlias = tuple[str, ...]

# Names that any data could get.
_GENERIC = frozenset(("items", "state", "store", "input", "shown", "model", "machine", "collection", "data", "value"))
_KEPT_AS_IT_IS = ("global", "provider", "variable", "export", "field", "storage", "store")
_ID_OR_NAME = re.compile(
    r"(?!(?:child|class|first|last|full|parent|user|display)(?:_|[A-Z]))(\w+?)_?(?:_id|Id|_name|Name)"
)


class Claim(NamedTuple):
    """Which data a key that NSP made up has stood for."""

    wish: Path
    shape: str
    mark: str


Claims: TypeAlias = dict[str, dict[Path, Claim]]
"""By the app's build. They outlive a page and an attach."""


def shape_of(each: Candidate) -> str:
    """Its first field that says something. Later ones come and go."""
    return next((name for name in each.fields if names.is_telling(name) and name not in ("key", "type")), "")


def wish_of(each: Candidate, report: Report) -> Path:
    *owner, name = each.path
    if not (name and (each.source in _KEPT_AS_IT_IS or each.depth or names.is_telling(name))):
        name = _name_by_content(each, report)
    elif each.source in ("closure", "local", "instance") and not owner and not name.isupper():
        name = name if name[0].islower() else names.camel(name)
    first, *rest = (*owner, name)
    return (keys.root(first), *rest)


def _name_by_content(each: Candidate, report: Report) -> str:
    """Its class, or that of its records; else the name of the list that shows it, or the noun in its records' ids."""
    if each.is_store:
        return each.type or "store"
    if names.is_telling(each.type):
        return names.plural(names.camel(each.type)) if each.is_table else names.camel(each.type)
    if not (each.is_table or each.kind == "list"):
        first = shape_of(each)
        return f"{names.camel(first)}State" if first and len(each.path) > 1 and report.components > 30 else "state"
    labels = Counter(report.texts[index].label for index in each.shown if 0 <= index < len(report.texts))
    if each.source in ("closure", "heap") and (label := max(labels, key=labels.__getitem__, default="")):
        return label
    nouns = [found[1] for name in each.fields if "id" not in each.fields and (found := _ID_OR_NAME.fullmatch(name))]
    return next((names.plural(names.camel(noun)) for noun in nouns if names.is_telling(noun)), "items")


def _overlap(one: Path, other: Path) -> bool:
    return one[: len(other)] == other or other[: len(one)] == one


class Namer:
    def __init__(self, claims: Claims) -> None:
        self._all_claims = claims
        self._claims: dict[Path, Claim] = {}
        # A candidate keeps its key for as long as it is chosen.
        self.paths: dict[int, Path] = {}

    def assign(self, chosen: Sequence[Candidate], report: Report) -> None:
        if report.build not in self._all_claims and len(self._all_claims) > 20:
            self._all_claims.clear()
        self._claims = self._all_claims.setdefault(report.build, {})
        self.paths = {each.id: self.paths[each.id] for each in chosen if each.id in self.paths}
        wishes = {each.id: wish_of(each, report) for each in chosen}
        for each in chosen:
            # What the search found behind a global that is read whole cannot go under that global's key.
            wish = wishes[each.id]
            if each.distance and any(wish[:end] in wishes.values() for end in range(1, len(wish))):
                wishes[each.id] = (keys.root(wish[-1]),)
        rivals = Counter(wishes.values())
        newcomers = [each for each in chosen if each.id not in self.paths]
        order = sorted(newcomers, key=lambda each: (each.source != "global", len(each.path), shape_of(each), each.mark))
        for each in order:
            claim = Claim(wishes[each.id], shape_of(each), each.mark)
            is_own_name = each.source in _KEPT_AS_IT_IS and each.source != "store" and claim.wish[-1] == each.name
            is_made_up = claim.wish[-1] in _GENERIC and not is_own_name
            is_contested = rivals[claim.wish] > 1 and each.source != "global"
            path = self._claimed(claim) or next(
                option
                for option in self._options(claim, each.depth, is_made_up and is_contested)
                if self._is_free(option, each)
            )
            self.paths[each.id] = path
            if (is_made_up or is_contested or path != claim.wish) and len(self._claims) < MAX_CLAIMS:
                self._claims.setdefault(path, claim)
        # An empty list has no shape until it gets a record.
        for each in chosen:
            if (held := self._claims.get(self.paths[each.id])) and not held.shape and each.is_table:
                self._claims[self.paths[each.id]] = held._replace(shape=shape_of(each))

    def _claimed(self, claim: Claim) -> Path | None:
        """A search may reach the same data by another way, so the mark counts only among data of one shape."""
        alike = {
            path: other
            for path, other in self._claims.items()
            if other.wish == claim.wish and (other.shape == claim.shape or not (other.shape and claim.shape))
        }
        exact = [path for path, other in alike.items() if other.mark == claim.mark]
        sole = [path for path, other in alike.items() if len(alike) == 1 and other.shape == claim.shape != ""]
        return next((path for path in exact or sole if not self._clash(path)), None)

    def _clash(self, path: Path) -> Path | None:
        return next((other for other in self.paths.values() if _overlap(path, other)), None)

    def _is_free(self, path: Path, each: Candidate) -> bool:
        return not self._clash(path) and (path not in self._claims or each.source == "global")

    def _options(self, claim: Claim, depth: int, is_contested: bool) -> Iterator[Path]:
        """Where several could be `items`, each is named after its first field, as in `guestItems`."""
        wish = claim.wish
        # The name to vary is the one that another key ends with, or else the last of the offer's own.
        at = max(min(len(self._clash(wish) or wish), len(wish) - depth) - 1, 0)
        stem = wish[at]
        if not (is_contested and claim.shape):
            yield wish
        if claim.shape and stem in _GENERIC and at == len(wish) - 1:
            stem = names.camel(claim.shape) + stem.capitalize()
            yield (*wish[:at], stem)
        for number in count(2):
            yield (*wish[:at], f"{stem}{number}", *wish[at + 1 :])
