"""Attaching is safe or refused, and leaves the JVM as it was."""

import asyncio
import os
import shutil
import signal
import stat
import subprocess
import tempfile
import zipfile
from pathlib import Path

import psutil
import pytest

from nsp_client import NSPAttachError
from nsp_server import system
from nsp_server.model import keys
from nsp_server.model.errors import NspError
from nsp_server.probes.jvm.artifacts import AGENT
from nsp_server.probes.jvm.probe import JvmProbe
from tests.support.browser import until
from tests.support.daemon import NSP
from tests.support.tools import need_program
from tests.targets.jvm import jdks
from tests.targets.jvm.apps import running
from tests.targets.jvm.program import PATIENT, Program, attached, candidate, depot

CLASSES = 'mbeans["java.lang:type=ClassLoading"].TotalLoadedClassCount'


async def refusal(app):
    with pytest.raises(NspError) as caught:
        await attached(app.pid).__aenter__()
    assert caught.value.code == "attach_refused"
    return caught.value.message


async def name_of(app):
    async with attached(app.pid) as mirror:
        return mirror.values["warehouse.name"]


def threads_of(app):
    return [path.read_text().strip() for path in Path(f"/proc/{app.pid}/task").glob("*/comm")]


def agent_threads(app):
    try:
        return [name for name in threads_of(app) if name.startswith("nsp-")]
    except OSError:
        return None


@pytest.mark.parametrize("version", [11, 17, "newest"])
@pytest.mark.parametrize("counters", ["-XX:+UsePerfData", "-XX:-UsePerfData"])
async def test_with_xrs_and_no_socket_no_signal_is_sent(version, counters):
    with depot(counters, version=version, env=os.environ | {"JAVA_TOOL_OPTIONS": "-Xrs"}) as app:
        socket = Path(f"/tmp/.java_pid{app.pid}")
        until(socket.exists, "the attach socket", 120)
        socket.unlink()
        assert "nsp launch" in await refusal(app)
        assert app.tell("calls") == "0"


async def test_with_xrs_the_socket_that_is_there_is_used():
    with depot("-Xrs") as app:
        assert await name_of(app) == "Central"


@pytest.mark.parametrize("counters", ["-XX:+UsePerfData", "-XX:-UsePerfData"])
@pytest.mark.parametrize("flag", ["-XX:+DisableAttachMechanism", "-XX:-EnableDynamicAgentLoading"])
async def test_a_jvm_that_forbids_it_is_listed_as_refused_and_left_alone(flag, counters):
    with depot(flag, counters, version="newest") as app:
        assert (await candidate(app.pid)).status == "refused"
        message = await refusal(app)
        assert flag in message and "nsp launch" in message
        # A thread dump would come before this answer.
        assert app.tell("calls") == "0"


@pytest.mark.parametrize("flag", ["-XX:+DisableAttachMechanism", "-XX:-EnableDynamicAgentLoading"])
async def test_flags_in_an_argument_file_count(flag, tmp_path):
    (tmp_path / "flags").write_text(f"-XX:-UsePerfData {flag}")
    with depot(f"@{tmp_path / 'flags'}") as app:
        assert flag in await refusal(app)
        assert app.tell("calls") == "0"


@pytest.mark.parametrize("version", [11, "newest"])
async def test_launch_gets_past_every_prohibition(version):
    command = depot("-Xrs", "-XX:+DisableAttachMechanism", "-XX:-EnableDynamicAgentLoading", version=version).command()
    with Program(*NSP, "launch", "--", *command) as app:
        assert (await candidate(app.pid)).status == "available"
        assert await name_of(app) == "Central"


async def test_launch_works_through_a_start_script(tmp_path):
    script = tmp_path / "start"
    script.write_text(f"#!/bin/sh\nexec {' '.join(depot('-XX:+DisableAttachMechanism').command())}\n")
    script.chmod(0o755)
    plan = JvmProbe().prepare_launch([str(script)])
    with Program(*plan.argv, env=os.environ | plan.env) as app:
        assert await name_of(app) == "Central"
    assert JvmProbe().prepare_launch(["sleep", "1"]) is None


@pytest.mark.parametrize("version", [11, 17, "newest"])
async def test_a_jvm_that_is_just_starting_is_waited_for(version):
    command = depot(version=version).command()
    with running(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        until(lambda: psutil.Process(process.pid).cmdline(), "its command line", 120)
        async with attached(process.pid) as mirror, asyncio.timeout(60):
            while "warehouse.name" not in await mirror.capture():
                await asyncio.sleep(0.05)
        assert process.communicate("calls\n") == ("ready\n0\n", None)
        assert process.returncode == 0


async def test_two_daemons_that_attach_at_once_send_one_signal():
    with depot() as app:
        assert await asyncio.gather(name_of(app), name_of(app)) == ["Central", "Central"]
        assert app.tell("calls") == "0"


async def test_a_security_manager_is_named_as_the_cause():
    with depot("-Djava.security.manager", version=11) as app:
        assert "security manager" in await refusal(app)
        assert app.tell("calls") == "0"


async def test_a_source_file_is_a_program_too():
    source = jdks.PROGRAMS / "depot" / "depot" / "Warehouse.java"
    with Program(jdks.java(17), *jdks.LIGHT, source) as app:
        assert (await candidate(app.pid)).identity == "depot.Warehouse"
        async with attached(app.pid) as mirror:
            assert {keys.split(key)[0] for key in mirror.values} == {"warehouse"}
            # Compiled with no debug tables.
            assert await mirror.call("warehouse.restock", arg0="A-1", arg1=1) == 4


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can make a mount namespace")
async def test_a_jvm_with_its_own_file_system_gets_a_copy_of_the_agent():
    hidden = (AGENT.ensure(), system.private_dir())
    hide = 'mount -t tmpfs none "$0" && mount -t tmpfs -o mode=700 none "$1" && shift && exec "$@"'
    with Program(need_program("unshare"), "--mount", "sh", "-c", hide, *hidden, *depot().command()) as app:
        assert await name_of(app) == "Central"


async def test_a_stopped_jvm_is_refused():
    with depot() as app:
        app.process.send_signal(signal.SIGSTOP)
        until(lambda: psutil.Process(app.pid).status() == psutil.STATUS_STOPPED, "the stop", 120)
        assert "stopped" in await refusal(app)
        app.process.send_signal(signal.SIGCONT)
        assert app.tell("calls") == "0"


async def test_a_program_that_is_only_called_java_is_not_signalled(tmp_path, monkeypatch):
    monkeypatch.setattr("nsp_server.probes.jvm.attach.START_TIMEOUT_S", 0.2)
    with running([shutil.copy(shutil.which("sleep"), tmp_path / "java"), "600"]) as process:
        assert "is not HotSpot" in await refusal(process)
        assert process.poll() is None


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can start a process as another user")
async def test_another_users_jvm_is_refused(serve):
    with tempfile.TemporaryDirectory() as folder:
        classes = shutil.copytree(jdks.compiled("depot"), folder, dirs_exist_ok=True)
        Path(folder).chmod(0o755)
        command = [need_program("java"), "-XX:-UsePerfData", "-cp", classes, "depot.Warehouse"]
        with running(command, user=65534, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
            assert process.stdout.readline() == "ready\n"
            with pytest.raises(NSPAttachError, match="user"):
                serve(process.pid).blocking().get_state(process.pid)
            assert process.communicate("calls\n") == ("0\n", None)


@pytest.mark.parametrize("version", [11, "newest"])
async def test_a_hundred_attaches_leak_nothing_and_the_app_exits_normally(version):
    with depot("-Xcheck:jni", version=version) as app:

        async def cycle():
            async with attached(app.pid) as mirror:
                assert await mirror.call("warehouse.echo", text="hello") == "hello"
                return (await mirror.connection.read(CLASSES, PATIENT)).values[CLASSES]

        def holdings():
            until(lambda: agent_threads(app) == ["nsp-listener"], "the agent's threads to end", 120)
            return psutil.Process(app.pid).num_fds()

        # Reflection makes a class for a method once it has been called some fifteen times.
        warm = [await cycle() for _ in range(20)][-1]
        descriptors = holdings()
        counts = [await cycle() for _ in range(100)]
        assert counts[-1] - warm < 20
        assert holdings() <= descriptors

        (socket,) = system.private_dir().glob(f"jvm-{app.pid}-*.sock")
        assert stat.S_IMODE(socket.stat().st_mode) == 0o600
        async with attached(app.pid) as mirror:
            hanging = asyncio.ensure_future(mirror.call("warehouse.hang"))
            await mirror.capture()
            assert app.process.communicate("") == ("", None)
            await asyncio.gather(hanging, return_exceptions=True)
        assert app.process.returncode == 0
        assert not socket.exists()


async def test_the_agent_is_reused_and_comes_back_if_its_socket_is_removed():
    with depot() as app:
        await name_of(app)
        attach_socket = Path(f"/tmp/.java_pid{app.pid}")
        attach_socket.rename(hidden := attach_socket.with_suffix(".hidden"))
        assert await name_of(app) == "Central"
        assert not attach_socket.exists()
        hidden.rename(attach_socket)

        next(system.private_dir().glob(f"jvm-{app.pid}-*.sock")).unlink()
        assert await name_of(app) == "Central"
        until(lambda: agent_threads(app) == ["nsp-listener"], "the agent's threads to end", 120)


async def test_a_runtime_with_only_the_base_module_and_a_small_heap():
    with depot("--limit-modules", "java.base", "-Xmx24m") as app:
        app.tell("rows 30000")
        async with attached(app.pid) as mirror:
            assert mirror.cuts["warehouse.rows"].size == 30_000
            assert not mirror.under("mbeans")
            assert await mirror.call("warehouse.restock", sku="A-1", amount=1) == 4


async def test_a_jar_is_known_by_its_main_class(tmp_path):
    classes = jdks.compiled("depot")
    with zipfile.ZipFile(tmp_path / "depot-1.0.jar", "w") as jar:
        jar.writestr("META-INF/MANIFEST.MF", "Manifest-Version: 1.0\r\nMain-Class: depot.Ware\r\n house\r\n")
        for path in classes.rglob("*.class"):
            jar.write(path, path.relative_to(classes))
    with Program(jdks.java(17), "-jar", tmp_path / "depot-1.0.jar") as app:
        assert (await candidate(app.pid)).identity == "depot.Warehouse"
        assert await name_of(app) == "Central"
