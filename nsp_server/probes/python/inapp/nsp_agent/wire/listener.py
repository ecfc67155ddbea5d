"""Waits for daemons on a socket that only this user can reach. A forked child gets one of its own."""

import _socket
import atexit
import os
import sys

# Taken now, before gevent or eventlet can put green ones in their place.
from _thread import allocate_lock, start_new_thread

__all__ = ["allocate_lock", "start", "start_new_thread"]

_SO_PEERCRED_SIZE = 12
_sockets: "dict[_socket.socket, int]" = {}
_is_started = False


def start() -> None:
    global _is_started
    if not _is_started:
        _is_started = True
        if sys.platform == "win32":
            from .pipes import listen

            listen()
        else:
            os.register_at_fork(after_in_child=_start_in_child)
            atexit.register(_unlink)
            _listen()


def _path() -> str:
    return f"/tmp/nsp-{os.geteuid()}/python-{os.getpid()}.sock"


def _unlink() -> None:
    try:  # noqa: SIM105
        os.unlink(_path())
    except OSError:
        pass


def _listen() -> None:
    """An app that cannot be offered runs all the same."""
    try:
        folder = os.path.dirname(_path())
        os.makedirs(folder, 0o700, exist_ok=True)
        found = os.lstat(folder)
        if found.st_uid != os.geteuid() or found.st_mode & 0o077:
            return
        _unlink()
        server = _own(_socket.socket(_socket.AF_UNIX))
        server.bind(_path())
        server.listen()
        start_new_thread(_accept, (server,))
    except (OSError, RuntimeError):
        pass


def _own(socket: _socket.socket) -> _socket.socket:
    socket.settimeout(None)
    _sockets[socket] = os.fstat(socket.fileno()).st_ino
    return socket


def _is_still_ours(socket: _socket.socket) -> bool:
    """An app that makes itself a daemon closes every descriptor, and its own files then get their numbers."""
    try:
        return os.fstat(socket.fileno()).st_ino == _sockets.get(socket)
    except OSError:
        return False


def _close(socket: _socket.socket) -> None:
    if _is_still_ours(socket):
        socket.close()
    else:
        socket.detach()
    _sockets.pop(socket, None)


def _start_in_child() -> None:
    for socket in list(_sockets):
        _close(socket)
    _listen()


def _accept(server: _socket.socket) -> None:
    try:
        while _is_still_ours(server):
            descriptor, _ = server._accept()  # type: ignore[attr-defined]
            start_new_thread(_serve, (_own(_socket.socket(fileno=descriptor)),))
    except (OSError, RuntimeError):
        pass
    was_taken = not _is_still_ours(server)
    _close(server)
    if was_taken:
        _listen()


def _serve(socket: _socket.socket) -> None:
    sending = allocate_lock()

    def receive_exactly(size: int) -> bytes:
        parts = bytearray()
        while len(parts) < size:
            if not (part := socket.recv(min(size - len(parts), 1 << 20))):
                raise EOFError
            parts += part
        return bytes(parts)

    def send(message: bytes) -> None:
        with sending:
            if _is_still_ours(socket):
                socket.sendall(len(message).to_bytes(4) + message, getattr(_socket, "MSG_NOSIGNAL", 0))

    try:
        if sys.platform == "linux":
            peer = socket.getsockopt(_socket.SOL_SOCKET, _socket.SO_PEERCRED, _SO_PEERCRED_SIZE)
            if int.from_bytes(peer[4:8], sys.byteorder) != os.geteuid():
                return
        from .session import Session

        session = Session(send)
        while _is_still_ours(socket):
            session.handle(receive_exactly(int.from_bytes(receive_exactly(4))))
    except (EOFError, OSError):
        pass
    finally:
        _close(socket)
