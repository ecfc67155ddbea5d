import pytest

from nsp_server.model.errors import NspError
from nsp_server.probes.v8.browser.identity import identity_of
from nsp_server.probes.v8.launch import prepare
from nsp_server.probes.v8.node.command import split


def program(path, text="#!/bin/sh\n"):
    path.write_text(text)
    path.chmod(0o755)
    return str(path)


@pytest.mark.parametrize(
    ("line", "script"),
    [
        ("app.js --port 3", "app.js"),
        ("-r dotenv/config --max_old_space_size=64 app.js", "app.js"),
        ("--report-on-signal app.js", "app.js"),
        ("--report-signal SIGUSR1 -- -odd.js", "-odd.js"),
        ("-e 1 argument", None),
    ],
)
def test_the_script_is_told_from_nodes_options(line, script):
    assert split(line.split())[1] == script


@pytest.mark.parametrize(
    ("url", "identity"),
    [
        ("https://ann:secret@mail.example:8443/inbox?x#y", "https://mail.example:8443"),
        ("file:///home/ann/my%20notes.html#top", "/home/ann/my notes.html"),
        ("app://notes/index.html", "app://notes"),
        ("chrome://password-manager", ""),
        ("chrome-extension://abc/vault.html", ""),
        ("about:blank", ""),
    ],
)
def test_a_pages_identity(url, identity):
    assert identity_of(url) == identity


def test_an_electron_app_gets_the_pipe_and_keeps_its_profile(tmp_path):
    (tmp_path / "resources").mkdir()
    (tmp_path / "resources" / "app.asar").touch()
    app = program(tmp_path / "notes")
    assert prepare([app, "a file"]).argv[-3:] == [app, "a file", "--remote-debugging-pipe"]


def test_a_node_script_keeps_the_users_options(tmp_path, monkeypatch):
    monkeypatch.setenv("NODE_OPTIONS", "--no-warnings")
    options = prepare([program(tmp_path / "tool", "#!/usr/bin/env node\n")]).env["NODE_OPTIONS"]
    assert options.endswith('agent.cjs" --no-warnings')


def test_other_programs_are_left_to_other_probes(tmp_path):
    assert prepare([program(tmp_path / "tool")]) is None
    assert prepare(["no-such-program"]) is None


def test_the_permission_model_is_refused_before_node_would_fail(tmp_path):
    with pytest.raises(NspError, match="permission model"):
        prepare([program(tmp_path / "node"), "--permission", "app.js"])
