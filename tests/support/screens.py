"""Screens written out by hand, and a stand-in for the probe that reports them as differences."""

import itertools

from nsp_server.model.screen import Details, Node, ScreenCapture, Trait
from nsp_server.redaction.redactor import Redactor
from nsp_server.screen.view import View

_IDS = itertools.count(1)


class Element:
    def __init__(self, role, *content, name="", traits=0, **details):
        self.id, self.role, self.content, self.name, self.traits = next(_IDS), role, list(content), name, int(traits)
        self.details = details

    def nodes(self):
        content = [item if isinstance(item, str) else item.id for item in self.content]
        yield Node(
            self.id, content, self.role, self.traits, self.name, Details(**self.details) if self.details else None
        )
        for item in self.content:
            if not isinstance(item, str):
                yield from item.nodes()


def div(*content, **more):
    return Element("", *content, **more)


def control(role, name, *content, traits=0, **details):
    return Element(role, *content, name=name, traits=Trait.CONTROL | Trait.INLINE | traits, **details)


def button(name):
    return control("button", name, name)


def row(*cells, role="cell"):
    return Element("row", *(Element(role, *(cell if isinstance(cell, list) else [cell])) for cell in cells))


def table(headers, *rows):
    return Element("table", *([row(*headers, role="columnheader")] if headers else []), *rows)


class Shown:
    def __init__(self, root, may_see=lambda _: True):
        numbers = itertools.count(1)
        self.root, self.values, self._sent = root, {}, {}
        self.view = View(Redactor(), may_see, lambda: f"e{next(numbers)}")
        self.capture()

    def capture(self):
        nodes = {node.id: node for node in self.root.nodes()}
        changed = [node for node in nodes.values() if self._sent.get(node.id) != node]
        values, removed = self.view.apply(ScreenCapture(not self._sent, self.root.id, changed))
        self._sent = nodes
        self.values = {key: value for key, value in self.values.items() if key not in removed} | values
        return values

    def ref(self, element):
        return self.view.controls.by_node[element.id].ref
