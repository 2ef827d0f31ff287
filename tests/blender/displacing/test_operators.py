import bpy
import numpy as np
import pytest

from meshes import (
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
)


def snapshot():
    blocks = {
        kind: getattr(bpy.data, kind).keys() for kind in ("objects", "meshes", "node_groups", "textures", "scenes")
    }
    objects = [(obj.modifiers.keys(), list(obj.keys())) for obj in bpy.data.objects]
    meshes = [
        (
            sorted(m.attributes.keys()),
            list(m.keys()),
            positions(m).tolist(),
            array(m.corner_normals).tolist(),
            m.attributes.active_index,
        )
        for m in bpy.data.meshes
    ]
    return blocks, objects, meshes


@pytest.mark.parametrize("subdivided", [False, True])
@pytest.mark.parametrize("shape", ["uv_sphere", "cube"])
def test_running_again_replaces_and_removing_restores(use_recipe, shape, subdivided):
    use_recipe(GENTLE)
    obj = add(shape)
    if subdivided:
        obj.modifiers.new("Subdivision", "SUBSURF")
    before, rest = snapshot(), shown(obj)[0]
    bpy.ops.noiseloom.displace(strength=0.1)
    once = shown(obj)[0]
    bpy.ops.noiseloom.displace(strength=0.2)
    assert shown(obj)[0] - rest == pytest.approx(2 * (once - rest), abs=1e-6)
    assert np.abs(once - rest).max() > 0.001
    assert positions(obj.data).tolist() == before[2][0][2]
    bpy.ops.noiseloom.remove_displacement()
    assert snapshot() == before


def test_a_first_click_needs_no_recipe():
    obj = grid()
    bpy.ops.noiseloom.displace()
    assert np.ptp(shown(obj)[0][:, 2]) > 0.2
    assert obj.noiseloom.recipe == bpy.context.scene.noiseloom_recipe


def in_edit_mode():
    grid(2)
    bpy.ops.object.mode_set(mode="EDIT")


@pytest.mark.parametrize(
    ("prepare", "options", "cause"),
    [
        (lambda: None, {}, "Nothing is selected"),
        (bpy.ops.object.camera_add, {}, "Camera is not a mesh"),
        (lambda: select(grid(2), from_data(np.zeros((0, 3)), [])), {}, "Mesh: its mesh has no vertices"),
        (lambda: from_data([(0, 0, 0), (1, 0, 0), (0, np.nan, 0)], [(0, 1, 2)]), {}, "not at finite positions"),
        (lambda: grid(2), {"strength": np.nan}, "'strength' must be a number"),
        (in_edit_mode, {}, "Object Mode"),
        (lambda: grid(2), {"mask": "Paint"}, "no vertex group or numeric attribute named 'Paint'"),
        (lambda: grid(2, calc_uvs=False), {"space": "UV"}, "no UV map"),
        (lambda: grid(2), {"space": "OBJECT"}, "choose the object"),
    ],
)
def test_refusals_name_the_cause_and_change_nothing(prepare, options, cause):
    prepare()
    before = repr(snapshot())
    with pytest.raises(RuntimeError, match=cause):
        bpy.ops.noiseloom.displace(**options)
    assert repr(snapshot()) == before


def corners(mesh):
    return positions(mesh)[corner_vertices(mesh)], array(mesh.corner_normals)


@pytest.mark.parametrize("setup", ["plain", "creased", "subdivided", "shared"])
def test_apply_gives_a_plain_mesh_that_looks_the_same(use_recipe, setup):
    use_recipe(GENTLE)
    obj = add("cylinder" if setup == "creased" else "ico_sphere")
    obj.data.materials.append(bpy.data.materials.new("Paint"))
    if setup == "subdivided":
        obj.modifiers.new("Subdivision", "SUBSURF").levels = 2
    twin = bpy.data.objects.new("Twin", obj.data) if setup == "shared" else None
    bpy.ops.noiseloom.displace()
    (points, normals), heights = corners(evaluated(obj)), attribute(obj, "noiseloom_height")
    bpy.ops.noiseloom.apply_displacement()
    assert not obj.modifiers
    assert not bpy.data.node_groups
    assert corners(obj.data)[0] == pytest.approx(points, abs=1e-6)
    assert degrees(corners(obj.data)[1], normals).max() < 0.01
    assert attribute(obj, "noiseloom_height") == pytest.approx(heights)
    assert obj.data.materials[0].name == "Paint"
    assert twin is None or np.linalg.norm(positions(twin.data), axis=1) == pytest.approx(1, abs=1e-4)


def test_apply_keeps_shape_keys_or_refuses(use_recipe):
    use_recipe(GENTLE)
    obj = grid(8)
    obj.shape_key_add()
    key = obj.shape_key_add()
    key.points.foreach_set("co", (positions(obj.data) + np.array([0, 0, 1])).ravel())
    key.value = 0.5
    subdivision = obj.modifiers.new("Subdivision", "SUBSURF")
    bpy.ops.noiseloom.displace()
    with pytest.raises(RuntimeError, match="shape keys would be lost"):
        bpy.ops.noiseloom.apply_displacement()
    obj.modifiers.remove(subdivision)
    points, normals = shown(obj)
    bpy.ops.noiseloom.apply_displacement()
    assert shown(obj)[0] == pytest.approx(points, abs=1e-6)
    assert degrees(shown(obj)[1], normals).max() < 1  # Blender's 16-bit normals, which follow the keys


@pytest.mark.parametrize("applied", [False, True])
@pytest.mark.parametrize("kind", ["gltf", "fbx"])
def test_normals_survive_export(use_recipe, tmp_path, kind, applied):
    use_recipe({**GENTLE, "frequency": 3})
    obj = add("ico_sphere", subdivisions=3)
    bpy.ops.noiseloom.displace()
    points, normals = shown(obj)
    if applied:
        bpy.ops.noiseloom.apply_displacement()
    path = str(tmp_path / ("rock.glb" if kind == "gltf" else "rock.fbx"))
    getattr(bpy.ops.export_scene, kind)(filepath=path, **({"export_apply": not applied} if kind == "gltf" else {}))
    bpy.ops.wm.read_homefile(use_empty=True)
    getattr(bpy.ops.import_scene, kind)(filepath=path)
    (imported,) = bpy.context.scene.objects
    turn = np.array(imported.matrix_world.to_3x3())
    new_points, new_normals = (vectors @ turn.T for vectors in corners(imported.data))
    nearest = np.linalg.norm(new_points[:, None] - points, axis=2).argmin(axis=1)
    assert new_points == pytest.approx(points[nearest], abs=1e-4)
    errors = degrees(new_normals, normals[nearest])
    assert np.median(errors) < 0.02
    assert errors.max() < 0.9  # the importers store 16-bit normals, which snap by up to 0.81 degrees


@pytest.mark.parametrize(
    ("kind", "resolution", "vertices"), [("terrain", 24, 625), ("planet", 4, 642), ("rock", 4, 642)]
)
def test_the_add_menu(kind, resolution, vertices):
    add_some = getattr(bpy.ops.noiseloom, f"add_{kind}")
    add_some(resolution=resolution, count=3, seed=5)
    objects = list(bpy.context.selected_objects)
    heights = [attribute(obj, "noiseloom_height") for obj in objects]
    assert [len(h) for h in heights] == [vertices] * 3
    assert len({h.tobytes() for h in heights}) == len({obj.location[:] for obj in objects}) == 3
    assert all(obj.active_material for obj in objects)
    assert (heights[0].min() == 0) == (kind == "planet")
    add_some(resolution=resolution, seed=5, size=20)
    large = bpy.context.active_object
    assert attribute(large, "noiseloom_height") == pytest.approx(10 * heights[0], abs=2e-3)
    bpy.ops.noiseloom.new_seed()
    assert attribute(large, "noiseloom_height") != pytest.approx(10 * heights[0], abs=2e-3)


def test_sea_level_floods_a_terrain():
    flooded = []
    for level in (-0.2, 0.3):
        bpy.ops.noiseloom.add_terrain(resolution=32, use_sea_level=True, sea_level=level)
        flooded.append((attribute(bpy.context.active_object, "noiseloom_height") == 0).mean())
    assert 0 < flooded[0] < flooded[1] < 1


def test_absurd_sizes_are_refused():
    with pytest.raises(RuntimeError, match="the limit is 20,000,000"):
        bpy.ops.noiseloom.add_terrain(resolution=4096, count=9)
    grid(2)
    bpy.ops.noiseloom.displace()
    with pytest.raises(RuntimeError, match="1 to 2000 frames"):
        bpy.ops.noiseloom.bake_animation(frame_end=10**6)


def test_subdivide_gives_a_plane_detail_and_keeps_it_square(use_recipe):
    use_recipe(GENTLE)
    obj = add("plane")
    bpy.ops.noiseloom.displace()
    for side in (129, 257):
        bpy.ops.noiseloom.subdivide()
        points = shown(obj)[0]
        assert len(points) == side * side
        assert np.abs(points[:, :2].sum(axis=1)).max() == pytest.approx(2)
        assert len(np.unique(points[:, 2])) > side * side / 2
    assert len(obj.modifiers) == 2


def test_subdivide_can_keep_a_cube_its_size(use_recipe):
    use_recipe(GENTLE)
    obj = add("cube")
    bpy.ops.noiseloom.displace(strength=0)
    bpy.ops.noiseloom.subdivide(use_smoothing=False)
    assert np.abs(shown(obj)[0]).max(axis=1) == pytest.approx(1, abs=1e-5)
