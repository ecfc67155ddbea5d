"""One list behind a WSGI app and an ASGI app."""

import asyncio
import json
import os

import flask

todos = []
_loops = []


def create_app():
    app = flask.Flask("todos")
    app.get("/")(lambda: {"pid": os.getpid(), "todos": todos})
    return app


async def asgi(scope, receive, send):
    if scope["type"] == "http":
        _loops[:] = [id(asyncio.get_running_loop())]
        await send({"type": "http.response.start", "status": 200})
        await send({"type": "http.response.body", "body": json.dumps({"pid": os.getpid(), "todos": todos}).encode()})


def add(title: str) -> str:
    todos.append(title)
    return flask.current_app.name


async def add_later(title: str) -> str:
    await asyncio.sleep(0.1)
    todos.append(title)
    return "todos" if [id(asyncio.get_running_loop())] == _loops else "another loop"
