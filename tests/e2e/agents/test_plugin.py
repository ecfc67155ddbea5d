import os
import re
import subprocess
import sys

import psutil
import pytest

from nsp_client import NSPError
from nsp_client.testing import Daemon
from nsp_server import demo
from tests.support.manual import examples_in
from tests.support.tools import need_program

SUITE = f"""
from pathlib import Path
import pytest

@pytest.fixture(scope="module")
def mail(nsp_launch_shared):
    page = Path({str(demo.APP)!r}, "index.html").as_uri()
    app = nsp_launch_shared(page, signature=Path({str(demo.SIGNATURE)!r}), ready="inbox.emails.length > 0")
    print("started", app.process.pid, app.pid, app.daemon.pid)
    return app

def test_passes(mail):
    mail.do("mark_read", {{"email_id": mail.get("inbox.emails[0].id")}}, expect="inbox.unread_count === 3")
    assert mail.get("inbox.emails[0].is_read") is True

def test_expectation_fails(mail):
    mail.expect("inbox.unread_count === 99", timeout_ms=100)

def test_action_fails(mail):
    mail.do("mark_read", {{"email_id": "none"}})
"""


def test_a_suite_of_its_own_gets_the_fixture_and_reports_that_explain(tmp_path):
    need_program("chromium")
    (tmp_path / "test_mail.py").write_text(SUITE)
    (tmp_path / "test_manual.py").write_text("\n".join(examples_in("docs/testing.md")))
    outside = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    run = subprocess.run(
        [sys.executable, "-m", "pytest", "-s", "--tb=short"], cwd=tmp_path, env=outside, capture_output=True, text=True
    )
    for expected in ("2 failed, 2 passed", "inbox.unread_count was 3", "no message none", "inbox.emails (list of 5)"):
        assert expected in run.stdout, run.stdout + run.stderr
    for pid in map(int, re.search(r"started (\d+) (\d+) (\d+)", run.stdout).groups()):
        assert not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE


def test_the_daemon_sees_only_the_launched_app(nsp_launch):
    command = [need_program("node"), "-e", "globalThis.counter = { value: +process.env.N }; process.stdin.resume()"]
    apps = [nsp_launch(command, env={"N": str(number)}, ready="counter.value >= 0") for number in (1, 2)]
    for number, app in enumerate(apps, 1):
        assert app.get("counter.value") == number
        with app.daemon.blocking_client() as client:
            assert [listed.pid for listed in client.list_apps()] == [app.process.pid]


def test_a_program_that_exits_is_reported_with_its_output(nsp_launch):
    with pytest.raises(NSPError, match=r"status 7\. no licence"):
        nsp_launch(["sh", "-c", "echo no licence; exit 7"])


def test_a_daemon_is_never_unconfined_by_accident(tmp_path):
    with pytest.raises(ValueError, match="empty"):
        Daemon(tmp_path, only=[])


def test_a_signature_that_cannot_apply_is_an_error(nsp_launch):
    command = [need_program("node"), demo.APP / "mailbox.js"]
    with pytest.raises(FileNotFoundError):
        nsp_launch(command, signature="absent.toml")
    with pytest.raises(NSPError, match="does not hold"):
        nsp_launch(command, signature=demo.SIGNATURE.read_text().replace('has = "pigeon', 'has = "dove'))
