from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

_Doubles = NDArray[np.float64]
_Floats = NDArray[np.float32]
_Indices = NDArray[np.int64]

class KdTree:
    def __init__(self, points: _Doubles, threads: int = 1) -> None: ...
    def query(self, queries: _Doubles, k: int, threads: int, /) -> tuple[_Doubles, _Indices]: ...

class ShapeFinder:
    def __init__(self, shape: _Doubles, voters: _Doubles, reach: float, /) -> None: ...
    def search(self, scene: _Doubles, seeds: _Indices, scales: _Doubles, /) -> _Doubles: ...
    def refine(self, scene: _Doubles, poses: _Doubles, scales: _Doubles, /) -> _Doubles: ...

def instruction_sets() -> list[str]: ...
def instruction_set() -> str: ...
def use_instruction_set(name: str, /) -> None: ...
def icp(
    source: _Doubles,
    target: KdTree,
    normals: _Doubles,
    initial: _Doubles,
    max_iterations: int,
    tolerance: float,
    max_distance: float,
    robust_scale: float,
    threads: int,
    /,
) -> tuple[_Doubles, float, float, int, bool]: ...
def apply_pose(pose: _Doubles, points: _Doubles, /) -> _Doubles: ...
def voxel_means(
    points: _Doubles, values: _Doubles, cell: float, /
) -> tuple[_Doubles, _Doubles]: ...
def curvature(
    points: _Doubles, triangles: _Indices, radius: float, threads: int, /
) -> _Doubles: ...
def plane_normals(tree: KdTree, radius: float, threads: int, /) -> _Doubles: ...
def fit_patches(
    tree: KdTree, centres: _Doubles, sides: _Doubles, radius: float, threads: int, /
) -> _Doubles: ...
def rasterize(
    vertices: _Doubles, triangles: _Indices, values: _Doubles, image: _Floats, /
) -> None: ...
def projective_icp(
    source: _Floats,
    target: _Floats,
    centre: Sequence[float],
    scale: float,
    scales: Sequence[float],
    /,
) -> _Floats: ...
def distance_transform(
    occupied: NDArray[np.bool_], euclidean: bool, threads: int, /
) -> _Floats: ...
def byte_products(rows: NDArray[np.int8], query: NDArray[np.int8], /) -> _Floats: ...
def distance_matrix(a: _Floats, b: _Floats, metric: str, threads: int, /) -> _Doubles: ...
def number_rows(
    text: bytes | memoryview,
    delimiter: str,
    keyword: str,
    most_numbers: int,
    cells_per_word: int,
    /,
) -> tuple[_Doubles, NDArray[np.int32], NDArray[np.int64], int]: ...
