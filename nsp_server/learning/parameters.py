"""Puts a parameter in the place of each value that the user has named, and of each secret."""

import re
from urllib.parse import quote, quote_plus, urlsplit

from msgspec import structs

from nsp_server.model.actions import Parameter
from nsp_server.model.errors import Code, NspError
from nsp_server.model.secrets import REDACTED
from nsp_server.model.steps import DoneStep, Step
from nsp_server.model.values import Value, same, type_name
from nsp_server.screen.matching import Fit, fit
from nsp_server.screen.targets import FIELDS
from nsp_server.screen.tree import fold
from nsp_server.signatures.templates import PLACEHOLDER, as_text, placeholder

_COUNT = re.compile(r"\s*\(\d+\)$")
_REPEATED = re.compile(r"confirm|again|repeat|retype|verif", re.IGNORECASE)
# These say how to act, not on what.
_MANNER = frozenset({"button", "count", "modifiers", "at", "by", "keys"})


class Parameters:
    def __init__(self, given: dict[str, Value], origin: str) -> None:
        for name, value in given.items():
            if not PLACEHOLDER.fullmatch(placeholder(name)):
                raise _refusal(f"`{name[:80]}` cannot name a parameter. Use letters, digits and `_`.")
            if value in (None, ""):
                raise _refusal(f"`{name}` has no value. Give the one that it had in those actions.")
            if (twin := next(other for other in given if as_text(given[other]) == as_text(value))) != name:
                raise _refusal(
                    f"`{twin}` and `{name}` have one value. Do the task again with a different one for each."
                )
        # The longest first, so that `ann@example.com` is not taken for `ann`.
        self.given = dict(sorted(given.items(), key=lambda item: -len(as_text(item[1]))))
        self.declared = {name: Parameter(name, type_name(value)) for name, value in given.items()}  # type: ignore[arg-type]
        # Those that pick a row or a control, those that are put into the app, and those that hold a secret.
        self.picking: set[str] = set()
        self.entered: set[str] = set()
        self.secret: list[str] = []
        self.file_names: list[Value] = []
        self._origin = origin

    def generalised(self, steps: list[DoneStep]) -> list[Step]:
        general = [self._step(done) for done in steps]
        general = [structs.replace(step, parameters=self._without_secrets(step.parameters, step)) for step in general]
        if unused := self._unused():
            seen = [as_text(s.step.parameters["value"])[:40] for s in steps if s.step.action == "screen.fill"]
            raise _refusal(
                f"The value of `{unused[0]}` is in none of those steps. Give it as it was typed or shown"
                + (f"; what was typed is {seen[:10]}." if seen else ".")
            )
        return general

    def url(self, url: str) -> str:
        """Relative where it is the app's own, with the parameters in it."""
        parts = urlsplit(url)
        if f"{parts.scheme}://{parts.netloc}" == self._origin:
            url = "/" + url.removeprefix(self._origin).lstrip("/")
        for name, value in self.given.items():
            forms = "|".join(re.escape(form(as_text(value), safe="")) for form in (quote, quote_plus))
            url, count = re.subn(rf"(?<=[/=#])(?:{forms})(?=[/&?#]|$)", placeholder(name), url)
            if count:
                self.picking.add(name)
        return url

    def _step(self, done: DoneStep) -> Step:
        step = done.step
        general: dict[str, Value] = {}
        if step.action.startswith("__"):
            raise _refusal(f"`{step.action}` names code to run, and a learned action holds only data.")
        is_screen = step.action.startswith("screen.")
        for name, value in step.parameters.items():
            if is_screen and name in ("target", "to"):
                general[name] = self._target(value, done.rows.get(name, []), done.asked.get(name))
            elif is_screen and name == "url":
                general[name] = self.url(value)
            elif is_screen and name == "files":
                general[name] = self._files(value)
            else:
                general[name] = value if is_screen and name in _MANNER else self._value(value)
        return Step(step.action, general)

    def _target(self, target: dict[str, Value], row: list[str], asked: str | None) -> dict[str, Value]:
        general = dict(target)
        is_part = asked and fold(asked) != fold(target.get("name", "")) and "nth" not in target
        if asked and is_part and PLACEHOLDER.fullmatch(part := self._text(asked, self.picking, ignore_case=True)):
            # The rest of the name may be other data. `within` keeps the value from matching part of a word.
            return {key: target[key] for key in ("role", "css") if key in target} | {"name": part, "within": part}
        for field in ("name", "text"):
            if text := general.get(field):
                text = _COUNT.sub("", text) or text
                if (templated := self._text(text, self.picking, ignore_case=True)) != text:
                    # The row's other texts belong to this one value.
                    within = self._picking([general.get("within", "")])
                    exact = text == general[field] and not within
                    rest = {key: value for key, value in general.items() if key not in ("within", "nth", "exact")}
                    return rest | {field: templated} | (within or {"exact": True} if exact or within else {})
                general[field] = text
        within = self._picking([general.get("within", ""), *row])
        if (name := general.pop("name", None)) and (lasting := _lasting_name(name, asked, target, bool(within))):
            general["name"] = lasting
        if within:
            is_whole = fold(as_text(self.given[within["within"][2:-2]])) in map(fold, row) and "name" in general
            general.pop("nth", None)
            return general | within | ({"exact": True} if is_whole and general["name"] == target["name"] else {})
        return general

    def _picking(self, texts: list[str]) -> dict[str, Value]:
        """`within`, by the parameter that fits these texts best."""
        fits = [
            (fit(fold(as_text(value)), fold(text)), -place, name)
            for name, value in self.given.items()
            for place, text in enumerate(texts)
            # A small number is in most rows by chance.
            if type(value) is str or (place == 0 and type(value) is int)
        ]
        # A value that has just been typed may show in the row as well, and is not what picks it.
        rank, _, name = max(fits, key=lambda f: (f[0] >= Fit.WORDS, f[2] not in self.entered, f), default=(0, 0, ""))
        if rank < Fit.WORDS:
            return {}
        self.picking.add(name)
        return {"within": placeholder(name)}

    def _value(self, value: Value) -> Value:
        for name, given in self.given.items():
            is_text_of = str in (type(value), type(given)) and as_text(value) == as_text(given)
            if (
                same(value, given)
                or is_text_of
                or (type_name(value) == "number" == type_name(given) and value == given)
            ):
                self.entered.add(name)
                if is_text_of and type(given) is str and type_name(value) in ("number", "boolean"):
                    # The command line gives every value as text.
                    self.declared[name] = Parameter(name, type_name(value))  # type: ignore[arg-type]
                return placeholder(name)
        if isinstance(value, list):
            return [*map(self._value, value)]
        if isinstance(value, dict):
            return {field: item if field == "$key" else self._value(item) for field, item in value.items()}
        return self._text(value, self.entered) if type(value) is str else value

    def _text(self, text: str, used: set[str], *, ignore_case: bool = False) -> str:
        named = {as_text(value): name for name, value in self.given.items() if type(value) in (str, int)}
        if not named:
            return text
        names = [*named.values()]

        def replace(found: re.Match[str]) -> str:
            used.add(name := names[(found.lastindex or 1) - 1])
            return placeholder(name)

        pattern = "|".join(f"({re.escape(value)})" for value in named)
        return re.sub(rf"(?<!\w)(?:{pattern})(?!\w)", replace, text, flags=re.IGNORECASE if ignore_case else 0)

    def _files(self, files: list[dict[str, Value]]) -> str:
        """The journal keeps no file's contents, so files are always a parameter."""
        names = (name for name, value in self.given.items() if any(file["name"] in as_text(value) for file in files))
        name = next(names, None) or self._new_name("files")
        self.declared[name] = Parameter(name, "array", description="[{name, base64}]")
        self.secret.append(name)
        self.file_names += (file["name"] for file in files)
        return placeholder(name)

    def _without_secrets(self, value: Value, step: Step, field: str = "") -> Value:
        if isinstance(value, list):
            return [self._without_secrets(item, step, field) for item in value]
        if isinstance(value, dict):
            return {name: self._without_secrets(item, step, name) for name, item in value.items()}
        if type(value) is not str or REDACTED not in value:
            return value
        target = step.parameters.get("target") if step.action.startswith("screen.") else None
        label = str(target.get("name", "secret")) if target else "secret" if field == "text" else field
        if self._unused():
            name = self._unused()[0]
        elif self.secret and _REPEATED.search(label):
            name = self.secret[-1]
        else:
            name = self._new_name(label)
            self.declared[name] = Parameter(name, "string", description="A secret, which is not saved")
        self.secret.append(name)
        return value.replace(REDACTED, placeholder(name))

    def _unused(self) -> list[str]:
        return [name for name in self.declared if name not in {*self.picking, *self.entered, *self.secret}]

    def _new_name(self, label: str) -> str:
        stem = "_".join(re.findall(r"[a-z][a-z0-9]*", label.lower())[:3]) or "secret"
        return next(name for n in range(1, 1000) if (name := stem if n == 1 else f"{stem}_{n}") not in self.declared)


def _lasting_name(name: str, asked: str | None, target: dict[str, Value], is_picked: bool) -> str:
    """The part of a name that other data will leave as it is."""
    if "nth" in target:
        return name
    if asked:
        return name if fold(asked) == fold(name) else asked
    if target.get("role") in FIELDS and ": " in name:
        # A label around a field takes in the field's suggestions, or its value.
        return name.partition(": ")[0]
    # In a row that a parameter picks, a date or a number belongs to that one row.
    return re.sub(r"\S*\d.*", "", name).strip() if is_picked and "role" in target else name


def _refusal(message: str) -> NspError:
    return NspError(Code.INVALID_REQUEST, message)
