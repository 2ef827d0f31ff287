"""What displacement needs to know about a mesh, whatever the noise.

A sample is a vertex or, after the vertices, one fan of a vertex on a crease. Split vertices get the same sample.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from . import creases, welding
from .fitting import Spokes, fit
from .mesh import Floats, Indices, Mesh, between, chunks, dot


class Varying(NamedTuple):
    """A quantity at each sample, and its derivatives along the sample's tangents."""

    value: Floats  # (components, samples)
    slopes: Floats  # (2, components, samples)


@dataclass(frozen=True)
class Surface:
    vertex_count: int
    positions: Floats
    normals: Floats  # for shading
    directions: Varying  # the smooth normal, whose slopes are the surface's curvature
    spacing: Floats  # (1, samples): the longest edge there
    mask: Varying | None
    uv: Varying | None
    anchors: Indices | None  # see `welding`
    corner_samples: Indices | None  # where some vertex has several normals


def survey(mesh: Mesh, mask: Floats | None = None, corner_uvs: Floats | None = None) -> Surface:
    """`mask` is (1, vertices) and `corner_uvs` is (2, corners)."""
    samples = _Samples(mesh)
    # Fitting is the peak of memory, and needs neither of these.
    mesh = samples.mesh = mesh._replace(corner_edges=np.empty(0, int), face_normals=np.empty((3, 0), np.float32))
    return Surface(
        mesh.vertex_count,
        samples.spread(mesh.positions),
        samples.normals,
        samples.bending(),
        samples.spacing(),
        None if mask is None else samples.varying(mask),
        None if corner_uvs is None else samples.uv(corner_uvs),
        samples.anchors,
        samples.of_corners() if samples.fans else None,
    )


class _Samples:
    def __init__(self, mesh: Mesh) -> None:
        self.mesh, self.anchors = mesh, welding.anchors(mesh)
        self.directions, self.fans = creases.directions_and_fans(mesh, self.anchors)
        self.normals = np.hstack([self.directions, self.fans.normals]) if self.fans else self.directions

    def welded(self, vertices: Indices) -> Indices:
        return (vertices if self.anchors is None else self.anchors[vertices]).astype(np.intp)

    def spread(self, values: Floats) -> Floats:
        """From vertices to samples."""
        values = values if self.anchors is None else values.take(self.anchors, axis=1)
        return np.hstack([values, values.take(self.fans.vertices, axis=1)]) if self.fans else values

    def of_corners(self) -> Indices:
        samples = self.welded(self.mesh.corner_vertices).astype(np.int32)
        if self.fans:
            samples[self.fans.corners] = self.mesh.vertex_count + self.fans.fan_of_corner
        return samples

    def edges(self) -> Iterator[tuple[Indices, Indices]]:
        for part in chunks(len(self.mesh.edges)):
            yield self.welded(self.mesh.edges[part, 0]), self.welded(self.mesh.edges[part, 1])

    def fitted(self, value: Floats, spokes: Iterator[Spokes]) -> Varying:
        slopes = fit(self.normals, spokes, len(value))
        if self.anchors is not None:
            members = np.flatnonzero(self.anchors != np.arange(len(self.anchors)))
            slopes[:, :, members] = slopes[:, :, self.anchors[members]]
        return Varying(value, slopes)

    def varying(self, at_vertices: Floats) -> Varying:
        mesh, values = self.mesh, self.spread(at_vertices)

        def spokes() -> Iterator[Spokes]:
            for one, other in self.edges():
                edges, changes = between(mesh.positions, one, other), between(values, one, other)
                # Seen from the other end both are reversed, and the signs cancel.
                yield from (Spokes(one, edges, changes), Spokes(other, edges, changes))
            if self.fans:
                near = self.welded(mesh.corner_vertices[self.fans.corners])
                for neighbours in mesh.around(self.fans.corners)[1:]:
                    far, samples = (
                        self.welded(mesh.corner_vertices[neighbours]),
                        mesh.vertex_count + self.fans.fan_of_corner,
                    )
                    yield Spokes(samples, between(mesh.positions, near, far), between(values, near, far))

        return self.fitted(values, spokes())

    def bending(self) -> Varying:
        """A unit normal changes only sideways; edges on one side, as at a border, suggest otherwise.

        Fans keep the plain fit, since beside a crease the direction is interpolated across the faces.
        """
        directions = self.varying(self.directions)
        for part in chunks(self.mesh.vertex_count):
            normals, slopes = directions.value[:, part], directions.slopes[:, :, part]
            slopes -= [normals * dot(slope, normals) for slope in slopes]
        return directions

    def uv(self, corner_uvs: Floats) -> Varying:
        """A vertex on a UV seam takes one island's coordinates, so that the mesh does not tear."""
        mesh, samples = self.mesh, self.of_corners()
        at_vertices = np.zeros((2, mesh.vertex_count), np.float32)
        at_vertices[:, self.welded(mesh.corner_vertices)] = corner_uvs
        values = self.spread(at_vertices)

        def spokes() -> Iterator[Spokes]:
            for part in chunks(len(samples)):
                apart = np.abs(corner_uvs[:, part] - values.take(samples[part], axis=1)).max(axis=0)
                corners = part.start + np.flatnonzero((apart < 1e-6) | (samples[part] >= mesh.vertex_count))
                for neighbours in mesh.around(corners)[1:]:
                    edges = between(mesh.positions, mesh.corner_vertices[corners], mesh.corner_vertices[neighbours])
                    yield Spokes(samples[corners], edges, between(corner_uvs, corners, neighbours))

        return self.fitted(values, spokes())

    def spacing(self) -> Floats:
        squares = np.zeros(self.mesh.vertex_count, np.float32)
        for ends in self.edges():
            edges = between(self.mesh.positions, *ends)
            lengths = dot(edges, edges)
            for vertices in ends:
                np.maximum.at(squares, vertices, lengths)
        return self.spread(np.sqrt(squares)[None])
