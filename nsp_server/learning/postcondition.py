"""Infers what must hold after a task, from what its one run changed. Clocks and ids are left out."""

import json
import re
from collections.abc import Iterator
from urllib.parse import unquote, urlsplit

from nsp_server.learning.demonstration import Demonstration
from nsp_server.learning.parameters import Parameters
from nsp_server.model import keys
from nsp_server.model.effects import READING_METHODS, Request
from nsp_server.model.requests import MAX_EXPRESSION_LENGTH
from nsp_server.model.secrets import REDACTED
from nsp_server.model.state import FieldChange
from nsp_server.model.values import Value, same, type_name
from nsp_server.signatures.templates import as_text

MAX_WRITES = 3
MAX_MODEL_CLAUSES = 4

_DIGIT = re.compile(r"\d")
_VERBS = "create|add|insert|upsert|update|patch|edit|rename|set|save|delete|remove"
_MUTATION = re.compile(rf"(?:{_VERBS})(?:[A-Z_]\w*)?|\w+(?:{_VERBS.title()})", re.ASCII)
# One secret on the screen must not keep a condition from telling about the rest.
_TEXT = "$shown(screen.text)"
_SPLIT = rf"{_TEXT}.split(/[\n\t]/)"
_IDS = re.compile(r"(?:^|_)(?:id|uuid|key|at|time|date)$|(?:Id|ID|Key|At|Time|Date)$|(?i:tick|clock|stamp|version)")


def infer(run: Demonstration, parameters: Parameters, *, changes_page: bool) -> str | None:
    """With `changes_page`, the steps end on another page than they began on, so little compares with `before`."""
    values = {name: value for name, value in parameters.given.items() if name not in parameters.secret}
    writes = [*_writes(run.requests, [*parameters.given.values(), *parameters.file_names])]
    on_screen = [*_screen(run, parameters, values, changes_page)]
    # Where the server has answered, the page's own copy of its data adds little, and its keys may differ by then.
    in_model = [] if writes or (changes_page and on_screen) else [*_model(run, parameters, values)]
    clauses = [*writes, *on_screen, *dict.fromkeys(in_model[:MAX_MODEL_CLAUSES])]
    if run.has_download:
        clauses.append("$effects.downloads.length > 0")
    if not clauses:
        clauses = [*_constants(run, values, changes_page)][:3]
    if changes_page and run.navigated_to and not writes:
        clauses.append(f"{_url_pattern(run.navigated_to, [*values.values()])}.test(context.url)")
    while len(condition := "\n&& ".join(clauses)) > MAX_EXPRESSION_LENGTH:
        clauses.pop()
    return condition or None


def _writes(requests: list[Request], values: list[Value]) -> Iterator[str]:
    taken = [r for r in requests if r.method not in READING_METHODS and r.status and r.status < 400]
    # Many apps send a POST merely to ask something.
    certain = [r for r in taken if r.method != "POST" or r.status != 200 or _mutations(r)]
    texts = [as_text(value) for value in values if type(value) is str]
    likely = [r for r in taken if not _asks(r)]
    naming = [r for r in likely if any(text in as_text(r.json) + unquote(r.url) for text in texts)]
    # Beside the task's own write, an app may save its layout or a draft, and need not do so the next time.
    certain = [r for r in certain if r in naming] or certain
    chosen = certain[-MAX_WRITES:] or naming[:1] or likely[-1:] or taken[-1:]
    yield from dict.fromkeys(_write(request, values) for request in chosen)


def _mutations(request: Request) -> dict[str, Value]:
    """The fields of a GraphQL answer that are named like a write. All its requests have one URL."""
    data = request.json.get("data") if isinstance(request.json, dict) else None
    return {name: value for name, value in data.items() if _MUTATION.fullmatch(name)} if isinstance(data, dict) else {}


def _asks(request: Request) -> bool:
    return bool(re.search(r"search|filter|query|list|count|paginate|log|poll", urlsplit(request.url).path.lower()))


def _write(request: Request, values: list[Value]) -> str:
    # A form that is refused comes back with 200, where one that is taken redirects.
    status = "r.status >= 300 && r.status < 400" if (request.status or 0) >= 300 else "r.status < 300"
    checks = [f"r.method === {_js(request.method)}", f"{_url_pattern(request.url, values)}.test(r.url)", status]
    if isinstance(body := request.json, dict):
        for name, value in body.items():
            is_flag = name in ("ok", "success") and value is True
            if is_flag or (name in ("status", "result") and str(value).lower() in ("ok", "success")):
                checks.append(f"r.json?.{name} === {_js(value)}")
        if not (body.get("error") or body.get("errors")):
            checks.append("!r.json?.error && !r.json?.errors?.length")
    for name, value in [*_mutations(request).items()][:1]:
        field, inner = f"r.json?.data?.{name}", value if isinstance(value, dict) else {}
        if kind := inner.get("__typename"):
            checks.append(f"{field}?.__typename === {_js(kind)}")
        else:
            checks.append(f"{field} === null" if value is None else f"{field} != null")
    return f"$effects.requests.some(r => {' && '.join(checks)})"


def _url_pattern(url: str, values: list[Value]) -> str:
    stems = [stem for value in values if (stem := _letters(as_text(value)))]
    parts = [
        "[^/]+"
        if _DIGIT.search(re.sub(r"^v\d$", "", part))
        or REDACTED in part
        or any(s in _letters(unquote(part)) for s in stems)
        else re.sub(r"[^\w-]", r"\\\g<0>", part)
        for part in urlsplit(url).path.split("/")
    ]
    path = r"\/".join(parts)
    return f"/{path}([?#]|$)/"


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))


def _screen(run: Demonstration, parameters: Parameters, values: dict[str, Value], changes_page: bool) -> Iterator[str]:
    # The reply to an action lists only the first lines of a new page.
    came = [*run.appeared, *(run.text.split("\n") if changes_page else ())]
    for name, value in values.items():
        if type(value) is not str or value != " ".join(value.split()):
            continue
        # A screen shows one space for many, and none at the ends.
        word, asked = re.compile(rf"(?<!\w){re.escape(value)}(?!\w)"), rf'$params.{name}.trim().replace(/\s+/g, " ")'
        new, old = ([line for line in lines if word.search(line)] for lines in (came, run.disappeared))
        is_cell = any(value in line.split("\t") for line in (*new, *old))
        count = f"{_SPLIT}.filter(t => t === {asked}).length" if is_cell else f"{_TEXT}.split({asked}).length"
        if name in parameters.entered and new:
            if any(value in line.split("\t") for line in new):
                is_more = not (changes_page or old or name in parameters.picking)
                yield f"{count} > {_earlier(count)}" if is_more else f"{_SPLIT}.includes({asked})"
            else:
                phrase = _phrase(new[0], word, asked, values)
                count = f"{_TEXT}.split({phrase}).length"
                yield f"screen.text.includes({phrase})" if changes_page or old else f"{count} > {_earlier(count)}"
        elif old and not new and not changes_page and name in parameters.picking:
            yield f"{count} < {_earlier(count)}"
        elif old and new and not changes_page:
            was = {cell for line in old for cell in line.split("\t")}
            cells = [cell for cell in new[0].split("\t") if cell not in was and _is_constant(cell, values)]
            if cells:
                yield f'{_TEXT}.split("\\n").some(t => t.includes({asked}) && t.includes({_js(cells[0])}))'
            elif any(value in line.split("\t") for line in old) and not any(value in n.split("\t") for n in new):
                yield f"{count} < {_earlier(count)}"


def _earlier(count: str) -> str:
    return count.replace("screen.text", "before.screen.text", 1)


def _phrase(line: str, word: re.Pattern[str], asked: str, values: dict[str, Value]) -> str:
    """The value with the words beside it, since a complaint may repeat the value too."""
    left, right = word.split(next(cell for cell in line.split("\t") if word.search(cell)), 1)
    sides = (re.search(r"(?:\w+\W*){0,2}$", left[-60:]), re.match(r"(?:\W*\w+){0,2}", right))
    before, after = (side[0] if side and _is_constant(side[0], values) else "" for side in sides)
    return " + ".join(filter(None, (before and _js(before), asked, after and _js(after))))


def _is_constant(text: str, values: dict[str, Value]) -> bool:
    has_value = any(as_text(value).lower() in text.lower() for value in values.values())
    return not (_DIGIT.search(text) or REDACTED in text or has_value or re.search(r"\b(ago|now|today)\b|…$", text))


def _model(run: Demonstration, parameters: Parameters, values: dict[str, Value]) -> Iterator[str]:
    for name, value in values.items():
        asked = f"$params.{name}"
        is_text = type(value) is str
        came = [c for c in run.changes.values() if not c.removed and _is_value(c.after, value)]
        went = [c for c in run.changes.values() if not c.added and _is_value(c.before, value)]
        # Items that only moved up or down their list cancel out.
        texts = [c for c in (*came, *went) if value in (c.before, c.after)]
        for shape in dict.fromkeys(_item_shape(change.path) for change in texts if is_text):
            gain = sum(_item_shape(c.path) == shape for c in came) - sum(_item_shape(c.path) == shape for c in went)
            if shape and gain:
                count = f"{shape[0]}.filter(item => item{shape[1]} === {asked}).length"
                yield f"{count} {'>' if gain > 0 else '<'} before.{count}"
        for change in came if name in parameters.entered else ():
            if not _item_shape(change.path) and not _DIGIT.search(change.path):
                yield f"{change.path} {'===' if same(change.after, value) else '=='} {asked}"
        if is_text:
            yield from _picked_item(run, name, values)
        elif type_name(value) == "number":
            yield from _sums(run, value, asked)


def _picked_item(run: Demonstration, name: str, values: dict[str, Value]) -> Iterator[str]:
    """What became of the item that a parameter names."""
    for key in (key for key, held in run.model.items() if held == values[name] and key not in run.changes):
        if not (shape := _item_shape(key)) or not shape[1]:
            continue
        item = key.removesuffix(shape[1].replace("?.[", "[").replace("?.", "."))
        for change in run.changes.values():
            field = (_item_shape(change.path) or ("", ""))[1]
            if keys.contains(item, change.path) and field and (expected := _expected(change, values)):
                yield f"{shape[0]}.some(item => item{shape[1]} === $params.{name} && item{field} {expected})"


def _sums(run: Demonstration, value: Value, asked: str) -> Iterator[str]:
    for change in run.changes.values():
        if type_name(change.before) == "number" == type_name(change.after) and not _is_volatile(change.path):
            for sign, result in (("+", change.before + value), ("-", change.before - value)):
                # From 0, a sum cannot be told from a setting. By 1, it cannot be told from a count.
                if change.after == result and change.before and abs(value) != 1 and "[" not in change.path:
                    yield f"{change.path} === before.{change.path} {sign} {asked}"


def _expected(change: FieldChange, values: dict[str, Value]) -> str | None:
    """An operator and a value. The command line gives a number as text."""
    if change.removed:
        return None
    if name := next((name for name, value in values.items() if _is_value(change.after, value)), None):
        return f"{'===' if same(change.after, values[name]) else '=='} $params.{name}"
    is_fixed = type(change.after) is bool or (type(change.after) is str and _is_constant(change.after, values))
    return f"=== {_js(change.after)}" if is_fixed and not _is_volatile(change.path) else None


def _constants(run: Demonstration, values: dict[str, Value], changes_page: bool) -> Iterator[str]:
    """For a task whose parameters show nowhere, or that has none."""
    came, went = (
        [line for line in lines if 3 <= len(line) <= 120 and "\t" not in line and _is_constant(line, values)]
        for lines in (run.appeared, run.disappeared)
    )
    found = [f"screen.text.includes({_js(line)})" for line in came[:1]]
    for change in () if changes_page else run.changes.values():
        path, shape = change.path, _item_shape(change.path)
        if shape and change.added != change.removed and _is_whole_item(run, change):
            found.append(f"{shape[0]}.length {'>' if change.added else '<'} before.{shape[0]}.length")
        elif shape or _is_volatile(path) or change.added or change.removed:
            continue
        else:
            found += _moved(change, _with_parameters(path, values), values)
    if not found and went:
        found.append(f"!{_SPLIT}.includes({_js(went[0])})")
    if not found and (run.appeared or run.disappeared):
        found.append(f"{_TEXT} !== {_earlier(_TEXT)}")
    yield from dict.fromkeys(found)


def _moved(change: FieldChange, path: str, values: dict[str, Value]) -> Iterator[str]:
    if expected := _expected(change, values):
        yield f"{path} !== before.{path}" if type(change.after) is bool else f"{path} {expected}"
    elif type_name(change.before) == "number" == type_name(change.after) and change.after < 1e9:
        yield f"{path} {'>' if change.after > change.before else '<'} before.{path}"


def _with_parameters(key: str, values: dict[str, Value]) -> str:
    """A parameter may pick a map's entry, as in `prices[$params.item]`."""
    names = {value: name for name, value in values.items() if type(value) is str}
    root, *steps = keys.split(key)
    return keys.join([root]) + "".join(
        f"[$params.{names[step]}]" if step in names else keys.child("", step) for step in steps
    )


def _is_whole_item(run: Demonstration, change: FieldChange) -> bool:
    item = next(key for key in keys.lineage(change.path) if isinstance(keys.split(key)[-1], int))
    kept = (key for key in run.model if keys.contains(item, key))
    return all(key in run.changes and run.changes[key].added for key in kept)


def _item_shape(key: str) -> tuple[str, str] | None:
    """For a key inside a list's item: the list, and the way from an item to the value."""
    segments = keys.split(key)
    places = [place for place, segment in enumerate(segments) if isinstance(segment, int)]
    if not places:
        return None
    first, *inner = places
    listed = keys.join(segments[:first])
    for outer, place in zip(places, inner, strict=False):
        listed += f".flatMap(item => item{_way(segments[outer + 1 : place])} ?? [])"
    return listed, _way(segments[places[-1] + 1 :])


def _way(segments: list[keys.Segment]) -> str:
    return "".join("?." + keys.child("", segment).removeprefix(".") for segment in segments)


def _is_value(held: Value, value: Value) -> bool:
    return same(held, value) or (type_name(held) in ("number", "string") and as_text(held) == as_text(value))


def _is_volatile(key: str) -> bool:
    return bool(_IDS.search(str(keys.split(key)[-1])) or _DIGIT.search(re.sub(r"\[\d+\]", "", key)))


def _js(value: Value) -> str:
    return json.dumps(value, ensure_ascii=False)
