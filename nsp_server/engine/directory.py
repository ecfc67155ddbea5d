"""The running apps: which one a request names, and the tracker of each that is attached."""

import asyncio
import logging
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from msgspec import structs

from nsp_server import metrics, system
from nsp_server.access.keys import Key
from nsp_server.config import Config
from nsp_server.engine import naming
from nsp_server.engine.discovery import Discovery
from nsp_server.engine.schema import SchemaVersion
from nsp_server.engine.tracker import Tracker
from nsp_server.model.apps import Candidate, ProbeStatus
from nsp_server.model.errors import Code, NspError
from nsp_server.model.requests import AppRequest, JournalRequest
from nsp_server.model.state import AppSummary
from nsp_server.probes.interface import Probe
from nsp_server.redaction.text import scrub
from nsp_server.signatures.model import Signature
from nsp_server.signatures.registry import Registry
from nsp_server.store.identities import Identities
from nsp_server.tasks import Tasks

# How stale the list of a browser's tabs may be when a read names a tab by its pid alone.
TABS_MAX_AGE_S = 1.0
CLOSE_TIMEOUT_S = 3.0
FOREVER = float("inf")

_log = logging.getLogger(__name__)


@dataclass(eq=False)
class Entry:
    """One running copy of an app."""

    app: Candidate
    probe: Probe
    first_id: str
    stable_id: str
    was_attached: bool = False
    tracker: Tracker | None = None
    attaching: asyncio.Task[Tracker] | None = None
    closing: asyncio.Task[None] | None = None
    refusal: str = ""
    # The registry's list when this app's signatures were last chosen from it.
    registry_seen: list[Signature] | None = None

    @property
    def pid(self) -> int:
        return self.tracker.model.ledger.facets.pid if self.tracker else self.app.pid

    def answers_to(self, request: AppRequest, key: Key) -> bool:
        return (
            (not request.app_id or request.app_id in (self.stable_id, self.first_id))
            and request.pid in (None, self.pid, self.app.pid)
            and (not request.window_id or request.window_id == self.app.window_id)
            and key.may_see(self.stable_id, self.app.identity)
        )


class Directory:
    def __init__(
        self,
        discovery: Discovery,
        signatures: Registry,
        identities: Identities,
        config: Config,
        on_end: Callable[[Tracker], None],
    ) -> None:
        self._discovery = discovery
        self._signatures = signatures
        self._identities = identities
        self._config = config
        self._on_end = on_end
        self._ids = naming.StableIds(identities)
        # One series for all apps, so that a REF from one never names a control of another.
        self._ref_numbers = identities.ref_numbers()
        self._entries: dict[str, Entry] = {}
        self._seen: dict[Candidate, Probe] = {}
        self._gone: deque[Entry] = deque(maxlen=256)
        self._schemas: dict[str, SchemaVersion] = {}
        self._tasks = Tasks()
        metrics.ATTACHED.set_function(lambda: len(self.trackers()))

    def trackers(self) -> list[Tracker]:
        return [entry.tracker for entry in self._entries.values() if entry.tracker]

    async def summaries(self, key: Key) -> list[AppSummary]:
        await self._look(0, 0)
        entries = (e for e in self._entries.values() if key.may_see(e.stable_id, e.app.identity))
        listed = [e for e in entries if e.app.listed or e.was_attached or self._signatures.matching(e.app)]
        return sorted(map(self.summary, listed), key=lambda app: (app.pid, app.app_id))

    async def find(self, request: AppRequest, key: Key, *, to_act: bool = False) -> Entry:
        found = self._named(request, key)
        if not found or not all(entry.tracker for entry in found):
            await self._look(0, 0)
        elif len(found) > 1 or (found[0].app.window_id and not (request.app_id or request.window_id)):
            # Another tab may have come to share this renderer.
            await self._look(0 if to_act or len(found) > 1 else TABS_MAX_AGE_S, FOREVER)
        else:
            return found[0]
        found = self._named(request, key)
        if len(found) > 1:
            choices = "; ".join(
                f"app_id {e.stable_id}, window_id {e.app.window_id} ({self._name(e.app)})" for e in found
            )
            raise NspError(Code.AMBIGUOUS_APP, f"{len(found)} apps match. Name one of them: {choices}.")
        if not found:
            raise self._not_found(request, key)
        if to_act and not found[0].was_attached and any(entry.answers_to(request, key) for entry in self._gone):
            raise NspError(
                Code.PROBE_DETACHED,
                f"The app that had this pid has exited or gone to another site, and {found[0].stable_id} has it now. "
                "To act on that one, read it first or name it by its id.",
            )
        return found[0]

    async def tracker(self, entry: Entry, *, signal: bool = False) -> Tracker:
        """Attaches if need be."""
        if (tracker := entry.tracker) is None:
            entry.attaching = entry.attaching or self._tasks.start(self._attach(entry, signal))
            tracker = await asyncio.shield(entry.attaching)
        if reconnecting := self._take_up_signatures(entry, tracker):
            await asyncio.shield(reconnecting)
        return tracker

    def tend(self) -> None:
        """Lets those who wait on an app check their keys, and brings them its changed signatures."""
        for entry in self._entries.values():
            if entry.tracker and any(source.poller.followers for source in entry.tracker.sources):
                entry.tracker.nudge()
                self._take_up_signatures(entry, entry.tracker)

    def with_stable_id(self, request: JournalRequest) -> JournalRequest:
        entries = (entry for entry in self._entries.values() if entry.first_id == request.app_id)
        return structs.replace(request, app_id=next((entry.stable_id for entry in entries), request.app_id))

    async def detach(self, entry: Entry) -> None:
        if entry.tracker:
            entry.tracker.lost("The app was detached. The next request that names it will attach again.")
        if entry.closing:
            await asyncio.wait([entry.closing])

    def summary(self, entry: Entry) -> AppSummary:
        app, tracker = entry.app, entry.tracker
        status = ProbeStatus.ATTACHING if entry.attaching else ProbeStatus.REFUSED if entry.refusal else app.status
        summary = AppSummary(
            pid=app.pid,
            app_id=entry.stable_id if entry.was_attached else entry.first_id,
            app_name=self._name(app),
            runtime=app.runtime,
            runtime_name=app.runtime_name,
            probe_status=ProbeStatus.ACTIVE if tracker else status,
            status_detail=tracker.progress_text if tracker else entry.refusal or scrub(app.detail),
            current_url=app.url and (tracker.redactor.text if tracker else scrub)(app.url[:8192]),
            window_id=app.window_id,
            identity=scrub(app.identity[:8192]),
        )
        if tracker is None or not tracker.model.capture_count:
            return summary
        facets, signature = tracker.model.ledger.facets, tracker.model.intake.signature
        return structs.replace(
            summary,
            app_name=signature.name if signature else tracker.redactor.text(summary.app_name),
            confidence=facets.confidence,
            object_count=len(tracker.model.ledger.values),
            action_count=len(facets.actions),
            last_captured_at=tracker.model.stamp.captured_at,
            has_state=True,
            current_view=facets.context.view,
        )

    async def close(self) -> None:
        self._tasks.cancel()
        for tracker in self.trackers():
            tracker.lost("The daemon is shutting down.")
        await self._tasks.wait(CLOSE_TIMEOUT_S)
        await self._discovery.close()

    def _take_up_signatures(self, entry: Entry, tracker: Tracker) -> asyncio.Task[None] | None:
        if entry.registry_seen is self._signatures.current() or tracker.action_lock.locked():
            return None
        entry.registry_seen = self._signatures.current()
        if (rules := self._signatures.salvaged_rules(entry.app)) != tracker.model.intake.salvaged_rules:
            tracker.model.intake.salvaged_rules = rules
            tracker.model.start_over()
        signatures = self._signatures.matching(entry.app)
        return self._tasks.start(tracker.reconnect(entry.probe, signatures)) if tracker.take_up(signatures) else None

    def _named(self, request: AppRequest, key: Key) -> list[Entry]:
        return [entry for entry in self._entries.values() if entry.answers_to(request, key)]

    def _name(self, app: Candidate) -> str:
        # A signature that matches only by what is inside the app cannot name it from outside.
        named = (s for s in self._signatures.matching(app) if s.match.is_visible_from_outside and not s.only_teaches)
        return next((signature.name for signature in named), None) or scrub(app.name[:1024])

    def _not_found(self, request: AppRequest, key: Key) -> NspError:
        if any(entry.answers_to(request, key) for entry in self._gone):
            return NspError(
                Code.PROBE_DETACHED, "That app has exited or gone to another site. `nsp apps` lists the rest."
            )
        if (why := self._discovery.table.closed.get(request.pid or 0)) and not key.apps:
            return NspError(Code.ATTACH_REFUSED, f"Process {request.pid} {why}")
        named = " and ".join(f"{f} {value}" for f in AppRequest.__struct_fields__ if (value := getattr(request, f)))
        return NspError(
            Code.APP_NOT_FOUND,
            f"No app has {named}. `nsp apps` lists them; `nsp launch` starts one that NSP can reach.",
        )

    async def _look(self, max_age: float, table_max_age: float) -> None:
        apps = await self._discovery.apps(max_age=max_age, table_max_age=table_max_age)
        if apps is self._seen:
            return
        self._seen = apps
        live = {app.instance: app for app in apps}
        for instance, entry in list(self._entries.items()):
            if instance in live:
                entry.app = live[instance]
            # An attached tab that is missing from one listing is believed gone only when its connection says so.
            elif not entry.attaching and not (entry.tracker and system.is_running(entry.app.process)):
                del self._entries[instance]
                if entry.tracker:
                    entry.tracker.lost("The app has exited. Start it again.")
                if entry.was_attached:
                    self._gone.append(entry)
        new = [app for instance, app in live.items() if instance not in self._entries]
        ids = self._ids.assign(new, {entry.stable_id for entry in self._entries.values()})
        first_ids = {entry.first_id for entry in (*self._entries.values(), *self._gone)}
        for app in new:
            first_id = naming.first_id(app, self._name(app), first_ids)
            first_ids.add(first_id)
            self._entries[app.instance] = Entry(app, apps[app], first_id, ids[app.instance])

    async def _attach(self, entry: Entry, signal: bool) -> Tracker:
        family = naming.family_of(entry.stable_id)
        if family not in self._schemas:
            self._schemas[family] = SchemaVersion(family, self._identities)
        tracker = Tracker(
            entry.app,
            entry.stable_id,
            self._config,
            self._schemas[family],
            lambda t: self._ended(entry, t),
            self._ref_numbers,
        )
        entry.registry_seen = self._signatures.current()
        tracker.model.intake.salvaged_rules = self._signatures.salvaged_rules(entry.app)
        try:
            await tracker.connect(entry.probe, self._signatures.matching(entry.app), signal=signal)
        except NspError as error:
            refusal = tracker.explained(error)
            if error.code == Code.ATTACH_REFUSED and entry.app.status == ProbeStatus.AVAILABLE:
                entry.refusal = refusal.message
            raise refusal from None
        finally:
            entry.attaching = None
        entry.tracker, entry.was_attached, entry.refusal = tracker, True, ""
        for twin in self._entries.values():
            if twin.stable_id.startswith(family):
                self._ids.remember(twin.app, twin.stable_id)
        _log.info("attached", extra={"app_id": entry.stable_id, "pid": entry.pid})
        if tracker.ended is not None:
            self._ended(entry, tracker)
        return tracker

    def _ended(self, entry: Entry, tracker: Tracker) -> None:
        if entry.tracker is tracker:
            entry.app, entry.tracker = structs.replace(entry.app, pid=entry.pid), None
            self._on_end(tracker)
            entry.closing = self._tasks.start(tracker.close())
            _log.info("detached", extra={"app_id": entry.stable_id, "reason": tracker.ended})
