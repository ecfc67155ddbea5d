"""Apps that NSP knows nothing about."""

import pytest

from tests.targets.web import servers
from tests.targets.web.driver import Driver
from tests.targets.web.drivers import BACKENDS, CORPUS, DRIVERS, TODOMVC
from tests.targets.web.exam import examine, keys_holding
from tests.targets.web.stage import PATIENCE_S

# What frameworks keep for themselves.
INTERNALS = ("memoized", "stateNode", "__react", "vnode", "__v_", "__ob__", "$$", "_listeners", "ownerDocument")


async def test_todomvc_is_read_changed_verified_and_watched(bare_stage):
    async with bare_stage.open(DRIVERS["todomvc-backbone"]) as app:
        await app.enter("Buy milk")
        session = await app.attach()
        title = keys_holding(session.state, "Buy milk")[0]
        assert title.startswith("app.todos")

        async with session.watch() as changes:
            await app.page.locator("#todo-list .toggle").click()
            while changes.state.objects[title.replace(".title", ".completed")] is not True:
                assert await changes.next(PATIENCE_S)

            second = title.replace("[0]", "[1]")
            first_parameter = session.actions["app.todos.create"].parameters[0].name
            response = await session.execute(
                "app.todos.create",
                {first_parameter: {"title": "Walk the dog", "order": 2}},
                verify_expression=f"{second} === 'Walk the dog'",
            )
            assert response.success and not response.verification.already_true
            await app.shows("Walk the dog")
            while changes.state.objects.get(second) != "Walk the dog":
                assert await changes.next(PATIENCE_S)

        assert not (await session.verify(f"{second} === 'Feed the cat'", timeout_ms=100)).passed


@pytest.mark.parametrize("driver", [*CORPUS, *TODOMVC, *BACKENDS], ids=lambda driver: driver.name)
async def test_the_model_is_found_and_an_action_changes_the_screen(bare_stage, driver):
    async with bare_stage.open(driver) as app:
        score = await examine(app, PATIENCE_S)

    assert score.key, score.misses
    assert score.action or not driver.acts, score.misses
    assert [key for key in score.state.objects if any(name in key for name in INTERNALS)] == []
    assert score.state.confidence >= 0.95, score.state.unread
    assert len(score.state.objects) < 200 or driver.name in ("virtual-list", "canvas")


@pytest.mark.parametrize(
    ("name", "label", "count", "drawn"), [("virtual-list", "Customer ", 10_000, 20), ("canvas", "HD ", 500, 0)]
)
async def test_what_the_page_does_not_draw_is_read_whole(bare_stage, name, label, count, drawn):
    async with bare_stage.open(DRIVERS[name]) as app:
        await app.enter("Quokka")
        state = (await app.attach()).state
        assert await app.page.get_by_text(label).count() <= drawn

    labels = [state.objects[key] for key in keys_holding(state, label)]
    assert sorted(labels) == sorted(f"{label}{n}" for n in range(count))
    assert not state.truncated


async def test_caches_read_as_maps(bare_stage):
    async with bare_stage.open(DRIVERS["caches-server"]) as app:
        await app.enter("Quokka")
        state = (await app.attach()).state
    assert state.objects == {'recent["paste-0"].text': "Quokka", 'pastes["paste-0"].length': 6}


async def test_nest_providers_are_roots_under_their_names(bare_stage):
    async with bare_stage.open(DRIVERS["nest-server"]) as app:
        await app.enter("Quokka")
        state = (await app.attach()).state
    assert state.objects == {
        "dogsService.dogs[0].name": "Quokka",
        "dogsService.dogs[0].fee": 30,
        "ledgerService.entries[0]": "in: Quokka",
        "tariff.nightly": 30,
    }
    methods = {"dogsController.create", "dogsController.list", "dogsService.admit", "dogsService.all"}
    assert set(state.actions) == {*methods, "ledgerService.note"}
    assert all(action.is_ungated for action in state.actions.values())


async def test_confidence_is_0_where_the_model_is_missed(bare_stage, tmp_path):
    (tmp_path / "index.html").write_text(
        """<script>var retries = 3</script><ul></ul>
        <input onchange="this.previousElementSibling.innerHTML += `<li>${this.value}`; this.value = ''">"""
    )
    async with bare_stage.open(Driver("markup-only", lambda: servers.files(tmp_path), ())) as app:
        session = await app.attach()
        await app.enter("Quokka")
        state = await session.wait_for(lambda state: state.confidence == 0, timeout=PATIENCE_S)
    assert state.objects == {"retries": 3}
