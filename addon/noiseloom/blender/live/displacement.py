"""Keep a displaced object up to date, redoing only what a change touched."""

from collections.abc import Iterator
from typing import NamedTuple

from ...geometry.surface import Surface
from ..data import (
    applied_meshes,
    built_meshes,
    datablocks,
    displacement_inputs,
    keyframes,
    masks,
    mesh_results,
    modifiers,
    ownership,
    renaming,
    surfaces,
)
from ..data.mesh_results import SOURCE, Inputs
from ..data.modifiers import Stack
from ..data.types import ID, Depsgraph, Mesh, Object, Scene
from ..nodes import modifier_stack
from . import carriers, migration, scheduler
from .borrowers import Borrower
from .result import Result, Round


class Request(NamedTuple):
    """What an object needs at one moment. Objects whose stamps are equal share one stored result."""

    inputs: Inputs
    stack: Stack
    source: str  # A checksum of all that the surface depends on.
    stamp: str
    scene: Scene
    depsgraph: Depsgraph | None


class Displacement(Result[Object]):
    collection = "objects"

    def __init__(self, block: Object) -> None:
        super().__init__(block)
        self.mesh_uid = block.data.session_uid
        self.checksum: tuple[object, int] | None = None  # Of the mesh, after the settings that it was taken for.
        self.surfaces: dict[tuple[int, str], Surface] = {}  # By mesh and source.
        self.was_rebuilt = False  # Blender has run the object's modifiers since the last update.
        self.is_dragged = False  # Blender's next report is of a slider that we have followed already.

    @staticmethod
    def applies_to(block: Object) -> bool:
        if block.type != "MESH":
            return False
        is_ours = modifiers.find(block) or modifiers.with_role(block, modifiers.FOLLOW)
        return bool(is_ours) or applied_meshes.was_applied_by_blender(block) or migration.was_applied(block)

    def sources(self, block: Object) -> list[ID | None]:
        if not modifiers.find(block):
            return []
        settings = block.noiseloom
        return [block.data, settings.recipe, settings.space_object, *modifiers.carriers(block, migration.slots(block))]

    def notice(self, reshaped: set[int] | None) -> None:
        if reshaped is None or (self.mesh_uid in reshaped and not self.is_dragged):
            self.checksum = None
        self.was_rebuilt |= bool(reshaped and self.uid in reshaped and not self.is_dragged)
        self.is_dragged = False

    @masks.unchanging()
    def update(self, block: Object, now: Round) -> None:
        obj, scene = block, now.scene
        if not obj.data.is_editmode:
            migration.upgrade_object(obj)
            if applied_meshes.was_applied_by_blender(obj):
                applied_meshes.adopt(obj)
        if not modifiers.find(obj):
            modifier_stack.keep_follower(obj, is_wanted=False)
            return
        # The evaluated object does not have the settings that are adopted here yet.
        depsgraph = None if ownership.adopt_copied_settings(obj) else now.depsgraph
        renaming.follow(obj)
        is_hidden = not obj.evaluated_get(now.depsgraph).is_evaluated
        is_sculpted = obj.mode == "SCULPT" and not (now.is_new_frame or now.is_render or now.is_for_file)
        if is_hidden or is_sculpted or obj.data.is_editmode:
            self.checksum = None  # Blender does not report every edit to such a mesh.
            self.is_animated |= is_hidden and not obj.hide_render and obj.name in scene.objects
            if not (now.is_for_file and not obj.data.is_editmode):
                return
            scene = _scene_of(obj, scene)
        self.refresh(obj, scene, depsgraph)
        if now.is_render:
            keyframes.evaluate_again(obj)

    def store(self, block: Object) -> None:
        if modifiers.find(block):
            migration.drop_old_frames(block)

    def refresh(self, obj: Object, scene: Scene, depsgraph: Depsgraph | None, needs_carrier: bool = False) -> None:
        """Without a depsgraph, the settings are read from the original datablocks."""
        self.follows_time = self.is_animated = False
        is_baked = modifiers.is_baked(obj)
        # The modifier of a baked object reads its frames, but its maps still need the carriers at the present frame.
        if not is_baked or (obj.noiseloom.recipe and scheduler.reader_count(obj)):
            request = self.request(obj, scene, depsgraph)
            self.follows_time = request.inputs.recipe.moves()
            is_keyed = obj.animation_data or obj.noiseloom.recipe.animation_data
            is_moved = request.inputs.to_noise is not None or not built_meshes.are_predictable(request.stack.builders)
            self.is_animated = bool(self.follows_time or is_keyed or is_moved)
            if not is_baked:
                self._find_room(obj, request, needs_carrier)
            if not is_baked or self._may_keep_carriers(obj, request):
                self._compute(obj, request)
        has_creases = any(map(mesh_results.has_corner_normals, modifiers.result_meshes(obj)))
        modifier_stack.configure(obj, modifiers.stack(obj), has_creases, bool(scheduler.readers(obj, Borrower)))

    def request(self, obj: Object, scene: Scene, depsgraph: Depsgraph | None) -> Request:
        inputs, stack = displacement_inputs.read(obj, scene, depsgraph), modifiers.stack(obj)
        reading = displacement_inputs.reading(obj, stack.builders, depsgraph)
        key = (obj.data.session_uid, len(obj.data.vertices), obj.vertex_groups.keys(), reading)
        if self.checksum is None or self.checksum[0] != key:
            self.mesh_uid = obj.data.session_uid
            self.checksum = key, displacement_inputs.checksum(obj, stack.builders)
        source = repr((self.checksum[1], reading))
        return Request(inputs, stack, source, mesh_results.stamp(inputs, source, stack.is_posed), scene, depsgraph)

    def needs_building(self, obj: Object, request: Request) -> bool:
        """Whether its carriers might not be what its modifiers build now."""
        is_same = all(mesh.get(SOURCE) == request.source for mesh in modifiers.result_meshes(obj))
        return not (is_same and built_meshes.are_predictable(request.stack.builders))

    def surface(self, obj: Object, mesh: Mesh) -> Surface:
        """Of one of its result meshes, as of the last update."""
        known = (surface for (uid, _), surface in self.surfaces.items() if uid == mesh.session_uid)
        return (self.checksum and not self.problem and next(known, None)) or displacement_inputs.survey(obj, mesh)

    def _find_room(self, obj: Object, request: Request, needs_carrier: bool) -> None:
        """Choose the meshes that hold the result: the object's own, its carriers, another object's, or new ones."""
        builders, present, was_rebuilt = request.stack.builders, modifiers.carriers(obj), self.was_rebuilt
        self.was_rebuilt = False
        if not needs_carrier and _can_hold(obj, request) and self._may_write(obj.data, obj.data, request):
            carriers.replace(obj, [])
            return
        may_keep = self._may_keep_carriers(obj, request)
        if may_keep and not (was_rebuilt and not built_meshes.are_predictable(builders)):
            return
        theirs = (modifiers.carriers(twin) for holder in (obj.data, *present[:1]) for _, twin in self._others(holder))
        equal = (
            some
            for some in theirs
            if _are_built(some, request) and mesh_results.is_current(some[0].data, request.stamp)
        )
        if shared := next(equal, None):
            carriers.replace(obj, shared)
        else:
            carriers.build(obj, builders, request.scene, request.source, may_keep)
        if mesh_results.state(obj.data) and all(modifiers.carriers(twin) for _, twin in self._others(obj.data)):
            mesh_results.clear(obj.data)

    def _may_keep_carriers(self, obj: Object, request: Request) -> bool:
        present = modifiers.carriers(obj)
        return _are_built(present, request) and all(self._may_write(one, one.data, request) for one in present)

    def _may_write(self, holder: Object | Mesh, mesh: Mesh, request: Request) -> bool:
        """Whether all that rely on a carrier, or on the object's own mesh, want the same result."""
        if mesh_results.is_current(mesh, request.stamp):
            return True
        others = list(self._others(holder))
        has_plain_users = holder == mesh and len(others) + 1 < datablocks.user_count(mesh)
        relying = (pair for pair in others if mesh in modifiers.result_meshes(pair[1]))
        is_free = holder.is_editable and not has_plain_users
        return is_free and all(_stamp(*pair, request) == request.stamp for pair in relying)

    def _others(self, holder: ID) -> Iterator[tuple["Displacement", Object]]:
        """The other displaced objects that use a mesh or a carrier."""
        for other in scheduler.readers(holder, Displacement):
            if other is not self and (obj := other.find()) and modifiers.find(obj):
                yield other, obj

    def _compute(self, obj: Object, request: Request) -> None:
        meshes = {(mesh.session_uid, request.source): mesh for mesh in modifiers.result_meshes(obj)}
        self.surfaces = {key: kept for key, kept in self.surfaces.items() if key in meshes}
        for key, mesh in meshes.items():
            if not mesh_results.is_current(mesh, request.stamp):
                if key not in self.surfaces:
                    self.surfaces[key] = displacement_inputs.survey(obj, mesh)
                mesh_results.store(mesh, self.surfaces[key], request.inputs, request.stamp, request.stack.is_posed)


def _can_hold(obj: Object, request: Request) -> bool:
    """Whether the object's own mesh is a fit place for the result."""
    mesh = obj.data
    # Each change to a mesh restarts its object's simulations, and makes a render forget its shape keys' keyframes.
    is_sensitive = request.stack.is_simulated or obj.rigid_body or (mesh.shape_keys and mesh.shape_keys.animation_data)
    # An applied mesh has heights and slopes of its own, which its materials read.
    if request.stack.builders or is_sensitive or applied_meshes.is_applied(obj) or not datablocks.is_local(mesh):
        return False
    # A change to a shared mesh wakes all its users, so one that has gone its own way stays on its carriers.
    is_apart = request.inputs.to_noise is not None or modifiers.carriers(obj)
    return not (is_apart and datablocks.is_shared(mesh)) or mesh_results.is_current(mesh, request.stamp)


def _are_built(candidates: list[Object], request: Request) -> bool:
    return bool(candidates) and all(carrier.data.get(SOURCE) == request.source for carrier in candidates)


def _scene_of(obj: Object, present: Scene) -> Scene:
    """The scene whose frame the object shows."""
    scenes = surfaces.scenes_of(obj)
    return scenes[0] if scenes and present not in scenes else present


def _stamp(result: Displacement, obj: Object, like: Request) -> str | None:
    """None for an object that keeps what it has, because it is baked or broken."""
    try:
        return (
            None if modifiers.is_baked(obj) else result.request(obj, _scene_of(obj, like.scene), like.depsgraph).stamp
        )
    except ValueError:
        return None


def refresh_early(obj: Object, scene: Scene) -> None:
    """For a change of settings that no unevaluated edit of the mesh can accompany.

    Blender reports any change to an object as one to its mesh too. Left to the next round, that would cost a checksum
    of the mesh and a second run of the modifiers.
    """
    if modifiers.find(obj) and obj.mode == "OBJECT" and not obj.data.is_editmode:
        result = scheduler.result_of(Displacement, obj)
        with scheduler.working_on(result), masks.unchanging():
            migration.upgrade_object(obj)
            ownership.claim(obj)
            result.refresh(obj, scene, None)
        result.is_dragged = True
        obj.update_tag(refresh={"OBJECT"})  # There has to be a report even if nothing changed.
