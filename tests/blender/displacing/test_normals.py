"""Positions and normals against the true displaced surface, found by finite differences."""

import bpy
import numpy as np
import pytest
from mathutils import Euler, Matrix

import noiseloom
from meshes import GENTLE, add, attribute, degrees, grid, positions, shown, true_normals, unit, value

UP = np.array([0.0, 0.0, 1.0])


def on_sphere(p):
    return unit(p), unit(p)


def on_torus(p):
    ring = unit(p * [1, 1, 0])
    return ring + 0.35 * unit(p - ring), unit(p - ring)


SHAPES = {
    "torus": (
        lambda: add("torus", major_segments=128, minor_segments=48, major_radius=1, minor_radius=0.35),
        on_torus,
    ),
    "uv sphere": (lambda: add("uv_sphere", segments=128, ring_count=64), on_sphere),
    "icosphere": (lambda: add("ico_sphere", subdivisions=6), on_sphere),
}


@pytest.mark.parametrize("scale", [(1, 1, 1), (2, 0.7, 1.3)])
@pytest.mark.parametrize("shape", SHAPES)
def test_normals_include_the_curvature(use_recipe, shape, scale):
    recipe = use_recipe(GENTLE)
    make, project = SHAPES[shape]
    obj = make()
    obj.scale = scale
    rest, smooth = project(positions(obj.data))
    bpy.ops.noiseloom.displace(strength=0.3)

    def surface(p):
        p, n = project(p)
        return (p + 0.3 * value(recipe, p) * n) * scale

    points, normals = shown(obj)
    assert np.abs(points * scale - surface(rest)).max() < 1e-3
    truth = true_normals(surface, rest, smooth)
    assert degrees(normals / scale, truth).max() < 0.3
    gradient = 0.3 * noiseloom.sample_gradient(recipe, rest)[1]
    without_curvature = smooth - gradient + smooth * (gradient * smooth).sum(axis=1, keepdims=True)
    assert degrees(without_curvature / scale, truth).max() > 1


def test_a_raised_sphere_tilts_less_than_a_plane_would(use_recipe):
    # 0.5 + 0.3 x near x = 0, from one very wide sine band
    bands = {"kind": "bands", "pattern": "x", "frequency": 0.01, "distortion": 0}
    slope = 0.3 / (2 * np.pi * 0.01)
    use_recipe({"shape": [bands, {"kind": "remap", "to_low": 0.5 - slope, "to_high": 0.5 + slope}]})
    obj = add("uv_sphere", segments=64, ring_count=32)
    top = positions(obj.data)[:, 2].argmax()
    bpy.ops.noiseloom.displace(strength=1)
    points, normals = shown(obj)
    assert points[top] == pytest.approx((0, 0, 1.5), abs=1e-4)
    assert degrees(normals[top], np.array([-0.196116, 0, 0.980581])) < 0.1
    assert attribute(obj, "noiseloom_height")[top] == pytest.approx(0.5, abs=1e-4)
    assert np.degrees(attribute(obj, "noiseloom_slope")[top]) == pytest.approx(11.31, abs=0.1)


def check(obj, surface, rest, smooth, tolerance=0.1, where=slice(None)):
    points, normals = shown(obj)
    assert np.abs(points - surface(rest)).max() < 2e-4
    assert degrees(normals, true_normals(surface, rest, smooth))[where].max() < tolerance


@pytest.mark.parametrize("direction", ["X", "Y", "Z", "RADIAL", "CURL"])
def test_directions(use_recipe, direction):
    recipe = use_recipe({**GENTLE, "family": "simplex", "frequency": 0.6})  # smooth enough to difference its curl
    obj = grid()
    obj.data.transform(Matrix.Translation((0, 0, 0.8)))
    rest = positions(obj.data)
    strength = 0.03 if direction == "CURL" else 0.15
    bpy.ops.noiseloom.displace(strength=strength, direction=direction)

    def surface(p):
        if direction == "CURL":
            return p + strength * noiseloom.sample_curl(recipe, p)
        return p + strength * value(recipe, p) * (
            unit(p) if direction == "RADIAL" else np.eye(3)["XYZ".index(direction)]
        )

    check(obj, surface, rest, UP)


@pytest.mark.parametrize("scale", [(1.5, 0.6, 1), (-1.2, 0.8, 1)])
@pytest.mark.parametrize("space", ["WORLD", "OBJECT"])
def test_coordinates_from_transforms(use_recipe, space, scale):
    recipe = use_recipe(GENTLE)
    bpy.ops.object.empty_add(location=(1, 2, 3), rotation=(0.3, 0, 1))
    empty, obj = bpy.context.active_object, grid()
    obj.noiseloom.space_object = empty
    rest = positions(obj.data)
    bpy.ops.noiseloom.displace(strength=0.2, space=space)
    obj.matrix_world = matrix = Matrix.LocRotScale((0.5, -1, 2), Euler((0.4, 0.2, 0.9)), scale)
    empty.location.x = 2
    bpy.context.view_layer.update()
    to_noise = np.array(empty.matrix_world.inverted() @ matrix if space == "OBJECT" else matrix)
    check(obj, lambda p: p + 0.2 * value(recipe, p @ to_noise[:3, :3].T + to_noise[:3, 3]) * UP, rest, UP)


def test_coordinates_from_uvs(use_recipe):
    recipe = use_recipe({**GENTLE, "dimensions": 2, "frequency": 3})
    obj = grid()
    rest = positions(obj.data)
    bpy.ops.noiseloom.displace(strength=0.2, space="UV")
    check(obj, lambda p: p + 0.2 * value(recipe, p[:, :2] / 2 + 0.5) * UP, rest, UP)


@pytest.mark.parametrize("invert", [False, True])
@pytest.mark.parametrize("source", ["group", "attribute"])
def test_a_mask_enters_by_the_product_rule(use_recipe, source, invert):
    recipe = use_recipe(GENTLE)
    obj = grid()
    rest = positions(obj.data)

    def weight(p):
        return 0.5 + 0.3 * p[:, :1] + 0.15 * p[:, 1:2]

    if source == "group":
        group = obj.vertex_groups.new(name="Mask")
        for index, (w,) in enumerate(weight(rest)):
            group.add([index], w, "REPLACE")
    else:
        obj.data.attributes.new("Mask", "FLOAT", "POINT").data.foreach_set("value", weight(rest).ravel())
    bpy.ops.noiseloom.displace(strength=0.4, mid_level=-0.5, mask="Mask", invert_mask=invert)
    check(obj, lambda p: p + 0.4 * (value(recipe, p) + 0.5) * np.abs(invert - weight(p)) * UP, rest, UP)


@pytest.mark.parametrize(("side", "limit"), [("OUTWARD", np.maximum), ("INWARD", np.minimum)])
def test_one_side_only(use_recipe, side, limit):
    recipe = use_recipe(GENTLE)
    obj = grid()
    rest = positions(obj.data)
    bpy.ops.noiseloom.displace(strength=-0.3, mid_level=0.05, side=side)
    off_the_shore = np.abs(value(recipe, rest) - 0.05)[:, 0] > 0.02
    check(obj, lambda p: p + limit(-0.3 * (value(recipe, p) - 0.05), 0) * UP, rest, UP, where=off_the_shore)
    assert 0.1 < (shown(obj)[0][:, 2] == 0).mean() < 0.9
