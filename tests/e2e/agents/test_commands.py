"""Shell completion, `nsp doctor`, `nsp setup` and `nsp skill`."""

import json
import re
import shlex
import subprocess
import tomllib

import pytest

from nsp_client.testing.processes import NSP, environment
from nsp_server import demo
from nsp_server.cli.commands import COMMANDS
from tests.e2e.agents.pigeon import environment_of, mailbox
from tests.support.tools import need_program


@pytest.fixture(scope="module")
def mail():
    with mailbox() as app:
        yield app


def complete(variables, line):
    asked = {"_NSP_COMPLETE": "complete_bash", "COMP_WORDS": line, "COMP_CWORD": str(len(line.split(" ")) - 1)}
    ended = subprocess.run(NSP, env=variables | asked, capture_output=True, text=True)
    assert ended.stderr == ""
    return ended.stdout.split()


def doctor(variables):
    ended = subprocess.run([*NSP, "doctor", "--json"], env=variables, capture_output=True, text=True)
    return ended.returncode, json.loads(ended.stdout)


def test_commands_apps_actions_parameters_and_keys_complete(mail):
    variables = environment_of(mail)
    assert complete(variables, "nsp do") == ["doctor"]
    assert complete(variables, "nsp state v8") == [mail.app_id]
    assert complete(variables, "nsp run pigeon m") == ["mark_read"]
    assert complete(variables, "nsp run pigeon send_reply ") == ["thread_id=", "body=", "cc="]
    assert complete(variables, "nsp state pigeon --prefix inbox.e") == ["inbox.emails"]


def test_doctor_finds_the_daemon_and_names_each_fault_with_its_fix(mail, tmp_path):
    status, findings = doctor(environment_of(mail))
    assert status == 0
    assert {"subject": "daemon", "detail": "running, and it accepts the key", "fix": None} in findings

    (tmp_path / "config.toml").write_text("prot = 1")
    broken = {"NSP_TARGET": mail.daemon.target, "NSP_API_KEY": "wrong", "NSP_BROWSER": "no-such-browser"}
    status, findings = doctor(environment(tmp_path, broken))
    fixes = " ".join(finding["fix"] or "" for finding in findings)
    assert status == 1
    assert all(word in fixes for word in ("prot", "NSP_API_KEY", "NSP_BROWSER"))


@pytest.mark.parametrize(
    ("client", "read"),
    [
        ("claude-desktop", lambda text: json.loads(text)["mcpServers"]["nsp"]),
        ("claude-code", lambda text: json.loads(shlex.split(text)[-1])),
        ("vscode", lambda text: json.loads(shlex.split(text)[-1])),
        ("codex", lambda text: tomllib.loads(text)["mcp_servers"]["nsp"]),
    ],
)
def test_a_clients_configuration_needs_no_path_and_has_the_display_but_no_key(tmp_path, client, read):
    variables = environment(tmp_path / 'it\'s "é"', {"DISPLAY": ":7", "NSP_API_KEY": "sk_nsp_private"})
    printed = subprocess.check_output([*NSP, "setup", client, "--", "--help"], env=variables, text=True)
    server = read(printed)
    assert (server["env"]["DISPLAY"], server["env"]["NSP_HOME"]) == (":7", variables["NSP_HOME"])
    assert "private" not in printed
    assert "Model Context" in subprocess.check_output(
        [server["command"], *server["args"]], env=server["env"], text=True
    )


def test_the_skill_is_short_and_names_only_real_commands():
    skill = subprocess.check_output([*NSP, "skill"], text=True)
    assert skill.startswith("---\nname: nsp\n") and len(skill) < 3000
    assert set(re.findall(r"\bnsp (\w+)", skill)) <= set(COMMANDS)


def test_why_gives_the_reason_for_a_key_that_was_discovered(nsp_launch):
    app = nsp_launch([need_program("node"), demo.APP / "mailbox.js"], ready="pigeon.messages.length === 5")

    def why(key):
        words = [*NSP, "state", app.app_id, "--why", key]
        return subprocess.run(words, env=app.daemon.environment, capture_output=True, text=True)

    assert re.fullmatch(r"pigeon: \w.+\n", why("pigeon.messages[0].id").stdout)
    assert "Nearest: pigeon" in why("pigoen").stderr
