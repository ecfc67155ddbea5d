"""The inspector says when it is not live, and keeps to its app and its key."""

import asyncio
import os
import re
from contextlib import contextmanager

import psutil
import pytest
from playwright.async_api import expect

from nsp_server.cli.ui import inspector_link
from tests.e2e.inspector.support import form_of, plot, row, show, status_is
from tests.e2e.trust.support import SIGNATURE, make_key
from tests.targets.v8.target import NodeWarehouse


@pytest.fixture(scope="module")
def app():
    with NodeWarehouse() as app:
        yield app


@pytest.fixture
def daemon(app, serve):
    daemon = serve(app.pid, signature=SIGNATURE)
    daemon.session = daemon.blocking().wait_for_app(app.pid)
    return daemon


@contextmanager
def suspended(pid):
    psutil.Process(pid).suspend()
    try:
        yield
    finally:
        psutil.Process(pid).resume()


async def test_a_hung_app_or_daemon_shows_as_stale_with_a_gap_in_the_plot(app, daemon, page):
    await show(page, daemon)
    await plot(page, "warehouse.calls")
    form = await form_of(page, "count")
    for pid in (app.pid, daemon.pid):
        with suspended(pid):
            await status_is(page, "stale")
            await expect(page.locator("#apps [data-status=active]")).to_have_count(0)
            await expect(page.locator("figure b")).to_have_text("\N{EN DASH}")
            await form.get_by_role("button", name="Run", exact=True).click()
            await expect(form).to_contain_text("Nothing was sent")
        await status_is(page, "live")
    await expect(page.locator("figure .line")).to_have_attribute("d", re.compile("M.*M.*M"))
    daemon.stop()
    await status_is(page, "reconnecting")
    await expect(page.locator("#notice code")).to_have_text("nsp serve")
    await expect(page.locator("#apps [data-status=active]")).to_have_count(0)
    daemon.start()
    await status_is(page, "live")
    assert daemon.blocking().list_journal().entries == []


async def test_a_restarted_app_keeps_its_panels_and_no_other_takes_its_place(app, serve, page):
    daemon = serve(os.getpid(), signature=SIGNATURE)
    client = daemon.blocking()
    client.wait_for_app(app.pid)
    with NodeWarehouse() as twin:
        twin_id = client.wait_for_app(twin.pid).app_id
        await show(page, daemon, twin_id)
        await plot(page, "warehouse.calls")
        form = await form_of(page, "count")
        await form.get_by_label("verify").fill("warehouse.calls > 0")
        await form.get_by_role("button", name="Run", exact=True).click()
        await expect(page.locator("#journal summary")).to_contain_text("succeeded")
        await page.locator("#apps [aria-current=true]").click()
    await status_is(page, "ended")
    with NodeWarehouse():
        await page.get_by_role("button", name="Try again").click()
        await status_is(page, "live")
        await expect(page.locator("figure .line")).to_have_attribute("d", re.compile("M.*M"))
        await expect(page.locator("#journal summary")).to_contain_text("count()")
        await expect(form.get_by_label("verify")).to_have_value("warehouse.calls > 0")
    await page.reload()
    await status_is(page, "not attached")
    await expect(page.locator("h1")).to_have_text(twin_id)


async def test_a_link_takes_effect_in_a_tab_that_is_signed_in_and_its_key_is_shown(daemon, page):
    await show(page, daemon)
    await expect(page.locator("#holder")).to_contain_text("owner")
    link = inspector_link(daemon.base_url, make_key(daemon, "read", "write").secret)
    await page.goto(link)
    await expect(page.locator("#holder")).to_have_text("Key agent read, write")
    await expect((await form_of(page, "count")).get_by_role("button", name="Run", exact=True)).to_be_enabled()
    barred = await form_of(page, "ship")
    await expect(barred.get_by_role("button", name="Run…")).to_be_disabled()
    await expect(barred).to_contain_text("lacks the irreversible scope")
    await expect(page.locator("#consent")).to_be_hidden()
    await page.goto(link)
    await expect(page.locator("#notice")).to_contain_text("has been used")


async def test_with_eight_tabs_open_a_double_click_runs_once_and_at_once(daemon, page):
    for tab in [*[await page.context.new_page() for _ in range(7)], page]:
        await show(tab, daemon)
    form = await form_of(page, "count")
    await form.get_by_role("button", name="Run", exact=True).dblclick(delay=150)
    await expect(form).to_contain_text("succeeded")
    await expect(form.get_by_role("button", name="Run", exact=True)).to_be_enabled()
    assert len(daemon.blocking().list_journal().entries) == 1


async def test_an_action_under_way_shows_as_running(daemon, page):
    await show(page, daemon)
    async with daemon.client() as client:
        session = await client.attach(daemon.session.app_id)
        running = asyncio.create_task(session.execute("ship_slowly", timeout_ms=120_000))
        await expect(page.locator("#journal .pill")).to_have_text("running")
        daemon.kill()
        await asyncio.gather(running, return_exceptions=True)
    daemon.start()
    await expect(page.locator("#journal .pill")).to_have_text("unknown")


async def test_what_is_typed_is_sent_as_it_is_or_refused(daemon, page):
    await show(page, daemon)
    form = await form_of(page, "warehouse.echo")
    for typed, returned in (
        ("1.10", '"1.10"'),
        ("7", "7"),
        ('{"sku": "B-2"}', '{"sku":"B-2"}'),
        ('{sku: "B-2"}', None),
    ):
        await form.get_by_label("text", exact=True).fill(typed)
        await form.get_by_role("button", name=re.compile("^Run")).click()
        if await page.locator("#confirm").is_visible():
            await page.get_by_role("button", name="Run it").click()
        await expect(form.locator(".report")).to_contain_text(f"returned {returned}" if returned else "is not JSON")
    assert len(daemon.blocking().list_journal().entries) == 3


async def test_a_found_value_comes_with_its_record_and_plots_leave_room_for_a_form(app, serve, page):
    daemon = serve(app.pid, config="[walk]\nstring_length = 5")
    await page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    await show(page, daemon, daemon.blocking().wait_for_app(app.pid).app_id)
    for key in ("calls", "revision", "ratio"):
        await plot(page, f"warehouse.{key}")
    await expect(page.locator("figure")).to_have_count(3)
    form = await form_of(page, "warehouse.restock")
    await expect(form).to_be_in_viewport(ratio=0.99)

    await page.get_by_label("Search keys").fill("b-2")
    await expect(row(page, "warehouse.items[1].quantity")).to_be_visible()
    await expect(page.locator("#matches")).to_have_text("1 match")
    await expect(page.locator("#unsearched")).to_contain_text("not searched")
    await row(page, "warehouse.items[1]").get_by_role("button", name="copy").click()
    await expect(page.locator("#copied")).to_have_text("Copied")
    assert await page.evaluate("navigator.clipboard.readText().then(JSON.parse)") == {"sku": "B-2", "quantity": 0}
