"""The Geometry Nodes groups that apply the stored offsets and normals. They need no add-on."""

from collections.abc import Callable

from ...geometry.creases import CREASE_ANGLE
from ..data.attribute_names import DISPLACED, NORMAL, OFFSET, REST
from ..data.modifiers import DISPLACE, FOLLOW, ROLE
from ..data.types import NodeSocket, NodeTree, blend_data
from . import deforming, fetching
from .group_writer import GroupWriter, Sockets, find, start, subgroup

WITHOUT_MESH = "without mesh"


def group(role: str) -> NodeTree:
    if tree := find(role):
        return tree
    name, description, build = _GROUPS[role]
    nodes = start(role, name, description)
    nodes.tree.interface.new_socket("Mesh", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    # Instances, curves and points that earlier modifiers made pass by untouched.
    mesh, *others = nodes.add("GeometryNodeSeparateComponents", nodes.input("Mesh", "Geometry")).outputs
    parts = [*others, *([build(nodes, mesh)] if build else [])]
    join = nodes.add("GeometryNodeJoinGeometry")
    for part in parts:
        nodes.feed(join.inputs[0], part)
    return nodes.finish(join.outputs[0])


def delete_unused() -> None:
    while unused := [tree for tree in blend_data().node_groups if tree.get(ROLE) and not tree.users]:
        blend_data().batch_remove(unused)


@subgroup
def _mark_creases(nodes: GroupWriter, mesh: NodeSocket) -> Sockets:
    """Mark the edges at which flat faces meet steeply, so that Blender's own normals keep them under smooth shading."""
    node = nodes.output
    is_flat = node("FunctionNodeBooleanMath", node("GeometryNodeInputShadeSmooth"), operation="NOT")
    is_steep = node("FunctionNodeCompare", node("GeometryNodeInputMeshEdgeAngle"), CREASE_ANGLE)
    is_crease = node("FunctionNodeBooleanMath", nodes.on_domain("FACE", is_flat, "BOOLEAN"), is_steep)
    return {"Mesh": node("GeometryNodeSetShadeSmooth", mesh, is_crease, False, domain="EDGE")}


def _displace(nodes: GroupWriter, mesh: NodeSocket) -> NodeSocket:
    node, per_corner = nodes.output, nodes.input("Corner Normals", "Bool", "The mesh has creases")
    nodes.input("Coordinates", "Object", "Named here so that Blender animates it even while it is hidden")
    nodes.input("Owner", "String", "The object whose settings a copy of this modifier brings along")
    mesh, is_unmatched = fetching.fetch(nodes, mesh, per_corner)
    has_normals = nodes.add("GeometryNodeInputNamedAttribute", NORMAL).outputs["Exists"]
    is_exact = node(
        "FunctionNodeBooleanMath",
        nodes.input("Normals", "Bool", "Set the exact normals"),
        node(
            "FunctionNodeBooleanMath", nodes.sample(mesh, has_normals, 0, "BOOLEAN"), is_unmatched, operation="NIMPLY"
        ),
    )
    needs_creases = node("FunctionNodeBooleanMath", per_corner, is_exact, operation="NIMPLY")
    # Cycles ignores custom normals on flat faces.
    smooth = node(
        "GeometryNodeSetShadeSmooth", nodes.switch("GEOMETRY", needs_creases, mesh, _mark_creases(nodes, mesh)["Mesh"])
    )
    mesh = nodes.switch("GEOMETRY", nodes.input("Smooth", "Bool", "Shade the faces smooth"), mesh, smooth)

    posed = deforming.pose(nodes, mesh, per_corner)["Mesh"]
    mesh = nodes.switch(
        "GEOMETRY", nodes.input("Posed", "Bool", "Shape keys or modifiers deform the mesh first"), mesh, posed
    )
    mesh = node("GeometryNodeSetPosition", mesh, None, None, nodes.named(OFFSET))
    marked = nodes.store(mesh, REST, node("GeometryNodeInputPosition"))
    mesh = nodes.switch("GEOMETRY", nodes.input("Followed", "Bool", "Later modifiers deform the mesh"), mesh, marked)
    mesh = nodes.switch("GEOMETRY", is_exact, mesh, nodes.set_normals(mesh, per_corner))
    return nodes.store(mesh, DISPLACED, False, "BOOLEAN")


def _follow(nodes: GroupWriter, mesh: NodeSocket) -> NodeSocket:
    per_corner = nodes.input("Corner Normals", "Bool", "The mesh has creases")
    return nodes.set_normals(deforming.follow(nodes, mesh, per_corner)["Mesh"], per_corner)


_GROUPS: dict[str, tuple[str, str, Callable[[GroupWriter, NodeSocket], NodeSocket] | None]] = {
    DISPLACE: ("Noiseloom Displace", "Applies the offsets and normals that Noiseloom stored", _displace),
    FOLLOW: ("Noiseloom Normals", "Turns Noiseloom's normals with the deformations before it", _follow),
    WITHOUT_MESH: ("Without Mesh", "Keeps instances, curves and points, and drops the mesh", None),
}
