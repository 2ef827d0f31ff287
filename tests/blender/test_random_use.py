"""Seeded random sequences of what users do.

Nothing may raise but a refusal, no result may go stale, and all that the user made must be in the saved file.
"""

import os
import random
import shutil

import bpy
import numpy as np
import pytest

import noiseloom
from baked_scenes import pixels
from meshes import add, evaluated, positions, select
from noiseloom.blender.data import displacement_inputs, modifiers
from noiseloom.blender.live import scheduler
from noiseloom.geometry.displacement import displace
from users_work import holds_pixels, material, scatter, set_pixels
from users_work import reopen as saved

ops = bpy.ops.noiseloom
MODIFIERS = ["SUBSURF", "MIRROR", "TRIANGULATE", "SOLIDIFY", "SIMPLE_DEFORM"]
HISTORY = [bpy.ops.ed.undo, bpy.ops.ed.redo]


class Ledger:
    """What the user has made. Each thing has a mark that outlasts renaming and copying."""

    def __init__(self):
        self.marks, self.paintings, self.count = set(), {}, 0

    def mark(self, block):
        self.count += 1
        block["mark"] = f"{type(block).__name__} {self.count}"
        self.marks.add(block["mark"])
        return block

    def forget_what_is_gone(self):
        """After the user has deleted something, or undone making it."""
        objects = [obj for scene in bpy.data.scenes for obj in scene.objects]
        used = [slot.material for obj in objects for slot in obj.material_slots]
        used += [getattr(modifier, "node_group", None) for obj in objects for modifier in obj.modifiers]
        kept = [block for block in marked() if block in used or block.use_fake_user or block.id_type == "IMAGE"]
        self.marks &= {block["mark"] for block in kept if block.is_editable}

    def assert_all_is_there(self):
        assert self.marks <= {block["mark"] for block in marked()}
        for mark in self.marks & self.paintings.keys():
            assert holds_pixels(self.paintings[mark]), mark


def marked():
    kinds = (bpy.data.materials, bpy.data.textures, bpy.data.images, bpy.data.node_groups)
    return [block for kind in kinds for block in kind if "mark" in block]


def actions(chance, folder, ledger):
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

    def editable():
        return pick([obj for obj in bpy.context.scene.objects if obj.is_editable and obj.type == "MESH"])

    def modify(kind, is_first):
        obj = editable()
        if len(evaluated(obj).vertices) < 500:
            obj.modifiers.new(kind, kind)
            obj.modifiers.move(len(obj.modifiers) - 1, 0 if is_first else len(obj.modifiers) - 1)

    def own_scatter():
        obj = editable()
        ledger.mark(scatter(obj))
        obj.modifiers.move(len(obj.modifiers) - 1, 0)

    def own_material():
        if (obj := editable()).data.is_editable:
            obj.data.materials.append(ledger.mark(material()))
            obj.active_material_index = len(obj.material_slots) - 1

    def edit_recipe():
        if (texture := pick(bpy.data.textures)).is_editable:
            chance.choice(texture.noiseloom.layers[:]).frequency = chance.uniform(0.5, 3)
            if "mark" not in texture:
                ledger.mark(texture)

    def paint():
        # An image that was set aside is a plain one, whose changes Blender asks the user to save.
        if (image := pick(bpy.data.images)).is_editable and image.size[0] and image.noiseloom.job:
            values = pixels(image)
            values[chance.randrange(len(values)), 0, 0] = chance.random()
            mark = image.get("mark") or ledger.mark(image)["mark"]
            ledger.paintings[mark] = set_pixels(image, values)

    def lose_a_file():
        reopen(with_addon=True)
        if (image := pick(bpy.data.images)).is_editable and image.packed_file and "mark" not in image:
            image.unpack(method="WRITE_LOCAL")
            bpy.ops.wm.save_mainfile()
            shutil.rmtree(folder / "textures")
            bpy.ops.wm.revert_mainfile()

    def fail_to_write(write):
        (folder / "a file").touch()
        write(filepath=str(folder / "a file" / "map.png"))

    def unmaking(action):
        def unmake():
            action()
            bpy.context.view_layer.update()
            ledger.forget_what_is_gone()

        unmake.is_history = action in HISTORY
        return unmake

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
        *[edit_recipe, nudge, paint, own_material, ops.create_material] * 2,
        *[lambda: select(pick(bpy.context.scene.objects))] * 3,
        *map(unmaking, HISTORY * 3),
        *(own_scatter, lose_a_file, ops.displace),
        lambda: ops.bake_detail(width=8, height=8),
        lambda: ops.bake(width=8, height=8, domain="SURFACE", maps={"COLOR"}),
        lambda: setattr(pick(bpy.data.images).noiseloom, "use_live", chance.random() < 0.7),
        lambda: fail_to_write(chance.choice([ops.export_maps, ops.export_recipe, bpy.ops.wm.save_as_mainfile])),
        lambda: setattr(layer(), "drift", (chance.random(), 0, 0)),
        lambda: setattr(editable().noiseloom, "strength", chance.random()),
        *[lambda: modify(chance.choice(MODIFIERS), is_first=chance.random() < 0.6)] * 2,
        unmaking(lambda: (obj := editable()).modifiers.remove(pick(obj.modifiers))),
        unmaking(lambda: bpy.ops.object.modifier_apply(modifier=pick(editable().modifiers).name)),
        lambda: bpy.ops.object.modifier_copy(modifier=pick(editable().modifiers).name),
        unmaking(lambda: (select(editable(), editable()), bpy.ops.object.make_links_data(type="MODIFIERS"))),
        lambda: bpy.ops.object.duplicate(linked=chance.random() < 0.5),
        lambda: bpy.ops.transform.translate(value=(chance.random(), 0, 0)),
        lambda: [bpy.ops.object.editmode_toggle() for _ in range(2)],
        unmaking(bpy.ops.object.delete),
        lambda: pick([*bpy.data.objects, *bpy.data.textures, *bpy.data.images]).rename(f"é {chance.random()}"),
        unmaking(lambda: bpy.data.batch_remove([pick([*bpy.data.textures, *bpy.data.images, *bpy.data.node_groups])])),
        lambda: bpy.context.scene.frame_set(chance.randrange(9)),
        lambda: bpy.ops.scene.new(type=chance.choice(["LINK_COPY", "FULL_COPY"])),
        lambda: (noiseloom.unregister(), noiseloom.register()),
        lambda: reopen(with_addon=chance.random() < 0.5),
        lambda: fetch(chance.choice([bpy.ops.wm.append, bpy.ops.wm.link])),
    ]


def assert_fresh(obj):
    """The object shows what working its displacement out from scratch gives."""
    modifier = modifiers.find(obj)
    if (
        not obj.is_editable
        or modifiers.get_input(modifier, "Baked")
        or not obj.noiseloom.recipe
        or scheduler.problem(obj)
        or obj.modifiers[-1] != modifier
        or modifiers.stack(obj).is_posed
    ):
        return 0
    shown, depsgraph = positions(evaluated(obj)), bpy.context.evaluated_depsgraph_get()
    bare = obj.copy()
    bare.data = mesh = obj.data.copy()
    bare.modifiers.remove(modifiers.find(bare))
    bpy.context.scene.collection.objects.link(bare)
    surface = displacement_inputs.survey(obj, evaluated(bare))
    offsets = displace(surface, *displacement_inputs.read(obj, bpy.context.scene, depsgraph)).offset[
        : surface.vertex_count
    ]
    expected = positions(evaluated(bare)) + offsets
    bpy.data.batch_remove([bare, mesh])
    assert np.abs(shown - expected).max() < 1e-4
    return 1


@pytest.mark.parametrize("seed", range(int(os.environ.get("NOISELOOM_SEQUENCES", "10"))))
def test_random_use(seed, tmp_path, capfd):
    chance, checked, ledger = random.Random(seed), 0, Ledger()
    choices = actions(chance, tmp_path, ledger)
    add("ico_sphere")
    ledger.mark(material())
    bpy.context.object.active_material = bpy.data.materials[0]
    ops.displace()
    ops.bake(width=8, height=8)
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
        if not getattr(action, "is_history", False):
            bpy.ops.ed.undo_push()
        checked += sum(assert_fresh(obj) for obj in bpy.context.scene.objects[-2:] if modifiers.find(obj))
    assert checked
    saved(tmp_path / "end.blend", with_addon=False)
    ledger.assert_all_is_there()
    printed = "".join(capfd.readouterr())
    assert "Traceback" not in printed, printed[printed.index("Traceback") :][:3000]
