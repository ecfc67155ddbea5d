"""A signature, once its file has been read and checked."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, Self

from msgspec import Struct, field

from nsp_server.model.actions import ActionSchema, Parameter
from nsp_server.model.apps import Candidate, Runtime
from nsp_server.model.steps import Step


@lru_cache(maxsize=1024)
def _compile(pattern: str) -> re.Pattern[str]:
    first, *rest = (re.escape(part) for part in pattern.split("*"))
    # Atomic groups keep matching linear on text that an app chose.
    middle = "".join(f"(?>.*?{part})" for part in rest[:-1])
    return re.compile(first + middle + (f".*{rest[-1]}" if rest else ""), re.DOTALL)


def matches(patterns: Iterable[str], text: str | None) -> bool:
    """Whether a pattern covers all of `text`. `*` is the only wildcard, as keys and URLs hold `[` and `?`."""
    return text is not None and any(_compile(pattern).fullmatch(text) for pattern in patterns)


class Match(Struct, frozen=True, forbid_unknown_fields=True):
    """Every field that is given must hold; within a field, any one pattern."""

    runtime: Runtime
    url: tuple[str, ...] = ()
    title: tuple[str, ...] = ()
    identity: tuple[str, ...] = ()
    command: tuple[str, ...] = ()
    # Paths that must all exist inside the app. Only the probe can check these, once attached.
    has: tuple[str, ...] = ()

    @property
    def is_visible_from_outside(self) -> bool:
        return bool(self.url or self.title or self.identity or self.command)

    def admits(self, app: Candidate) -> bool:
        facts = (
            (self.url, app.url),
            (self.title, app.title),
            (self.identity, app.identity),
            (self.command, " ".join(app.process.argv)),
        )
        return app.runtime == self.runtime and all(matches(wanted, fact) for wanted, fact in facts if wanted)


class Binding(Struct, frozen=True):
    key: str
    # Where the data is, in the probe's own notation.
    source: str
    required: bool = True


class DeclaredAction(Struct, frozen=True):
    schema: ActionSchema
    # What to call, in the probe's own notation. It gets the parameters in the schema's order.
    call: str
    postcondition: str | None = None


class LearnedAction(Struct, frozen=True):
    """One that is made of steps. It needs nothing of the probe, so it holds beside whichever signature is in force."""

    schema: ActionSchema
    steps: tuple[Step, ...]
    postcondition: str | None = None
    # The page that the steps begin on. A tab that is elsewhere goes there first.
    start: str | None = None

    @classmethod
    def of(
        cls,
        name: str,
        description: str,
        parameters: tuple[Parameter, ...],
        steps: tuple[Step, ...],
        postcondition: str | None,
        start: str | None,
    ) -> Self:
        names = tuple(dict.fromkeys(step.action for step in steps))
        schema = ActionSchema(name, parameters, description=description, returns="object", steps=names)
        return cls(schema, steps, postcondition, start)


class RedactionRules(Struct, frozen=True, forbid_unknown_fields=True):
    add: tuple[str, ...] = ()
    exempt: tuple[str, ...] = ()


class Signature(Struct, frozen=True, kw_only=True):
    name: str
    path: str
    match: Match
    # Whether the state and actions that the probe finds by itself are offered beside the declared ones.
    discover: bool = True
    views: dict[str, tuple[str, ...]] = field(default_factory=dict)
    bindings: tuple[Binding, ...] = ()
    actions: dict[str, DeclaredAction] = field(default_factory=dict)
    learned: dict[str, LearnedAction] = field(default_factory=dict)
    redact: RedactionRules = RedactionRules()
    # The `[probe]` table, which only the runtime's probe understands.
    probe: dict[str, Any] = field(default_factory=dict)

    @property
    def only_teaches(self) -> bool:
        """Such a file adds its actions to the app's, and takes no other signature's place."""
        bare = Signature(name=self.name, path=self.path, match=self.match, learned=self.learned)
        return bool(self.learned) and not self.match.has and self == bare

    def view_of(self, url: str | None, title: str | None) -> str | None:
        found = (name for name, patterns in self.views.items() if matches(patterns, url) or matches(patterns, title))
        return next(found, None)
