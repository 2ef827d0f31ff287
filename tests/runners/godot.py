"""Execute shaders in the Godot executable that `scripts/test.py --godot` names. It needs a display."""

import json
import os
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

EXECUTABLE = os.environ.get("NOISELOOM_GODOT")

# The picture has 8 bits a channel, so each float takes two rows of pixels.
_SAMPLER = """
shader_type canvas_item;
render_mode blend_disabled, unshaded;
#include "res://noise{index}.gdshaderinc"
uniform sampler2D points : filter_nearest;
void fragment() {{
    vec4 point = texelFetch(points, ivec2(int(FRAGCOORD.x), 0), 0);
    vec3 gradient;
    float value = noiseloom_gradient(point.xyz, point.w, gradient);
    vec4 results = vec4(value, gradient);
    int row = int(UV.y * 8.0);
    uint bits = floatBitsToUint(results[row / 2]) >> uint(16 * (row % 2));
    COLOR = vec4(float(bits & 255u), float((bits >> 8u) & 255u), 0.0, 255.0) / 255.0;
}}
"""
_SCRIPT = """
extends SceneTree

func viewport(size):
    var view = SubViewport.new()
    view.size = size
    view.render_target_update_mode = SubViewport.UPDATE_ONCE
    root.add_child(view)
    return view

func material(path, uniforms):
    var made = ShaderMaterial.new()
    made.shader = load(path)
    for name in uniforms:
        made.set_shader_parameter(name, uniforms[name])
    return made

func save(view, name):
    await process_frame
    await RenderingServer.frame_post_draw
    var image = view.get_texture().get_image()
    image.convert(Image.FORMAT_RGB8)
    FileAccess.open("res://" + name, FileAccess.WRITE).store_buffer(image.get_data())

func sample(index, count, uniforms):
    var points = FileAccess.get_file_as_bytes("res://points%d" % index)
    var image = Image.create_from_data(count, 1, false, Image.FORMAT_RGBAF, points)
    uniforms.points = ImageTexture.create_from_image(image)
    var view = viewport(Vector2i(count, 8))
    var rectangle = ColorRect.new()
    rectangle.size = view.size
    rectangle.material = material("res://sampler%d.gdshader" % index, uniforms)
    view.add_child(rectangle)
    await save(view, "results%d" % index)

func _initialize():
{statements}
    quit()
"""


def run(folder: Path, statements: Sequence[str]) -> None:
    """The statements may use `viewport`, `material`, `save` and `sample`."""
    (folder / "project.godot").write_text("config_version=5\n")
    (folder / "run.gd").write_text(_SCRIPT.format(statements="\n".join(f"    {line}" for line in statements)))
    command = [EXECUTABLE, "--rendering-method", "gl_compatibility", "--audio-driver", "Dummy", "--script", "run.gd"]
    log = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True, timeout=600)
    assert "SHADER ERROR" not in log.stderr, log.stderr[-3000:]


def sample(folder: Path, jobs: Sequence[tuple[str, np.ndarray, Mapping[str, float]]]) -> list[np.ndarray]:
    """For each include's text, points (n, 4) and uniforms: the value and the gradient (n, 4)."""
    for index, (include, points, _) in enumerate(jobs):
        (folder / f"noise{index}.gdshaderinc").write_text(include, "utf-8")
        (folder / f"sampler{index}.gdshader").write_text(_SAMPLER.format(index=index))
        points.astype("<f4").tofile(folder / f"points{index}")
    run(folder, [f"await sample({k}, {len(points)}, {json.dumps(given)})" for k, (_, points, given) in enumerate(jobs)])
    pictures = [np.fromfile(folder / f"results{k}", np.uint8).reshape(4, 2, -1, 3) for k in range(len(jobs))]
    return [picture[..., :2].transpose(2, 0, 1, 3).copy().reshape(-1, 16).view("<f4") for picture in pictures]
