"""Run OSL at any points, by letting Cycles bake a mesh that has a triangle for each sample of each output.

Inputs are face attributes, and results are emitted into a color attribute. Both hold float32 unchanged,
except that Cycles turns a NaN or an infinity into zero.
"""

from collections.abc import Iterable, Mapping, Sequence

import bpy
import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..data import evaluation
from ..data.node_writer import NodeWriter
from ..data.scratch import scratch
from ..data.types import Mesh, NodeSocket, Object, Scene, blend_data
from ..nodes import osl_scripts

Floats = NDArray[np.float32]


def run(source: str, inputs: Mapping[str, ArrayLike], outputs: Sequence[str]) -> dict[str, Floats]:
    """Run a whole shader once per sample, and return the named float (n,) and vector (n, 3) outputs.

    `inputs` maps socket names to (n,) floats or (n, 3) vectors. Other sockets keep their defaults.
    """
    arrays = {name: np.asarray(values, dtype=np.float32) for name, values in inputs.items()}
    count = max(map(len, arrays.values()), default=0)
    if not count or any(array.shape not in ((count,), (count, 3)) for array in arrays.values()):
        shapes = {name: array.shape for name, array in arrays.items()}
        raise ValueError(f"inputs must have the shapes (n,) or (n, 3), with one n above 0, not {shapes}")

    with scratch() as new, evaluation.paused():
        text, material, mesh = new(blend_data().texts), new(blend_data().materials), new(blend_data().meshes)
        text.from_string(source)
        mesh.materials.append(material)
        _add_triangles(mesh, count * len(outputs))
        nodes = NodeWriter.for_material(material)
        script = nodes.add("ShaderNodeScript")
        osl_scripts.set_text(script, text)
        osl_scripts.compile_node(script)
        for name, array in arrays.items():
            nodes.feed(_socket(script.inputs, name), _face_values(nodes, mesh, np.concatenate([array] * len(outputs))))
        sockets = [_socket(script.outputs, name) for name in outputs]
        _emit(nodes, mesh, sockets, count)
        material.cycles.emission_sampling = "NONE"  # Otherwise Cycles builds a light tree over the triangles.
        colors = _bake(new(blend_data().objects, mesh), new(blend_data().scenes)).reshape(len(outputs), count, 3)
        return {
            name: (color[:, 0] if socket.type == "VALUE" else color).copy()
            for name, socket, color in zip(outputs, sockets, colors, strict=True)
        }


def _add_triangles(mesh: Mesh, count: int) -> None:
    # Side by side, since coincident triangles slow the BVH build.
    corners = np.tile(np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0]], np.float32), (count, 1, 1))
    corners[..., 0] += np.arange(count)[:, None]
    mesh.vertices.add(3 * count)
    mesh.loops.add(3 * count)
    mesh.polygons.add(count)
    mesh.attributes["position"].data.foreach_set("vector", corners.ravel())
    mesh.loops.foreach_set("vertex_index", np.arange(3 * count, dtype=np.int32))
    mesh.polygons.foreach_set("loop_start", np.arange(0, 3 * count, 3, dtype=np.int32))
    mesh.update(calc_edges=True)


def _socket(sockets: Iterable[NodeSocket], name: str) -> NodeSocket:
    known = {socket.identifier: socket for socket in sockets}
    if name not in known:
        raise ValueError(f"The shader has no socket {name!r} among {list(known)}")
    return known[name]


def _face_values(nodes: NodeWriter, mesh: Mesh, values: Floats) -> NodeSocket:
    """Store a float or a vector per triangle, and return the socket that reads it."""
    attribute = mesh.attributes.new("input", "FLOAT_VECTOR", "FACE")
    attribute.data.foreach_set("vector", (values if values.ndim == 2 else values.repeat(3)).ravel())
    vector = nodes.add("ShaderNodeAttribute", attribute_name=attribute.name).outputs["Vector"]
    # Blender 5's Factor output can be one bit off, even for a float attribute.
    return vector if values.ndim == 2 else nodes.output("ShaderNodeSeparateXYZ", vector)


def _emit(nodes: NodeWriter, mesh: Mesh, sockets: Sequence[NodeSocket], count: int) -> None:
    """Make each run of `count` triangles emit the next socket, so that one bake and one JIT compile serve all."""
    surface = None
    for index, socket in enumerate(sockets):
        is_chosen = _face_values(nodes, mesh, (np.arange(count * len(sockets)) // count == index).astype(np.float32))
        surface = nodes.output("ShaderNodeMixShader", is_chosen, surface, nodes.output("ShaderNodeEmission", socket))
    nodes.add("ShaderNodeOutputMaterial", surface)


def _bake(target: Object, scene: Scene) -> Floats:
    """The color that each triangle emits."""
    scene.render.engine = "CYCLES"
    scene.cycles.shading_system = True
    scene.cycles.samples = 1
    scene.cycles.use_adaptive_sampling = False
    scene.cycles.use_denoising = False
    scene.collection.objects.link(target)
    layers = target.data.color_attributes
    layers.active_color = layers.new("result", "FLOAT_COLOR", "CORNER")

    view_layer = scene.view_layers[0]
    view_layer.update()
    target.select_set(True, view_layer=view_layer)
    with bpy.context.temp_override(
        scene=scene,
        view_layer=view_layer,
        active_object=target,
        selected_objects=[target],
        selected_editable_objects=[target],
    ):
        bpy.ops.object.bake(type="EMIT", target="VERTEX_COLORS")

    colors = np.empty((len(target.data.polygons), 3, 4), np.float32)
    layers["result"].data.foreach_get("color", colors.ravel())
    return colors[:, 0, :3]
