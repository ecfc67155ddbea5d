"""NSP works when it is installed as users install it, away from the checkout."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from tests.support.tools import ROOT, need_program

UV = Path(sys.executable).with_name("uv")

pytestmark = pytest.mark.timeout(600)


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def demo_after_installing(requirement, folder, **environment):
    run(UV, "venv", "--python", sys.executable, folder / "venv")
    run(UV, "pip", "install", "--python", folder / "venv", requirement)
    environment = os.environ | {"NSP_HOME": str(folder / "home"), "NSP_HEADLESS": "1"} | environment
    shown = run(folder / "venv" / "bin" / "nsp", "demo", cwd=folder, env=environment)
    assert "inbox.sent_count: 14 → 15" in shown
    return shown


def test_the_demo_runs_from_the_wheel_in_a_browser(tmp_path):
    need_program("chromium")
    run(UV, "build", "--wheel", "--out-dir", tmp_path, ROOT)
    (wheel,) = tmp_path.glob("*.whl")
    assert any("probes/prebuilt/" in name for name in zipfile.ZipFile(wheel).namelist())
    assert "in a browser" in demo_after_installing(wheel, tmp_path)


async def test_a_git_url_gives_the_demo_in_node_and_an_mcp_server_by_uvx(tmp_path):
    only_node = tmp_path / "bin"
    only_node.mkdir()
    (only_node / "node").symlink_to(need_program("node"))
    # A repository of its own holds the files as they are now, committed or not.
    repository = tmp_path / "nsp.git"
    run(need_program("git"), "init", "--bare", repository)
    git = ("git", "--git-dir", repository, "--work-tree", ROOT, "-c", "user.name=test", "-c", "user.email=test@invalid")
    run(*git, "add", "--all", cwd=ROOT)
    run(*git, "commit", "--no-gpg-sign", "--message=NSP", cwd=ROOT)
    assert "in Node" in demo_after_installing(f"git+{repository.as_uri()}", tmp_path, PATH=str(only_node))

    uvx = (UV, "tool", "run", "--from", f"git+{repository.as_uri()}", "nsp")
    home = os.environ | {"NSP_HOME": str(tmp_path / "home"), "UV_PYTHON": sys.executable}
    server = json.loads(run(*uvx, "setup", "other", "--", "--only", str(os.getpid()), env=home))["mcpServers"]["nsp"]
    assert server["args"][:3] == ["tool", "run", "--from"]
    async with Client(StdioServerParameters(**server | {"env": home})) as client:
        assert not (await client.call_tool("list_apps", {})).is_error
