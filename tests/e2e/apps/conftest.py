import pytest

from tests.targets.web.stage import Stage


@pytest.fixture(scope="module")
async def bare_stage():
    async with Stage(signatures=False) as stage:
        yield stage


@pytest.fixture(scope="module")
async def stage():
    async with Stage(signatures=True) as stage:
        yield stage
