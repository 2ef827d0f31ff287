"""Baking through a mesh's UVs."""

import bpy
import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

import noiseloom
from baked_scenes import first_layer, look_down, pixels, render
from image_files import read
from noiseloom.blender.data import displacement_inputs
from noiseloom.blender.data.node_writer import NodeWriter
from noiseloom.imaging import baker, displaced
from runners import osl

LAYER = {"family": "perlin", "dimensions": 3, "frequency": 1.5, "octaves": 3}


def bake(size=64, **arguments):
    return bpy.ops.noiseloom.bake(domain="SURFACE", width=size, height=size, **arguments)


def move_uvs(change):
    layer = bpy.context.object.data.uv_layers.active.uv
    uvs = np.empty((len(layer), 2), np.float32)
    layer.foreach_get("vector", uvs.ravel())
    layer.foreach_set("vector", np.float32(change(uvs)).ravel())
    bpy.context.object.data.update()


def two_tori():
    """One smooth mesh of two islands, of which the second is mirrored."""
    for x in (-1.5, 1.5):
        bpy.ops.mesh.primitive_torus_add(major_segments=24, minor_radius=0.4, location=(x, 0, 0), rotation=(x, 0, 0))
        move_uvs(lambda uvs, x=x: uvs * (0.43 * np.sign(-x), 0.9) + (0.5 + 0.02 * np.sign(-x), 0.05))
    bpy.ops.object.select_all(action="SELECT")
    bpy.ops.object.join()
    bpy.ops.object.shade_smooth()


def cylinder():
    """Flat shading, and n-gons."""
    bpy.ops.mesh.primitive_cylinder_add(vertices=12, rotation=(1, 2, 3))
    bpy.context.object.scale = (2, 2, 2)


def osl_material(recipe, strength, folder):
    """Emits the exported shader's value, and shades with its gradient."""
    material = bpy.data.materials.new("OSL")
    script = osl.add_script(material, noiseloom.shader(recipe, "osl"))
    nodes = NodeWriter(material.node_tree)

    def vector(operation, *inputs):
        return nodes.output("ShaderNodeVectorMath", *inputs, operation=operation)

    coordinates = nodes.add("ShaderNodeTexCoord").outputs
    nodes.feed(script.inputs["Vector"], coordinates["Object"])
    rise, up = vector("SCALE", script.outputs["Gradient"], strength), coordinates["Normal"]
    tilted = vector("SUBTRACT", up, vector("SUBTRACT", rise, vector("PROJECT", rise, up)))
    world = nodes.output(
        "ShaderNodeVectorTransform", tilted, vector_type="NORMAL", convert_from="OBJECT", convert_to="WORLD"
    )
    diffuse = nodes.add("ShaderNodeBsdfDiffuse")
    nodes.feed(diffuse.inputs["Normal"], vector("NORMALIZE", world))
    emission = nodes.output("ShaderNodeEmission", script.outputs["Value"])
    nodes.add("ShaderNodeOutputMaterial", nodes.output("ShaderNodeAddShader", diffuse.outputs[0], emission))
    return material


def cycles_bake(material, size, **arguments):
    scene, tree = bpy.context.scene, material.node_tree
    scene.render.engine, scene.cycles.shading_system, scene.cycles.samples = "CYCLES", True, 1
    bpy.context.object.active_material = material
    image = bpy.data.images.new("Cycles", size, size, alpha=True, float_buffer=True, is_data=True)
    image.generated_color = (0, 0, 0, 0)
    target = tree.nodes.active = tree.nodes.new("ShaderNodeTexImage")
    target.image, target.select = image, True
    bpy.ops.object.bake(margin=0, use_clear=False, **arguments)
    return pixels(image)


@pytest.mark.parametrize("build", [two_tori, cylinder])
def test_heights_and_normals_equal_a_cycles_bake_of_the_exported_osl(use_recipe, tmp_path, build):
    recipe = use_recipe(LAYER)
    build()
    material = osl_material(recipe, 0.5, tmp_path)
    for name, ours, theirs in (
        ("Height", {}, {"type": "EMIT"}),
        ("Normal", {}, {"type": "NORMAL", "normal_space": "TANGENT"}),
        ("Normal", {"normal_space": "OBJECT"}, {"type": "NORMAL", "normal_space": "OBJECT"}),
    ):
        bake(128, maps={name.upper()}, strength=0.5, fade=False, **ours)
        expected = cycles_bake(material, 128, **theirs)
        # Since 5.3 Cycles also fills the pixels that an island only touches.
        covered = sliding_window_view(np.pad(expected[..., 3] > 0, 1), (3, 3)).all(axis=(2, 3))
        errors = np.abs(pixels(f"{bpy.context.object.name} {name}") - expected)[covered].max(axis=1)
        assert covered.mean() > 0.5
        assert expected[covered][:, 0].std() > 0.05
        print(f"{name} {ours}: 99% of pixels within {np.quantile(errors, 0.99):.1e}, all within {errors.max():.1e}")
        # Cycles samples a hair off the pixel's center, and so may take the other face at a sharp edge.
        assert np.quantile(errors, 0.99) < 3e-3, (name, ours)


def test_the_noise_continues_into_the_padding_and_the_rest_is_flat(use_recipe):
    recipe = use_recipe(LAYER)
    bpy.ops.mesh.primitive_plane_add(size=2)
    move_uvs(lambda uvs: uvs / 2 + 0.25)
    bake(padding=5, fade=False)
    expected, padded = np.zeros((64, 64)), np.s_[11:53, 11:53]
    expected[padded] = noiseloom.sample_grid(recipe, (64, 64), (-2, -2), (4, 4))[padded]
    np.testing.assert_allclose(pixels("Plane Height")[..., 0], expected, atol=1e-5)
    np.testing.assert_allclose(pixels("Plane Normal")[0, 0], (0.5, 0.5, 1, 1), atol=1e-6)


def test_octaves_finer_than_a_pixel_fade_out(use_recipe):
    use_recipe(LAYER | {"octaves": 12, "frequency": 4})
    bpy.ops.mesh.primitive_plane_add(size=1)
    bake()
    bpy.ops.noiseloom.bake(width=64, height=64, origin=(-0.5, -0.5, 0))
    np.testing.assert_allclose(pixels("Plane Normal"), pixels("recipe Normal"), atol=1e-3)


def test_a_sphere_map_fits_blenders_uv_sphere(use_recipe):
    use_recipe(LAYER)
    bpy.ops.mesh.primitive_uv_sphere_add(segments=96, ring_count=48)
    bake(fade=False)
    bpy.ops.noiseloom.bake(width=64, height=64, domain="SPHERE", fade=False)
    np.testing.assert_allclose(pixels("Sphere Height")[2:-2], pixels("recipe Height")[2:-2], atol=0.01)


def test_udim_tiles_become_files_and_one_tiled_image(use_recipe, tmp_path):
    recipe = use_recipe(LAYER)
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=2, y_subdivisions=2, size=2)
    move_uvs(lambda uvs: uvs * 2 + (1, 0))
    options = {"domain": "SURFACE", "width": 16, "height": 16, "maps": {"HEIGHT"}, "fade": False}
    bpy.ops.noiseloom.export_maps(filepath=str(tmp_path / "a.exr"), **options)
    expected = noiseloom.sample_grid(recipe, (32, 32), (-1, -1), (2, 2))
    tiles = [[read(tmp_path / f"a.{number}.exr")[::-1, :, 0] for number in row] for row in ((1002, 1003), (1012, 1013))]
    np.testing.assert_allclose(np.block(tiles), expected, atol=1e-5)
    assert len(list(tmp_path.glob("a.*"))) == 4

    first_layer().amplitude = 2
    bpy.ops.noiseloom.bake(**options)
    first_layer().amplitude = 1
    bpy.ops.noiseloom.create_material()
    tree = bpy.context.object.active_material.node_tree
    tree.nodes["Image Texture"].interpolation = "Closest"
    raised = NodeWriter(tree).output("ShaderNodeMath", tree.nodes["Image Texture"].outputs[0], 1.0, operation="ADD")
    tree.links.new(raised, tree.nodes["Material Output"].inputs[0])
    look_down(2, 32)
    bpy.context.scene.cycles.filter_width = 0.01
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "b.blend"))
    noiseloom.unregister()
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "b.blend"))
    assert sorted(tile.number for tile in bpy.data.images["Grid Height"].tiles) == [1002, 1003, 1012, 1013]
    np.testing.assert_allclose(render()[..., 0] - 1, expected, atol=2e-3)


def test_an_image_goes_from_one_tile_to_several_and_back(use_recipe):
    use_recipe(LAYER)
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=2, y_subdivisions=2)
    maps = {"HEIGHT", "COLOR", "PACKED"}
    bake(16, maps=maps)
    before = {image.name: pixels(image) for image in bpy.data.images}
    for factor, count in ((2, 4), (0.5, 1)):
        move_uvs(lambda uvs, factor=factor: uvs * factor)
        bake(16, maps=maps)
        assert [len(image.tiles) for image in bpy.data.images] == [count] * 3
    for name, expected in before.items():
        np.testing.assert_allclose(pixels(name), expected, atol=1e-6)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda mesh: mesh.uv_layers.remove(mesh.uv_layers[0]), "Grid: it has no UV map"),
        (lambda mesh: mesh.clear_geometry(), "Grid: it has no faces"),
        (lambda _: move_uvs(lambda uvs: uvs * 0), "covers no area"),
        (lambda _: move_uvs(lambda uvs: uvs - 3), "outside the UDIM tiles"),
        (lambda _: move_uvs(lambda uvs: np.resize([0, 0, 1, 0, 1, 1, 0, 1], uvs.shape)), "on top of each other"),
        (lambda _: bpy.ops.object.mode_set(mode="EDIT"), "Leave Edit Mode"),
        (lambda _: bpy.ops.object.empty_add(), "Select a mesh"),
    ],
)
def test_an_unfit_object_is_refused(use_recipe, spoil, cause):
    use_recipe(LAYER)
    bpy.ops.mesh.primitive_grid_add()
    mesh = bpy.context.object.data
    spoil(mesh)
    mesh.update_tag()
    with pytest.raises(RuntimeError, match=cause):
        bake()
    assert not bpy.data.images


def test_each_object_has_its_own_images_which_outlast_it(use_recipe):
    use_recipe(LAYER)
    for add in (bpy.ops.mesh.primitive_cube_add, bpy.ops.mesh.primitive_plane_add):
        add()
        bake(maps={"HEIGHT"})
    cube, plane = pixels("Cube Height"), pixels("Plane Height")
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    first_layer().amplitude = 2
    bpy.ops.noiseloom.bake(width=8, height=8, maps={"HEIGHT"})
    np.testing.assert_array_equal(pixels("Cube Height"), cube)
    np.testing.assert_allclose(pixels("Plane Height")[..., 0], plane[..., 0] * 2, atol=1e-6)


def test_painting_on_a_tiled_image_is_kept_after_saving(use_recipe, tmp_path):
    use_recipe(LAYER)
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=2, y_subdivisions=2)
    move_uvs(lambda uvs: uvs * 2)
    bpy.ops.noiseloom.bake(domain="SURFACE", width=8, height=8, maps={"HEIGHT"})
    image = bpy.data.images[0]
    image.pixels[0] = 7
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    first_layer().seed = 9
    bpy.context.view_layer.update()
    assert (image.source, image.pixels[0]) == ("TILED", 7)


def test_a_bake_takes_the_surface_that_the_displacement_holds_but_never_an_old_one(use_recipe, monkeypatch):
    recipe = use_recipe(LAYER)
    bpy.ops.mesh.primitive_grid_add(size=1, location=(0, 0, 0))
    bpy.ops.noiseloom.displace()
    mesh, survey = bpy.context.object.data, displacement_inputs.survey
    for shift in (0, 0.25):
        for vertex in mesh.vertices:
            vertex.co.x += shift
        bpy.context.view_layer.update()
        monkeypatch.setattr(displacement_inputs, "survey", None)
        bake(maps={"HEIGHT"}, padding=0)
        monkeypatch.setattr(displacement_inputs, "survey", survey)
        expected = noiseloom.sample_grid(recipe, (64, 64), (shift - 0.5, -0.5), (1, 1))
        assert pixels(bpy.data.images["Grid Height"])[..., 0] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("name", ["HEIGHT", "NORMAL"])
def test_a_displaced_mesh_is_tabulated_once_however_many_bands_there_are(use_recipe, monkeypatch, name):
    use_recipe(LAYER)
    bpy.ops.mesh.primitive_grid_add()
    bpy.ops.noiseloom.displace()
    bake(maps={name})
    whole, tables, tabulate = pixels(f"Grid {name.title()}"), [], displaced.per_triangle
    monkeypatch.setattr(displaced, "per_triangle", lambda *a, **k: tables.append(1) or tabulate(*a, **k))
    monkeypatch.setattr(baker, "FIRST_BAND_PIXELS", 1)
    monkeypatch.setattr(baker, "MOST_BAND_PIXELS", 1)
    bake(maps={name})
    assert pixels(f"Grid {name.title()}") == pytest.approx(whole, abs=1e-6)
    assert len(tables) == (name == "NORMAL")
