"""Running programs, as discovery sees them."""

from enum import StrEnum

from msgspec import Struct


class Runtime(StrEnum):
    V8 = "v8"
    JVM = "jvm"
    CLR = "clr"
    NATIVE = "native"
    PYTHON = "python"


class ProbeStatus(StrEnum):
    AVAILABLE = "available"
    NEEDS_CONSENT = "needs_consent"
    REFUSED = "refused"
    ATTACHING = "attaching"
    ACTIVE = "active"


class Process(Struct, frozen=True):
    pid: int
    # With the pid, this tells a process from a later one that reuses its number.
    started: float
    exe: str
    argv: tuple[str, ...]


class Candidate(Struct, frozen=True, kw_only=True):
    """An app that a probe has recognised without touching it."""

    runtime: Runtime
    # One lower-case word: "chrome", "electron", "node", "java", "dotnet", "native".
    runtime_name: str
    # The process that the probe talks to. For a tab, that is the browser.
    process: Process
    # The process that runs the app's code. For a tab, that is the renderer.
    pid: int
    name: str
    # What makes this the same app after a restart: an origin, entry script, main class or binary.
    identity: str
    # Where its code is, if unrelated programs can share its identity, as they can a main class.
    location: str = ""
    window_id: str | None = None
    url: str | None = None
    title: str | None = None
    status: ProbeStatus = ProbeStatus.AVAILABLE
    # The cause and the remedy, when the status is not `available`.
    detail: str = ""
    # False keeps it out of listings unless a signature matches it; naming its pid still reaches `attach`.
    listed: bool = True

    @property
    def instance(self) -> str:
        """Tells this running copy from every other, past and present."""
        return f"{self.process.pid} {self.process.started} {self.window_id or ''} {self.identity}"
