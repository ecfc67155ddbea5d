"""The screen through MCP, the command line and the pytest plugin."""

import json
import os
import re
import socket
import subprocess

import pytest

from nsp_client import NSPTargetError
from nsp_client.testing import launch
from nsp_client.testing.processes import NSP, environment
from tests.e2e.agents.agent import User, agent, app_in
from tests.e2e.agents.notes import notes
from tests.e2e.agents.pigeon import environment_of
from tests.support.tools import need_program

NEW_NOTE = [
    {"action": "click", "target": "New note"},
    {"action": "fill", "target": "Title", "value": "Tea"},
    {"action": "fill", "target": "Colour", "value": "blue"},
    {"action": "fill", "target": "Pinned", "value": True},
    {"action": "click", "target": "Save"},
]


def click(target, **more):
    return [{"action": "click", "target": target, **more}]


@pytest.fixture
def site():
    need_program("chromium")
    with notes() as partner, notes(partner.url) as server:
        yield server


@pytest.fixture
def page(site):
    with launch(site.url, ready="screen.text.includes('Milk')") as app:
        yield app


async def test_an_agent_needs_no_read_and_no_consent_in_a_browser_of_its_own(site, tmp_path):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander:
        async with agent(environment(tmp_path), "--only", bystander.pid, "--headless") as model:
            await _use_notes(model, site)
            with socket.socket() as deaf:
                deaf.bind(("127.0.0.1", 0))
                assert "server" in await model.fail("launch_app", url=f"http://127.0.0.1:{deaf.getsockname()[1]}/")


async def _use_notes(model, site):
    first = await model.use("launch_app", url=site.url)
    app, delete = app_in(first), re.search(r'"Eggs \| red" (e\d+) button "Delete"', first)[1]
    assert '# "Notes"' in first

    asked = await model.use("operate", app=app, steps=click(delete))
    assert 'dialog: "Really?"' in asked and "`answer`" in asked
    assert 'dialog: "Really?"' in await model.use("get_state", app=app)
    done = await model.use("operate", app=app, steps=[{"action": "answer", "accept": True}])
    assert 'POST "/delete" → 200' in done and 'gone: "Eggs' in done and list(site.notes) == ["Milk"]

    saved = await model.use("operate", app=app, steps=NEW_NOTE)
    assert re.search(r'"Tea \| blue" e\d+ button "Delete"', saved) and "lines as before" in saved
    assert site.notes["Tea"] == {"colour": "blue", "pinned": "on"}
    assert re.search(r'"Tea \| blue" e\d+ button', await model.use("search_state", app=app, query="tea"))
    assert await model.value(app, "screen.tables[0].rows.map(row => row.Title)") == '["Milk", "Tea"]'

    assert re.search(
        r'dialog:\n# "About notes"\n"Version 7"\ne\d+', await model.use("operate", app=app, steps=click("About"))
    )
    await model.use("operate", app=app, steps=click("Close"))
    assert (await model.fail("operate", app=app, steps=click("Nothing"))).startswith("unverified")
    assert "ambiguous_target" in await model.fail("operate", app=app, steps=click("Delete"))
    assert "target_not_found" in await model.fail("operate", app=app, steps=click("Erase"), timeout_ms=100)

    site.is_broken = True
    steps = [*click("Delete", within="Milk"), {"action": "answer", "accept": True}]
    lost = await model.fail("operate", app=app, steps=steps)
    assert lost.startswith("unverified") and "→ 500" in lost and "Milk" in site.notes

    site.is_broken = False
    await model.use("operate", app=app, steps=[*NEW_NOTE[:1], NEW_NOTE[1] | {"value": "Rice"}, NEW_NOTE[-1]])
    assert "add(title: string)" in await model.use("learn", app=app, name="add", parameters={"title": "Rice"}, calls=1)
    replayed = await model.use("execute_action", app=app, action="add", parameters={"title": "Salt"})
    assert replayed.startswith("succeeded and verified") and "Salt" in site.notes

    tab = await model.use("operate", app=app, steps=click("Help"))
    assert app_in(tab) != app and 'button "Ask us"' in tab
    moved = await model.use("operate", app=app, steps=click("Partner"))
    assert site.other in moved and '"Eggs | red"' in moved
    assert app_in(moved) in await model.fail("operate", app=app, steps=click("About"))
    await model.use("operate", app=app_in(moved), steps=click("About"))


async def test_consent_to_operate_is_asked_once_and_holds_for_that_app_alone(page, site):
    user = User(False, True, False)
    async with agent(environment_of(page), user=user) as model:
        await model.reply("operate", {"app": page.app_id, "steps": [{"action": "hover", "target": "About"}]})
        assert user.questions == []
        assert "refused" in await model.fail("operate", app=page.app_id, steps=NEW_NOTE)
        await model.use("operate", app=page.app_id, steps=NEW_NOTE)
        assert "Tea" in site.notes and "whatever you can do there" in user.questions[0]
        hidden = {"steps": [{"action": "screen.back"}, {"action": "__jvm_invoke__"}]}
        assert "--allow-invoke" in await model.fail(
            "execute_action", app=page.app_id, action="screen.steps", parameters=hidden
        )
        stopped = await model.fail("operate", app=page.app_id, steps=[*click("Partner"), *click("About")])
        assert "at step 2 of 2" in stopped and len(user.questions) == 2
        assert "refused" in await model.fail("operate", app=app_in(stopped), steps=click("About"))


async def test_a_learned_action_needs_the_consent_that_its_steps_would(page, site):
    page.learn("add", [page.screen.steps(NEW_NOTE)], {"title": "Tea"})
    user = User(False, True)
    async with agent(environment_of(page), user=user) as model:
        call = {"app": page.app_id, "action": "add", "parameters": {"title": "Jam"}}
        assert "refused" in await model.fail("execute_action", **call)
        assert "Jam" not in site.notes and "whatever you can do there" in user.questions[0]
        await model.use("execute_action", **call)
        assert "Jam" in site.notes


def test_the_short_commands(page, site, tmp_path):
    def nsp(command, *arguments, status=0):
        words = [*NSP, command, page.app_id, *map(str, arguments)]
        done = subprocess.run(words, env=page.daemon.environment, capture_output=True, text=True)
        assert done.returncode == status, done
        return done.stdout

    assert re.search(r'"Milk \| red" e\d+ button "Delete"', nsp("screen"))
    assert re.search(r'e\d+ combobox "Colour" = "red" of \["red", "blue"\]', nsp("goto", "/new"))
    assert '= "1.10"' in nsp("fill", "Title", "1.10")
    assert "checked" in nsp("fill", "Pinned", "true")
    (file := tmp_path / "list.txt").write_text("tea")
    assert "list.txt" in nsp("upload", "Attachment", os.fspath(file))
    assert "succeeded and verified" in nsp("press", "Enter", "Title", "--verify", "screen.text.includes('1.10')")
    assert site.notes["1.10"] == {"colour": "red", "pinned": "on"}
    nsp("click", "Delete", status=3)
    nsp("click", "Nothing", status=1)
    assert json.loads(nsp("click", "Delete", "--within", "Milk", "--json"))["effects"]["dialog"] == "Really?"
    nsp("answer", "accept")
    nsp("steps", json.dumps(NEW_NOTE))
    assert list(site.notes) == ["Eggs", "1.10", "Tea"]


def test_the_plugins_input_fails_a_test_unless_it_works(page, site):
    assert page.screen.read().tables[0][1]["Title"] == "Eggs"
    with pytest.raises(AssertionError, match="unverified"):
        page.click("Nothing")
    with pytest.raises(NSPTargetError):
        page.click("Delete")
    page.goto("/new")
    colour = next(control for control in page.screen.read().controls.values() if control.role == "combobox")
    assert colour.options == ["red", "blue"]
    page.fill(colour, "blue")
    page.fill("Title", "Tea")
    assert page.click("Save").effects.requests[0].method == "POST"
    assert site.notes["Tea"] == {"colour": "blue"}
    assert page.follow(page.click("Help")).screen.read().headings == ["Help"]


def test_a_task_that_is_shown_once_is_learned(page, site):
    command = [*NSP, "learn", page.app_id, "add", "--param", "title=Tea"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, env=page.daemon.environment, text=True, **pipes) as learner:
        try:
            assert "Recording" in learner.stderr.readline()
            page.steps(NEW_NOTE)
            printed, complaints = learner.communicate("\n", timeout=60)
        finally:
            learner.kill()
    assert "{{title}}" in printed, complaints
    subprocess.run([*NSP, "run", page.app_id, "add", "title=1.10"], env=page.daemon.environment, check=True)
    assert site.notes["1.10"] == site.notes["Tea"]
