"""A page through `nsp launch`: in the machine's own browser, or under Wine in Linux's Chromium, over loopback."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from nsp_server import demo
from tests.support.browser import serve_folder
from tests.support.daemon import NSP
from tests.support.desktop import PATIENCE, do, screen


@pytest.fixture
def launcher(tmp_path):
    environment = os.environ | {"NSP_HOME": str(tmp_path), "NSP_HEADLESS": "1"}
    if "NSP_TEST_CHROMIUM" in os.environ:
        browser = tmp_path / "browser.cmd"
        browser.write_text(f'@"{sys.executable}" "{Path(__file__).with_name("forwarder.py")}" %*\n')
        environment["NSP_BROWSER"] = str(browser)
    with serve_folder(demo.APP) as site:
        process = subprocess.Popen([*NSP, "launch", f"{site}/#inbox"], env=environment)
        yield process
        process.kill()
        process.wait()


async def test_a_page_is_read_operated_called_and_watched(launcher, serve):
    async with serve(launcher.pid).client() as client:
        session = await client.wait_for_app("Pigeon Mail", timeout=120)
        await session.wait_for_key("pigeon.unreadCount", 4, timeout=60)
        assert (await screen(session))["screen.tables[0].rows[1][0]"] == "bruno@example.com"

        clicked = await do(session, "click", {"name": "Mark read", "within": "bruno"}, "pigeon.unreadCount === 3")
        assert "3 unread, 14 sent" in clicked.effects.appeared
        await do(session, "fill", "Search mail", "screen.tables[0].rows.length === 1", value="Lunch")

        async with session.watch() as changes:
            proof = "pigeon.unreadCount === 2"
            assert (await session.execute("pigeon.markRead", {"id": "msg_18821af3"}, True, proof, **PATIENCE)).success
            while changes.state.get("pigeon.unreadCount") != 2:
                assert await changes.next(60)

        await do(session, "goto", until="pigeon.totalCount === 9", url="/?rows=9")
