"""On live object graphs, a condition gives the app's own answer or cannot tell, and never the opposite."""

import asyncio
import json
import os
from pathlib import Path

import pytest

APP = Path(__file__).with_name("live_graphs.js").read_text()
SIGNATURE = """
name = "Graphs"
discover = false
[match]
runtime = "v8"
has = ["model"]
[state]
model = "model"
"""
ROUNDS = int(os.environ.get("NSP_TEST_ROUNDS", "12"))
CONDITIONS = 60


@pytest.mark.parametrize(
    ("seed", "config"), [("7", ""), ("11", "[walk]\nvalues = 30\ndepth = 3")], ids=["whole", "cut"]
)
async def test_conditions_agree_with_the_app(node_app, seed, config):
    app = await node_app(APP, arguments=[seed], signature=SIGNATURE, config=config)
    told, wrong = 0, []
    for _ in range(ROUNDS):
        cases = json.loads(app.ask(CONDITIONS))
        verdicts = await asyncio.gather(*(app.session.verify(text, 100) for text, _ in cases))
        for (text, answer), verdict in zip(cases, verdicts, strict=True):
            told += verdict.passed
            if not (verdict.computed_value == answer if verdict.passed else "cannot tell" in verdict.explanation):
                wrong.append(f"{text} is {answer}, not {verdict.computed_value}: {verdict.explanation}")
    assert not wrong, "\n".join(wrong)
    print(f"{told} of {ROUNDS * CONDITIONS} were told")
    assert told > ROUNDS * CONDITIONS / 2
