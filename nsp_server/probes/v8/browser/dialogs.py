"""The browser's own dialogs: `alert`, `confirm`, `prompt` and `beforeunload`. One holds up all of a tab's code."""

from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

from nsp_server.model.errors import Code, NspError
from nsp_server.model.input import Answer
from nsp_server.probes.interface import NoAnswerError
from nsp_server.probes.v8.browser.frames import Frames
from nsp_server.probes.v8.browser.identity import identity_of
from nsp_server.probes.v8.devtools import ClosedError, DevToolsError, Json
from nsp_server.probes.v8.waits import Waits

# The browser shows these words whatever the page says.
_LEAVING = "Leave site? Changes you made may not be saved."

_T = TypeVar("_T")


class DialogError(Exception):
    def __init__(self, text: str) -> None:
        self.text = text

    def refusal(self) -> NspError:
        return NspError(Code.EXECUTION_TIMEOUT, "The tab is waiting on a dialog. Answer it with `screen.answer`.")


class Dialogs:
    def __init__(self, frames: Frames) -> None:
        # The events that opened the one that is open, and the latest.
        self.open: Json | None = None
        self.last: Json = {}
        self._frames = frames
        self._waits = Waits()
        self._last_text = ""
        frames.session.on("Page.javascriptDialogOpening", self._opened)
        frames.session.on("Page.javascriptDialogClosed", self._closed)

    @property
    def text(self) -> str | None:
        return self._last_text if self.open else None

    async def unless_open(self, work: Coroutine[Any, Any, _T]) -> _T:
        """Raises `DialogError` as soon as there is a dialog, and gives up on the work."""
        if self.open:
            work.close()
            raise DialogError(self._last_text)
        return await self._waits.on(work, lambda: DialogError(self._last_text))

    async def answer(self, answer: Answer, may_see: Callable[[str], bool]) -> None:
        if (dialog := self.open) is None:
            raise NspError(
                Code.INVALID_REQUEST,
                "No dialog of the browser's is open. One that the page draws has buttons to click.",
            )
        if not may_see(identity_of(dialog["url"]) or self._frames.identity(dialog["frameId"])):
            raise NspError(Code.FORBIDDEN, "The dialog is from a frame that is not among this key's apps.")
        if answer.text is not None and dialog["type"] != "prompt":
            raise NspError(Code.INVALID_REQUEST, "This dialog takes no text. Leave out `text`.")
        text = dialog.get("defaultPrompt", "") if answer.text is None else answer.text
        try:
            await self._frames.session.send(
                "Page.handleJavaScriptDialog", {"accept": answer.accept, "promptText": text}
            )
        except DevToolsError:
            raise NspError(Code.INVALID_REQUEST, "The dialog has been answered already.") from None
        except ClosedError as error:
            raise NoAnswerError(error.reason) from None

    def _opened(self, dialog: Json) -> None:
        self.open = self.last = dialog
        self._last_text = _LEAVING if dialog["type"] == "beforeunload" else dialog["message"]
        self._waits.interrupt()
        self._frames.wakeup.wake_all()

    def _closed(self, _: Json) -> None:
        self.open = None
        self._frames.wakeup.wake_all()
