"""Check Parity: the active recipe on the CPU, the GPU and OSL."""

from collections.abc import Callable
from typing import Any

import bpy
import numpy as np

from ...compiler.derivatives import gradient_function
from ...recipe import field
from ...recipe.model import Recipe
from ...shaders import parity, shader
from ...shaders.parity import Floats
from ..data import properties, recipes
from ..data.properties import props
from ..data.types import Context, PropertyGroup, Scene, blend_data
from ..gpu import gpu_arrays
from ..nodes import osl_scripts
from ..tools import osl_sampling
from .recipe_operators import RecipeOperator

SIDE = 96

NoiseloomParityResult = properties.group(
    "NoiseloomParityResult",
    {
        "value": props.FloatProperty(name="Value", description="The largest difference from the CPU's value"),
        "gradient": props.FloatProperty(name="Gradient", description="The same, as a share of a steep slope"),
        "outliers": props.IntProperty(name="Outliers", description="The points that are over the tolerance"),
        "agrees": props.BoolProperty(name="Agrees", description="Hardly any point is over the tolerance"),
        "fault": props.StringProperty(name="Fault", description="Why this target did not run"),
    },
)
NoiseloomParity = properties.group(
    "NoiseloomParity",
    {
        "results": props.CollectionProperty(type=NoiseloomParityResult),
        "image": props.PointerProperty(type=bpy.types.Image, name="Difference", description="A panel per target"),
        "checked": props.StringProperty(name="Checked", description="The recipe that the results are for"),
    },
)


def _on_gpu(recipe: Recipe, points: Floats) -> tuple[Floats, Floats]:
    function, settings = field.program(recipe)
    results = np.empty((1, len(points), 4), np.float32)
    gpu_arrays.evaluate(gradient_function(function, by=(0, 1, 2)), settings, [points[None]], [results])
    return results[0, :, 0], results[0, :, 1:]


def _in_cycles(recipe: Recipe, points: Floats) -> tuple[Floats, Floats]:
    if reason := osl_scripts.obstacle():
        raise ValueError(reason)
    inputs = {"Vector": points[:, :3], "Time": points[:, 3]}
    results = osl_sampling.run(shader(recipe, "osl"), inputs, ["Value", "Gradient"])
    return results["Value"], results["Gradient"]


TARGETS: dict[str, Callable[[Recipe, Floats], tuple[Floats, Floats]]] = {"GPU": _on_gpu, "OSL": _in_cycles}


def verdict(result: PropertyGroup) -> str:
    if result.fault:
        return f"{result.name} did not run. {result.fault}"
    word = "agrees" if result.agrees else "differs"
    if result.outliers:
        word += f"{' except' * result.agrees} at {result.outliers} of {SIDE**2} points"
    return f"{result.name} {word}: value {result.value:.1e}, gradient {result.gradient:.1e}"


def is_current(scene: Scene) -> bool:
    try:
        return bool(scene.noiseloom_parity.checked == str(recipes.read(scene.noiseloom_recipe).to_dict()))
    except ValueError:
        return False


class NOISELOOM_OT_check_parity(RecipeOperator):
    """Run the recipe on the CPU, on the GPU and as OSL in Cycles, and show the largest differences"""

    bl_idname = "noiseloom.check_parity"
    bl_label = "Check Parity"

    def run(self, context: Context) -> None:
        scene, texture = context.scene, context.scene.noiseloom_recipe
        recipe, report = recipes.read(texture), scene.noiseloom_parity
        reference = parity.Reference(recipe, parity.slice_points(recipe, SIDE, recipes.time(texture, scene)))
        differences, faults = {}, {}
        for name, evaluate in TARGETS.items():
            try:
                differences[name] = reference.compare(*evaluate(recipe, reference.points))
            except (ValueError, RuntimeError) as error:  # Cycles' bake raises the second
                faults[name] = str(error)
        if not differences:
            raise ValueError(f"Nothing could be compared. {'. '.join(faults.values())}")

        report.checked = str(recipe.to_dict())
        report.results.clear()
        for name in TARGETS:
            result = report.results.add()
            result.name, result.fault = name, faults.get(name, "")
            if found := differences.get(name):
                result.value, result.gradient = found.value, found.gradient
                result.outliers, result.agrees = found.outliers, found.agrees
        _show(report, parity.picture(list(differences.values()), SIDE))
        level: Any = "INFO" if all(result.agrees for result in report.results) else "WARNING"
        self.report({level}, "; ".join(map(verdict, report.results)))


def _show(report: PropertyGroup, pixels: Floats) -> None:
    height, width, _ = pixels.shape
    if report.image is None or report.image.users > 1:  # A copied scene shares it at first.
        report.image = blend_data().images.new("Noiseloom Parity", width, height)
    image = report.image
    if tuple(image.size) != (width, height):
        image.scale(width, height)
    image.pixels.foreach_set(pixels.ravel())
    image.pack()
    thumbnail = image.preview_ensure()
    thumbnail.image_size = width, height
    thumbnail.image_pixels_float.foreach_set(pixels.ravel())


CLASSES = (NoiseloomParityResult, NoiseloomParity, NOISELOOM_OT_check_parity)
PROPERTIES = ((bpy.types.Scene, "noiseloom_parity", props.PointerProperty(type=NoiseloomParity)),)
