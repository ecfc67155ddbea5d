"""The manual's code runs, and its links lead somewhere."""

import re

import pytest

from nsp_client.testing import launch
from nsp_server import demo
from tests.support.browser import FLAGS
from tests.support.manual import examples_in, run_examples
from tests.support.tools import ROOT, need_program

PAGES = sorted([ROOT / "README.md", *(ROOT / "docs").glob("*.md")])
# The other pages' examples need their own apps, and run in those areas' tests.
ON_THE_DEMO = ["README.md", "docs/sdk.md", "docs/expressions.md"]


@pytest.mark.parametrize("page", ON_THE_DEMO)
async def test_the_examples_run_on_the_demo(page, monkeypatch):
    need_program("chromium")
    url = f"{(demo.APP / 'index.html').as_uri()}#inbox"
    with launch([url, *FLAGS], ready="inbox.emails.length > 0", signature=demo.SIGNATURE) as app:
        monkeypatch.setenv("NSP_TARGET", app.daemon.target)
        monkeypatch.setenv("NSP_API_KEY", app.daemon.key)
        await run_examples(examples_in(page))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file(page):
    links = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S))
    assert [link for link in links if not (page.parent / link).exists()] == []
