"""The user's signatures and the built-in ones, kept current with their files."""

import logging
import time
from pathlib import Path

from nsp_server.model.apps import Candidate
from nsp_server.signatures.loader import SignatureError, load
from nsp_server.signatures.model import Signature
from nsp_server.signatures.salvage import Salvage, salvage

BUILTIN = Path(__file__).with_name("builtin")
RECHECK_S = 0.25

_log = logging.getLogger(__name__)


class Registry:
    def __init__(self, user_folder: Path, *, builtin: bool = True) -> None:
        self.user_folder = user_folder
        self._builtin = _stamps_in(BUILTIN) if builtin else {}
        self._stamps: dict[Path, tuple[int, ...]] = {}
        self._loaded: dict[Path, Signature] = {}
        self._signatures: list[Signature] = []
        self._checked_at = -RECHECK_S
        self.faults: dict[Path, str] = {}
        self._salvaged: dict[Path, Salvage] = {}

    def current(self) -> list[Signature]:
        """The user's first. It stays the same list until a file changes."""
        if time.monotonic() - self._checked_at >= RECHECK_S:
            self.reload()
            self._checked_at = time.monotonic()
        return self._signatures

    def matching(self, app: Candidate) -> list[Signature]:
        return [signature for signature in self.current() if signature.match.admits(app)]

    def salvaged_rules(self, app: Candidate) -> tuple[str, ...]:
        """The keys that files which have never loaded would hide in this app."""
        self.current()
        return tuple(pattern for found in self._salvaged.values() if found.admits(app) for pattern in found.patterns)

    def reload(self) -> None:
        stamps = _stamps_in(self.user_folder) | self._builtin
        if stamps == self._stamps:
            return
        for path, stamp in stamps.items():
            if stamp != self._stamps.get(path):
                self._load(path)
        self._stamps = stamps
        self._loaded = {path: self._loaded[path] for path in stamps if path in self._loaded}
        self.faults = {path: fault for path, fault in self.faults.items() if path in stamps}
        self._salvaged = {path: salvage(path) for path in self.faults if path not in self._loaded}
        self._signatures = list(self._loaded.values())

    def _load(self, path: Path) -> None:
        try:
            self._loaded[path] = load(path)
            self.faults.pop(path, None)
        except SignatureError as error:
            # The last good version stays in force, so that a typo does not lift its redaction rules.
            self.faults[path] = str(error)
            _log.warning("signature not loaded", extra={"fault": str(error)})


def _stamps_in(folder: Path) -> dict[Path, tuple[int, ...]]:
    return {path: stamp for path in sorted(folder.glob("[!.]*.toml")) if (stamp := _stamp(path))}


def _stamp(path: Path) -> tuple[int, ...] | None:
    try:
        found = path.stat()
    except OSError:
        return None
    # Copying and unpacking can keep a file's size and date, but not its inode and change time.
    return found.st_ino, found.st_ctime_ns, found.st_mtime_ns, found.st_size
