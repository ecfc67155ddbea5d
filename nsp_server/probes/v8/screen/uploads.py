"""Gives files to a file input, or to the chooser that a click opens."""

import asyncio
import tempfile
from pathlib import Path

from nsp_server import system
from nsp_server.model.errors import Code, NspError
from nsp_server.model.input import Delivered, Delivery, File, NotTaken, Upload
from nsp_server.probes.v8.devtools import Json, Session
from nsp_server.probes.v8.screen.attempt import Attempt, clicks

# A page may ask its server before it opens the chooser.
CHOOSER_S = 3.0
_ONLY_ONE = "This input takes one file."


class Uploads:
    """The browser reads a file only when the page does, so they are kept until the tab is let go."""

    def __init__(self) -> None:
        self._folder: tempfile.TemporaryDirectory[str] | None = None
        self._choosers = asyncio.Queue[tuple[Session, Json]]()

    def chooser_opened(self, session: Session, event: Json) -> None:
        self._choosers.put_nowait((session, event))

    def close(self) -> None:
        if self._folder:
            self._folder.cleanup()

    async def upload(self, attempt: Attempt, input: Upload) -> Delivery:
        view = attempt.view(input.aim)
        plan = await attempt.step(view, "planUpload", input.aim)
        if plan.is_done:
            if len(input.files) > 1 and not plan.is_multiple:
                raise NspError(Code.INVALID_REQUEST, _ONLY_ONE)
            paths = await asyncio.to_thread(self._save, input.files)
            field = await view.document.run(functionDeclaration="() => helper.fileInput")
            attempt.is_sent = True
            await view.document.session.send("DOM.setFileInputFiles", {"objectId": field["objectId"], "files": paths})
            view.document.session.post("Runtime.releaseObject", {"objectId": field["objectId"]})
            return Delivered()
        await attempt.aim(input.aim)
        paths = await asyncio.to_thread(self._save, input.files)
        self._choosers = asyncio.Queue()
        attempt.frames.post("Page.setInterceptFileChooserDialog", {"enabled": True})
        try:
            await attempt.press(view, clicks(await attempt.aim(input.aim, presses=True)))
            session, chooser = await asyncio.wait_for(self._choosers.get(), CHOOSER_S)
        except TimeoutError:
            return NotTaken(
                "The target was clicked, and opened no file chooser. Name the file input, by `css` if it is hidden."
            )
        finally:
            attempt.frames.post("Page.setInterceptFileChooserDialog", {"enabled": False})
        if "backendNodeId" not in chooser:
            return NotTaken("The page asks through the File System Access API, to which DevTools cannot give files.")
        if len(paths) > 1 and chooser["mode"] == "selectSingle":
            return NotTaken(_ONLY_ONE)
        await session.send("DOM.setFileInputFiles", {"backendNodeId": chooser["backendNodeId"], "files": paths})
        return Delivered()

    def _save(self, files: tuple[File, ...]) -> list[str]:
        self._folder = self._folder or tempfile.TemporaryDirectory(prefix="uploads-", dir=system.private_dir())
        paths = []
        for file in files:
            if file.name in ("", ".", "..") or Path(file.name).name != file.name or "\0" in file.name:
                raise NspError(Code.INVALID_REQUEST, "A file's `name` must be a plain name, with no folder.")
            path = Path(tempfile.mkdtemp(dir=self._folder.name), file.name)
            try:
                path.write_bytes(file.content)
            except OSError as error:
                raise NspError(
                    Code.INVALID_REQUEST, f"A file could not be kept for the browser: {error.strerror}."
                ) from None
            paths.append(str(path))
        return paths
