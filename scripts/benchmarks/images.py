"""Baking against Cycles' bake of its Noise Texture, at one sample a pixel, and the memory that a huge file takes."""

import subprocess
import sys
import tempfile
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy

import noiseloom
from noiseloom.blender.data.node_writer import NodeWriter

from .timing import Case, Peer, Work

SIZE, OCTAVES, FREQUENCY, PADDING = 2048, 6, 8.0, 16
RECIPE = noiseloom.Recipe(layers=(noiseloom.Layer(frequency=FREQUENCY, octaves=OCTAVES),))
ops: Any = bpy.ops
# Run by a small process of its own, since the peak that Linux reports for a child includes its parent's.
_PEAK = "import os, subprocess, sys; print(os.wait4(subprocess.Popen(sys.argv[1:]).pid, 0)[2].ru_maxrss)"


def _start() -> None:
    ops.wm.read_homefile(use_empty=True)
    noiseloom.register()
    with tempfile.TemporaryDirectory() as folder:
        RECIPE.save(Path(folder) / "recipe.json")
        ops.noiseloom.import_recipe(filepath=str(Path(folder) / "recipe.json"))


def _cycles(margin: int, name: str) -> Work:
    """Of the active object."""
    context: Any = bpy.context
    context.scene.render.engine, context.scene.cycles.samples = "CYCLES", 1
    context.scene.cycles.use_adaptive_sampling = context.scene.cycles.use_denoising = False
    material: Any = bpy.data.materials.new("Noise")
    if bpy.app.version < (5, 0):
        material.use_nodes = True
    material.cycles.emission_sampling = "NONE"
    material.node_tree.nodes.clear()
    nodes = NodeWriter(material.node_tree)
    noise = nodes.add("ShaderNodeTexNoise", nodes.add("ShaderNodeTexCoord").outputs["Object"])
    noise.inputs["Scale"].default_value, noise.inputs["Detail"].default_value = FREQUENCY, OCTAVES - 1
    if name == "HEIGHT":
        shader = nodes.add("ShaderNodeEmission", noise.outputs[0])
    else:
        bump, shader = nodes.add("ShaderNodeBump"), nodes.add("ShaderNodeBsdfDiffuse")
        nodes.feed(bump.inputs["Height"], noise.outputs[0])
        nodes.feed(shader.inputs["Normal"], bump.outputs[0])
    nodes.add("ShaderNodeOutputMaterial", shader.outputs[0])
    image = bpy.data.images.new("Cycles", SIZE, SIZE, float_buffer=True, is_data=True)
    material.node_tree.nodes.active = nodes.add("ShaderNodeTexImage", image=image, select=True)
    context.object.active_material = material
    return lambda: ops.object.bake(type="EMIT" if name == "HEIGHT" else "NORMAL", margin=margin, margin_type="EXTEND")


def _ours(domain: str, name: str) -> Work:
    return lambda: ops.noiseloom.bake(width=SIZE, height=SIZE, domain=domain, maps={name}, padding=PADDING)


def bakes(_options: Namespace) -> Iterator[Case]:
    _start()
    ops.mesh.primitive_plane_add(size=1)
    cycles, again = _cycles(0, "HEIGHT"), _ours("PLANE", "HEIGHT")

    def both() -> None:
        ops.noiseloom.bake(width=SIZE, height=SIZE)

    def anew(bake: Work) -> None:
        images: Any = bpy.data.images
        bpy.data.batch_remove([image for image in images if image.noiseloom.job])
        bake()

    yield Case(f"{SIZE}² height into an image", again, [Peer("Cycles", cycles, 40)])
    yield Case(f"{SIZE}² height into a new image", lambda: anew(again), [Peer("Cycles", cycles)])
    yield Case(f"{SIZE}² height and normal into images", both, [Peer("Cycles, height only", cycles, 20)])
    yield Case(f"{SIZE}² height and normal into new images", lambda: anew(both), [Peer("Cycles, height only", cycles)])
    for name in ("HEIGHT", "NORMAL"):
        _start()
        ops.mesh.primitive_monkey_add()
        ops.object.subdivision_set(level=2)
        ops.object.convert(target="MESH")
        ops.object.shade_smooth()
        peer = Peer("Cycles", _cycles(PADDING, name), 5)
        yield Case(f"{SIZE}² {name.lower()} through UVs, 16k triangles", _ours("SURFACE", name), [peer])


def huge_file(_options: Namespace) -> Iterator[Case]:
    package = Path(noiseloom.__file__).parent.parent
    with tempfile.TemporaryDirectory() as folder:
        recipe = Path(folder) / "recipe.json"
        RECIPE.save(recipe)
        for suffix in (".png", ".exr", ".raw"):
            path = recipe.with_suffix(suffix)
            bake = [sys.executable, "-m", "noiseloom", "bake", str(recipe), f"--output={path}", "--size=16384", "-q"]
            peak = subprocess.run([sys.executable, "-c", _PEAK, *bake], cwd=package, stdout=subprocess.PIPE, check=True)
            path.unlink()
            print(f"16384² height as {suffix}, peak memory: {int(peak.stdout) * 1024 / 1e6:.0f} MB (target: 500)")
    yield from ()
