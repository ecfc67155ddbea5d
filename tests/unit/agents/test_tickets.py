import pytest

from nsp_server.gateway.inspector import routes
from nsp_server.model.errors import NspError


def test_a_ticket_works_once_and_only_for_a_while(monkeypatch):
    tickets = routes.Tickets()
    used = tickets.issue("key")
    assert tickets.redeem(used) == "key"
    monkeypatch.setattr(routes, "TICKET_LIFE_S", -1)
    for ticket in (used, tickets.issue("key"), "", "made up"):
        with pytest.raises(NspError, match="used, or has expired"):
            tickets.redeem(ticket)


def test_the_oldest_ticket_gives_way_at_the_limit():
    tickets = routes.Tickets()
    oldest, second, *_ = [tickets.issue(f"key {number}") for number in range(routes.MAX_TICKETS + 1)]
    assert tickets.redeem(second) == "key 1"
    with pytest.raises(NspError):
        tickets.redeem(oldest)
