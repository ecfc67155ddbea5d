"""Which frames of a tab are on their way to another page."""

import math
import time

from nsp_server.probes.v8.browser.frames import Frames
from nsp_server.probes.v8.devtools import Json, Session

# A page that asks for a load may never get one, as with a `mailto:` link.
_TO_BEGIN_S = 0.5
# A page that has arrived is not waited for beyond this, for the sake of a slow image or advertisement.
_TO_FINISH_S = 3.0


class Loads:
    def __init__(self, frames: Frames) -> None:
        self._frames = frames
        self._wakeup = frames.wakeup
        # By frame: when its load began, and until when it is worth waiting for.
        self._loads: dict[str, tuple[float, float]] = {}
        self._loaders: dict[str, str] = {}
        frames.on("Page.frameRequestedNavigation", self._requested)
        frames.on("Page.frameStartedNavigating", self._started)
        frames.on("Page.frameNavigated", self._arrived)
        frames.on("Network.loadingFailed", self._failed)
        frames.on("Page.navigatedWithinDocument", self._stayed)
        frames.on("Page.frameStoppedLoading", lambda _, event: self._end(event["frameId"]))
        frames.on("Page.frameDetached", lambda _, event: self._end(event["frameId"]))
        frames.on("Page.javascriptDialogClosed", self._dialog_closed)

    @property
    def is_leaving(self) -> bool:
        return self._frames.top in self._loaders

    def expect(self) -> None:
        self._set(self._frames.top, _TO_BEGIN_S)

    def deadline(self, since: float) -> float:
        """For the loads that have begun since then."""
        return max((until for began, until in self._loads.values() if began >= since), default=0)

    def _set(self, frame: str, wait_s: float) -> None:
        self._loads[frame] = time.monotonic(), time.monotonic() + wait_s
        self._wakeup.wake_all()

    def _end(self, frame: str) -> None:
        self._loads.pop(frame, None)
        self._loaders.pop(frame, None)
        self._wakeup.wake_all()

    def _requested(self, _: Session, event: Json) -> None:
        if event["disposition"] == "currentTab" and event["frameId"] not in self._loaders:
            self._set(event["frameId"], _TO_BEGIN_S)

    def _started(self, _: Session, event: Json) -> None:
        frame = event["frameId"]
        if event["navigationType"] not in ("sameDocument", "historySameDocument"):
            self._loaders[frame] = event["loaderId"]
            self._set(frame, math.inf if frame == self._frames.top else _TO_FINISH_S)

    def _arrived(self, _: Session, event: Json) -> None:
        frame = event["frame"]["id"]
        self._loaders.pop(frame, None)
        if event.get("type") == "BackForwardCacheRestore":
            self._end(frame)
        else:
            self._set(frame, _TO_FINISH_S)

    def _stayed(self, _: Session, event: Json) -> None:
        frame = event["frameId"]
        if frame in self._loads and self._loads[frame][1] - self._loads[frame][0] < 2 * _TO_BEGIN_S:
            self._end(frame)

    def _failed(self, _: Session, event: Json) -> None:
        """Any other failure leads to the browser's error page."""
        for frame, loader in list(self._loaders.items()):
            if loader == event["requestId"] and event.get("canceled"):
                self._end(frame)

    def _dialog_closed(self, _: Session, event: Json) -> None:
        top = self._frames.top
        if top in self._loads and event["result"]:
            self._set(top, math.inf if top in self._loaders else _TO_BEGIN_S)
        elif top in self._loads:
            self._end(top)
