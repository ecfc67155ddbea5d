"""A JVM as Linux shows it, in its own namespaces if it has any."""

import re
from functools import cached_property
from pathlib import Path

from nsp_server import system
from nsp_server.model.apps import Process
from nsp_server.probes.jvm import perfdata
from nsp_server.probes.jvm.artifacts import OLDEST_JAVA
from nsp_server.probes.jvm.command import Program, expanded, program_of
from nsp_server.probes.jvm.location import location_of
from nsp_server.system.linux import handles, proc

LAUNCH_REMEDY = "Start it with `nsp launch -- java …`, which loads the agent from the start."

_OPTION_VARIABLES = ("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS")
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
        return proc.inner_pid(self.pid)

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
        return proc.locate(self.pid, path)

    def counters(self) -> dict[str, int | str]:
        """A file left by an earlier process with this pid does not count."""
        mapped = [path for path in self._mapped("/hsperfdata_") if path.endswith(f"/{self.inner_pid}")]
        return perfdata.read(self.locate(mapped[0])) if mapped else {}

    def obstacle(self) -> str | None:
        """Why no agent can ever be loaded into it now, with the remedy."""
        counters, options = self.counters(), self._options()
        version = str(counters.get("java.property.java.vm.specification.version", OLDEST_JAVA))
        if version.partition(".")[0].isdigit() and int(version.partition(".")[0]) < OLDEST_JAVA:
            return f"It runs on Java {version}, and NSP needs {OLDEST_JAVA} or later. Run it on a newer JVM."
        if self._mapped("/libj9vm"):
            return "It runs on OpenJ9, which NSP cannot attach to. Run it on a HotSpot JVM."
        capabilities = str(counters.get("sun.rt.jvmCapabilities", ""))
        if capabilities.startswith("0") or (not capabilities and _last_flag(options, "DisableAttachMechanism") == "+"):
            return f"It was started with -XX:+DisableAttachMechanism. {LAUNCH_REMEDY}"
        if _last_flag(options, "EnableDynamicAgentLoading") == "-":
            return f"It was started with -XX:-EnableDynamicAgentLoading, which forbids late agents. {LAUNCH_REMEDY}"
        return None

    def has_started(self) -> bool:
        """Whether HotSpot is past its start. Without counters that is a guess, by the threads that it starts last."""
        if counters := self.counters():
            return bool(counters.get("sun.rt.createVmEndTime"))
        return proc.thread_names(self.pid) >= {"Service Thread", "VM Periodic Tas"}

    def takes_attach_signal(self) -> bool:
        """Without HotSpot's own handler SIGQUIT would end the process, or run a handler of the app's."""
        options = self._options()
        reduces_signals = "-Xrs" in options or _last_flag(options, "ReduceSignalUsage") == "+"
        has_handler = handles.catches(self.pid, "SIGQUIT") and _SIGNAL_THREAD in proc.thread_names(self.pid)
        return has_handler and not reduces_signals

    def _options(self) -> list[str]:
        """The JVM's flags, as far as they can be seen. The counters have those from files too."""
        counters = self.counters()
        if "java.rt.vmArgs" in counters:
            return f"{counters.get('java.rt.vmFlags', '')} {counters['java.rt.vmArgs']}".split()
        environment = system.environment(self.pid)
        inherited = (environment.get(name, "").split() for name in _OPTION_VARIABLES)
        return [*(word for words in inherited for word in words), *expanded(self.process.argv, self.locate)]

    def _mapped(self, part: str) -> list[str]:
        try:
            return proc.mapped_paths(self.pid, part)
        except OSError:
            return []


def _last_flag(options: list[str], name: str) -> str:
    """`+`, `-` or nothing."""
    signs = [match[1] for option in options if (match := re.fullmatch(rf"(?:-XX:)?([+-]){name}", option))]
    return signs[-1] if signs else ""
