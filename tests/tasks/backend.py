"""How judges and seeds reach an app's backend."""

import json
import os
import sqlite3
import subprocess
import urllib.request
from contextlib import closing

_HTTP = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def api(site, path, body=None, *, method=None, headers=None):
    """The JSON answer to a GET, or to a POST of `body`."""
    data = None if body is None else json.dumps(body).encode()
    headers = {"Content-Type": "application/json", "Accept": "application/json", **(headers or {})}
    with _HTTP.open(urllib.request.Request(site.url + path, data, headers, method=method), timeout=120) as reply:
        return json.loads(reply.read() or "null")


def sql(database, query, *arguments):
    """The first column of each row."""
    with closing(sqlite3.connect(f"file:{database}?mode=ro", uri=True, timeout=60)) as connection:
        return [row[0] for row in connection.execute(query, arguments)]


def run(home, *argv, **variables):
    """The output of a program, run in the app's home folder."""
    environment = {"PATH": os.environ["PATH"], "HOME": str(home), **variables}
    done = subprocess.run([str(part) for part in argv], cwd=home, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
