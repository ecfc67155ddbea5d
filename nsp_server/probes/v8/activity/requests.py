"""The requests of a tab, its frames and its workers."""

import base64
import math
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

from nsp_server.model.effects import MAX_JSON_BYTES, READING_METHODS, Request, SeenRequest
from nsp_server.model.errors import NspError
from nsp_server.model.values import MAX_NESTING, Value
from nsp_server.probes import wire
from nsp_server.probes.v8.activity.graphql import is_graphql_query
from nsp_server.probes.v8.activity.polling import Polling, Sighting
from nsp_server.probes.v8.browser.frames import GONE, Document, Frames
from nsp_server.probes.v8.devtools import Json, Session
from nsp_server.tasks import Tasks

# The browser keeps bodies for us, in the page's process.
_BUFFERS = {
    "maxTotalBufferSize": 64 * MAX_JSON_BYTES,
    "maxResourceBufferSize": 4 * MAX_JSON_BYTES,
    "maxPostDataSize": MAX_JSON_BYTES,
}
_REPORTED = ("Document", "XHR", "Fetch", "EventSource")
# These are never reported, but the page may be waiting for one before it goes on.
_CODE = ("Script", "Stylesheet")
_MAX_OPEN = 2000
_COMPARED_BODY = 2048
# How long a body may take to begin, and then to go on. One that the page does not read may never come.
_BODY_S = 0.4
_MORE_BODY_S = 1.0
_LEFT = "The page was left before the answer came."


@dataclass(eq=False)
class Leg:
    """A request, up to its answer or its redirect."""

    sighting: Sighting
    kind: str
    session: Session
    frame: str
    identity: str
    is_own_site: bool
    began: float
    # What to add to the times of the browser's events to get Unix seconds.
    clock_offset: float
    answered_at: float | None = None
    body_due: float = 0
    status: int | None = None
    error: str | None = None
    json: Value = None
    is_json: bool = False
    is_over: bool = False
    is_polling: bool = False
    # It was sent while the page handled input, so it is no poll.
    is_direct: bool = False
    is_query: bool = False

    @property
    def is_write(self) -> bool:
        return self.sighting.method not in READING_METHODS and not self.is_query

    @property
    def is_reported(self) -> bool:
        return self.kind in _REPORTED and not self.is_polling

    def deadline(self, read_s: float) -> float:
        """Until when it is worth waiting for. A read with no answer after `read_s` may be a long poll."""
        if self.is_over or self.is_polling or self.kind == "EventSource":
            return 0
        if self.answered_at is not None:
            return min(self.body_due, self.answered_at + read_s)
        return math.inf if self.is_write else self.began + read_s

    def seen(self) -> SeenRequest:
        request = Request(self.sighting.method or "", self.sighting.url, self.status, self.error, self.json)
        return SeenRequest(request, self.identity, self.is_own_site, self.is_query)


class Requests:
    def __init__(self, frames: Frames, claim: Callable[[Leg], float | None]) -> None:
        """`claim` is given each new request, and returns when the action that is under way began, if one is."""
        # The frame that last got input. Its own site counts as the app's.
        self.operated_frame = ""
        self._frames = frames
        self._wakeup = frames.wakeup
        self._claim = claim
        self._polling = Polling()
        self._open: dict[str, Leg] = {}
        self._tasks = Tasks()
        frames.hear("requests", self._remembered)
        frames.on("Network.requestWillBeSent", self._sent)
        frames.on("Network.responseReceived", self._answered)
        frames.on("Network.dataReceived", self._received)
        frames.on("Network.loadingFinished", self._finished)
        frames.on("Network.loadingFailed", self._failed)
        frames.on("Page.frameNavigated", lambda _, event: self._left(event["frame"]["id"], event["frame"]["loaderId"]))
        frames.on(
            "Page.frameDetached",
            lambda _, event: None if event.get("reason") == "swap" else self._left(event["frameId"]),
        )

    @property
    def are_scripts_loading(self) -> bool:
        return any(leg.kind == "Script" for leg in self._open.values())

    def start(self) -> None:
        self._frames.enable("Network.enable", _BUFFERS)
        for document in self._frames.documents.values():
            document.post("tellRequests")

    def close(self) -> None:
        self._tasks.cancel()

    def judge(self, leg: Leg) -> None:
        """Decides whether it is a poll. This is asked again, as the page may tell of the request before it late."""
        if leg.kind in ("XHR", "Fetch", "EventSource") and not leg.is_polling and not leg.is_direct:
            leg.is_polling = self._polling.explains(leg.sighting, is_write=leg.is_write)
            if leg.is_polling:
                self._polling.note(leg.sighting)

    def _remembered(self, _: Document, timings: list[tuple[str, float, float]]) -> None:
        for url, began, ended in timings:
            self._polling.note(Sighting(url, began, ended))
        self._wakeup.wake_all()

    def _sent(self, session: Session, event: Json) -> None:
        request, kind = event["request"], event.get("type", "")
        earlier = self._open.pop(event["requestId"], None)
        if earlier:
            earlier.status, earlier.is_over = event.get("redirectResponse", {}).get("status"), True
        if kind not in (*_REPORTED, *_CODE) or not request["url"].startswith("http"):
            return
        frames, frame = self._frames, event.get("frameId", "")
        body = request.get("postData", "")
        sighting = Sighting(request["url"], event["wallTime"], None, request["method"], body[:_COMPARED_BODY])
        pages = (frames.top, frame) if frame == self.operated_frame else (frames.top,)
        is_own_site = any(site_of(request["url"]) == site_of(frames.url(page)) for page in pages)
        offset = event["wallTime"] - event["timestamp"]
        leg = Leg(sighting, kind, session, frame, frames.identity(frame), is_own_site, time.monotonic(), offset)
        leg.is_query = bool(body) and is_graphql_query(body)
        self._open[event["requestId"]] = leg
        if len(self._open) > _MAX_OPEN:
            self._open.pop(next(iter(self._open))).is_over = True
        if earlier and (earlier.is_polling or earlier.sighting.action_began is None):
            return
        sighting.action_began = self._claim(leg)
        if sighting.action_began is not None:
            self.judge(leg)
        elif kind not in _CODE:
            self._polling.note(sighting)
        self._wakeup.wake_all()

    def _answered(self, session: Session, event: Json) -> None:
        if leg := self._open.get(event["requestId"]):
            response = event["response"]
            leg.session, leg.status, leg.answered_at = session, response["status"], time.monotonic()
            leg.is_json, leg.body_due = response["mimeType"].endswith("json"), time.monotonic() + _BODY_S
            self._wakeup.wake_all()

    def _received(self, _: Session, event: Json) -> None:
        if leg := self._open.get(event["requestId"]):
            leg.body_due = time.monotonic() + _MORE_BODY_S

    def _finished(self, _: Session, event: Json) -> None:
        if (leg := self._open.pop(event["requestId"], None)) is None:
            return
        leg.sighting.ended = event["timestamp"] + leg.clock_offset
        if leg.is_json and leg.is_reported and leg.sighting.action_began is not None:
            self._tasks.start(self._read_body(leg, event["requestId"]))
        else:
            leg.is_over = True
            self._wakeup.wake_all()

    def _failed(self, _: Session, event: Json) -> None:
        if leg := self._open.pop(event["requestId"], None):
            leg.sighting.ended, leg.is_over = event["timestamp"] + leg.clock_offset, True
            # A body that is cut short, or never read, does not undo the answer.
            if leg.status is None:
                cause = event.get("corsErrorStatus", {}).get("corsError") or event.get("blockedReason")
                leg.error = f"{event['errorText']} ({cause})" if cause else event["errorText"]
            self._wakeup.wake_all()

    def _left(self, frame: str, loader: str = "") -> None:
        """The browser says no more of the requests of a document that has gone."""
        for number, leg in list(self._open.items()):
            if (
                frame in (leg.frame, self._frames.top)
                and number != loader
                and not (leg.kind == "Document" and leg.frame == frame and loader)
            ):
                del self._open[number]
                leg.is_over, leg.error = True, None if leg.status else _LEFT
        self._wakeup.wake_all()

    async def _read_body(self, leg: Leg, number: str) -> None:
        with suppress(*GONE, NspError, ValueError):
            reply = await leg.session.send("Network.getResponseBody", {"requestId": number})
            body = base64.b64decode(reply["body"]) if reply["base64Encoded"] else reply["body"].encode()
            if len(body) <= MAX_JSON_BYTES:
                leg.json = _bounded(wire.decode(body, object))
        leg.is_over = True
        self._wakeup.wake_all()


def _bounded(value: object, depth: int = MAX_NESTING) -> Value:
    if isinstance(value, list | dict) and depth == 0:
        raise ValueError("nested too deeply")
    if isinstance(value, list):
        return [_bounded(item, depth - 1) for item in value]
    if isinstance(value, dict):
        return {name: _bounded(item, depth - 1) for name, item in value.items()}
    if type(value) is int and not -(2**63) <= value < 2**63:
        return str(value)
    assert value is None or isinstance(value, str | int | float)
    return value


def site_of(url: str) -> str:
    """Roughly the registered domain. Where it errs, it takes another site for the app's own, the safe side."""
    try:
        host = urlsplit(url.removeprefix("blob:")).hostname or ""
    except ValueError:
        return ""
    labels = host.split(".")
    if labels[-1].isdigit():
        return host
    is_under_country = (
        len(labels) > 2 and len(labels[-1]) == 2 and labels[-2] in ("co", "com", "org", "net", "ac", "gov")
    )
    return ".".join(labels[-3 if is_under_country else -2 :])
