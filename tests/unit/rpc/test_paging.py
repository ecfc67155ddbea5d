import pytest

from nsp_client import decoding
from nsp_client.v1.service_pb2 import GetStateResponse
from nsp_server.model.errors import NspError
from nsp_server.model.state import Contents, Snapshot, Stamp
from nsp_server.rpc import paging
from tests.support.states import FACETS

STOCK_LIMIT = 4 * 1024 * 1024


def pages_of(values, packed):
    stamp = Stamp("id", 0, 0, 0, 0, 0, "aso_fast_path")
    state = Snapshot(facets=FACETS, stamp=stamp, cache_hit=False, sequence=1, cursor="", contents=Contents(values))
    return paging.pages(state, packed=packed)


@pytest.mark.parametrize(
    "values",
    [
        {},
        {f"app.rows[{number}]": f"{number:0100}" for number in range(50_000)},
        {"app.small": 1, "app.huge": "😀" * 1_500_000, "app.after": 2**64 - 1},
    ],
    ids=["empty", "many values", "one huge string"],
)
def test_any_state_fits_a_stock_client_and_comes_back_whole(values):
    assert max(map(len, pages_of(values, packed=False))) < STOCK_LIMIT
    pages = pages_of(values, packed=True)
    assert max(map(len, pages)) < STOCK_LIMIT
    assert decoding.snapshot([GetStateResponse.FromString(page).state for page in pages]).objects == values


def test_a_page_goes_only_to_the_key_that_began_the_read():
    reads = paging.OpenReads()
    token = reads.open("ann", [b"first", b"second"])
    with pytest.raises(NspError, match="page_token"):
        reads.page("bob", token)
    assert reads.page("ann", token) == (b"second", "")
