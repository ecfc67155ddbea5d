"""WPF on .NET, attached while running. The app's own handlers say what they heard."""

import pytest

from nsp_client import NSPError
from tests.support.desktop import PATIENCE, do, screen
from tests.support.tools import need_cached
from tests.targets.clr import dotnet
from tests.windows.desktop import WITHOUT_ICU, fill_and_save, running


@pytest.fixture(scope="module")
async def studio(tmp_path_factory):
    async with running("Studio", tmp_path_factory.mktemp("home")) as both:
        yield both


async def on_tab(studio, name):
    app, session = studio
    await do(session, "click", name, role="tab", outcome=None)
    app.tell("")
    return app, session


async def test_a_form_a_message_box_and_a_call(studio):
    _, session = studio
    state = await fill_and_save(session)
    held = [state[f"Program.{name}"] for name in ("Saved", "Confirm", "Answer")]
    assert held == ["Zoe Green True", "[redacted]", "Yes"]
    assert (await session.execute("Program.IsOnItsThread", **PATIENCE)).result is True


async def test_menus_links_and_a_panel_with_a_handler(studio):
    app, session = await on_tab(studio, "Extras")
    for name in ("File", "Export", "As text"):
        await do(session, "click", name, role="menuitem")
    assert "Read the help first." in (await screen(session))["screen.text"]
    await do(session, "click", "the help", role="link")
    await do(session, "click", "Tile", role="button")
    await do(session, "click", "Tile", 'screen.text.includes("Pin")', button="right")
    await do(session, "click", "Pin", role="menuitem")
    assert app.tell("") == "As text; help; tile; Pin"


async def test_fields_and_keys(studio):
    app, session = await on_tab(studio, "Extras")
    for name, value in {"Volume": 7, "Due": "2031-12-24", "Notes": "Two words", "Code": "old"}.items():
        await do(session, "fill", name, value=value)
    await do(session, "fill", "Volume", value=11, outcome="failed")
    await do(session, "press", "Code", keys="Control+a", outcome=None)
    for keys in ("x", "Shift+y", "z", "Backspace", "Control+p", "Enter"):
        await do(session, "press", keys=keys)
    assert app.tell("") == "print; 10 2031-12-24 xY Two words"


async def test_lists_and_trees(studio):
    app, session = await on_tab(studio, "Lists")
    await do(session, "click", "Town 2", role="option")
    await do(session, "fill", "Towns", 'screen.text.includes("Town 250")', value="Town 250")
    await do(session, "click", "Papers", 'screen.text.includes("Taxes")', role="treeitem", count=2)
    await do(session, "click", "Taxes", role="treeitem")
    shown = await screen(session)
    assert [shown[f"screen.tables[0].rows[1].{column}"] for column in ("Name", "Count")] == ["Drill", "2"]
    await do(session, "click", {"text": "Drill"}, count=2)
    assert app.tell("") == "Town 2; Town 250; taxes; open Drill"


async def test_a_grid_is_read_edited_sorted_and_scrolled(studio):
    app, session = await on_tab(studio, "Stock")
    count = {"role": "gridcell", "name": "2", "within": "Bolt 2", "exact": True}
    await do(session, "fill", count, "screen.tables[0].rows[2].Count === '40'", value="40")
    await do(session, "fill", count | {"name": "40"}, value="many", outcome="failed")
    await do(session, "fill", {"role": "checkbox", "within": "Bolt 3"}, value=True)
    await do(session, "click", "Count up")
    assert app.tell("") == "40 True"
    for unknown in ('!screen.text.includes("Bolt 199")', "screen.tables[0].rows.length < 200"):
        assert "cannot tell" in (await session.verify(unknown, 100)).explanation
    await do(session, "scroll", until="screen.tables[0].rows[0].Name !== 'Bolt 0'")
    await do(session, "scroll", {"text": "Name"}, 'screen.text.includes("Bolt 199")', by=[0, 100_000])
    await do(session, "click", "Name", 'screen.text.includes("Bolt 99")', role="columnheader")


async def test_what_an_overlay_covers_gets_no_input(studio):
    app, session = await on_tab(studio, "Extras")
    await do(session, "click", "Cover", outcome=None)
    with pytest.raises(NSPError, match="is covered"):
        await session.execute("screen.click", {"target": {"name": "Report"}}, timeout_ms=3000)
    assert app.tell("") == ""


async def test_a_row_is_chosen_in_powershells_grid_view(serve, tmp_path):
    script = f"""
        Write-Output ready
        $fruits = 'Apple', 'Pear', 'Quince' | ForEach-Object {{ [pscustomobject]@{{Name = $_; Letters = $_.Length}} }}
        ($fruits | Out-GridView -Title Fruit -PassThru).Name | Set-Content '{tmp_path / "chosen"}'
    """
    pwsh = need_cached("windows-powershell", "env", "powershell", "pwsh.exe")
    quiet = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    with dotnet.Program([pwsh, "-NoProfile", "-Command", script], **WITHOUT_ICU, **quiet) as app:
        async with serve(app.pid).client() as client:
            session = await client.wait_for_app(app.pid, timeout=90)
            await session.wait_for(lambda state: "screen.click" in state.actions, timeout=60)
            is_shown = await session.verify("screen.tables[0].rows[2].Letters === '6'", 30_000)
            assert is_shown.passed, await screen(session)
            await do(session, "fill", {"role": "textbox"}, "screen.tables[0].rows.length === 2", value="p")
            await do(session, "click", {"text": "Pear"})
            await do(session, "click", "OK", role="button", outcome=None)
            app.process.wait(60)
    assert (tmp_path / "chosen").read_text() == "Pear\n"
