"""Signs that an app has refused an action though no status says so. They can only withhold a success."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import count, takewhile

from nsp_server.engine.acting import effects
from nsp_server.engine.subject import Subject
from nsp_server.model.effects import ActivityReport
from nsp_server.model.values import Value
from nsp_server.screen.differences import MAX_LINE, new_lines

# More new lines than this are a new view, with hints and data that may have any words in them.
FEW_LINES = 4
MAX_LINES = 2000
# More errors than this are a log.
MAX_ERRORS = 10

# These count in any new line...
_PLAIN = re.compile(
    r"""\b(?:(?:an|unexpected|unknown|server|network)\ errors?|error(?::|\ (?:\w+ing|while|occurred))
        | failed\ to | (?:could\ not|couldn.t|unable\ to)\ \w+ | went\ wrong | try\ again | sorry
        | please\ (?:correct|fix) | already\ (?:exists?|(?:been\ )?taken|in\ use|registered)
        | (?:is|are)\ (?:invalid|incorrect|not\ valid) | ^(?:invalid|incorrect|wrong)\ \w+
        | exists\ already | ^0\ \w+\ (?:\w+\ ){0,2}(?:affected|changed|deleted|updated)
        | (?:permission|access)\ (?:is\ )?denied | (?:not|n.t)\ (?:been\ )?saved
        | fehlgeschlagen | a\ échoué | ha\ fallado | не\ удалось)""",
    re.VERBOSE | re.IGNORECASE,
)
# ...and these in an alert, or where little else has changed.
_POSSIBLE = re.compile(
    r"""(?<!\bno\ )(?<!\b0\ )\b(?:errors?|fail(?:ed|ure)|invalid|denied|refused|rejected|forbidden|unauthori[sz]ed
        | conflicts? | (?:is|are)\ required | must | (?:cannot|can.t)(?!\ be\ (?:undone|rever|recover|restor))
        | not\ (?:allowed|permitted|match) | too\ (?:long|short|large|many) | reconnect\w* | disconnected
        | fehler | ungültig\w* | erreur | invalide | errore? | erro | inválid[oa] | ошибка)\b
        | 错误 | 失败 | 失敗 | エラー""",
    re.VERBOSE | re.IGNORECASE,
)
_DONE = re.compile(
    r"\b(?:success\w*|saved|created|added|inserted|updated|deleted|removed|sent|thank\w*)\b", re.IGNORECASE
)
_ERROR_FIELD = re.compile(r"(?:user|field|validation)?_?errors|error_?(?:code|message)", re.IGNORECASE)
_CONTROLS = "screen.controls."


def find(subject: Subject, report: ActivityReport, arguments: list[dict[str, Value]]) -> str | None:
    """What the app has said, as the end of a sentence. The last arguments are those of the input that is judged."""

    def quoted(text: str) -> str:
        return repr(subject.tracker.redactor.message(text)[:MAX_LINE])

    writes = [seen.request for seen in effects.own_writes(report)]
    given = [*_texts(arguments)]
    if said := next((said for write in writes for said in _in_answer(write.json, given)), None):
        return f"the answer to its write says {quoted(said)}"
    if report.dialog and _complains(report.dialog, given, is_prominent=True):
        return f"a dialog says {quoted(report.dialog)}"
    before = subject.before(subject.tracker.screen)
    is_taken = any(write.status == 201 or (write.method, write.status) == ("DELETE", 204) for write in writes)
    if is_taken or not before or (report.navigated_to and not writes):
        return None
    old, now = before.old, subject.ledger(subject.tracker.screen).values
    given += _texts([value for key, value in old.items() if key.endswith(".value")])
    was = old.get("screen.text")
    lines = new_lines(was, now.get("screen.text", ""))[:MAX_LINES] if type(was) is str else []
    page = (report.navigated_to or "").partition("#")[0]
    is_drawn_again = bool(writes) and (writes[-1].url, writes[-1].status) == (page, 200)
    is_prominent = is_drawn_again or len(lines) <= FEW_LINES
    line = _styled(lines, now, has_written=bool(writes), is_unchanged=was is None)
    if line := line or _in_lines(lines, old, now, given, is_prominent=is_prominent):
        return f"the screen now says {quoted(line)}"
    if key := next((key for key in old if key.endswith(".invalid") and key in now), None):
        return f"the field {quoted(now[key.removesuffix('invalid') + 'name'])} is marked as invalid"
    if is_drawn_again and _has_same_form(old, now, arguments[-1].get("target")) and not any(map(_DONE.search, lines)):
        return "the server answered with the same form, as it does when it refuses one"
    return None


def _styled(lines: list[str], now: Mapping[str, Value], *, has_written: bool, is_unchanged: bool) -> str | None:
    """An error in any language. An old one counts if a write has changed nothing, as when it is refused again."""
    alerts = takewhile(lambda key: f"{key}.text" in now, (f"screen.alerts[{index}]" for index in count()))
    errors: list[str] = [now[f"{key}.text"] for key in alerts if f"{key}.error" in now]
    if not (has_written and is_unchanged):
        text = "\n".join(lines)
        errors = [error for error in errors if error.partition("\n")[0] in text]
    stands_out = has_written or len(lines) <= FEW_LINES + len(errors)
    return errors[0] if stands_out and 0 < len(errors) <= MAX_ERRORS else None


def _in_lines(
    lines: list[str], old: Mapping[str, Value], now: Mapping[str, Value], given: list[str], *, is_prominent: bool
) -> str | None:
    def new(prefix: str, suffix: str = "") -> set[str]:
        values = (now.get(key) for key in old if key.startswith(prefix) and key.endswith(suffix))
        return {line for value in values if type(value) is str for line in value.split("\n")}

    alerts = new("screen.alerts")
    # A job that has failed is news in a table or a link, and no complaint.
    data = [text for text in new("screen.tables") | new(_CONTROLS, ".name") if _complains(text, [], is_prominent=True)]
    for line in sorted(lines, key=lambda line: line not in alerts):
        if line in alerts:
            if _complains(line, given, is_prominent=True):
                return line
        elif len(line) <= MAX_LINE and " " in line and _complains(line, given + data[:100], is_prominent=is_prominent):
            return line
    return None


def _complains(text: str, not_its_own: list[str], *, is_prominent: bool) -> bool:
    def has_words(text: str) -> bool:
        return bool(_PLAIN.search(text) or (is_prominent and not text.endswith("?") and _POSSIBLE.search(text)))

    if not has_words(text):
        return False
    for other in not_its_own:
        text = text.replace(other, "…") if len(other) > 3 else text
    return has_words(text)


def _in_answer(json: Value, given: list[str], depth: int = 3) -> Iterator[str]:
    for name, value in json.items() if isinstance(json, dict) and depth else ():
        if _ERROR_FIELD.fullmatch(name) and value and isinstance(value, str | list | dict) and value != "0":
            yield max(_texts(value), key=len, default=name)
        elif name in ("message", "msg", "result", "detail") and type(value) is str and depth == 3:
            yield from [value] * _complains(value, given, is_prominent=False)
        else:
            yield from _in_answer(value, given, depth - 1)


def _has_same_form(old: Mapping[str, Value], now: Mapping[str, Value], target: Value) -> bool:
    """Or another with the button that was pressed, as where a wiki asks which of two versions to keep."""

    def form(values: Mapping[str, Value]) -> Counter[tuple[str, Value]]:
        roles = ((key.removesuffix("role"), values.get(key)) for key in old if key.endswith(".role"))
        return Counter((role, values.get(f"{key}name")) for key, role in roles if role in ("textbox", "button"))

    if isinstance(target, dict) and ("button", target.get("name")) in form(now):
        return True
    return any(role == "textbox" for role, _ in form(old)) and form(old) <= form(now)


def _texts(value: Value) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _texts(item)
