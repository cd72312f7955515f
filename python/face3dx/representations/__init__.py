"""A face as arrays. Each is computed once for a face, however many experts use it."""

from face3dx.representations.images import depth_image, texture_image
from face3dx.representations.memo import Representation, once_per_face
from face3dx.representations.profile_set import profiles
from face3dx.representations.surface import (
    gaussian_curvature,
    mean_curvature,
    normals,
    nose_normals,
    point_cloud,
    principal_directions,
    shape_index,
)
from face3dx.representations.volume import voxels

# Model files refer to these by name.
REPRESENTATIONS: dict[str, Representation] = {
    "point_cloud": point_cloud,
    "normals": normals,
    "nose_normals": nose_normals,
    "shape_index": shape_index,
    "principal_directions": principal_directions,
    "mean_curvature": mean_curvature,
    "gaussian_curvature": gaussian_curvature,
    "depth_image": depth_image,
    "texture_image": texture_image,
    "voxels": voxels,
    "profiles": profiles,
}

__all__ = [
    "REPRESENTATIONS",
    "Representation",
    "depth_image",
    "gaussian_curvature",
    "mean_curvature",
    "normals",
    "nose_normals",
    "once_per_face",
    "point_cloud",
    "principal_directions",
    "profiles",
    "shape_index",
    "texture_image",
    "voxels",
]
