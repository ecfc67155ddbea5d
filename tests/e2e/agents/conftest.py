import shlex

import pytest

from tests.support.browser import FLAGS

pytest.register_assert_rewrite("tests.e2e.agents.agent")


@pytest.fixture(scope="module", autouse=True)
def offline_browsers():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NSP_BROWSER_FLAGS", shlex.join(FLAGS))
        yield
