"""What the maps look like once they are wired up."""

import bpy
import numpy as np
import pytest

from baked_scenes import first_layer, look_down, pixels, render
from noiseloom.blender.data.node_writer import NodeWriter

LAYER = {"family": "perlin", "dimensions": 3, "frequency": 1.5, "octaves": 5, "gain": 0.6}
EEVEE = "BLENDER_EEVEE_NEXT" if bpy.app.version < (5, 0) else "BLENDER_EEVEE"


def rendered_normals():
    """Of the active object, as its material's shader gets them."""
    tree = bpy.context.object.active_material.node_tree
    nodes, links = NodeWriter(tree), tree.nodes["Principled BSDF"].inputs["Normal"].links
    normal = links[0].from_socket if links else nodes.add("ShaderNodeNewGeometry").outputs["Normal"]
    raised = nodes.output("ShaderNodeVectorMath", normal, (1, 1, 1), operation="ADD")
    nodes.feed(tree.nodes["Material Output"].inputs[0], raised)
    return render() - 1


def degrees(a, b):
    return np.degrees(np.arctan2(np.linalg.norm(np.cross(a, b), axis=-1), (a * b).sum(axis=-1)))


def new_material():
    material = bpy.data.materials.new("Own")
    if bpy.app.version < (5, 0):
        material.use_nodes = True
    return material


def test_the_material_looks_the_same_in_eevee_and_cycles(use_recipe):
    use_recipe(LAYER)
    bpy.ops.mesh.primitive_plane_add(size=1)
    maps = {"COLOR", "HEIGHT", "NORMAL", "ROUGHNESS"}
    bpy.ops.noiseloom.bake(width=48, height=48, maps=maps, strength=0.3, range="MEASURED")
    bpy.ops.noiseloom.create_material()
    shader = bpy.context.object.active_material.node_tree.nodes["Principled BSDF"]
    assert {socket.name for socket in shader.inputs if socket.is_linked} == {"Base Color", "Roughness", "Normal"}
    look_down(0.9, 128)
    cycles = render()
    bpy.context.scene.render.engine = EEVEE
    assert cycles.std() > 0.3 * cycles.mean()
    difference = np.abs(render() - cycles).mean() / cycles.mean()
    print(f"EEVEE and Cycles differ by {difference:.1%}")
    assert difference < 0.04


@pytest.mark.parametrize("look", [{}, {"green": "DIRECTX"}, {"normal_space": "OBJECT"}])
def test_every_kind_of_normal_map_shades_as_the_relief_would(use_recipe, look):
    use_recipe(LAYER | {"octaves": 1})
    bpy.ops.mesh.primitive_plane_add(size=1)
    bpy.ops.noiseloom.bake(width=32, height=32, **look)
    bpy.ops.noiseloom.create_material()
    look_down(1, 32)
    along_y, along_x = np.gradient(pixels("recipe Height")[..., 0], 1 / 32)
    expected = np.dstack([-along_x, -along_y, np.ones((32, 32))])
    assert degrees(rendered_normals(), expected)[2:-2, 2:-2].mean() < 1


def test_a_material_stays_right_when_the_normal_map_changes_its_convention(use_recipe):
    use_recipe(LAYER)
    bpy.ops.mesh.primitive_plane_add(size=1)
    bpy.ops.noiseloom.bake(width=16, height=16)
    bpy.ops.noiseloom.create_material()
    look_down(1, 16)
    scene, expected, opengl = bpy.context.scene, rendered_normals(), pixels("recipe Normal")
    for engine, space in (("UNREAL", "TANGENT"), ("UNREAL", "OBJECT"), ("NONE", "TANGENT")):
        scene.noiseloom_bake.engine, scene.noiseloom_recipe.noiseloom_look.normal_space = engine, space
        assert degrees(rendered_normals(), expected).max() < 0.2
        assert np.allclose(pixels("recipe Normal"), opengl, atol=1e-5) == ((engine, space) != ("UNREAL", "TANGENT"))


def grid(count):
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=count, y_subdivisions=count, size=2)


def masked_grid(count):
    grid(count)
    mesh = bpy.context.object.data
    mesh.attributes.new("mask", "FLOAT", "POINT").data.foreach_set("value", [v.co.x + 1 for v in mesh.vertices])
    bpy.context.object.location.z = 0.4


def subdivide(kind, levels):
    modifier = bpy.context.object.modifiers.new("Subdivision", "SUBSURF")
    modifier.subdivision_type, modifier.levels, modifier.render_levels = kind, round(levels), round(levels)


def ball(count):
    bpy.ops.mesh.primitive_uv_sphere_add(segments=16, ring_count=8, rotation=(1.57, 0, 0))
    subdivide("CATMULL_CLARK", np.log2(count) - 2)


def cube(count):
    bpy.ops.mesh.primitive_cube_add()
    subdivide("SIMPLE", np.log2(count))


@pytest.mark.parametrize(
    ("build", "options"),
    [(grid, {}), (grid, {"space": "UV"}), (masked_grid, {"space": "WORLD", "mask": "mask"}), (ball, {}), (cube, {})],
)
def test_with_the_fine_detail_baked_a_coarse_mesh_shades_like_a_fine_one(use_recipe, build, options):
    use_recipe(LAYER | {"frequency": 3 if options.get("space") == "UV" else 1.5})
    look_down(0.8, 64)
    build(128)
    bpy.ops.noiseloom.displace(strength=0.2, **options)
    bpy.context.object.active_material = new_material()
    fine = rendered_normals()
    bpy.data.objects.remove(bpy.context.object)
    build(16)
    bpy.ops.noiseloom.displace(strength=0.2, **options)
    bpy.context.object.active_material = new_material()
    plain = degrees(rendered_normals(), fine).mean()
    bpy.ops.noiseloom.bake_detail(width=1024, height=1024)
    detailed = degrees(rendered_normals(), fine).mean()
    print(f"{build.__name__} {options}: {plain:.2f} degrees off without the map, {detailed:.2f} with it")
    assert plain > 4
    assert detailed < plain / 4


def test_the_detail_map_follows_the_displacement_and_is_flat_when_nothing_is_missing(use_recipe):
    use_recipe(LAYER)
    grid(64)
    bpy.ops.noiseloom.displace(strength=0.2)
    bpy.ops.noiseloom.bake_detail(width=128, height=128)

    def tilt():
        bpy.context.view_layer.update()
        return degrees(pixels("Grid Normal")[..., :3] * 2 - 1, np.array([0, 0, 1])).mean()

    before = tilt()
    bpy.context.object.noiseloom.strength = 0.4
    assert tilt() > 1.5 * before
    first_layer().octaves = 1
    assert tilt() < 0.2 < before / 5


def test_the_detail_map_stays_out_of_materials_and_meshes_that_others_share(use_recipe):
    use_recipe(LAYER)
    shared = new_material()
    for _ in range(2):
        grid(8)
        bpy.context.object.active_material = shared
    bpy.ops.noiseloom.displace()
    count = len(shared.node_tree.nodes)
    for _ in range(2):
        bpy.ops.noiseloom.bake_detail(width=16, height=16)
        assert len(shared.node_tree.nodes) == count
        assert len(bpy.context.object.active_material.node_tree.nodes) == count + 2


def test_the_detail_map_outlasts_applying_the_displacement_and_gives_way_to_a_new_one(use_recipe):
    grid(8)
    for seed in (1, 2):
        use_recipe(LAYER | {"seed": seed})
        bpy.ops.noiseloom.displace()
        bpy.ops.noiseloom.bake_detail(width=16, height=16)
    (image,) = (node.image for node in bpy.context.object.active_material.node_tree.nodes if node.type == "TEX_IMAGE")
    assert image.noiseloom.recipe == bpy.context.scene.noiseloom_recipe
    expected = pixels(image)
    bpy.ops.noiseloom.apply_displacement()
    first_layer().seed = 3
    bpy.context.view_layer.update()
    np.testing.assert_array_equal(pixels(image), expected)


def test_operators_say_what_is_missing(use_recipe):
    use_recipe(LAYER)
    grid(2)
    with pytest.raises(RuntimeError, match="Bake some maps first"):
        bpy.ops.noiseloom.create_material()
    with pytest.raises(RuntimeError, match="displaced by a recipe"):
        bpy.ops.noiseloom.bake_detail()


def test_a_spheres_maps_fit_the_planet_that_they_were_baked_for():
    bpy.ops.noiseloom.add_planet(resolution=8)
    bpy.ops.noiseloom.new_recipe(preset="gas_giant")
    bpy.context.object.rotation_euler = 1, 2, 3
    look_down(1.2, 16)
    bpy.context.scene.cycles.filter_width = 0.01
    by_height = render()
    bpy.ops.noiseloom.bake(domain="SPHERE", width=1024, height=512, maps={"COLOR", "NORMAL"}, fade=False)
    bpy.ops.noiseloom.create_material()
    inputs = bpy.context.object.active_material.node_tree.nodes["Principled BSDF"].inputs
    inputs["Roughness"].default_value, inputs["Specular IOR Level"].default_value = 0.9, 0.2
    assert np.corrcoef(by_height[..., 2].ravel(), render()[..., 2].ravel())[0, 1] > 0.97
    assert not inputs["Normal"].is_linked
