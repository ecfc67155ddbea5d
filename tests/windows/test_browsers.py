"""There is no Windows browser to run under Wine, so these use a stand-in."""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from nsp_server import system
from nsp_server.probes.v8.browser import installed
from nsp_server.probes.v8.browser.processes import endpoint_of
from nsp_server.probes.v8.devtools import Client, ClosedError
from tests.support.browser import until
from tests.support.daemon import NSP


@pytest.mark.parametrize(
    ("root", "program"),
    [
        ("ProgramFiles", r"Google\Chrome\Application\chrome.exe"),
        ("LOCALAPPDATA", r"Google\Chrome\Application\chrome.exe"),
        ("ProgramFiles(x86)", r"Microsoft\Edge\Application\msedge.exe"),
        ("ProgramFiles", r"BraveSoftware\Brave-Browser\Application\brave.exe"),
    ],
)
def test_a_browser_is_found_where_windows_installs_it(root, program, tmp_path, monkeypatch):
    for name in ("ProgramFiles", "ProgramFiles(x86)", "LOCALAPPDATA"):
        monkeypatch.setenv(name, str(tmp_path / name))
    (path := tmp_path / root / program).parent.mkdir(parents=True)
    path.touch()
    assert Path(installed.find_browser()) == path
    assert installed.browser_words([str(path), "https://example.com"]) == 1


async def test_the_launcher_shares_a_browsers_pipe(tmp_path):
    browser = tmp_path / "browser.cmd"
    browser.write_text(f'@"{sys.executable}" "{Path(__file__).with_name("browser.py")}" %*\n')
    environment = os.environ | {"NSP_BROWSER": str(browser), "NSP_HOME": str(tmp_path), "NSP_HEADLESS": "1"}
    launcher = subprocess.Popen([*NSP, "launch", "http://127.0.0.1:9/?a=1&b=2"], env=environment)

    def channel():
        with suppress(psutil.Error):
            family = map(system.describe, psutil.Process(launcher.pid).children(recursive=True))
            return next((endpoint_of(each) for each in family if "browser.py" in " ".join(each.argv)), None)

    try:
        client = await Client.connect(until(channel, "the relay's pipe", 170))
        answer = await client.root.send("Any.command", {"text": "é" * 500_000})
        assert answer["params"] == {"text": "é" * 500_000}
        assert {"--remote-debugging-pipe", "--headless", "http://127.0.0.1:9/?a=1&b=2"} <= set(answer["arguments"])
        with pytest.raises(ClosedError):
            await client.root.send("Browser.close", {})
        assert launcher.wait(60) == 3
    finally:
        launcher.kill()
