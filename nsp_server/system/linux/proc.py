"""What `/proc` shows of a process. Unless it says otherwise, each raises `OSError` if the process is gone."""

import os
import struct
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

_AT_ENTRY = 9
_EPOLL_WAITS = ("do_epoll_wait", "ep_poll")


class Mapping(NamedTuple):
    start: int
    end: int
    permissions: str
    offset: int
    path: str


def file(pid: int, *parts: str) -> Path:
    return Path("/proc", str(pid), *parts)


def status(pid: int) -> dict[str, str]:
    """The fields of its `status` file; none where there is no such file."""
    if sys.platform != "linux":
        return {}
    try:
        lines = file(pid, "status").read_text(errors="replace").splitlines()
    except OSError:
        return {}
    return {name: value.strip() for name, _, value in (line.partition(":") for line in lines)}


def start_ticks(pid: int) -> int:
    """When it started, in clock ticks since the boot."""
    return int(file(pid, "stat").read_bytes().rpartition(b")")[2].split()[19])


def thread_names(pid: int) -> set[str]:
    """Empty if it is gone."""
    names = set()
    with suppress(OSError):
        for thread in file(pid, "task").iterdir():
            with suppress(OSError):
                names.add(os.fsdecode((thread / "comm").read_bytes()).strip())
    return names


# Its files and memory.


def locate(pid: int, path: str | Path) -> Path:
    """A path of its own, as we can reach it."""
    return file(pid, "root" if Path(path).is_absolute() else "cwd", str(path).lstrip("/"))


def executable(pid: int) -> Path:
    """The file that is running, even if another has taken its name."""
    return file(pid, "exe")


def entry_address(pid: int) -> int:
    vector = dict(struct.iter_unpack("<QQ", file(pid, "auxv").read_bytes()))
    if _AT_ENTRY not in vector:
        raise ProcessLookupError(pid)
    return int(vector[_AT_ENTRY])


def mappings(pid: int) -> list[Mapping]:
    found = []
    for line in file(pid, "maps").read_bytes().splitlines():
        span, permissions, offset, _, _, *path = os.fsdecode(line).split(maxsplit=5)
        start, end = (int(bound, 16) for bound in span.split("-"))
        found.append(Mapping(start, end, permissions, int(offset, 16), "".join(path)))
    return found


def mapped_paths(pid: int, *parts: str) -> list[str]:
    """Of the mapped files whose paths hold one of these. It is quick enough to ask of every process."""
    listing = os.fsdecode(file(pid, "maps").read_bytes())
    held = [part for part in parts if part in listing]
    return [line.split(maxsplit=5)[-1] for part in held for line in listing.split("\n") if part in line]


# Its namespaces.


def _numbers(pid: int) -> list[str]:
    """Its pid in each namespace, from ours inwards."""
    return status(pid).get("NSpid", "").split()


def inner_pid(pid: int) -> int:
    """Its pid as it knows it. Never raises."""
    return int(numbers[-1]) if (numbers := _numbers(pid)) else pid


def outer_pid(pid: int, *, seen_by: int) -> int | None:
    """Our number for a descendant that a process in a sandbox calls `pid`. None if it has no such descendant."""
    if (depth := len(_numbers(seen_by))) <= 1:
        return pid
    try:
        family = psutil.Process(seen_by).children(recursive=True)
    except psutil.Error:
        return None
    return next((member.pid for member in family if _numbers(member.pid)[depth - 1 : depth] == [str(pid)]), None)


def shares_pids(pid: int) -> bool:
    """With us, as in the next two. None of the three raises."""
    return len(_numbers(pid)) == len(_numbers(os.getpid()))


def shares_network(pid: int) -> bool:
    return _is_same(file(pid, "ns", "net"), file(os.getpid(), "ns", "net"))


def shares_folder(pid: int, folder: Path) -> bool:
    return _is_same(locate(pid, folder), folder)


def _is_same(theirs: Path, ours: Path) -> bool:
    try:
        return theirs.samefile(ours)
    except OSError:
        return False


# Its event loops, each of which is an epoll descriptor.


def epolls(pid: int) -> list[int]:
    found = []
    for path in file(pid, "fd").iterdir():
        with suppress(FileNotFoundError):
            if path.readlink().name == "anon_inode:[eventpoll]":
                found.append(int(path.name))
    return sorted(found)


def watched_by(pid: int, epoll: int) -> set[int]:
    lines = file(pid, "fdinfo", str(epoll)).read_text().splitlines()
    return {int(line.split()[1]) for line in lines if line.startswith("tfd:")}


def awaited_epoll(pid: int) -> int | None:
    """The one that the main thread is waiting on. Raises `PermissionError` if it is on one, and Yama hides which."""
    if not file(pid, "wchan").read_text().startswith(_EPOLL_WAITS):
        return None
    call = file(pid, "syscall").read_text().split()
    return int(call[1], 16) if len(call) > 1 else None
