"""A small app with a backend: one page that updates itself hopefully, one server-rendered form, and a sign-in."""

import html
import json
from http.server import SimpleHTTPRequestHandler
from urllib.parse import parse_qs, unquote

GROUP_FORM = (
    '<title>Group</title>{}<form method="post"><label>Title <input name="title"></label><button>Save</button></form>'
)


class Backend:
    def __init__(self):
        self.reset()

    def reset(self):
        self.people, self.groups, self.is_broken = ["Ann", "Anna", "Bob"], [], False


def handler_for(backend):
    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            if self.path == "/people":
                self._reply(200, json.dumps(backend.people), "application/json")
            elif self.path == "/groups/new":
                self._reply(200, GROUP_FORM.format(""))
            elif self.path == "/groups":
                self._reply(200, "<title>Groups</title>" + "".join(f"<p>{html.escape(g)}</p>" for g in backend.groups))
            elif self.path == "/provider":
                self._reply(
                    200, f'<title>Provider</title><a href="http://127.0.0.1:{self.server.server_port}/groups">Allow</a>'
                )
            else:
                super().do_GET()

        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"])).decode()
            if self.path == "/people":
                backend.people += [] if backend.is_broken else [json.loads(body)["name"]]
                self._reply(500 if backend.is_broken else 201, '{"token": "x8Kq2-77fj3"}', "application/json")
            elif (title := parse_qs(body)["title"][0]) in backend.groups:
                self._reply(200, GROUP_FORM.format(f"<p>{html.escape(title)}</p><p>exists already</p>"))
            else:
                backend.groups.append(title)
                self._reply(303, "", Location="/groups")

        def do_DELETE(self):
            backend.people.remove(unquote(self.path.rpartition("/")[2]))
            self._reply(204, "")

        def _reply(self, status, body, kind="text/html; charset=utf-8", **headers):
            self.send_response(status)
            for name, value in {"Content-Type": kind, "Content-Length": len(body.encode()), **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *_):
            pass

    return Handler
