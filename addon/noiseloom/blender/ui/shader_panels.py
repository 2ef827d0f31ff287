"""The sidebar panels for previews and for shader export."""

from ..data.types import Context, Icon, UILayout
from ..gpu import preview
from ..nodes import osl_coordinates, osl_scripts
from . import export_shader, parity
from .panel_parts import layout_of, message, section
from .recipe_panel import RecipePanel


class NOISELOOM_PT_preview(RecipePanel):
    bl_label = "Preview"
    bl_order = 6

    def draw_header(self, context: Context) -> None:
        layout = layout_of(self)
        layout.prop(context.scene.noiseloom_preview, "show", text="")

    def draw(self, context: Context) -> None:
        layout, settings = self.body(), context.scene.noiseloom_preview
        column = layout.column()
        column.active = settings.show
        modes = column.row()
        modes.use_property_split = False
        modes.prop(settings, "mode", expand=True)
        amount = column.row()
        amount.active = settings.mode != "VALUE"
        amount.prop(settings, "threshold" if settings.mode == "THRESHOLD" else "strength")
        if settings.show and preview.state.fault:
            message(layout, context, preview.state.fault, "ERROR")
        elif settings.show and not preview.shown_objects(context):
            message(layout, context, "Select a mesh, in Object Mode")
        if body := section(layout, "cycles", "Cycles", is_closed=False):
            _draw_cycles(body, context)
        if body := section(layout, "parity", "Parity", is_closed=False):
            _draw_parity(body, context)


def _draw_cycles(layout: UILayout, context: Context) -> None:
    column = layout.column(align=True)
    for text, displaces in (("OSL Material", False), ("With Displacement", True)):
        button = column.operator(
            "noiseloom.create_osl_material", text=text, icon="MOD_DISPLACE" if displaces else "MATERIAL"
        )
        button.strength, button.use_displacement = context.scene.noiseloom_preview.strength, displaces
    if reason := osl_scripts.obstacle():
        message(layout, context, reason)
    active = context.active_object and context.active_object.active_material
    tree = active and active.is_property_set("noiseloom") and active.node_tree
    if tree and (height := tree.nodes.get(osl_coordinates.STRENGTH)):
        layout.prop(height.outputs[0], "default_value", text="Strength")


def _draw_parity(layout: UILayout, context: Context) -> None:
    layout.operator("noiseloom.check_parity", icon="CHECKMARK")
    report = context.scene.noiseloom_parity
    if not report.results:
        return
    if not parity.is_current(context.scene):
        message(layout, context, "The recipe has changed since")
        return
    for result in report.results:
        message(layout, context, parity.verdict(result), "INFO" if result.fault else _ICONS[result.agrees])
    if report.image and report.image.preview:
        layout.template_icon(report.image.preview.icon_id, scale=5)
        names = " and ".join(result.name for result in report.results if not result.fault)
        message(layout, context, f"{names}: black is equal, white is the tolerance, red is over it", "IMAGE_DATA")


_ICONS: dict[bool, Icon] = {True: "CHECKMARK", False: "ERROR"}


class NOISELOOM_PT_export(RecipePanel):
    bl_label = "Export Shader"
    bl_order = 7

    def draw(self, context: Context) -> None:
        layout, settings = self.body(), context.scene.noiseloom_export
        column = layout.column()
        column.prop(settings, "language")
        column.prop(settings, "destination")
        button = layout.operator("noiseloom.export_shader", icon="EXPORT")
        has_tables = settings.language == "GLSL" and settings.destination == "FILE"
        for key in ("language", *export_shader.OPTION_KEYS):
            setattr(button, key, "ARRAY" if key == "lookup" and not has_tables else getattr(settings, key))
        if settings.language.startswith("GODOT"):
            layout.operator("noiseloom.export_godot_noise", text="Export FastNoiseLite", icon="FILE")
        if body := section(layout, "export_options", "Options"):
            body.prop(settings, "prefix")
            column = body.column(heading="Include")
            column.prop(settings, "use_uniforms", text="Sockets" if settings.language == "OSL" else "Uniforms")
            column.prop(settings, "use_curl")
            tables = body.row()
            tables.active = has_tables
            tables.prop(settings, "lookup")


CLASSES = (NOISELOOM_PT_preview, NOISELOOM_PT_export)
