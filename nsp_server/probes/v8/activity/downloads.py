"""Sends a browser's downloads to NSP's own folder, for as long as an action is under way in one of its tabs."""

import asyncio
import logging
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from platformdirs import user_downloads_path

from nsp_client.home import Home
from nsp_server.model.effects import Download
from nsp_server.probes.v8.devtools import Json, Session

_log = logging.getLogger(__name__)


@dataclass(eq=False)
class Transfer:
    name: str
    frame: str
    # Whether an action caused it. The setting is the whole browser's, so one of the user's own may get caught in it.
    is_claimed: bool = False
    is_over: bool = False
    download: Download | None = None


class Downloads:
    def __init__(self, browser: Session) -> None:
        self._browser = browser
        self._folder = Home().path.absolute() / "downloads"
        self._listeners: list[Callable[[Transfer], None]] = []
        self._transfers: dict[str, Transfer] = {}
        browser.on("Browser.downloadWillBegin", self._began)
        browser.on("Browser.downloadProgress", self._progressed)

    def divert(self, listener: Callable[[Transfer], None]) -> Callable[[], None]:
        """The listener hears of each transfer as it begins and ends. Returns the function that ends the diversion."""
        if not self._listeners:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            behavior = {"behavior": "allowAndName", "downloadPath": str(self._folder), "eventsEnabled": True}
            self._browser.post("Browser.setDownloadBehavior", behavior)
        self._listeners.append(listener)

        def stop() -> None:
            self._listeners.remove(listener)
            if not self._listeners:
                # The events are for the transfers that are still going.
                behavior = {"behavior": "default", "eventsEnabled": bool(self._transfers)}
                self._browser.post("Browser.setDownloadBehavior", behavior)

        return stop

    def _began(self, event: Json) -> None:
        if self._listeners:
            name = Path(event["suggestedFilename"]).name.lstrip(".") or "download"
            transfer = self._transfers[event["guid"]] = Transfer(name, event["frameId"])
            self._tell(transfer)

    def _progressed(self, event: Json) -> None:
        if event["state"] == "inProgress" or (transfer := self._transfers.pop(event["guid"], None)) is None:
            return
        saved = self._folder / event["guid"]
        if event["state"] == "completed" and saved.exists():
            if transfer.is_claimed:
                transfer.download = Download(transfer.name, str(_move(saved, self._folder, transfer.name)))
            else:
                asyncio.get_running_loop().run_in_executor(None, _move, saved, user_downloads_path(), transfer.name)
        transfer.is_over = True
        self._tell(transfer)

    def _tell(self, transfer: Transfer) -> None:
        for listener in self._listeners:
            listener(transfer)


def _move(file: Path, folder: Path, name: str) -> Path:
    """Never over another file. Returns where it is now."""
    stem, suffix = Path(name).stem, Path(name).suffix
    paths = (folder / (f"{stem} ({number}){suffix}" if number else name) for number in count())
    try:
        folder.mkdir(parents=True, exist_ok=True)
        return Path(shutil.move(file, next(path for path in paths if not path.exists())))
    except OSError as error:
        _log.warning("a download could not be given its name", extra={"path": str(file), "cause": error.strerror})
        return file
