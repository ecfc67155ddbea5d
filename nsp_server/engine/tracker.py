"""One attached app: its connection, its captures, and those who wait for it to change."""

import asyncio
import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import replace

from msgspec import structs
from uuid6 import uuid7

from nsp_server import metrics
from nsp_server.config import Config
from nsp_server.engine.confidence import Confidence
from nsp_server.engine.intake import Intake
from nsp_server.engine.pacing import Pacing
from nsp_server.engine.poller import Poller
from nsp_server.engine.schema import SchemaVersion
from nsp_server.engine.wakeup import Wakeup
from nsp_server.model import keys
from nsp_server.model.apps import Candidate
from nsp_server.model.capture import Capture, Cut
from nsp_server.model.errors import Code, NspError
from nsp_server.model.ledger import Ledger
from nsp_server.model.state import Facets, Stamp
from nsp_server.model.values import Value
from nsp_server.probes.interface import AttachOptions, Call, Connection, Probe, Returned, Threw
from nsp_server.redaction.redactor import Redactor, with_siblings
from nsp_server.signatures.model import Signature
from nsp_server.tasks import Tasks

# An attach may have to compile its agent first, and a slow tier may have a large heap to read.
SLOW_WORK_TIMEOUT_S = 90.0
RETRY_S = 0.25
# For this long after a load, keys that are missing count as renamed by an update of the app.
LOADING_S = 5.0

_log = logging.getLogger(__name__)


class Tracker:
    connection: Connection
    stamp: Stamp

    def __init__(
        self,
        app: Candidate,
        app_id: str,
        config: Config,
        schema: SchemaVersion | None,
        on_end: Callable[["Tracker"], None] = lambda _: None,
    ) -> None:
        self.app = app
        self.app_id = app_id
        self.redactor = Redactor()
        self.intake = Intake(self.redactor)
        self.confidence = Confidence(app.runtime)
        self.ledger = Ledger(Facets(app_id, "", app.pid, app.runtime))
        self.action_lock = asyncio.Lock()
        self.offered: Sequence[Signature] = ()
        self.unresolved: list[str] = []
        self.capture_count = 0
        self.progress_text = ""
        self.ended: str | None = None
        self._config = config
        self._schema = schema
        self._on_end = on_end
        self._pacing = Pacing()
        self._tasks = Tasks()
        self._began_at = self._loaded_at = float("-inf")
        self._needs_full = True
        self._capturing: asyncio.Task[None] | None = None
        self._ahead: asyncio.Task[None] | None = None
        self._follows_call = False
        self._deadline: asyncio.Timeout | None = None
        self._changed = Wakeup()
        self.poller = Poller(self._pacing, self._poll)

    @property
    def is_current(self) -> bool:
        """Whether the ledger has the effect of the last action."""
        return self._began_at >= self._pacing.acted_at

    async def connect(self, probe: Probe, signatures: Sequence[Signature], *, signal: bool = False) -> None:
        try:
            async with asyncio.timeout(SLOW_WORK_TIMEOUT_S):
                self.connection = await probe.attach(
                    self.app, AttachOptions(self, self._config.walk, signatures, signal)
                )
        except TimeoutError:
            raise NspError(
                Code.EXECUTION_TIMEOUT, "The app did not answer the attach. Try again once it responds."
            ) from None
        self.offered = signatures
        self._needs_full = True
        self._began_at = float("-inf")

    async def reconnect(self, probe: Probe, signatures: Sequence[Signature]) -> None:
        """Takes up changed signatures, between actions and between captures. Watches carry on."""
        self.offered = signatures
        async with self.action_lock:
            while self._capturing:
                await asyncio.wait([self._capturing])
            self._capturing = self._tasks.start(self._reconnect(probe, signatures))
        await self.refresh(fresh=True)

    async def refresh(self, *, fresh: bool) -> bool:
        """Brings the ledger up to date, and says whether it already was."""
        self.check_alive()
        since = time.monotonic()
        if not fresh:
            since = max(
                since - max(self._config.cache_ms / 1000, self.connection.min_interval_s), self._pacing.acted_at
            )
        was_current = self._began_at >= since
        while self._began_at < since:
            # Callers share one capture, and none of them may cancel it: its difference would be lost.
            self._capturing = self._capturing or self._tasks.start(self._capture())
            await asyncio.shield(self._capturing)
            self.check_alive()
        return was_current

    async def fetch(self, key: str) -> tuple[dict[str, Value], tuple[Cut, ...]]:
        """Reads one subtree under wider limits."""
        limits = self._config.walk.widened()
        try:
            async with asyncio.timeout((self._config.capture_timeout_ms + limits.time_ms) / 1000):
                capture = await self.connection.read(with_siblings(key), limits)
        except (NspError, TimeoutError) as error:
            raise self.explained(error) from None
        values, cuts = self.intake.admit_fetched(capture)
        if with_siblings(key) != key:
            values = {found: value for found, value in values.items() if keys.contains(key, found)}
            cuts = tuple(cut for cut in cuts if keys.contains(key, cut.path) or keys.contains(cut.path, key))
        return values, cuts

    def acted(self) -> None:
        """No earlier capture may be served from now on."""
        self._pacing.acted_at = time.monotonic()

    async def invoke(self, call: Call) -> Returned | Threw:
        self._ahead = None
        try:
            return await self.connection.invoke(call if call.dry_run else replace(call, sending=self._capture_ahead))
        except NspError as error:
            raise self.explained(error) from None

    async def catch_up(self) -> None:
        """Brings the effect of the action that has just returned into the ledger."""
        if ahead := self._ahead:
            await asyncio.wait([ahead])
            if self._follows_call:
                self._pacing.acted_at = min(self._pacing.acted_at, self._began_at)
        await self.refresh(fresh=False)

    async def change_after(self, sequence: int) -> None:
        """Returns at the next change, or sooner if nudged."""
        if self.ledger.sequence == sequence and self.ended is None:
            await self._changed.wait()
        self.check_alive()

    def nudge(self) -> None:
        self._changed.wake_all()

    def check_alive(self) -> None:
        if self.ended is not None:
            raise NspError(Code.PROBE_DETACHED, self.ended)

    def explained(self, error: NspError | TimeoutError) -> NspError:
        """A probe's error, fit for a client. One that says the app is gone ends the tracker."""
        if isinstance(error, TimeoutError):
            return NspError(
                Code.EXECUTION_TIMEOUT, "The app is not answering: it is busy, paused or hung. Try again later."
            )
        if error.code == Code.PROBE_DETACHED:
            self.lost(error.message)
        return NspError(error.code, self.redactor.message(error.message))

    # The probe's listener.

    def changed(self) -> None:
        self.poller.push()

    def progress(self, text: str) -> None:
        if text and not self.progress_text and self._deadline and not self._deadline.expired():
            self._deadline.reschedule(asyncio.get_running_loop().time() + SLOW_WORK_TIMEOUT_S)
        self.progress_text = text

    def lost(self, reason: str) -> None:
        if self.ended is None:
            self.ended = self.redactor.message(reason)
            self.nudge()
            self._on_end(self)

    async def _reconnect(self, probe: Probe, signatures: Sequence[Signature]) -> None:
        try:
            await self.connection.close()
            await self.connect(probe, signatures)
        except NspError as error:
            self.lost(f"A signature changed, and attaching again failed: {error.message}")
        finally:
            self._capturing = None

    def _capture_ahead(self) -> None:
        """Begins the capture that an action will need, without waiting for its answer."""
        self._ahead = self._capturing = self._capturing or self._tasks.start(self._capture())
        self._follows_call = False

    async def _capture(self) -> None:
        try:
            if (rest := self._began_at + self.connection.min_interval_s - time.monotonic()) > 0:
                await asyncio.sleep(rest)
            began, self.poller.pushed = time.monotonic(), False
            # Until this capture is in the ledger, the probe's last walk and ours may differ.
            full, self._needs_full = self._needs_full, True
            async with asyncio.timeout(self._config.capture_timeout_ms / 1000) as self._deadline:
                capture = await self.connection.capture(full=full)
            self._absorb(capture, began)
            self._began_at, self._needs_full, self._follows_call = began, False, capture.follows_call
        except (NspError, TimeoutError) as error:
            raise self.explained(error) from None
        finally:
            self._capturing = self._deadline = None

    def _absorb(self, capture: Capture, began: float) -> None:
        arrived = time.monotonic()
        ledger, intake, walk = self.ledger, self.intake, self._config.walk
        self._check_size(len(capture.values) + len(capture.cuts or ()) > 2 * walk.values)
        admitted = intake.admit(capture, self.connection.signature, ledger.values)
        old = ledger.facets
        actions = intake.actions(capture.actions or []) if capture.full or capture.actions is not None else old.actions
        if capture.full:
            self._loaded_at = arrived
        if self._schema and (admitted.new_shapes or actions is not old.actions):
            just_loaded = arrived - self._loaded_at < LOADING_S and not intake.cuts
            new_actions = {} if actions is old.actions else actions
            self._schema.learn(admitted.new_shapes, new_actions, intake.labelled, just_loaded=just_loaded)
        context = intake.context(capture.url, capture.title, self.app.window_id)
        page_title = self.app.window_id and context.window_title
        facets = structs.replace(
            old,
            app_name=intake.signature.name if intake.signature else page_title or self.redactor.text(self.app.name),
            pid=self.connection.pid,
            schema_version=str(self._schema or old.schema_version),
            confidence=self.confidence.update(capture, admitted, intake),
            context=context,
            actions=actions,
            truncated=intake.cuts,
        )
        changed = ledger.commit(admitted.values, admitted.removed, facets)
        self._check_size(len(ledger.values) > 2 * walk.values or ledger.text > 4 * walk.text)
        now = time.monotonic()
        self.unresolved = capture.unresolved
        self.capture_count += 1
        self.stamp = Stamp(
            capture_id=str(uuid7()),
            captured_at=time.time() - (now - arrived),
            capture_latency_ms=round((arrived - began) * 1000),
            labeling_latency_ms=round((now - arrived) * 1000),
            raw_object_count=max(capture.visited, len(ledger.values)),
            filtered_object_count=len(ledger.values),
            probe_tier=self.connection.tier,
        )
        # The app reports its own time, so it is believed only as far as our clock agrees.
        self._pacing.captured(now, min(capture.walk_ms, (arrived - began) * 1000))
        metrics.CAPTURES[self.app.runtime].observe(now - began)
        if changed:
            self.nudge()

    def _check_size(self, too_large: bool) -> None:
        if too_large:
            raise NspError(
                Code.PROBE_DETACHED, "The app sent far more than the walk limits allow, so NSP let go of it."
            )

    async def _poll(self) -> bool:
        try:
            await self.refresh(fresh=True)
        except NspError:
            await asyncio.sleep(RETRY_S)
        except Exception:
            _log.exception("capture failed", extra={"app_id": self.app_id})
            self.lost("NSP failed to read the app. The daemon's log has the cause.")
        return self.ended is None
