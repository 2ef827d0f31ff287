"""Execute exported three.js modules, reading float render targets back."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pytest

from . import browser

LINUX_ONLY = pytest.mark.linux_only(reason="It runs Linux's Chromium")
_TOOLS = """
import * as THREE from "three";
const renderer = new THREE.WebGLRenderer();

function pixels(object, camera, width, height) {
  const target = new THREE.WebGLRenderTarget(width, height, { type: THREE.FloatType });
  const floats = new Float32Array(4 * width * height);
  object.frustumCulled = false;
  renderer.setClearAlpha(0);
  renderer.setRenderTarget(target);
  renderer.render(new THREE.Scene().add(object), camera);
  renderer.readRenderTargetPixels(target, 0, 0, width, height, floats);
  return Array.from(floats);
}

function sample(noise, points, settings) {
  const floats = new Float32Array(points.flat());
  const texture = new THREE.DataTexture(floats, points.length, 1, THREE.RGBAFormat, THREE.FloatType);
  texture.needsUpdate = true;
  const uniforms = { ...noise.createUniforms(), points: { value: texture } };
  for (const [name, value] of Object.entries(settings)) uniforms[name].value = value;
  const material = new THREE.ShaderMaterial({
    uniforms,
    vertexShader: "void main() { gl_Position = vec4(position, 1.0); }",
    fragmentShader: noise.glsl + `
      uniform highp sampler2D points;
      void main() {
        vec4 point = texelFetch(points, ivec2(gl_FragCoord.xy), 0);
        vec3 gradient;
        float value = noiseloom_gradient(point.xyz, point.w, gradient);
        gl_FragColor = vec4(value, gradient);
      }`,
  });
  return pixels(new THREE.Mesh(new THREE.PlaneGeometry(2, 2), material), new THREE.Camera(), points.length, 1);
}
"""


def run(folder: Path, statements: str):
    """The statements may await, and use `THREE`, `pixels` and `sample`. Return what they return."""
    return browser.run(folder, f"{_TOOLS}\nexport default async function () {{\n{statements}\n}}")


def sample(folder: Path, jobs: Sequence[tuple[str, np.ndarray, Mapping[str, float]]]) -> list[np.ndarray]:
    """For each module's text, points (n, 4) and uniforms: the value and the gradient (n, 4)."""
    calls = []
    for index, (module, points, uniforms) in enumerate(jobs):
        (folder / f"noise{index}.js").write_text(module, "utf-8")
        calls.append(f'sample(await import("./noise{index}.js"), {points.tolist()}, {json.dumps(uniforms)})')
    return [np.float32(floats).reshape(-1, 4) for floats in run(folder, f"return [{', '.join(calls)}];")]
