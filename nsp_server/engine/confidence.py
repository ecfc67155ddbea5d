"""How far an app's state can be trusted."""

import re
from functools import lru_cache

from nsp_server.engine.intake import Admitted, Intake
from nsp_server.model import keys
from nsp_server.model.apps import Runtime
from nsp_server.model.capture import Capture

# What minifiers, obfuscators and compilers make up.
_MADE_UP = re.compile(r"[_$]*+(?:[A-Za-z][\w$]?|\d*|0x[0-9a-f]+)[_$]*")
_SHORT_WORDS = frozenset(
    """id x y z w h to cc ok at on ip db ui os op ts tz ms px dx dy dz vx vy vz cx cy rx ry tx x0 y0 x1 y1 x2 y2 fd hz
    io is in up no by of fn pk""".split()  # noqa: SIM905
)


class Confidence:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._unnamed: set[str] = set()

    def update(self, capture: Capture, admitted: Admitted, intake: Intake) -> float:
        bindings = intake.signature.bindings if intake.signature else ()
        self._unnamed.difference_update(admitted.removed)
        self._unnamed.update(
            key
            for key in (admitted.values if admitted.new_shapes else ())
            if not _is_named(intake.labelled[key].shape, self._runtime)
            and not any(keys.contains(binding.key, key) for binding in bindings)
        )
        if not (total := len(intake.labelled)):
            return 0.0
        share = (total - len(self._unnamed)) / (total + sum(cut.reason == "unreadable" for cut in intake.cuts))
        # A signature's author has said where the model is.
        if not bindings:
            share *= capture.relevance
        if required := {binding.key for binding in bindings if binding.required}:
            share *= 1 - len(required.intersection(capture.unresolved)) / len(required)
        # Rounded down, so that no gate opens by rounding.
        return int(share * 1000 + 1e-6) / 1000


@lru_cache(maxsize=50_000)
def _is_named(shape: str, runtime: Runtime) -> bool:
    names = shape.replace("[]", "").replace("[*]", "").split(".")
    return runtime == Runtime.NATIVE or any(
        not _MADE_UP.fullmatch(name) or name.strip("_$").lower() in _SHORT_WORDS
        for name in (names[-1:] if runtime == Runtime.V8 else names)
    )
