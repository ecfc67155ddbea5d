"""Large third-party apps, which only the scorecard runs."""

import itertools
from functools import partial

from tests.support.tools import need_cached
from tests.targets.web import servers
from tests.targets.web.driver import TEXT, Act, Driver, type_line


async def _commit(page, site, text):
    if "#/repository" not in page.url:
        await page.goto(f"{site.url}#/repository?path={site.home}")
    (site.home / f"{len(list(site.home.iterdir()))}.txt").touch()
    await page.locator(".staging .files .file").first.wait_for()
    await page.get_by_placeholder("Title (required)").press_sequentially(text)
    await page.locator(".commit-btn").click()


def _marimo():
    script = need_cached("marimo", "env", "bin", "marimo")
    options = ["--headless", "--no-token", "--no-sandbox", "--skip-update-check"]
    return servers.program(lambda port, home: [script, "edit", home / "notes.py", f"--port={port}", *options])


async def _write_cell(page, site, text):
    await page.locator(".marimo-cell .cm-content").first.fill(f"# {text}")


async def _create_study(page, site, text):
    await page.get_by_role("button", name="Create").first.click()
    await page.get_by_role("dialog").get_by_role("textbox").first.fill(text)
    await page.get_by_role("dialog").get_by_role("button", name="Create").click()
    await page.get_by_role("dialog").wait_for(state="detached")


def _gradio():
    python = need_cached("gradio", "env", "bin", "python")
    script = servers.PAGES / "gradio" / "chat.py"
    return servers.program(
        lambda port, home: ["env", f"GRADIO_SERVER_PORT={port}", python, script], GRADIO_ANALYTICS_ENABLED="False"
    )


async def _chat(page, site, text):
    answers = page.get_by_text("That has")
    answered = await answers.count()
    await type_line(page, site, text, "textarea")
    await answers.nth(answered).wait_for()


_HEIGHTS = itertools.cycle(range(200, 600, 80))


async def _draw_text(page, site, text):
    await page.locator("canvas.interactive").dblclick(position={"x": 640, "y": next(_HEIGHTS)})
    await page.locator("textarea").fill(text)
    await page.keyboard.press("Escape")


LARGE = [
    Driver("ungit", servers.ungit, (Act("editGitignore", shows="/.gitignore"),), _commit),
    Driver(
        "marimo",
        _marimo,
        (Act("createNewCell", {"cellId": "__end__", "before": False, "code": TEXT}), Act("setValue", TEXT)),
        _write_cell,
    ),
    Driver(
        "optuna-dashboard",
        servers.optuna_dashboard,
        (Act("createNewStudy", TEXT, ["minimize"]),),
        _create_study,
    ),
    Driver("gradio", _gradio, (), _chat),
    Driver(
        "excalidraw",
        partial(servers.package, "excalidraw", "site"),
        (Act("updateScene", {"elements": []}),),
        _draw_text,
        shown=None,
    ),
]
