"""A web server whose pages the tests write, and which remembers what it was sent."""

import json
import threading
import urllib.parse
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_TYPES = {"js": "text/javascript", "css": "text/css"}


class Site:
    """`routes[path]` is a body, or a function of the request that returns one or `(status, headers, body)`.

    Any other path under `/api` answers JSON. `url` and `other` are two sites, with a process each in the browser.
    """

    def __init__(self, port=0):
        self.routes = {}
        self.posts = []
        # Set when the site closes, for routes that keep a request open.
        self.closing = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", port), _Handler)
        self._server.site = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.other = f"http://localhost:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()


def redirect(to):
    return 303, {"Location": to}, ""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site, path = self.server.site, self.path.partition("?")[0]
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode(errors="replace")
        self.form = dict(urllib.parse.parse_qsl(self.body))
        if self.command == "POST":
            site.posts.append((path, self.form or self.body))
        route = site.routes.get(path, {"ok": True} if path.startswith("/api") else (404, {}, "Not found"))
        with suppress(ConnectionError):
            if (reply := route(self) if callable(route) else route) is None:
                return
            status, headers, body = reply if isinstance(reply, tuple) else (200, {}, reply)
            kind = "application/json" if isinstance(body, dict) else _TYPES.get(path.rpartition(".")[2], "text/html")
            data = (json.dumps(body) if isinstance(body, dict) else body).encode()
            self.send_response(status)
            for name, value in {
                "Content-Type": f"{kind}; charset=utf-8",
                "Content-Length": len(data),
                **headers,
            }.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(data)

    do_POST = do_GET

    def log_message(self, *_):
        pass
