"""Draw the settings of a layer, and lists of shaping steps and masks."""

from collections.abc import Sequence
from typing import cast

import bpy

from ...noise.catalog import FAMILIES
from ...noise.fractals import FRACTALS
from ...parameters import Choice, Record
from ...recipe.layer import Warp
from ...recipe.modifiers import MASK_KEYS, SHAPE_KEYS, Mask, Shape
from ..data.types import Context, Icon, PropertyGroup, UILayout
from .panel_parts import fields, layout_of, section

_ICONS: dict[str, Icon] = {"ADD": "ADD", "REMOVE": "REMOVE", "UP": "TRIA_UP", "DOWN": "TRIA_DOWN"}


def list_button(layout: UILayout, list_name: str, action: str, index: int = 0, text: str = "") -> PropertyGroup:
    button = cast(
        PropertyGroup, layout.operator("noiseloom.edit_list", text=text, icon="NONE" if text else _ICONS[action])
    )
    button.list, button.action, button.index = list_name, action, index
    return button


def _add_menu(list_name: str, record: type[Record], label: str) -> type[bpy.types.Menu]:
    kinds = record.parameters()["kind"]
    assert isinstance(kinds, Choice)

    def draw(self: bpy.types.Menu, _context: Context) -> None:
        for kind, (text, _) in kinds.choices.items():
            list_button(layout_of(self), list_name, "ADD", text=text).kind = kind

    return type(f"NOISELOOM_MT_add_{list_name.lower()}", (bpy.types.Menu,), {"bl_label": label, "draw": draw})


CLASSES = (
    _add_menu("SHAPE", Shape, "Add Step"),
    _add_menu("STACK_SHAPE", Shape, "Add Step"),
    _add_menu("MASKS", Mask, "Add Mask"),
)


def draw_steps(layout: UILayout, items: Sequence[PropertyGroup], list_name: str) -> None:
    for index, item in enumerate(items):
        box = layout.box()
        row = box.row(align=True)
        row.use_property_split = False
        row.prop(item, "kind", text="")
        for action in ("UP", "DOWN", "REMOVE"):
            list_button(row, list_name, action, index)
        keys = (MASK_KEYS if list_name == "MASKS" else SHAPE_KEYS)[item.kind.lower()]
        if "layer" in keys:
            box.prop_search(item, "layer", item.id_data.noiseloom, "layers", icon="RENDERLAYERS")
        hidden = ("layer", "level") if getattr(item, "use_coverage", False) else ("layer",)
        fields(box, item, [key for key in keys if key not in hidden])
    layout.menu(f"NOISELOOM_MT_add_{list_name.lower()}", icon="ADD")


def _family_options(layer: PropertyGroup) -> list[str]:
    applies = {
        "exponent": layer.metric == "MINKOWSKI",
        "smoothness": layer.feature == "SMOOTH_F1",
        "rotation_3d": layer.dimensions == 3 or layer.use_evolve,
    }
    return [key for key in FAMILIES[layer.family.lower()].options.parameters() if applies.get(key, True)]


def draw_layer(layout: UILayout, layer: PropertyGroup, is_first: bool) -> None:
    fields(layout, layer, ("family", *_family_options(layer), "dimensions", "seed", "frequency", "amplitude"))
    if body := section(layout, "fractal", "Fractal", is_closed=False):
        body.prop(layer, "fractal", text="Type")
        body.prop(layer, "octaves")
        finer = body.column()
        finer.active = layer.octaves > 1
        fields(finer, layer, ("lacunarity", "gain", *FRACTALS[layer.fractal.lower()].options))
    if body := section(layout, "transform", "Transform"):
        fields(body, layer, ("offset", "rotation", "scale"))
    header, body = layout.panel("noiseloom_warp", default_closed=True)
    header.use_property_split = False
    header.prop(layer, "use_warp")
    if body:
        body.active = layer.use_warp
        fields(body, layer.warp, Warp.parameters())
    if body := section(layout, "motion", "Motion"):
        fields(body, layer, ("drift", "evolve", *["flow"] * ("flow_angle" in _family_options(layer))))
    if body := section(layout, "shape", _counted("Shape", layer.shape)):
        draw_steps(body, layer.shape, "SHAPE")
    if body := section(layout, "blend", _counted("Blend and Masks", layer.masks)):
        mode = body.column()
        mode.active = not is_first
        fields(mode, layer, ("blend", *["blend_radius"] * layer.blend.startswith("SMOOTH")))
        body.prop(layer, "factor")
        draw_steps(body, layer.masks, "MASKS")


def _counted(label: str, items: Sequence[PropertyGroup]) -> str:
    return f"{label} ({len(items)})" if items else label
