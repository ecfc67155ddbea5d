"""Third-party servers, each judged by its own protocol."""

import ftplib
import subprocess
import xmlrpc.client
from pathlib import Path

from tests.support.browser import until
from tests.targets.python.program import accepts, free_port, running
from tests.targets.python.target import newest_python


def attached(serve, process, port):
    until(lambda: accepts(port), "the server")
    return serve(process.pid).blocking().attach(process.pid)


def key_of(session, value):
    return next(key for key, found in session.refresh(fresh_probe=True).objects.items() if found == value)


def action_of(session, method):
    return min((name for name in session.actions if name.endswith(f".{method}")), key=len)


def test_a_user_is_added_to_pyftpdlib(serve, tmp_path):
    port = free_port()
    with running("python", "-m", "pyftpdlib", "-i", "127.0.0.1", "-p", port, "-d", tmp_path) as process:
        session = attached(serve, process, port)
        assert key_of(session, str(tmp_path))
        user = {"username": "ann", "password": "x8Kq2-77fj3", "homedir": str(tmp_path)}
        assert session.execute(action_of(session, "add_user"), user).outcome == "succeeded"
        with ftplib.FTP() as ftp:
            ftp.connect("127.0.0.1", port)
            assert ftp.login("ann", user["password"]).startswith("230")


def test_a_name_is_removed_from_pyros_name_server(serve):
    port = free_port()

    def ask(*words):
        tool = Path(newest_python()).with_name("pyro5-nsc")
        return subprocess.check_output([tool, "-n", "127.0.0.1", "-p", str(port), *words], text=True)

    with running("pyro5-ns", "-n", "127.0.0.1", "-p", port, "-x") as process:
        session = attached(serve, process, port)
        ask("register", "printer", "PYRO:printer@127.0.0.1:1")
        assert "printer" in key_of(session, "PYRO:printer@127.0.0.1:1")
        assert session.execute(action_of(session, "remove"), {"name": "printer"}).outcome == "succeeded"
        assert "printer" not in ask("list")


def test_a_program_is_stopped_in_supervisor(serve, tmp_path):
    port = free_port()
    (tmp_path / "s.conf").write_text(
        f"[supervisord]\nnodaemon=true\nsilent=true\n[inet_http_server]\nport=127.0.0.1:{port}\n[rpcinterface:supervisor]\n"
        "supervisor.rpcinterface_factory=supervisor.rpcinterface:make_main_rpcinterface\n"
        "[program:nap]\ncommand=sleep 999\nstartsecs=0\n"
    )
    with running("supervisord", "-c", "s.conf", folder=tmp_path) as process:
        session, server = (
            attached(serve, process, port),
            xmlrpc.client.ServerProxy(f"http://127.0.0.1:{port}").supervisor,
        )
        until(lambda: server.getProcessInfo("nap")["statename"] == "RUNNING", "the program")
        program = action_of(session, "stop").removesuffix(".stop")
        assert session.verify(f"{program}.pid === {server.getProcessInfo('nap')['pid']}").passed
        done = session.execute(f"{program}.stop", verify_expression=f"{program}.pid === 0", verify_timeout_ms=30_000)
        assert done.outcome == "succeeded", done.error_message
        assert server.getProcessInfo("nap")["statename"] == "STOPPED"
