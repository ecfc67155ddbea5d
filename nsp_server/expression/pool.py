"""The daemon's side: a few workers, each with its own mirrors, replaced when they die."""

import asyncio
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

import msgspec

from nsp_server import system
from nsp_server.expression.messages import LENGTH, Evaluation, Job, Patch, Question, Sync
from nsp_server.model.errors import Code, NspError
from nsp_server.model.ledger import Baseline, Ledger
from nsp_server.model.marks import grouped
from nsp_server.model.state import Facets
from nsp_server.model.values import ABSENT
from nsp_server.tasks import Tasks

MAX_WORKERS = 4
# A job waits this long for a busy worker before another is started, so a slow expression holds nobody up.
PATIENCE_S = 0.05
# A worker limits its own CPU time. This catches one that was stopped.
STUCK_S = 2.0
STUCK_S_PER_BYTE = 2e-5
SPARE_LIFETIME_S = 30.0

_EVALUATIONS = msgspec.msgpack.Decoder(Evaluation)


def reframe(patch: Patch, old: Facets | None, new: Facets) -> Patch:
    """Adds the change in context and in cuts, which a mirror holds beside the values."""
    if old is None or old.context != new.context:
        context = {f"context.{name}": value for name, value in msgspec.structs.asdict(new.context).items()}
        patch.values = patch.values | context
    if old is None or old.truncated is not new.truncated:
        was, now = set(old.truncated if old else ()), set(new.truncated)
        patch.uncut, patch.cuts = [cut.path for cut in was - now], list(now - was)
    return patch


def rewind(ledger: Ledger, baseline: Baseline) -> Patch:
    """The patch that takes the present state back to an earlier one."""
    removed = [key for key, value in baseline.old.items() if value is ABSENT]
    values = {key: value for key, value in baseline.old.items() if value is not ABSENT}
    patch = Patch(removed=removed, values=values, marks=grouped(baseline.old_marks))
    return reframe(patch, ledger.facets, baseline.facets)


@dataclass
class _Mirrored:
    sequence: int
    facets: Facets


class _Worker:
    def __init__(self) -> None:
        self.mirrors: dict[str, _Mirrored] = {}
        self.forgotten: list[str] = []
        self.used_at = 0.0
        self._process: asyncio.subprocess.Process | None = None

    async def start(self) -> asyncio.subprocess.Process:
        if self._process is None:
            pipe = asyncio.subprocess.PIPE
            command = (sys.executable, "-P", "-m", "nsp_server.expression.worker")
            self._process = await asyncio.create_subprocess_exec(*command, stdin=pipe, stdout=pipe)
        return self._process

    async def ask(self, ledgers: Sequence[Ledger], question: Question) -> Evaluation:
        process = self._process
        assert process and process.stdin and process.stdout
        fixed_fields = any(ledger.marks.fixed_fields for ledger in ledgers)
        job = Job([self._sync(ledger) for ledger in ledgers], question, self.forgotten, fixed_fields)
        self.forgotten = []
        message = msgspec.msgpack.encode(job)
        async with asyncio.timeout(STUCK_S + STUCK_S_PER_BYTE * len(message)):
            process.stdin.write(LENGTH.pack(len(message)) + message)
            (length,) = LENGTH.unpack(await process.stdout.readexactly(LENGTH.size))
            return _EVALUATIONS.decode(await process.stdout.readexactly(length))

    def _sync(self, ledger: Ledger) -> Sync:
        known = self.mirrors.get(ledger.epoch)
        self.mirrors[ledger.epoch] = _Mirrored(ledger.sequence, ledger.facets)
        change = known and ledger.changes_since(known.sequence)
        if known and change and (marks := ledger.marks.since(known.sequence)) is not None:
            patch = Patch(removed=change.removed, values=change.values, marks=grouped(marks))
            return Sync(ledger.epoch, False, reframe(patch, known.facets, ledger.facets))
        patch = Patch(values=ledger.values, marks=grouped(ledger.marks.by_key))
        return Sync(ledger.epoch, True, reframe(patch, None, ledger.facets))

    async def stop(self) -> int | None:
        process, self._process = self._process, None
        self.mirrors.clear()
        if process is None:
            return None
        with suppress(ProcessLookupError):
            process.kill()
        return await process.wait()


class Evaluator:
    def __init__(self) -> None:
        self._workers = [_Worker()]
        # A stack, so that the warmest worker goes first.
        self._idle: asyncio.LifoQueue[_Worker] = asyncio.LifoQueue()
        self._idle.put_nowait(self._workers[0])
        self._jobs = Tasks()

    async def start(self) -> None:
        await self._workers[0].start()

    async def evaluate(self, ledgers: Sequence[Ledger], ask: Callable[[], Question]) -> Evaluation:
        """Evaluates on the ledgers as they stand when a worker is free, which is also when `ask` is called."""
        worker = await self._acquire()
        # A caller that gives up must not leave a reply in the pipe.
        evaluation = await asyncio.shield(self._jobs.start(self._run(worker, ledgers, ask)))
        if evaluation.fault:
            raise NspError(Code.INVALID_EXPRESSION, f"The expression cannot be evaluated. {evaluation.fault}")
        return evaluation

    def forget(self, ledger: Ledger) -> None:
        for worker in self._workers:
            if worker.mirrors.pop(ledger.epoch, None):
                worker.forgotten.append(ledger.epoch)

    async def close(self) -> None:
        self._jobs.cancel()
        for worker in self._workers:
            await worker.stop()

    async def retire_spares(self) -> None:
        """Ends the extra workers that have long been idle."""
        for worker in self._workers[1:]:
            if 0 < worker.used_at < asyncio.get_running_loop().time() - SPARE_LIFETIME_S:
                await worker.stop()

    async def _acquire(self) -> _Worker:
        if self._idle.empty() and len(self._workers) < MAX_WORKERS:
            with suppress(TimeoutError):
                async with asyncio.timeout(PATIENCE_S):
                    return await self._idle.get()
            if len(self._workers) < MAX_WORKERS:
                self._workers.append(_Worker())
                return self._workers[-1]
        return await self._idle.get()

    async def _run(self, worker: _Worker, ledgers: Sequence[Ledger], ask: Callable[[], Question]) -> Evaluation:
        worker.used_at = 0.0
        try:
            # A worker that died of something else gets a successor, and the job one more try.
            for _ in range(2):
                await worker.start()
                with suppress(EOFError, OSError, RuntimeError):
                    return await worker.ask(ledgers, ask())
                if system.was_out_of_cpu_time(await worker.stop()):
                    break
            return Evaluation(fault="It needs too much time or memory. Make it simpler.")
        finally:
            worker.used_at = asyncio.get_running_loop().time()
            self._idle.put_nowait(worker)
