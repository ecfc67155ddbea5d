"""Breaks the daemon, its worker, the apps and the connections, while clients go on using them.

The seed fixes which faults come, in which order and after how many actions. A broken guarantee is an `AssertionError`.
"""

import asyncio
import os
import signal
from collections import Counter
from contextlib import AsyncExitStack, suppress
from random import Random

import psutil

from nsp_client import NSPClient, NSPError
from tests.faults.relay import Relay
from tests.faults.subject import TIMEOUT_MS, Subject
from tests.support.daemon import Daemon

# A pause is sometimes longer than an action may take.
LONGEST_PAUSE_S = 1.5 * TIMEOUT_MS / 1000
NATIVE_SIGNATURE = """
name = "Native warehouse"
[match]
runtime = "native"
identity = "*/warehouse"
[actions.set_calls]
call = "warehouse.calls"
parameters = [{ name = "number", type = "number" }]
"""


class FaultRun:
    """`patience_s` is what a call may take beyond the waits that it asks for: a busy machine, a pause, an attach."""

    def __init__(self, home, targets, *, seed, actions, faults, patience_s):
        self.patience_s = patience_s
        self.slowest_s = 0.0
        self.counts, self.outcomes, self.by_target, self.faults = Counter(), Counter(), Counter(), Counter()
        self._targets = targets
        self._random = Random(seed)
        self._actions = actions
        self._progress = asyncio.Event()
        self._subjects = {}
        self._is_breaking = True
        # Confined to this process's descendants, since an app that is started again has a new pid.
        self._daemon = Daemon(home, [os.getpid()], signature=NATIVE_SIGNATURE)
        self.kinds = [
            *(self.kill_daemon, self.restart_daemon, self.pause_daemon),
            *(self.kill_app, self.pause_app, self.detach_app),
            *(self.kill_worker, self.pause_worker, self.cut_connections),
        ]
        rounds = range(faults // len(self.kinds) + 1)
        order = [kind for _ in rounds for kind in self._random.sample(self.kinds, len(self.kinds))]
        moments = sorted(self._random.randrange(actions) for _ in range(faults))
        self._plan = [
            (moment, fault, self._random.choice(targets)) for moment, fault in zip(moments, order, strict=False)
        ]

    def count(self, what):
        self.counts[what] += 1

    def acted(self, label, outcome):
        self.by_target[label] += 1
        self.outcomes[str(outcome)] += 1
        self._progress.set()

    def wants_actions(self):
        return self._is_breaking or self.outcomes.total() < self._actions

    async def run(self):
        async with AsyncExitStack() as stack:
            stack.callback(self._end_apps)
            stack.enter_context(self._daemon)
            self._relay = await stack.enter_async_context(Relay(self._daemon))
            client = NSPClient(self._daemon.key, self._relay.target, timeout=self.patience_s)
            self.client = await stack.enter_async_context(client)
            async with asyncio.TaskGroup() as self._tasks:
                for target in self._targets:
                    await self._start_app(target)
                await self._until(lambda: len(self.by_target) == len(self._targets))
                await self._break_things()
                for subject in self._subjects.values():
                    await subject.settle()
                    await subject.end()
            self._daemon.kill()
            for subject in self._subjects.values():
                await subject.check_counter()
        complaints = [line for line in self._daemon.log.read_text().splitlines() if " error " in line]
        assert not complaints, complaints[0]
        return self

    async def kill_daemon(self, _):
        self._daemon.kill()
        await asyncio.to_thread(self._daemon.start)

    async def restart_daemon(self, _):
        assert await asyncio.to_thread(self._daemon.stop) == 0
        await asyncio.to_thread(self._daemon.start)

    async def pause_daemon(self, _):
        await self._pause([psutil.Process(self._daemon.pid)])

    async def kill_app(self, subject):
        await subject.check_counter()
        async with subject.line:
            await asyncio.to_thread(subject.app.kill)
            await subject.check_gone()
            await subject.end()
        await asyncio.to_thread(subject.app.__exit__)
        del self._subjects[type(subject.app)]
        await self._start_app(type(subject.app))

    async def pause_app(self, subject):
        async with subject.line:
            await self._pause([psutil.Process(subject.app.pid)])

    async def detach_app(self, subject):
        with suppress(NSPError):
            await self.client.detach(subject.app.pid)

    async def kill_worker(self, _):
        for worker in self._workers():
            with suppress(psutil.NoSuchProcess):
                worker.kill()

    async def pause_worker(self, _):
        await self._pause(self._workers())

    async def cut_connections(self, _):
        self._relay.cut()

    async def _break_things(self):
        for moment, fault, target in self._plan:
            await self._until(lambda moment=moment: self.outcomes.total() >= moment)
            assert self._daemon.process.poll() is None, "the daemon died"
            await fault(self._subjects[target])
            self.faults[fault.__name__] += 1
        self._is_breaking = False

    async def _until(self, condition):
        while not condition():
            self._progress.clear()
            await asyncio.wait_for(self._progress.wait(), self.patience_s)

    async def _pause(self, processes):
        try:
            _signal(processes, signal.SIGSTOP)
            await asyncio.sleep(self._random.uniform(0.05, LONGEST_PAUSE_S))
        finally:
            _signal(processes, signal.SIGCONT)

    def _workers(self):
        workers = []
        for child in psutil.Process(self._daemon.pid).children():
            with suppress(psutil.NoSuchProcess):
                workers += [child] * ("nsp_server.expression.worker" in child.cmdline())
        return workers

    async def _start_app(self, target):
        app = await asyncio.to_thread(target().__enter__)
        self._subjects[target] = Subject(app, self, Random(self._random.random()))
        self._subjects[target].start(self._tasks)

    def _end_apps(self):
        for subject in self._subjects.values():
            subject.app.__exit__()


def _signal(processes, number):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)
