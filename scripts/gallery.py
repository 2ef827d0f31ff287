"""Draw the presets' thumbnails and the pictures in docs/noises.md and docs/presets.md."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import environment

environment.enter()

import numpy as np
from PIL import Image, ImageDraw

from noiseloom import Layer, Recipe, presets, sample_grid
from noiseloom.noise.catalog import FAMILIES
from noiseloom.noise.fractals import FRACTALS
from relief import Array, Look, ball, flat, landscape, surface
from system import ROOT

IMAGES = ROOT / "docs" / "images"
THUMBNAIL_SIZE, TILE_SIZE, DRAWN_SIZE = 128, 200, 800

LOOKS = {
    "mountains": (landscape, Look("3d5230 55623a 6b6350 7d756c 97938f f4f6fa ffffff", 0.3)),
    "eroded_hills": (landscape, Look("35502c 4d6a33 6f7d40 8f8a58 b0a07e", 0.19)),
    "canyon": (landscape, Look("3f5a55 8a5a3c a8603a c48a5a 9c5232 d0a070 a85c38 c99a6a d8b88a", 0.15)),
    "mesa": (landscape, Look("d2a878 c48c5c a85c38 b87448 964c30 c08458", 0.14)),
    "dunes": (landscape, Look("c8945c dcae74 ecc890", 0.06)),
    "islands": (landscape, Look("0c2c52 0c2c52 10406c 1c6c94 58c0c0 5c8c40 3c6c34 74705c a8a49c", 0.22, sea=True)),
    "volcano": (landscape, Look("44582f 55573a 544a42 4a4040 6c5048", 0.26)),
    "planet": (ball, Look("081838 081838 0c2450 143c74 2c7098 4c7838 8c8450 7c6c5c ffffff", 0.035, sea=True)),
    "moon": (ball, Look("505258 84848a c4c2be", 0.04)),
    "gas_giant": (ball, Look("50281c 905c38 b89870 d0c8b8 687c90", 0.0)),
    "rock": (ball, Look("4c4844 847c70 b0a898", 0.25)),
    "asteroid": (ball, Look("443e3a 706860 988e84", 0.3)),
    "marble": (flat, Look("383c48 9c9ea4 d8d8d8 f4f2ee")),
    "wood": (flat, Look("5c3418 9c6834 c89858 dcb478")),
    "bark": (surface, Look("1c140c 4c3828 8c7860", 0.035)),
    "cracked_mud": (surface, Look("201408 684c30 a08058 bca078", 0.02)),
    "cobbles": (surface, Look("28261c 585448 84807c a8a098", 0.04, gloss=0.08)),
    "leather": (surface, Look("30180c 60341c 80492a", 0.006, gloss=0.15)),
    "hammered_metal": (surface, Look("485058 606870", 0.03, gloss=0.9)),
    "clouds": (flat, Look("3c74c0 8cb0dc e0e8f4 ffffff")),
    "caustics": (flat, Look("085878 28a0b8 a0e8e8 ffffff")),
    "fire": (flat, Look("000000 701000 e05008 ffb030 fff4c8")),
    "dissolve": (flat, Look("101018 101018 101018 101018 ff7820 e0e0e0 e0e0e0 e0e0e0 e0e0e0")),
    "waves": (landscape, Look("0c3450 10486c 186480 3090a0 d8f0f0", 0.05, gloss=0.8)),
}


def picture(linear: Array, size: int) -> Image.Image:
    encoded = np.rint(np.clip(linear, 0, 1) ** (1 / 2.2) * 255).astype(np.uint8)
    return Image.fromarray(encoded).resize((size, size), Image.Resampling.LANCZOS)


def save_sheet(tiles: Sequence[tuple[str, Array]], columns: int, path: Path) -> None:
    caption = 20
    sheet = Image.new("RGB", (columns * TILE_SIZE, -(-len(tiles) // columns) * (TILE_SIZE + caption)), "#292b30")
    for index, (label, linear) in enumerate(tiles):
        left, top = index % columns * TILE_SIZE, index // columns * (TILE_SIZE + caption)
        sheet.paste(picture(linear, TILE_SIZE - 4), (left + 2, top + 2))
        ImageDraw.Draw(sheet).text((left + 4, top + TILE_SIZE), label, "white", font_size=13)
    sheet.save(path, quality=85)


def gray(layer: Layer) -> Array:
    """Eight units across, stretched to its own range."""
    values = sample_grid(Recipe(layers=(layer,)), (TILE_SIZE * 2, TILE_SIZE * 2), size=(8, 8))[::-1]
    return np.asarray(((values - values.min()) / np.ptp(values)) ** 2.2)


def draw_noises() -> None:
    families = [(name, gray(Layer(family=name, dimensions=family.dimensions[0]))) for name, family in FAMILIES.items()]
    save_sheet(families, 4, IMAGES / "families.jpg")

    features, metrics = ("f1", "f2", "f2-f1", "smooth_f1", "cell", "edge"), ("manhattan", "chebyshev")
    cells = [(name, gray(Layer(family="worley", dimensions=2, feature=name))) for name in features]
    cells += [(f"f1, {name}", gray(Layer(family="worley", dimensions=2, metric=name))) for name in metrics]
    save_sheet(cells, 4, IMAGES / "worley.jpg")

    def terrain(fractal: str) -> Array:
        recipe = Recipe(layers=(Layer(dimensions=2, seed=2, frequency=1.3, fractal=fractal, octaves=7, gain=0.45),))
        return landscape(recipe, Look("a0a0a0 a0a0a0", 0.15 if fractal == "ping_pong" else 0.35), DRAWN_SIZE)

    save_sheet([(name, terrain(name)) for name in FRACTALS], 4, IMAGES / "fractals.jpg")


def draw_presets() -> None:
    tiles = [(name, draw(presets.load(name), look, DRAWN_SIZE)) for name, (draw, look) in LOOKS.items()]
    save_sheet(tiles, 4, IMAGES / "presets.jpg")
    for name, linear in tiles:
        presets.thumbnail(name).parent.mkdir(exist_ok=True)
        picture(linear, THUMBNAIL_SIZE).save(presets.thumbnail(name), optimize=True)


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__, parents=[environment.OPTIONS]).parse_args()
    IMAGES.mkdir(parents=True, exist_ok=True)
    draw_noises()
    draw_presets()
