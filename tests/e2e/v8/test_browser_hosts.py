"""Browsers as people run them."""

import asyncio
import os
import shlex
import signal
import subprocess

import psutil
import pytest

from nsp_server.model.errors import Code, NspError
from nsp_server.probes.v8.browser import browser as browser_module
from nsp_server.probes.v8.browser import tab as tab_module
from nsp_server.probes.v8.devtools import ClosedError
from nsp_server.probes.v8.endpoints import ports_of, socket_path
from tests.support.browser import FLAGS, Browser, evaluate, serve_folder, until
from tests.support.daemon import NSP
from tests.support.tools import need_program
from tests.targets.v8.target import FOLDER


@pytest.fixture(scope="module")
def site():
    with serve_folder(FOLDER) as url:
        yield url


@pytest.fixture(scope="module")
def shared(site):
    with Browser(site) as browser:
        yield browser


@pytest.fixture
def browser(shared):
    yield shared
    for tab in shared.tabs():
        if tab["id"] != shared.window_id:
            shared.close_tab(tab["id"])
    until(lambda: len(shared.tabs()) == 1, "the other tabs to close")


def on(site, name):
    """The same files as another site, which gets a renderer of its own."""
    return site.replace("127.0.0.1", f"{name}.localhost")


def loaded(window_id):
    return lambda app: app.window_id == window_id and app.title == "Warehouse" and app.pid != app.process.pid


async def test_every_tab_is_listed_with_its_renderer(browser, site, lookout):
    urls = {browser.open_tab(url): url for url in (site, *(on(site, name) for name in "abcd"))}
    browser.open_tab("chrome://version")
    watch = lookout(browser.pid)
    for window_id, url in urls.items():
        app = await watch.app(loaded(window_id))
        assert (app.identity, app.status) == (url, "available")
        assert "--type=renderer" in " ".join(psutil.Process(app.pid).cmdline())
    apps = await watch.apps()
    assert {app.window_id for app in apps} == {*urls, browser.window_id}
    assert len({app.pid for app in apps}) >= 5


async def test_a_tab_is_listed_and_can_be_opened_before_its_renderer_is_known(browser, lookout, monkeypatch):
    renderer = (await lookout(browser.pid).app(loaded(browser.window_id))).pid
    allowed, trace = asyncio.Event(), browser_module.trace_renderer

    async def slow_trace(session):
        await allowed.wait()
        return await trace(session)

    monkeypatch.setattr(browser_module, "trace_renderer", slow_trace)
    monkeypatch.setattr(browser_module, "PATIENCE_S", 0.1)
    watch = lookout(browser.pid)
    app = await watch.app(lambda app: app.window_id)
    assert app.pid == browser.pid
    allowed.set()
    assert (await watch.probe.open(app)).pid == renderer


async def test_a_tab_that_has_left_the_site_since_it_was_listed_is_not_opened(browser, site, lookout):
    window_id = browser.open_tab(on(site, "before"))
    watch = lookout(browser.pid)
    app = await watch.app(loaded(window_id))
    async with browser.session(window_id) as person:
        await person.send("Page.navigate", {"url": on(site, "after")})
    await watch.app(lambda app: loaded(window_id)(app) and app.identity == on(site, "after"))
    with pytest.raises(NspError, match="not on that site"):
        await watch.probe.open(app)


async def test_a_hung_tab_holds_up_neither_the_listing_nor_another_tab(browser, site, lookout, monkeypatch):
    monkeypatch.setattr(tab_module, "SPELL_S", 0.2)
    hung = browser.open_tab(on(site, "hung"))
    await lookout(browser.pid).app(loaded(hung))
    async with browser.session(hung) as session:
        await evaluate(session, "void setTimeout(() => { for (;;); })")
    fine = browser.open_tab(on(site, "fine"))
    watch = lookout(browser.pid)
    app = await watch.app(loaded(fine))
    stuck = asyncio.create_task(watch.probe.open(await watch.app(loaded(hung))))
    host = await watch.probe.open(app)
    assert await evaluate(host.session, "warehouse.name") == "Central"
    with pytest.raises(NspError) as caught:
        await stuck
    assert caught.value.code == Code.EXECUTION_TIMEOUT


async def test_a_crashed_tab_is_reported_and_never_reloaded(browser, site, lookout):
    window_id = browser.open_tab(on(site, "crash"))
    watch = lookout(browser.pid)
    app = await watch.app(loaded(window_id))
    host = await watch.probe.open(app)
    os.kill(app.pid, signal.SIGKILL)
    with pytest.raises(ClosedError, match="crashed"):
        await evaluate(host.session, "new Promise(() => {})")
    await host.release()
    app = await watch.app(lambda app: app.window_id == window_id and app.status == "refused")
    with pytest.raises(NspError, match="Reload it"):
        await watch.probe.open(app)
    assert (await watch.app(lambda app: app.window_id == window_id)).status == "refused"


async def test_a_discarded_tab_is_reported_and_never_revived(site, lookout):
    with Browser(on(site, "discard")) as browser:
        watch = lookout(browser.pid)
        await watch.app(loaded(browser.window_id))
        async with browser.session(browser.open_tab("chrome://chrome-urls")) as session:
            await eventually(session, deep_click("chrome-urls-app", "cr-button"))
        async with browser.session(browser.open_tab("chrome://discards")) as session:
            await eventually(session, DISCARD)
        app = await watch.app(lambda app: app.status == "refused" and app.window_id)
        with pytest.raises(NspError, match="discarded"):
            await watch.probe.open(app)
        assert [app.status for app in await watch.apps()] == ["refused"]


def deep_click(host, selector):
    return f"(b => (b?.click(), !!b))(document.querySelector('{host}')?.shadowRoot?.querySelector('{selector}'))"


DISCARD = """(async () => {
  const provider = (await import("chrome://discards/discards.js")).getOrCreateDetailsProvider();
  const tab = (await provider.getTabDiscardsInfo()).infos.find((info) => info.title === "Warehouse");
  return provider.discardById(tab.id, 0).then(() => true);
})().catch(() => false)"""


async def eventually(session, expression):
    async with asyncio.timeout(20):
        while not await evaluate(session, expression):
            await asyncio.sleep(0.1)


async def test_a_dialog_is_reported_and_never_answered(browser, site, lookout, monkeypatch):
    monkeypatch.setattr(tab_module, "SPELL_S", 0.5)
    window_id = browser.open_tab(on(site, "dialog"))
    watch = lookout(browser.pid)
    app = await watch.app(loaded(window_id))
    async with browser.session(window_id) as person:
        await person.send("Page.enable")
        host = await watch.probe.open(app)
        asking = evaluate(host.session, 'window.answer = confirm("Delete all?")')
        with pytest.raises(NspError, match="Delete all"):
            await host.unless_blocked(asking)
        await host.release()
        with pytest.raises(NspError, match="dialog"):
            await watch.probe.open(app)
        await person.send("Page.handleJavaScriptDialog", {"accept": False})
        host = await watch.probe.open(app)
        assert await evaluate(host.session, "answer") is False


async def test_a_stopped_browser_does_not_hold_up_discovery(browser, lookout, monkeypatch):
    watch = lookout(browser.pid)
    await watch.app(loaded(browser.window_id))
    monkeypatch.setattr(browser_module, "PATIENCE_S", 0.2)
    browser.process.send_signal(signal.SIGSTOP)
    try:
        assert [app.window_id for app in await watch.apps()] == [browser.window_id]
        assert "not answering" in (await lookout(browser.pid).app()).detail
    finally:
        browser.process.send_signal(signal.SIGCONT)


async def test_a_browser_without_debugging_is_listed_with_the_remedy(site, start, lookout, tmp_path):
    command = [need_program("chromium"), *FLAGS, f"--user-data-dir={tmp_path}", site]
    process = start(command, ready=False, stderr=subprocess.DEVNULL, env=os.environ | {"TMPDIR": "/tmp"})
    watch = lookout(process.pid)
    app = await watch.app()
    assert (app.pid, app.status) == (process.pid, "refused")
    with pytest.raises(NspError, match="nsp launch URL"):
        await watch.probe.open(app)


async def test_launch_opens_no_port_and_the_browser_outlives_a_daemon(site, start, lookout, tmp_path):
    settings = {"NSP_HOME": str(tmp_path), "NSP_HEADLESS": "1", "NSP_BROWSER_FLAGS": shlex.join(FLAGS[1:])}
    process = start([*NSP, "launch", site], ready=False, env=os.environ | settings)
    first, second = lookout(process.pid), lookout(process.pid)
    hosts = [await watch.probe.open(await watch.app(lambda app: app.title == "Warehouse")) for watch in (first, second)]
    await evaluate(hosts[0].session, "warehouse.revision = 7")
    await first.probe.close()
    assert await evaluate(hosts[1].session, "warehouse.revision") == 7
    family = psutil.Process(process.pid).children(recursive=True)
    assert [port for member in (process, *family) for port in ports_of(member.pid)] == []

    again = start([*NSP, "launch", on(site, "second")], ready=False, env=os.environ | settings)
    await lookout(again.pid).app(lambda app: app.identity == on(site, "second"))
    again.terminate()
    assert again.wait(60) == 0

    process.terminate()
    assert process.wait(60) == 0
    assert not family[0].is_running()
    assert not socket_path("relay", process.pid).exists()


def test_launch_says_when_there_is_no_browser(tmp_path):
    settings = {"NSP_HOME": str(tmp_path), "NSP_BROWSER": "no-such-browser"}
    done = subprocess.run([*NSP, "launch", "http://127.0.0.1/"], env=os.environ | settings, capture_output=True)
    assert done.returncode != 0
    assert b"NSP_BROWSER is `no-such-browser`" in done.stderr
