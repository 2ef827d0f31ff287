"""A Cycles material that runs the recipe as OSL."""

from ..data import properties, recipes
from ..data.node_writer import NodeWriter
from ..data.properties import props
from ..data.types import Material, Node
from . import osl_coordinates

SCRIPT, RANGE = "Noiseloom Script", "Noiseloom Range"  # These name its nodes.
_COLORS = ((0.3, (0.02, 0.015, 0.013, 1.0)), (0.7, (0.7, 0.64, 0.56, 1.0)))

NoiseloomMaterial = properties.group(
    "NoiseloomMaterial",
    {
        "recipe": recipes.pointer("The recipe that this material's script follows"),
        "checksum": props.StringProperty(name="Checksum", description="Of the script that was last compiled"),
        "fault": props.StringProperty(name="Fault", description="Why the script does not run"),
    },
)


def add_script(material: Material) -> Node:
    """Start the tree. The node has no sockets to wire until its script is compiled."""
    nodes = NodeWriter.for_material(material)
    nodes.add("ShaderNodeValue", name=osl_coordinates.STRENGTH, label="Strength")
    return nodes.add("ShaderNodeScript", name=SCRIPT, label="Noiseloom", width=180)


def wire(material: Material, script: Node, strength: float, displaces: bool) -> None:
    nodes, height = NodeWriter(material.node_tree), material.node_tree.nodes[osl_coordinates.STRENGTH].outputs[0]
    height.default_value, value = strength, script.outputs["Value"]
    nodes.feed(script.inputs["Strength"], height)
    ramp = nodes.add("ShaderNodeValToRGB", nodes.output("ShaderNodeMapRange", value, name=RANGE), width=180)
    for stop, (position, color) in zip(ramp.color_ramp.elements, _COLORS, strict=True):
        stop.position, stop.color = position, color
    surface = nodes.add("ShaderNodeBsdfPrincipled", ramp.outputs["Color"], width=180)
    nodes.feed(surface.inputs["Normal"], script.outputs["Normal"])
    offset = nodes.output("ShaderNodeDisplacement", value, 0.0, height) if displaces else None
    nodes.add("ShaderNodeOutputMaterial", surface.outputs[0], None, offset)
    nodes.arrange()
    if displaces:
        # Only this method lets the script read the surface from before the displacement.
        material.displacement_method = "BOTH"
    osl_coordinates.start(material)


CLASSES = (NoiseloomMaterial,)
PROPERTIES = ((Material, "noiseloom", props.PointerProperty(type=NoiseloomMaterial)),)
