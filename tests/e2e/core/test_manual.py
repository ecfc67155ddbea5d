"""The manual's code runs, and its links lead somewhere."""

import re

import pytest

import nsp_client
from nsp_client.agents import NSPToolAdapter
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


def test_the_table_of_differences_has_every_name_of_the_vendors_client_that_ours_lacks():
    import nelieo_nsp.adapters

    theirs = {name: getattr(nelieo_nsp, name) for name in nelieo_nsp.__all__}
    missing = {name for name in theirs if not hasattr(nsp_client, name)}
    pairs = [(kind, getattr(nsp_client, name)) for name, kind in theirs.items() if name not in missing]
    for kind, ours in [*pairs, (nelieo_nsp.adapters.NSPToolAdapter, NSPToolAdapter)]:
        names = [*vars(kind), *getattr(kind, "model_fields", ())]
        missing |= {name for name in names if not name.startswith(("_", "model_")) and not hasattr(ours, name)}
    table = (ROOT / "docs/sdk.md").read_text().partition("## Coming from")[2]
    left_column = " ".join(row.split("|")[1] for row in table.splitlines() if row.startswith("|"))
    # These two are set on each session.
    assert missing - set(re.findall(r"\w+", left_column)) == {"jvm", "clr"}
