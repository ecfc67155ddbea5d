import pytest
from playwright.async_api import async_playwright, expect

from tests.support.browser import Browser

PATIENCE_MS = 60_000

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="package")
def browser():
    with Browser() as browser:
        yield browser


@pytest.fixture(scope="package")
async def chromium(browser):
    async with async_playwright() as playwright:
        yield await playwright.chromium.connect_over_cdp(browser.address)


@pytest.fixture
async def page(chromium):
    """It must raise no error, run none of the app's HTML, and ask only the gateway for anything."""
    context = await chromium.new_context(viewport={"width": 1366, "height": 650}, ignore_https_errors=True)
    context.set_default_timeout(PATIENCE_MS)
    page = await context.new_page()
    errors, page.urls = [], []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: "Content Security" in message.text and errors.append(message.text))
    page.on("request", lambda request: page.urls.append(request.url))
    yield page
    assert await page.evaluate("window.ran") is None
    assert await page.locator("body :is(img[src='x'], script, i)").count() == 0
    assert errors == []
    assert "`" not in await page.locator("body").inner_text()
    assert len({url.split("/")[2] for url in page.urls if not url.startswith("file:")}) == 1
    await context.close()
