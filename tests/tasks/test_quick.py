"""A few of the tasks of `scripts/bench tasks`, on the app that starts fastest."""

from tests.tasks import apps
from tests.tasks.agents import nsp
from tests.tasks.runner import do_tasks, learn_and_replay
from tests.tasks.task import click, fill, turns


def some(app, *names):
    app = apps.load(app)
    return app, [task for task in app.tasks if task.name in names]


async def test_tasks_are_done_and_reported_rightly():
    for result in await do_tasks(*some("django", "delete-user", "add-group-offline"), nsp):
        assert result.is_done, str(result)


async def test_a_task_is_learned_and_replayed_with_other_values():
    for result in await learn_and_replay(*some("django", "edit-user"), nsp):
        assert result.is_done, str(result)
        assert result.cost.calls == 1


def test_a_turn_is_at_most_one_form():
    steps = [click("link", "New"), fill("textbox", "A", "a"), click("option", "a"), fill("textbox", "B", "b"), click()]
    assert [len(turn) for turn in turns(steps)] == [1, 1, 1, 2]
