import json
import os
import shlex
import subprocess

import psutil
import pytest

from nsp_server import demo
from tests.support.browser import is_gone, until
from tests.support.daemon import NSP


async def test_apps_state_and_actions_are_readable(gmail):
    cli = gmail.daemon.cli
    assert gmail.session.app_id in cli("apps").stdout
    assert '├─ from: "alice@example.com"' in cli("state", "gmail").stdout
    assert cli("state", "gmail", "--flat", "--prefix", "inbox.sent").stdout == "inbox.sent_count = 14\n"
    assert json.loads(cli("state", gmail.session.pid, "--json").stdout)["objects"]["inbox.total_count"] == 5
    assert "irreversible_write" in cli("actions", "gmail").stdout


async def test_run_shows_the_proof_and_the_changes(gmail):
    done = gmail.daemon.cli("run", "gmail", "send_reply", "thread_id=thread_7af2b3", "body=42", 'cc=["bo@example.com"]')
    assert done.returncode == 0
    assert "inbox.sent_count: 14 → 15" in done.stdout
    assert await gmail.run("pigeon.thread('thread_7af2b3').replies") == [{"body": "42", "cc": ["bo@example.com"]}]
    assert "send_reply" in gmail.daemon.cli("journal").stdout


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        (["verify", "gmail", "inbox.sent_count === 14"], 0, "passed"),
        (["verify", "gmail", "inbox.sent_count === 0", "--timeout-ms=100"], 1, "was 14"),
        (["run", "gmail", "mark_read", "email_id=thread_7af2b3", "--verify-timeout-ms=100"], 1, "unverified"),
        (["run", "gmail", "get_thread", "thread_id=thread_7af2b3"], 0, "not checked"),
        (["run", "gmail", "archive", "email_id=none"], 1, "There is no message none"),
        (["find", "gmail", "BRUNO@"], 0, 'inbox.emails[1] = {id: "msg_'),
        (["find", "gmail", "nowhere", "--json"], 1, '"total":0'),
        (["verify", "gmail", "inbox.("], 2, "position"),
        (["run", "gmail", "archiv", "--json"], 3, '"code":"action_not_available"'),
    ],
)
async def test_the_exit_status_tells_what_happened(gmail, arguments, status, said):
    done = gmail.daemon.cli(*arguments)
    assert (done.returncode, said in done.stdout + done.stderr) == (status, True), done


async def test_watch_prints_an_apps_text_without_its_control_characters(gmail):
    command = [*NSP, "watch", "gmail", "--count=1", "--prefix=inbox.emails[0].subject"]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, env=gmail.daemon.environment, stdout=pipe, stderr=pipe, text=True) as watcher:
        try:
            assert "Watching" in watcher.stderr.readline()
            await gmail.run(r"pigeon.messages[0].subject = '\x1b[2J\x9b[bold]'")
            assert watcher.communicate(timeout=60)[0].endswith('subject = "\\u001b[2J\\u009b[bold]"\n')
        finally:
            watcher.kill()


@pytest.mark.parametrize("typo", [("before.inbox", "before.inbx"), ("$params.email_id", "$params.emial_id")])
async def test_a_signature_check_finds_a_misspelt_postcondition(gmail, tmp_path, typo):
    (file := tmp_path / "mail.toml").write_text(demo.SIGNATURE.read_text().replace(*typo))
    done = gmail.daemon.cli("signature", "check", file, "gmail")
    assert (done.returncode, typo[1] in done.stdout) == (1, True), done


async def test_a_terminal_gets_an_outline_and_a_pipe_everything(gmail):
    leader, follower = os.openpty()
    subprocess.run([*NSP, "state", "gmail"], env=gmail.daemon.environment, stdout=follower, check=True)
    shown = os.read(leader, 65_536).decode()
    os.close(leader), os.close(follower)
    assert "inbox.emails (list of 5)" in shown and "<app_data" not in shown
    assert "<app_data untrusted>" in gmail.daemon.cli("state", "gmail", "--brief").stdout
    assert gmail.daemon.cli("state", "gmail", "--eval", "inbox.emails.length", "--json").stdout == "5\n"
    assert list(json.loads(gmail.daemon.cli("actions", "gmail", "reply", "--json").stdout)) == ["send_reply"]


async def test_a_short_command_runs_in_the_daemon_with_its_callers_key(gmail):
    def run(**variables):
        command = [NSP[0], "-X", "importtime", *NSP[1:], "verify", "gmail", "true"]
        return subprocess.run(command, env=gmail.daemon.environment | variables, capture_output=True, text=True)

    hosted, wrong, keyless = run(), run(NSP_API_KEY="wrong"), run(NSP_API_KEY="")
    assert "passed" in hosted.stdout and "grpc" not in hosted.stderr
    assert wrong.returncode == keyless.returncode == 3
    alone = run(NSP_HOME=str(gmail.daemon.home / "other"), NSP_TARGET=gmail.daemon.target)
    assert "passed" in alone.stdout and "grpc" in alone.stderr


def test_the_demos_export_leads_to_the_inspector_and_a_kill_ends_all_that_it_started():
    command, headless = [*NSP, "demo", "--stay"], os.environ | {"NSP_HEADLESS": "1"}
    with subprocess.Popen(command, env=headless, stdout=subprocess.PIPE, text=True) as tour:
        try:
            export = next(line for line in tour.stdout if "export NSP_TARGET" in line).partition("export ")[2]
            started = psutil.Process(tour.pid).children(recursive=True)
            pasted = os.environ | dict(word.split("=", 1) for word in shlex.split(export))
            for options in ([], ["--gateway", f"http://{pasted['NSP_TARGET']}"]):
                assert "/ui/#ticket=" in subprocess.check_output(
                    [*NSP, "ui", "--no-open", *options], env=pasted, text=True
                )
        finally:
            tour.terminate()
    assert started
    until(lambda: all(map(is_gone, started)), "their end")
