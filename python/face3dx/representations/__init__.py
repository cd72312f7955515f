"""A face as arrays. Each is computed once for a face, however many experts use it."""

from collections.abc import Callable

from face3dx.arrays import Array
from face3dx.registration import Face, once_per_face
from face3dx.representations.images import depth_image, texture_image, windowed_depth
from face3dx.representations.profile_set import profiles
from face3dx.representations.surface import (
    gaussian_curvature,
    mean_curvature,
    normals,
    point_cloud,
    principal_directions,
    shape_index,
)
from face3dx.representations.unrolled import heights, relief
from face3dx.representations.unrolled_colors import pooled_edges
from face3dx.representations.volume import voxels

# None where a face lacks what is needed, such as colour.
Representation = Callable[[Face], Array | None]

# Model files refer to these by name.
REPRESENTATIONS: dict[str, Representation] = {
    "point_cloud": point_cloud,
    "normals": normals,
    "shape_index": shape_index,
    "principal_directions": principal_directions,
    "mean_curvature": mean_curvature,
    "gaussian_curvature": gaussian_curvature,
    "depth_image": depth_image,
    "windowed_depth": windowed_depth,
    "texture_image": texture_image,
    "voxels": voxels,
    "profiles": profiles,
    "relief": relief,
    "heights": heights,
    "pooled_edges": pooled_edges,
}

__all__ = [
    "REPRESENTATIONS",
    "Representation",
    "depth_image",
    "gaussian_curvature",
    "heights",
    "mean_curvature",
    "normals",
    "once_per_face",
    "point_cloud",
    "pooled_edges",
    "principal_directions",
    "profiles",
    "relief",
    "shape_index",
    "texture_image",
    "voxels",
    "windowed_depth",
]
