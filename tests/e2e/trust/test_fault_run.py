import pytest

from tests.faults.books import Restocks
from tests.faults.run import FaultRun
from tests.targets.registry import TARGETS


@pytest.mark.timeout(400)
async def test_no_fault_repeats_an_action_misleads_a_watcher_or_harms_an_app(tmp_path):
    targets = [target for target in TARGETS if target.label in ("node", "jdk17", "net8", "cpp")]
    done = await FaultRun(tmp_path, targets, seed=1, actions=200, faults=9, patience_s=100).run()
    assert len(done.faults) == len(done.kinds)
    assert len({target.runtime for target in targets if done.by_target[target.label]}) == 4
    assert all((done.outcomes["succeeded"], done.counts["repeats"], done.counts["retries"], done.counts["comparisons"]))


@pytest.mark.parametrize("added", [0, 2 * 1001, 1001 + 2 * 1000])
def test_the_run_would_notice_an_action_that_ran_twice_or_not_at_all(added):
    books = Restocks("warehouse")
    books.sent(1000)
    books.sent(1001)
    with pytest.raises(AssertionError):
        books.ran(1001, 3 + added)
