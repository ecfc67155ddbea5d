"""A small server-rendered notes app. What its server holds is the truth that tests judge by."""

import html
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs

NAVIGATION = """<!doctype html><meta charset="utf-8"><title>Notes</title>
<ul><li><a href="/">All notes</a><li><a href="/new">New note</a><li><a href="/help" target="_blank">Help</a>
<li><a href="{other}">Partner</a></ul>"""
LIST = """<h1>Notes</h1><table><tr><th>Title<th>Colour<th></tr>{rows}</table>
<button onclick="about.showModal()">About</button> <button>Nothing</button>
<dialog id="about"><h2>About notes</h2><p>Version 7</p><button onclick="about.close()">Close</button></dialog>
<script>
async function drop(row) {{
  if (!confirm("Really?")) return;
  row.remove();
  await fetch("/delete", {{ method: "POST", body: new URLSearchParams({{ title: row.cells[0].textContent }}) }});
}}
</script>"""
ROW = """<tr><td>{}<td>{}<td><button onclick="drop(this.closest('tr'))">Delete</button></tr>"""
FORM = """<h1>New note</h1><form method="post" action="/new"><p><label>Title: <input name="title"></label>
<p><label>Colour <select name="colour"><option>red<option>blue</select></label>
<p><label><input type="checkbox" name="pinned"> Pinned</label><p><input type="file" aria-label="Attachment">
<p><button>Save</button></form>"""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        rows = "".join(ROW.format(html.escape(title), note["colour"]) for title, note in self.server.notes.items())
        body = {"/": LIST.format(rows=rows), "/new": FORM}.get(self.path, "<h1>Help</h1><button>Ask us</button>")
        self._answer(200, NAVIGATION.format(other=self.server.other) + body)

    def do_POST(self):
        fields = {k: v[0] for k, v in parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode()).items()}
        if self.server.is_broken:
            self._answer(500, "Broken")
        elif self.path == "/delete":
            del self.server.notes[fields["title"]]
            self._answer(200, "")
        else:
            self.server.notes[fields.pop("title")] = fields
            self._answer(303, "", Location="/")

    def _answer(self, status, body, **headers):
        self.send_response(status)
        for name, value in {"Content-Type": "text/html", "Content-Length": len(body.encode()), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@contextmanager
def notes(other="/"):
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.notes = {title: {"colour": "red"} for title in ("Milk", "Eggs")}
        server.other, server.is_broken, server.url = other, False, f"http://127.0.0.1:{server.server_port}/"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
