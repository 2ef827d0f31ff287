"""The recipe: a stack of layers."""

import json
import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from ..files import replacing
from ..parameters import Items, Number, Numbers, RecipeError, Record, Text, declare, hint, located, without_repeats
from . import fastnoiselite, field, godot, overflow, placement
from .layer import FAR, Layer
from .modifiers import MOST_STEPS, Mask, Shape

VERSION = 1
MOST_LAYERS = 64
LARGEST_FILE = 2**22  # bytes; more than the fullest recipe that the other limits allow
_SPANS, _SHORTEST_SPAN = (0, 1e9), 1e-6


@dataclass(frozen=True, kw_only=True)
class Recipe(Record):
    """A noise. It cannot be changed, and it is valid; `dataclasses.replace` makes a variant."""

    name: str = declare(Text("Name", "What the recipe is called", ""))
    period: tuple[float, ...] = declare(
        Numbers("Period", "The whole stack repeats after this length; 0 is off", (0.0,) * 3, _SPANS, (0, 16), "length")
    )
    loop: float = declare(
        Number("Loop", "The whole stack repeats after this time; 0 is off", 0.0, _SPANS, (0, 30), "time")
    )
    start_time: float = declare(
        Number("Start Time", "Added to the time; keeps full detail however large", 0.0, (-FAR, FAR), (0, 100), "time")
    )
    layers: tuple[Layer, ...] = declare(
        Items("Layers", "Applied from first to last", (Layer(),), Layer, (1, MOST_LAYERS))
    )
    shape: tuple[Shape, ...] = declare(
        Items("Shape", "Curves applied in turn to the whole stack", (), Shape, (0, MOST_STEPS))
    )

    @classmethod
    def from_dict(cls, data: Any) -> Self:
        entries = cls.entries(data)
        version = entries.pop("version", VERSION)
        if isinstance(version, bool) or version != VERSION:
            is_newer = isinstance(version, int | float) and version > VERSION
            advice = "; update Noiseloom to open this newer recipe" if is_newer else ""
            advice += "; write numbers without quotes" * isinstance(version, str)
            raise RecipeError(f"'version' must be {VERSION}, not {version!r:.40}{advice}")
        recipe = cls.parse(entries)
        if "layers" not in entries:
            raise RecipeError("""the key 'layers' is missing; the simplest is "layers": [{"family": "perlin"}]""")
        return recipe

    @classmethod
    def from_fastnoiselite(cls, dimensions: int = 2, **settings: Any) -> Self:
        """The noise that FastNoiseLite gives with these settings, and its defaults for the others."""
        return cls(layers=(fastnoiselite.layer(dimensions, settings),))

    @classmethod
    def load(cls, path: str | os.PathLike[str], dimensions: int = 2) -> Self:
        """A JSON recipe, or a Godot .tres as its `get_noise_2d` or, with 3 `dimensions`, its `get_noise_3d`."""
        with located(Path(path).name), Path(path).open("rb") as file:
            content = file.read(LARGEST_FILE + 1)
            if len(content) > LARGEST_FILE:
                raise RecipeError(f"a recipe file may have at most {LARGEST_FILE // 2**20} MB")
            if Path(path).suffix.lower() == godot.SUFFIX:
                name, layer = godot.read(content, dimensions)
                return cls(name=name, layers=(layer,))
            try:
                data = json.loads(content, object_pairs_hook=without_repeats)
            except RecipeError:
                raise
            except UnicodeDecodeError:
                raise RecipeError("not UTF-8 text; save it with that encoding") from None
            except (ValueError, RecursionError) as error:
                raise RecipeError(f"not valid JSON: {error}") from None
            return cls.from_dict(data)

    def to_dict(self) -> dict[str, Any]:
        return {"version": VERSION, **super().to_dict(), "layers": [layer.to_dict() for layer in self.layers]}

    def save(self, path: str | os.PathLike[str]) -> None:
        """As JSON, or as Godot's FastNoiseLite if the name ends in .tres."""
        is_godot = Path(path).suffix.lower() == godot.SUFFIX
        text = godot.write(self) if is_godot else json.dumps(self.to_dict(), indent=2, ensure_ascii=False) + "\n"
        with replacing(path) as draft:
            draft.write_text(text, encoding="utf-8")

    def bounds(self) -> tuple[float, float]:
        """A range that the values never leave."""
        return field.bounds(self)

    def moves(self) -> bool:
        """Whether the time changes the noise."""
        return any(layer.has_time or any(layer.drift) or layer.flow for _, layer in self.used_layers())

    def snapped(self) -> list[str]:
        """What the period and the loop changed in order to close, a sentence each."""
        notes = []
        for index, layer in self.used_layers():
            frame = self.frame(layer)
            own = [
                *placement.snapped(layer, frame),
                *placement.snapped_motion(layer, frame, placement.frame(layer, self.period, 0.0, self.start_time)),
                *(f"warp {note}" for warp in layer.warp_layers()[:1] for note in placement.snapped(warp, frame)),
                *(note for step in layer.shape for note in step.snapped(self.period)),
            ]
            notes += [f"{Layer.place(index, layer.name)}: {note}" for note in own]
        return notes + [note for step in self.shape for note in step.snapped(self.period)]

    def reseeded(self, shift: int) -> Self:
        return replace(self, layers=tuple(layer.reseeded(shift) for layer in self.layers))

    def frame(self, layer: Layer) -> placement.Frame:
        return placement.frame(layer, self.period, self.loop, self.start_time)

    def index_of(self, name: str) -> int:
        names = [layer.name for layer in self.layers]
        if not name or name not in names:
            raise RecipeError(f"'layer' must be the name of a layer, not {name!r}{hint(name, names)}")
        if names.count(name) > 1:
            raise RecipeError(f"'layer' is ambiguous: {names.count(name)} layers are named {name!r}")
        return names.index(name)

    def used_layers(self) -> list[tuple[int, Layer]]:
        """Those that are not muted, and those that their masks read, with their positions."""
        read = {m.layer for layer in self.layers if not layer.mute for m in layer.masks if m.kind == "layer"}
        return [(index, layer) for index, layer in enumerate(self.layers) if not layer.mute or layer.name in read]

    def check(self) -> None:
        for key, span in (*(("period", length) for length in self.period), ("loop", self.loop)):
            if 0 < span < _SHORTEST_SPAN:
                raise RecipeError(f"'{key}' must be 0, for off, or at least {_SHORTEST_SPAN:g}, not {span:g}")
        size = 0.0
        for index, layer in self.used_layers():
            with located(Layer.place(index, layer.name)):
                self._check_closes(layer)
                own_size = overflow.own_size(layer)
                if not layer.mute:
                    size = overflow.blended_size(size, own_size, layer)
                    self._check_masks(layer)
        self._check_bands(self.shape)
        overflow.shaped_size(size, self.shape)

    def _check_closes(self, layer: Layer) -> None:
        frame = self.frame(layer)
        placement.octave_table(layer, frame)
        with located("warp"):
            for warp in layer.warp_layers()[:1]:
                placement.octave_table(warp, frame)
        self._check_bands(layer.shape)

    def _check_bands(self, steps: tuple[Shape, ...]) -> None:
        for index, step in enumerate(steps):
            with located(Shape.place(index)):
                step.band_frequency(self.period)

    def _check_masks(self, layer: Layer) -> None:
        for index, mask in enumerate(layer.masks):
            if mask.kind == "layer":
                with located(Mask.place(index)):
                    self.index_of(mask.layer)
