"""A JVM as `/proc` shows it, in its own namespaces if it has any."""

import os
import re
import signal
from functools import cached_property
from pathlib import Path

from nsp_server import system
from nsp_server.model.apps import Process
from nsp_server.probes.jvm import perfdata
from nsp_server.probes.jvm.artifacts import OLDEST_JAVA
from nsp_server.probes.jvm.command import Program, expanded, program_of
from nsp_server.probes.jvm.location import location_of

LAUNCH_REMEDY = "Start it with `nsp launch -- java …`, which loads the agent from the start."

_OPTION_VARIABLES = (b"JAVA_TOOL_OPTIONS", b"JDK_JAVA_OPTIONS", b"_JAVA_OPTIONS")
# HotSpot starts this thread once it is able to act on a signal.
_SIGNAL_THREAD = "Signal Dispatch"


def is_java(executable: str) -> bool:
    # A JDK that was upgraded under a running app leaves this mark.
    return Path(executable.removesuffix(" (deleted)")).name.lower() in ("java", "java.exe", "javaw.exe")


class Target:
    def __init__(self, process: Process) -> None:
        self.process = process
        self.pid = process.pid

    @cached_property
    def inner_pid(self) -> int:
        """Its pid as it knows it."""
        return int(system.status(self.pid).get("NSpid", str(self.pid)).split()[-1])

    @cached_property
    def program(self) -> Program:
        if is_java(self.process.exe):
            return program_of(self.process.argv[1:], self.locate)
        return program_of(str(self.counters().get("sun.rt.javaCommand", "")).split()[:1], self.locate)

    @cached_property
    def location(self) -> str:
        arguments = self.process.argv[1:] if is_java(self.process.exe) else ()
        class_path = str(self.counters().get("java.property.java.class.path", ""))
        return location_of(arguments, self.program.main_class, class_path, self.locate)

    @property
    def attach_socket(self) -> Path:
        return self.locate(f"/tmp/.java_pid{self.inner_pid}")

    def locate(self, path: str | Path) -> Path:
        """A path of its own, as we can reach it."""
        return system.proc(self.pid, "root" if Path(path).is_absolute() else "cwd", str(path).lstrip("/"))

    def counters(self) -> dict[str, int | str]:
        """A file left by an earlier process with this pid does not count."""
        mapped = re.search(rf"/\S*hsperfdata_[^/\n]+/{self.inner_pid}$", self._read("maps"), re.MULTILINE)
        return perfdata.read(self.locate(mapped[0])) if mapped else {}

    def obstacle(self) -> str | None:
        """Why no agent can ever be loaded into it now, with the remedy."""
        counters, options = self.counters(), self._options()
        version = str(counters.get("java.property.java.vm.specification.version", OLDEST_JAVA))
        if version.partition(".")[0].isdigit() and int(version.partition(".")[0]) < OLDEST_JAVA:
            return f"It runs on Java {version}, and NSP needs {OLDEST_JAVA} or later. Run it on a newer JVM."
        if "/libj9vm" in self._read("maps"):
            return "It runs on OpenJ9, which NSP cannot attach to. Run it on a HotSpot JVM."
        capabilities = str(counters.get("sun.rt.jvmCapabilities", ""))
        if capabilities.startswith("0") or (not capabilities and _last_flag(options, "DisableAttachMechanism") == "+"):
            return f"It was started with -XX:+DisableAttachMechanism. {LAUNCH_REMEDY}"
        if _last_flag(options, "EnableDynamicAgentLoading") == "-":
            return f"It was started with -XX:-EnableDynamicAgentLoading, which forbids late agents. {LAUNCH_REMEDY}"
        return None

    def is_stopped(self) -> bool:
        return system.status(self.pid).get("State", "").startswith(("T", "t"))

    def has_started(self) -> bool:
        """Whether HotSpot is past its start. Without counters that is a guess, by the threads that it starts last."""
        if counters := self.counters():
            return bool(counters.get("sun.rt.createVmEndTime"))
        return self._thread_names() >= {"Service Thread", "VM Periodic Tas"}

    def takes_attach_signal(self) -> bool:
        """Without HotSpot's own handler SIGQUIT would end the process, or run a handler of the app's."""
        options = self._options()
        reduces_signals = "-Xrs" in options or _last_flag(options, "ReduceSignalUsage") == "+"
        return (
            system.catches(self.pid, signal.SIGQUIT) and not reduces_signals and _SIGNAL_THREAD in self._thread_names()
        )

    def _options(self) -> list[str]:
        """The JVM's flags, as far as they can be seen. The counters have those from files too."""
        counters = self.counters()
        if "java.rt.vmArgs" in counters:
            return f"{counters.get('java.rt.vmFlags', '')} {counters['java.rt.vmArgs']}".split()
        variables = (os.fsencode(entry).partition(b"=") for entry in self._read("environ").split("\0"))
        inherited = (os.fsdecode(value).split() for name, _, value in variables if name in _OPTION_VARIABLES)
        return [*(word for words in inherited for word in words), *expanded(self.process.argv, self.locate)]

    def _thread_names(self) -> set[str]:
        try:
            return {self._read("task", task.name, "comm").strip() for task in system.proc(self.pid, "task").iterdir()}
        except OSError:
            return set()

    def _read(self, *parts: str) -> str:
        try:
            return os.fsdecode(system.proc(self.pid, *parts).read_bytes())
        except OSError:
            return ""


def _last_flag(options: list[str], name: str) -> str:
    """`+`, `-` or nothing."""
    signs = [match[1] for option in options if (match := re.fullmatch(rf"(?:-XX:)?([+-]){name}", option))]
    return signs[-1] if signs else ""
