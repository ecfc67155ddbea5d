"""Finds where an app's data is held, in a snapshot of its heap."""

import re
from typing import NamedTuple

import numpy as np

from nsp_server.probes.v8.heap.graph import Graph, Mask
from nsp_server.probes.v8.heap.reader import Indexes, Reader

# Of each kind. Some will turn out to belong to another tab of the same process.
MAX_LEADS = 200

_COLLECTIONS = ("Object", "Array", "Map", "Set")
_WEIGHED_DEPTH = 4
_MAX_SCOPE_DEPTH = 16
_SCRIPT_PREFIX = "system / Script"
_NOT_THE_APP = re.compile(r"^$|^(node|nsp|extensions|[\w-]+-extension):|[/\\]agent\.cjs$")
_PACKAGE = re.compile(r"[/\\]node_modules[/\\]")


class Leads(NamedTuple):
    """Heap ids, those with the most data behind them first."""

    # Closures, one for each scope that holds data.
    functions: list[int]
    # Data that no variable in a scope leads to, each with the best name that there is for it.
    objects: list[tuple[int, str]]


def search(snapshot: Reader, *, with_packages: bool) -> Leads:
    """`with_packages` counts code under node_modules as the app's. Raises `ValueError` for a malformed snapshot."""
    try:
        heap = _Heap(Graph(snapshot.finish()), with_packages)
        return Leads(heap.closures(), heap.loose_objects())
    except (LookupError, TypeError, AttributeError, RecursionError) as error:
        raise ValueError(f"the heap snapshot is malformed: {error!r}") from error


class _Heap:
    def __init__(self, graph: Graph, with_packages: bool) -> None:
        self.graph = graph
        self.variables = graph.edges_of("context")
        self.functions = self._app_functions(with_packages)
        self.scopes, self.closure_of = self._scopes()
        objects = graph.nodes_of("object")
        self.to_prototype = graph.properties("__proto__")
        self.instances = self._instances(objects)
        self.data = self.instances | graph.named(objects, lambda name: name in _COLLECTIONS)
        tables = graph.targets(self.data, graph.links("table"))
        fields = graph.edges_of("property", "element") & self.data[graph.source] & ~self.to_prototype
        self.fields = fields | (graph.links("table") & self.data[graph.source]) | tables[graph.source]
        self.weight = self._weigh()

    def closures(self) -> list[int]:
        graph = self.graph
        held = self.variables & self.scopes[graph.source]
        plain = graph.nodes_of("string", "concatenated string", "sliced string", "number", "bigint")
        weights = (self.weight + plain)[graph.target[held]]
        scopes = _heaviest(np.bincount(graph.source[held], weights, graph.size))
        return list(dict.fromkeys(graph.id[self.closure_of[scopes]].tolist()))

    def loose_objects(self) -> list[tuple[int, str]]:
        graph = self.graph
        names = self._in_frames() | self._in_weak_maps()
        loose = self.instances.copy()
        loose[list(names)] = True
        loose &= ~self._under(graph.targets(self.scopes, self.variables))
        kept: list[int] = []
        covered = np.zeros(graph.size, np.bool_)
        for node in _heaviest(self.weight * loose).tolist():
            if not covered[node]:
                kept.append(node)
                covered[self._parts_of(node)] = True
        return [(int(graph.id[node]), graph.name(node) if self.instances[node] else names[node]) for node in kept]

    def _app_functions(self, with_packages: bool) -> Mask:
        def is_apps(name: str) -> bool:
            url = name.removeprefix(_SCRIPT_PREFIX).removeprefix(" / ")
            return not _NOT_THE_APP.search(url) and (with_packages or not _PACKAGE.search(url))

        graph = self.graph
        to_script = graph.links("script", "script_or_debug_info")
        scripts = graph.named(graph.targets(graph.nodes_of("code"), to_script), is_apps)
        return graph.sources(graph.links("shared"), graph.sources(to_script, scripts)) & graph.nodes_of("closure")

    def _scopes(self) -> tuple[Mask, Indexes]:
        """The scopes that the app's functions close over, and for each a function that does."""
        graph = self.graph
        outer = graph.follow(graph.links("previous"))
        closure_of = np.zeros(graph.size, np.uint32)
        closures = np.flatnonzero(self.functions)
        scopes = graph.follow(graph.links("context"))[closures]
        for _ in range(_MAX_SCOPE_DEPTH):
            new = (scopes != 0) & (closure_of[scopes] == 0)
            closures, scopes = closures[new], scopes[new]
            closure_of[scopes] = closures
            scopes = outer[scopes]
        return closure_of != 0, closure_of

    def _instances(self, objects: Mask) -> Mask:
        """Objects of the app's own classes."""
        graph = self.graph
        prototypes = graph.targets(self.functions, graph.links("prototype") | graph.properties("prototype"))
        return objects & ~prototypes & graph.sources(self.to_prototype, prototypes)

    def _weigh(self) -> Indexes:
        """How many fields each object has, within a few steps."""
        graph = self.graph
        source, target = graph.source[self.fields], graph.target[self.fields]
        counted = ~graph.nodes_of("closure", "hidden", "object shape", "code")[target]
        weight: Indexes = np.zeros(graph.size)
        for _ in range(_WEIGHED_DEPTH):
            weight = np.bincount(source, weight[target] + counted, graph.size)
        # An object whose fields are all small integers has no edges at all.
        return weight + self.data

    def _under(self, nodes: Mask) -> Mask:
        for _ in range(_MAX_SCOPE_DEPTH):
            grown = nodes | self.graph.targets(nodes, self.fields)
            if np.array_equal(grown, nodes):
                break
            nodes = grown
        return nodes

    def _parts_of(self, node: int) -> Indexes:
        graph = self.graph
        parts = frontier = np.array([node])
        for _ in range(_WEIGHED_DEPTH):
            edges = graph.edges_from(frontier)
            frontier = np.unique(graph.target[edges[self.fields[edges]]])
            parts = np.concatenate([parts, frontier])
        return parts

    def _in_frames(self) -> dict[int, str]:
        """The locals of suspended generators and async functions, named after the function."""
        graph = self.graph
        function_of = graph.follow(graph.links("function"))
        to_registers = graph.links("parameters_and_registers") & self.functions[function_of][graph.source]
        edges = np.flatnonzero(to_registers)[:MAX_LEADS].tolist()
        return self._held_by({graph.target[e]: graph.name(function_of[graph.source[e]]) for e in edges})

    def _in_weak_maps(self) -> dict[int, str]:
        """Private state, named after the variable that holds the map."""
        graph = self.graph
        maps = graph.named(graph.nodes_of("object"), lambda name: name == "WeakMap")
        table_of = graph.follow(graph.links("table"))
        edges = np.flatnonzero(self.variables & self.scopes[graph.source] & maps[graph.target])[:MAX_LEADS].tolist()
        return self._held_by({table_of[graph.target[e]]: graph.edge_name(e) for e in edges})

    def _held_by(self, holders: dict[int, str]) -> dict[int, str]:
        graph = self.graph
        edges = graph.edges_from(np.array(list(holders), np.int64))
        edges = edges[self.data[graph.target[edges]] & (self.weight[graph.target[edges]] > 1)]
        edges = edges[_heaviest(self.weight[graph.target[edges]])].tolist()
        return {int(graph.target[edge]): holders[graph.source[edge]] or "state" for edge in edges}


def _heaviest(weights: Indexes) -> Indexes:
    found = np.flatnonzero(weights)
    return found[np.argsort(-weights[found], kind="stable")[:MAX_LEADS]]
