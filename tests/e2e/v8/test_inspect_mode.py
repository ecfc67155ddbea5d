"""A browser with a window, in which debugging was switched on at chrome://inspect. xdotool plays its user."""

import asyncio
import json
import os
import subprocess
from contextlib import suppress

import pytest

from nsp_server.model.errors import NspError
from nsp_server.probes.v8.browser import browser as browser_module
from tests.support.browser import FLAGS, evaluate, serve_folder
from tests.support.tools import need_program
from tests.targets.v8.target import FOLDER


@pytest.fixture
def display():
    command = [need_program("Xvfb"), "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "900x700x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield os.environ | {"DISPLAY": f":{server.stdout.readline().strip()}"}
        server.terminate()


async def test_the_user_is_asked_once_and_a_refusal_stands(display, start, lookout, tmp_path, monkeypatch):
    monkeypatch.setattr(browser_module, "PATIENCE_S", 0.5)
    (tmp_path / "Local State").write_text(json.dumps({"devtools": {"remote_debugging": {"user-enabled": True}}}))

    def press(*keys):
        subprocess.run([need_program("xdotool"), "mousemove", "450", "200", "key", *keys], env=display, check=True)

    async def decline():
        while "did not allow" not in (app := await watch.app()).detail:
            press("Escape")
            await asyncio.sleep(0.2)
        return app

    with serve_folder(FOLDER) as site:
        flags = [flag for flag in FLAGS if flag != "--headless"]
        command = [need_program("chromium"), *flags, f"--user-data-dir={tmp_path}", site]
        watch = lookout(start(command, ready=False, env=display, stderr=subprocess.DEVNULL).pid)
        await watch.app(lambda app: app.status == "needs_consent" and "Choose Allow" in app.detail)
        tab = None
        while tab is None:
            browser = await decline()
            assert [app.detail for app in await watch.apps()] == [browser.detail]
            with pytest.raises(NspError, match="Choose Allow"):
                await watch.probe.open(browser)
            # The dialog ignores keys at first. If it missed these, the loop asks again.
            await asyncio.sleep(1)
            press("Tab", "space")
            with suppress(TimeoutError):
                tab = await asyncio.wait_for(watch.app(lambda app: app.title == "Warehouse"), 15)
        for _ in range(2):
            host = await watch.probe.open(tab)
            assert await evaluate(host.session, "warehouse.name") == "Central"
            await host.release()
