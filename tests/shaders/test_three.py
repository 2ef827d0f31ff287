"""The exported material and its page, in Chromium."""

from dataclasses import replace

import numpy as np
import pytest

import displaced_sphere as sphere
import noiseloom
from runners import three

pytestmark = three.LINUX_ONLY

NAME = '岩 "a" */ `${x}` \\ </script></title><img src=x>\n<!-- $title'
MOVING = replace(sphere.RECIPE, name=NAME, layers=(replace(sphere.RECIPE.layers[0], name=NAME, evolve=1),))
TIME = 0.7
_STATEMENTS = f"""
const {{ createMaterial, View }} = await import("./my%20%23noise.js");
const half = {sphere.SPAN / 2}, camera = new THREE.OrthographicCamera(-half, half, half, -half, 1, 9);
camera.position.z = 5;
function seen(options, turn = 0) {{
  const material = createMaterial({{ strength: {sphere.STRENGTH}, time: {TIME}, view: View.NORMAL, ...options }});
  const mesh = new THREE.Mesh(new THREE.SphereGeometry(1, 256, 128).rotateX(0.4), material);
  mesh.rotation.x = turn;
  return pixels(mesh, camera, {sphere.SIDE}, {sphere.SIDE});
}}

const frame = document.body.appendChild(document.createElement("iframe"));
frame.width = frame.height = 64;
await new Promise((loaded) => Object.assign(frame, {{ onload: loaded, src: "my%20%23noise.preview.html" }}));
const page = frame.contentDocument, copy = new OffscreenCanvas(64, 64).getContext("2d");
await new Promise((drawn) => frame.contentWindow.requestAnimationFrame(() => {{
  drawn(copy.drawImage(page.querySelector("canvas"), 0, 0, 64, 64));
}}));
const heading = page.querySelector("h1").textContent, images = page.images.length;
frame.remove();

return {{
  zUp: seen({{ yUp: false }}),
  yUp: seen({{}}, Math.PI / 2),
  heading,
  images,
  picture: Array.from(copy.getImageData(0, 0, 64, 64).data),
}};
"""


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("three")
    noiseloom.save_shader(MOVING, folder / "my #noise.js", uniforms=True)
    return three.run(folder, _STATEMENTS)


@pytest.mark.parametrize("axes", ["zUp", "yUp"])
def test_vertices_move_and_normals_follow_the_chain_rule(results, axes):
    pixels = np.reshape(results[axes], (sphere.SIDE, sphere.SIDE, 4))
    normals = pixels[..., :3] if axes == "zUp" else pixels[..., [0, 2, 1]] * (1, -1, 1)
    values, expected = sphere.expected(recipe=MOVING, time=TIME)
    np.testing.assert_allclose(pixels[..., 3], values, atol=2e-3)
    assert sphere.degrees_between(normals, expected).max() < 0.3


def test_the_page_shows_a_lit_surface(results):
    picture = np.reshape(results["picture"], (64, 64, 4))
    is_covered = picture[..., 3] == 255
    assert 0.2 < is_covered.mean() < 0.7
    assert picture[is_covered, 0].std() > 15


def test_a_name_stays_text(results):
    assert (results["heading"], results["images"]) == (NAME, 0)
