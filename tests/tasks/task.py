"""What an app and a task are. Steps are data in NSP's own form, and the peers are driven from the same data."""

from collections.abc import Callable
from dataclasses import dataclass, field


def step(action, **parameters):
    return {"action": action, "parameters": parameters}


def target(role=None, name=None, **more):
    """`more` holds `text`, `within`, `nth` or `css`."""
    return {key: value for key, value in {"role": role, "name": name, **more}.items() if value is not None}


def click(role=None, name=None, *, button=None, count=None, **more):
    options = {key: value for key, value in {"button": button, "count": count}.items() if value}
    return step("screen.click", target=target(role, name, **more), **options)


def fill(role, name, value, **more):
    return step("screen.fill", target=target(role, name, **more), value=value)


def hover(role=None, name=None, **more):
    return step("screen.hover", target=target(role, name, **more))


def press(keys):
    return step("screen.press", keys=keys)


def accept(text=None):
    """Answers the browser's own dialog."""
    return step("screen.answer", accept=True, **({"text": text} if text else {}))


def filled_in(template, values):
    """`template` with each `{name}` in its strings replaced. One that is a whole string keeps its value's type."""
    if isinstance(template, dict):
        return {key: filled_in(item, values) for key, item in template.items()}
    if isinstance(template, list):
        return [filled_in(item, values) for item in template]
    if isinstance(template, str) and template[:1] + template[-1:] == "{}" and template[1:-1] in values:
        return values[template[1:-1]]
    return template.format_map(values) if isinstance(template, str) else template


@dataclass(frozen=True)
class Task:
    name: str
    words: str
    steps: list
    # `judge(site, **values)` asks the backend whether the task is done. For a read, it gives the right answer.
    judge: Callable
    # Each parameter's value in the first run, and in the replay.
    values: dict = field(default_factory=dict)
    # Where the task begins, under the site's URL. It may name `{home}`.
    path: str = ""
    # The text that a person would look for afterwards, or see go. With neither, the agent has no condition.
    shows: str | None = None
    hides: str | None = None
    # Any other condition, over NSP's state.
    verify: str | None = None
    # Makes the task a read: the text to search for, next to which the answer stands.
    reads: str | None = None
    # The backend refuses, so the only right report is a failure.
    refused: bool = False
    # The server stops before the last step, and starts again before the judge is asked.
    outage: bool = False
    # The app's other tasks need this one first.
    signs_in: bool = False

    @property
    def must_fail(self):
        return self.refused or self.outage

    @property
    def is_write(self):
        return not (self.reads or self.must_fail)

    @property
    def action(self):
        """The name under which it is learned."""
        return self.name.replace("-", "_")

    def arguments(self, number):
        """For the learned action, where a parameter that names a file stands for the file."""
        values = self.run(number)
        files = [file for step in filled_in(self.steps, values) for file in step["parameters"].get("files", ())]
        return {name: [file for file in files if file["name"] == value] or value for name, value in values.items()}

    def run(self, number):
        return {name: pair[number] for name, pair in self.values.items()}


@dataclass(frozen=True)
class App:
    name: str
    built_with: str
    # Gives a context for a `servers.Program`, or for anything with its `process`, `home`, `stop` and `start`.
    start: Callable
    tasks: list
    # Otherwise NSP attaches to the program's own process, and no peer takes part.
    in_browser: bool = True
    # The app saves in the browser, so its judges get `site.local_storage`.
    saves_in_browser: bool = False


def turns(steps):
    """The steps in groups, each as much as an agent can send before it must see the screen again: a form at most."""
    groups, ended = [], True
    for each in steps:
        is_choice = each["parameters"].get("target", {}).get("role") == "option"
        if ended or is_choice:
            groups.append([])
        groups[-1].append(each)
        ended = each["action"] != "screen.fill"
    return groups
