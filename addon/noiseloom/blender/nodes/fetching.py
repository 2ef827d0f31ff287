"""The nodes that bring the attributes from a carrier, or from baked frames, onto the mesh."""

from ..data.attribute_names import ANCHOR, HEIGHT, NORMAL, OFFSET, REST, SAMPLE, SLOPE
from ..data.modifiers import CARRIERS, FRAMES
from ..data.types import NodeSocket
from .group_writer import GroupWriter, Sockets, subgroup


@subgroup
def _choose_carrier(
    nodes: GroupWriter, mesh: NodeSocket, viewport_carrier: NodeSocket, render_carrier: NodeSocket
) -> Sockets:
    """Take the carrier that is as large as the mesh. If none is, as under Simplify, take the nearest values."""
    node = nodes.output

    def size(geometry: NodeSocket) -> NodeSocket:
        counts = nodes.add("GeometryNodeAttributeDomainSize", geometry).outputs
        return node("FunctionNodeIntegerMath", counts["Point Count"], counts["Face Corner Count"])

    viewport, render = (
        nodes.add("GeometryNodeObjectInfo", obj).outputs["Geometry"] for obj in (viewport_carrier, render_carrier)
    )
    own_size, viewport_size = size(mesh), size(viewport)
    viewport_fits, render_fits = (
        node("FunctionNodeCompare", other, own_size, data_type="INT", operation="EQUAL")
        for other in (viewport_size, size(render))
    )
    keeps_viewport = node("FunctionNodeBooleanMath", viewport_fits, node("GeometryNodeIsViewport"))
    takes_render = node("FunctionNodeBooleanMath", render_fits, keeps_viewport, operation="NIMPLY")
    carrier = nodes.switch("GEOMETRY", takes_render, viewport, render)
    fits = node("FunctionNodeBooleanMath", viewport_fits, render_fits, operation="OR")
    return {
        "Carrier": carrier,
        "Index": nodes.switch("INT", fits, node("GeometryNodeSampleNearest", carrier), node("GeometryNodeInputIndex")),
        "Exists": viewport_size,
        "Is Unmatched": node("FunctionNodeBooleanMath", viewport_size, fits, operation="NIMPLY"),
        "Takes Render": takes_render,
    }


@subgroup
def _read_frames(
    nodes: GroupWriter, frames: NodeSocket, frame_size: NodeSocket, carrier: NodeSocket, index: NodeSocket
) -> Sockets:
    """Blend the two baked frames around the present moment.

    The frames lie end to end in one mesh, whose positions are the offsets. A driver puts its object at x = the number
    of the frame to show, since a Scene Time node would run the modifier on every frame, baked or not.
    """
    node, info = nodes.output, nodes.add("GeometryNodeObjectInfo", frames).outputs
    moment = node("ShaderNodeSeparateXYZ", info["Location"])
    share = node("ShaderNodeMath", moment, operation="FRACT")
    numbers = [node("FunctionNodeFloatToInt", moment, rounding_mode=mode) for mode in ("FLOOR", "CEILING")]
    of_corner = nodes.sample(carrier, nodes.named(SAMPLE, "INT"), node("GeometryNodeInputIndex"), "INT", "CORNER")
    points, corners = (
        [node("FunctionNodeIntegerMath", number, frame_size, sample, operation="MULTIPLY_ADD") for number in numbers]
        for sample in (index, of_corner)
    )

    def blended(values: NodeSocket, places: list[NodeSocket], kind: str = "FLOAT_VECTOR") -> NodeSocket:
        ends = (nodes.sample(info["Geometry"], values, place, kind) for place in places)
        return node("ShaderNodeMix", share, *ends, data_type=kind.removeprefix("FLOAT_"))

    return {
        "Offset": blended(node("GeometryNodeInputPosition"), points),
        "Height": blended(nodes.named(HEIGHT, "FLOAT"), points, "FLOAT"),
        "Slope": blended(nodes.named(SLOPE, "FLOAT"), points, "FLOAT"),
        "Point Normal": nodes.vector("NORMALIZE", blended(nodes.named(NORMAL), points)),
        "Corner Normal": nodes.vector("NORMALIZE", blended(nodes.named(NORMAL), corners)),
    }


@subgroup
def _copy_attributes(
    nodes: GroupWriter,
    mesh: NodeSocket,
    carrier: NodeSocket,
    index: NodeSocket,
    is_unmatched: NodeSocket,
    per_corner: NodeSocket,
    is_baked: NodeSocket,
    frames: NodeSocket,
    frame_size: NodeSocket,
) -> Sockets:
    """Copy the attributes from the carrier, or from its baked frames."""
    baked, own_index = _read_frames(nodes, frames, frame_size, carrier, index), nodes.output("GeometryNodeInputIndex")

    def copy(onto: NodeSocket, name: str, key: str, kind: str = "FLOAT_VECTOR", domain: str = "POINT") -> NodeSocket:
        live = nodes.sample(carrier, nodes.named(name, kind), index if domain == "POINT" else own_index, kind, domain)
        return nodes.store(
            onto, name, nodes.switch(kind.removeprefix("FLOAT_"), is_baked, live, baked[key]), kind, domain
        )

    filled = copy(copy(copy(mesh, OFFSET, "Offset"), HEIGHT, "Height", "FLOAT"), SLOPE, "Slope", "FLOAT")
    filled = nodes.by_domain(per_corner, lambda domain: copy(filled, NORMAL, f"{domain.title()} Normal", domain=domain))
    position = nodes.output("GeometryNodeInputPosition")
    rest = nodes.switch("VECTOR", is_unmatched, nodes.sample(carrier, position, own_index), position)
    anchor = nodes.switch("INT", is_unmatched, nodes.sample(carrier, nodes.named(ANCHOR, "INT"), own_index, "INT"), 0)
    return {"Mesh": nodes.store(nodes.store(filled, REST, rest), ANCHOR, anchor, "INT")}


def fetch(nodes: GroupWriter, mesh: NodeSocket, per_corner: NodeSocket) -> tuple[NodeSocket, NodeSocket]:
    """The mesh with its attributes, and whether it has carriers of which none matches it."""
    choice = _choose_carrier(nodes, mesh, *(nodes.input(name, "Object") for name in CARRIERS))
    is_baked, takes_render = nodes.input("Baked", "Bool"), choice["Takes Render"]
    for end in ("First", "Last"):
        nodes.tree.interface.new_socket(f"{end} Frame", socket_type="NodeSocketInt").hide_in_modifier = True
    frames = nodes.switch("OBJECT", takes_render, *(nodes.input(name, "Object") for name in FRAMES))
    size = nodes.switch(
        "INT", takes_render, *(nodes.input(name, "Int") for name in ("Frame Size", "Render Frame Size"))
    )
    found = (choice["Carrier"], choice["Index"], choice["Is Unmatched"])
    filled = _copy_attributes(nodes, mesh, *found, per_corner, is_baked, frames, size)["Mesh"]
    return nodes.switch("GEOMETRY", choice["Exists"], mesh, filled), choice["Is Unmatched"]
