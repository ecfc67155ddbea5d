"""What a release stored opens whole, and a key reaches the program that it was made for and no other."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from tests.e2e.trust.namesakes import jar
from tests.e2e.trust.support import make_key, refusal_of
from tests.support.daemon import Daemon

RELEASED = Path(__file__).with_name("homes") / "0.1.0"
# What that release gave out. The cashier is limited to the till's id, and the auditor to its main class.
TILL = "jvm-c1d66b7f6cea"
OWNER = "sk_nsp_fc590d2c44f2ecd824a0e459defe509d75d5966bf20a9278"
CASHIER = "sk_nsp_20288d948a06db0b96b5ebaedfe29197e241153936f63fea"
AUDITOR = "sk_nsp_90d1868a3436d13f2c547e66a01c8348225110007f0903d9"
REVOKED = "sk_nsp_09f2a3afc36a7ab6da698f8608c02ec93a723ec3f1f32d0c"


def pids(client):
    return {app.pid for app in client.list_apps()}


def test_a_home_of_release_0_1_0(tmp_path):
    home = tmp_path / "home"
    # The payroll starts first, so it is the first in line for the id.
    with jar("payroll", tmp_path / "payroll.jar") as payroll, jar("till", tmp_path / "till.jar") as till:
        daemon = Daemon(home, [payroll.pid, till.pid], key=None)
        shutil.copytree(RELEASED, home, dirs_exist_ok=True)
        (home / "owner.key").write_text(f"{OWNER}\n")
        with closing(sqlite3.connect(home / "nsp.db")) as database:
            database.executescript((RELEASED / "nsp.sql").read_text())
        with daemon:
            owner, cashier = daemon.blocking(OWNER), daemon.blocking(CASHIER)
            assert refusal_of(daemon.blocking(REVOKED).list_apps)[0] == "unauthorized"
            assert (pids(cashier), pids(daemon.blocking(AUDITOR))) == ({till.pid}, {till.pid, payroll.pid})
            entries = cashier.list_journal().entries
            assert [(e.key_name, e.parameters, e.result.outcome, e.result.result) for e in entries] == [
                ("owner", {"amount": 2}, "unverified", 17),
                ("cashier", {"amount": 5}, "succeeded", 15),
            ]
            session = cashier.attach(TILL)
            assert (session.state.app_name, session.state.schema_version[:2]) == ("Till", "1.")
            repeat = session.execute("ring_up", {"amount": 5}, idempotency_key="sale-1")
            assert repeat.action_id == entries[1].result.action_id
            assert session.execute("ring_up", {"amount": 1}).result == 11
            assert owner.attach(payroll.pid).app_id != TILL
            daemon.restart()
            assert pids(daemon.blocking(CASHIER)) == {till.pid}


def test_a_key_for_one_jar_outlasts_its_upgrade_and_never_reaches_its_namesake(tmp_path):
    with jar("till", tmp_path / "till-1.0.jar") as till, Daemon(tmp_path / "home", [till.pid]) as daemon:
        key = make_key(daemon, "read", apps=[daemon.blocking().wait_for_app(till.pid).app_id]).secret
    with (
        jar("payroll", tmp_path / "payroll-1.0.jar") as payroll,
        jar("till", tmp_path / "till-1.1.jar") as till,
        Daemon(tmp_path / "home", [payroll.pid, till.pid]) as daemon,
    ):
        assert pids(daemon.blocking(key)) == {till.pid}
        assert refusal_of(daemon.blocking(key).attach, payroll.pid)[0] == "app_not_found"
