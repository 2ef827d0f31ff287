"""Give a displacement more vertices, with a Subdivision modifier before it."""

import math

from ..data import modifiers
from ..data.types import Modifier, Object

_FEWEST_FACES = 10_000


def subdivision(obj: Object) -> Modifier | None:
    """The Subdivision modifier that makes the mesh that ours gets, if one does."""
    return next((modifier for modifier in modifiers.stack(obj).builders[-1:] if modifier.type == "SUBSURF"), None)


def subdivide(obj: Object) -> Modifier:
    """Add one level, or as many as a coarse mesh needs to show any noise."""
    corners = len(modifiers.result_meshes(obj)[0].loops)
    if not (modifier := subdivision(obj)):
        modifier = obj.modifiers.new("Subdivision", "SUBSURF")
        modifier.levels, modifier.render_levels = 0, 0
        modifier.boundary_smooth = "PRESERVE_CORNERS"  # A plane stays square.
        modifier.use_limit_surface = False  # That is much quicker, and the noise hides the difference.
        obj.modifiers.move(obj.modifiers.find(modifier.name), obj.modifiers.find(modifiers.ours(obj).name))
    modifier.levels += max(1, math.ceil(math.log(_FEWEST_FACES / max(corners, 1), 4)) + 1)
    modifier.render_levels = max(modifier.render_levels, modifier.levels)
    return modifier
