import json
import uuid

import pytest

from nsp_client import NSPInvalidRequestError
from tests.targets.warehouse import PASSWORD


async def test_values_keep_their_types_and_the_apps_own_names(live):
    state = await live.session.refresh(fresh_probe=True)
    expected = {
        "name": "Central",
        "open": True,
        "ratio": 0.5,
        "big": 9007199254740993,
        "token_count": 12,
        "items[0].sku": "A-1",
        "items[0].quantity": 3,
        "items[1].sku": "B-2",
        "notes": [],
        "featured": None,
    }
    found = {name: state.objects.get(f"{live.root}.{name}", "missing") for name in expected}
    assert found == expected
    assert list(map(type, found.values())) == list(map(type, expected.values()))


async def test_the_state_describes_itself(live):
    state = await live.session.refresh(fresh_probe=True)
    assert (state.pid, state.runtime) == (live.app.pid, live.app.runtime)
    assert state.probe_metadata.probe_tier == live.app.tier
    assert uuid.UUID(state.capture_id).version == 7
    assert state.confidence >= 0.95
    assert (await live.session.refresh(fresh_probe=True)).capture_id > state.capture_id


async def test_the_app_is_listed(live):
    (listed,) = [app for app in await live.client.list_apps() if app.app_id == live.session.app_id]
    assert (listed.pid, listed.probe_status, listed.has_state) == (live.app.pid, "active", True)


async def test_a_fresh_read_has_the_latest_change(live):
    key = f"{live.root}.revision"
    start = (await live.session.refresh(fresh_probe=True)).objects[key]
    for step in range(1, 4):
        live.app.tell("bump")
        assert (await live.session.refresh(fresh_probe=True)).objects[key] == start + step


async def test_a_password_is_redacted_and_cannot_be_guessed(live):
    state = await live.session.refresh(fresh_probe=True)
    assert state.objects[f"{live.root}.password"] == "[redacted]"
    assert PASSWORD not in json.dumps(state.objects)
    assert not (await live.session.verify(f"{live.root}.password.startsWith('h')", 100)).passed


async def test_keys_stay_when_another_field_points_at_their_object(live):
    live.app.tell("feature")
    objects = (await live.session.refresh(fresh_probe=True)).objects
    assert objects[f"{live.root}.items[0].sku"] == objects[f"{live.root}.featured.sku"] == "A-1"


async def test_a_snapshot_plus_its_deltas_is_the_state(live):
    async with live.session.watch(prefix=f"{live.root}.") as stream:
        copy, sequences = dict(stream.state.objects), []
        for line in ("rows 40", "churn", "rows 7", "bump", "rows 0", "rows 21", "churn", "bump"):
            live.app.tell(line)
            now = (await live.session.read(f"{live.root}.", fresh=True)).objects
            while copy != now:
                event = await stream.next(30)
                copy = {key: value for key, value in (copy | event.values).items() if key not in event.removed_keys}
                sequences.append(event.sequence)
    assert copy[f"{live.root}.rows[20].sender"] == "user20@example.com"
    assert sequences == sorted(set(sequences))


async def test_a_watcher_is_told_without_anyone_asking(live):
    await live.session.refresh(fresh_probe=True)
    async with live.session.watch(prefix=f"{live.root}.revision") as stream:
        live.app.tell("bump")
        while not (event := await stream.next(30)).changed_keys:
            pass
    assert event.changed_keys == [f"{live.root}.revision"]


async def test_a_list_that_grows_or_empties_is_no_change_of_schema(live):
    live.app.tell("rows 2")
    version = (await live.session.refresh(fresh_probe=True)).schema_version
    for line in ("rows 30", "rows 0", "rows 1"):
        live.app.tell(line)
        assert (await live.session.refresh(fresh_probe=True)).schema_version == version


async def test_verify_waits_for_the_app(live):
    start = (await live.session.refresh(fresh_probe=True)).get_int(f"{live.root}.revision")
    live.app.tell("tick 20")
    try:
        verdict = await live.session.verify(f"{live.root}.revision > {start + 10}", 30_000)
    finally:
        live.app.tell("tick 0")
    assert verdict.passed
    assert verdict.actual_value > start + 10


async def test_expressions_are_javascript(live):
    root = live.root
    expression = f"{root}.items.some(item => /^B/.test(item.sku)) && {root}.big === 9007199254740993n"
    assert (await live.session.verify(expression)).passed
    missed = await live.session.verify(f"{root}.nmae.length > 0", 100)
    assert not missed.passed
    assert f"nearest: {root}.name" in missed.explanation
    with pytest.raises(NSPInvalidRequestError, match="position"):
        await live.session.verify(f"{root}.name ===")
