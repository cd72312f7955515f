"""From the parts of a mesh to a scan."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from face3dx.arrays import Array
from face3dx.errors import InputError
from face3dx.scans.formats.options import Options
from face3dx.scans.formats.sampling import SurfaceSamples, areas_of, sample_spacing
from face3dx.scans.limits import MOST_POINTS, MOST_TRIANGLES, check_limit
from face3dx.scans.scan import Scan, as_colors
from face3dx.scans.text import Numbers

NO_TRIANGLES = np.empty((0, 3), np.int64)
DENSE = 500_000  # vertices, which lie about a millimetre apart even on a bust


@dataclass(frozen=True, eq=False)
class Surface:
    vertices: Array
    triangles: Array
    colors: Array | None = None  # of the vertices
    uv: Array | None = None  # of the vertices; v points up the texture
    texture: Array | None = None

    def placed(self, pose: Array) -> Surface:
        if np.array_equal(pose, np.eye(4)):
            return self
        return replace(self, vertices=self.vertices @ pose[:3, :3].T + pose[:3, 3])


def scan_of(parts: Iterable[Surface], options: Options) -> Scan:
    """Triangles that are coarser than a face's detail are sampled."""
    surfaces, vertices, triangles = [], 0, 0
    for surface in parts:  # a small file can place one part many times
        check_limit(vertices := vertices + len(surface.vertices), MOST_POINTS, "points")
        check_limit(triangles := triangles + len(surface.triangles), MOST_TRIANGLES, "triangles")
        corners = check_indices(surface.triangles, len(surface.vertices))
        surfaces.append(replace(surface, triangles=corners))
    if not vertices:
        raise InputError("holds no points")
    if options.color and all(surface.uv is None for surface in surfaces):
        raise InputError("has no texture coordinates, so a colour image cannot be laid on it")

    areas = [areas_of(surface.vertices, surface.triangles) for surface in surfaces]
    spacing = sample_spacing([s.vertices for s in surfaces], sum(map(np.sum, areas)), options.unit)
    named = options.image()
    points, colors = [], []
    for surface, its_areas in zip(surfaces, areas, strict=True):
        samples = SurfaceSamples(len(surface.vertices), surface.triangles, its_areas, spacing)
        points.append(samples.of(surface.vertices))
        colors.append(_colors(surface, surface.texture if named is None else named, samples))
    if all(part is None for part in colors):
        return Scan(np.concatenate(points), unit=options.unit)
    filled = [
        np.zeros(placed.shape, np.uint8) if part is None else part
        for placed, part in zip(points, colors, strict=True)
    ]
    return Scan(np.concatenate(points), np.concatenate(filled), unit=options.unit)


def _colors(surface: Surface, texture: Array | None, samples: SurfaceSamples) -> Array | None:
    if texture is not None and surface.uv is not None:
        return as_colors(look_up(texture, samples.of(surface.uv)), (len(samples),))
    if surface.colors is None or len(surface.colors) != len(surface.vertices):
        return None
    return samples.of(as_colors(surface.colors, (len(surface.vertices),)))


def look_up(texture: Array, uv: Array) -> Array:
    if uv.ndim != 2 or uv.shape[1] < 2:
        raise InputError("its texture coordinates are not pairs of numbers")
    uv = np.nan_to_num(uv[:, :2], posinf=0, neginf=0)
    uv = np.where((uv < 0) | (uv > 1), uv % 1, uv)
    height, width = texture.shape[:2]
    rows = np.minimum((1 - uv[:, 1]) * height, height - 1).astype(int)
    return texture[rows, np.minimum(uv[:, 0] * width, width - 1).astype(int)]


def check_indices(indices: Array, count: int, things: str = "vertex") -> Array:
    if indices.size and not 0 <= indices.min() <= indices.max() < count:
        raise InputError(f"a polygon refers to a {things} that is not there")
    return indices.astype(np.int64, copy=False)


def fans(starts: Array, sizes: Array) -> Array:
    """Triangles that cover polygons, as places in the list where those start and have corners."""
    counts = np.maximum(sizes - 2, 0)
    check_limit(int(counts.sum()), MOST_TRIANGLES, "triangles")
    first = np.repeat(starts, counts)
    step = np.arange(len(first)) - np.repeat(np.cumsum(counts) - counts, counts)
    return np.column_stack([first, first + step + 1, first + step + 2])


def triangles_in(rows: Numbers, first: int, count: int) -> Array:
    """From the rows that each hold a number of corners, and then those."""
    lengths = rows.lengths[first : first + count]
    starts = rows.lengths[:first].sum() + np.cumsum(lengths) - lengths
    sizes = rows.values[starts]
    if len(short := np.flatnonzero(~((sizes >= 0) & (sizes < lengths)))):
        raise InputError(f"line {rows.line_of(first + int(short[0]))} lacks some of its corners")
    return check_indices(rows.values[fans(starts + 1, sizes.astype(int))], MOST_POINTS)
