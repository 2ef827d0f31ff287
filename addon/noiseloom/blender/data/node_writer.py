"""Build node trees as nested calls, and fill color ramps."""

from collections import Counter
from collections.abc import Sequence
from typing import Self

import bpy

from .types import Material, Node, NodeSocket, NodeTree

_COLUMN_WIDTH, _ROW_HEIGHT = 200, 190


class NodeWriter:
    def __init__(self, tree: NodeTree) -> None:
        self.tree = tree

    @classmethod
    def for_material(cls, material: Material) -> Self:
        """Starting from an empty tree."""
        if material.node_tree is None:  # Before Blender 5 a new material has no nodes.
            material.use_nodes = True
        material.node_tree.nodes.clear()
        return cls(material.node_tree)

    def add(self, kind: str, *inputs: object, **options: object) -> Node:
        node = self.tree.nodes.new(kind)
        for key, value in options.items():
            setattr(node, key, value)
        self.fill(node, *inputs)
        return node

    def fill(self, node: Node, *inputs: object) -> None:
        """The node's sockets in order, each with a socket to link, a value, or None to leave it."""
        for socket, given in zip([socket for socket in node.inputs if socket.enabled], inputs, strict=False):
            self.feed(socket, given)

    def feed(self, socket: NodeSocket, given: object) -> None:
        if isinstance(given, bpy.types.NodeSocket):
            self.tree.links.new(given, socket)
        elif given is not None:
            socket.default_value = given

    def output(self, kind: str, *inputs: object, **options: object) -> NodeSocket:
        """Add a node and return its first output."""
        return next(socket for socket in self.add(kind, *inputs, **options).outputs if socket.enabled)

    def arrange(self) -> None:
        """Put each node one column left of its first user. Nodes must have been added after their inputs."""
        users: dict[str, list[str]] = {node.name: [] for node in self.tree.nodes}
        for link in self.tree.links:
            users[link.from_node.name].append(link.to_node.name)
        columns: dict[str, int] = {}
        rows: Counter[int] = Counter()
        places = []
        for node in reversed(self.tree.nodes):
            column = columns[node.name] = max((columns.get(user, 0) + 1 for user in users[node.name]), default=0)
            places.append((-column * _COLUMN_WIDTH, -rows[column] * _ROW_HEIGHT))
            rows[column] += 1
        # Assigning to each node would update the whole tree each time.
        self.tree.nodes.foreach_set("location", [x for place in reversed(places) for x in place])
        self.tree.nodes.foreach_set("select", [False] * len(places))


def fill_ramp(ramp: bpy.types.ColorRamp, stops: Sequence[Sequence[float]]) -> None:
    """Each stop is a position, then linear red, green and blue."""
    elements = ramp.elements
    while len(elements) > 1:
        elements.remove(elements[-1])
    elements[0].position = stops[0][0]
    for index, (position, *color) in enumerate(stops):
        (elements.new(position) if index else elements[0]).color = (*color, 1)
