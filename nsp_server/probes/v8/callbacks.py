"""Which parameters a function calls, and whether such a call tells of its end."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from nsp_server.model.javascript import find, text_of

_SCHEDULERS = re.compile(r"(\w+\.)?(setTimeout|setImmediate|queueMicrotask|nextTick)")
_ITERATES = re.compile(r".*\.(forEach|map|flatMap|filter|find\w*|some|every|reduce|sort|toSorted)", re.DOTALL)
_NO_RESULT = re.compile(r"null|undefined|void 0|err|error|new \w*Error\b.*", re.DOTALL)
_FOR_FAILURE = re.compile(r"err|fail|reject", re.IGNORECASE)
_NAMES = "[(identifier) (shorthand_property_identifier_pattern)] @found"
_DECLARATIONS = ("lexical_declaration", "variable_declaration")
_PASSES_ON = ("ternary_expression", "binary_expression", "parenthesized_expression", "sequence_expression")


class Uses:
    """How a function's body uses the names that its head declares."""

    def __init__(self, body: Node) -> None:
        self._body = body
        self._by_name: dict[str, list[Node]] = {}
        for node in find("(identifier) @found", body):
            self._by_name.setdefault(text_of(node), []).append(node)

    def is_called(self, name: str) -> bool:
        return any(map(_call_of, self._of(name)))

    def must_be_function(self, name: str) -> bool:
        """Not if the body asks what it is, or puts something else in its place."""
        return self.is_called(name) and not any(map(_is_sorted_out, self._of(name)))

    def tells_of_end(self, name: str) -> bool:
        """Whether it is called as Node's callbacks are, and not for a value or for each item."""
        calls = [call for node in self._of(name) if (call := _call_of(node))]
        if _FOR_FAILURE.search(name) or not self.must_be_function(name) or not all(map(self._is_notice, calls)):
            return False
        return any(map(_has_no_result, calls))

    def is_opened_later(self, name: str) -> bool:
        """Whether an inner function reads a member of it. If that throws, no caller may be there to catch it."""
        return any(
            _is_field(node, "member_expression", "object") and any(map(_is_deferred, self._around(node)))
            for node in self._of(name)
        )

    def last_of(self, rest: str) -> str:
        """The variable that takes the last item of a list of arguments, if any."""
        spellings = (f"{rest}.pop()", f"{rest}.at(-1)", f"{rest}[{rest}.length-1]")
        for node in self._of(rest):
            for outer in self._around(node):
                if outer.type == "variable_declarator" and _part(outer, "value").replace(" ", "") in spellings:
                    return _part(outer, "name")
        return ""

    def _of(self, name: str) -> Iterator[Node]:
        """Leaves out an inner variable of the same name, of which minified code is full."""
        for node in self._by_name.get(name, ()):
            if not any(name in _declared_by(scope) for scope in self._around(node)):
                yield node

    def _around(self, node: Node) -> Iterator[Node]:
        while node != self._body and node.parent:
            node = node.parent
            if node != self._body or node.type != "statement_block":
                yield node

    def _is_notice(self, call: Node) -> bool:
        """Whether nothing is made of what the call gives."""
        functions = [outer for outer in self._around(call) if _is_function(outer)]
        while call.parent and call.parent.type in _PASSES_ON:
            call = call.parent
        if call.parent is None or not all(map(_is_deferred, functions)):
            return False
        return call.parent.type == "expression_statement" or (
            bool(functions) and call.parent.type in ("return_statement", "arrow_function")
        )


def _part(node: Node, field: str) -> str:
    return text_of(child) if (child := node.child_by_field_name(field)) else ""


def _is_field(node: Node, parent_type: str, field: str) -> bool:
    return (
        node.parent is not None and node.parent.type == parent_type and node.parent.child_by_field_name(field) == node
    )


def _is_function(node: Node) -> bool:
    return bool(node.child_by_field_name("parameters")) or node.type == "arrow_function"


def _receiver(argument: Node) -> Node | None:
    """The call that it is given to."""
    return argument.parent.parent if argument.parent and argument.parent.type == "arguments" else None


def _is_deferred(node: Node) -> bool:
    return _is_function(node) and not ((call := _receiver(node)) and _ITERATES.fullmatch(_part(call, "function")))


def _declared_by(scope: Node) -> set[str]:
    heads = [scope.child_by_field_name("parameters") or scope.child_by_field_name("parameter")]
    if scope.type == "statement_block":
        declarations = (child for child in scope.named_children if child.type in _DECLARATIONS)
        heads = [each.child_by_field_name("name") for child in declarations for each in child.named_children]
    return {text_of(name) for head in heads if head for name in find(_NAMES, head)}


def _call_of(name: Node) -> Node | None:
    """The call that runs it: `f()`, `f.call()` or `setImmediate(f)`."""
    if name.parent and _is_field(name, "member_expression", "object"):
        if _part(name.parent, "property") not in ("call", "apply"):
            return None
        name = name.parent
    if _is_field(name, "call_expression", "function") or _is_field(name, "new_expression", "constructor"):
        return name.parent
    call = _receiver(name)
    return call if call and not name.prev_named_sibling and _SCHEDULERS.fullmatch(_part(call, "function")) else None


def _is_sorted_out(name: Node) -> bool:
    asker = _receiver(name) or name.parent
    if asker is None or _is_field(name, "assignment_expression", "left"):
        return True
    if asker.type != "call_expression":
        return _part(asker, "operator") in ("typeof", "instanceof")
    # As in `isFunction(value) ? value() : value`.
    is_test = asker.parent is not None and asker.parent.type in _PASSES_ON and asker.prev_named_sibling is None
    return is_test and _call_of(name) is None


def _has_no_result(call: Node) -> bool:
    """Whether its first argument, if it has one, is the place for an error."""
    callee, listed = _part(call, "function"), call.child_by_field_name("arguments")
    skipped = 2 if callee.endswith("setTimeout") else "." in callee or bool(_SCHEDULERS.fullmatch(callee))
    given = listed.named_children[skipped:] if listed else []
    return not given or bool(_NO_RESULT.fullmatch(text_of(given[0])))
