from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.e2e.acting.desk import Backend, handler_for
from tests.support.browser import Browser, evaluate, serve_folder
from tests.support.daemon import Daemon


@pytest.fixture(scope="module")
def stage(tmp_path_factory):
    backend = Backend()
    with (
        serve_folder(Path(__file__).parent, handler_for(backend)) as url,
        Browser() as browser,
        Daemon(tmp_path_factory.mktemp("home"), [browser.pid]) as daemon,
    ):
        yield SimpleNamespace(backend=backend, url=url, browser=browser, daemon=daemon)


@pytest.fixture
async def desk(stage):
    """A new tab on the app, with its `session`. `await desk.run(script)` goes behind NSP's back."""
    stage.backend.reset()
    window_id = stage.browser.open_tab(f"{stage.url}/desk.html")

    async def run(script):
        async with stage.browser.session(window_id) as devtools:
            return await evaluate(devtools, script)

    async def attach(client):
        session = await client.wait_for_app("Desk")
        assert (await session.verify('screen.text.includes("Bob")', 30_000)).passed
        return session

    async with stage.daemon.client() as client:
        session = await attach(client)
        yield SimpleNamespace(
            **vars(stage), client=client, session=session, run=run, attach=attach, window_id=window_id
        )
    if any(tab["id"] == window_id for tab in stage.browser.tabs()):
        stage.browser.close_tab(window_id)
    print(stage.daemon.log.read_text()[-5000:])
