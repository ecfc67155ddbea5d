"""Makes an action of a demonstration."""

from urllib.parse import urlsplit

from nsp_server.learning import postcondition
from nsp_server.learning.demonstration import Demonstration
from nsp_server.learning.parameters import Parameters
from nsp_server.learning.shortening import shortened
from nsp_server.model.errors import Code, NspError
from nsp_server.model.requests import LearnRequest
from nsp_server.model.secrets import REDACTED
from nsp_server.model.steps import MAX_STEPS
from nsp_server.signatures.model import LearnedAction


def learn(request: LearnRequest, run: Demonstration, origin: str) -> LearnedAction:
    done = shortened(run.steps)
    if not 0 < len(done) <= MAX_STEPS:
        raise NspError(
            Code.INVALID_REQUEST, f"An action has 1 to {MAX_STEPS} steps, not {len(done)}. Do the task again."
        )
    parameters = Parameters(request.parameters, origin)
    first, url = done[0].step.action, done[0].url or ""
    needs_page = first.startswith("screen.") and first != "screen.goto" and url.startswith("http")
    start = parameters.url(url) if needs_page else None
    if start and REDACTED in start:
        start = urlsplit(start).path if REDACTED not in urlsplit(start).path else None
    steps = parameters.generalised(done)
    # A leading `goto` is judged with the rest, against the page that was open before it.
    pages = {step.url for step in done if step.url} | ({run.navigated_to} if run.navigated_to else set())
    changes_page = len(pages) > 1 or first == "screen.goto"
    condition = postcondition.infer(run, parameters, changes_page=changes_page)
    if condition is None and steps[-1].action != "screen.fill":
        raise NspError(
            Code.INVALID_REQUEST,
            "Nothing came of those steps in the model, on the screen or on the network, so no replay could be proved. "
            "Include the step that completes the task.",
        )
    return LearnedAction.of(
        request.name, request.description, (*parameters.declared.values(),), tuple(steps), condition, start
    )
