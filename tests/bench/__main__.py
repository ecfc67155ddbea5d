"""Runs the named benchmarks, or all of them, into one table."""

import sys
import traceback
from importlib import import_module
from pathlib import Path

import pytest
import uvloop

from tests.bench.harness import Report

# These lead the table.
FIRST = ("page", "shapes", "watching", "interfaces", "daemon")
# These take minutes, and run only by name.
LONG = ("scorecard", "faults", "soak", "tasks", "replay", "miniwob", "controls")


def available():
    modules = (path for path in Path(__file__).parent.glob("[a-z]*.py") if "async def run(" in path.read_text())
    return sorted((path.stem for path in modules), key=lambda name: ((*FIRST, name).index(name), name))


async def main(names):
    if unknown := set(names) - set(available()):
        return f"There is no benchmark `{unknown.pop()}`. Choose from: {', '.join(available())}."
    report, broken = Report(), []
    for name in names or [name for name in available() if name not in LONG]:
        try:
            await import_module(f"tests.bench.{name}").run(report)
        except (Exception, pytest.skip.Exception):
            traceback.print_exc()
            broken.append(name)
    return f"These did not finish: {', '.join(broken)}." if broken else 0


sys.exit(uvloop.run(main(sys.argv[1:])))
