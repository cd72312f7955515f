"""A face as arrays. Each is computed once for a face, however many experts use it."""

from collections.abc import Callable
from importlib import import_module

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
from face3dx.representations.volume import voxels

# None where a face lacks what is needed, such as colour.
Representation = Callable[[Face], Array | None]

# The default preset's, by their modules.
OF_THE_DEFAULT = {
    "relief": "shape",
    "heights": "shape",
    "pooled_edges": "texture",
    "picture": "picture",
}

__all__ = [
    "Representation",
    "depth_image",
    "gaussian_curvature",
    "mean_curvature",
    "normals",
    "once_per_face",
    "point_cloud",
    "principal_directions",
    "profiles",
    "shape_index",
    "texture_image",
    "voxels",
    "windowed_depth",
]


def __getattr__(name: str) -> Representation:
    if name not in OF_THE_DEFAULT:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"face3dx.presets.default.{OF_THE_DEFAULT[name]}"), name)
