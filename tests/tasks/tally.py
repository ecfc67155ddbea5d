"""Prints results as they come, and sums them up."""

import sys

from tests.tasks.choice import keep

MEASURES = {"calls": lambda cost: cost.calls, "bytes": lambda cost: cost.bytes, "ms": lambda cost: cost.seconds * 1000}


def at_least(limit):
    return f"at least {limit:g}", lambda row: row.ours >= limit


class Tally(dict):
    """One tool's results, by `app/task`."""

    def __init__(self, tool):
        self.tool = tool

    def add(self, app, results):
        for result in results:
            name, cost = f"{app}/{result.task.name}", result.cost
            self[name] = result
            keep(f"{self.tool}.{app}.{result.task.name}".replace(" ", "-"), result)
            figures = f"{cost.calls} calls, {cost.bytes:,} bytes, {cost.seconds * 1000:,.0f} ms"
            print(f"{self.tool}: {name}: {result.verdict}; {figures}", file=sys.stderr, flush=True)

    @property
    def done(self):
        return {name for name, result in self.items() if result.is_done}

    @property
    def wrong(self):
        return [result for result in self.values() if result.is_wrong]

    def mean(self, names, unit):
        return sum(MEASURES[unit](self[name].cost) for name in names) / len(names)
