"""The commands, as a user runs them on Windows."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from nsp_client import NSPError
from nsp_client.testing.daemon import Daemon
from tests.support.daemon import NSP
from tests.targets.jvm.program import Program
from tests.targets.v8.target import FOLDER, NodeWarehouse

AWKWARD = ["two words", 'a "quote"', "back\\slash\\", "", "a&b|c^d", "%PATH%", "naïve → 日本"]
PRINT_ARGUMENTS = "import json, sys; print(json.dumps(sys.argv[1:])); sys.exit(7)"


@pytest.fixture
def nsp(tmp_path):
    def run(*arguments, **environment):
        environment = os.environ | {"NSP_HOME": str(tmp_path / "home")} | environment
        command = [*NSP, *map(str, arguments)]
        return subprocess.run(command, env=environment, input="", capture_output=True, encoding="utf-8", timeout=170)

    return run


def test_launch_passes_on_arguments_and_the_exit_code(nsp):
    done = nsp("launch", "--", sys.executable, "-c", PRINT_ARGUMENTS, *AWKWARD)
    assert (done.returncode, json.loads(done.stdout)) == (7, AWKWARD)
    assert nsp("launch", "--", "node", "-e", "process.exit(0xC0000005 | 0)").returncode == 0xC0000005
    assert "cannot be run" in nsp("launch", "--", "no-such-program").stderr


def test_an_argument_of_a_batch_file_is_never_a_command(nsp, tmp_path):
    (tmp_path / "show.py").write_text(PRINT_ARGUMENTS)
    batch = tmp_path / "my app.cmd"
    batch.write_text(f'@"{sys.executable}" "{tmp_path / "show.py"}" %*\n')
    safe = ["plain", "two words", "a&b|c", "folder name\\"]
    assert json.loads(nsp("launch", "--", batch, *safe).stdout) == safe
    refused = nsp("launch", "--", batch, "%PATH%")
    assert (refused.stdout, "batch file" in refused.stderr) == ("", True)


def test_the_demo_runs_and_its_piped_output_is_utf8(nsp):
    done = nsp("demo", NSP_BROWSER="none")
    assert done.returncode == 0, done.stdout + done.stderr
    assert "inbox.sent_count: 14 → 15" in done.stdout


def test_doctor_checks_each_probe(nsp):
    done = nsp("doctor", "--json")
    findings = {finding["subject"]: finding for finding in json.loads(done.stdout)}
    assert done.returncode == 0
    assert findings["node"]["detail"].lower().endswith("node.exe")
    assert not findings["JVM"]["fix"]


def test_a_daemon_ends_in_good_order_and_serves_the_inspector(nsp, tmp_path):
    with NodeWarehouse() as app, Daemon(tmp_path / "home", only=[app.pid]) as daemon:
        assert "already running" in nsp("serve", "--port=0", "--grpc-port=0", f"--only={app.pid}").stderr
        assert '"Central"' in nsp("state", app.pid).stdout
        assert nsp("verify", app.pid, "warehouse.open === false").returncode == 1
        assert daemon.base_url in nsp("ui", "--no-open").stdout
    assert not daemon.home.announcement.exists()


async def test_mcp_reads_an_app(tmp_path):
    with NodeWarehouse() as app:
        server = StdioServerParameters(
            command=NSP[0], args=[*NSP[1:], "mcp", f"--only={app.pid}"], env=os.environ | {"NSP_HOME": str(tmp_path)}
        )
        async with Client(server) as client:
            listed = await client.call_tool("list_apps", {})
            assert not listed.is_error
            assert "v8" in listed.content[0].text


def test_the_pytest_plugin_launches_an_app(tmp_path):
    (tmp_path / "test_app.py").write_text(f"""
def test_app(nsp_launch):
    app = nsp_launch(["node", {str(FOLDER / "main.js")!r}])
    assert app.verify("warehouse.items.length === 2").passed
""")
    command = [sys.executable, "-m", "pytest", "-p", "nsp_client.testing.plugin", "-p", "no:cacheprovider"]
    done = subprocess.run(command, cwd=tmp_path, input="", capture_output=True, text=True, timeout=170)
    assert "1 passed" in done.stdout, done.stdout + done.stderr


class PlainNode(NodeWarehouse):
    def command(self):
        return ["node", "--inspect-port=0", str(FOLDER / "main.js")]


async def test_a_running_node_is_attached_only_with_consent_and_keeps_no_port(serve):
    from nsp_server.probes.v8.endpoints import ports_of
    from tests.support.browser import until

    with PlainNode() as app:
        async with serve(app.pid).client() as client:
            with pytest.raises(NSPError, match="--signal"):
                await client.attach(app.pid)
            session = await client.attach(app.pid, signal=True)
            assert session.get("warehouse.name") == "Central"
            until(lambda: not ports_of(app.pid), "the inspector to close")


async def test_a_program_with_only_a_pdb_is_refused_by_name(serve, tmp_path):
    """Microsoft's compiler built Node, which under another name is a native program like any other."""
    program = shutil.copy(shutil.which("node"), tmp_path / "engine.exe")
    with Program(program, FOLDER / "main.js") as app:
        async with serve(app.pid).client() as client:
            with pytest.raises(NSPError, match=r"PDB file \(node\.pdb\)"):
                await client.attach(app.pid)


def after_ctrl_c(home, *arguments):
    command = [sys.executable, Path(__file__).with_name("console.py"), *NSP, *arguments]
    options = {"env": os.environ | {"NSP_HOME": str(home)}, "creationflags": subprocess.CREATE_NO_WINDOW}
    return subprocess.run(command, input="", stdout=subprocess.PIPE, text=True, timeout=170, **options).stdout.strip()


def test_ctrl_c_is_for_the_launched_program_to_answer(tmp_path):
    script = "process.on(`SIGINT`, () => { console.log(`saved`); process.exit(9) });"
    script += "console.log(`up`); setInterval(Date, 1000)"
    assert after_ctrl_c(tmp_path, "launch", "--", "node", "-e", script) == "9 saved"


def test_ctrl_c_stops_the_daemon_in_good_order(tmp_path):
    assert after_ctrl_c(tmp_path, "serve", "--port=0", "--grpc-port=0", f"--only={os.getpid()}") == "0"
    assert not (tmp_path / "daemon.json").exists()
