"""Meshes for tests in Blender, and the truth about their displaced surfaces."""

import bpy
import numpy as np

import noiseloom

GENTLE = {"family": "perlin", "dimensions": 3, "seed": 3, "frequency": 1.5, "octaves": 2}
CONSTANT = {"amplitude": 1, "shape": [{"kind": "remap", "to_low": 1, "to_high": 1}]}


def add(kind, **options):
    getattr(bpy.ops.mesh, f"primitive_{kind}_add")(**options)
    return bpy.context.active_object


def grid(cells=64, **options):
    return add("grid", x_subdivisions=cells, y_subdivisions=cells, **options)


def from_data(vertices, faces, edges=()):
    mesh = bpy.data.meshes.new("Mesh")
    mesh.from_pydata(np.asarray(vertices).tolist(), edges, faces)
    obj = bpy.data.objects.new("Mesh", mesh)
    bpy.context.collection.objects.link(obj)
    select(obj)
    return obj


def select(*objects):
    for obj in bpy.context.scene.objects:
        obj.select_set(obj in objects)
    bpy.context.view_layer.objects.active = objects[0]


def array(collection, field="vector", width=3, dtype=np.float32):
    values = np.empty((len(collection), width), dtype)
    collection.foreach_get(field, values.ravel())
    return values


def positions(mesh):
    return array(mesh.vertices, "co").astype(float)


def corner_vertices(mesh):
    return array(mesh.loops, "vertex_index", 1, np.int32)[:, 0]


def evaluated(obj):
    return obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data


def shown(obj):
    """The evaluated positions, and each vertex's shading normal."""
    mesh = evaluated(obj)
    normals = np.zeros((len(mesh.vertices), 3))
    normals[corner_vertices(mesh)] = array(mesh.corner_normals)
    return positions(mesh), normals


def attribute(obj, name):
    return array(evaluated(obj).attributes[name].data, "value", 1)[:, 0]


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def degrees(a, b):
    return np.degrees(2 * np.arcsin(np.minimum(np.linalg.norm(unit(a) - unit(b), axis=-1) / 2, 1)))


def shading_errors(obj):
    """The angle between each corner's shading normal and its face, for the faces that have an area."""
    mesh = evaluated(obj)
    if not mesh.polygons:
        return np.zeros(0)
    # Blender's normals of faces are no help, since it takes them from any custom normals.
    starts, sizes = (array(mesh.polygons, key, 1, np.int32)[:, 0] for key in ("loop_start", "loop_total"))
    points, following = positions(mesh)[corner_vertices(mesh)], np.arange(len(mesh.loops)) + 1
    following[starts + sizes - 1] = starts
    faces = np.add.reduceat(np.cross(points, points[following]), starts).repeat(sizes, axis=0)
    has_area = np.linalg.norm(faces, axis=1) > 1e-7
    cosines = (unit(faces[has_area]) * array(mesh.corner_normals)[has_area]).sum(axis=1)
    return np.degrees(np.arccos(cosines.clip(-1, 1)))


def value(recipe, points):
    return noiseloom.sample(recipe, points, backend="numpy").astype(float)[:, None]


def true_normals(surface, points, normals, step=2e-3):
    """Of the surface that `surface(points near the mesh)` lies on, by central differences along the mesh."""
    a = unit(np.cross(normals, [0.31, 0.59, 0.74]))
    b = np.cross(normals, a)
    return unit(np.cross(*(surface(points + step * t) - surface(points - step * t) for t in (a, b))))
