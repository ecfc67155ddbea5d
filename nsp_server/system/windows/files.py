"""Private files, locks and durability."""

import os
import sys
from functools import cache
from pathlib import Path

assert sys.platform == "win32"

import msvcrt

import pywintypes
import win32security
from platformdirs import user_data_path

from nsp_server.system.windows.security import OWN_LIST, only_us


def private_dir() -> Path:
    if not (path := _private_path()).is_dir():
        path.mkdir(parents=True, exist_ok=True)
        make_private(path)
    return path


@cache
def _private_path() -> Path:
    # Not TEMP or NSP_HOME, on which two daemons may disagree.
    return user_data_path("nsp-run", appauthor=False)


def make_private(path: Path) -> None:
    allowed = only_us(is_inherited=path.is_dir()).SECURITY_DESCRIPTOR.GetSecurityDescriptorDacl()
    try:
        win32security.SetNamedSecurityInfo(str(path), win32security.SE_FILE_OBJECT, OWN_LIST, None, None, allowed, None)
    except pywintypes.error as error:
        raise OSError(None, error.strerror, str(path), error.winerror) from error


def set_lock(file: int, at: int, *, is_locked: bool) -> None:
    os.lseek(file, at, os.SEEK_SET)
    msvcrt.locking(file, msvcrt.LK_NBLCK if is_locked else msvcrt.LK_UNLCK, 1)


def claim(folder: Path) -> bool:
    held = os.open(folder / "nsp.lock", os.O_RDWR | os.O_CREAT)
    try:
        set_lock(held, 0, is_locked=True)
    except PermissionError:
        os.close(held)
        return False
    return True


def sync(file: int) -> None:
    os.fsync(file)


def allow_open_files(count: int) -> None:
    """Sockets and pipes are handles, of which a process may have millions."""
