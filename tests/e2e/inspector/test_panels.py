"""The inspector, in Chromium, on an app of 50,000 keys that is full of HTML."""

import json
import subprocess
from pathlib import Path

import pytest
from playwright.async_api import expect

from nsp_client import NSPError
from nsp_client.testing import launch
from nsp_client.testing.processes import NSP
from nsp_server.cli.ui import inspector_link
from tests.e2e.inspector.support import press, row, show
from tests.support.tools import need_program

HERE = Path(__file__).parent
HTML = '<img src="x" onerror="window.ran = true"><script>window.ran = true</script>'


def shop_of(rows):
    command = [need_program("node"), HERE / "awkward.js"]
    return launch(command, env={"ROWS": str(rows)}, signature=HERE / "awkward.toml", ready="shop.sold === 0")


@pytest.fixture(scope="module")
def shop():
    with shop_of(20) as app:
        yield app


async def test_the_link_works_once_and_the_key_is_in_no_url(shop, page, tmp_path):
    opened = tmp_path / "opened"
    recorder = {"BROWSER": f"sh -c 'echo $1 > $0' {opened} %s"}
    link = subprocess.check_output([*NSP, "ui", "shop"], env=shop.daemon.environment | recorder, text=True).strip()
    # Other users can read a browser's command line, so that names only a private file.
    (private,) = shop.daemon.home.path.glob("inspector-*.html")
    assert opened.read_text().strip() == private.resolve().as_uri() and private.stat().st_mode & 0o077 == 0
    await page.goto(private.as_uri(), wait_until="commit")
    await expect(page.locator("#status")).to_have_text("live")
    assert page.url == f"{shop.daemon.base_url}/ui/"
    await page.reload()
    await expect(page.locator("#status")).to_have_text("live")

    await page.evaluate("sessionStorage.clear()")
    await page.goto(link)
    await expect(page.locator("#sign-in")).to_contain_text("has been used")
    await page.get_by_label("API key").fill("wrong")
    await press(page, "Enter")
    await expect(page.locator("#sign-in")).not_to_contain_text("has been used")
    await page.get_by_label("API key").fill(shop.daemon.key)
    await press(page, "Enter")
    await expect(page.locator("#status")).to_have_text("live")
    assert not any(shop.daemon.key in url for url in (link, page.url, *page.urls))
    with pytest.raises(NSPError) as refusal:
        inspector_link(shop.daemon.base_url, "wrong")
    assert refusal.value.code == "unauthorized"


async def test_html_stays_text_in_every_panel_and_in_both_themes(shop, page):
    await show(page, shop.daemon)
    await expect(page.locator("h1")).to_have_text('<img src="x" onerror="window.ran = true">Shop')
    await expect(row(page, "shop.motto")).to_contain_text(json.dumps(HTML))
    await expect(row(page, "shop.big")).to_contain_text("9007199254740993")
    await page.get_by_label("Search keys").fill("<b>bold")
    await expect(page.locator(".row mark")).to_have_text("<b>bold")
    await expect(page.locator(".row .name")).to_have_text(["shop", json.dumps(HTML), json.dumps("</div>\"'.[0]")])
    await press(page, "Enter", "Enter")
    await expect(page.locator(".answer")).to_have_text('"<b>bold</b>"')
    await page.locator("#actions summary", has_text="fail").click()
    await page.get_by_role("button", name="Run", exact=True).click()
    await expect(page.locator("#actions .report")).to_contain_text(HTML)
    await page.locator("#journal summary", has_text="fail").click()
    await expect(page.locator("#journal .report")).to_contain_text(HTML)

    background = "getComputedStyle(document.body).backgroundColor"
    light = await page.evaluate(background)
    await page.emulate_media(color_scheme="dark")
    assert await page.evaluate(background) != light
    await page.get_by_role("button", name="Light / dark").click()
    assert await page.evaluate(background) == light


async def test_by_keyboard_alone_it_completes_plots_and_acts(shop, page):
    await show(page, shop.daemon)
    await press(page, "e")
    for typed in ("sh", ".ro", ".filter(r => r.pr"):
        await page.keyboard.type(typed)
        await press(page, "Tab")
    await page.keyboard.type(" > 99).length\n")
    await expect(page.locator("#answers pre")).to_have_text(["shop.rows.filter(r => r.price > 99).length", "0"])
    await page.keyboard.type("shop.slod.x\n")
    await expect(page.locator("#answers .error")).to_contain_text("nearest: shop.sold")

    await press(page, "Escape", "/")
    await page.keyboard.type("shop.sold\np")
    await expect(page.locator("figure b")).to_have_text("0")

    await press(page, "a")
    await page.keyboard.type("sell")
    await press(page, "Tab", "Enter")
    await expect(page.get_by_role("form", name="sell")).to_be_visible()
    await press(page, "Tab")
    await page.keyboard.type("three\n")
    await expect(page.locator("#actions .report")).to_have_text("amount: This must be a number.")
    await press(page, "Control+a", "3", "Tab", "f", "Tab", "ArrowDown", "Tab")
    await page.keyboard.type('["a"]\n')
    await expect(page.locator("#actions .report")).to_contain_text("shop.sold 0 → 3")
    shop.expect('shop.last.rush === false && shop.last.size === "<i>small</i>" && shop.last.tags[0] === "a"')
    await expect(page.locator("figure b")).to_have_text("3")
    await expect(page.locator("figure .scale span")).to_have_text(["3", "0"])
    await expect(row(page, "shop.sold")).to_contain_class("changed")
    await expect(row(page, "shop.sold")).to_contain_text("was 0")


async def test_50000_keys_take_few_elements_and_the_irreversible_is_confirmed(page):
    with shop_of(10_000) as shop:
        await show(page, shop.daemon)
        await expect(page.locator("#facts")).to_contain_text("50,0")
        await press(page, "t", "End", "ArrowRight", "End")
        await expect(page.locator("#selected")).to_have_text("shop.rows[9999].note")
        assert await page.locator(".row").count() < 60
        await page.get_by_label("Search keys").fill("s-7777")
        await expect(row(page, "shop.rows[7777].sku")).to_be_visible()
        await press(page, "Enter")
        await page.get_by_label("Search keys").fill("")
        await expect(row(page, "shop.rows[7777].id")).to_be_visible()
        await press(page, "Escape", "Home")

        burn = page.locator("#actions details", has_text="burn")
        await expect(burn).to_contain_text("irreversible")
        await burn.locator("summary").click()
        for refusal in ("Enter", "Escape"):
            await burn.get_by_role("button", name="Run…").click()
            await expect(page.locator("#confirm")).to_be_visible()
            await press(page, refusal)
        await expect(burn.get_by_role("button", name="Run…")).to_be_enabled()
        with shop.daemon.blocking_client() as client:
            assert client.list_journal().entries == []
        await burn.get_by_role("button", name="Run…").click()
        await page.get_by_role("button", name="Run it").click()
        await expect(row(page, "shop.rows")).to_contain_text("2 items")
        await expect(page.locator("#journal summary")).to_contain_text("burn()")

        shop.process.kill()
        await expect(page.locator("#status")).to_have_text("ended")
