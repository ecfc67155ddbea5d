import asyncio
import os
import threading
import time
from contextlib import closing

import pytest
from msgspec import structs

from nsp_server.access.keys import OWNER, Key
from nsp_server.model.actions import Reversibility
from nsp_server.model.errors import NspError
from nsp_server.model.requests import JournalRequest
from nsp_server.model.results import ActionResult, JournalEntry, Outcome
from nsp_server.store.database import open_database
from nsp_server.store.journal import PAGE_BYTES, PRUNE_BATCH, Idempotency, Journal

DAY = 86_400
ONCE = Idempotency(b"key", b"request")


@pytest.fixture
def database(tmp_path):
    with closing(open_database(tmp_path / "nsp.db")) as database:
        yield database


@pytest.fixture
def journal(database):
    return Journal(database, retention_days=2)


def entry(action, app_id="mail", started_at=None, **parameters):
    return JournalEntry(
        started_at=started_at or time.time(),
        key_name="agent",
        app_id=app_id,
        app_name=app_id,
        pid=1,
        reversibility=Reversibility.IRREVERSIBLE_WRITE,
        parameters=parameters,
        result=ActionResult(outcome=Outcome.UNKNOWN, action_id=action, action=action),
    )


def pages(journal, key=OWNER, page_token=None, **request):
    page = journal.page(JournalRequest(page_token=page_token, **request), key.apps)
    rest = pages(journal, key, page.next_page_token, **request) if page.next_page_token else []
    return [[each.result.action for each in page.entries], *rest]


def test_an_intent_is_unknown_until_it_is_finished(journal):
    intent = entry("send")
    assert journal.recall(ONCE) is None
    row = journal.begin(intent, "", ONCE)
    assert journal.recall(ONCE).outcome == "unknown"
    done = structs.replace(intent.result, outcome=Outcome.SUCCEEDED, result=2**64 - 1)
    journal.finish(row, structs.replace(intent, result=done))
    assert journal.recall(ONCE) == done


def test_a_key_is_bound_to_its_request_until_that_is_withdrawn(journal):
    row = journal.begin(entry("send"), "", ONCE)
    with pytest.raises(NspError, match="different request"):
        journal.recall(Idempotency(ONCE.key, b"another"))
    with pytest.raises(NspError, match="was not run"):
        journal.begin(entry("send"), "", ONCE)
    journal.withdraw(row)
    assert journal.recall(ONCE) is None


def test_pages_are_newest_first_even_if_the_clock_stands_still_or_goes_back(journal):
    for action, moment in zip("abcde", (100, 100, 50, 200, 200), strict=True):
        journal.begin(entry(action, started_at=moment), "", None)
    assert pages(journal, page_size=2) == [["e", "d"], ["c", "b"], ["a"]]
    assert pages(journal, page_size=5) == [list("edcba")]


def test_new_entries_do_not_shift_the_next_page(journal):
    for action in "abc":
        journal.begin(entry(action), "", None)
    token = journal.page(JournalRequest(page_size=1), OWNER.apps).next_page_token
    journal.begin(entry("d"), "", None)
    assert pages(journal, page_token=token) == [["b", "a"]]


def test_large_entries_make_short_pages(journal):
    for action, size in zip("abc", (0.4, 0.4, 1.5), strict=True):
        journal.begin(entry(action, text="x" * int(size * PAGE_BYTES)), "", None)
    assert pages(journal) == [["c"], ["b", "a"]]


def test_a_limited_key_sees_its_apps_and_no_count_of_the_rest(journal):
    for moment, app in enumerate(("mail", "bank", "bank", "mail", "bank"), 1):
        journal.begin(entry(f"{app}{moment}", app, started_at=moment), f"https://{app}", None)
    for limit in ("mail", "https://mail"):
        key = Key("id", "agent", (), (limit,))
        assert pages(journal, key, page_size=1) == [["mail4"], ["mail1"]]
        assert pages(journal, key, app_id="bank") == [[]]
        assert journal.page(JournalRequest(page_size=1), key.apps).next_page_token == "1000000"
    assert pages(journal, app_id="bank") == [["bank5", "bank3", "bank2"]]


async def test_retention_erases_old_entries_and_their_keys(journal, database, tmp_path):
    journal.begin(entry("long-forgotten", started_at=time.time() - 3 * DAY), "", ONCE)
    journal.begin(entry("recent", started_at=time.time() - DAY), "", None)
    await journal.prune()
    assert (pages(journal), journal.recall(ONCE)) == ([["recent"]], None)
    database.close()
    assert b"long-forgotten" not in (tmp_path / "nsp.db").read_bytes()


def test_a_full_database_refuses_intents_and_leaves_an_unfinished_one_unknown(journal, database):
    row = journal.begin(entry("send"), "", ONCE)
    database.execute("PRAGMA max_page_count = 1")
    large = entry("large", text="x" * 100_000)
    with pytest.raises(NspError, match="disk is full") as refusal:
        journal.begin(large, "", None)
    assert refusal.value.code == "journal_unavailable"
    journal.finish(row, large)
    assert (journal.recall(ONCE).outcome, pages(journal)) == ("unknown", [["send"]])


def crowd(database, count):
    """Old entries of another app's."""
    numbers = "WITH RECURSIVE n(id) AS (SELECT 1000 UNION ALL SELECT id + 1 FROM n LIMIT ?)"
    database.execute(
        f"{numbers} INSERT INTO journal SELECT id, 'bank', 'https://bank', NULL, NULL, x'' FROM n", (count,)
    )


@pytest.mark.parametrize("app_id", [None, "mail", "bank"])
@pytest.mark.parametrize("apps", [("mail",), ("https://mail",), ("mail", "https://mail", "shop")])
def test_a_page_costs_the_same_however_many_entries_other_apps_have(journal, database, apps, app_id):
    journal.begin(entry("send", started_at=1e-6), "https://mail", None)
    crowd(database, 20_000)
    steps = []
    database.set_progress_handler(lambda: steps.append(1), 1)
    assert pages(journal, Key("id", "agent", (), apps), app_id=app_id) == [[] if app_id == "bank" else ["send"]]
    assert len(steps) < 1000


async def test_erasing_many_entries_lets_others_go_on(journal, database):
    crowd(database, 3 * PRUNE_BATCH)
    pruning = asyncio.create_task(journal.prune())
    await asyncio.sleep(0)
    assert database.execute("SELECT count(*) FROM journal").fetchone() == (2 * PRUNE_BATCH,)
    await pruning
    assert pages(journal) == [[]]


async def test_a_slow_disk_holds_up_only_the_action_that_waits_for_it(journal, tmp_path, monkeypatch):
    loop, began, may_end = asyncio.get_running_loop(), asyncio.Queue(), threading.Event()

    def slow_sync(file):
        loop.call_soon_threadsafe(began.put_nowait, os.fstat(file))
        assert may_end.wait(60)

    monkeypatch.setattr(os, "fsync", slow_sync)
    journal.begin(entry("send"), "", ONCE)
    syncing = asyncio.create_task(journal.sync())
    log = tmp_path / "nsp.db-wal"
    assert os.path.samestat(await began.get(), log.stat()) and ONCE.fingerprint in log.read_bytes()
    journal.begin(entry("other"), "", None)
    assert not syncing.done()
    may_end.set()
    await syncing
