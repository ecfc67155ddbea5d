import json
import subprocess
import sys
import urllib.request
from contextlib import suppress
from pathlib import Path

import pytest

from nsp_client import NSPAttachError
from tests.support.browser import until
from tests.targets.jvm.apps import display
from tests.targets.python.program import accepts, free_port, running
from tests.targets.python.target import HERE, newest_python

SERVERS = {
    "flask": ("flask --app web:create_app run --debug --port {}", "web.add"),
    "gunicorn": ("gunicorn web:create_app() --preload --bind 127.0.0.1:{}", "web.add"),
    "uvicorn": ("uvicorn web:asgi --reload --port {}", "web.add_later"),
}


def get(port):
    with suppress(OSError):
        return json.load(urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"http://127.0.0.1:{port}/"))


@pytest.mark.parametrize("server", SERVERS)
def test_the_worker_is_the_app_and_calls_run_in_its_context(server, serve):
    (command, action), port = SERVERS[server], free_port()
    with running(*command.format(port).split(), folder=HERE / "server") as process:
        worker = until(lambda: get(port), "the server")["pid"]
        client = serve(process.pid).blocking()
        assert [app.pid for app in client.list_apps()] == [worker]
        with pytest.raises(NSPAttachError, match=f"process {worker}"):
            client.attach(process.pid)
        done = client.attach(worker).execute(action, {"title": "Tea"}, verify_expression='web.todos[0] === "Tea"')
        assert (done.outcome, done.result, get(port)["todos"]) == ("succeeded", "todos", ["Tea"])


@pytest.mark.parametrize(
    ("factory", "command"),
    [
        ("make_flask", "flask --app factories:make_flask run --port"),
        ("make_fastapi", "uvicorn --factory factories:make_fastapi --port"),
    ],
)
def test_what_a_factory_left_behind_is_the_state(factory, command, serve):
    port, scope = free_port(), f"factories.{factory}"
    with running(*command.split(), port, folder=HERE / "server") as process:
        until(lambda: get(port), "the server")
        session = serve(process.pid).blocking().attach(process.pid)
        added = session.execute(f"{scope}.store.add", {"title": "Tea"})
        served = get(port)
        assert (added.outcome, served["items"]) == ("succeeded", ["Tea"])
        assert session.verify(f"{scope}.hits === {served['hits']} && {scope}.archive.items.length === 0").passed
        if factory == "make_fastapi":
            assert added.result == "AnyIO worker thread"
            assert session.execute("factories.export").result == "exported"
            assert session.execute(f"{scope}.store.wake").result is True


@pytest.mark.parametrize("toolkit", ["tk", "qt"])
def test_calls_run_on_the_windows_thread(toolkit, serve):
    with display() as screen, running("python", "windows.py", toolkit, DISPLAY=screen["DISPLAY"]) as process:
        assert process.stdout.readline() == "ready\n"
        assert serve(process.pid).blocking().attach(process.pid).execute("windows.add", {"text": "Tea"}).result is True


def test_the_app_keeps_its_own_sitecustomize_and_path(tmp_path):
    (tmp_path / "sitecustomize.py").write_text("mine = True")
    script = "import sys, sitecustomize; print(sitecustomize.mine, any('inapp' in entry for entry in sys.path))"
    with running("python", "-c", script, PYTHONPATH=str(tmp_path)) as process:
        assert (process.stdout.read(), process.wait()) == ("True False\n", 0)


def test_a_running_python_is_attached_only_if_it_is_awake(tmp_path, serve):
    (tmp_path / "app.py").write_text(
        "import sys, time\nrows = [1]\nprint(flush=True)\nwhile 1: time.sleep(float(sys.argv[1]))"
    )
    with (
        running("python", "app.py", 0.05, launch=False, folder=tmp_path) as awake,
        running("python", "app.py", 999, launch=False, folder=tmp_path) as idle,
        running(sys.executable, "app.py", 0.05, launch=False, folder=tmp_path) as older,
    ):
        for process in (awake, idle, older):
            process.stdout.readline()
        client = serve(awake.pid, idle.pid, older.pid).blocking()
        assert client.attach(awake.pid).get("app.rows[0]") == 1
        for process in (idle, older)[: 2 if sys.version_info < (3, 14) else 1]:
            with pytest.raises(NSPAttachError, match="nsp launch"):
                client.attach(process.pid)


def test_rest_gives_a_runtime_that_the_vendors_client_knows(tmp_path, serve):
    with running("python", "depot.py") as process:
        process.stdout.readline()
        daemon = serve(process.pid)
        for route in ("apps", f"state/{process.pid}"):
            curl = ["curl", "-s", "--noproxy", "*", "-H", f"X-Substrate-Key: {daemon.key}"]
            reply = json.loads(subprocess.check_output([*curl, f"{daemon.base_url}/substrate/v1/{route}"]))
            found = reply["apps"][0] if route == "apps" else reply
            assert (found["runtime"], found["runtime_name"]) == ("unknown", "python")


def test_a_django_function_uses_the_database_under_uv_run(tmp_path, serve):
    with running("django-admin", "startproject", "shop", tmp_path, launch=False) as made:
        assert made.wait() == 0
    with (tmp_path / "shop" / "urls.py").open("a") as urls:
        urls.write("\nseen = []\ndef one():\n    from django.db import connection\n")
        urls.write("    return connection.cursor().execute('SELECT 1').fetchone()\n")
    uv, port = Path(sys.executable).with_name("uv"), free_port()
    command = (uv, "run", "--no-project", "--python", newest_python(), "manage.py", "runserver", port)
    with running(*command, folder=tmp_path) as process:
        until(lambda: accepts(port), "the server")
        client = serve(process.pid).blocking()
        (app,) = client.list_apps()
        assert client.attach(app.pid).execute("shop.urls.one").result == [1]
