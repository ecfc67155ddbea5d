"""Apps that discovery was not written against, each with its model as stated before NSP first ran on it; and apps
that keep no model in the page, where NSP must say so."""

import base64
import json
import sqlite3
import subprocess
import tempfile
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

from tests.support.tools import need_cached, need_program
from tests.targets.web import servers
from tests.targets.web.backends import Reloaded
from tests.targets.web.driver import Driver, type_line


def _tool(package, name=None):
    return need_cached(f"untuned-{package}", "env", "bin", name or package)


def _module(*parts):
    return need_cached("untuned-npm", "node_modules", *parts)


def _script(name):
    return servers.program(lambda port, home: [_tool(name, "python"), servers.PAGES / name / "app.py", port])


def _embedded(name, *folder):
    return servers.files(servers.PAGES / name, _module(*folder))


@contextmanager
def _documentation(name, *folder):
    with (
        tempfile.TemporaryDirectory() as home,
        servers.files(servers.PAGES / name, Path(home), _module(*folder)) as site,
    ):
        site.home = Path(home)
        _describe(site)
        yield site


def _describe(site, *animals):
    site.paths = getattr(site, "paths", {})
    for animal in animals:
        site.paths[f"/pens/{len(site.paths)}"] = {
            "get": {"summary": animal, "responses": {"200": {"description": "OK"}}}
        }
    spec = {"openapi": "3.0.0", "info": {"title": "Zoo", "version": "1"}, "paths": site.paths}
    (site.home / "api.json").write_text(json.dumps(spec))


async def _add_operation(page, site, text):
    _describe(site, text)
    await (await page.context.new_cdp_session(page)).send("Network.clearBrowserCache")


def _streamlit():
    options = ["--server.headless=true", "--server.address=127.0.0.1", "--browser.gatherUsageStats=false"]
    script = servers.PAGES / "streamlit" / "app.py"
    return servers.program(lambda port, home: [_tool("streamlit"), "run", script, f"--server.port={port}", *options])


def _bokeh():
    return servers.program(
        lambda port, home: [
            *(_tool("bokeh"), "serve", servers.PAGES / "bokeh" / "app.py", "--address=127.0.0.1", f"--port={port}"),
            f"--allow-websocket-origin=127.0.0.1:{port}",
        ]
    )


async def _type_paragraph(page, site, text):
    await page.locator(".ql-editor").click()
    await page.keyboard.press("Control+End")
    await page.keyboard.press("Enter")
    await page.keyboard.insert_text(text)


@contextmanager
def _mitmweb():
    proxy_port = servers.free_port()
    with servers.files(servers.PAGES) as upstream:
        options = ["--no-web-open-browser", "--mode", f"reverse:{upstream.url[:-1]}@127.0.0.1:{proxy_port}"]
        with servers.program(
            lambda port, home: [_tool("mitmproxy", "mitmweb"), f"--web-port={port}", *options]
        ) as site:
            site.proxy = f"http://127.0.0.1:{proxy_port}/"
            yield site


async def _request_through(page, site, text):
    await page.wait_for_load_state("networkidle")
    await page.request.get(site.proxy + text)


def _luigi():
    return servers.program(
        lambda port, home: [_tool("luigi", "luigid"), "--address=127.0.0.1", f"--port={port}", f"--state-path={home}/s"]
    )


async def _add_task(page, site, text):
    task = {"worker": "keeper", "task_id": f"Feed_{text}", "family": "Feed", "params": {"animal": text}}
    await page.request.get(site.url + "api/add_task", params={"data": json.dumps(task)})


def _fava():
    def command(port, home):
        (home / "books.beancount").write_text('option "operating_currency" "EUR"\n2020-01-01 open Assets:Cash\n')
        return [_tool("fava"), "--host=127.0.0.1", f"--port={port}", home / "books.beancount"]

    return servers.program(command)


async def _book_expense(page, site, text):
    with (site.home / "books.beancount").open("a") as books:
        books.write(f'2020-01-01 open Expenses:{text}\n2020-02-01 * "Feed"\n  Expenses:{text}  5 EUR\n  Assets:Cash\n')
    await page.request.get(site.url + "beancount/api/changed")


def _verdaccio():
    def command(port, home):
        config = {"storage": "storage", "packages": {"**": {"access": "$all", "publish": "$all"}}, "uplinks": {}}
        (home / "config.yaml").write_text(json.dumps({**config, "web": {"gravatar": False}}))
        node = need_cached("node-24", "env", "bin", "node")
        return [node, _module(".bin", "verdaccio"), "--config", home / "config.yaml", "--listen", f"127.0.0.1:{port}"]

    return servers.program(command)


async def _publish(page, site, text):
    name = f"pen-{len(list(site.home.glob('storage/pen-*')))}"
    file = f"{name}-1.0.0.tgz"
    version = {"name": name, "version": "1.0.0", "description": text, "dist": {"tarball": f"{site.url}{name}/-/{file}"}}
    attachment = {"content_type": "application/octet-stream", "data": base64.b64encode(b"x").decode(), "length": 1}
    package = {"name": name, "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": version}}
    await page.request.put(site.url + name, data={**package, "_id": name, "_attachments": {file: attachment}})


def _traefik():
    def command(port, home):
        (home / "routes").mkdir()
        return [
            *(need_cached("traefik", "env", "bin", "traefik"), f"--entrypoints.traefik.address=127.0.0.1:{port}"),
            *("--api.insecure", "--global.checknewversion=false", "--global.sendanonymoususage=false"),
            *(f"--providers.file.directory={home}/routes", "--providers.providersthrottleduration=0"),
            "--api.disabledashboardad",
        ]

    return servers.program(command)


async def _add_router(page, site, text):
    router = f'[http.routers.{text}]\nrule = "Path(`/{text}`)"\nservice = "noop@internal"\nentryPoints = ["traefik"]\n'
    (site.home / "routes" / f"{text}.toml").write_text(router)
    await page.wait_for_function(
        "async (name) => { while (!(await (await fetch('/api/http/routers')).text()).includes(name)); return true }",
        arg=text,
    )


def _json_server():
    def command(port, home):
        (home / "db.json").write_text('{"sightings": []}')
        return [need_program("node"), _module(".bin", "json-server"), "db.json", "--host=127.0.0.1", f"--port={port}"]

    return servers.program(command)


async def _post_sighting(page, site, text):
    await page.request.post(site.url + "sightings", data={"animal": text})


def _app(name, start, model, enter=type_line, **options):
    return Driver(name, start, (), enter, model=model, **options)


UNTUNED = [
    _app("nicegui", partial(_script, "nicegui"), "The table's rows, in the Vue app's elements"),
    _app("dash", partial(_script, "dash"), "The list's items, in the Redux store's layout"),
    _app("streamlit", _streamlit, "The messages, in the tree of elements", partial(type_line, selector="textarea")),
    _app("bokeh", _bokeh, "The column of the document's data source", path="app"),
    _app("mitmweb", _mitmweb, "The flows, in the Redux store", _request_through),
    _app("luigi", _luigi, "The tasks, in the DataTables instance", _add_task, shown=Reloaded),
    _app(
        "fava", _fava, "The accounts, in Svelte stores", _book_expense, shown=Reloaded, path="beancount/trial_balance/"
    ),
    _app("verdaccio", _verdaccio, "The list of packages", _publish, shown=Reloaded),
    _app("traefik", _traefik, "The routers", _add_router, shown=Reloaded, path="dashboard/#/http/routers"),
    _app(
        "redoc", partial(_documentation, "redoc", "redoc", "bundles"), "The operations", _add_operation, shown=Reloaded
    ),
    _app(
        "rapidoc",
        partial(_documentation, "rapidoc", "rapidoc", "dist"),
        "The operations",
        _add_operation,
        shown=Reloaded,
    ),
    _app("tabulator", partial(_embedded, "tabulator", "tabulator-tables", "dist"), "The rows' data"),
    _app("fullcalendar", partial(_embedded, "fullcalendar", "fullcalendar"), "The events, in the event store"),
    _app("quill", partial(_embedded, "quill", "quill", "dist"), "The document's text", _type_paragraph),
    _app(
        "json-server",
        _json_server,
        "The database, in the server",
        _post_sighting,
        shown=Reloaded,
        in_server=True,
        path="sightings",
    ),
]


def _with_database(command):
    def start(port, home):
        with closing(sqlite3.connect(home / "zoo.db")) as database:
            database.execute("create table sightings (id integer primary key, animal text)")
        return command(port, home / "zoo.db")

    return servers.program(start)


async def _insert(page, site, text):
    with closing(sqlite3.connect(site.home / "zoo.db")) as database, database:
        database.execute("insert into sightings (animal) values (?)", (text,))


def _datasette():
    return _with_database(lambda port, file: [_tool("datasette"), file, f"--port={port}"])


def _sqlite_web():
    return _with_database(lambda port, file: [_tool("sqlite-web", "sqlite_web"), file, "-x", "-p", port])


def _django():
    def command(port, home):
        subprocess.run([_tool("django", "django-admin"), "startproject", "zoo", home], check=True)
        _manage(home, "migrate")
        _manage(home, "shell", "-c", "User.objects.create_superuser('keeper', password='feeding-time')")
        return [_tool("django", "python"), "manage.py", "runserver", "--noreload", f"127.0.0.1:{port}"]

    return servers.program(command)


def _manage(home, *arguments):
    subprocess.run([_tool("django", "python"), "manage.py", *arguments], cwd=home, check=True, capture_output=True)


async def _add_user(page, site, text):
    if "login" in page.url:
        await page.get_by_label("Username").fill("keeper")
        await page.get_by_label("Password").fill("feeding-time")
        await page.get_by_role("button", name="Log in").click()
        await page.locator("#result_list").wait_for()
    _manage(site.home, "shell", "-c", f"User.objects.create_user({text!r})")


def _listing():
    return servers.program(lambda port, home: [_tool("django", "python"), "-m", "http.server", "-b", "127.0.0.1", port])


async def _touch(page, site, text):
    (site.home / text).touch()


_ON_SERVER = "None: the rows are in the server's database"

WITHOUT_MODEL = [
    _app("django-admin", _django, _ON_SERVER, _add_user, shown=Reloaded, path="admin/auth/user/"),
    _app("datasette", _datasette, _ON_SERVER, _insert, shown=Reloaded, path="zoo/sightings"),
    _app("sqlite-web", _sqlite_web, _ON_SERVER, _insert, shown=Reloaded, path="sightings/content/"),
    _app("file-listing", _listing, "None: the page has no script", _touch, shown=Reloaded),
]
