import pytest

from tests.e2e.web.pages import Pages


@pytest.fixture(scope="module")
async def pages():
    async with Pages() as pages:
        yield pages


@pytest.fixture
async def visit(pages):
    """`await visit(script)` gives a `Page` that runs the script, attached and captured once."""
    yield pages.visit
    await pages.close_all()
