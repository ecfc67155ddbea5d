"""What the engine asks of a probe."""

from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from nsp_server.model.actions import ActionSchema
from nsp_server.model.apps import Candidate, Process
from nsp_server.model.capture import Capture, Cut, Marked, WalkLimits
from nsp_server.model.errors import NspError
from nsp_server.model.keys import lineage
from nsp_server.model.values import Value
from nsp_server.probes.screen import Activity, Screen
from nsp_server.signatures.model import Signature


class Listener(Protocol):
    """How a connection speaks up between requests."""

    def changed(self) -> None:
        """The state may differ from the last capture. See `Changes.listen`."""

    def progress(self, text: str) -> None:
        """What slow work is under way, for people to see. Empty text ends it."""

    def lost(self, reason: str) -> None:
        """The app exited, or became another app."""


@dataclass(frozen=True)
class AttachOptions:
    listener: Listener
    limits: WalkLimits = field(default_factory=WalkLimits)
    # Those that match from outside, best first. The probe takes the first whose `match.has` holds.
    signatures: Sequence[Signature] = ()
    # The user consents to a signal that cannot be shown safe.
    signal: bool = False


@dataclass(frozen=True)
class Guard:
    """What the daemon's checks read. A call runs only if none of it has changed since."""

    # The walk before the call must not change or remove a key at, under or above one of these.
    keys: tuple[str, ...] = ()
    # Cut data: `read(key, limits)` must still give this `Capture.digest`.
    fetched: Mapping[str, str] = field(default_factory=dict)
    limits: WalkLimits = field(default_factory=WalkLimits)

    def is_broken_by(self, changed: Iterable[str]) -> bool:
        if not self.keys:
            return False
        guarded = set(self.keys)
        above = {outer for key in guarded for outer in lineage(key)}
        return any(key in above or not guarded.isdisjoint(lineage(key)) for key in changed)


@dataclass(frozen=True)
class Call:
    # The name of a discovered, declared or reserved action.
    action: str
    # Checked against the schema, in call order, with defaults filled in. Other optional ones are left out.
    arguments: dict[str, Value]
    timeout_ms: int
    # Find the function and convert the arguments, but call nothing.
    dry_run: bool = False
    guard: Guard = field(default_factory=Guard)


@dataclass(frozen=True)
class Returned:
    value: Value = None
    # Their keys start at `$result`.
    cuts: tuple[Cut, ...] = ()
    marks: tuple[Marked, ...] = field(default=(), compare=False)
    # Where the agent keeps the object, for `$key`, `read` and `methods`.
    key: str | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Threw:
    message: str


@dataclass(frozen=True)
class Stale:
    """Nothing ran: the guard failed, or the walk before the call was full or changed the actions."""


@dataclass(frozen=True)
class Refused:
    """Nothing ran. It is an answer, not an exception, so that the walk before it is not lost."""

    error: NspError


@dataclass(frozen=True)
class Pending:
    """The call has begun and has not ended. Captures go on meanwhile."""

    # Called once. Raises `NoAnswerError`; or `NspError`, which promises that nothing ran after all.
    result: Callable[[], Awaitable[Returned | Threw]]


@dataclass(frozen=True)
class Exchange:
    """The captures are ordinary ones: each is the difference from the walk before it."""

    # Taken on the thread that makes the call, with none of the app's code run between the two.
    before: Capture
    answer: Returned | Threw | Stale | Refused | Pending
    # Taken after the call ended. Without it, the engine captures for itself.
    after: Capture | None = None


class NoAnswerError(Exception):
    """The call may have reached the app, and what came of it is not known."""


class Changes(Protocol):
    """Ways to learn of a change that cost less than a capture."""

    def listen(self) -> None:
        """Has `Listener.changed` called once, as soon as the state may differ from the last capture."""

    async def recheck(self, keys: Sequence[str], *, are_prefixes: bool) -> dict[str, Value] | Capture:
        """Compares these keys, and all under them, with the last walk. If they differ, it captures.

        One difference needs no capture, and leaves the last walk as it was: a key itself, not a prefix, that has gone
        from one number, boolean or null to another. It gives those.
        """


class Tools(Protocol):
    """Actions that an app declares to its host, which runs them. They need no model."""

    # Another mapping after each change.
    @property
    def schemas(self) -> Mapping[str, ActionSchema]: ...

    async def run(self, call: Call) -> Returned | Threw:
        """At most once, and with no guard. Raises as `Connection.invoke` does."""


class Connection(Protocol):
    """One attached app.

    Methods raise `NspError`: `probe_detached` once the app is gone, `execution_timeout` when it cannot
    answer for now. The engine keeps the deadlines and may cancel any call. It runs one `capture` or
    `invoke` at a time, and after one that raised or was cancelled, the next capture is full.
    """

    @property
    def pid(self) -> int: ...

    @property
    def tier(self) -> str:
        """`probe_metadata.probe_tier` of the last capture."""

    @property
    def screen(self) -> Screen | None:
        """None while the app has no screen that the probe can read."""

    @property
    def activity(self) -> Activity | None: ...

    @property
    def tools(self) -> Tools | None: ...

    @property
    def changes(self) -> Changes | None: ...

    @property
    def signature(self) -> Signature | None:
        """The signature in force. It may change only with a full capture."""

    @property
    def reserved_actions(self) -> Mapping[str, ActionSchema]:
        """Unlisted actions, such as `__jvm_invoke__`, which need the `invoke` scope."""

    async def capture(self, *, full: bool) -> Capture:
        """Walk the app now. With `full`, forget the last walk, and send cuts and actions too."""

    async def read(self, key: str, limits: WalkLimits) -> Capture:
        """The values and cuts at and under one key, leaving the last walk as it was. Empty if there is none."""

    async def methods(self, key: str) -> list[ActionSchema]:
        """The public methods of the object at any key, each named `KEY.method`. `invoke` takes those names."""

    async def invoke(self, call: Call) -> Exchange:
        """Walk, check the guard, and run the call at most once.

        `NspError` promises that nothing ran; else raise `NoAnswerError`.
        """

    async def close(self) -> None:
        """Leave the app running, idle, and with nothing open to other users. Never raises."""


@dataclass(frozen=True)
class Launch:
    """What `nsp launch` turns itself into."""

    argv: Sequence[str]
    # Added to the environment.
    env: Mapping[str, str] = field(default_factory=dict)
    before_exec: Callable[[], None] | None = None


@dataclass(frozen=True)
class Finding:
    """One line of `nsp doctor`."""

    subject: str
    detail: str
    # None when all is well.
    fix: str | None = None


class Probe(Protocol):
    async def detect(self, processes: Sequence[Process]) -> list[Candidate]:
        """The apps among these processes. Passive, quick, and never held up by one of them."""

    async def attach(self, app: Candidate, options: AttachOptions) -> Connection:
        """Raises `attach_refused`, with the cause and the remedy, unless attaching is known to be safe."""

    def prepare_launch(self, command: Sequence[str]) -> Launch | None:
        """How to start the command so that attaching needs no consent, or None if it is not this probe's."""

    def diagnose(self) -> list[Finding]: ...

    async def close(self) -> None: ...
