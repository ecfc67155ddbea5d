"""The `Screen` of a tab."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing, suppress
from typing import TypeVar, get_args

from nsp_server.model.errors import Code, NspError
from nsp_server.model.input import (
    Answer,
    Back,
    Blocked,
    Click,
    Delivered,
    Delivery,
    Drag,
    Fill,
    Gesture,
    Goto,
    Hover,
    Input,
    NotTaken,
    Press,
    Scroll,
    Upload,
)
from nsp_server.model.screen import ScreenCapture
from nsp_server.probes.interface import NoAnswerError
from nsp_server.probes.v8.activity.activity import TabActivity
from nsp_server.probes.v8.activity.observation import SHORT_TIMER_S
from nsp_server.probes.v8.browser.dialogs import DialogError, Dialogs
from nsp_server.probes.v8.browser.frames import GONE, Document, Frames, HelperError
from nsp_server.probes.v8.browser.identity import identity_of
from nsp_server.probes.v8.browser.renderer import NO_RENDERER
from nsp_server.probes.v8.devtools import DevToolsError
from nsp_server.probes.v8.screen import fields, pointer
from nsp_server.probes.v8.screen.attempt import Attempt, BlockedError
from nsp_server.probes.v8.screen.reader import Reader
from nsp_server.probes.v8.screen.recorder import Recorder
from nsp_server.probes.v8.screen.uploads import Uploads

# A script can set a field's value or a style rule with no sign at all, so a watcher looks this often.
UNANNOUNCED_S = 0.25
# Each redirect by script costs one.
_TRIES = 20

_T = TypeVar("_T")


class TabScreen:
    inputs = frozenset[type[Input]](get_args(Input))

    def __init__(self, frames: Frames, dialogs: Dialogs, activity: TabActivity) -> None:
        self._frames = frames
        self._dialogs = dialogs
        self._activity = activity
        self._reader = Reader(frames, activity.early)
        self._uploads = Uploads()
        self._recorder = Recorder(frames, dialogs, self._reader)
        self._attempt: Attempt | None = None
        self._last = ScreenCapture()
        self._has_changed = False
        self._captured_in: object = None
        frames.hear("changed", self._note_change)
        frames.hear("refused", self._note_refusal)
        frames.hear("verdict", self._note_verdict)
        frames.on("Page.fileChooserOpened", self._uploads.chooser_opened)

    def close(self) -> None:
        self._uploads.close()

    async def capture(self, *, full: bool) -> ScreenCapture:
        self._has_changed, self._captured_in = False, self._surroundings()
        try:
            capture = await self._reading(lambda: self._reader.capture(full=full))
        except DialogError as dialog:
            last = self._last
            return ScreenCapture(root=last.root, focus=last.focus, url=last.url, title=last.title, dialog=dialog.text)
        self._last = ScreenCapture(root=capture.root, focus=capture.focus, url=capture.url, title=capture.title)
        return capture

    def capture_early(self) -> None:
        if self._activity.is_observed and (document := self._reader.lone_document()):
            self._activity.early.send(document, SHORT_TIMER_S * 1000)

    async def changed(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(UNANNOUNCED_S):
                while not self._has_changed and self._surroundings() == self._captured_in:
                    await self._frames.wakeup.wait()

    async def select(self, css: str) -> list[int]:
        try:
            return await self._reading(lambda: self._reader.select(css))
        except DialogError:
            return []

    async def deliver(self, input: Input, may_see: Callable[[str], bool]) -> Delivery:
        session = self._frames.session
        if session.closed is not None:
            raise NspError(Code.PROBE_DETACHED, session.closed)
        if isinstance(input, Answer):
            await self._dialogs.answer(input, may_see)
            return Delivered()
        attempt = self._attempt = Attempt(self._frames, self._reader, self._activity)
        try:
            return await self._dialogs.unless_open(self._deliver(attempt, input, may_see))
        except DialogError as dialog:
            if attempt.is_sent:
                return Delivered()
            raise dialog.refusal() from None
        except BlockedError as error:
            return NotTaken("The target changed part of the way through.") if attempt.is_sent else error.blocked
        except GONE as error:
            if (
                attempt.is_sent
                and (isinstance(input, Click | Press) or session.closed is None)
                and session.closed != NO_RENDERER
            ):
                # The input closed the tab, or led to another page.
                if isinstance(error, DevToolsError) and "context" not in str(error) and "navigated" not in str(error):
                    raise NoAnswerError(f"The browser did not take the input ({error}).") from None
                return Delivered()
            if session.closed is None:
                return Blocked("loading")
            raise (
                NoAnswerError(session.closed) if attempt.is_sent else NspError(Code.PROBE_DETACHED, session.closed)
            ) from None
        except HelperError as error:
            problem = f"NSP's helper in the page failed: {error}"
            raise (NoAnswerError(problem) if attempt.is_sent else NspError(Code.INTERNAL, problem)) from None

    async def record(self) -> AsyncGenerator[Gesture | None, None]:
        with suppress(DialogError):
            await self._reading(self._frames.start)
        self._activity.leave_downloads_alone()
        async with aclosing(self._recorder.record()) as gestures:
            async for gesture in gestures:
                yield gesture

    async def _deliver(self, attempt: Attempt, input: Input, may_see: Callable[[str], bool]) -> Delivery:
        await self._activity.wake()
        match input:
            case Goto():
                return await self._goto(attempt, input.url)
            case Back():
                return await self._back(attempt, may_see)
        if self._activity.loads.is_leaving:
            # The input could land on the next page, where no guard is ready.
            return Blocked("loading")
        try:
            match input:
                case Click():
                    return await pointer.click(attempt, input)
                case Hover():
                    return await pointer.hover(attempt, input)
                case Scroll():
                    return await pointer.scroll(attempt, input)
                case Drag():
                    return await pointer.drag(attempt, input)
                case Fill():
                    return await fields.fill(attempt, input)
                case Press():
                    return await fields.press(attempt, input)
            assert isinstance(input, Upload)
            return await self._uploads.upload(attempt, input)
        finally:
            if (
                not attempt.is_sent
                and (aim := getattr(input, "aim", None))
                and (view := self._reader.view_of(aim.node))
            ):
                view.document.post("disarm")

    async def _goto(self, attempt: Attempt, url: str) -> Delivery:
        attempt.is_sent = True
        try:
            reply = await self._frames.session.send("Page.navigate", {"url": url})
        except DevToolsError as error:
            raise NspError(Code.INVALID_REQUEST, f"The browser refused the URL ({error}).") from None
        if (problem := reply.get("errorText")) and not reply.get("isDownload"):
            return NotTaken(f"The page did not load ({problem}).")
        return Delivered()

    async def _back(self, attempt: Attempt, may_see: Callable[[str], bool]) -> Delivery:
        session = self._frames.session
        history = await session.send("Page.getNavigationHistory")
        entry = history["entries"][history["currentIndex"] - 1]
        if history["currentIndex"] == 0 or not (identity := identity_of(entry["url"])):
            raise NspError(Code.INVALID_REQUEST, "The tab has no page to go back to. Use `screen.goto`.")
        if not may_see(identity):
            raise NspError(Code.FORBIDDEN, "The page before this one is not among this key's apps.")
        attempt.is_sent = True
        self._activity.loads.expect()
        await session.send("Page.navigateToHistoryEntry", {"entryId": entry["id"]})
        return Delivered()

    async def _reading(self, work: Callable[[], Awaitable[_T]]) -> _T:
        """Runs work that changes nothing, again on the next document if this one goes."""

        async def attempt() -> _T:
            await self._frames.start()
            return await work()

        problem = ""
        for number in range(_TRIES):
            try:
                return await self._dialogs.unless_open(attempt())
            except GONE as error:
                if (reason := self._frames.session.closed) is not None:
                    raise NspError(Code.PROBE_DETACHED, reason) from None
                problem = str(error)
                await asyncio.sleep(0.005 * number)
            except HelperError as error:
                raise NspError(Code.INTERNAL, f"NSP's helper in the page failed: {error}") from None
        raise NspError(
            Code.EXECUTION_TIMEOUT, f"The screen could not be read ({problem}). If it is loading, try again."
        )

    def _surroundings(self) -> object:
        return list(self._frames.documents.values()), self._dialogs.open

    def _note_change(self, *_: object) -> None:
        self._has_changed = True
        self._frames.wakeup.wake_all()

    def _note_refusal(self, _: Document, why: str) -> None:
        if self._attempt:
            self._attempt.refusal = NotTaken(f"The browser did not send the form. {why[:500]}", may_be_meant=True)

    def _note_verdict(self, document: Document, verdict: str) -> None:
        if self._attempt:
            self._attempt.verdicts[document.base] = verdict
