"""Keep a baked image in step with its recipe, with undo, and with the file.

Packing an image takes several times as long as baking it. So an image that follows its recipe is packed only when the
file is saved, and is computed again if Blender drops its pixels. One that stops following is packed at once.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ...imaging.domains import Domain
from ...imaging.job import Job
from ...imaging.steps import Task
from ..data import applied_meshes, bake_jobs, images, modifiers, pixels, surfaces
from ..data.pixels import Condition
from ..data.types import ID, Depsgraph, Image, Object, Scene, Texture
from ..gpu import maps
from ..nodes import baked_material
from . import migration, scheduler
from .displacement import Displacement
from .result import Result, Round


class _Work(NamedTuple):
    task: Task[dict[str, maps.BakedMap]]
    job: Job
    stamp: str


class BakedImage(Result[Image]):
    collection = "images"

    def __init__(self, block: Image) -> None:
        super().__init__(block)
        self.work: _Work | None = None
        self.written: dict[str, None] = {}  # The checksums of all that we wrote, with the latest last.
        self.was_undone = False  # Since the last time that it was stored, an undo may have taken back its packed file.
        self.checked_file = ("", "")  # The path, and the checksum of the pixels that it was compared with.
        # The surface of the last bake, after its stamp. With it a map stays put on a posed mesh.
        self.surface: tuple[str, Domain | None] = ("", None)

    @staticmethod
    def applies_to(block: Image) -> bool:
        return images.is_baked(block)

    def sources(self, block: Image) -> list[ID | None]:
        state = block.noiseloom
        textures = [state.recipe, *bake_jobs.packed_recipes(state.recipe)] if state.recipe else []
        actions = [texture.animation_data.action for texture in textures if texture and texture.animation_data]
        # Deleting an object is reported as a change to its scene.
        return [*textures, *actions, state.object, *(surfaces.scenes_of(state.object) if state.object else ())]

    def notice(self, reshaped: set[int] | None) -> None:
        self.was_undone |= reshaped is None

    def has_changed_unreported(self) -> bool:
        return bool((image := self.find()) and self._has_new_file(image))

    def update(self, block: Image, now: Round) -> None:
        image, state = block, block.noiseloom
        if self._has_new_file(image):
            self.checked_file = image.filepath_raw, state.checksum
            self.store(image)
        migration.upgrade_image(image)
        self._follow_object(image)
        self.follows_time = self.is_animated = False
        is_outdated = self._is_outdated(image)
        job, stamp = images.stored_job(image), state.stamp
        if not _follows(image):
            self.work = None
            if is_outdated:
                self._restore(image, now)
            if state.packed_checksum != state.checksum:
                self.store(image)
            return
        # An object that is in no scene shows through a collection's instances.
        scenes = surfaces.scenes_of(state.object) if state.object else []
        if (scenes and now.scene not in scenes) or (state.object and state.object.data.is_editmode):
            return
        if bake_jobs.is_keyed(state.recipe, job.area) and (now.is_new_frame or now.is_render):
            return  # A flipbook holds all frames, wherever the playhead is.
        look = None if state.recipe.is_editable else job.look
        try:
            wanted = bake_jobs.current(state.recipe, job.area, state.object, now.scene, now.depsgraph, look)
            wanted = bake_jobs.with_keyframes(wanted, state.recipe, now.scene, now.depsgraph)
        except ValueError:
            if is_outdated:
                self._restore(image, now)
            raise
        self.follows_time = job.area.frame_count == 1 and wanted.moves()
        self.is_animated = self.follows_time or bool(state.recipe.animation_data)
        wanted_stamp = surfaces.stamp(state.object, state.recipe)
        if not is_outdated and (wanted.signature(state.map), wanted_stamp) == (job.signature(state.map), stamp):
            self.work = None
            return
        # Work under way goes on, so that a slider's drag shows something. The next turn then catches up.
        if now.seconds_left > 0:
            if self.work is None or now.deadline == math.inf:
                self.work = self._start(image, wanted, wanted_stamp, now)
            self._advance(image, now.seconds_left)
        self.is_unfinished = now.deadline < math.inf

    def store(self, block: Image) -> None:
        state = block.noiseloom
        if self.work:
            self._advance(block, math.inf)
        seems_packed = not block.is_dirty and block.packed_files and state.packed_checksum == state.checksum
        was_undone, self.was_undone = self.was_undone, False
        if seems_packed and not (was_undone and block.has_data):
            return
        condition = self.examine(block)
        if condition is Condition.PAINTED:
            _freeze(block)
        elif condition is Condition.CURRENT and not seems_packed:
            had_file = block.source == "FILE" and not block.packed_files
            pixels.pack(block)
            if had_file and block.packed_files:
                # Otherwise Reload would pack that file in place of these pixels.
                block.filepath_raw = block.packed_files[0].filepath = ""
            state.packed_checksum = state.checksum

    def examine(self, image: Image) -> Condition:
        migration.upgrade_image(image)
        return pixels.examine(image, self.written)

    def show(self, image: Image, job: Job, baked: maps.BakedMap, stamp: str) -> None:
        """Overwrite the pixels. The caller has made sure that they are not the user's."""
        state, before = image.noiseloom, images.stored_job(image).look if image.noiseloom.job else job.look
        written = pixels.write(image, job, baked.tiles)
        self.written[written] = self.written.pop(written, None)
        state.job, state.stamp, state.span = job.to_json(), stamp, baked.span
        self.work, self.surface = None, (stamp, job.surface)
        if (before.green, before.normal_space) != (job.look.green, job.look.normal_space):
            baked_material.refit(image)

    def _follow_object(self, image: Image) -> None:
        """The maps of a displaced mesh belong to its displacement, whichever recipe that takes."""
        state, obj = image.noiseloom, image.noiseloom.object
        if obj and not surfaces.scenes_of(obj) and not obj.users_collection and not obj.use_fake_user:
            state.object = None  # type: ignore[assignment]  # Or the image would keep a deleted object in the file.
        elif obj and state.stamp and state.use_live and obj.type == "MESH":
            recipe = obj.noiseloom.recipe if modifiers.find(obj) else None
            if recipe and recipe != state.recipe and state.map not in images.of(recipe, obj):
                state.recipe = recipe
            elif not modifiers.find(obj) and applied_meshes.is_applied(obj):
                state.use_live = False

    def _has_new_file(self, image: Image) -> bool:
        """Save As makes the image read a file that has seldom kept its values, also in a copy or an autosave."""
        reads_a_file = image.source == "FILE" and not (image.is_dirty or image.packed_files)
        return reads_a_file and (image.filepath_raw, image.noiseloom.checksum) != self.checked_file

    def _is_outdated(self, image: Image) -> bool:
        """Undo takes back an image's job but not its pixels, and Blender can drop the pixels but keep the job."""
        state = image.noiseloom
        job_went_back = next(reversed(self.written), state.checksum) != state.checksum
        if state.is_painted or not (job_went_back or pixels.may_have_been_dropped(image)):
            return False
        condition = self.examine(image)
        # A tiled image goes by its packed files, which undo does take back, though not the pixels read from them.
        return condition is Condition.OUTDATED or (
            condition is Condition.CURRENT and job_went_back and image.source == "TILED"
        )

    def _restore(self, image: Image, now: Round) -> None:
        """Compute the image's own job again."""
        state = image.noiseloom
        if not images.has_sources(image) or state.stamp != surfaces.stamp(state.object, state.recipe):
            if image.packed_files and state.packed_checksum == state.checksum:
                image.reload()
                return
            if state.stamp or not images.has_sources(image):
                raise ValueError("its pixels were not saved, and what they were baked from has changed; bake it again")
        self.work = self._start(image, images.stored_job(image), state.stamp, now)
        self._advance(image, math.inf)

    def _start(self, image: Image, job: Job, stamp: str, now: Round) -> _Work:
        state, (known, surface) = image.noiseloom, self.surface
        if surface and known == stamp and state.map != "packed":  # Its channels may come to need more of the mesh.
            job = replace(job, surface=surface)
        else:
            job = on_surface(job, [state.map], state.recipe, state.object, now.scene, now.depsgraph)
        device = "CPU" if now.is_render else now.scene.noiseloom_bake.device  # A render has the GPU.
        return _Work(maps.compute(job, [state.map], device), job, stamp)

    def _advance(self, image: Image, seconds: float) -> None:
        work, self.work = self.work, None
        assert work
        if not work.task.advance(seconds):
            self.work = work
        elif (condition := self.examine(image)) is Condition.PAINTED:
            _freeze(image)
        elif condition is Condition.MISSING:
            raise ValueError(f"its file {image.filepath} is missing; find it, or bake again")
        else:
            self.show(image, work.job, work.task.result[image.noiseloom.map], work.stamp)


def _follows(image: Image) -> bool:
    state = image.noiseloom
    # Without their displacement, the maps of a displaced mesh could not be made again.
    lost_displacement = state.stamp and not surfaces.is_displaced(state.object, state.recipe)
    return bool(state.use_live and not state.is_painted and images.has_sources(image) and not lost_displacement)


def _freeze(image: Image) -> None:
    state = image.noiseloom
    state.use_live, state.is_painted, state.packed_checksum = False, True, state.checksum
    pixels.pack(image)
    image.use_fake_user = True


def on_surface(
    job: Job, names: Sequence[str], texture: Texture, obj: Object | None, scene: Scene, depsgraph: Depsgraph
) -> Job:
    """The job with the object's surface, if it is for one."""
    if job.area.domain != "surface":
        return job
    if (reason := surfaces.obstacle(obj)) or obj is None:
        raise ValueError(reason)
    channels = [channel for name in names for _, channel in job.channels(name, is_float=True)]
    try:
        if not surfaces.is_displaced(obj, texture):
            return replace(job, surface=surfaces.read(obj, job.area, channels, depsgraph))
        if reason := scheduler.problem(obj):
            raise ValueError(reason)
        at_rest = scheduler.result_of(Displacement, obj).surface(obj, modifiers.result_meshes(obj)[-1])
        return replace(job, surface=surfaces.read_displaced(obj, at_rest, job.area, channels, scene, depsgraph))
    except ValueError as error:
        raise ValueError(f"Cannot bake {obj.name}: {error}") from None


def show_baked(image: Image, job: Job, baked: maps.BakedMap, stamp: str) -> Image:
    """For a bake that the user asked for. Returns the image that shows it, which is another if this one was painted."""
    result, state = scheduler.result_of(BakedImage, image), image.noiseloom
    if state.job and (state.is_painted or result.examine(image) is Condition.PAINTED):
        image = images.set_aside(image)
        result = scheduler.result_of(BakedImage, image)
    result.show(image, job, baked, stamp)
    result.problem = ""
    scheduler.wake(image)
    return image
