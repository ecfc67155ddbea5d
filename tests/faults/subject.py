"""One running warehouse, and the clients that act on it, read it and watch it."""

import asyncio
import itertools
import time
from contextlib import suppress

from nsp_client import NSPError
from tests.faults.books import Clicks, Restocks, Writes
from tests.targets.v8.target import ButtonWarehouse

TIMEOUT_MS = 1500
RETRY_S = 0.1
# After these nothing is known of an action. After one of `REFUSED` it did not run.
LOST = {"unavailable", "deadline_exceeded"}
GONE = {"probe_detached", "app_not_found"}
REFUSED = {"execution_timeout", "attach_refused", *GONE}
REMEMBERED_STATES = 200


class Subject:
    def __init__(self, app, run, random):
        self.app = app
        # Held while the app is told something, and while it is stopped or killed on purpose.
        self.line = asyncio.Lock()
        self._run = run
        self._random = random
        self._books = Restocks(app.root) if app.has_methods else Writes()
        if isinstance(app, ButtonWarehouse):
            self._books = Clicks()
        self._answers = {}
        self._numbers = itertools.count(1000)
        self._states = {}
        self._copy = None

    def start(self, tasks):
        self._clients = [tasks.create_task(work) for work in (self._act(), self._read(), self._watch())]

    async def end(self):
        for client in self._clients:
            client.cancel()
        await asyncio.wait(self._clients)

    async def tell(self, order):
        async with self.line:
            assert self.app.is_alive(), f"{self.app.label} died"
            return await asyncio.to_thread(self.app.tell, order)

    async def check_counter(self):
        before = self._books.allowed()
        calls = int(await self.tell("calls"))
        after = self._books.allowed()
        assert min(before) <= calls <= max(*before, *after), f"{self.app.label} counted {calls}, not {after}"
        return calls

    async def check_gone(self):
        """The daemon must come to say so, and serve no state of a dead app."""
        async with asyncio.timeout(self._run.patience_s):
            while True:
                await asyncio.sleep(RETRY_S)
                try:
                    await self._timed(self._run.client.get_state(self.app.pid, fresh=True))
                except NSPError as error:
                    if error.code in GONE:
                        return

    async def settle(self):
        """Once the app is still, the watcher's copy must come to equal a fresh read, and the app's own counter."""
        await self._clients[0]
        await self._clients[1]
        async with asyncio.timeout(self._run.patience_s):
            while True:
                calls = await self.check_counter()
                state = await self._persist(lambda: self._run.client.get_state(self.app.pid, fresh=True))
                if self._copy == state.objects and self._copy[f"{self.app.root}.calls"] == calls:
                    return
                await asyncio.sleep(RETRY_S)

    async def _act(self):
        session = await self._persist(lambda: self._run.client.attach(self.app.pid))
        while self._run.wants_actions():
            number = next(self._numbers)
            self._books.sent(number)
            answer = await self._send(session, number)
            if answer is None:
                self._books.refused(number)
                self._run.count("refused")
                await asyncio.sleep(RETRY_S)
                continue
            assert answer.outcome != "failed", answer.error_message
            if answer.executed:
                self._books.ran(number, answer.result)
            self._answers[number] = answer
            self._run.acted(self.app.label, answer.outcome)
            if self._random.random() < 0.2:
                await self._repeat(session, self._random.choice(list(self._answers)))
                await self.check_counter()

    async def _repeat(self, session, number):
        first, again = self._answers[number], await self._send(session, number)
        assert again is not None, f"the key of action {number} was forgotten"
        assert (again.action_id, again.outcome, again.result) == (first.action_id, first.outcome, first.result)
        self._run.count("repeats")

    async def _send(self, session, number):
        """Asks until the daemon answers, always with the same key. None if it says that nothing ran."""
        action = self._books.action
        names = (parameter.name for parameter in session.actions[action].parameters)
        parameters = dict(zip(names, self._books.arguments(number), strict=False))
        calls = f"{self.app.root}.calls"
        while True:
            try:
                return await self._timed(
                    session.execute(
                        action,
                        parameters,
                        verify_expression=f"{calls} > before.{calls}" if number % 2 else None,
                        verify_timeout_ms=TIMEOUT_MS,
                        auto_refresh=False,
                        idempotency_key=f"{self.app.pid}-{id(self)}-{number}",
                        timeout_ms=TIMEOUT_MS,
                    )
                )
            except NSPError as error:
                if error.code in REFUSED:
                    return None
            self._run.count("retries")
            await asyncio.sleep(RETRY_S)

    async def _read(self):
        while self._run.wants_actions():
            await self.tell(self._random.choice(["bump", "churn", f"rows {self._random.randrange(8)}"]))
            self._compare(await self._persist(lambda: self._run.client.get_state(self.app.pid, fresh=True)))
            self._run.count("reads")
            await asyncio.sleep(RETRY_S)

    async def _watch(self):
        while True:
            with suppress(NSPError):
                async with self._run.client.watch(self.app.pid) as stream:
                    sequence, self._copy = stream.state.sequence, dict(stream.state.objects)
                    async for event in stream:
                        assert event.resync_reason or event.sequence > sequence, "an event came twice or out of order"
                        sequence = event.sequence
                        self._copy.update(event.values)
                        for key in event.removed_keys:
                            del self._copy[key]
                        assert self._copy == event.state.objects
                        self._compare(event.state)
                        self._run.count("events")
            await asyncio.sleep(RETRY_S)

    def _compare(self, state):
        """A read and a watcher's copy that have the same cursor must be the same."""
        if state.cursor in self._states:
            assert self._states[state.cursor] == state.objects, f"a copy of {self.app.label} diverged"
            self._run.count("comparisons")
        self._states[state.cursor] = dict(state.objects)
        if len(self._states) > REMEMBERED_STATES:
            del self._states[next(iter(self._states))]

    async def _persist(self, call):
        """No fault may leave a running app out of reach."""
        deadline = time.monotonic() + self._run.patience_s
        while True:
            try:
                return await self._timed(call())
            except NSPError as error:
                assert time.monotonic() < deadline, f"{self.app.label} stays out of reach: {error}"
            await asyncio.sleep(RETRY_S)

    async def _timed(self, call):
        started = time.monotonic()
        try:
            return await call
        except NSPError as error:
            assert error.code != "deadline_exceeded", f"the daemon let a call on {self.app.label} outlive its deadline"
            assert error.code in LOST | REFUSED, f"{self.app.label}: {error.code}: {error}"
            raise
        finally:
            self._run.slowest_s = max(self._run.slowest_s, time.monotonic() - started)
