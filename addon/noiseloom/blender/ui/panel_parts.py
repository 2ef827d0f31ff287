"""Pieces that several panels draw."""

import textwrap
from collections.abc import Iterable

import bpy

from ..data.types import Context, Icon, PropertyGroup, UILayout

_CHARACTER_WIDTH, _MARGINS = 6.3, 75  # These are pixels at a resolution scale of 1.


def layout_of(owner: bpy.types.Panel | bpy.types.Menu | bpy.types.Operator) -> UILayout:
    """It is there while Blender draws."""
    assert owner.layout
    return owner.layout


class SidebarPanel(bpy.types.Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Noiseloom"

    def body(self) -> UILayout:
        layout = layout_of(self)
        layout.use_property_split = True
        layout.use_property_decorate = False  # The sidebar is narrow, and the I key still adds a keyframe.
        return layout


def message(layout: UILayout, context: Context, text: str, icon: Icon = "INFO") -> None:
    """Text wrapped to the region, which Blender's labels cannot do."""
    width = context.region.width / (context.preferences.system.ui_scale or 1) if context.region else 280
    column = layout.column(align=True)
    column.alert = icon == "ERROR"
    column.scale_y = 0.85
    for number, line in enumerate(textwrap.wrap(text, max(int((width - _MARGINS) / _CHARACTER_WIDTH), 12))):
        column.label(text=line, icon="BLANK1" if number and icon != "NONE" else icon, translate=False)


def section(layout: UILayout, name: str, label: str, is_closed: bool = True) -> UILayout | None:
    """A subpanel's body, or None while it is closed."""
    header, body = layout.panel(f"noiseloom_{name}", default_closed=is_closed)
    header.label(text=label)
    return body


def fields(layout: UILayout, owner: PropertyGroup | bpy.types.OperatorProperties, keys: Iterable[str]) -> None:
    """Properties in a column. An optional one gets its checkbox beside it."""
    column = layout.column()
    for key in keys:
        if not hasattr(owner, f"use_{key}"):
            column.prop(owner, key)
            continue
        row = column.row(align=True, heading=owner.bl_rna.properties[key].name)
        row.prop(owner, f"use_{key}", text="")
        value = row.row()
        value.active = getattr(owner, f"use_{key}")
        value.prop(owner, key, text="")
