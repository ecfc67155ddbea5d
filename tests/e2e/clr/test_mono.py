"""A Windows Forms app under Mono, operated through the daemon and judged by the app's own log."""

from pathlib import Path

import pytest

from nsp_client import NSPAttachError, NSPError
from nsp_server.probes.clr import programs
from tests.support.daemon import Daemon
from tests.support.desktop import PATIENCE, do, screen
from tests.targets.clr import dotnet, mono


@pytest.fixture(scope="module")
def app():
    with mono.launching(*mono.command("Office")) as (argv, environment), dotnet.Program(argv, **environment) as running:
        running.environment = environment
        yield running


@pytest.fixture(scope="module")
def daemon(app, tmp_path_factory):
    with Daemon(tmp_path_factory.mktemp("home"), [app.pid]) as started:
        yield started


@pytest.fixture
async def session(app, daemon):
    async with daemon.client() as client:
        yield await client.wait_for_app(app.pid, timeout=90)


async def test_statics_and_open_forms_are_roots_and_no_class_is_initialised(app, session):
    state = (await session.refresh(True)).objects
    expected = {
        "Program.Prices.tea": 2.5,
        "Program.Deliveries[1].Item1": 4,
        "Program.Deliveries[1].Item2": "Friday",
        "Program.Opened": "2030-01-31T00:00:00",
        "Office.top": 330,
    }
    assert {key: state.get(key) for key in expected} == expected
    assert "Untouched.Number" not in state and app.tell("") == ""


async def test_methods_run_on_the_ui_thread(app, session):
    assert (await session.execute("Office.IsOnItsThread", **PATIENCE)).result is True
    await session.clr.invoke("Program", "Note", ['a "b" \\ ☃'])
    assert app.tell("") == 'a "b" \\ ☃'


async def test_the_screen_has_its_text_controls_and_table(session):
    shown = await screen(session)
    names = {
        (shown[key.removesuffix("name") + "role"], value)
        for key, value in shown.items()
        if ".controls." in key and key.endswith(".name")
    }
    assert names >= {
        ("textbox", "Name"),
        ("combobox", "Colour"),
        ("spinbutton", "Count"),
        ("checkbox", "Urgent"),
        ("button", "Save"),
        ("menuitem", "File"),
        ("tab", "Fruit"),
    }
    assert shown["screen.text"].index("Name:") < shown["screen.text"].index("Save")
    assert shown["screen.tables[0].rows[199].Item"] == "Item 199"


async def test_a_form_is_filled_and_keys_are_pressed(app, session):
    for name, value in {"Colour": "green", "Count": 7, "Urgent": True, "Name": "Zoë ☃"}.items():
        await do(session, "fill", name, value=value)
    assert (await do(session, "click", "Save")).effects.appeared == ["Saved 1"]
    assert app.tell("") == "save Zoë ☃ Green 7 True"
    await do(session, "press", "Name", keys="Backspace")
    await do(session, "press", keys="Control+p", outcome=None)
    assert app.tell("") == "key Back; print"


async def test_a_value_that_does_not_take_is_no_success(session):
    await do(session, "fill", "Count", value=70, outcome="failed")


async def test_a_password_is_hidden_wherever_the_app_keeps_it(app, session):
    await do(session, "fill", "Word", value="hunter2-swordfish")
    await do(session, "click", "Save")
    assert (await session.refresh(True)).objects["Office.confirm"] == "[redacted]"
    assert "hunter2" not in str(await screen(session))
    assert app.tell("").startswith("save")


async def test_menus(app, session):
    for name in ("File", "Export", "As text"):
        await do(session, "click", name, role="menuitem")
    assert app.tell("") == "export"


async def test_rows_out_of_view_tabs_lists_trees_and_grids(app, session):
    assert "Row 150" in (await do(session, "click", {"text": "Item 150"})).effects.appeared
    await do(session, "click", "Fruit", role="tab")
    assert "Fruit Pear" in (await do(session, "fill", {"role": "listbox"}, value="Pear")).effects.appeared
    await do(session, "click", "Kinds", role="tab")
    await do(session, "click", "colors", count=2, until='screen.text.includes("violet")')
    await do(session, "click", "Notes", role="tab")
    await do(session, "fill", "blank", role="gridcell", value="fragile")
    assert app.tell("") == "note fragile"


@pytest.mark.parametrize("opener", ["click", "call"])
async def test_what_opens_a_modal_dialog_returns_and_says_so(app, session, opener):
    done = await (do(session, "click", "Ask") if opener == "click" else session.execute("Office.Ask", **PATIENCE))
    assert "Really?" in done.effects.dialog and done.outcome != "unknown"
    with pytest.raises(NSPError, match="covered by dialog"):
        await session.execute("screen.click", {"target": {"name": "Save"}}, timeout_ms=1000)
    await do(session, "click", "Yes", until="screen.dialogs.length === 0")
    assert app.tell("") == "answer Yes"


async def test_a_handler_that_throws_fails_the_action_and_the_app_hears_of_it(app, session):
    done = await do(session, "click", "Break", outcome="failed")
    assert done.effects.errors == ["InvalidOperationException: broken"]
    assert app.tell("") == "caught broken"


async def test_a_disabled_control_gets_nothing(session):
    with pytest.raises(NSPError, match="disabled"):
        await session.execute("screen.click", {"target": {"name": "Off"}}, timeout_ms=1000)


async def test_an_app_that_nsp_did_not_launch_is_refused_with_the_remedy(app, serve):
    with dotnet.Program(mono.command("Office"), **app.environment) as plain:
        async with serve(plain.pid).client() as client:
            with pytest.raises(NSPAttachError, match=r"runs on Mono.*nsp launch"):
                await client.attach_by_pid(plain.pid)


def test_an_assembly_is_told_from_a_native_program():
    """That is how a program for Microsoft's .NET Framework is known on Windows."""
    runtime, assembly = map(Path, mono.command("Office"))
    assert programs.is_managed(assembly) and not programs.is_managed(runtime)
