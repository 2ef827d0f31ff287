"""Shade the selected meshes with the active recipe, per pixel, over whatever the viewport drew."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import bpy
import gpu
import numpy as np
from mathutils import Matrix

from ...backends.shader.blocks import Block
from ...shaders import preview
from ...shaders.source import STRENGTH
from ..data import displacement_inputs, modifiers, properties, recipes
from ..data.properties import props
from ..data.types import Context, Depsgraph, Object, Scene, current_context
from . import device, preview_meshes

_MODES = {
    "value": ("Value", "From black to white over the recipe's range, as in a baked height map"),
    "threshold": ("Threshold", "White where the value is above a level"),
    "relief": ("Relief", "Lit by the exact normals"),
}
NEARER = 2e-3  # This share of the distance lets the copy win the depth test against the mesh itself.
DEPTH_STEPS = 2**-20  # Far from the eye, these eight steps of a 24-bit depth buffer are the longer.

NoiseloomPreview = properties.group(
    "NoiseloomPreview",
    {
        "show": props.BoolProperty(
            name="Viewport Preview", description="Draw the recipe on the selected meshes, per pixel", options=set()
        ),
        "mode": props.EnumProperty(
            name="Show",
            description="What to draw",
            items=properties.enum_items(_MODES),
            default="RELIEF",
            options=set(),
        ),
        "threshold": props.FloatProperty(
            name="Level", description="Values above this are white", soft_min=-1, soft_max=1, step=1, precision=3
        ),
        "strength": props.FloatProperty(
            name="Strength",
            description="The height of a value of 1",
            default=STRENGTH,
            soft_min=-2,
            soft_max=2,
            step=1,
            precision=3,
            unit="LENGTH",
        ),
    },
)


@dataclass
class _State:
    handles: list[object] = field(default_factory=list)
    fault: str = ""  # The panel shows what went wrong in the last redraw.


state = _State()


def draw(objects: Iterable[Object], scene: Scene, depsgraph: Depsgraph, view: Matrix, projection: Matrix) -> None:
    """Into the current frame buffer. Raises ValueError."""
    texture, settings = scene.noiseloom_recipe, scene.noiseloom_preview
    recipe, time = recipes.read(texture, depsgraph), recipes.time(texture, scene, depsgraph)
    is_perspective = projection[3][3] == 0
    nearer = Matrix.Scale(1 - NEARER, 4) if is_perspective else Matrix.Translation((0, 0, NEARER / projection[0][0]))
    to_clip = Matrix.Translation((0, 0, -DEPTH_STEPS)) @ projection @ nearer
    with device.guarded(), device.drawing("LESS_EQUAL"):
        for obj, mesh in preview_meshes.current(objects, texture, depsgraph):
            to_view = view @ obj.matrix_world
            # A displaced mesh has the relief in its own normals already.
            strength = 0.0 if mesh.is_displaced else settings.strength
            look = preview.Look(settings.mode.lower(), time, settings.threshold, strength)
            program = preview.program(recipe, look, np.array(to_view.to_3x3().inverted_safe().transposed()))
            with device.bound(program, _stages) as shader:
                shader.uniform_float("noiseloom_to_clip", to_clip @ to_view)
                shader.uniform_float("noiseloom_to_noise", _to_noise(obj.original, scene, depsgraph))
                mesh.batch.draw(shader)


def _to_noise(obj: Object, scene: Scene, depsgraph: Depsgraph) -> Matrix:
    """From object space to where the active recipe displaces the object, if it does."""
    is_displaced = modifiers.is_displaced_by(obj, scene.noiseloom_recipe)
    matrix = displacement_inputs.read(obj, scene, depsgraph).to_noise if is_displaced else None
    return Matrix() if matrix is None else Matrix(matrix.tolist())


def _stages(info: gpu.types.GPUShaderCreateInfo, _block: Block, entry: str) -> str:
    surface = device.types.GPUStageInterfaceInfo("noiseloom_surface")
    surface.smooth("VEC3", "noiseloom_place")
    surface.smooth("VEC3", "noiseloom_up")
    info.vertex_out(surface)
    for slot, name in enumerate(preview_meshes.ATTRIBUTES):
        info.vertex_in(slot, "VEC3", name)
    info.push_constant("MAT4", "noiseloom_to_clip")
    info.push_constant("MAT4", "noiseloom_to_noise")
    info.vertex_source(_VERTEX)
    return _FRAGMENT.format(entry=entry)


_VERTEX = """
void main()
{
    noiseloom_place = (noiseloom_to_noise * vec4(noiseloom_rest, 1.0)).xyz;
    noiseloom_up = noiseloom_normal;
    gl_Position = noiseloom_to_clip * vec4(noiseloom_position, 1.0);
}
"""
_FRAGMENT = """
void main()
{{
    vec3 p = noiseloom_place;
    float spacing = max(length(dFdx(p)), length(dFdy(p)));
    float gray = {entry}(p.x, p.y, p.z, noiseloom_up.x, noiseloom_up.y, noiseloom_up.z, spacing);
    noiseloom_result = vec4(gray, gray, gray, 1.0);
}}
"""


def shown_objects(context: Context) -> list[Object]:
    """Not those in Edit Mode or being painted, whose overlays the preview would hide."""
    return [obj for obj in context.selected_objects if obj.type == "MESH" and obj.mode == "OBJECT"]


def _redraw() -> None:
    context = current_context()
    scene, view, fault = context.scene, context.region_data, ""
    if scene.noiseloom_preview.show and scene.noiseloom_recipe:
        try:
            draw(shown_objects(context), scene, context.evaluated_depsgraph_get(), view.view_matrix, view.window_matrix)
        except ValueError as error:
            fault = str(error)
    else:
        preview_meshes.forget()
    if fault != state.fault:
        state.fault = fault
        context.area.tag_redraw()


def start() -> None:
    state.handles.append(bpy.types.SpaceView3D.draw_handler_add(_redraw, (), "WINDOW", "POST_VIEW"))


def stop() -> None:
    bpy.types.SpaceView3D.draw_handler_remove(state.handles.pop(), "WINDOW")
    preview_meshes.forget()
    device.forget()


CLASSES = (NoiseloomPreview,)
PROPERTIES = ((bpy.types.Scene, "noiseloom_preview", props.PointerProperty(type=NoiseloomPreview)),)
