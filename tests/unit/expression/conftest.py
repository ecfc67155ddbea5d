import pytest

from nsp_server.expression.pool import Evaluator


@pytest.fixture(scope="module")
async def evaluator():
    evaluator = Evaluator()
    await evaluator.start()
    yield evaluator
    await evaluator.close()
