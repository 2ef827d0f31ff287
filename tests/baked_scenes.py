"""Read baked images, and render what uses them."""

import tempfile
from pathlib import Path

import bpy
import numpy as np


def pixels(image):
    """(rows from the bottom, columns, RGBA), of an image or its name."""
    image = bpy.data.images[image] if isinstance(image, str) else image
    flat = np.empty(len(image.pixels), np.float32)
    image.pixels.foreach_get(flat)
    return flat.reshape(image.size[1], image.size[0], 4)


def first_layer():
    return bpy.context.scene.noiseloom_recipe.noiseloom.layers[0]


def look_down(span, size, engine="CYCLES"):
    """An orthographic camera above the origin, and a low sun."""
    scene = bpy.context.scene
    scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.camera.data.type, scene.camera.data.ortho_scale, scene.camera.location.z = "ORTHO", span, 5
    sun = bpy.data.objects.new("Sun", bpy.data.lights.new("Sun", "SUN"))
    sun.data.energy, sun.data.angle, sun.data.use_shadow, sun.rotation_euler = 3, 0, False, (0.6, 0.4, 0)
    for obj in (scene.camera, sun):
        scene.collection.objects.link(obj)
    scene.render.resolution_x = scene.render.resolution_y = size
    scene.render.engine, scene.render.image_settings.file_format = engine, "OPEN_EXR"
    scene.cycles.samples, scene.cycles.use_denoising, scene.cycles.max_bounces = 8, False, 0
    scene.eevee.taa_render_samples = 8


def load_pixels(path):
    image = bpy.data.images.load(str(path))
    found = pixels(image)[..., :3]
    bpy.data.images.remove(image)
    return found


def render():
    with tempfile.TemporaryDirectory() as folder:
        bpy.context.scene.render.filepath = str(Path(folder, "render.exr"))
        bpy.ops.render.render(write_still=True)
        return load_pixels(Path(folder, "render.exr"))
