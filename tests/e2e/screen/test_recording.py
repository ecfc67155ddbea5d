"""What a person does, played here by Playwright, becomes steps."""

import asyncio

from playwright.async_api import async_playwright


async def test_a_persons_work_across_page_loads(visit, site, browser):
    site.routes["/form"] = """<form method="post" action="/saved"><label>Title <input name="title"></label>
        <label>Notes <textarea name="notes"></textarea></label><label>
          <input type="checkbox" name="urgent"> Urgent</label>
        <label>Owner <select name="owner"><option>Ada<option>Bob</select></label>
        <label>Password <input type="password"></label><button hidden></button></form>"""
    site.routes["/saved"] = """<p draggable="true">Card</p><p ondragover="return false" style="height: 99px">Done</p>
        <ul><li>First <button>Drop</button><li>Second <button onclick="confirm('Sure?')">Drop</button></ul>"""
    tab = await visit("""<style>li a { display: none } li:hover a { display: block }</style>
        <ul><li><span>Tasks</span><a href="/form">New</a></ul>""")
    recording = await tab.session.record()
    async with async_playwright() as playwright:
        pages = (await playwright.chromium.connect_over_cdp(browser.address)).contexts[0].pages
        (page,) = (page for page in pages if page.url.startswith(site.url))
        page.on("dialog", lambda dialog: dialog.accept())
        await page.hover("span")
        await page.click("a")
        await page.click("[name=title]")
        await page.keyboard.type("Buy milkk")
        await page.keyboard.press("Backspace")
        await page.click("[name=notes]")
        await page.keyboard.type("one\ntwo")
        await page.click("text=Urgent")
        await page.press("select", "ArrowDown")
        await page.type("[type=password]", "open sesame")
        await page.keyboard.press("Enter")
        await page.drag_and_drop("text=Card", "text=Done")
        await page.click("li:last-child button")
        await page.goto(f"{site.url}/form")
    async with asyncio.timeout(60):
        while (steps := (await tab.session.record(recording.recording_id)).steps)[-1]["action"] != "screen.goto":
            await asyncio.sleep(0.02)
    await tab.session.record(recording.recording_id, discard=True)

    def brief(step):
        given = step["parameters"]
        targets = [given[name] for name in ("target", "to") if name in given]
        words = [target.get(name) for target in targets for name in ("name", "text", "within")]
        words += [given.get(name) for name in ("value", "keys", "accept")]
        return step["action"].removeprefix("screen."), *(word for word in words if word is not None)

    assert list(map(brief, steps)) == [
        ("hover", "Tasks"),
        ("click", "New"),
        ("fill", "Title", "Buy milk"),
        ("fill", "Notes", "one\ntwo"),
        ("fill", "Urgent", True),
        ("fill", "Owner", "Bob"),
        ("fill", "Password", "[redacted]"),
        ("press", "Password", "Enter"),
        ("drag", "Card", "Done"),
        ("click", "Drop", "Second"),
        ("answer", True),
        ("goto",),
    ]
