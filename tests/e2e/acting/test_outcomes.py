import pytest

from nsp_client import NSPError


def step(action, **parameters):
    return {"action": f"screen.{action}", "parameters": parameters}


ADD_CY = [step("fill", target={"name": "Name"}, value="Cy"), step("click", target={"name": "Add"})]


async def refusal(call):
    with pytest.raises(NSPError) as refused:
        await call
    return refused.value


async def test_a_click_by_row_reports_its_write_and_what_went(desk):
    done = await desk.session.screen.click({"role": "button", "name": "Delete", "within": "Ann"})
    assert (done.outcome, desk.backend.people) == ("succeeded", ["Anna", "Bob"])
    assert [(r.method, r.status) for r in done.effects.requests] == [("DELETE", 204)]
    assert any(line.startswith("Ann\t") for line in done.effects.disappeared)


async def test_a_write_that_the_server_refuses_is_unverified_though_the_condition_holds(desk):
    desk.backend.is_broken = True
    shown = "desk.people.some(person => person.name === $params.name)"
    done = await desk.session.execute("desk.add", {"name": "Cy"}, verify_expression=shown)
    assert (done.outcome, done.verification.passed) == ("unverified", False)
    assert "500" in done.error_message and "twice" in done.error_message
    assert done.effects.requests[0].json == {"token": "[redacted]"}
    expected = await desk.session.screen.steps(ADD_CY, verify_expression="$effects.requests[0].status === 500")
    assert expected.outcome == "succeeded"


@pytest.mark.parametrize("has_clock", [False, True])
async def test_a_dead_button_is_unverified(desk, has_clock):
    if has_clock:
        await desk.run("setInterval(() => (clock.textContent = `Up for ${Math.round(performance.now())} ms`), 10)")
        assert (await desk.session.verify('screen.text.includes("Up for")')).passed
    done = await desk.session.screen.click("Dead")
    assert (done.outcome, done.verification.passed) == ("unverified", False)


async def test_a_result_with_no_change_passes_no_verification(desk):
    done = await desk.session.execute("desk.pay", {"amount": 99}, verify=True)
    assert (done.outcome, done.result, done.verification.passed) == ("succeeded", {"ok": False}, False)


async def test_a_handler_that_throws_fails_the_click(desk):
    done = await desk.session.screen.click("Broken")
    assert done.outcome == "failed"
    assert "missing is not defined" in done.effects.errors[0]


async def test_an_async_handler_that_throws_is_no_success(desk):
    await desk.run("broken.onclick = async () => { await null; missing() }")
    assert (await desk.session.screen.click("Broken")).outcome == "failed"
    assert (
        await desk.session.screen.steps([ADD_CY[0], step("click", target={"name": "Broken"})])
    ).outcome == "unverified"


async def test_a_dialog_ends_the_wait_and_blocks_all_but_its_answer(desk):
    screen = desk.session.screen
    assert (await screen.click("Wipe")).effects.dialog == "Wipe all?"
    assert (await desk.session.verify('screen.dialogs[0].text === "Wipe all?"')).passed
    assert (await refusal(screen.click("Dead"))).code == "target_blocked"
    assert (await screen.answer(True, verify_expression="desk.people.length === 0")).outcome == "succeeded"


async def test_steps_stop_at_the_first_that_is_refused(desk):
    steps = [*ADD_CY, step("click", target={"name": "Delete"}), step("click", target={"name": "Broken"})]
    done = await desk.session.screen.steps(steps)
    assert (done.outcome, done.result, done.effects.errors) == ("failed", {"steps_done": 2}, [])
    assert "Step 3" in done.error_message and "ambiguous_target" in done.error_message
    assert (await refusal(desk.session.screen.steps([ADD_CY[0], step("click")]))).code == "invalid_request"


async def test_a_failed_condition_says_which_text_is_missing(desk):
    verdict = await desk.session.verify('screen.text.includes("Bob") && screen.text.includes("Cy")', 100)
    assert 'has "Bob", screen.text lacks "Cy"' in verdict.explanation


async def test_steps_follow_the_tab_through_another_origin(desk):
    there_and_back = [step("click", target={"name": "Sign in"}), step("click", target={"name": "Allow"})]
    done = await desk.session.screen.steps(there_and_back, verify_expression='context.url.endsWith("/groups")')
    assert (done.outcome, done.effects.navigated_to) == ("succeeded", f"{desk.url}/groups")
    assert len(done.effects.opened) == 2


async def test_a_limited_key_stays_in_its_app(desk):
    secret = desk.daemon.cli(
        "keys", "create", "limited", "--scope", "irreversible", "--scope", "read", "--app", desk.url
    )
    async with desk.daemon.client(secret.stdout.split()[0]) as client:
        screen = (await desk.attach(client)).screen
        assert (await refusal(screen.goto(desk.url.replace("127.0.0.1", "localhost")))).code == "forbidden"
        done = await screen.steps([step("click", target={"name": "Sign in"}), step("click", target={"name": "Allow"})])
        assert (done.result, done.effects.opened) == ({"steps_done": 1}, [])
        assert "Allow" not in str(done.effects)


async def test_a_typed_password_reaches_neither_the_model_nor_the_journal(desk):
    done = await desk.session.screen.steps([step("fill", target={"name": "Password"}, value="marmalade"), *ADD_CY])
    assert (done.outcome, await desk.run("desk.draft.confirm")) == ("succeeded", "marmalade")
    journal = desk.daemon.cli("journal", "--json").stdout
    assert "Cy" in journal
    assert "marmalade" not in str((done, journal, (await desk.session.refresh(True)).objects))


async def test_where_picks_one_item_or_refuses(desk):
    def promote(**where):
        return desk.session.execute("desk.promote", {"person": {"$key": "desk.people", "where": where}})

    assert "3 items" in (await refusal(promote(role="guest"))).message
    assert "no item" in (await refusal(promote(name="Cy"))).message
    await desk.run("desk.people.reverse()")
    assert (await promote(name="Bob")).outcome == "succeeded"
    assert await desk.run("desk.people.filter(p => p.role === 'admin').map(p => p.name)") == ["Bob"]


async def test_a_precondition_holds_at_the_moment_of_the_call(desk):
    await desk.run("setInterval(() => desk.people.push(desk.people.shift()), 7)")
    ran = 0
    for _ in range(40):
        try:
            first = {"person": {"$key": "desk.people[0]"}}
            await desk.session.execute(
                "desk.promote", first, True, "true", precondition='desk.people[0].name === "Bob"'
            )
            ran += 1
        except NSPError as error:
            assert error.code == "precondition_failed"
    assert await desk.run("desk.people.filter(p => p.role === 'admin').map(p => p.name)") == ["Bob"] * bool(ran)


async def test_search_finds_values_keys_controls_and_actions(desk):
    async def best(query):
        return [(hit.kind, hit.key) for hit in (await desk.session.search(query)).hits]

    assert (await best("ann"))[0] == ("value", "desk.people[0].name")
    assert (await best("people"))[0] == ("key", "desk.people")
    assert {kind for kind, _ in await best("promote")} >= {"action", "control"}
    assert len([kind for kind, _ in await best("delete bob") if kind == "control"]) == 1
