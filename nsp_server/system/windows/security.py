"""Whose a process is, and access lists that admit this user alone."""

import sys
from contextlib import closing
from functools import cache
from typing import Any

assert sys.platform == "win32"

import psutil
import pywintypes
import win32api
import win32con
import win32security

CLOSED_PROCESS = "is protected, or runs as administrator. Start it the way that the daemon was started."

# The list replaces what the object has, and takes nothing from its folder.
OWN_LIST = win32security.DACL_SECURITY_INFORMATION | win32security.PROTECTED_DACL_SECURITY_INFORMATION


def _user_of(pid: int) -> str | None:
    try:
        with (
            closing(win32api.OpenProcess(win32con.PROCESS_QUERY_LIMITED_INFORMATION, False, pid)) as process,
            closing(win32security.OpenProcessToken(process, win32security.TOKEN_QUERY)) as token,
        ):
            user, _ = win32security.GetTokenInformation(token, win32security.TokenUser)
    except pywintypes.error:
        return None
    return str(win32security.ConvertSidToStringSid(user))


@cache
def user() -> str | None:
    return _user_of(win32api.GetCurrentProcessId())


def is_our_pid(pid: int) -> bool:
    return _user_of(pid) == user()


def is_ours(process: psutil.Process) -> bool:
    return is_our_pid(process.pid)


def only_us(*, is_inherited: bool = False) -> Any:
    """Security attributes with which this user may do anything, and nobody else anything."""
    attributes = pywintypes.SECURITY_ATTRIBUTES()
    attributes.bInheritHandle = False
    attributes.SECURITY_DESCRIPTOR = win32security.ConvertStringSecurityDescriptorToSecurityDescriptor(
        f"D:P(A;{'OICI' if is_inherited else ''};FA;;;{user()})", win32security.SDDL_REVISION_1
    )
    return attributes


def why_denied(pid: int) -> str:
    return f"Process {pid} {CLOSED_PROCESS}"
