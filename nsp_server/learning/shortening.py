"""The fewest steps that do what a longer run did."""

from msgspec import structs

from nsp_server.model.steps import DoneStep, Step
from nsp_server.screen.targets import FIELDS

_TOGGLES = frozenset({"checkbox", "radio", "switch"})


def shortened(steps: list[DoneStep]) -> list[DoneStep]:
    kept: list[DoneStep] = []
    for done in steps:
        while kept and _makes_needless(done.step, kept[-1].step):
            done = structs.replace(done, url=kept.pop().url)
        kept.append(done)
    return kept


def _makes_needless(step: Step, earlier: Step) -> bool:
    target, earlier_target = step.parameters.get("target"), earlier.parameters.get("target") or {}
    is_same = target == earlier_target
    match earlier.action, step.action:
        case ("screen.fill", "screen.fill") | ("screen.hover", "screen.click"):
            return is_same
        case "screen.click", "screen.fill":
            is_plain = earlier.parameters.keys() == {"target"}
            return is_same and is_plain and earlier_target.get("role") in FIELDS - _TOGGLES
        case "screen.click", "screen.click":
            return is_same and step.parameters.get("count", 1) > earlier.parameters.get("count", 1)
        case "screen.press", "screen.fill":
            return earlier.parameters["keys"] in ("Tab", "Shift+Tab")
        case "screen.goto", "screen.goto":
            return True
    return False
