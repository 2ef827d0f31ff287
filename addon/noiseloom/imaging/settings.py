"""The settings of a bake. The panel's properties and the command line's options derive from them."""

from dataclasses import dataclass

from ..grids import LONGEST_SIDE
from ..parameters import SIZES, Choice, Flag, Number, Numbers, RecipeError, Record, declare

_FAR, _POSITIVE = (-1e9, 1e9), (1e-9, 1e9)

DOMAINS = {
    "plane": ("Plane", "A rectangle in x and y, which tiles when the recipe does"),
    "sphere": ("Sphere", "An equirectangular map with north on top, best twice as wide as high"),
    "volume": ("Volume", "A box, as an atlas of slices or as raw voxels"),
    "surface": ("Mesh", "The surface of the active mesh, through its UVs"),
}
DEFAULT_SIZES = {"plane": (1024, 1024), "sphere": (2048, 1024), "volume": (128, 128), "surface": (1024, 1024)}
RANGES = {
    "auto": ("Automatic", "Float heights keep their raw values; everything else spans the recipe's bounds"),
    "bounds": ("Bounds", "The range that the recipe can never leave"),
    "measured": ("Measured", "From the lowest to the highest pixel of all tiles and frames"),
    "given": ("Given", "From Low to High"),
}
CHANNELS = {
    "height": ("Height", "The height, from 0 to 1 over the range"),
    "value": ("Raw Value", "The recipe's value as it is"),
    "normal_x": ("Normal X", "The normal map's red"),
    "normal_y": ("Normal Y", "The normal map's green"),
    "normal_z": ("Normal Z", "The normal map's blue"),
    "slope": ("Slope", "The slope map"),
    "curvature": ("Curvature", "The curvature map"),
    "mask": ("Mask", "The threshold mask"),
    "dissolve": ("Dissolve", "The dissolve mask"),
    "color_r": ("Color R", "The color map's red"),
    "color_g": ("Color G", "The color map's green"),
    "color_b": ("Color B", "The color map's blue"),
    "roughness": ("Roughness", "The roughness map"),
    "flow_x": ("Flow X", "The flow map's red"),
    "flow_y": ("Flow Y", "The flow map's green"),
    "black": ("Black", "0 everywhere"),
    "white": ("White", "1 everywhere"),
}
PACKED_KEYS = ("pack_red", "pack_green", "pack_blue", "pack_alpha")


def _pixels(label: str, description: str, default: int) -> Number:
    return Number(label, description, default, (1, LONGEST_SIDE), (16, 8192))


def _packed(label: str, default: str) -> Choice:
    return Choice(label, f"The packed map's {label.lower()} channel", default, CHANNELS)


@dataclass(frozen=True, kw_only=True)
class Area(Record):
    """Where and when the pixels lie."""

    domain: str = declare(Choice("Domain", "What the image is a map of", "plane", DOMAINS))
    width: int = declare(_pixels("Width", "Pixels across each tile, frame or slice", 1024))
    height: int = declare(_pixels("Height", "Pixels up each tile, frame or slice", 1024))
    slices: int = declare(Number("Slices", "Voxels along z in a volume", 128, (1, 4096), (1, 256)))
    origin: tuple[float, ...] = declare(
        Numbers("Origin", "The area's lowest corner, or the sphere's center", (0.0,) * 3, _FAR, (-16, 16), "length")
    )
    extent: tuple[float, ...] = declare(
        Numbers(
            "Extent",
            "The size of the whole area; 0 takes the recipe's period, or else 1",
            (0.0,) * 3,
            (0, 1e9),
            (0, 16),
            "length",
        )
    )
    radius: float = declare(Number("Radius", "The sphere's radius", 1.0, _POSITIVE, (0.1, 16), "length"))
    sampling: str = declare(
        Choice(
            "Sampling",
            "Where the pixels of a plane or volume are sampled",
            "center",
            {
                "center": ("Centers", "In the middle of each pixel, for textures"),
                "corner": ("Corners", "From edge to edge, for terrain vertices; tiles share their border"),
            },
        )
    )
    tiles_x: int = declare(Number("Tiles X", "Split the plane into this many files along x", 1, (1, 256), (1, 16)))
    tiles_y: int = declare(Number("Tiles Y", "Split the plane into this many files along y", 1, (1, 256), (1, 16)))
    padding: int = declare(Number("Padding", "Pixels by which UV islands grow", 16, (0, 256), (0, 64)))
    fade: bool = declare(Flag("Fade Fine Octaves", "Fade out the octaves that are finer than a pixel", True))
    frame_count: int = declare(Number("Frames", "Frames in the sequence or flipbook", 1, (1, 100_000), (1, 256)))
    duration: float | None = declare(
        Number(
            "Duration",
            "The time that the frames span; by default the recipe's loop, or else 1",
            1.0,
            _POSITIVE,
            (0.1, 30),
            "time",
            optional=True,
        )
    )
    flipbook: bool = declare(Flag("Flipbook", "Put all frames in one image, the first at the top left", False))
    columns: int = declare(
        Number("Columns", "Frames or slices in a row of the image; 0 makes it about square", 0, (0, 4096), (0, 32))
    )

    def check(self) -> None:
        if self.domain != "plane" and self.tiles_x * self.tiles_y > 1:
            raise RecipeError(f"only a plane can be split into tiles, not a {self.domain}")
        if self.domain == "volume" and self.flipbook:
            raise RecipeError("a volume's image holds its slices, and cannot be a flipbook too")
        sides = {"plane": (self.width, self.height), "volume": (self.width, self.height, self.slices)}
        if self.sampling == "corner" and 1 in sides.get(self.domain, ()):
            raise RecipeError("corner sampling needs at least 2 pixels along each side")


@dataclass(frozen=True, kw_only=True)
class Look(Record):
    """How values become pixels."""

    range: str = declare(Choice("Range", "The values that become black and white", "auto", RANGES))
    low: float = declare(Number("Low", "The value that becomes black in a given range", -1.0, _FAR, (-2, 2)))
    high: float = declare(Number("High", "The value that becomes white in a given range", 1.0, _FAR, (-2, 2)))
    strength: float = declare(
        Number("Strength", "The height that a value of 1 stands for", 1.0, SIZES, (0, 2), "length")
    )
    normal_space: str = declare(
        Choice(
            "Space",
            "The axes that normals are given in",
            "tangent",
            {
                "tangent": ("Tangent", "Along the image and out of the surface; MikkTSpace on a mesh"),
                "object": ("Object", "The object's own x, y and z"),
            },
        )
    )
    green: str = declare(
        Choice(
            "Green",
            "Which way green points in tangent normals and in flow",
            "opengl",
            {
                "opengl": ("OpenGL", "Up: Blender, Unity, Godot and glTF"),
                "directx": ("DirectX", "Down: Unreal"),
            },
        )
    )
    threshold: float = declare(Number("Threshold", "The mask is white above this value", 0.0, _FAR, (-1, 1)))
    softness: float = declare(Number("Softness", "Values over which the mask's edge blends", 0.0, (0, 1e9), (0, 1)))
    roughness_low: float = declare(Number("Low", "Roughness at the bottom of the range", 0.9, (0, 1), unit="share"))
    roughness_high: float = declare(Number("High", "Roughness at the top of the range", 0.4, (0, 1), unit="share"))
    flow: str = declare(
        Choice(
            "Direction",
            "Which way the flow runs",
            "swirl",
            {
                "swirl": ("Swirl", "Along the contours, with no sources and no sinks"),
                "downhill": ("Downhill", "Down the slope, as water runs"),
            },
        )
    )
    flow_scale: float | None = declare(
        Number("Full Speed", "The slope that gives full speed; else measured", 1.0, _POSITIVE, (0.1, 16), optional=True)
    )
    curvature_scale: float | None = declare(
        Number("Scale", "The curvature that gives 0.85; else measured", 10.0, _POSITIVE, (0.1, 1000), optional=True)
    )
    curvature_radius: float | None = declare(
        Number(
            "Radius",
            "The size of the features that curvature shows; else 1/128 of the area",
            0.01,
            _POSITIVE,
            (0.001, 1),
            "length",
            optional=True,
        )
    )
    pack_red: str = declare(_packed("Red", "height"))
    pack_green: str = declare(_packed("Green", "slope"))
    pack_blue: str = declare(_packed("Blue", "mask"))
    pack_alpha: str = declare(_packed("Alpha", "roughness"))

    def check(self) -> None:
        if self.range == "given" and self.low == self.high:
            raise RecipeError(f"'low' and 'high' must differ, but both are {self.low:g}")


@dataclass(frozen=True, kw_only=True)
class Output(Record):
    """How maps become files."""

    engine: str = declare(
        Choice(
            "Engine",
            "Set the size, sampling, row order, format and green for a game engine's terrain",
            "none",
            {
                "none": ("None", "No engine profile"),
                "unity": ("Unity", "16-bit RAW, south first, a power of two plus 1 wide"),
                "unreal": ("Unreal", "16-bit PNG in a recommended landscape size, with DirectX normals"),
                "godot": ("Godot", "Float EXR for Terrain3D"),
            },
        )
    )
    meters: float = declare(
        Number("Unit Size", "Meters in the engine for each unit of the recipe", 1.0, _POSITIVE, (1, 2000))
    )
    bits: str = declare(
        Choice(
            "Bits",
            "Bits per channel in PNG and raw files",
            "16",
            {"8": ("8", "256 levels, which show as terraces in a height map"), "16": ("16", "65,536 levels")},
        )
    )
    rows: str = declare(
        Choice(
            "First Row",
            "The row that a raw file starts with",
            "auto",
            {
                "auto": ("Automatic", "The engine's choice; else the top, but the bottom in a volume"),
                "top": ("Top", "North, or the highest y"),
                "bottom": ("Bottom", "South, or the lowest y"),
            },
        )
    )
    sidecar: bool = declare(
        Flag("Sidecar", "Write the range and layout to a JSON file; always on with an engine", False)
    )
    overwrite: bool = declare(Flag("Overwrite", "Replace existing files", False))
