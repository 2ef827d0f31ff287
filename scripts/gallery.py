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
from noiseloom.presets.looks import LOOKS, Look
from relief import Array, ball, flat, landscape, surface
from system import ROOT

IMAGES = ROOT / "docs" / "images"
THUMBNAIL_SIZE, TILE_SIZE, DRAWN_SIZE = 128, 200, 800

VIEWS = {
    landscape: "mountains eroded_hills canyon mesa dunes islands volcano waves",
    ball: "planet moon gas_giant rock asteroid",
    flat: "marble wood clouds cloud_volume caustics fire dissolve",
    surface: "bark cracked_mud cobbles leather hammered_metal",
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
    views = {name: draw for draw, names in VIEWS.items() for name in names.split()}
    tiles = [(name, views[name](presets.load(name), look, DRAWN_SIZE)) for name, look in LOOKS.items()]
    save_sheet(tiles, 5, IMAGES / "presets.jpg")
    for name, linear in tiles:
        presets.thumbnail(name).parent.mkdir(exist_ok=True)
        picture(linear, THUMBNAIL_SIZE).save(presets.thumbnail(name), optimize=True)


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__, parents=[environment.OPTIONS]).parse_args()
    IMAGES.mkdir(parents=True, exist_ok=True)
    draw_noises()
    draw_presets()
