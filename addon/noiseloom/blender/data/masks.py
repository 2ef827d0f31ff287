"""Read a vertex group or an attribute as a weight for each vertex."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import numpy as np

from ...geometry.mesh import Floats
from . import evaluation, mesh_data
from .node_writer import NodeWriter
from .scratch import scratch
from .types import Attribute, Mesh, Object, blend_data

FEW_VERTICES = 20_000  # Python reads these in 30 ms, which is less than an evaluation would cost.
_WEIGHTS = "noiseloom_weights"
_known: ContextVar[dict[tuple[int, str], Floats]] = ContextVar("known")  # The keys are a mesh and a group.


@contextmanager
def unchanging() -> Iterator[None]:
    """Promise that no weights change meanwhile, so that each group is read once."""
    token = _known.set({})
    try:
        yield
    finally:
        _known.reset(token)


def attribute(mesh: Mesh, name: str) -> Attribute:
    found = mesh.attributes.get(name)
    if found is None or not mesh_data.is_numeric(found) or name.startswith("noiseloom_"):
        raise ValueError(f"it has no vertex group or numeric attribute named {name!r} to use as a mask")
    return found


def weights(obj: Object, mesh: Mesh, name: str) -> Floats:
    """As (1, vertices). `mesh` is the object's, or was built from it."""
    if name not in obj.vertex_groups:
        return _from_attribute(mesh, attribute(mesh, name))[None]
    known, key = _known.get({}), (mesh.session_uid, name)
    if key not in known:
        is_by_hand = len(mesh.vertices) <= FEW_VERTICES or not evaluation.is_main_thread()
        known[key] = _by_hand(mesh, obj.vertex_groups[name].index) if is_by_hand else _by_nodes(mesh, name)
    return known[key][None]


def _from_attribute(mesh: Mesh, found: Attribute) -> Floats:
    """Of any domain. Colors count by their mean."""
    values = np.nan_to_num(mesh_data.borrow(mesh, found.name)[:, :3].mean(axis=1, dtype=np.float32))
    if found.domain != "POINT":
        vertices = mesh_data.borrow(mesh, ".edge_verts" if found.domain == "EDGE" else ".corner_vert").ravel()
        values = values.repeat({"EDGE": 2, "CORNER": 1, "FACE": np.diff(mesh_data.face_starts(mesh))}[found.domain])
        totals, counts = (np.bincount(vertices, addends, len(mesh.vertices)) for addends in (values, None))
        values = totals / np.maximum(counts, 1)
    return np.asarray(values, np.float32)


def _by_hand(mesh: Mesh, index: int) -> Floats:
    values = np.zeros(len(mesh.vertices), np.float32)
    for number, vertex in enumerate(mesh.vertices):
        for entry in vertex.groups:
            if entry.group == index:
                values[number] = entry.weight
    return values


def _by_nodes(mesh: Mesh, name: str) -> Floats:
    """Geometry Nodes read a group like any attribute, hundreds of times as fast as Python can."""
    with scratch() as new, evaluation.paused():
        scene, tree = new(blend_data().scenes), new(blend_data().node_groups, "GeometryNodeTree")
        for way in ("INPUT", "OUTPUT"):
            tree.interface.new_socket("Mesh", in_out=way, socket_type="NodeSocketGeometry")
        nodes = NodeWriter(tree)
        given, group = nodes.output("NodeGroupInput"), nodes.output("GeometryNodeInputNamedAttribute", name)
        nodes.add("NodeGroupOutput", nodes.output("GeometryNodeStoreNamedAttribute", given, None, _WEIGHTS, group))
        reader = new(blend_data().objects, mesh)
        reader.modifiers.new("Weights", "NODES").node_group = tree
        scene.collection.objects.link(reader)
        scene.view_layers[0].update()
        return mesh_data.read(reader.evaluated_get(scene.view_layers[0].depsgraph).data, _WEIGHTS)[:, 0]
