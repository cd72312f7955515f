"""Typed, validated wrappers of the C++ core. Nothing here knows of faces."""

from face3dx.geometry.alignment import IcpResult, icp
from face3dx.geometry.charts import Chart
from face3dx.geometry.convolution import Convolution
from face3dx.geometry.correlation import FixedPointImages
from face3dx.geometry.cpu import instruction_set, instruction_sets, use_instruction_set
from face3dx.geometry.grids import (
    blur,
    dilated,
    distance_transform,
    eroded,
    rasterize,
    triangles_of,
)
from face3dx.geometry.kdtree import KDTree
from face3dx.geometry.matrices import METRICS, byte_products, distance_matrix
from face3dx.geometry.points import as_points, selected, voxel_counts, voxel_means, voxel_means_with
from face3dx.geometry.poses import apply_pose, in_unit_ball, procrustes
from face3dx.geometry.raster import Raster
from face3dx.geometry.shape_finder import ShapeFinder
from face3dx.geometry.subspace import Subspace
from face3dx.geometry.surface import Patches, curvature, fit_patches
from face3dx.geometry.text import NumberRows, number_rows

__all__ = [
    "METRICS",
    "Chart",
    "Convolution",
    "FixedPointImages",
    "IcpResult",
    "KDTree",
    "NumberRows",
    "Patches",
    "Raster",
    "ShapeFinder",
    "Subspace",
    "apply_pose",
    "as_points",
    "blur",
    "byte_products",
    "curvature",
    "dilated",
    "distance_matrix",
    "distance_transform",
    "eroded",
    "fit_patches",
    "icp",
    "in_unit_ball",
    "instruction_set",
    "instruction_sets",
    "number_rows",
    "procrustes",
    "rasterize",
    "selected",
    "triangles_of",
    "use_instruction_set",
    "voxel_counts",
    "voxel_means",
    "voxel_means_with",
]
