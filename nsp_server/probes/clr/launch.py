"""`nsp launch` for .NET: the profiler and the bridge are named in the environment, so no socket is needed."""

import os
import shutil
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from nsp_server.model.errors import Code, NspError
from nsp_server.probes.clr import process, programs
from nsp_server.probes.clr.artifacts import NEWEST_SDK, OLDEST_RUNTIME
from nsp_server.probes.clr.attach import build
from nsp_server.probes.clr.diagnostics import PROFILER_ID
from nsp_server.probes.clr.mono import artifacts as mono_artifacts
from nsp_server.probes.clr.mono import programs as mono
from nsp_server.probes.interface import Launch


def prepare(command: Sequence[str]) -> Launch | None:
    found = shutil.which(command[0])
    if found and sys.platform == "win32" and programs.is_managed(Path(found)):
        raise NspError(Code.ATTACH_REFUSED, f"NSP could not attach to {Path(found).stem}. {process.FRAMEWORK}")
    if found and (runtime := mono.runtime_behind(Path(found).resolve())):
        return Launch(command, mono.environment(mono_artifacts.bridge_for(runtime), os.environ))
    if found is None or not programs.is_host(executable := Path(found).resolve()):
        return None
    entry = programs.entry_of(executable, command, Path.cwd())
    # What `dotnet run` will start is not known yet, so it gets the oldest bridge that an installed SDK can build.
    major = programs.target_major(entry) or NEWEST_SDK
    if major < OLDEST_RUNTIME or programs.forbids_hooks(entry):
        cause = process.too_old(major) if major < OLDEST_RUNTIME else process.NO_HOOKS
        raise NspError(Code.ATTACH_REFUSED, f"NSP could not attach to {programs.name_of(entry)}. {cause}")
    return Launch(command, environment(*build(major, executable), os.environ))


def environment(profiler: Path, bridge: Path, inherited: Mapping[str, str]) -> dict[str, str]:
    if any(sign in f"{profiler}{bridge}" for sign in f"{os.pathsep};="):
        raise NspError(
            Code.ATTACH_REFUSED, f".NET cannot be given {bridge}, as it has one of `:;=`. Set XDG_CACHE_HOME elsewhere."
        )

    def setting(name: str) -> str:
        return inherited.get(f"DOTNET_{name}", inherited.get(f"COMPlus_{name}", ""))

    others = inherited.get("CORECLR_NOTIFICATION_PROFILERS", "")
    added = {
        "DOTNET_STARTUP_HOOKS": os.pathsep.join(filter(None, [inherited.get("DOTNET_STARTUP_HOOKS"), str(bridge)])),
        "DOTNET_EnableDiagnostics_Profiler": "1",
        "CORECLR_ENABLE_NOTIFICATION_PROFILERS": "1",
    }
    if setting("EnableDiagnostics") == "0":
        added |= {
            "DOTNET_EnableDiagnostics": "1",
            "DOTNET_EnableDiagnostics_IPC": "0",
            "DOTNET_EnableDiagnostics_Debugger": "0",
        }
    # Profilers are let in for this one alone: whatever was shut out stays out.
    if "0" in (setting("EnableDiagnostics"), setting("EnableDiagnostics_Profiler")):
        added["CORECLR_ENABLE_PROFILING"], others = "0", ""
    if inherited.get("CORECLR_ENABLE_NOTIFICATION_PROFILERS", "0") == "0":
        others = ""
    return added | {"CORECLR_NOTIFICATION_PROFILERS": f"{profiler}={{{PROFILER_ID}}};{others}"}
