"""Write our Geometry Nodes groups. Each is marked with its role and the version of its inputs."""

from collections.abc import Callable
from inspect import signature

from ..data.attribute_names import NORMAL
from ..data.modifiers import ROLE
from ..data.node_writer import NodeWriter
from ..data.types import NodeSocket, NodeTree, blend_data

VERSION, VERSION_KEY = 2, "noiseloom_version"
Sockets = dict[str, NodeSocket]
_INPUTS = "Group Input"
_KINDS = {"BOOLEAN": "Bool", "VALUE": "Float"} | {
    k: k.title() for k in ("GEOMETRY", "INT", "OBJECT", "ROTATION", "VECTOR")
}


def is_current(tree: NodeTree) -> bool:
    return bool(tree.get(VERSION_KEY, 1) >= VERSION)


def find(role: str) -> NodeTree | None:
    trees = blend_data().node_groups
    return next((tree for tree in trees if tree.get(ROLE) == role and is_current(tree) and not tree.library), None)


def start(role: str, name: str, description: str) -> "GroupWriter":
    tree = blend_data().node_groups.new(name, "GeometryNodeTree")
    tree[ROLE], tree[VERSION_KEY], tree.description = role, VERSION, description
    return GroupWriter(tree)


def subgroup(build: Callable[..., Sockets]) -> Callable[..., Sockets]:
    """Make a function's nodes a group of their own. Blender goes through a whole tree for each link that it gets."""
    name, *parameters = (
        words.replace("_", " ").strip().title() for words in (build.__name__, *signature(build).parameters)
    )

    def call(nodes: "GroupWriter", *sockets: NodeSocket) -> Sockets:
        if not (tree := find(name)):
            inner = start(name, f".Noiseloom {name}", (build.__doc__ or "").partition("\n")[0])
            given = (inner.input(key, _KINDS[socket.type]) for key, socket in zip(parameters[1:], sockets, strict=True))
            results = build(inner, *given)
            for key, socket in results.items():
                inner.tree.interface.new_socket(key, in_out="OUTPUT", socket_type=f"NodeSocket{_KINDS[socket.type]}")
            tree = inner.finish(*results.values())
        return {socket.name: socket for socket in nodes.add("GeometryNodeGroup", *sockets, node_tree=tree).outputs}

    return call


class GroupWriter(NodeWriter):
    def input(self, name: str, kind: str, description: str = "") -> NodeSocket:
        socket = self.tree.interface.new_socket(name, description=description, socket_type=f"NodeSocket{kind}")
        socket.hide_in_modifier = kind != "Geometry"  # The add-on sets them.
        return (self.tree.nodes.get(_INPUTS) or self.add("NodeGroupInput", name=_INPUTS)).outputs[name]

    def finish(self, *results: NodeSocket) -> NodeTree:
        self.add("NodeGroupOutput", *results)
        self.arrange()
        return self.tree

    def switch(self, kind: str, test: NodeSocket, no: object, yes: object) -> NodeSocket:
        return self.output("GeometryNodeSwitch", test, no, yes, input_type=kind)

    def named(self, name: str, kind: str = "FLOAT_VECTOR") -> NodeSocket:
        return self.output("GeometryNodeInputNamedAttribute", name, data_type=kind)

    def vector(self, operation: str, *inputs: object) -> NodeSocket:
        return self.output("ShaderNodeVectorMath", *inputs, operation=operation)

    def sample(
        self, mesh: NodeSocket, value: NodeSocket, index: object, kind: str = "FLOAT_VECTOR", domain: str = "POINT"
    ) -> NodeSocket:
        return self.output("GeometryNodeSampleIndex", mesh, value, index, data_type=kind, domain=domain)

    def store(
        self, mesh: NodeSocket, name: str, value: object, kind: str = "FLOAT_VECTOR", domain: str = "POINT"
    ) -> NodeSocket:
        return self.output("GeometryNodeStoreNamedAttribute", mesh, None, name, value, data_type=kind, domain=domain)

    def on_domain(self, domain: str, value: NodeSocket, kind: str = "FLOAT_VECTOR") -> NodeSocket:
        return self.output("GeometryNodeFieldOnDomain", value, data_type=kind, domain=domain)

    def capture(self, mesh: NodeSocket, fields: Sockets) -> tuple[NodeSocket, Sockets]:
        """Evaluate fields on the points in one go, so that what they share is computed once."""
        node = self.add("GeometryNodeCaptureAttribute", mesh)
        for name, field in fields.items():
            node.capture_items.new(field.type, name)
            self.feed(node.inputs[name], field)
        return node.outputs[0], {name: node.outputs[name] for name in fields}

    def by_domain(self, per_corner: NodeSocket, make: Callable[[str], NodeSocket]) -> NodeSocket:
        return self.switch("GEOMETRY", per_corner, make("POINT"), make("CORNER"))

    def set_normals(self, mesh: NodeSocket, per_corner: NodeSocket) -> NodeSocket:
        normal = self.named(NORMAL)
        return self.by_domain(
            per_corner, lambda d: self.output("GeometryNodeSetMeshNormal", mesh, normal, mode="FREE", domain=d)
        )
