"""Locks between processes. The system frees them when their holder dies, and a child does not inherit them."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from nsp_server.model.errors import SetupError

if sys.platform == "win32":
    import msvcrt

    def _set(file: int, at: int, *, is_locked: bool) -> None:
        os.lseek(file, at, os.SEEK_SET)
        msvcrt.locking(file, msvcrt.LK_NBLCK if is_locked else msvcrt.LK_UNLCK, 1)
else:
    import fcntl

    def _set(file: int, at: int, *, is_locked: bool) -> None:
        fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB if is_locked else fcntl.LOCK_UN, 1, at)


class LockFile:
    """An empty file, in which each position is a lock. Open it once in a process: closing it frees them all."""

    def __init__(self, path: Path) -> None:
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._file = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
        except OSError as error:
            raise SetupError(f"{path} cannot be opened: {error}. Check its permissions and free space.") from error

    def try_lock(self, at: int) -> bool:
        try:
            _set(self._file, at, is_locked=True)
        except (BlockingIOError, PermissionError):
            return False
        return True

    def unlock(self, at: int) -> None:
        _set(self._file, at, is_locked=False)

    def close(self) -> None:
        os.close(self._file)


@contextmanager
def sole_daemon(home: Path) -> Iterator[None]:
    lock = LockFile(home / "daemon.lock")
    try:
        if not lock.try_lock(0):
            raise SetupError(
                f"An NSP daemon is already running in {home}, and daemon.json there has its pid. "
                "Use that one, stop it, or set NSP_HOME to another folder."
            )
        yield
    finally:
        lock.close()
