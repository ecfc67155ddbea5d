"""Turns `{"$key": LIST, "where": FIELDS}` into the key of the one item that has those fields."""

import json
from collections.abc import Awaitable, Callable

from nsp_server.expression.messages import Evaluation
from nsp_server.model import keys
from nsp_server.model.errors import Code, NspError
from nsp_server.model.values import Value

_PLACES = "Array.from({}).flatMap((item, i) => $params.every(([name, value]) => item?.[name] === value) ? [i] : [])"

# Evaluates an expression with these `$params`, and guards the call with what it read.
Evaluate = Callable[[str, Value], Awaitable[Evaluation]]


async def resolved(value: Value, evaluate: Evaluate) -> Value:
    if isinstance(value, list):
        return [await resolved(item, evaluate) for item in value]
    if not isinstance(value, dict):
        return value
    if value.keys() == {"$key", "where"}:
        return {"$key": await _item(value["$key"], value["where"], evaluate)}
    return {name: await resolved(item, evaluate) for name, item in value.items()}


async def _item(key: Value, where: Value, evaluate: Evaluate) -> str:
    if not (type(key) is str and keys.is_valid(key)):
        raise NspError(Code.INVALID_REQUEST, "`$key` must be the key of a list in the state, such as `orders`.")
    if not (isinstance(where, dict) and where and not any(isinstance(v, list | dict) for v in where.values())):
        raise NspError(Code.INVALID_REQUEST, '`where` must give plain values by field, such as {"id": 7}.')
    evaluation = await evaluate(_PLACES.format(key), [[name, value] for name, value in where.items()])
    places, fields = evaluation.value, json.dumps(where, ensure_ascii=False)[:200]
    if not isinstance(places, list):
        why = evaluation.threw or "it could not be read"
        raise NspError(Code.INVALID_REQUEST, f"Nothing was run: NSP cannot look for {fields} in `{key}`: {why}.")
    if len(places) != 1:
        count, remedy = (f"{len(places)} items have", "Add a field") if places else ("no item has", "Read the list")
        raise NspError(Code.INVALID_REQUEST, f"Nothing was run: in `{key}`, {count} {fields}. {remedy}, and try again.")
    return keys.child(key, int(places[0]))
