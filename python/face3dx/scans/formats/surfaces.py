"""From the parts of a mesh to a scan."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from face3dx.arrays import Array
from face3dx.errors import InputError
from face3dx.scans.formats.options import Options
from face3dx.scans.formats.sampling import SurfaceSamples, areas_of, sample_spacing
from face3dx.scans.formats.textures import Texture
from face3dx.scans.limits import MOST_POINTS, MOST_TRIANGLES, check_limit
from face3dx.scans.scan import Scan, as_colors

NO_TRIANGLES = np.empty((0, 3), np.int32)
DENSE = 500_000  # vertices, which lie about a millimetre apart even on a bust


@dataclass(eq=False)
class Surface:
    """Colours and uv are those of the vertices, unless the triangles' corners index them."""

    vertices: Array
    triangles: Array
    colors: Array | None = None
    uv: Array | None = None
    textures: Sequence[Texture | None] = ()
    color_corners: Array | None = None
    uv_corners: Array | None = None
    materials: Array | None = None  # each triangle's place in `textures`; by default the first

    def placed(self, pose: Array) -> Surface:
        return replace(self, vertices=self.vertices @ pose[:3, :3].T + pose[:3, 3])


def scan_of(parts: Iterable[Surface], options: Options) -> Scan:
    """Triangles that are coarser than a face's detail are sampled."""
    surfaces, vertices, triangles = [], 0, 0
    for surface in parts:  # a small file can place one part many times
        check_limit(vertices := vertices + len(surface.vertices), MOST_POINTS, "points")
        check_limit(triangles := triangles + len(surface.triangles), MOST_TRIANGLES, "triangles")
        surface.triangles = check_indices(surface.triangles, len(surface.vertices))
        surfaces.append(surface)
    if not vertices:
        raise InputError("holds no points")
    if options.color and all(surface.uv is None for surface in surfaces):
        raise InputError("has no texture coordinates, so a colour image cannot be laid on it")

    areas = [areas_of(surface.vertices, surface.triangles) for surface in surfaces]
    spacing = sample_spacing([s.vertices for s in surfaces], sum(map(np.sum, areas)), options.unit)
    points, colors = [], []
    for surface, its_areas in zip(surfaces, areas, strict=True):
        samples = SurfaceSamples(len(surface.vertices), surface.triangles, its_areas, spacing)
        points.append(samples.of(surface.vertices))
        colors.append(_colors(surface, samples, len(points[-1])))
    has_colour = any(part.any() for part in colors)
    return Scan(_joined(points), _joined(colors) if has_colour else None, unit=options.unit)


def _joined(parts: list[Array]) -> Array:
    return parts[0] if len(parts) == 1 else np.concatenate(parts)


def _colors(surface: Surface, samples: SurfaceSamples, count: int) -> Array:
    """A texture where there is one, else the surface's own colours, else black."""
    colors, labels = np.zeros((count, 3), np.uint8), surface.materials
    if surface.colors is not None and len(surface.colors):
        own = as_colors(surface.colors, (len(surface.colors),))
        colors[:] = samples.of(own, _checked(surface, own, surface.color_corners, "colour"))
    is_mapped = any(surface.textures) and (labels is None or len(labels))
    if is_mapped and surface.uv is not None and len(surface.uv):
        uv = samples.of(
            surface.uv, _checked(surface, surface.uv, surface.uv_corners, "texture point")
        )
        materials = np.zeros(count, np.int8) if labels is None else samples.labelled(labels)
        order = np.argsort(materials, kind="stable")
        groups = np.split(order, materials[order].searchsorted(range(len(surface.textures) + 1)))
        for texture, group in zip(surface.textures, groups[1:], strict=False):
            if texture:
                pixels = texture.colors_at(uv.take(group, axis=0))
                colors.view("V3").put(group, pixels.view("V3"))  # whole rows move faster
    return colors


def _checked(surface: Surface, values: Array, corners: Array | None, things: str) -> Array | None:
    if corners is not None and len(corners):
        return check_indices(corners, len(values), things)
    if len(values) != len(surface.vertices):
        raise InputError(f"its vertices do not have one {things} each")
    return None


def check_indices(indices: Array, count: int, things: str = "vertex") -> Array:
    if indices.size and not 0 <= indices.min() <= indices.max() < count:
        raise InputError(f"a polygon refers to a {things} that is not there")
    return np.ascontiguousarray(indices, np.int32)


def fans(starts: Array, sizes: Array) -> tuple[Array, Array]:
    """Triangles that cover polygons, as places in the list of corners, and the polygon of each."""
    counts = np.maximum(sizes.astype(np.int64) - 2, 0)
    check_limit(int(counts.sum()), MOST_TRIANGLES, "triangles")
    polygons = np.repeat(np.arange(len(counts)), counts)
    second = np.arange(len(polygons)) + (starts + 1 + counts - np.cumsum(counts))[polygons]
    return np.column_stack([starts[polygons], second, second + 1]), polygons
