"""Locks between processes. The system frees them when their holder dies, and a child does not inherit them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from nsp_server import system
from nsp_server.model.errors import SetupError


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
            system.set_lock(self._file, at, is_locked=True)
        except (BlockingIOError, PermissionError):
            return False
        return True

    def unlock(self, at: int) -> None:
        system.set_lock(self._file, at, is_locked=False)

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
