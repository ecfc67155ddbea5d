"""What a function's source says of how to call it. JavaScript declares no types, so each is a guess."""

import re
from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct
from tree_sitter import Node, QueryCursor

from nsp_server.model.actions import Parameter, TypeName
from nsp_server.model.javascript import parse, query, text_of
from nsp_server.probes.v8.callbacks import Uses

# What a wrapper is taken to pass on, as its own source does not say.
UNKNOWN_ARITY = 3
MAX_PARAMETERS = 12
# In a longer function, a parameter may be optional in ways that no pattern sees.
MAX_PLAIN_SOURCE = 600

_MADE_UP = re.compile(
    r"[_$]*(?!(?:id|[xyzwh]|to|cc|ok|at|on|ip|db|ui|os|ts|by|[xy][012])$)([A-Za-z][\w$]?|0x\w+)?[_$]*|arg\d+"
)
_USUALLY_OPTIONAL = re.compile(r"opt(ion)?s?|config|context|event|force|silent", re.IGNORECASE)
_CALLBACK = re.compile(r"_*(callback|cb|cbk)_*\d?|\w+(Callback|Cb)")
_GUESSES: dict[str, TypeName] = {
    **dict.fromkeys(("opt", "opts", "option", "options", "config", "attrs", "props", "fields"), "object"),
    **dict.fromkeys(("amount", "count", "index", "quantity", "x", "y"), "number"),
}
_TYPES: dict[str, TypeName] = {
    **dict.fromkeys(("object", "object_pattern"), "object"),
    **dict.fromkeys(("array", "array_pattern"), "array"),
    **dict.fromkeys(("true", "false", "!"), "boolean"),
    **dict.fromkeys(("number", "-"), "number"),
}
_HARMLESS_METHODS = re.compile(r"filter|map|find|some|every|reduce|includes|slice|join|get|has|to\w+Case")
# These take memory by the size of an argument, and V8 cannot stop them halfway.
_ALLOCATES = {"Array", "Buffer", "RegExp", "repeat", "padStart", "padEnd", "fill", "from", "alloc"}

_USES = """
(unary_expression operator: ["!" "typeof"] argument: (identifier) @tested)
(if_statement condition: (parenthesized_expression (identifier) @tested))
(ternary_expression condition: (identifier) @tested)
(binary_expression left: (identifier) @tested operator: ["||" "&&" "??"])
(binary_expression left: (identifier) @tested right: [(null) (undefined) (unary_expression operator: "void")])
(binary_expression left: [(null) (undefined) (unary_expression operator: "void")] right: (identifier) @tested)
(_ . (identifier) @tested . (optional_chain))
(call_expression function: (identifier) @called)
(call_expression function: (identifier) @given_null arguments: (arguments . (null)))
(augmented_assignment_expression left: (identifier) @tested operator: ["||=" "??="])
(call_expression function: (member_expression property: (property_identifier) @method))
(new_expression constructor: (identifier) @called)
((identifier) @arguments (#eq? @arguments "arguments"))
(return_statement (_)) @returns
[(assignment_expression) (augmented_assignment_expression) (update_expression) (throw_statement)] @writes
[(await_expression) (yield_expression) (unary_expression operator: "delete")] @writes
[(while_statement) (do_statement)] @loops
(for_statement condition: (_) @bound)
"""


class Called(Struct, frozen=True):
    """A parameter that the function calls, or a field of one."""

    position: int
    name: str
    is_field: bool
    is_optional: bool


class Function(Struct, frozen=True):
    parameters: tuple[Parameter, ...]
    # The position of a last parameter that takes a callback. It is not among `parameters`.
    callback: int | None = None
    callback_is_optional: bool = False
    # The callback comes after however many arguments there are, and `callback` is only its first possible position.
    callback_follows: bool = False
    # These must be functions, which no caller can write.
    called: tuple[Called, ...] = ()
    # It gives a value at once, and nothing in it could take memory or time without bound.
    may_be_read: bool = False
    # It is not sure to be a read, even where it changes nothing with made-up arguments.
    may_write: bool = True


@lru_cache(10_000)
def described(source: str) -> Function:
    """`source` is what `toString` gives, or the start of that."""
    declared, body, tree = _parse(source)
    found = QueryCursor(query(_USES)).captures(tree)
    uses = {name: {text_of(node) for node in nodes} for name, nodes in found.items() if name != "writes"}
    tested, called = uses.get("tested", set()), uses.get("called", set())
    nodes = [node for node in declared or () if node.type != "rest_pattern"][:MAX_PARAMETERS]
    is_open = declared is None or len(nodes) < len(declared) or "arguments" in uses
    names = [text_of(target) if (target := _target(node)).type == "identifier" else "" for node in nodes]

    body_uses = Uses(body or tree)
    rest = text_of(declared[-1]).lstrip(". ") if declared and declared[-1].type == "rest_pattern" else "arguments"
    popped = body_uses.last_of(rest) if is_open else ""
    last = popped or (names[-1] if names else "")
    is_optional = last in tested or (not popped and bool(nodes) and nodes[-1].type != "identifier")
    # `done` is as often a flag.
    is_told = last in uses.get("given_null", set()) | {"done"} and body_uses.is_called(last)
    has_callback = bool(_CALLBACK.fullmatch(last)) or is_told or (not is_optional and body_uses.tells_of_end(last))
    follows = has_callback and bool(popped)
    if has_callback and not follows:
        nodes, names = nodes[:-1], names[:-1]

    parameters: list[Parameter] = []
    is_minified = all(map(_MADE_UP.fullmatch, names))
    is_required = len(source) < MAX_PLAIN_SOURCE and not (is_open or is_minified)
    for node, name in zip(nodes, names, strict=True):
        is_bare = node.type == "identifier" and name not in tested
        is_required &= is_bare and not _USUALLY_OPTIONAL.fullmatch(name)
        shown = f"arg{len(parameters) + 1}" if _MADE_UP.fullmatch(name) else name
        parameters.append(_parameter(node, shown, is_required or (is_bare and body_uses.is_opened_later(name))))
    if is_open and (follows or not has_callback):
        count = min(MAX_PARAMETERS, max(UNKNOWN_ARITY, len(parameters) + 1))
        parameters += (_unnamed(i) for i in range(len(parameters), count))

    methods = uses.get("method", set())
    is_bounded = all(re.search(r"\.(length|size)\b", bound) for bound in uses.get("bound", ()))
    is_bounded &= "loops" not in uses and _ALLOCATES.isdisjoint(called | methods)
    gives_value = "returns" in uses or (body is not None and body.type != "statement_block")
    return Function(
        tuple(parameters),
        len(nodes) if has_callback else None,
        has_callback and is_optional,
        follows,
        tuple(_called(nodes, body_uses, tested)),
        may_be_read=gives_value and is_bounded and not (has_callback or source.startswith("async")),
        may_write=bool(called or "writes" in found or not all(map(_HARMLESS_METHODS.fullmatch, methods))),
    )


def _parse(source: str) -> tuple[list[Node] | None, Node | None, Node]:
    """Its parameters and its body, as far as they can be found, and its tree."""
    # A method's source is no expression by itself. Its start tells, as its end may have been cut off.
    is_method = not re.match(r"(async\s*)?(function\b|\(|[\w$]+\s*=>)", source)
    root = parse(f"({{{source}}})" if is_method else f"({source})")
    waiting = [root]
    while waiting:
        node = waiting.pop()
        body = node.child_by_field_name("body")
        if lone := node.child_by_field_name("parameter") if node.type == "arrow_function" else None:
            return [lone], body, root
        if node.type == "formal_parameters":
            body = node.parent.child_by_field_name("body") if node.parent else None
            return [each for each in node.named_children if each.type != "comment"], body, root
        waiting += reversed(node.named_children)
    return None, None, root


def _called(parameters: list[Node], uses: Uses, tested: set[str]) -> Iterator[Called]:
    for position, parameter in enumerate(parameters):
        is_field = _target(parameter).type == "object_pattern"
        for node in _target(parameter).named_children if is_field else [parameter]:
            held = node.child_by_field_name("value") or node
            variable = text_of(_target(held))
            if uses.must_be_function(variable):
                name = text_of(node.child_by_field_name("key") or _target(node))
                yield Called(position, name, is_field, variable in tested or _target(held) != held)


def _target(parameter: Node) -> Node:
    return parameter.child_by_field_name("left") or parameter


def _parameter(node: Node, name: str, is_required: bool) -> Parameter:
    target, initial = _target(node), node.child_by_field_name("right")
    example = initial.children[0] if initial and initial.type == "unary_expression" else initial
    kind = _TYPES.get(target.type) or _TYPES.get(example.type if example else "") or _GUESSES.get(name, "string")
    fields = target.named_children if target.type == "object_pattern" else ()
    listed = ", ".join(text_of(field.child_by_field_name("key") or _target(field)) for field in fields)
    return Parameter(name[:512], kind, is_required, listed and f"With {listed}.", type_is_guess=True)


def _unnamed(position: int) -> Parameter:
    return Parameter(f"arg{position + 1}", "string", required=False, type_is_guess=True)
