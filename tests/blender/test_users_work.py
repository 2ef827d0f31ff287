"""Nothing that the user made is deleted or overwritten as a side effect."""

import bpy
import numpy as np
import pytest

import noiseloom
from baked_scenes import first_layer, pixels
from meshes import GENTLE, add, attribute, grid, select, shown
from noiseloom.blender.data import modifiers
from users_work import holds_pixels, instances, material, reopen, scatter, set_pixels

ops = bpy.ops.noiseloom
DETAILED = {**GENTLE, "octaves": 6}


def edit(seed=5):
    first_layer().seed = seed
    bpy.context.view_layer.update()


@pytest.mark.parametrize("link", ["DATA", "OBJECT"])
@pytest.mark.parametrize("operator", ["create_material", "create_osl_material"])
def test_a_replaced_material_is_kept(use_recipe, tmp_path, operator, link):
    use_recipe(GENTLE)
    obj = grid(2, size=30)
    obj.data.materials.append(None)
    obj.material_slots[0].link, obj.material_slots[0].material = link, material()
    ops.bake(width=8, height=8)
    getattr(ops, operator)()
    assert obj.active_material.name != "Own"
    reopen(tmp_path / "a.blend", with_addon=False)
    assert "Own" in bpy.data.materials


def delete_and_purge():
    bpy.ops.object.delete()
    ops.add_rock(resolution=1)
    bpy.ops.outliner.orphans_purge(do_recursive=True)


@pytest.mark.parametrize(
    "replace",
    [
        lambda: ops.new_recipe(preset="dunes"),
        ops.copy_recipe,
        lambda: (ops.remove_displacement(), ops.new_recipe(preset="dunes")),
        delete_and_purge,
    ],
)
def test_an_edited_recipe_is_kept(tmp_path, replace):
    ops.add_terrain(resolution=4, size=300)
    first_layer().seed = 4242
    replace()
    first_layer().seed = 1
    reopen(tmp_path / "a.blend")
    assert 4242 in [texture.noiseloom.layers[0].seed for texture in bpy.data.textures]


@pytest.mark.parametrize(
    "change",
    [
        lambda texture: setattr(texture.noiseloom, "time", 3),
        lambda texture: setattr(texture.color_ramp, "interpolation", "CONSTANT"),
        lambda texture: setattr(texture.noiseloom.layers[0].warp, "strength", 0.123),
    ],
)
def test_any_edit_keeps_a_preset(change):
    ops.new_recipe(preset="dissolve")
    change(bpy.context.scene.noiseloom_recipe)
    ops.new_recipe(preset="dunes")
    assert len(bpy.data.textures) == 2


def test_untouched_presets_do_not_pile_up(tmp_path):
    ops.add_rock(resolution=1, count=5)
    bpy.ops.object.delete()
    ops.add_terrain(resolution=4)
    ops.bake_detail(width=8, height=8)
    for name in ("dunes", "mesa", "canyon"):
        ops.new_recipe(preset=name)
        ops.pack_preset(channel="pack_red", preset=name)
        ops.pack_preset(channel="pack_red", preset="fire")
        bpy.context.scene.noiseloom_recipe.noiseloom_look.pack_red_recipe = None
        bpy.context.scene.noiseloom_recipe.noiseloom_look.pack_red = "HEIGHT"
    reopen(tmp_path / "a.blend")
    assert {texture.name for texture in bpy.data.textures} <= {"Dunes", "Mesa", "Canyon"}


def test_a_preset_leaves_a_material_whose_ranges_the_user_set():
    ops.add_terrain(resolution=4)
    snow_line = bpy.context.object.active_material.node_tree.nodes["Heights"].inputs[2]
    snow_line.default_value = 0.5
    ops.new_recipe(preset="dunes")
    assert snow_line.default_value == 0.5


def test_edit_colors_keeps_a_ramp_that_was_switched_off():
    ops.new_recipe(preset="canyon")
    texture = bpy.context.scene.noiseloom_recipe
    texture.color_ramp.elements[0].color, texture.use_color_ramp = (1, 0, 1, 1), False
    ops.add_ramp()
    assert texture.color_ramp.elements[0].color[:] == (1, 0, 1, 1)


def one_bit(values):
    values.view(np.uint32)[1, 1, 1] ^= 1
    return values


PAINTINGS = {
    "mirror": lambda values: values[:, ::-1],
    "flip": lambda values: values[::-1],
    "negate green": lambda values: values * np.float32([1, -1, 1, 1]),
    "one bit": one_bit,
}


@pytest.mark.parametrize("size", [(16, 16), (128, 1100)])
@pytest.mark.parametrize("painting", PAINTINGS)
def test_any_change_of_any_pixel_survives_an_edit(use_recipe, tmp_path, painting, size):
    use_recipe(GENTLE)
    ops.bake(width=size[0], height=size[1], maps={"HEIGHT"})
    painted = set_pixels(bpy.data.images[0], PAINTINGS[painting](pixels("recipe Height")))
    edit()
    reopen(tmp_path / "a.blend", with_addon=False)
    np.testing.assert_array_equal(pixels("recipe Height"), painted)


@pytest.mark.parametrize("by", ["baking", "turning Live on"])
def test_a_painting_is_set_aside_when_its_image_is_wanted_again(use_recipe, tmp_path, by):
    use_recipe(GENTLE)
    obj = grid(2)
    ops.bake(width=8, height=8, maps={"COLOR"})
    ops.create_material()
    fresh = pixels("recipe Color")
    painted = set_pixels(bpy.data.images[0], fresh[::-1])
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo_push()
    if by == "baking":
        ops.bake(width=8, height=8, maps={"COLOR"})
    else:
        bpy.data.images[0].noiseloom.use_live = True
        bpy.context.view_layer.update()
    bpy.ops.ed.undo_push()
    np.testing.assert_array_equal(pixels(obj.active_material.node_tree.nodes["Image Texture"].image), fresh)
    bpy.ops.ed.undo()
    np.testing.assert_array_equal(pixels("recipe Color"), painted)
    bpy.ops.ed.redo()
    reopen(tmp_path / "a.blend", with_addon=False)
    np.testing.assert_array_equal(pixels("recipe Color"), fresh)
    np.testing.assert_array_equal(pixels("recipe Color Painted"), painted)


def test_a_painting_survives_the_undo_of_an_edit_that_froze_it(use_recipe, tmp_path):
    use_recipe(GENTLE)
    ops.bake(width=8, height=8, maps={"HEIGHT"})
    reopen(tmp_path / "a.blend")
    painted = set_pixels(bpy.data.images[0], pixels("recipe Height")[::-1])
    for step in (lambda: None, lambda: None, edit):
        step()
        bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    reopen(tmp_path / "a.blend", with_addon=False)
    np.testing.assert_array_equal(pixels("recipe Height"), painted)


def test_a_lost_file_harms_no_other_image_and_baking_repairs_it(use_recipe, tmp_path, capfd):
    recipe = use_recipe(GENTLE, name="A")
    ops.bake(width=8, height=8, maps={"HEIGHT"})
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.data.images[0].unpack(method="WRITE_LOCAL")
    bpy.ops.wm.save_mainfile()
    assert not bpy.data.images[0].packed_file
    (lost,) = (tmp_path / "textures").iterdir()
    lost.unlink()
    bpy.ops.wm.revert_mainfile()
    edit(GENTLE["seed"] + 1)
    use_recipe(GENTLE, name="B")
    ops.bake(width=8, height=8, maps={"HEIGHT"})
    reopen(tmp_path / "a.blend")
    assert "Traceback" not in "".join(capfd.readouterr())
    np.testing.assert_allclose(pixels("B Height")[..., 0], noiseloom.sample_grid(recipe, (8, 8)), atol=1e-6)
    bpy.context.scene.noiseloom_recipe = bpy.data.textures["A"]
    edit(GENTLE["seed"])
    ops.bake(width=8, height=8, maps={"HEIGHT"})
    reopen(tmp_path / "a.blend", with_addon=False)
    np.testing.assert_array_equal(pixels("A Height"), pixels("B Height"))


def apply_by_blender():
    bpy.ops.object.modifier_apply(modifier="Noiseloom Displace")


@pytest.mark.parametrize("end", [ops.apply_displacement, apply_by_blender, ops.remove_displacement])
def test_a_map_that_cannot_be_made_again_survives_a_copy(use_recipe, tmp_path, end):
    """Copy and autosave write a file as this does, without the handlers that run before a save."""
    use_recipe(DETAILED)
    obj = grid(8)
    ops.displace()
    ops.bake_detail(width=32, height=32)
    expected = pixels("Grid Normal")
    end()
    bpy.data.libraries.write(str(tmp_path / "copy.blend"), {obj})
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.wm.append(directory=f"{tmp_path / 'copy.blend'}/Object/", filename="Grid")
    np.testing.assert_array_equal(pixels("Grid Normal"), expected)
    reopen(tmp_path / "a.blend")
    np.testing.assert_array_equal(pixels("Grid Normal"), expected)


def test_a_live_map_survives_a_copy(use_recipe, tmp_path):
    use_recipe(DETAILED)
    obj = grid(8)
    ops.displace()
    ops.bake_detail(width=32, height=32)
    expected = pixels("Grid Normal")
    bpy.data.libraries.write(str(tmp_path / "copy.blend"), {obj})
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.wm.append(directory=f"{tmp_path / 'copy.blend'}/Object/", filename="Grid")
    np.testing.assert_array_equal(pixels("Grid Normal"), expected)


@pytest.mark.parametrize("was_saved", [False, True])
def test_save_as_leaves_a_bake_exact_and_live(use_recipe, tmp_path, was_saved):
    use_recipe(GENTLE)
    ops.bake(width=16, height=16, maps={"HEIGHT"})
    if was_saved:
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    expected = pixels("recipe Height")
    with bpy.context.temp_override(edit_image=bpy.data.images[0]):
        bpy.ops.image.save_as(filepath=str(tmp_path / "height.png"))
    exported = (tmp_path / "height.png").read_bytes()
    reopen(tmp_path / "a.blend")
    np.testing.assert_array_equal(pixels(bpy.data.images[0]), expected)
    edit()
    assert not holds_pixels(expected)
    assert (tmp_path / "height.png").read_bytes() == exported


def bake_two_tiles():
    for corner in grid(2).data.uv_layers[0].uv:
        corner.vector.x *= 2
    ops.bake(domain="SURFACE", width=8, height=8)


def test_unpacked_tiles_do_not_overwrite_each_other(use_recipe, tmp_path):
    use_recipe(GENTLE)
    bake_two_tiles()
    expected = {image.name: pixels(image) for image in bpy.data.images}
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.file.unpack_all(method="WRITE_LOCAL")
    reopen(tmp_path / "a.blend")
    assert len(list((tmp_path / "textures").iterdir())) == 4
    for name, values in expected.items():
        np.testing.assert_array_equal(pixels(name), values)
    edit()
    assert not holds_pixels(expected["Grid Height"])


def test_a_painted_tile_is_saved_while_the_others_are_not_loaded(use_recipe, tmp_path):
    use_recipe(GENTLE)
    bake_two_tiles()
    for number in (7, 8):
        bpy.data.images["Grid Height"].pixels[0] = number
        reopen(tmp_path / "a.blend")
        image = bpy.data.images["Grid Height"]
        assert (image.pixels[0], len(image.packed_files)) == (number, 2)


def test_apply_keeps_what_the_modifiers_and_the_mesh_held(use_recipe, tmp_path):
    use_recipe(GENTLE)
    obj = grid(4)
    obj.data["note"] = "mine"
    obj.modifiers.new("Cut", "BOOLEAN").collection = bpy.data.collections.new("Cutters")
    socket = scatter(obj).interface.new_socket("Map", socket_type="NodeSocketImage")
    modifiers.set_inputs(obj.modifiers["Scatter"], {socket.name: bpy.data.images.new("Density", 2, 2)})
    bpy.data.node_groups["Scatter"].nodes.remove(bpy.data.node_groups["Scatter"].nodes["Instance on Points"])
    ops.displace()
    ops.apply_displacement()
    reopen(tmp_path / "a.blend", with_addon=False)
    assert (bpy.data.meshes["Grid"]["note"], bpy.data.collections.keys(), bpy.data.images.keys()) == (
        "mine",
        ["Cutters"],
        ["Density"],
    )


def test_an_applied_mesh_keeps_its_heights_through_another_displacement():
    ops.add_terrain(resolution=8, size=50)
    ops.apply_displacement()
    expected = attribute(bpy.context.object, "noiseloom_height")
    ops.displace()
    ops.remove_displacement()
    np.testing.assert_array_equal(attribute(bpy.context.object, "noiseloom_height"), expected)


def test_scattered_instances_are_kept_and_unharmed(use_recipe, tmp_path):
    use_recipe(GENTLE)
    obj = grid(16, size=12, location=(3, 1, 2), rotation=(0.3, 0, 1))
    scatter(obj)
    expected = instances()
    assert len(expected[0]) > 20

    def assert_unharmed():
        for found, wanted in zip(instances(), expected, strict=True):
            np.testing.assert_allclose(found, wanted, atol=1e-5)

    ops.displace()
    points = shown(obj)[0]
    assert_unharmed()
    ops.apply_displacement()
    assert not obj.modifiers
    reopen(tmp_path / "a.blend", with_addon=False)
    assert_unharmed()
    assert "Scatter" in bpy.data.node_groups
    np.testing.assert_allclose(shown(bpy.data.objects["Grid"])[0], points, atol=1e-6)
    assert sum(len(shown(each)[0]) for each in bpy.context.scene.objects) == len(points)


def test_apply_keeps_the_node_group_that_built_the_mesh(use_recipe, tmp_path):
    use_recipe(GENTLE)
    tree = scatter(grid(4))
    tree.nodes.remove(tree.nodes["Instance on Points"])
    ops.displace()
    ops.apply_displacement()
    reopen(tmp_path / "a.blend", with_addon=False)
    assert (bpy.data.node_groups.keys(), bpy.data.objects.keys()) == (["Scatter"], ["Grid"])


@pytest.mark.parametrize("kind", ["SUBSURF", "MULTIRES", "render only"])
def test_apply_gives_what_would_have_rendered(use_recipe, rendered, kind):
    use_recipe(DETAILED)
    obj = add("uv_sphere", segments=8, ring_count=4, radius=5)
    modifier = obj.modifiers.new("Finer", "MULTIRES" if kind == "MULTIRES" else "SUBSURF")
    for _ in range(3 * (kind == "MULTIRES")):
        bpy.ops.object.multires_subdivide(modifier="Finer")
    modifier.levels, modifier.render_levels, modifier.show_viewport = 0, 3, kind != "render only"
    ops.displace()
    expected = rendered(obj)
    select(obj)
    ops.apply_displacement()
    assert not obj.modifiers
    np.testing.assert_allclose(shown(obj)[0], expected, atol=1e-5)


def test_apply_keeps_a_viewport_level_that_is_the_finer(use_recipe):
    use_recipe(DETAILED)
    obj = add("cube")
    obj.modifiers.new("Finer", "SUBSURF").levels = 4
    ops.displace()
    expected = shown(obj)[0]
    ops.apply_displacement()
    np.testing.assert_allclose(shown(obj)[0], expected, atol=1e-5)


def test_apply_without_exact_normals_keeps_the_users_custom_normals(use_recipe):
    use_recipe(GENTLE)
    obj = grid(4)
    obj.data.shade_smooth()
    obj.data.normals_split_custom_set_from_vertices([(0.6, 0, 0.8)] * 25)
    ops.displace(use_normals=False)
    expected = shown(obj)[1]
    ops.apply_displacement()
    np.testing.assert_allclose(shown(obj)[1], expected, atol=1e-4)
