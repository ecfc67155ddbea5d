"""Node-RED's editor."""

from tests.targets.web import servers
from tests.tasks.backend import api
from tests.tasks.task import App, Task, click, fill, step, target


def nodes(site, kind):
    return [node for node in api(site, "flows") if node["type"] == kind]


TASKS = [
    Task(
        "name-flow",
        "Rename the flow {old} to {new}, and deploy.",
        [
            click("link", "{old}", count=2),
            fill("textbox", "Name", "{new}"),
            click("button", "Done"),
            click(text="Deploy"),
        ],
        lambda site, old, new: new in [flow["label"] for flow in nodes(site, "tab")],
        {"old": ("Flow 1", "Heating"), "new": ("Heating", "Lighting")},
        shows="Successfully deployed",
    ),
    Task(
        "drop-node",
        "Drag a {kind} node into the flow, and deploy.",
        [
            step("screen.drag", target=target(text="{kind}"), to=target(css="#red-ui-workspace-chart")),
            click(text="Deploy"),
        ],
        nodes,
        {"kind": ("debug", "inject")},
        shows="Successfully deployed",
    ),
]

APP = App("Node-RED", "jQuery and D3", servers.node_red, TASKS)
