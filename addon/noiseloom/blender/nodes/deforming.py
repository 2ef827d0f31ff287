"""The nodes that carry offsets and normals from the rest pose through a deformation."""

from ..data.attribute_names import ANCHOR, NORMAL, OFFSET, REST
from ..data.types import NodeSocket
from .group_writer import GroupWriter, Sockets, subgroup

_FLAT = 1e-5  # A surface counts as flat under this squared angle, in radians. It is well above the rounding.
_THIN = 1e-3  # A corner whose squared sine is under this says little about how the surface has stretched.


def _true_normal(nodes: GroupWriter) -> NodeSocket:
    return nodes.add("GeometryNodeInputNormal").outputs["True Normal"]


def _side(nodes: GroupWriter, step: int) -> NodeSocket:
    """From each vertex to the next one, or with a step of -1 to the previous one, around its first face."""
    node, position = nodes.output, nodes.output("GeometryNodeInputPosition")
    corner = node("GeometryNodeOffsetCornerInFace", node("GeometryNodeCornersOfVertex"), step)
    vertex, far = (
        node("GeometryNodeVertexOfCorner", corner),
        nodes.add("GeometryNodeFieldAtIndex", data_type="FLOAT_VECTOR"),
    )
    nodes.feed(far.inputs["Value"], position)
    nodes.feed(far.inputs["Index"], vertex)
    return nodes.vector("SUBTRACT", far.outputs[0], position)


@subgroup
def _turn(nodes: GroupWriter, at_rest: NodeSocket, mesh: NodeSocket) -> Sockets:
    """How the surface has turned at each vertex, judged by its normal and one of its edges."""
    node = nodes.output
    anchor = node("FunctionNodeIntegerMath", node("GeometryNodeInputIndex"), nodes.named(ANCHOR, "INT"))
    frame = node("FunctionNodeAxesToRotation", _true_normal(nodes), _side(nodes, 1))
    then, now = (nodes.sample(shape, frame, anchor, "QUATERNION") for shape in (at_rest, mesh))
    turn = node("FunctionNodeRotateRotation", node("FunctionNodeInvertRotation", then), now)
    return {"Turn": turn}


@subgroup
def _stretch(nodes: GroupWriter, at_rest: NodeSocket, turn: NodeSocket) -> Sockets:
    """For both sides of a corner, how much it has shrunk, and its dual: the lean that gives a rise along it alone."""
    node, vector, up = nodes.output, nodes.vector, _true_normal(nodes)
    one, other, index = _side(nodes, 1), _side(nodes, -1), node("GeometryNodeInputIndex")
    duals = vector("CROSS_PRODUCT", other, up), vector("CROSS_PRODUCT", up, one)
    area = vector("DOT_PRODUCT", one, duals[0])
    lengths = node(
        "ShaderNodeMath", *(vector("DOT_PRODUCT", side, side) for side in (one, other)), operation="MULTIPLY"
    )
    least = node("ShaderNodeMath", lengths, _THIN, operation="MULTIPLY")
    square = node("ShaderNodeMath", area, area, least, operation="MULTIPLY_ADD")
    inverse, results = node("ShaderNodeMath", area, square, operation="DIVIDE"), {}
    for number, (side, dual) in enumerate(zip((one, other), duals, strict=True)):
        before = node("FunctionNodeRotateVector", nodes.sample(at_rest, side, index), turn)
        change = vector("SUBTRACT", before, side)
        results[f"Shrinkage {number}"] = vector("SUBTRACT", change, vector("PROJECT", change, up))
        results[f"Dual {number}"] = vector("SCALE", dual, inverse)
    return results


def _at_rest(nodes: GroupWriter, mesh: NodeSocket) -> NodeSocket:
    return nodes.output("GeometryNodeSetPosition", mesh, None, nodes.named(REST))


def _unless_at_rest(nodes: GroupWriter, mesh: NodeSocket, deformed: NodeSocket) -> NodeSocket:
    """In the rest pose there is nothing to carry, and Blender then skips the nodes that would."""
    distance = nodes.vector("DISTANCE", nodes.output("GeometryNodeInputPosition"), nodes.named(REST))
    farthest = nodes.add("GeometryNodeAttributeStatistic", mesh, None, distance).outputs["Max"]
    return nodes.switch("GEOMETRY", farthest, mesh, deformed)


@subgroup
def pose(nodes: GroupWriter, mesh: NodeSocket, per_corner: NodeSocket) -> Sockets:
    """Fit the offsets and normals to a mesh that was deformed before the displacement."""
    at_rest = _at_rest(nodes, mesh)
    turn = _turn(nodes, at_rest, mesh)["Turn"]
    posed, found = nodes.capture(mesh, {"Turn": turn, **_stretch(nodes, at_rest, turn)})
    offset, turned = (
        nodes.output("FunctionNodeRotateVector", nodes.named(name), found["Turn"]) for name in (OFFSET, NORMAL)
    )
    # The relief keeps its height, so it rises as much along a side as it did at rest, however long that has become.
    normal = turned
    for number in range(2):
        rise = nodes.vector("DOT_PRODUCT", turned, found[f"Shrinkage {number}"])
        normal = nodes.vector("MULTIPLY_ADD", found[f"Dual {number}"], rise, normal)
    normal = nodes.vector("NORMALIZE", normal)
    shaded = nodes.by_domain(per_corner, lambda domain: nodes.store(posed, NORMAL, normal, domain=domain))
    return {"Mesh": _unless_at_rest(nodes, mesh, nodes.store(shaded, OFFSET, offset))}


@subgroup
def follow(nodes: GroupWriter, mesh: NodeSocket, per_corner: NodeSocket) -> Sockets:
    """Give a mesh that was deformed after the displacement Blender's own normal, plus what the exact one added at rest.

    That addition stands for relief between the vertices. It turns with the surface, and shrinks where the
    deformation flattens the relief, which shows in how much the faces around a vertex differ.
    """
    node, index, own, at_rest = (
        nodes.output,
        nodes.output("GeometryNodeInputIndex"),
        _true_normal(nodes),
        _at_rest(nodes, mesh),
    )
    mean = nodes.on_domain("FACE", own)
    spread = node("ShaderNodeMath", 1 + _FLAT, nodes.vector("DOT_PRODUCT", mean, mean), operation="SUBTRACT")
    ratio = node("ShaderNodeMath", spread, nodes.sample(at_rest, spread, index, "FLOAT"), operation="DIVIDE")
    share = nodes.on_domain("POINT", node("ShaderNodeMath", ratio, operation="SQRT", use_clamp=True), "FLOAT")
    addition = nodes.vector(
        "SUBTRACT", nodes.named(NORMAL), nodes.on_domain("POINT", nodes.sample(at_rest, own, index))
    )
    turn = nodes.on_domain("POINT", _turn(nodes, at_rest, mesh)["Turn"], "QUATERNION")
    addition = node("FunctionNodeRotateVector", addition, turn)
    normal = nodes.vector("NORMALIZE", nodes.vector("MULTIPLY_ADD", addition, share, nodes.on_domain("POINT", own)))
    shaded = nodes.by_domain(per_corner, lambda domain: nodes.store(mesh, NORMAL, normal, domain=domain))
    return {"Mesh": _unless_at_rest(nodes, mesh, shaded)}
