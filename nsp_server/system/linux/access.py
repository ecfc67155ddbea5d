"""The kernel's rules on who may read a process."""

import os
import sys
from pathlib import Path

from nsp_server.system.linux import proc
from nsp_server.system.linux.memory import libc

PTRACE_SCOPE = Path("/proc/sys/kernel/yama/ptrace_scope")

POLICIES = {
    1: (
        "kernel.yama.ptrace_scope is 1, so a process is open only to its ancestors",
        "Start the program with `nsp launch -- COMMAND`.",
    ),
    2: (
        "kernel.yama.ptrace_scope is 2, so only processes with CAP_SYS_PTRACE may read others",
        "Give the daemon that capability, or run `sudo sysctl kernel.yama.ptrace_scope=1` and use `nsp launch`.",
    ),
    3: (
        "kernel.yama.ptrace_scope is 3, so no process may read another",
        "Set it to 1 in /etc/sysctl.d, reboot, and use `nsp launch`.",
    ),
}
"""The cause and the remedy under each of Yama's restrictive policies."""

_PR_SET_PTRACER = 0x59616D61
_PR_SET_PTRACER_ANY = 2**64 - 1


def ptrace_scope() -> int:
    try:
        return int(PTRACE_SCOPE.read_text())
    except FileNotFoundError:
        return 0


def open_to_own_user() -> None:
    """Exempts this process, and what it executes, from the descendants-only policy.

    It names no daemon, so that one which starts later can attach too. Without Yama the call fails, and is not needed.
    """
    libc().prctl(_PR_SET_PTRACER, _PR_SET_PTRACER_ANY, 0, 0, 0)


def why_denied(pid: int) -> str:
    """The cause and the remedy, in the order in which the kernel checks."""
    assert sys.platform != "win32"
    theirs, ours = proc.status(pid), proc.status(os.getpid())
    denied = f"The kernel denies access to process {pid}"
    for field, kind, own in (("Uid", "user", os.getuid()), ("Gid", "group", os.getgid())):
        if others := set(theirs.get(field, "").split()[:3]) - {str(own)}:
            return f"{denied}: it runs as another {kind} ({min(others)}). Run the daemon as that {kind}."
    if int(theirs.get("CapPrm", "0"), 16) & ~int(ours.get("CapPrm", "0"), 16):
        return f"{denied}: it has capabilities that the daemon lacks. Run both with the same ones."
    if _hides_its_executable(pid):
        return (
            f"{denied}: it has closed itself to debuggers (PR_SET_DUMPABLE), or a security module has closed it. "
            "Turn that off, or give the daemon CAP_SYS_PTRACE."
        )
    if policy := POLICIES.get(ptrace_scope()):
        return f"{denied}: {policy[0]}. {policy[1]}"
    return (
        f"{denied}: a security module or a seccomp filter forbids it. Allow the daemon ptrace access "
        "and process_vm_readv; in a container, add the SYS_PTRACE capability."
    )


def _hides_its_executable(pid: int) -> bool:
    """Yama never does that."""
    try:
        proc.executable(pid).readlink()
    except OSError as error:
        return isinstance(error, PermissionError)
    return False
