"""Times work, and gathers the figures into one table."""

import asyncio
import inspect
import statistics
import time
from contextlib import suppress
from dataclasses import dataclass, field

import psutil

WARM_UP_RUNS = 5
# Between calls in real use, caches and processors go cold.
PAUSE_S = 0.04


@dataclass
class Timing:
    """Samples, in milliseconds."""

    samples: list

    @property
    def p50(self):
        return statistics.median(self.samples)

    @property
    def p99(self):
        return sorted(self.samples)[int(0.99 * len(self.samples))]


async def _call(function):
    if inspect.isawaitable(result := function()):
        await result


async def measure(work, *, prepare=None, seconds=0.5, least=5, most=1000, warm_up=WARM_UP_RUNS):
    """Runs `work` for about `seconds`, with `prepare` before each run and off the clock. Either may be async."""
    samples, deadline = [], None
    while len(samples) < warm_up + most and (len(samples) < warm_up + least or time.perf_counter() < deadline):
        if len(samples) == warm_up:
            deadline = time.perf_counter() + seconds
        if prepare:
            await _call(prepare)
        started = time.perf_counter()
        await _call(work)
        samples.append((time.perf_counter() - started) * 1000)
    return Timing(samples[warm_up:])


async def in_turns(works, turns, prepare=None, warm_up=WARM_UP_RUNS):
    """A `Timing` for each of `works`, which take turns. `prepare` and a pause come before each run."""
    samples = [[] for _ in works]
    for _ in range(warm_up + turns):
        for work, taken in zip(works, samples, strict=True):
            if prepare:
                await prepare()
            await asyncio.sleep(PAUSE_S)
            started = time.perf_counter()
            await work()
            taken.append((time.perf_counter() - started) * 1000)
    return [Timing(taken[warm_up:]) for taken in samples]


def middle(figure):
    """A figure is a `Timing` or a plain number."""
    return figure.p50 if isinstance(figure, Timing) else figure


def faster(times):
    """A target: the peer's figure is this many times ours."""
    return f"{times:g}x the peer", lambda row: middle(row.peer[1]) >= times * middle(row.ours)


def within(times):
    """A target: ours is at most this many times the floor."""
    return f"within {times:g}x of the floor", lambda row: middle(row.ours) <= times * middle(row.floor[1])


def at_most(limit):
    """A target, in the row's unit."""
    return f"at most {limit:g}", lambda row: middle(row.ours) <= limit


@dataclass
class Row:
    work: str
    via: str
    ours: object
    # Each is a name and a figure.
    peer: tuple | None = None
    floor: tuple | None = None
    target: tuple | None = None
    unit: str = "ms"

    def cells(self):
        ours, unit = middle(self.ours), self.unit
        peer = floor = verdict = ""
        if self.peer:
            peer = f"{self.peer[0]}: {_shown(self.peer[1])} ({_ratio(middle(self.peer[1]), ours)})"
        if self.floor:
            floor = f"{self.floor[0]}: {_shown(self.floor[1])} ({_ratio(ours, middle(self.floor[1]))})"
        if self.target:
            verdict = f"{self.target[0]}: {'met' if self.target[1](self) else '**missed**'}"
        return [self.work, self.via, f"{_shown(self.ours)} {unit}", peer, floor, verdict]


def _number(value):
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def _shown(figure):
    return f"{_number(figure.p50)} / {_number(figure.p99)}" if isinstance(figure, Timing) else _number(figure)


def _ratio(above, below):
    return f"{above / below:.1f}x" if below else "n/a"


@dataclass
class Report:
    """Prints each row as it comes, so that a run that is cut short still tells something."""

    rows: list = field(default_factory=list)

    def add(self, work, via, ours, *, peer=None, floor=None, target=None, unit="ms"):
        """`add("Fresh read, jdk17, 5,000", "SDK", ours, peer=("Jolokia", theirs), target=faster(2))`"""
        if not self.rows:
            print("| Work | Through | NSP, p50 / p99 | Peer (its cost over ours) | Floor (ours over it) | Target |")
            print("| --- " * 6 + "|")
        self.rows.append(Row(work, via, ours, peer, floor, target, unit))
        print(f"| {' | '.join(self.rows[-1].cells())} |", flush=True)


def megabytes(pid):
    """The memory of a process and its descendants."""
    root, total = psutil.Process(pid), 0
    for process in (root, *root.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total / 1e6
