"""Each use of the SDK that Nelieo's documentation shows, on a real page."""

import asyncio
from datetime import datetime

import pytest

from nsp_client import (
    NSPAuthError,
    NSPClient,
    NSPConfidenceTooLowError,
    NSPIrreversibleNotConfirmedError,
    NSPNotFoundError,
    NSPTimeoutError,
)

FIRST = "msg_18821af3"
RECEIVE = "setTimeout(() => pigeon.receive('zoe@example.com', 'News'), 50)"


async def test_the_ways_to_a_session(gmail):
    session = await gmail.client.attach("Gmail")
    others = [await gmail.client.attach_by_pid(session.pid), await gmail.client.attach("Gmail", fresh=True)]
    assert {other.app_id for other in others} == {session.app_id}
    assert not others[1].state.probe_metadata.cache_hit
    assert (session.app_name, session.confidence) == ("Gmail", 1.0)
    with pytest.raises(NSPNotFoundError, match="Gmail"):
        await gmail.client.attach("Outlook")


async def test_a_client_finds_the_daemon_by_itself_or_by_the_gateway(gmail, monkeypatch):
    async with NSPClient(api_key=gmail.daemon.key, base_url=gmail.daemon.base_url) as client:
        assert (await client.attach("Gmail")).get("inbox.sent_count") == 14
    monkeypatch.setenv("NSP_HOME", str(gmail.daemon.home))
    monkeypatch.setenv("NSP_API_KEY", gmail.daemon.key)
    assert await NSPClient().ping()
    with pytest.raises(NSPAuthError):
        await NSPClient("sk_nsp_wrong").list_apps()


async def test_typed_getters(gmail):
    session = gmail.session
    assert session.get("inbox.unread_count") == session.get_int("inbox.unread_count", default=0) == 4
    assert session.get_float("flight.altitude_m", default=0.0) == 0.0
    assert session.get_bool("inbox.emails[0].is_read", default=True) is False
    assert session.get_str("inbox.emails[0].subject", default="") == "Q3 Performance Report"
    assert session.get_int("inbox.emails[0].subject", default=7) == 7
    assert session.get_keys_with_prefix("inbox.")["inbox.total_count"] == 5


async def test_the_raw_state(gmail):
    state = gmail.session.state
    assert state.objects.get("inbox.emails[0].from") == "alice@example.com"
    assert state.can_execute("send_reply")
    assert (state.context.view, state.context.location) == ("inbox", "/inbox")
    archive = state.action("archive")
    assert (archive.min_confidence_required, archive.reversibility) == (0.8, "reversible_write")
    assert not archive.is_destructive
    assert archive.signature == "fn(email_id: string) -> bool"


async def test_the_state_stands_still_until_it_is_refreshed(gmail):
    await gmail.run("pigeon.receive('zoe@example.com', 'News')")
    assert gmail.session.get("inbox.total_count") == 5
    assert (await gmail.session.refresh(fresh_probe=True)).get("inbox.total_count") == 6
    assert (await gmail.session.refresh()).get("inbox.total_count") == 6


async def test_an_action_of_each_class(gmail):
    session = gmail.session
    read = await session.execute("get_thread", parameters={"thread_id": FIRST})
    assert {"subject", "body"} <= read.result.keys()

    archived = await session.execute("archive", parameters={"email_id": FIRST})
    assert (archived.success, archived.verification) == (True, None)
    assert await gmail.run(f"document.getElementById('{FIRST}')") is None

    reply = {"thread_id": FIRST, "body": "Thanks."}
    with pytest.raises(NSPIrreversibleNotConfirmedError):
        await session.execute("send_reply", parameters=reply, verify=False)
    sent = await session.execute(
        "send_reply", parameters=reply, verify=True, verify_expression="inbox.sent_count > 0", verify_timeout_ms=5000
    )
    assert (sent.success, sent.verification.satisfied, sent.verification.already_true) == (True, True, True)
    assert (sent.verification.actual_value, session.get("inbox.sent_count")) == (15, 15)


async def test_the_gates_close_as_confidence_falls(gmail):
    await gmail.run("delete pigeon.totalCount")
    assert not (await gmail.session.refresh(fresh_probe=True)).can_execute("archive")
    with pytest.raises(NSPConfidenceTooLowError, match=r"0\.80"):
        await gmail.session.execute("archive", {"email_id": FIRST})
    assert (await gmail.session.execute("get_thread", {"thread_id": FIRST})).success


@pytest.mark.parametrize("options", [{}, {"auto_refresh_on_event": True}, {"max_queue": 64, "auto_reconnect": True}])
async def test_watching(gmail, options):
    async with gmail.session.watch(**options) as stream:
        await gmail.run(RECEIVE)
        async for event in stream:
            if "inbox.unread_count" in event.changed_keys:
                break
    assert isinstance(event.captured_at, datetime)
    assert event.state.get("inbox.unread_count") == 5
    assert gmail.session.get_int("inbox.unread_count") == (5 if "auto_refresh_on_event" in options else 4)


async def test_waits_wake_on_change_and_not_by_their_interval(gmail):
    await gmail.run(f"setTimeout(() => pigeon.markRead('{FIRST}'), 200)")
    async with asyncio.timeout(30):
        await gmail.session.wait_for(lambda s: s.get_bool("inbox.emails[0].is_read"), timeout=120.0, poll_interval=100)
    with pytest.raises(NSPTimeoutError, match="was 14, not 99"):
        await gmail.session.wait_for_key("inbox.sent_count", expected_value=99, timeout=0.1)


async def test_check_act_and_confirm(gmail):
    session, before = gmail.session, gmail.session.get_int("inbox.sent_count")
    assert (await session.verify(f"inbox.emails[0].id == '{FIRST}'", timeout_ms=2000)).passed
    sent = await session.execute("send_reply", parameters={"thread_id": "thread_7af2b3", "body": "Soon."}, verify=True)
    assert "before.inbox.sent_count" in sent.verification.expression
    await session.wait_for(lambda s: s.get_int("inbox.sent_count") > before, timeout=10.0)
    outcome = await session.verify("inbox.sent_count > 14", timeout_ms=5000)
    assert (outcome.passed, outcome.poll_cycles, outcome.changed_fields) == (True, 1, [])


async def test_the_references_expressions(gmail):
    await gmail.run("location.hash = 'compose'")
    for expression, holds in {
        "inbox.emails[0].is_read == true": False,
        "inbox.unread_count < 10": True,
        "inbox.unread_count == 0 || inbox.emails[0].is_read == true": False,
        f"inbox.emails[0].id != '{FIRST}'": False,
        "context.url.includes('inbox')": False,
        "context.view == 'compose'": True,
    }.items():
        assert bool(await gmail.session.verify(expression, timeout_ms=100)) == holds, expression


async def test_an_agent_answers_every_unread_mail(gmail):
    session = gmail.session
    for index in range(session.get_int("inbox.total_count")):
        await session.refresh()
        if not session.get_bool(f"inbox.emails[{index}].is_read"):
            reply = {"thread_id": session.get_str(f"inbox.emails[{index}].thread_id"), "body": "Thank you."}
            assert (await session.execute("send_reply", reply, True, "inbox.sent_count > 0")).success
    assert await gmail.run("document.querySelector('output').textContent") == "0 unread, 18 sent"
