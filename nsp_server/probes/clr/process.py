"""What can be seen of a .NET process from outside, and whether it may be attached to."""

import sys
from pathlib import Path

import psutil

from nsp_server import system
from nsp_server.model.apps import Process
from nsp_server.probes.clr import programs
from nsp_server.probes.clr.artifacts import OLDEST_RUNTIME
from nsp_server.probes.clr.mono import programs as mono
from nsp_server.system.linux import proc

if sys.platform == "win32":
    from nsp_server.system.windows import pipes

LAUNCH = "Start it with `nsp launch -- COMMAND`"
NO_SOCKET = (
    "It has no diagnostics socket: DOTNET_EnableDiagnostics is 0, or the socket was removed from its temp folder. "
    f"{LAUNCH}, which needs none."
)
NOT_LAUNCHED = f"It runs on Mono, which NSP can enter only at its start. {LAUNCH}."
# A process that is starting may not have opened its socket yet.
MAY_PASS = (NO_SOCKET, NOT_LAUNCHED)
FRAMEWORK = (
    "It runs on Microsoft's .NET Framework, which NSP cannot enter. Run it on .NET 8 or later, or under Mono on Linux."
)
NO_HOOKS = (
    "Its runtimeconfig.json turns startup hooks off, as trimming does. Set "
    "`System.StartupHookProvider.IsSupported` to true, or publish it untrimmed, and restart it."
)


def runs_clr(process: Process) -> bool:
    try:
        if programs.is_host(Path(process.exe)):
            return True
        if sys.platform == "win32":
            return programs.is_managed(Path(process.exe)) or diagnostics_socket(process.pid) is not None
        # A single-file app has the runtime linked in, and is told by the file that the runtime maps its code from.
        return bool(proc.mapped_paths(process.pid, "/libcoreclr.so", "/memfd:doublemapper"))
    except OSError:
        return False


def entry_of(process: Process) -> Path:
    """Raises `OSError` if the process is gone."""
    executable = Path(process.exe)
    try:
        entry = programs.entry_of(executable, process.argv, Path(psutil.Process(process.pid).cwd()))
    except psutil.Error as error:
        raise ProcessLookupError(process.pid) from error
    if entry.exists() or entry == executable or sys.platform == "win32":
        return entry
    # The app has changed its folder since it was started by a relative path.
    mapped = proc.mapped_paths(process.pid, entry.name)
    return next((Path(path) for path in mapped if path.endswith(f"/{entry.name}")), entry)


def bridge_socket(pid: int) -> Path:
    return system.private_dir() / f"clr-{pid}.sock"


def diagnostics_socket(pid: int) -> Path | None:
    """The runtime names it after the process's start time, in clock ticks. Raises `OSError` if the process is gone."""
    if sys.platform == "win32":
        return Path(name) if pipes.exists(name := f"dotnet-diagnostic-{pid}") else None
    folder = Path(system.environment(pid).get("TMPDIR") or "/tmp")
    path = proc.locate(pid, ".").readlink() / folder / f"dotnet-diagnostic-{pid}-{proc.start_ticks(pid)}-socket"
    return path if path.is_socket() else None


def too_old(version: object) -> str:
    return f"It is for .NET {version}, which NSP cannot enter safely. Run it on .NET {OLDEST_RUNTIME} or later."


def obstacle(process: Process, entry: Path) -> str | None:
    """Why the bridge cannot be loaded into the process, with the remedy. Raises `OSError` if it is gone."""
    pid = process.pid
    if sys.platform == "win32":
        if programs.is_managed(Path(process.exe)):
            return FRAMEWORK
        if programs.forbids_hooks(entry):
            return NO_HOOKS
        return None if system.listening(bridge_socket(pid)) or diagnostics_socket(pid) else NO_SOCKET
    if system.is_stopped(pid):
        return f"It is stopped, by a signal or a debugger. Let it continue (`kill -CONT {pid}`), and attach again."
    if not (proc.shares_pids(pid) and proc.shares_folder(pid, Path("/tmp"))):
        return "It runs in a container or with a private /tmp. Run the daemon in there with it."
    if mono.is_runtime(Path(process.exe)):
        return None if bridge_socket(pid).exists() else NOT_LAUNCHED
    if programs.forbids_hooks(entry):
        return NO_HOOKS
    # The runtime itself heeds this only at startup.
    if system.environment(pid).get("DOTNET_EnableDiagnostics_Profiler") == "0":
        return f"It does not allow profilers (DOTNET_EnableDiagnostics_Profiler is 0). {LAUNCH}."
    return None if bridge_socket(pid).exists() or diagnostics_socket(pid) else NO_SOCKET
