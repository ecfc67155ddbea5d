import sys

import pytest

from tests.support.daemon import Daemon
from tests.targets.python.program import running


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    with running("python", "decorated.py") as process:
        assert process.stdout.readline() == "ready\n"
        with Daemon(tmp_path_factory.mktemp("home"), [process.pid]) as daemon:
            yield daemon.blocking().wait_for_app(process.pid)


@pytest.mark.parametrize("name", ["migrate", "stream", "locked", "indirect"])
def test_a_generator_that_nobody_iterates_is_no_success(session, name):
    assert (f"decorated.{name}" in session.actions) == (name == "indirect")
    done = session.execute(f"decorated.{name}")
    assert (done.outcome, "has not run" in done.error_message) == ("failed", True)
    assert session.verify('!decorated.log.includes("ran")').passed


def test_a_decorator_may_iterate(session):
    assert session.execute("decorated.numbers").result == [1]


@pytest.mark.parametrize(("name", "result"), [("rate", "Decimal"), ("double", ["counted", 4]), ("prices.of", 3)])
def test_a_function_is_called_through_its_wrapper(session, name, result):
    assert [each.name for each in session.actions[f"decorated.{name}"].parameters] == ["amount"]
    assert session.execute(f"decorated.{name}", {"amount": 2}).result == result


def test_the_variables_of_a_waiting_main_are_state(session):
    assert session.verify('decorated.main.cart[0] === "tea"').passed


def test_a_call_leaves_no_thread_listed(tmp_path, serve):
    (tmp_path / "app.py").write_text(
        "import threading, time\nrows = []\ndef note(): rows.append(threading.current_thread().name)\n"
        "print(flush=True)\ninput()\nwhile threading.active_count() > 1: time.sleep(0.01)"
    )
    with running(sys.executable, "app.py", folder=tmp_path) as process:
        process.stdout.readline()
        assert serve(process.pid).blocking().attach(process.pid).execute("app.note").outcome == "succeeded"
        print(file=process.stdin, flush=True)
        assert process.wait(30) == 0
