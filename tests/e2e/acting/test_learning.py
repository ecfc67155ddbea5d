import asyncio
from pathlib import Path

import pytest

from nsp_client import NSPError
from tests.support.browser import evaluate

HAND_WRITTEN = (
    """\ufeff# Mine.\r\nname = "Desk"   # as the tab has it\r\n\r\n[match]\r\nruntime = "v8"\r\nurl = "{}/*"\r\n"""
)


@pytest.fixture(autouse=True)
def forget(stage):
    yield
    for path in (stage.daemon.home / "signatures").glob("*.toml"):
        path.unlink()


async def test_a_task_is_replayed_with_other_values_after_a_restart(desk):
    screen = desk.session.screen
    done = [
        await screen.click({"role": "textbox", "name": "Name"}),
        await screen.fill("Name", "Cy"),
        await screen.click("Add"),
    ]
    learned = await desk.session.learn("add_person", done, {"name": "Cy"})
    assert [step["action"] for step in learned.steps] == ["screen.fill", "screen.click"]
    await screen.goto("/groups")
    desk.daemon.restart()
    async with desk.daemon.client() as client:
        session = await client.wait_for_app("Groups")
        assert (await session.execute("add_person", {"name": 'D "{{name}}" e'})).outcome == "succeeded"
        assert desk.backend.people[-1] == 'D "{{name}}" e'
        desk.backend.is_broken = True
        assert (await session.execute("add_person", {"name": "Eve"})).outcome == "unverified"


async def test_a_parameter_picks_the_row(desk):
    screen = desk.session.screen
    ref = next(c for c in (await screen.read()).controls.values() if (c.name, c.within) == ("Delete", "Bob"))
    await desk.session.learn("delete_person", [await screen.click(ref)], {"name": "Bob"})
    assert (await desk.session.execute("delete_person", {"name": "Ann"})).outcome == "succeeded"
    with pytest.raises(NSPError, match=r"(?s)Step 1 of 1.*does not show.*The screen now shows: People"):
        await desk.session.execute("delete_person", {"name": "Ann"}, timeout_ms=300)
    assert desk.backend.people == ["Anna"]


@pytest.mark.parametrize(
    ("steps", "first", "other"),
    [
        (
            [{"action": "fill", "target": "Note", "value": "Buy milk"}, {"action": "click", "target": "Keep"}],
            "Buy milk",
            "Tea",
        ),
        ([{"action": "click", "target": "Promote", "within": "Bob"}], "Bob", "Ann"),
    ],
)
async def test_a_replay_that_the_app_ignores_is_unverified(desk, steps, first, other):
    await desk.session.learn("task", [await desk.session.screen.steps(steps)], {"what": first})
    await desk.run("window.promote = desk.promote; desk.promote = () => {}; desk.ignores = true")
    assert (await desk.session.execute("task", {"what": other}, verify_timeout_ms=300)).outcome == "unverified"
    await desk.run("desk.promote = promote; desk.ignores = false")
    assert (await desk.session.execute("task", {"what": other})).outcome == "succeeded"


async def test_a_form_that_comes_back_with_a_complaint_is_no_success(desk):
    steps = [{"action": "click", "target": "New group"}, {"action": "fill", "target": "Title", "value": "Staff"}]
    done = await desk.session.screen.steps([*steps, {"action": "click", "target": "Save"}])
    await desk.session.learn("add_group", [done], {"title": "Staff"})
    outcomes = [
        (await desk.session.execute("add_group", {"title": t}, verify_timeout_ms=300)).outcome for t in ("Ops", "Ops")
    ]
    assert (outcomes, desk.backend.groups) == (["succeeded", "unverified"], ["Staff", "Ops"])


async def test_saving_keeps_the_users_file_and_no_secret(desk):
    path, text = desk.daemon.home / "signatures" / "mine.toml", HAND_WRITTEN.format(desk.url)
    path.write_bytes(text.encode())
    await asyncio.sleep(0.3)
    fills = [{"action": "fill", "target": name, "value": value} for name, value in (("Name", "Cy"), ("Password", "pw"))]
    done = await desk.session.screen.steps([*fills, {"action": "press", "keys": "Enter"}])
    for _ in range(2):
        learned = await desk.session.learn("add_person", [done], {"name": "Cy"})
    saved = Path(learned.path).read_bytes().decode()
    assert saved.startswith(text) and saved.count("[actions.add_person]") == 1 and '"pw"' not in saved
    assert (await desk.session.execute("add_person", {"name": "Di", "password": "other"})).outcome == "succeeded"
    assert await desk.run("code.value") == "other"


async def test_a_persons_typing_and_clicks_become_steps(desk):
    recording = await desk.session.record()
    async with desk.browser.session(desk.window_id) as person:

        async def click(selector):
            box = await evaluate(person, f"document.querySelector('{selector}').getBoundingClientRect().toJSON()")
            for kind in ("mousePressed", "mouseReleased"):
                place = {"x": box["x"] + 5, "y": box["y"] + 5, "button": "left", "clickCount": 1}
                await person.send("Input.dispatchMouseEvent", {"type": kind, **place})

        await click("#note")
        for letter in "Milk":
            await person.send("Input.insertText", {"text": letter})
        await click("#keep")
    learned = await desk.session.learn("keep_note", recording, {"text": "Milk"})
    assert [step["parameters"].get("value") for step in learned.steps] == ["{{text}}", None]
    assert (await desk.session.execute("keep_note", {"text": "Tea"})).outcome == "succeeded"
    assert await desk.run("desk.notes.map(note => note.text)") == ["Milk", "Tea"]


async def test_what_cannot_be_learned_says_why(desk):
    dead = await desk.session.screen.click("Dead")
    for source, parameters, why in [
        ([dead], {}, "Nothing came"),
        ([dead], {"x": "y"}, "none of those steps"),
        (["1"], {}, "not in the journal"),
    ]:
        with pytest.raises(NSPError, match=why):
            await desk.session.learn("task", source, parameters)


async def test_a_number_that_was_given_as_text_is_found_in_the_model(desk):
    await desk.run("desk.promote = (person) => { person.role = +note.value; draw() }")
    steps = [
        {"action": "fill", "target": "Note", "value": "17"},
        {"action": "click", "target": "Promote", "within": "Bob"},
    ]
    await desk.session.learn("rank", [await desk.session.screen.steps(steps)], {"name": "Bob", "rank": "17"})
    assert (await desk.session.execute("rank", {"name": "Ann", "rank": "23"})).outcome == "succeeded"
    await desk.run("desk.promote = () => { desk.people.find((p) => p.name === 'Bob').role = +note.value; draw() }")
    missed = await desk.session.execute("rank", {"name": "Ann", "rank": "25"}, verify_timeout_ms=300)
    assert missed.outcome == "unverified"


async def test_a_parameter_picks_a_maps_entry(desk):
    await desk.run("desk.prices = {tea: 1, jam: 1}; desk.raise = (item) => void desk.prices[item]++")
    await desk.session.refresh(fresh_probe=True)
    await desk.session.learn("dearer", [await desk.session.execute("desk.raise", {"item": "tea"})], {"item": "tea"})
    assert (await desk.session.execute("dearer", {"item": "jam"})).outcome == "succeeded"
