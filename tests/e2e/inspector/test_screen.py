"""The inspector on a web page: its screen, an action's effects, recording, and consent for agents."""

from pathlib import Path
from types import SimpleNamespace

import pytest
from playwright.async_api import expect

from nsp_client.grants import Grants
from nsp_client.home import Home
from tests.e2e.inspector.support import row, show, status_is
from tests.e2e.rest.support import Rest
from tests.e2e.trust.support import make_key
from tests.support.browser import serve_folder


@pytest.fixture
async def chores(browser, chromium, serve):
    with serve_folder(Path(__file__).with_name("todo")) as url:
        tab = await chromium.contexts[0].new_page()
        # Else Playwright would dismiss it.
        tab.on("dialog", lambda _: None)
        await tab.goto(url)
        daemon = serve(browser.pid)
        yield SimpleNamespace(tab=tab, daemon=daemon, app_id=daemon.blocking().wait_for_app("Chores").app_id)
        await tab.close()


async def operate(page, name, verb):
    control = page.locator(".row", has_text=f'"{name}"').first
    await control.hover()
    await control.get_by_role("button", name=f"{verb}…").click()
    return page.get_by_role("form", name=f"screen.{verb}")


async def run(page, form):
    await form.get_by_role("button", name="Run…").click()
    await page.get_by_role("button", name="Run it").click()
    await expect(form.locator(".pill")).to_have_text("succeeded")


async def test_the_screen_is_shown_and_operated_with_its_effects(chores, page):
    await show(page, chores.daemon, chores.app_id)
    await page.get_by_role("button", name="Screen").click()
    await expect(page.locator("#screen-text")).to_contain_text("Chores")
    await expect(page.locator(".row .control")).to_have_text(['textbox "Chore"', 'button "Add"', 'button "Clear"'])
    form = await operate(page, "Chore", "fill")
    await page.keyboard.type("1.10")
    await run(page, form)
    form = await operate(page, "Add", "click")
    await run(page, form)
    await expect(page.locator("#screen-text")).to_contain_text("1.10")
    # The new row leads, though thirty other values tick, and those can be opened.
    lines = form.locator(".report pre")
    await expect(lines.nth(0)).to_contain_text("200GET")
    await expect(form.locator(".effect", has_text="+1.10")).to_be_visible()
    await expect(form.locator(".report > pre:not(.effect)").first).to_contain_text(
        'chores.list[0] (new) {title: "1.10", done: false}'
    )
    await expect(form).not_to_contain_text("(removed)")
    await form.get_by_text("more changes").click()
    await expect(form.locator("pre", has_text="chores.ticks")).to_have_count(30)

    await run(page, await operate(page, "Clear", "click"))
    await expect(page.locator("#dialog")).to_contain_text("Clear them all?")
    await page.get_by_role("button", name="Accept…").click()
    await run(page, page.get_by_role("form", name="screen.answer"))
    await expect(page.locator("#screen-text")).not_to_contain_text("1.10")
    await page.get_by_role("button", name="Model").click()
    await status_is(page, "live")
    await expect(row(page, "chores.list")).to_contain_text("[]")


async def test_what_a_person_does_becomes_an_action(chores, page):
    await show(page, chores.daemon, chores.app_id)
    await page.get_by_role("button", name="Record").click()
    await expect(page.get_by_role("form", name="Recording")).to_be_visible()
    await chores.tab.get_by_label("Chore").click()
    await chores.tab.keyboard.type("Water plants")
    await chores.tab.get_by_role("button", name="Add").click()
    await expect(page.locator("#steps li")).to_have_count(2)
    await page.get_by_label("Parameter for").fill("title")
    await page.get_by_label("The new action's name").fill("add_chore")
    await page.get_by_role("button", name="Save").click()
    form = page.get_by_role("form", name="add_chore")
    await form.get_by_label("title").fill("Feed the cat")
    await run(page, form)
    await expect(chores.tab.locator("li")).to_have_text(["Water plants", "Feed the cat"])


async def test_only_the_owner_gives_agents_consent(chores, page):
    grants = Grants(Home(chores.daemon.home))
    with Rest(chores.daemon, make_key(chores.daemon, "read", "write", "irreversible", "invoke").secret) as rest:
        refused = rest.post(f"{chores.daemon.base_url}/ui/grant", json={"app_id": chores.app_id, "allow": True})
    assert (refused.status_code, grants.current()) == (403, {})
    await show(page, chores.daemon, chores.app_id)
    await page.get_by_role("button", name="Allow agents").click()
    await expect(page.locator("#allow")).to_contain_text("Chores")
    await page.get_by_role("button", name="Allow", exact=True).click()
    await expect(page.locator("#consent")).to_contain_text("allowed until")
    assert list(grants.current()) == [chores.app_id]
    await page.get_by_role("button", name="Revoke").click()
    await expect(page.locator("#consent")).to_have_text("Allow agents…")
    assert grants.current() == {}
