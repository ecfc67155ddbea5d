from types import SimpleNamespace

from tests.bench.churn import churn


async def test_attaches_and_restarts_leave_no_memory_behind():
    """If each attach were kept, the growth would be about 100 MB."""
    figures = []
    await churn(SimpleNamespace(add=lambda _work, _by, megabytes, **_: figures.append(megabytes)), 3, 0)
    assert figures[-1] < 50
