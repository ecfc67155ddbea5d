"""The `Activity` of a tab: it hears the browser's events, and gives them to the actions that are under way."""

import asyncio
import re
from collections import OrderedDict
from collections.abc import Callable
from contextlib import suppress

from nsp_server.model.effects import SeenError
from nsp_server.model.errors import Code, NspError
from nsp_server.probes.v8.activity.downloads import Downloads, Transfer
from nsp_server.probes.v8.activity.loads import Loads
from nsp_server.probes.v8.activity.observation import TabObservation
from nsp_server.probes.v8.activity.requests import Leg, Requests
from nsp_server.probes.v8.activity.sockets import Sockets
from nsp_server.probes.v8.browser.dialogs import DialogError, Dialogs
from nsp_server.probes.v8.browser.frames import GONE, Document, Frames
from nsp_server.probes.v8.browser.identity import identity_of
from nsp_server.probes.v8.devtools import Json, Session
from nsp_server.probes.v8.screen.early import EarlyCaptures

# A hidden tab is shown to its page as visible and focused until this long after an action. To switch for each one
# would close the page's menus between two of them.
AWAKE_S = 30.0
# How long to wait for what the page has announced.
_TAB_S = 3.0
_DOWNLOAD_S = 5.0
_SOCKET_REPLY_S = 0.5
_MAX_ERRORS = 50
_MAX_MESSAGE = 500


class TabActivity:
    def __init__(self, frames: Frames, dialogs: Dialogs, browser: Session, downloads: Downloads) -> None:
        self._frames = frames
        self._dialogs = dialogs
        self._browser = browser
        self._downloads = downloads
        self._wakeup = frames.wakeup
        self.requests = Requests(frames, self._claim)
        self.loads = Loads(frames)
        self._sockets = Sockets(frames)
        self.early = EarlyCaptures()
        # The document that is handling input, so what it sends is no poll.
        self._handler: Document | None = None
        self._observations: dict[TabObservation, Callable[[], None]] = {}
        self._is_started = False
        self._sleep: asyncio.TimerHandle | None = None
        self._thrower: Document | None = None
        # How often the page has had each error with no action under way.
        self._usual_errors = OrderedDict[str, int]()
        self._unsubscribe: list[Callable[[], None]] = []
        frames.hear("handling", self._handling)
        frames.hear("threw", self._handler_threw)
        frames.hear("download", lambda *_: self._expect("download", _DOWNLOAD_S))
        frames.on("Runtime.exceptionThrown", self._thrown)
        frames.on("Runtime.exceptionRevoked", self._revoked)
        frames.on("Page.frameNavigated", self._navigated)
        frames.on("Page.navigatedWithinDocument", self._navigated)
        frames.on("Page.windowOpen", lambda *_: self._expect("tab", _TAB_S))
        frames.on("Page.frameRequestedNavigation", self._requested)
        frames.on("Network.responseReceived", self._answered)
        frames.on("Network.webSocketFrameSent", self._socket_sent)
        frames.on("Network.webSocketFrameReceived", self._socket_received)

    @property
    def is_observed(self) -> bool:
        return bool(self._observations)

    async def observe(self, *, is_brief: bool = False) -> TabObservation:
        try:
            with suppress(DialogError):
                await self._dialogs.unless_open(self._frames.start())
            if not self._is_started:
                await self._start()
        except GONE as error:
            raise NspError(Code.PROBE_DETACHED, self._frames.session.closed or str(error)) from None
        await self.wake()
        for document in self._frames.documents.values():
            document.post("mark", is_brief)
        observation = TabObservation(
            self._frames, self._dialogs, self.requests, self._sockets, self.loads, self.early, self._end
        )
        self._observations[observation] = self._downloads.divert(
            lambda transfer: self._transferred(observation, transfer)
        )
        return observation

    async def wake(self) -> None:
        """A hidden tab draws no frames, and a frozen one would keep input and timers until it thaws."""
        session, was_asleep = self._frames.session, self._sleep is None
        self._stay_awake()
        session.post("Page.setWebLifecycleState", {"state": "active"})
        if was_asleep:
            session.post("Emulation.setFocusEmulationEnabled", {"enabled": True})
            # What the page does on being shown, such as fetching its data anew, is not the action's doing.
            with suppress(DialogError, *GONE):
                if document := self._frames.documents.get(self._frames.top):
                    await self._dialogs.unless_open(document.call(object, "nextFrame"))

    def leave_downloads_alone(self) -> None:
        """What is being observed is the user's own doing, so the files go where they always do."""
        for observation, stop_diverting in self._observations.items():
            stop_diverting()
            self._observations[observation] = lambda: None

    def close(self) -> None:
        for observation in list(self._observations):
            observation.close()
        while self._unsubscribe:
            self._unsubscribe.pop()()
        if self._sleep:
            self._sleep.cancel()
        self.requests.close()

    async def _start(self) -> None:
        self._is_started = True
        self.requests.start()
        self._unsubscribe += [
            self._browser.on("Target.targetCreated", self._tab_created),
            self._browser.on("Target.targetInfoChanged", self._tab_changed),
            self._browser.on("Target.targetDestroyed", self._tab_closed),
        ]
        # This first tells of the tabs that are open already.
        await self._browser.send("Target.setDiscoverTargets", {"discover": True, "filter": [{"type": "page"}]})

    def _stay_awake(self) -> None:
        if self._sleep:
            self._sleep.cancel()
        self._sleep = asyncio.get_running_loop().call_later(AWAKE_S, self._fall_asleep)

    def _fall_asleep(self) -> None:
        if self._observations:
            self._stay_awake()
        else:
            self._sleep = None
            self._frames.session.post("Emulation.setFocusEmulationEnabled", {"enabled": False})

    def _end(self, observation: TabObservation) -> None:
        self._observations.pop(observation)()

    def _expect(self, kind: str, wait_s: float) -> None:
        for observation in self._observations:
            observation.expect(kind, wait_s)

    def _claim(self, leg: Leg) -> float | None:
        leg.is_direct = self._handler is not None and self._handler is self._frames.documents.get(leg.frame)
        for observation in self._observations:
            observation.add(leg)
        return min((observation.began_at for observation in self._observations), default=None)

    def _handling(self, document: Document, is_handling: bool) -> None:
        self._handler = document if is_handling else None

    def _handler_threw(self, document: Document, _: object) -> None:
        self._thrower = document

    def _thrown(self, session: Session, event: Json) -> None:
        details = event["exceptionDetails"]
        thrower, self._thrower = self._thrower, None
        message = _message(details)
        usual = re.sub("[0-9]+", "", message)
        if not thrower and not self._observations:
            self._usual_errors[usual] = self._usual_errors.pop(usual, 0) + 1
            if len(self._usual_errors) > _MAX_ERRORS:
                self._usual_errors.popitem(last=False)
        if not thrower and self._usual_errors.get(usual, 0) > 1:
            return
        frame = self._frames.frame_of(session, details.get("executionContextId", 0))
        if frame is None:
            return
        for observation in self._observations:
            if len(observation.errors) < _MAX_ERRORS:
                observation.errors[session, details["exceptionId"]] = SeenError(
                    message, self._frames.identity(frame), bool(thrower)
                )
        self._wakeup.wake_all()

    def _revoked(self, session: Session, event: Json) -> None:
        """A rejection has been handled after all."""
        for observation in self._observations:
            observation.errors.pop((session, event["exceptionId"]), None)

    def _navigated(self, _: Session, event: Json) -> None:
        frame = event["frame"]["id"] if "frame" in event else event["frameId"]
        if frame == self._frames.top:
            for observation in self._observations:
                if "frame" in event or observation.navigated_to or event["url"] != observation.url_before:
                    observation.navigated_to = self._frames.url(frame)
            self._wakeup.wake_all()

    def _requested(self, _: Session, event: Json) -> None:
        if event["disposition"] in ("newTab", "newWindow"):
            self._expect("tab", _TAB_S)

    def _answered(self, _: Session, event: Json) -> None:
        """A load that turns out to be a download ends before that begins."""
        if event["type"] == "Document":
            headers = {name.lower(): value for name, value in event["response"]["headers"].items()}
            is_shown = re.search("html|xml|json|pdf|javascript|^image/|^text/plain|^$", event["response"]["mimeType"])
            if event["response"]["status"] == 200 and (
                headers.get("content-disposition", "").lower().startswith("attachment") or not is_shown
            ):
                self._expect("download", 1.0)

    def _socket_sent(self, *_: object) -> None:
        for observation in self._observations:
            if "reply" not in observation.expected:
                observation.expect("reply", _SOCKET_REPLY_S)

    def _socket_received(self, *_: object) -> None:
        for observation in self._observations:
            if observation.fulfil("reply"):
                self._wakeup.wake_all()

    def _transferred(self, observation: TabObservation, transfer: Transfer) -> None:
        is_ours = self._frames.has(transfer.frame) or transfer.frame in observation.tabs
        if is_ours and not transfer.is_over:
            transfer.is_claimed = True
            observation.transfers.append(transfer)
            observation.fulfil("tab" if transfer.frame in observation.tabs else "download")
        self._wakeup.wake_all()

    def _tab_created(self, event: Json) -> None:
        tab = event["targetInfo"]
        for observation in self._observations:
            # A tab that a click with a modifier opens has no opener.
            is_ours = tab["openerId"] == self._frames.top if "openerId" in tab else observation.expected.get("tab")
            if is_ours and not tab.get("subtype"):
                observation.tabs[tab["targetId"]] = False

    def _tab_changed(self, event: Json) -> None:
        tab = event["targetInfo"]
        for observation in self._observations:
            if observation.tabs.get(tab["targetId"]) is False and identity_of(tab["url"]):
                observation.tabs[tab["targetId"]] = True
                observation.fulfil("tab")
                self._wakeup.wake_all()

    def _tab_closed(self, event: Json) -> None:
        for observation in self._observations:
            if observation.tabs.get(event["targetId"]):
                del observation.tabs[event["targetId"]]
                self._wakeup.wake_all()


def _message(details: Json) -> str:
    thrown = details.get("exception", {})
    text = thrown.get("description") or str(thrown.get("value", details["text"]))
    return re.split(r"\n\s+at ", text, maxsplit=1)[0][:_MAX_MESSAGE]
