"""Random expressions over random states give what Node gives on the plain objects."""

import json
import random
import subprocess

from nsp_server.expression.messages import Question
from tests.support.states import ledger_of
from tests.support.tools import need_program

NAMES = ["id", "name", "items", "font.size", "7", "length"]
SCALARS = [None, True, False, 0, 1, -3, 2.5, "", "1", "abc", "Abc é", " 2 "]
BINARY = ["==", "===", "!=", "!==", "<", "<=", ">", ">=", "+", "-", "*", "/", "%", "&&", "||", "??", "&"]
FORMS = [
    "!{}",
    "typeof {}",
    "-{}",
    "{}.length",
    "{}?.length",
    "{}?.[0]",
    "{}.includes({})",
    "{}.indexOf({})",
    "{}.at(-1)",
    "{}.slice(1)",
    "{}.concat({})",
    "{}.join('-')",
    "{}.flat()",
    "{}.some(x => x == {})",
    "{}.every(x => x?.id > {})",
    "{}.filter(Boolean).length",
    "{}.map(x => typeof x)",
    "{}.find(x => x?.name)",
    "{}.toUpperCase()",
    "[...{}].reverse()",
    # QuickJS spreads nothing from a bare string, as docs/expressions.md says.
    "({{...Object({})}})",
    "/^a|\\d/i.test({})",
    "Array.isArray({})",
    "Object.keys({})",
    "Object.entries({})",
    "Object.hasOwn({}, 'id')",
    "'name' in {}",
    "JSON.stringify({})",
    "String({})",
    "Number({})",
    "Math.max({}, {})",
    "`<${{{}}}>`",
    "{} ? {} : {}",
]
# Both sides describe a result in the same words, so that undefined, NaN and -0 are told apart.
DESCRIBE = "(v => typeof v + ':' + Object.is(v, -0) + ':' + (typeof v === 'object' ? JSON.stringify(v) : String(v)))"
NODE = """
const answers = JSON.parse(require("fs").readFileSync(0, "utf8")).map(([state, expression]) => {
  try { return new Function("app", `"use strict"; return ${expression}`)(state); } catch (error) { return error.name; }
});
console.log(JSON.stringify(answers));
"""


def tree(rng, depth):
    kind = rng.choice(["scalar", "list", "map"]) if depth else "scalar"
    if kind == "list":
        return [tree(rng, depth - 1) for _ in range(rng.randrange(4))]
    if kind == "map":
        return {name: tree(rng, depth - 1) for name in rng.sample(NAMES, rng.randrange(4))}
    return rng.choice(SCALARS)


def path(rng, value):
    text = "app"
    while isinstance(value, list | dict) and value and rng.random() < 0.8:
        step = rng.choice(range(len(value)) if isinstance(value, list) else list(value))
        text, value = f"{text}[{json.dumps(step)}]", value[step]
    return text + rng.choice(["", "", "", "", ".absent", "?.id"])


def expression(rng, state, depth):
    if not depth:
        return path(rng, state) if rng.random() < 0.8 else f"({json.dumps(rng.choice(SCALARS))})"
    form = rng.choice(FORMS) if rng.random() < 0.6 else f"{{}} {rng.choice(BINARY)} {{}}"
    return f"({form.format(*(expression(rng, state, rng.randrange(depth)) for _ in range(3)))})"


async def test_expressions_agree_with_node(evaluator):
    rng = random.Random(7)
    states = [{name: tree(rng, 3) for name in NAMES[:4]} for _ in range(100)]
    cases = [(state, f"{DESCRIBE}({expression(rng, state, 3)})") for state in states for _ in range(20)]
    node = subprocess.run([need_program("node"), "-e", NODE], input=json.dumps(cases), capture_output=True, text=True)
    expected = json.loads(node.stdout)
    assert sum(":" in answer for answer in expected) > len(cases) / 2

    ledgers = {id(state): ledger_of(app=state) for state in states}
    for (state, source), answer in zip(cases, expected, strict=True):
        ours = await evaluator.evaluate([ledgers[id(state)]], lambda source=source: Question(source))
        assert (ours.threw.partition(":")[0] if ours.threw else ours.value) == answer, (source, state)
