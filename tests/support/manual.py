"""The manual's Python examples, for the tests that run them."""

import ast
import inspect
import re

from tests.support.tools import ROOT


def examples_in(page):
    found = re.findall(r"^```python\n(.*?)^```", (ROOT / page).read_text(), re.MULTILINE | re.DOTALL)
    assert found, f"{page} has no example"
    return found


async def run_examples(examples, **names):
    """One after another, sharing their names, which are returned."""
    for example in examples:
        running = eval(compile(example, "example", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), names)
        if inspect.isawaitable(running):
            await running
    return names
