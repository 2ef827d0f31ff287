"""The Geometry Nodes groups that apply the stored offsets and normals. They need no add-on."""

from collections.abc import Callable
from typing import Any

import bpy

from ..node_writer import NodeWriter

OFFSET, NORMAL, HEIGHT, SLOPE = RESULTS = tuple(f"noiseloom_{name}" for name in ("offset", "normal", "height", "slope"))
REST = "noiseloom_rest"  # the positions for which the offsets and normals hold
ANCHOR = "noiseloom_anchor"  # from each split vertex to the one that it follows, as a difference of indices
ROLE = "noiseloom_role"  # marks a group as ours, whatever the user renames it to
DISPLACE, FOLLOW = "displace", "follow"


def frame_suffix(frame: int) -> str:
    return f".{frame}"


def group(role: str) -> Any:
    for tree in bpy.data.node_groups:
        if tree.get(ROLE) == role and not tree.library:
            return tree
    name, description, build = _GROUPS[role]
    made: Any = bpy.data.node_groups.new(name, "GeometryNodeTree")
    made[ROLE], made.description = role, description
    made.interface.new_socket("Mesh", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    nodes = _Nodes(made)
    nodes.add("NodeGroupOutput", build(nodes, nodes.input("Mesh", "Geometry")))
    nodes.arrange()
    return made


class _Nodes(NodeWriter):
    def input(self, name: str, kind: str, description: str = "") -> Any:
        socket = self.tree.interface.new_socket(name, description=description, socket_type=f"NodeSocket{kind}")
        socket.hide_in_modifier = kind != "Geometry"  # the add-on sets them
        return self.add("NodeGroupInput").outputs[name]

    def switch(self, kind: str, test: Any, no: Any, yes: Any) -> Any:
        return self.output("GeometryNodeSwitch", test, no, yes, input_type=kind)

    def named(self, name: Any, kind: str = "FLOAT_VECTOR") -> Any:
        return self.output("GeometryNodeInputNamedAttribute", name, data_type=kind)

    def sample(self, mesh: Any, value: Any, index: Any, kind: str = "FLOAT_VECTOR", domain: str = "POINT") -> Any:
        return self.output("GeometryNodeSampleIndex", mesh, value, index, data_type=kind, domain=domain)

    def store(self, mesh: Any, name: str, value: Any, kind: str = "FLOAT_VECTOR", domain: str = "POINT") -> Any:
        return self.output("GeometryNodeStoreNamedAttribute", mesh, None, name, value, data_type=kind, domain=domain)

    def by_domain(self, per_corner: Any, make: Callable[[str], Any]) -> Any:
        return self.switch("GEOMETRY", per_corner, make("POINT"), make("CORNER"))

    def set_normals(self, mesh: Any, normal: Any, per_corner: Any) -> Any:
        return self.by_domain(
            per_corner, lambda d: self.output("GeometryNodeSetMeshNormal", mesh, normal, mode="FREE", domain=d)
        )

    def turn_since_rest(self, mesh: Any) -> Any:
        """How the surface has turned at each vertex, judged by its normal and its first edge."""
        index = self.output("GeometryNodeInputIndex")
        anchor = self.output("FunctionNodeIntegerMath", index, self.named(ANCHOR, "INT"), operation="ADD")
        ends = self.add("GeometryNodeInputMeshEdgeVertices").outputs
        edge = self.output("ShaderNodeVectorMath", ends["Position 2"], ends["Position 1"], operation="SUBTRACT")
        first_edge = self.add("GeometryNodeFieldAtIndex", data_type="FLOAT_VECTOR", domain="EDGE")
        self.tree.links.new(edge, first_edge.inputs["Value"])
        self.tree.links.new(self.output("GeometryNodeEdgesOfVertex"), first_edge.inputs["Index"])
        normal = self.add("GeometryNodeInputNormal").outputs["True Normal"]
        frame = self.output("FunctionNodeAxesToRotation", normal, first_edge.outputs[0])
        at_rest = self.output("GeometryNodeSetPosition", mesh, None, self.named(REST))
        then, now = (self.sample(shape, frame, anchor, "QUATERNION") for shape in (at_rest, mesh))
        turn = self.output("FunctionNodeRotateRotation", self.output("FunctionNodeInvertRotation", then), now)
        return self.output("GeometryNodeFieldOnDomain", turn, data_type="QUATERNION", domain="POINT")

    def turned(self, mesh: Any, turn: Any, per_corner: Any, name: str = NORMAL) -> Any:
        vector = self.output("FunctionNodeRotateVector", self.named(name), turn)
        return self.by_domain(per_corner, lambda domain: self.store(mesh, name, vector, domain=domain))


def _fetch(nodes: _Nodes, mesh: Any, per_corner: Any) -> Any:
    """Copy the attributes from the carrier that is the same size as the mesh, if there are carriers."""
    node = nodes.output

    def size(geometry: Any) -> Any:
        counts = nodes.add("GeometryNodeAttributeDomainSize", geometry).outputs
        return node("FunctionNodeIntegerMath", counts["Point Count"], counts["Face Corner Count"])

    def fits(source: Any) -> Any:
        return node("FunctionNodeCompare", size(source["Geometry"]), size(mesh), data_type="INT", operation="EQUAL")

    objects = [nodes.input(f"{use} Carrier", "Object", "Holds the attributes") for use in ("Viewport", "Render")]
    viewport, render = (nodes.add("GeometryNodeObjectInfo", obj).outputs for obj in objects)
    viewport_fits, render_fits = fits(viewport), fits(render)
    keeps_viewport = node("FunctionNodeBooleanMath", viewport_fits, node("GeometryNodeIsViewport"))
    takes_render = node("FunctionNodeBooleanMath", render_fits, keeps_viewport, operation="NIMPLY")
    carrier = nodes.switch("GEOMETRY", takes_render, viewport["Geometry"], render["Geometry"])
    is_same = node("FunctionNodeBooleanMath", viewport_fits, render_fits, operation="OR")

    # A baked carrier stands at x = frame. A Scene Time node would run the modifier on every frame, baked or not.
    is_baked, ends = nodes.input("Baked", "Bool"), [nodes.input(f"{end} Frame", "Int") for end in ("First", "Last")]
    frame = node(
        "FunctionNodeFloatToInt", node("ShaderNodeClamp", node("ShaderNodeSeparateXYZ", viewport["Location"]), *ends)
    )
    number, own_index = node("FunctionNodeValueToString", frame, data_type="INT"), node("GeometryNodeInputIndex")

    def copy(onto: Any, name: str, kind: str = "FLOAT_VECTOR", domain: str = "POINT") -> Any:
        baked_name = node("FunctionNodeReplaceString", name + frame_suffix(0), "0", number)
        values = nodes.named(nodes.switch("STRING", is_baked, name, baked_name), kind)
        # A mesh that no carrier matches, as under Simplify, takes the nearest values.
        index = nodes.switch("INT", is_same, node("GeometryNodeSampleNearest", carrier, domain=domain), own_index)
        return nodes.store(onto, name, nodes.sample(carrier, values, index, kind, domain), kind, domain)

    filled = copy(copy(copy(mesh, OFFSET), HEIGHT, "FLOAT"), SLOPE, "FLOAT")
    filled = nodes.by_domain(per_corner, lambda domain: copy(filled, NORMAL, domain=domain))
    position = node("GeometryNodeInputPosition")
    rest = nodes.switch("VECTOR", is_same, position, nodes.sample(carrier, position, own_index))
    anchor = nodes.switch("INT", is_same, 0, nodes.sample(carrier, nodes.named(ANCHOR, "INT"), own_index, "INT"))
    filled = nodes.store(nodes.store(filled, REST, rest), ANCHOR, anchor, "INT")
    return nodes.switch("GEOMETRY", size(viewport["Geometry"]), mesh, filled)


def _displace(nodes: _Nodes, mesh: Any) -> Any:
    per_corner = nodes.input("Corner Normals", "Bool", "The mesh has creases")
    nodes.input("Coordinates", "Object", "Named here so that Blender animates it even while it is hidden")
    mesh = _fetch(nodes, mesh, per_corner)
    turn = nodes.turn_since_rest(mesh)
    posed = nodes.turned(nodes.turned(mesh, turn, per_corner), turn, False, OFFSET)
    mesh = nodes.switch(
        "GEOMETRY", nodes.input("Posed", "Bool", "Shape keys or modifiers deform the mesh first"), mesh, posed
    )
    mesh = nodes.output("GeometryNodeSetPosition", mesh, None, None, nodes.named(OFFSET))
    marked = nodes.store(mesh, REST, nodes.output("GeometryNodeInputPosition"))
    mesh = nodes.switch("GEOMETRY", nodes.input("Followed", "Bool", "Later modifiers deform the mesh"), mesh, marked)
    # Cycles ignores custom normals on flat faces.
    shaded = nodes.set_normals(nodes.output("GeometryNodeSetShadeSmooth", mesh), nodes.named(NORMAL), per_corner)
    return nodes.switch("GEOMETRY", nodes.input("Normals", "Bool", "Set the exact normals"), mesh, shaded)


def _follow(nodes: _Nodes, mesh: Any) -> Any:
    per_corner = nodes.input("Corner Normals", "Bool", "The mesh has creases")
    return nodes.set_normals(
        nodes.turned(mesh, nodes.turn_since_rest(mesh), per_corner), nodes.named(NORMAL), per_corner
    )


_GROUPS = {
    DISPLACE: ("Noiseloom Displace", "Applies the offsets and normals that Noiseloom stored", _displace),
    FOLLOW: ("Noiseloom Normals", "Turns Noiseloom's normals with the deformations before it", _follow),
}
