"""Execute OSL in Cycles, by baking a mesh that has a triangle for each sample of each output.

Inputs are face attributes, and results are emitted into a color attribute. Both hold float32 unchanged,
except that Cycles turns a NaN or an infinity into zero.
"""

import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

import bpy
import numpy as np

# Without its bundled oslquery module, the bpy wheel gives a Script node no sockets.
bpy.utils.expose_bundled_modules()


class CompileError(Exception):
    """The OSL compiler refused a shader. The message is its output."""


def run(source: str, inputs: Mapping[str, np.ndarray], outputs: Sequence[str]) -> dict[str, np.ndarray]:
    """Run a whole shader once per sample, and return the named float (n,) and vector (n, 3) outputs.

    `inputs` maps socket names to (n,) floats or (n, 3) vectors. Other sockets keep their defaults.
    """
    arrays = {name: np.asarray(values, dtype=np.float32) for name, values in inputs.items()}
    count = max(map(len, arrays.values()), default=0)
    if not count or any(array.shape not in ((count,), (count, 3)) for array in arrays.values()):
        shapes = {name: array.shape for name, array in arrays.items()}
        raise ValueError(f"inputs must have the shapes (n,) or (n, 3), with one n above 0, not {shapes}")

    with ExitStack() as stack:

        def temporary(collection, *arguments):
            datablock = collection.new("OSL Runner", *arguments)
            stack.callback(collection.remove, datablock)
            return datablock

        bytecode = _compile(source, Path(stack.enter_context(tempfile.TemporaryDirectory())))
        material = temporary(bpy.data.materials)
        mesh = temporary(bpy.data.meshes)
        mesh.materials.append(material)
        _add_triangles(mesh, count * len(outputs))

        script = _add_script(material, bytecode)
        for name, array in arrays.items():
            values = np.concatenate([array] * len(outputs))
            material.node_tree.links.new(_face_values(material, mesh, values), _socket(script.inputs, name))
        sockets = [_socket(script.outputs, name) for name in outputs]
        _emit(material, mesh, sockets, count)

        colors = _bake(temporary(bpy.data.objects, mesh), temporary(bpy.data.scenes)).reshape(len(outputs), count, 3)
        return {
            name: (color[:, 0] if socket.type == "VALUE" else color).copy()
            for name, socket, color in zip(outputs, sockets, colors, strict=True)
        }


def _compile(source: str, folder: Path) -> Path:
    import _cycles  # Built into bpy.

    text, bytecode = folder / "shader.osl", folder / "shader.oso"
    text.write_text(source + "\n", encoding="utf-8")
    with (folder / "log").open("w+") as log:
        with _native_output_to(log):
            compiled = _cycles.osl_compile(str(text), str(bytecode))
        if not compiled:
            log.seek(0)
            raise CompileError(log.read())
    return bytecode


@contextmanager
def _native_output_to(file: IO[str]) -> Iterator[None]:
    """Redirect the process's stdout and stderr, the only place where the compiler reports."""
    originals = {descriptor: os.dup(descriptor) for descriptor in (1, 2)}
    try:
        for descriptor in originals:
            os.dup2(file.fileno(), descriptor)
        yield
    finally:
        for descriptor, original in originals.items():
            os.dup2(original, descriptor)
            os.close(original)


def _add_triangles(mesh: bpy.types.Mesh, count: int) -> None:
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


def _add_script(material: bpy.types.Material, bytecode: Path) -> bpy.types.ShaderNodeScript:
    from cycles.osl import update_script_node

    if bpy.app.version < (5, 0):
        material.use_nodes = True
    material.node_tree.nodes.clear()
    script = material.node_tree.nodes.new("ShaderNodeScript")
    script.mode = "EXTERNAL"
    script.filepath = str(bytecode)
    reports = []
    if not update_script_node(script, lambda _level, message: reports.append(message)):
        raise CompileError("\n".join(reports))
    return script


def _socket(sockets: Sequence[bpy.types.NodeSocket], name: str) -> bpy.types.NodeSocket:
    # The identifier is the parameter's name, whatever label its metadata gives it.
    by_name = {socket.identifier: socket for socket in sockets}
    if name not in by_name:
        raise ValueError(f"The shader has no socket {name!r} among {list(by_name)}")
    return by_name[name]


def _face_values(material: bpy.types.Material, mesh: bpy.types.Mesh, values: np.ndarray) -> bpy.types.NodeSocket:
    """Store a float or a vector per triangle, and return the socket that reads it."""
    attribute = mesh.attributes.new("input", "FLOAT_VECTOR", "FACE")
    attribute.data.foreach_set("vector", (values if values.ndim == 2 else values.repeat(3)).ravel())
    reader = material.node_tree.nodes.new("ShaderNodeAttribute")
    reader.attribute_name = attribute.name
    if values.ndim == 2:
        return reader.outputs["Vector"]
    # Blender 5's Factor output can be one bit off, even for a float attribute.
    separate = material.node_tree.nodes.new("ShaderNodeSeparateXYZ")
    material.node_tree.links.new(reader.outputs["Vector"], separate.inputs[0])
    return separate.outputs["X"]


def _emit(
    material: bpy.types.Material, mesh: bpy.types.Mesh, sockets: Sequence[bpy.types.NodeSocket], count: int
) -> None:
    """Make each run of `count` triangles emit the next socket, so that one bake and one JIT compile serve all."""
    nodes, links = material.node_tree.nodes, material.node_tree.links
    surface = nodes.new("ShaderNodeOutputMaterial").inputs["Surface"]
    for index, socket in enumerate(sockets):
        emission, mix = nodes.new("ShaderNodeEmission"), nodes.new("ShaderNodeMixShader")
        is_chosen = (np.arange(count * len(sockets)) // count == index).astype(np.float32)
        links.new(socket, emission.inputs["Color"])
        links.new(_face_values(material, mesh, is_chosen), mix.inputs[0])
        links.new(emission.outputs[0], mix.inputs[2])
        links.new(mix.outputs[0], surface)
        surface = mix.inputs[1]
    material.cycles.emission_sampling = "NONE"  # Else Cycles builds a light tree over the triangles.


def _bake(target: bpy.types.Object, scene: bpy.types.Scene) -> np.ndarray:
    """Return the color that each triangle emits."""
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
    selection = {"active_object": target, "selected_objects": [target], "selected_editable_objects": [target]}
    with bpy.context.temp_override(scene=scene, view_layer=view_layer, **selection):
        bpy.ops.object.bake(type="EMIT", target="VERTEX_COLORS")

    colors = np.empty((len(target.data.polygons), 3, 4), np.float32)
    layers["result"].data.foreach_get("color", colors.ravel())
    return colors[:, 0, :3]
