"""The probes, in the order in which they may claim a process or a command."""

from nsp_server.probes.clr.probe import ClrProbe
from nsp_server.probes.interface import Probe
from nsp_server.probes.jvm.probe import JvmProbe
from nsp_server.probes.native.probe import NativeProbe
from nsp_server.probes.python.probe import PythonProbe
from nsp_server.probes.v8.probe import V8Probe


def all_probes() -> list[Probe]:
    return [V8Probe(), JvmProbe(), ClrProbe(), PythonProbe(), NativeProbe()]
