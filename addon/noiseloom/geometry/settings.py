"""The settings of a displacement."""

from dataclasses import dataclass

from ..parameters import SIZES, Choice, Number, Record, declare

_DIRECTIONS = {
    "normal": ("Normal", "Along the mesh's smooth normals"),
    "x": ("X", "Along the object's X axis"),
    "y": ("Y", "Along the object's Y axis"),
    "z": ("Z", "Along the object's Z axis"),
    "radial": ("Radial", "Away from the object's origin"),
    "curl": ("Curl", "Along a swirling vector field made from the recipe"),
}
_SPACES = {
    "local": ("Local", "The noise moves with the object"),
    "world": ("World", "The object moves through the noise, and neighbors meet"),
    "object": ("Object", "The noise moves with another object"),
    "uv": ("UV", "The noise lies on a UV map"),
}
_SIDES = {
    "both": ("Both", "Raise and lower the surface"),
    "outward": ("Outward Only", "Leave flat what lies under the mid level, like a sea"),
    "inward": ("Inward Only", "Leave flat what lies over the mid level"),
}
_DETAILS = {
    "mesh": ("Follow Mesh", "Fade out the octaves that are finer than the edges around each vertex"),
    "fixed": ("Fixed", "Fade out the octaves that are finer than one length, so that meshes of any density meet"),
    "all": ("All Octaves", "Keep every octave; those that the mesh cannot carry sparkle"),
}


@dataclass(frozen=True, kw_only=True)
class Displacement(Record):
    strength: float = declare(Number("Strength", "How far a value of 1 moves a vertex", 0.3, SIZES, (-2, 2), "length"))
    mid_level: float = declare(Number("Mid Level", "The value that leaves a vertex in place", 0.0, SIZES, (-1, 1)))
    direction: str = declare(Choice("Direction", "Which way vertices move", "normal", _DIRECTIONS))
    side: str = declare(Choice("Side", "Which side of the surface they may move to", "both", _SIDES))
    space: str = declare(Choice("Coordinates", "Where the noise is sampled", "local", _SPACES))
    detail: str = declare(Choice("Detail", "Which octaves are kept; a layer's first always is", "mesh", _DETAILS))
    detail_size: float = declare(
        Number("Size", "The edge length to assume everywhere", 0.02, (0, 1e6), (0, 1), "length")
    )
