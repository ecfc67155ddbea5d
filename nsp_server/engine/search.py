"""Finds words among an app's keys, values, controls and actions."""

import asyncio
import heapq
import re
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import suppress

from nsp_server.engine.subject import Subject
from nsp_server.model import keys
from nsp_server.model.actions import ActionSchema
from nsp_server.model.capture import Cut
from nsp_server.model.errors import NspError
from nsp_server.model.requests import SearchRequest
from nsp_server.model.results import Found, Hit
from nsp_server.model.values import Value
from nsp_server.screen.matching import fit
from nsp_server.signatures.templates import as_text

MAX_FETCHES = 64
FETCHING_S = 2.0
EXCERPT_LENGTH = 200
# What a hit loses by lying in machinery, where a whole match is worth 3.
MACHINERY_PENALTY = 2.5

_INDEX = re.compile(r"\[[0-9]+\]")
_WORD_STARTS = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|[_.\[\]\"-]+")

_Scored = tuple[float, Hit]


async def search(request: SearchRequest, subject: Subject) -> Found:
    tracker, prefix = subject.tracker, request.prefix
    query = _Query(request.query)
    scored: list[_Scored] = []
    unsearched: list[str] = []
    if tracker.screen.exists and (not prefix or tracker.source_of(prefix) is tracker.screen):
        await subject.refresh(tracker.screen, fresh=False)
        scored += query.on_screen(subject.ledger(tracker.screen).values)
    if tracker.source_of(prefix) is tracker.model:
        await tracker.model.refresh(fresh=False)
        ledger = tracker.model.ledger
        values, actions = ledger.contents(prefix).values, [*ledger.facets.actions.values()]
        cuts = [cut for cut in ledger.facets.truncated if cut.reason not in ("shared", "unreadable", "unsupported")]
        cuts = [cut for cut in cuts if cut.path.startswith(prefix) or keys.contains(cut.path, prefix)]
        machinery: dict[str, Value] = {}
        unsearched = [cut.path for cut in cuts]
        async for cut, fetched in _fetched(subject, cuts, prefix, unsearched):
            if cut.reason == "machinery":
                machinery |= fetched
            else:
                values = values | fetched
        scored += query.in_values(values)
        scored += ((score - MACHINERY_PENALTY, hit) for score, hit in query.in_values(machinery))
        scored += query.in_actions([action for action in actions if action.name.startswith(prefix)])
        scored += ((2.0, _action_hit(method)) for method in await _methods(subject, request.query.strip()))
    hits = {(hit.kind, hit.key): (score, hit) for score, hit in scored}.values()
    best = heapq.nlargest(request.limit, hits, key=lambda each: each[0])
    return Found([hit for _, hit in best], len(hits), unsearched[:100])


async def _fetched(
    subject: Subject, cuts: list[Cut], prefix: str, unsearched: list[str]
) -> AsyncIterator[tuple[Cut, dict[str, Value]]]:
    """The app's own data first. What is fetched whole leaves `unsearched`."""
    deadline = asyncio.get_running_loop().time() + FETCHING_S
    for cut in sorted(cuts, key=lambda cut: cut.reason == "machinery")[:MAX_FETCHES]:
        if asyncio.get_running_loop().time() > deadline:
            return
        key = cut.path if cut.path.startswith(prefix) else keys.leading(prefix)
        values, inner = await subject.tracker.model.fetch(key)
        if not any(each.reason in ("values", "time", "memory") for each in inner):
            unsearched.remove(cut.path)
        yield cut, {found: value for found, value in values.items() if found.startswith(prefix)}


async def _methods(subject: Subject, key: str) -> list[ActionSchema]:
    """A query that is an object's key finds what can be called on it."""
    if keys.is_valid(key) and len(keys.split(key)) > 1:
        with suppress(NspError):
            return [*(await subject.tracker.model.methods_at(key)).values()]
    return []


class _Query:
    def __init__(self, text: str) -> None:
        self._text = " ".join(text.casefold().split())
        self._words = self._text.split()
        self._longest = max(self._words, key=len)
        self._as_name = _spaced(text)

    def in_values(self, values: Mapping[str, Value]) -> Iterator[_Scored]:
        named: dict[str, dict[str, None]] = {}
        longest, stem = self._longest, max(self._as_name.split(), key=len, default=self._longest)
        for key, value in values.items():
            text = value.casefold() if type(value) is str else "" if type(value) in (list, dict) else str(value).lower()
            if (longest in text and type(value) is str) or text == self._text or text in self._words:
                if score := self._fit(text, key):
                    yield score - len(key) / 1000, Hit("value", key, self._excerpt(value))
            elif stem in key.casefold() and (place := self._shortest_with(key)):
                named.setdefault(_INDEX.sub("[]", place), {})[place] = None
        # Keys that differ only in their indices are one hit.
        for shape, (first, *others) in named.items():
            score = max(fit(self._as_name, _spaced(part)) for part in (str(keys.split(first)[-1]), first)) or 1
            about = f"and {len(others):,} more like {shape}" if others else "" if first in values else "holds more keys"
            yield score + 0.1 - len(first) / 1000, Hit("key", first, self._excerpt(values.get(first)), about)

    def on_screen(self, values: Mapping[str, Value]) -> Iterator[_Scored]:
        for ref in values.get("screen.order", "").split():
            role, name, within, value = (
                values.get(f"screen.controls.{ref}.{field}") for field in ("role", "name", "within", "value")
            )
            context = f"{role} {within or ''} {'' if value is None else value}"
            if score := self._fit((name or "").casefold(), context) or 0.5 * self._fit(context.casefold(), ""):
                about = f"{role} {as_text([name])[1:-1]}" + (f" within {as_text([within])[1:-1]}" if within else "")
                yield score + 0.05, Hit("control", ref, self._excerpt(value), about)
        lines = (line for line in values.get("screen.text", "").split("\n") if self._fit(line.casefold(), ""))
        if line := next(lines, None):
            yield 0.9, Hit("value", "screen.text", self._excerpt(line))

    def in_actions(self, actions: list[ActionSchema]) -> Iterator[_Scored]:
        for action in actions:
            name = _spaced(action.name)
            score: float = max(fit(self._as_name, part) for part in (_spaced(action.name.rpartition(".")[2]), name))
            if score := score or 0.8 * all(word in f"{name} {action.description.casefold()}" for word in self._words):
                yield score + action.confidence / 5, _action_hit(action)

    def _fit(self, text: str, context: str) -> float:
        """Words that the text lacks may be in its context, such as its key."""
        if rank := fit(self._text, text) or self._text in text:
            return float(rank)
        found = [word in text for word in self._words]
        has_rest = all(is_in or word in context.casefold() for word, is_in in zip(self._words, found, strict=True))
        return 1.5 if any(found) and has_rest else 0

    def _shortest_with(self, key: str) -> str:
        for place in keys.lineage(key):
            spaced = _spaced(place if "[" in self._text else _INDEX.sub("", place))
            if all(word in spaced or word in spaced.replace(" ", "") for word in self._as_name.split() or [self._text]):
                return place
        return ""

    def _excerpt(self, value: Value) -> Value:
        if type(value) is not str or len(value) <= EXCERPT_LENGTH:
            return value
        start = max(value.casefold().find(self._longest) - EXCERPT_LENGTH // 3, 0)
        end = start + EXCERPT_LENGTH
        return f"{'…' * bool(start)}{value[start:end]}{'…' * (end < len(value))}"


def _spaced(name: str) -> str:
    """`setName`, `set_name` and `set name` are one."""
    return " ".join(_WORD_STARTS.sub(" ", name).casefold().split())


def _action_hit(action: ActionSchema) -> Hit:
    return Hit("action", action.name, None, action.signature)
