"""The same screen in Swing and in JavaFX, operated through the daemon and judged by the app's own log."""

import pytest

from nsp_client import NSPError
from tests.support.daemon import Daemon
from tests.support.desktop import PATIENCE, do, screen
from tests.targets.jvm import apps


@pytest.fixture(scope="module", params=["swing", "javafx"])
def app(request):
    with apps.office(request.param) as running:
        running.toolkit = request.param
        yield running


@pytest.fixture(scope="module")
def daemon(app, tmp_path_factory):
    with Daemon(tmp_path_factory.mktemp("home"), [app.pid]) as started:
        yield started


@pytest.fixture
async def session(app, daemon):
    app.tell("")
    async with daemon.client() as client:
        yield await client.wait_for_app(app.pid, timeout=90)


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
        ("slider", "Volume"),
        ("checkbox", "Urgent"),
        ("button", "Save"),
        ("menuitem", "File"),
        ("tab", "Fruit"),
    }
    assert shown["screen.text"].index("Name:") < shown["screen.text"].index("Save")
    assert shown["screen.tables[0].rows[199].Item"] == "Item 199"


async def test_a_form_is_filled_and_a_field_commits_on_losing_the_focus(app, session):
    for name, value in {"Colour": "green", "Count": 7, "Volume": "9", "Urgent": True, "Name": "Zoë ☃"}.items():
        await do(session, "fill", name, value=value)
    assert (await do(session, "click", "Save")).effects.appeared == ["Saved 1"]
    assert app.tell("") == "save Zoë ☃ Green 7 9 true"
    await do(session, "press", "Name", keys="Enter")
    await do(session, "press", keys="Control+p")
    assert app.tell("") == "enter Zoë ☃; print"


async def test_a_value_that_does_not_take_is_no_success(session):
    await do(session, "fill", "Count", value=70, outcome="failed")


@pytest.mark.parametrize("app", ["swing"], indirect=True)
async def test_a_formatted_field_must_take_all_of_a_number(session):
    await do(session, "fill", "Weight", value="1200")
    await do(session, "fill", "Weight", value="12.7", outcome="failed")


async def test_a_password_is_hidden_wherever_the_app_keeps_it(session):
    await do(session, "fill", "Word", value="hunter2-swordfish")
    await do(session, "click", "Save")
    assert (await session.refresh(True)).objects["Office.confirm"] == "[redacted]"
    assert "hunter2" not in str(await screen(session))


async def test_menus(app, session):
    for name in ("File", "Export", "As text"):
        await do(session, "click", name, role="menuitem")
    assert app.tell("") == "export"


async def test_rows_out_of_view_tabs_lists_and_trees(app, session):
    assert "Row 150" in (await do(session, "click", {"text": "Item 150"})).effects.appeared
    await do(session, "fill", {"role": "gridcell", "name": "Note", "within": "Item 20"}, value="fragile")
    assert app.tell("") == "note 20 fragile"
    await do(session, "click", "Fruit", role="tab")
    assert "Fruit Pear" in (await do(session, "fill", {"role": "listbox"}, value="Pear")).effects.appeared
    await do(session, "click", "Kinds", role="tab")
    await do(session, "click", "colors", count=2, until='screen.text.includes("violet")')
    await do(session, "click", "Stock", role="tab")


@pytest.mark.parametrize("opener", ["click", "call"])
async def test_what_opens_a_modal_dialog_returns_and_says_so(app, session, opener):
    done = await (do(session, "click", "Ask") if opener == "click" else session.execute("Office.ask", **PATIENCE))
    assert "Really?" in done.effects.dialog and done.outcome != "unknown"
    with pytest.raises(NSPError, match="covered by dialog"):
        await session.execute("screen.click", {"target": {"name": "Save"}}, timeout_ms=300)
    await do(session, "click", "Yes", until="screen.dialogs.length === 0")
    assert app.tell("") == "answer true"


async def test_a_call_that_throws_after_its_dialog_fails_the_answer(app, session):
    await session.execute("Office.askAndBreak", **PATIENCE)
    assert "broken after true" in (await do(session, "click", "Yes", outcome="failed")).error_message
    assert app.tell("") == "answer true"


async def test_a_handler_that_throws_fails_the_action(session):
    done = await do(session, "click", "Break", outcome="failed")
    assert done.effects.errors == ["java.lang.IllegalStateException: broken"]


async def test_an_action_waits_for_the_thread_that_it_starts(session):
    assert "Finished" in (await do(session, "click", "Slow")).effects.appeared


async def test_a_disabled_control_gets_nothing(session):
    with pytest.raises(NSPError, match="disabled"):
        await session.execute("screen.click", {"target": {"name": "Off"}}, timeout_ms=300)


async def test_a_javafx_method_runs_on_its_thread(app, session):
    if app.toolkit == "javafx":
        done = await session.execute("Office.notes.add", {"text": "tea"}, **PATIENCE)
        assert done.effects.appeared == ["1 notes"]
        state = (await session.refresh(True)).objects
        assert (state["Office.notes.items[0]"], state["Office.notes.summary"]) == ("tea", "1 notes")
    else:
        assert (await session.verify("Office.frame.title === 'Office'")).passed


async def test_what_a_person_does_is_learned(app, session, serve):
    # A second daemon stands in for the person: its input reaches the toolkit as any other does.
    async with serve(app.pid).client() as other:
        person = await other.wait_for_app(app.pid, timeout=90)
        recording = await session.record()
        keys = [{"action": "screen.press", "parameters": {"keys": key}} for key in ("Control+a", "B", "o")]
        clicks = [{"action": "screen.click", "parameters": {"target": {"name": name}}} for name in ("Name", "Save")]
        await do(person, "steps", steps=[clicks[0], *keys, clicks[1]])
    await session.learn("save_as", recording, {"name": "Bo"})
    app.tell("")
    done = await session.execute("save_as", {"name": "Cy"}, **PATIENCE)
    assert app.tell("").startswith("save Cy "), done.error_message
