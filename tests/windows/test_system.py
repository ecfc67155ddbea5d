"""Who may open what, and whom the daemon will talk to."""

import asyncio
import os
import subprocess
import sys

import pytest
import win32security

from nsp_server import system
from nsp_server.system.windows import pipes, security
from tests.support.daemon import Daemon
from tests.windows.targets import LaunchedJvm, LaunchedNode, LaunchedPython


class Echo(asyncio.Protocol):
    def connection_made(self, transport):
        self.transport = transport

    def data_received(self, data):
        self.transport.write(data)


def admitted(descriptor):
    entries = descriptor.GetSecurityDescriptorDacl()
    return {win32security.ConvertSidToStringSid(entries.GetAce(at)[-1]) for at in range(entries.GetAceCount())}


async def admitted_to_pipe(name, pid):
    with await pipes.open_pipe(name, pid) as pipe:
        return admitted(win32security.GetKernelObjectSecurity(pipe.handle, win32security.DACL_SECURITY_INFORMATION))


async def test_a_channel_carries_megabytes_for_several_clients_and_admits_only_its_user():
    channel = system.private_dir() / f"test-{os.getpid()}.sock"
    assert not system.listening(channel)
    async with system.serve(channel, Echo):
        assert system.listening(channel)
        for reader, writer in await asyncio.gather(*(system.open_streams(channel) for _ in range(3))):
            writer.write(sent := os.urandom(3_000_000))
            assert await reader.readexactly(len(sent)) == sent
            writer.close()
        assert await admitted_to_pipe(f"nsp-{channel.name}", os.getpid()) == {security.user()}


async def test_a_pipe_that_another_process_serves_is_refused():
    channel = system.private_dir() / f"test-{os.getpid() + 4}.sock"
    async with system.serve(channel, Echo):
        with pytest.raises(ConnectionRefusedError, match="does not belong"):
            await system.open_streams(channel)


@pytest.mark.parametrize(("target", "name"), [(LaunchedPython, "python-{}"), (LaunchedNode, "v8-node-{}")])
async def test_an_attached_agent_admits_only_its_user(target, name, serve):
    with target() as app:
        async with serve(app.process.pid).client() as client:
            await client.wait_for_app(app.pid)
            assert await admitted_to_pipe(f"nsp-{name.format(app.pid)}.sock", app.pid) == {security.user()}


async def test_the_jvm_agent_admits_only_its_user():
    from nsp_server.probes.jvm.artifacts import AGENT, build_id

    with LaunchedJvm() as app:
        assert await admitted_to_pipe(f"nsp-jvm-{app.pid}-{build_id(AGENT.ensure())}.sock", app.pid) == {
            security.user()
        }


def test_the_key_and_the_database_admit_only_their_user(tmp_path):
    with Daemon(tmp_path, [os.getpid()], key=None):
        for name in ("owner.key", "nsp.db", "nsp.db-wal"):
            found = win32security.GetFileSecurity(str(tmp_path / name), win32security.DACL_SECURITY_INFORMATION)
            # Wine keeps the list as Unix permissions, and adds the system's own account when it reads them back.
            assert admitted(found) - {"S-1-5-18"} == {security.user()}, name


def test_the_loop_has_a_fine_clock():
    code = """if True:
        import time
        from nsp_server import system
        async def main():
            print(min(-time.monotonic() + time.monotonic() or 1 for _ in range(1000)))
        system.run(main)"""
    assert float(subprocess.check_output([sys.executable, "-c", code])) < 0.0005
