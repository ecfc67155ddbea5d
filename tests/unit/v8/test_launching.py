from pathlib import Path

import pytest

from nsp_server.model.errors import NspError
from nsp_server.probes.v8.browser.identity import identity_of
from nsp_server.probes.v8.browser.processes import switch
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


@pytest.mark.parametrize("name", ["node", "npm", "n8n"])
def test_whatever_volta_stands_in_for_gets_the_agent(tmp_path, name):
    (tmp_path / name).symlink_to(program(tmp_path / "volta-shim", "\x7fELF"))
    assert "agent.cjs" in prepare([str(tmp_path / name), "app.js"]).env["NODE_OPTIONS"]


@pytest.mark.parametrize(
    ("script", "runs_node"),
    [
        ('exec "$basedir/node" "$basedir/../vite/bin/vite.js" "$@"', True),
        ("cd /srv && PORT=80 npm start", True),
        ("node --permission app.js", False),
        ('# Starts a node of the cluster.\nnode=$1\necho "node $node"\nexec java -jar server.jar', False),
    ],
)
def test_a_shell_script_is_told_by_what_it_runs(tmp_path, script, runs_node):
    path = program(tmp_path / "start.sh", f"#!/bin/sh\n{script}\n")
    assert [prepare(command) is not None for command in ([path], ["sh", path])] == [runs_node] * 2


@pytest.mark.parametrize("way", ["link", "script", "snap run", "flatpak run"])
def test_a_sandboxed_browser_gets_a_profile_that_it_can_open(tmp_path, monkeypatch, way):
    snap, flatpak = program(tmp_path / "snap", "\x7fELF"), program(tmp_path / "flatpak", "\x7fELF")
    (tmp_path / "chromium").symlink_to(snap)
    command = {
        "link": [str(tmp_path / "chromium")],
        "script": [program(tmp_path / "chromium-browser", '#!/bin/sh\nexec /snap/bin/chromium "$@"\n')],
        "snap run": [snap, "run", "chromium"],
        "flatpak run": [flatpak, "run", "--user", "com.google.Chrome"],
    }[way]
    allowed = tmp_path / "ann" / (".var/app/com.google.Chrome/data" if "flatpak" in way else "snap/chromium/common")
    monkeypatch.setenv("HOME", str(tmp_path / "ann"))
    monkeypatch.setenv("DISPLAY", ":0")

    def profile(home):
        monkeypatch.setenv("NSP_HOME", str(home))
        argv = prepare([*command, "http://localhost"]).argv
        assert argv[4 : 5 + len(command)] == [*command, "--remote-debugging-pipe"]
        return Path(switch(argv, "--user-data-dir"))

    kept, temporary = profile(tmp_path / ".nsp"), profile(tmp_path / "scratch")
    assert kept != temporary
    assert kept.parent.parent == temporary.parent.parent == allowed
    (tmp_path / "scratch").rmdir()
    assert profile(tmp_path / ".nsp") == kept
    assert list(allowed.iterdir()) == [kept.parent]


@pytest.mark.parametrize(("url", "is_told"), [("https://mail.example", True), ("http://localhost:3000", False)])
def test_users_of_other_peoples_sites_are_told_about_webdriver(tmp_path, monkeypatch, capsys, url, is_told):
    monkeypatch.setenv("NSP_HOME", str(tmp_path))
    monkeypatch.setenv("NSP_BROWSER", program(tmp_path / "chrome"))
    prepare([url]).before_exec()
    assert ("chrome://inspect" in capsys.readouterr().err) == is_told
