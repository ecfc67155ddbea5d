"""`nsp signature draft` and `check`, and a running daemon that follows the files."""

import json
import tomllib

import pytest

from tests.support.browser import Browser, serve_folder, until
from tests.support.daemon import Daemon

# None of these may reach a draft: neither secrets, nor ordinary data.
PRIVATE = ("hunter2-x9", "ghp_0123456789abcdefghijklmnop", "Ada Lovelace", "ada@example.com", "9f8e7d6c5b4a39281706")

PAGE = r"""<!doctype html><meta charset="utf-8"><title>The "Till" \ [match]</title><script>
window.till = {
  password: "hunter2-x9",
  sales: [{ customer: "Ada Lovelace", pence: 450 }],
  loyalty: { "ada@example.com": { points: 3, redeem() { this.points = 0; } } },
  sessions: { "9f8e7d6c5b4a39281706": { user: "Ada Lovelace", end() { this.user = null; } } },
  sell(customer, pence = 100, apiKey = "ghp_0123456789abcdefghijklmnop") { this.sales.push({ customer, pence }); },
};
</script>"""

SIGNATURE = """\
name = "Till"
discover = false
[match]
runtime = "v8"
title = "*Till*"
[views]
counter = "*"
[state]
day.takings = "till.sales.reduce((sum, sale) => sum + sale.pence, 0)"
[optional_state]
day.refunds = "till.refunds"
[actions.sell]
call = "till.sell"
parameters = [{ name = "customer", type = "string" }]
postcondition = "day.takings > before.day.takings"
"""


@pytest.fixture(scope="module")
def till(tmp_path_factory):
    site = tmp_path_factory.mktemp("site")
    (site / "index.html").write_text(PAGE)
    with (
        serve_folder(site) as url,
        Browser(f"{url}/?access_token={PRIVATE[0]}") as browser,
        Daemon(tmp_path_factory.mktemp("home"), [browser.pid]) as daemon,
    ):
        client = daemon.blocking()
        (app,) = until(lambda: [app for app in client.list_apps() if "Till" in app.app_name], "the page")
        yield daemon, client.attach(app.app_id)


@pytest.fixture
def check(till, tmp_path):
    def run(text, *arguments):
        (tmp_path / "till.toml").write_text(text)
        return till[0].cli("signature", "check", tmp_path / "till.toml", *arguments)

    return run


def test_a_draft_holds_names_and_no_data_and_passes_its_check(till, check, tmp_path):
    daemon, session = till
    drafted = daemon.cli("signature", "draft", session.app_id, "--output", tmp_path / "draft.toml")
    assert drafted.returncode == 0, drafted.stderr

    text = (tmp_path / "draft.toml").read_text()
    assert [private for private in PRIVATE if private in text] == []
    draft = tomllib.loads(text)
    assert draft["name"] == r'The "Till" \ [match]'
    assert draft["state"]["till"]["sales"] == "till.sales"
    assert draft["actions"]["till.sell"]["reversibility"] == "irreversible_write"
    assert check(text).returncode == 0


def test_a_draft_never_replaces_a_file(till, tmp_path):
    daemon, session = till
    (path := tmp_path / "mine.toml").write_text("mine")
    refused = daemon.cli("signature", "draft", session.app_id, "--output", path)
    assert (refused.returncode, path.read_text()) == (2, "mine")
    assert "--output" in refused.stderr


def test_a_check_runs_no_action_and_changes_nothing_for_other_clients(till, check):
    checked = check(SIGNATURE, "--json")
    (report,) = json.loads(checked.stdout)["apps"]
    assert (checked.returncode, report["faults"], report["trial"]["view"]) == (0, [], "counter")
    assert report["notes"] == ["day.refunds: there is nothing at `till.refunds`"]
    assert till[1].verify("till.sales.length === 1").passed
    assert not till[1].read("day", fresh=True).objects


@pytest.mark.parametrize(
    ("right", "wrong", "status", "message"),
    [
        ("till.sales.reduce", "till.sails.reduce", 1, "day.takings: there is nothing at"),
        ('"till.sell"', '"till.buy"', 1, "fault sell: "),
        ("> before", "> > before", 1, "fault sell: "),
        ("*Till*", "*Mill*", 1, "holds for no running app"),
        ("[views]", "[view]", 2, "till.toml:6: "),
    ],
)
def test_a_check_names_each_fault(check, right, wrong, status, message):
    checked = check(SIGNATURE.replace(right, wrong))
    assert checked.returncode == status
    assert message in checked.stdout + checked.stderr


def test_an_attached_app_follows_its_file_and_a_bad_one_stops_nothing(till):
    daemon, session = till
    good, bad = (daemon.home / "signatures" / name for name in ("till.toml", "bad.toml"))
    bad.write_text("name = \n")
    try:
        good.write_text(SIGNATURE)
        until(lambda: session.refresh().objects == {"day.takings": 450}, "the new signature")
        assert session.app_name == "Till"
        good.write_text(SIGNATURE.replace("day.", "shift."))
        until(lambda: session.refresh().objects == {"shift.takings": 450}, "the edited signature")
    finally:
        good.unlink()
        bad.unlink()
    until(lambda: "till.sales[0].pence" in session.refresh().objects, "the app's own keys")
    assert "bad.toml:1: " in daemon.log.read_text()
