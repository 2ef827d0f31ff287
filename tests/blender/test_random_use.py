"""Seeded random sequences of what users do. Nothing may raise but a refusal, and no result may go stale."""

import random

import bpy
import numpy as np
import pytest

import noiseloom
from meshes import add, evaluated, positions, select
from noiseloom.blender.displacing import inputs, refresh, stack
from noiseloom.geometry.displacement import displace

ops = bpy.ops.noiseloom
HISTORY = [bpy.ops.ed.undo, bpy.ops.ed.redo]


def actions(chance, folder):
    def pick(blocks):
        return chance.choice([block for block in blocks if not block.name.startswith(".")])

    def layer():
        return chance.choice(pick(bpy.data.textures).noiseloom.layers[:])

    def reopen(with_addon):
        bpy.ops.wm.save_as_mainfile(filepath=str(folder / "work.blend"))
        if not with_addon:
            noiseloom.unregister()
            bpy.ops.wm.revert_mainfile()
            bpy.ops.wm.save_mainfile()
            noiseloom.register()
        bpy.ops.wm.revert_mainfile()

    def fetch(operator):
        bpy.ops.wm.save_as_mainfile(filepath=str(library := folder / f"{chance.random()}.blend"), copy=True)
        operator(directory=f"{library}/Object/", filename=pick(bpy.context.scene.objects).name)

    def nudge():
        mesh = pick(bpy.context.scene.objects).data
        if mesh.is_editable:
            chance.choice(mesh.vertices[:]).co.x += 0.05

    def put_first(kind):
        obj = pick([obj for obj in bpy.context.scene.objects if obj.is_editable])
        obj.modifiers.new(kind, kind)
        obj.modifiers.move(len(obj.modifiers) - 1, 0)

    return [
        *[lambda: add(chance.choice(["cube", "ico_sphere", "grid", "cone"])), ops.displace] * 3,
        lambda: ops.displace(strength=chance.random(), space=chance.choice(["WORLD", "UV"]), direction="Z"),
        lambda: ops.new_recipe(preset=chance.choice(["rock", "mountains"])),
        lambda: ops.add_rock(resolution=2, count=2),
        lambda: ops.edit_list(list=chance.choice(["LAYERS", "SHAPE"]), action=chance.choice(["ADD", "REMOVE", "DOWN"])),
        lambda: ops.bake(width=16, height=16),
        lambda: ops.bake_animation(frame_end=2),
        lambda: ops.export_maps(filepath=str(folder / "map.png"), width=8, height=8),
        lambda: ops.export_shader(language="GLSL", filepath=str(folder / "noise.glsl")),
        *(ops.new_seed, ops.copy_recipe, ops.edit_object_recipe, ops.create_material, ops.create_osl_material),
        *(ops.remove_displacement, ops.apply_displacement, ops.free_animation, ops.fit_recipe, ops.fit_area),
        *[lambda: setattr(layer(), "frequency", chance.uniform(0.5, 3)), nudge] * 2,
        *[lambda: select(pick(bpy.context.scene.objects))] * 3,
        *HISTORY * 3,
        lambda: setattr(layer(), "drift", (chance.random(), 0, 0)),
        lambda: put_first(chance.choice(["SUBSURF", "MIRROR", "TRIANGULATE"])),
        lambda: (obj := pick(bpy.context.scene.objects)).modifiers.remove(pick(obj.modifiers)),
        lambda: bpy.ops.object.duplicate(linked=chance.random() < 0.5),
        lambda: bpy.ops.transform.translate(value=(chance.random(), 0, 0)),
        lambda: [bpy.ops.object.editmode_toggle() for _ in range(2)],
        bpy.ops.object.delete,
        lambda: pick([*bpy.data.objects, *bpy.data.textures, *bpy.data.images]).rename(f"é {chance.random()}"),
        lambda: bpy.data.batch_remove([pick([*bpy.data.textures, *bpy.data.images, *bpy.data.node_groups])]),
        lambda: bpy.context.scene.frame_set(chance.randrange(9)),
        lambda: bpy.ops.scene.new(type=chance.choice(["LINK_COPY", "FULL_COPY"])),
        lambda: (noiseloom.unregister(), noiseloom.register()),
        lambda: reopen(with_addon=chance.random() < 0.5),
        lambda: fetch(chance.choice([bpy.ops.wm.append, bpy.ops.wm.link])),
    ]


def assert_fresh(obj):
    """The object shows what working its displacement out from scratch gives."""
    modifier = stack.find(obj)
    if (
        not obj.is_editable
        or stack.get_input(modifier, "Baked")
        or refresh.problem(obj)
        or obj.modifiers[-1] != modifier
    ):
        return 0
    shown, depsgraph = positions(evaluated(obj)), bpy.context.evaluated_depsgraph_get()
    bare = obj.copy()
    bare.data = mesh = obj.data.copy()
    bare.modifiers.remove(stack.find(bare))
    bpy.context.scene.collection.objects.link(bare)
    surface = inputs.survey(obj, evaluated(bare))
    offsets = displace(surface, *inputs.job(obj, bpy.context.scene, depsgraph)).offset[: surface.vertex_count]
    expected = positions(evaluated(bare)) + offsets
    bpy.data.batch_remove([bare, mesh])
    assert np.abs(shown - expected).max() < 1e-4
    return 1


@pytest.mark.parametrize("seed", range(6))
def test_random_use(seed, tmp_path, capfd):
    chance, checked = random.Random(seed), 0
    choices = actions(chance, tmp_path)
    add("ico_sphere")
    ops.displace()
    bpy.ops.ed.undo_push()
    for _ in range(80):
        action = chance.choice(choices)
        try:
            action()
        except RuntimeError as refusal:
            assert "Traceback" not in str(refusal)  # noqa: PT017 - most actions succeed
        except LookupError:  # from `pick`; an operator's own errors arrive as RuntimeError
            pass
        bpy.context.view_layer.update()
        if action not in HISTORY:
            bpy.ops.ed.undo_push()
        checked += sum(assert_fresh(obj) for obj in bpy.context.scene.objects[-2:] if stack.find(obj))
    assert checked
    assert "Traceback" not in "".join(capfd.readouterr())
