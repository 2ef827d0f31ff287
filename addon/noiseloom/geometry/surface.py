"""What displacement needs to know about a mesh, whatever the noise.

A sample is a vertex or, after the vertices, one fan of a vertex on a crease. Split vertices get the same sample.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from . import creases, welding
from .fitting import Spokes, fit
from .mesh import Floats, Indices, Mesh, between, chunks, dot, picked, planes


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
    """`mask` is (1, vertices) and `corner_uvs` is (corners, 2)."""
    samples = _Samples(mesh)
    return Surface(
        mesh.vertex_count,
        samples.spread(mesh.positions),
        samples.normals,
        samples.bending(),
        samples.spacing(),
        None if mask is None else samples.varying(mask),
        None if corner_uvs is None else samples.uv(corner_uvs),
        samples.anchors,
        samples.of_corners,
    )


class _Samples:
    def __init__(self, mesh: Mesh) -> None:
        self.mesh, self.anchors = mesh, welding.anchors(mesh)
        self.directions, self.fans = creases.directions_and_fans(mesh, self.anchors)
        self.normals = np.hstack([self.directions, self.fans.normals]) if self.fans else self.directions
        self.of_corners = self.fanned(self.fans) if self.fans else None

    def welded(self, vertices: Indices) -> Indices:
        return welding.welded(vertices, self.anchors).astype(np.intp)

    def spread(self, values: Floats) -> Floats:
        """From vertices to samples."""
        values = values if self.anchors is None else values.take(self.anchors, axis=1)
        return np.hstack([values, values.take(self.fans.vertices, axis=1)]) if self.fans else values

    def fanned(self, fans: creases.Fans) -> Indices:
        """Each corner's sample."""
        samples = np.array(welding.welded(self.mesh.corner_vertices, self.anchors), np.int32)
        samples[fans.corners] = self.mesh.vertex_count + fans.fan_of_corner
        return samples

    def edges(self) -> Iterator[tuple[Indices, Indices]]:
        for part in chunks(len(self.mesh.edges)):
            yield self.welded(self.mesh.edges[part, 0]), self.welded(self.mesh.edges[part, 1])

    def fitted(self, value: Floats, spokes: Iterator[Spokes]) -> Varying:
        slopes = fit(self.normals, spokes, len(value))
        if self.anchors is not None:
            members = welding.followers(self.anchors)
            anchors = self.anchors[members]
            for plane in slopes.reshape(-1, slopes.shape[-1]):
                plane[members] = plane[anchors]
        return Varying(value, slopes)

    def varying(self, at_vertices: Floats) -> Varying:
        mesh, values, fans = self.mesh, self.spread(at_vertices), self.fans

        def spokes() -> Iterator[Spokes]:
            for one, other in self.edges():
                edges, changes = between(mesh.positions, one, other), between(values, one, other)
                # Seen from the other end both are reversed, and the signs cancel.
                yield from (Spokes(one, edges, changes), Spokes(other, edges, changes))
            if fans:
                for part in chunks(len(fans.corners)):
                    corners, samples = fans.corners[part], fans.fan_of_corner[part].astype(np.intp) + mesh.vertex_count
                    near, *others = (self.welded(mesh.corner_vertices[c]) for c in (corners, *mesh.around(corners)[1:]))
                    for far in others:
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
        mesh, at_vertices = self.mesh, np.zeros((2, self.mesh.vertex_count), np.float32)
        for part in chunks(len(corner_uvs)):
            for plane, own in zip(at_vertices, corner_uvs[part].T, strict=True):
                plane[self.welded(mesh.corner_vertices[part])] = own
        values = self.spread(at_vertices)

        def spokes() -> Iterator[Spokes]:
            for part in chunks(len(corner_uvs)):
                following = mesh.around(corners := np.arange(part.start, part.stop))[2]
                vertices = mesh.corner_vertices[part], mesh.corner_vertices.take(following)
                uvs = planes(corner_uvs[part]), picked(corner_uvs, following)
                edges, changes = between(mesh.positions, *vertices), uvs[1] - uvs[0]
                for ends, own, uv in zip((corners, following), vertices, uvs, strict=True):
                    samples = self.welded(own) if self.of_corners is None else self.of_corners[ends].astype(np.intp)
                    apart = np.abs(uv - values.take(samples, axis=1)).max(axis=0)
                    # An edge of no length counts for nothing.
                    yield Spokes(samples, edges * ((apart < 1e-6) | (samples >= mesh.vertex_count)), changes)

        return self.fitted(values, spokes())

    def spacing(self) -> Floats:
        squares = np.zeros(self.mesh.vertex_count, np.float32)
        for ends in self.edges():
            edges = between(self.mesh.positions, *ends)
            lengths = dot(edges, edges)
            for vertices in ends:
                np.maximum.at(squares, vertices, lengths)
        return self.spread(np.sqrt(squares)[None])
