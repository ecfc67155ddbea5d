"""Tells when a page has lost the WebSocket to its own server, and so shows edits that nothing has stored."""

from nsp_server.model.effects import NO_SERVER, SeenSocket
from nsp_server.probes.v8.activity.requests import site_of
from nsp_server.probes.v8.browser.frames import Frames
from nsp_server.probes.v8.devtools import Json, Session

_MAX_OPENING = 100


class Sockets:
    def __init__(self, frames: Frames) -> None:
        # Until the server is next heard from.
        self.lost: SeenSocket | None = None
        self._frames = frames
        self._opening: dict[str, str] = {}
        frames.hear("socketLost", lambda _, url: self._lose(str(url)))
        frames.on("Network.webSocketCreated", self._created)
        frames.on("Network.webSocketFrameError", self._failed)
        frames.on("Network.webSocketHandshakeResponseReceived", self._opened)
        frames.on("Network.responseReceived", self._answered)

    def _is_own(self, url: str) -> bool:
        return site_of(url) == site_of(self._frames.url(self._frames.top))

    def _lose(self, url: str) -> None:
        if self._is_own(url):
            self.lost = SeenSocket(url, self._frames.identity(self._frames.top))

    def _created(self, _: Session, event: Json) -> None:
        self._opening[event["requestId"]] = event["url"]
        if len(self._opening) > _MAX_OPENING:
            del self._opening[next(iter(self._opening))]

    def _failed(self, _: Session, event: Json) -> None:
        if (url := self._opening.pop(event["requestId"], None)) and NO_SERVER.search(event["errorMessage"]):
            self._lose(url)

    def _opened(self, _: Session, event: Json) -> None:
        if (url := self._opening.pop(event["requestId"], None)) and self._is_own(url):
            self.lost = None

    def _answered(self, _: Session, event: Json) -> None:
        response = event["response"]
        is_kept = response.get("fromDiskCache") or response.get("fromServiceWorker")
        if self.lost and not is_kept and response["status"] < 500 and self._is_own(response["url"]):
            self.lost = None
