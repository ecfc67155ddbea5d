import json

from playwright.async_api import expect

from nsp_server.cli.ui import inspector_link


async def show(page, daemon, app_id=None, key=None):
    await page.goto(inspector_link(daemon.base_url, key or daemon.key, app_id))
    await status_is(page, "live")


async def status_is(page, status):
    await expect(page.locator("#status")).to_have_text(status)


def row(page, key):
    return page.locator(f".row[data-key={json.dumps(key)}]")


async def press(page, *keys):
    for key in keys:
        await page.keyboard.press(key)


async def form_of(page, action):
    await page.locator("#actions summary", has_text=f"{action}(").click()
    return page.get_by_role("form", name=action)


async def plot(page, key):
    await page.get_by_label("Search keys").fill(key)
    await press(page, "Enter", "p")
    await page.get_by_label("Search keys").fill("")
