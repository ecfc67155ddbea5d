"""Apps that keep nothing in a global."""

import asyncio
import os
import threading

import fastapi
import flask


class Store:
    def __init__(self):
        self.items = []

    def add(self, title: str):
        self.items.append(title)
        return threading.current_thread().name

    def wake(self):
        return asyncio.get_running_loop().is_running()


def make_flask():
    app, store, hits = flask.Flask(__name__), Store(), 0
    app.extensions["archive"] = Store()

    @app.get("/")
    def index():
        nonlocal hits
        hits += 1
        return {"pid": os.getpid(), "items": store.items, "hits": hits}

    return app


def export():
    return asyncio.run(asyncio.sleep(0, "exported"))


def make_fastapi():
    app, router, store, hits = fastapi.FastAPI(), fastapi.APIRouter(), Store(), 0
    app.state.archive = Store()

    @app.get("/")
    async def index():
        nonlocal hits
        hits += store.wake()
        return {"pid": os.getpid(), "items": store.items, "hits": hits}

    @app.post("/")
    def post(title: str):
        store.add(title)

    router.post("/export")(export)
    app.include_router(router)
    return app
