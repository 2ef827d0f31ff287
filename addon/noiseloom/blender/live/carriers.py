"""Hidden objects whose meshes hold a displacement's attributes when the object's own mesh cannot.

That is when earlier modifiers build another mesh, when the mesh is linked or is shared with an object that needs
another result, and when changing it would upset a simulation or shape keys. A finer mesh for renders has its own.
"""

from collections.abc import Iterable, Sequence
from functools import partial

from ..data import built_meshes, displacement_inputs, evaluation, modifiers
from ..data.mesh_results import CONTENT, SOURCE
from ..data.modifiers import CARRIERS
from ..data.types import ID, Mesh, Modifier, Object, Scene, blend_data
from . import scheduler, undo_guard
from .result import Result, Round


class Carrier(Result[Object]):
    """It stays out of the scenes, into which appending brings it, and goes when nothing uses it."""

    collection = "objects"

    @staticmethod
    def applies_to(block: Object) -> bool:
        return block.type == "MESH" and CONTENT in block.data

    def sources(self, block: Object) -> Iterable[ID]:
        return ()

    def update(self, block: Object, now: Round) -> None:
        for collection in block.users_collection if block.name in now.scene.objects else ():
            collection.objects.unlink(block)
        # Carriers run first, so one that a handler replaced has left the depsgraph, which other handlers still read.
        if not scheduler.reader_count(block):
            self.is_unfinished = not evaluation.is_main_thread()
            delete_unused([] if self.is_unfinished else [block])


def _unused(carriers: Iterable[Object]) -> list[Object]:
    """Their counts of users cannot tell, since Blender 5.2 adds one to each input of a modifier whenever it saves."""
    local = [carrier for carrier in carriers if carrier.is_editable]
    users = blend_data().user_map(subset=local) if local else {}
    return [carrier for carrier in local if not users[carrier]]


def delete_unused(carriers: Iterable[Object]) -> None:
    if unused := _unused(carriers):
        blend_data().batch_remove([*unused, *(carrier.data for carrier in unused if carrier.data.users == 1)])


def create(obj: Object, mesh: Mesh, content: str) -> Object:
    mesh.name, mesh[CONTENT] = f".{obj.name} Noiseloom", content
    mesh.materials.clear()
    carrier = blend_data().objects.new(mesh.name, mesh)
    carrier.hide_viewport = carrier.hide_render = carrier.hide_select = True
    scheduler.result_of(Carrier, carrier)
    return carrier


def build(obj: Object, builders: list[Modifier], scene: Scene, source: str, may_keep: bool) -> None:
    """With `may_keep`, the present carriers stay if the builders still make the same meshes."""
    uses = (False, True)[: 1 + built_meshes.differ_in_render(builders)]
    meshes = [built_meshes.rest_mesh(obj, builders, scene, for_render) for for_render in uses]
    try:
        contents = [str(displacement_inputs.fingerprint(obj, mesh)) for mesh in meshes]
        if not (may_keep and contents == [carrier.data[CONTENT] for carrier in modifiers.carriers(obj)]):
            for mesh in meshes:
                mesh[SOURCE] = source
            replace(obj, [create(obj, *pair) for pair in zip(meshes, contents, strict=True)])
    finally:
        blend_data().batch_remove([mesh for mesh in meshes if not mesh.users])


def replace(obj: Object, carriers: Sequence[Object], inputs: tuple[str, ...] = CARRIERS) -> None:
    old = modifiers.carriers(obj, inputs)
    modifiers.set_inputs(modifiers.ours(obj), dict.fromkeys(inputs))
    for name, carrier in zip(inputs, carriers, strict=False):
        undo_guard.link(obj, partial(_get, name), partial(_set, name), carrier)
    for carrier in _unused(carrier for carrier in old if scheduler.reader_count(carrier) <= 1):
        carrier.data.clear_geometry()  # A long render may drop one in each frame before any can be deleted.
        carrier.data.pop(SOURCE, None)  # Undo may bring it back as it is now.
        scheduler.wake(carrier)


def _get(name: str, obj: Object) -> Object | None:
    carrier: Object | None = modifiers.get_input(modifiers.ours(obj), name)
    return carrier


def _set(name: str, obj: Object, carrier: Object | None) -> None:
    modifiers.set_inputs(modifiers.ours(obj), {name: carrier})
