import pytest

from nsp_server.engine.acting.outcome import Seen, judge
from nsp_server.model.effects import ActivityReport, Request, SeenRequest
from nsp_server.model.results import Outcome
from nsp_server.redaction.redactor import Redactor

DOWN = (None, "net::ERR_CONNECTION_REFUSED")


@pytest.mark.parametrize("field", ["report", "last_report"])
@pytest.mark.parametrize(
    ("answers", "is_own_site", "outcome"),
    [
        ([DOWN], True, Outcome.UNVERIFIED),
        ([(503, None)], True, Outcome.UNVERIFIED),
        ([DOWN, (200, None)], True, Outcome.SUCCEEDED),
        ([(404, None)], True, Outcome.SUCCEEDED),
        ([(None, "net::ERR_ABORTED")], True, Outcome.SUCCEEDED),
        ([DOWN], False, Outcome.SUCCEEDED),
    ],
)
def test_a_change_is_no_success_while_the_server_cannot_answer_a_read(field, answers, is_own_site, outcome):
    reads = [SeenRequest(Request("GET", "http://app/names", *answer, None), "", is_own_site) for answer in answers]
    seen = Seen(executed=True, saw_change=True, **{field: ActivityReport(requests=reads)})
    assert judge(seen, Redactor()).outcome == outcome
