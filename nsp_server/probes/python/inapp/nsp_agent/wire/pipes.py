"""Waits for daemons on Windows, on a named pipe that only this user can open."""

import sys

assert sys.platform == "win32"

import _winapi
import ctypes
import os
from _thread import allocate_lock, start_new_thread

_BUFFER_BYTES = 1 << 20
_REJECT_REMOTE_CLIENTS = 8
_TOKEN_QUERY, _TOKEN_USER = 8, 1


class _Attributes(ctypes.Structure):
    _fields_ = (("size", ctypes.c_ulong), ("descriptor", ctypes.c_void_p), ("is_inherited", ctypes.c_int))


def listen() -> None:
    """An app that cannot be offered runs all the same."""
    try:
        attributes = _only_own_user()
        start_new_thread(_accept, (_new_instance(attributes, _winapi.FILE_FLAG_FIRST_PIPE_INSTANCE), attributes))
    except (OSError, RuntimeError):
        pass


def _only_own_user() -> _Attributes:
    # Copies of our own, since the app may have declared other types for the shared ones.
    security, kernel = ctypes.WinDLL("advapi32"), ctypes.WinDLL("kernel32")
    token, user, name = ctypes.c_void_p(), (ctypes.c_void_p * 32)(), ctypes.c_wchar_p()
    descriptor, size = ctypes.c_void_p(), ctypes.c_ulong()
    is_made = (
        security.OpenProcessToken(ctypes.c_void_p(-1), _TOKEN_QUERY, ctypes.byref(token))
        and security.GetTokenInformation(token, _TOKEN_USER, user, ctypes.sizeof(user), ctypes.byref(size))
        and security.ConvertSidToStringSidW(ctypes.c_void_p(user[0]), ctypes.byref(name))
        and security.ConvertStringSecurityDescriptorToSecurityDescriptorW(
            f"D:P(A;;FA;;;{name.value})", 1, ctypes.byref(descriptor), None
        )
    )
    kernel.CloseHandle(token)
    kernel.LocalFree(name)
    if not is_made:
        raise OSError
    return _Attributes(ctypes.sizeof(_Attributes), descriptor, False)


def _new_instance(attributes: _Attributes, flags: int = 0) -> int:
    return _winapi.CreateNamedPipe(
        rf"\\.\pipe\nsp-python-{os.getpid()}.sock",
        _winapi.PIPE_ACCESS_DUPLEX | _winapi.FILE_FLAG_OVERLAPPED | flags,
        _REJECT_REMOTE_CLIENTS,
        _winapi.PIPE_UNLIMITED_INSTANCES,
        _BUFFER_BYTES,
        _BUFFER_BYTES,
        0,
        ctypes.addressof(attributes),
    )


def _accept(pipe: int, attributes: _Attributes) -> None:
    try:
        while True:
            try:
                operation = _winapi.ConnectNamedPipe(pipe, overlapped=True)
                _winapi.WaitForSingleObject(operation.event, _winapi.INFINITE)
            except OSError:
                # Its client has left already, as the first read will find.
                pass
            # The next instance comes first, so that the name is never free for another to take.
            taken, pipe = pipe, _new_instance(attributes)
            start_new_thread(_serve, (taken,))
    except (OSError, RuntimeError):
        pass


def _serve(pipe: int) -> None:
    sending, is_open = allocate_lock(), True

    def receive_exactly(size: int) -> bytes:
        parts = bytearray()
        while len(parts) < size:
            operation, _ = _winapi.ReadFile(pipe, min(size - len(parts), _BUFFER_BYTES), overlapped=True)
            operation.GetOverlappedResult(True)
            parts += operation.getbuffer() or b""
        return bytes(parts)

    def send(message: bytes) -> None:
        with sending:
            # A closed handle's number may be the app's by now.
            if is_open:
                operation, _ = _winapi.WriteFile(pipe, len(message).to_bytes(4) + message, overlapped=True)
                operation.GetOverlappedResult(True)

    try:
        from .session import Session

        session = Session(send)
        while True:
            session.handle(receive_exactly(int.from_bytes(receive_exactly(4))))
    except OSError:
        pass
    finally:
        with sending:
            is_open = False
            _winapi.CloseHandle(pipe)
