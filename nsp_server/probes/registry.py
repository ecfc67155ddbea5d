"""The probes, in the order in which they may claim a process or a command."""

from nsp_server.probes.interface import Probe


def all_probes() -> list[Probe]:
    return []
