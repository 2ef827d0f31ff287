"""The meshes that people really have."""

import tracemalloc

import bmesh
import bpy
import numpy as np
import pytest

from meshes import (
    CONSTANT,
    GENTLE,
    add,
    array,
    attribute,
    corner_vertices,
    degrees,
    evaluated,
    from_data,
    grid,
    positions,
    select,
    shown,
    true_normals,
    unit,
    value,
)
from noiseloom import geometry
from noiseloom.blender.data import displacement_inputs, mesh_results, recipes
from noiseloom.blender.live import scheduler
from noiseloom.geometry.detail import octaves_carried


def edit(obj, change):
    mesh = bmesh.new()
    mesh.from_mesh(obj.data)
    change(mesh)
    mesh.to_mesh(obj.data)
    obj.data.update()
    return obj


def split(obj):
    return edit(obj, lambda mesh: bmesh.ops.split_edges(mesh, edges=mesh.edges[:]))


def dense_cube():
    return edit(add("cube"), lambda m: bmesh.ops.subdivide_edges(m, edges=m.edges[:], cuts=31, use_grid_fill=True))


def test_split_vertices_move_together(use_recipe):
    use_recipe(CONSTANT)
    obj = split(add("cube"))
    uvs = array(obj.data.uv_layers[0].uv, width=2)
    for _ in range(2):
        bpy.ops.noiseloom.displace(strength=0.1)
        points = shown(obj)[0]
        assert len(points) == 24
        assert len(np.unique(points, axis=0)) == 8
        assert np.abs(points) == pytest.approx(1.057735, abs=1e-6)
        assert (array(evaluated(obj).uv_layers[0].uv, width=2) == uvs).all()
    mesh = evaluated(obj)
    assert degrees(array(mesh.corner_normals), array(mesh.polygon_normals).repeat(4, axis=0)).max() < 0.01


def test_a_soup_of_triangles_shades_like_the_welded_mesh(use_recipe):
    use_recipe(GENTLE)
    whole, soup = add("ico_sphere", subdivisions=4), split(add("ico_sphere", subdivisions=4))
    soup.data.vertices[7].co.x += 1e-7
    select(whole, soup)
    bpy.ops.noiseloom.displace()
    a, b = evaluated(whole), evaluated(soup)
    assert len(np.unique(positions(b).round(5), axis=0)) <= len(a.vertices) + 2
    assert np.abs(positions(a)[corner_vertices(a)] - positions(b)[corner_vertices(b)]).max() < 1e-4
    assert degrees(array(a.corner_normals), array(b.corner_normals)).max() < 0.1


@pytest.mark.parametrize("shading", ["flat", "marked", "custom"])
def test_creases_stay_and_each_side_has_its_own_exact_normal(use_recipe, shading):
    recipe = use_recipe({**GENTLE, "frequency": 0.7})
    obj = dense_cube()
    sides = array(obj.data.polygon_normals).repeat(4, axis=0).astype(float)
    if shading != "flat":
        obj.data.shade_smooth()
    if shading == "marked":
        obj.data.set_sharp_from_angle(angle=1)
    if shading == "custom":
        obj.data.attributes.new("custom_normal", "FLOAT_VECTOR", "CORNER").data.foreach_set("vector", sides.ravel())
    rest = positions(obj.data)[corner_vertices(obj.data)]
    bpy.ops.noiseloom.displace(strength=0.2, direction="RADIAL")
    truth = true_normals(lambda p: p + 0.2 * value(recipe, p) * unit(p), rest, sides)
    assert degrees(array(evaluated(obj).corner_normals), truth).max() < 0.1


def test_custom_normals_keep_their_character(use_recipe):
    use_recipe(CONSTANT)
    obj = grid(8)
    bent = unit(positions(obj.data) * 0.3 + [0, 0, 1])
    obj.data.shade_smooth()
    obj.data.normals_split_custom_set_from_vertices(bent.tolist())
    bpy.ops.noiseloom.displace(strength=0.2, direction="Z")
    assert degrees(shown(obj)[1], bent).max() < 0.1


@pytest.mark.parametrize("curved", [False, True])
def test_patches_of_one_field_meet(use_recipe, curved):
    use_recipe({**GENTLE, "octaves": 8})
    patches = [grid(32, location=(x, 0, 0)) for x in (-1, 1)]
    for obj in patches if curved else ():
        x, y, _ = (positions(obj.data) + obj.location).T
        normals = np.transpose([np.sin(x / 2), 0 * y, np.cos(x / 2)])
        obj.data.vertices.foreach_set("co", (2 * normals + np.outer(y, [0, 1, 0]) - obj.location).ravel())
        obj.data.attributes.new("custom_normal", "FLOAT_VECTOR", "POINT").data.foreach_set("vector", normals.ravel())
    select(*patches)
    bpy.ops.noiseloom.displace(space="WORLD")
    (left, left_normals), (right, right_normals) = map(shown, patches)
    assert np.abs(left[32::33] - right[::33] - [2, 0, 0]).max() < 1e-5
    assert degrees(left_normals[32::33], right_normals[::33]).max() < 0.1


def test_a_fixed_detail_size_makes_unequal_patches_meet(use_recipe):
    use_recipe({**GENTLE, "octaves": 8})
    coarse, fine = grid(16, location=(-1, 0, 0)), grid(64, location=(1, 0, 0))
    select(coarse, fine)
    for detail, meets in (("MESH", False), ("FIXED", True)):
        bpy.ops.noiseloom.displace(space="WORLD", detail=detail, detail_size=0.1)
        assert np.allclose(shown(coarse)[0][16::17, 2], shown(fine)[0][:: 65 * 4, 2], atol=1e-5) == meets


def test_octaves_finer_than_the_edges_fade_but_never_the_first(use_recipe):
    layer = {**GENTLE, "frequency": 1, "octaves": 8}
    recipe = use_recipe(layer)
    fine, coarse = grid(32), grid(1)  # 16 vertices to a unit carry frequencies 1, 2, 4 and 8
    select(fine, coarse)
    bpy.ops.noiseloom.displace(strength=1)
    for obj, octaves in ((fine, 4), (coarse, 1)):
        kept = use_recipe({**layer, "octaves": octaves, "amplitude": (1 - 0.5**octaves) / (1 - 0.5**8)})
        rest = positions(obj.data)
        assert shown(obj)[0][:, 2:] == pytest.approx(value(kept, rest), abs=1e-5)
        assert (
            degrees(
                shown(obj)[1],
                true_normals(lambda p, r=kept: p + value(r, p) * [0, 0, 1], rest, np.array([0, 0, 1]), 5e-4),
            ).max()
            < 0.1
        )
        assert octaves_carried(recipes.read(obj.noiseloom.recipe), mesh_results.state(obj.data)["spacing"]) == (
            octaves,
            8,
        )
    fine.noiseloom.detail = "ALL"
    assert shown(fine)[0][:, 2:] == pytest.approx(value(recipe, positions(fine.data)), abs=1e-5)


@pytest.mark.parametrize("direction", ["NORMAL", "RADIAL", "CURL"])
@pytest.mark.parametrize("space", ["LOCAL", "UV"])
def test_awkward_parts_give_finite_unit_results(use_recipe, direction, space):
    use_recipe(GENTLE)
    ngon = [(np.cos(a), np.sin(a), 0) for a in np.linspace(0, 6, 9)]
    fins = [(3, 0, 0), (3, 1, 0), (4, 0, 0), (3, 0, 1), (2, 0, 0)]
    slivers = [(5, 0, 0), (6, 0, 0), (7, 0, 0), (8, 8, 8), (8, 8, 8), (8, 8, 8)]
    loose = [(0, 0, 0), (9, 0, 0), (9, 1, 0)]
    sheet = [(0, 5, 0), (1, 5, 0), (0, 6, 0)] * 2
    faces = [range(9), (9, 10, 11), (9, 10, 12), (9, 10, 13), (14, 15, 16), (17, 18, 19), (23, 24, 25), (28, 27, 26)]
    obj = from_data(ngon + fins + slivers + loose + sheet, [list(face) for face in faces], [(21, 22)])
    obj.data.uv_layers.new()
    bpy.ops.noiseloom.displace(direction=direction, space=space)
    mesh = evaluated(obj)
    assert not scheduler.problem(obj)
    assert np.isfinite(positions(mesh)).all()
    assert np.isfinite(attribute(obj, "noiseloom_slope")).all()
    assert np.linalg.norm(array(mesh.corner_normals), axis=1) == pytest.approx(1, abs=1e-4)
    assert not np.array_equal(positions(mesh), positions(obj.data))


@pytest.mark.parametrize("count", [1, 3])
def test_vertices_without_faces(use_recipe, count):
    recipe = use_recipe(GENTLE)
    obj = from_data(np.eye(3)[:count], [])
    bpy.ops.noiseloom.displace(strength=1, direction="X")
    assert (shown(obj)[0] - np.eye(3)[:count])[:, :1] == pytest.approx(value(recipe, np.eye(3)[:count]), abs=1e-5)


@pytest.mark.parametrize(("strength", "folds"), [(-0.1, False), (-0.4, True), (-3, True)])
def test_folds_are_counted_and_finite(use_recipe, strength, folds):
    use_recipe(CONSTANT)
    obj = add("torus")  # its tube's radius is 0.25
    bpy.ops.noiseloom.displace(strength=strength)
    assert np.linalg.norm(shown(obj)[1], axis=1) == pytest.approx(1, abs=1e-4)
    assert bool(mesh_results.state(obj.data)["folded"]) == folds


def test_without_exact_normals_flat_faces_stay_flat(use_recipe):
    use_recipe(GENTLE)
    obj = add("ico_sphere")
    bpy.ops.noiseloom.displace(use_normals=False)
    mesh = evaluated(obj)
    assert degrees(array(mesh.corner_normals), array(mesh.polygon_normals).repeat(3, axis=0)).max() < 0.01


def rough_scan():
    """Flat-shaded, with creases at about half of its vertices, split along some edges, and over several chunks."""
    obj = edit(grid(200), lambda mesh: bmesh.ops.split_edges(mesh, edges=mesh.edges[:][::3]))
    points = positions(obj.data)
    points[:, 2] = np.sin(points @ [1234.5, 777.7, 0] + np.cos(points[:, 0] * 9000)) * 0.004
    obj.data.vertices.foreach_set("co", points.ravel())
    obj.data.update()
    return obj


def test_a_survey_does_not_depend_on_where_its_chunks_end(use_recipe, monkeypatch):
    use_recipe(GENTLE)
    whole, parted = rough_scan(), rough_scan()
    for obj, size in ((whole, 2**20), (parted, 1000)):
        monkeypatch.setattr(geometry.mesh, "CHUNK", size)
        monkeypatch.setattr(geometry.creases, "_BLOCK", size)
        select(obj)
        bpy.ops.noiseloom.displace(space="UV")
    a, b = evaluated(whole), evaluated(parted)
    assert mesh_results.has_corner_normals(whole.data)
    assert np.abs(positions(a) - positions(b)).max() < 1e-6
    assert degrees(array(a.corner_normals), array(b.corner_normals)).max() < 0.01


@pytest.mark.parametrize(("make", "most"), [(lambda: grid(250), 150), (rough_scan, 260)])
def test_a_survey_takes_little_memory(monkeypatch, make, most):
    monkeypatch.setattr(geometry.mesh, "CHUNK", 1024)  # as small a part of the mesh as it is of a large one
    monkeypatch.setattr(geometry.creases, "_BLOCK", 256)
    obj = make()
    obj.noiseloom.space = "UV"
    tracemalloc.start()
    displacement_inputs.survey(obj, obj.data)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak / len(obj.data.vertices) < most
