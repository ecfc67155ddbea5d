"""The ways into a Node process, and the processes that must be left alone."""

import asyncio
import os
import shutil
import signal
import socket
import subprocess

import psutil
import pytest

from nsp_server.model.errors import Code, NspError
from nsp_server.probes.v8.endpoints import ports_of, socket_path
from nsp_server.probes.v8.node import inspector, wake
from tests.support.browser import evaluate, until
from tests.support.daemon import NSP
from tests.support.tools import need_cached, need_program

# Answers each line, and ends by running out of work, which anything left referenced would prevent.
APP = """
globalThis.stock = { apples: 3 };
process.stdin.on("data", () => console.log("alive"));
setImmediate(() => console.log("ready"));
"""


@pytest.fixture(params=["system", "24"])
def any_node(request):
    return need_program("node") if request.param == "system" else need_cached("node-24", "env", "bin", "node")


@pytest.fixture
def script(tmp_path):
    def write(source=APP, name="pantry.js"):
        (tmp_path / name).write_text(source)
        return tmp_path / name

    return write


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def plain(node, path, *options):
    """No inspector. Its port is chosen only so that tests do not compete for the default one."""
    return [node, f"--inspect-port={free_port()}", *options, path]


def answer(process):
    process.stdin.write("?\n")
    process.stdin.flush()
    return process.stdout.readline().strip()


def exit_code(process):
    process.stdin.close()
    return process.wait(60)


async def refusal(watch, **options):
    with pytest.raises(NspError) as caught:
        await watch.probe.open(await watch.app(), **options)
    assert caught.value.code == Code.ATTACH_REFUSED
    assert "nsp launch" in caught.value.message
    return caught.value.message


async def test_a_signal_needs_consent_and_leaves_no_port(any_node, script, start, lookout):
    process = start(plain(any_node, script()))
    watch = lookout(process.pid)
    app = await watch.app()
    assert (app.status, app.name) == ("needs_consent", "pantry")
    assert "--signal" in await refusal(watch)
    assert ports_of(process.pid) == []

    host = await watch.probe.open(app, signal=True)
    assert await evaluate(host.session, "stock.apples") == 3
    assert ports_of(process.pid) == []
    assert (await watch.app()).status == "available"
    # Still attached, it exits as it would have.
    assert exit_code(process) == 0
    assert not socket_path("node", process.pid).exists()


async def test_an_inspector_that_was_open_stays_open_and_does_not_block_the_exit(any_node, script, start, lookout):
    process = start([any_node, "--inspect=127.0.0.1:0", script(name="pantry.mjs")])
    ports = ports_of(process.pid)
    watch = lookout(process.pid)
    host = await watch.probe.open(await watch.app())
    assert await evaluate(host.session, "stock.apples") == 3
    assert ports_of(process.pid) == ports != []
    assert exit_code(process) == 0


async def test_the_apps_own_server_is_never_taken_for_an_inspector(script, start, lookout):
    source = """
    let requests = 0;
    process.title = "renamed";
    const server = require("http").createServer().on("connection", () => requests++);
    server.listen(0, "127.0.0.1", () => console.log("ready"));
    process.stdin.on("data", () => console.log(requests));
    """
    process = start([need_program("node"), script(source)], env=os.environ | {"NODE_OPTIONS": "--inspect-port=0"})
    watch = lookout(process.pid)
    assert (await watch.app()).name == "renamed"
    host = await watch.probe.open(await watch.app(), signal=True)
    assert await evaluate(host.session, "process.title") == "renamed"
    assert len(ports_of(process.pid)) == 1
    assert answer(process) == "0"
    await host.release()


async def test_a_caller_that_gives_up_leaves_no_port(script, start, lookout):
    process = start(plain(need_program("node"), script()), stderr=subprocess.PIPE)
    watch = lookout(process.pid)
    opening = asyncio.create_task(watch.probe.open(await watch.app(), signal=True))
    assert "Debugger listening" in await asyncio.to_thread(process.stderr.readline)
    opening.cancel()
    await watch.probe.close()
    until(lambda: not ports_of(process.pid), "the inspector to close")
    assert answer(process) == "alive"


@pytest.mark.parametrize(
    ("source", "options", "cause"),
    [
        ('const f = () => {}; process.on("SIGUSR1", f).off("SIGUSR1", f);' + APP, [], "would kill it"),
        (APP, ["--inspect-port=0.0.0.0:0"], "other machines"),
        (APP, ["--report-on-signal", "--report-signal=SIGUSR1"], "something else"),
        (APP, ["--inspect-publish-uid=stderr"], "hide its inspector"),
    ],
    ids=["no handler", "public address", "signal in use", "hidden address"],
)
async def test_a_process_that_a_signal_would_harm_is_refused(source, options, cause, script, start, lookout):
    process = start(plain(need_program("node"), script(source), *options))
    assert cause in await refusal(lookout(process.pid), signal=True)
    assert answer(process) == "alive"
    assert ports_of(process.pid) == []


@pytest.mark.parametrize(
    "blocking",
    [
        'require("fs").readSync(0, Buffer.alloc(2))',
        'require("child_process").execSync("read line", { stdio: "inherit" })',
    ],
    ids=["readSync", "execSync"],
)
async def test_a_process_in_a_synchronous_call_is_refused(any_node, blocking, script, start, lookout, monkeypatch):
    monkeypatch.setattr(wake, "IDLE_TIMEOUT_S", 0.3)
    process = start(plain(any_node, script(f'console.log("ready"); {blocking}; console.log("alive")')))
    assert "synchronous call" in await refusal(lookout(process.pid), signal=True)
    assert answer(process) == "alive"
    assert exit_code(process) == 0


async def test_a_stopped_process_is_refused(script, start, lookout, monkeypatch):
    monkeypatch.setattr(wake, "IDLE_TIMEOUT_S", 0.3)
    process = start(plain(need_program("node"), script()))
    process.send_signal(signal.SIGSTOP)
    until(lambda: psutil.Process(process.pid).status() == psutil.STATUS_STOPPED, "the stop")
    assert "stopped" in await refusal(lookout(process.pid), signal=True)
    process.send_signal(signal.SIGCONT)
    assert answer(process) == "alive"
    assert ports_of(process.pid) == []


async def test_a_program_that_is_only_called_node_is_refused(tmp_path, start, lookout, monkeypatch):
    monkeypatch.setattr(wake, "IDLE_TIMEOUT_S", 0.1)
    environment = os.environ | {"NODE_OPTIONS": "--inspect-port=0"}
    process = start([shutil.copy(need_program("cat"), tmp_path / "node")], ready=False, env=environment)
    assert "would kill it" in await refusal(lookout(process.pid), signal=True)
    assert answer(process) == "?"


async def test_a_port_that_another_process_holds_is_not_touched(script, start, lookout):
    with socket.create_server(("127.0.0.1", 0)) as other:
        process = start([need_program("node"), f"--inspect-port={other.getsockname()[1]}", script()])
        assert "is taken" in await refusal(lookout(process.pid), signal=True)
        other.setblocking(False)
        with pytest.raises(BlockingIOError):
            other.accept()
    assert answer(process) == "alive"


async def test_an_app_with_its_own_handler_is_told_apart_afterwards(script, start, lookout, monkeypatch):
    monkeypatch.setattr(wake, "OPEN_TIMEOUT_S", 0.5)
    process = start(plain(need_program("node"), script('process.on("SIGUSR1", () => console.log("mine"));' + APP)))
    assert "handler of its own" in await refusal(lookout(process.pid), signal=True)
    assert process.stdout.readline() == "mine\n"
    assert answer(process) == "alive"


async def test_launch_needs_no_signal_and_knows_the_script_of_a_retitled_app(script, start, lookout):
    path = script('process.title = "renamed";' + APP, name="odd name's.js")
    process = start([*NSP, "launch", "--", "node", path])
    watch = lookout(process.pid)
    app = await watch.app()
    assert (app.status, app.identity, app.pid) == ("available", str(path), process.pid)
    first, second = await watch.probe.open(app), await watch.probe.open(app)
    await first.release()
    assert await evaluate(second.session, "stock.apples") == 3
    assert ports_of(process.pid) == []
    assert exit_code(process) == 0


async def test_launch_reaches_the_app_behind_npm(script, start, lookout, tmp_path):
    path = script()
    script('{"scripts": {"start": "node pantry.js"}}', name="package.json")
    environment = os.environ | {"npm_config_update_notifier": "false"}
    process = start([*NSP, "launch", "--", need_program("npm"), "--silent", "start"], cwd=tmp_path, env=environment)
    listed = [app for app in await lookout(process.pid).apps() if app.listed]
    assert [(app.identity, app.status) for app in listed] == [(str(path), "available")]


async def test_bad_input_on_the_agents_socket_does_not_harm_the_app(script, start):
    process = start([*NSP, "launch", "--", "node", script()])
    for message in (b"not json\0", b"null\0", b'{"id":1,"method":7}\0'):
        reader, writer = await asyncio.open_unix_connection(socket_path("node", process.pid))
        writer.write(message)
        assert await reader.read() == b""
        writer.close()
    assert answer(process) == "alive"


async def test_an_app_that_is_still_starting_is_waited_for(script, start, lookout):
    # The inspector's port opens, and the agent starts, only once this file has been read.
    settings = script(name="settings.env")
    settings.unlink()
    os.mkfifo(settings)
    process = start([need_program("node"), "--inspect=127.0.0.1:0", f"--env-file={settings}", script()], ready=False)
    watch = lookout(process.pid)
    opening = asyncio.create_task(watch.probe.open(await watch.app()))
    await asyncio.sleep(0.05)
    settings.write_text("A=1")
    host = await opening
    assert process.stdout.readline() == "ready\n"
    assert await evaluate(host.session, "stock.apples") == 3


async def test_a_process_that_waits_for_its_debugger_is_left_waiting(any_node, script, start, lookout, monkeypatch):
    monkeypatch.setattr(inspector, "SET_UP_TIMEOUT_S", 0.3)
    process = start([any_node, "--inspect-brk=127.0.0.1:0", script()], ready=False)
    watch = lookout(process.pid)
    with pytest.raises(NspError, match="debugger"):
        await watch.probe.open(await watch.app(lambda app: app.status == "available"))
    assert process.poll() is None
    process.kill()
    assert process.stdout.read() == ""
