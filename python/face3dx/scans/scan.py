"""A scan in memory."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from face3dx.arrays import LARGEST_COORDINATE, Array, as_length, as_numbers
from face3dx.errors import InputError
from face3dx.scans.intrinsics import IntrinsicsLike, as_intrinsics
from face3dx.scans.landmarks import as_landmarks
from face3dx.scans.limits import MOST_POINTS, check_limit
from face3dx.scans.units import Unit, as_unit

NO_DEPTH = (0, 65535)
NEAREST_FACE, FURTHEST_FACE = 100.0, 6000.0  # mm from a depth camera
FEWEST_PIXELS = 1000  # from which a frame tells its scale


class Scan:
    """Points on a surface that includes a face, in any frame.

    `points` are (n, 3) or (rows, columns, 3); those that are not finite, and a pile at (0, 0, 0),
    are dropped. `colors` are RGB for each point, as 0 to 255 or as floats from 0 to 1, and are
    kept as bytes; pure black means that a point has no colour. `landmarks` map names to places in
    the same frame. `unit` is "mm", "cm", "m" or a number of millimetres; without it, registration
    works it out.
    """

    def __init__(
        self,
        points: ArrayLike,
        colors: ArrayLike | None = None,
        landmarks: Mapping[str, ArrayLike] | None = None,
        *,
        unit: Unit | None = None,
        name: str | None = None,
    ) -> None:
        given = as_numbers(_unmasked(points), "points", None)
        if given.ndim not in (2, 3) or given.shape[-1] != 3:
            raise InputError(
                f"points must have the shape (n, 3) or (rows, columns, 3), not {given.shape}"
            )
        check_limit(given.size // 3, MOST_POINTS, "points")
        points = as_numbers(given, "points").reshape(-1, 3)
        size = np.abs(points) @ np.ones(3)
        measured = size <= LARGEST_COORDINATE
        if np.count_nonzero(size == 0) > 1:
            measured &= size > 0

        self.points: Array = points.compress(measured, axis=0)
        self.colors: Array | None = None
        if colors is not None:
            colors = as_numbers(colors, "colors", None)
            is_list = colors.ndim < 3 and colors.shape[:1] == (len(points),)
            shape = (len(points),) if is_list else given.shape[:-1]
            self.colors = as_colors(colors, shape).reshape(-1, 3).compress(measured, axis=0)
        self.landmarks = None if landmarks is None else as_landmarks(landmarks)
        self.unit = None if unit is None else as_unit(unit)
        self.name = name  # for messages

    @classmethod
    def from_depth(
        cls,
        depth: ArrayLike,
        intrinsics: IntrinsicsLike,
        color: ArrayLike | None = None,
        depth_scale: float | None = None,
    ) -> Scan:
        """A scan in millimetres, in the camera's frame: x right, y down, z forward.

        `color` is aligned to `depth`. `depth_scale` is millimetres per count: by default that of
        the intrinsics, or else 1, except for floats so small that they can only be metres.
        """
        counts, camera = _as_levels(_unmasked(depth), "depth"), as_intrinsics(intrinsics)
        depth = counts[..., 0] if counts.shape[2:] == (1,) else counts
        if depth.dtype.itemsize == 1:
            raise InputError("an 8-bit picture has lost the distances. Pass the camera's depth.")
        if depth.ndim != 2:
            raise InputError(f"depth must have the shape (rows, columns), not {depth.shape}")
        check_limit(depth.size, MOST_POINTS, "pixels of depth")
        if camera.size not in (None, depth.shape[::-1]):
            raise InputError(
                "the intrinsics are for {}×{} pixels, but the depth image has {}×{}".format(
                    *camera.size or (), *depth.shape[::-1]
                )
            )
        measured = is_measured(depth)
        rows, columns = np.nonzero(measured)
        z = _in_millimetres(depth[measured], depth_scale, camera.depth_scale)
        x, y = (columns - camera.cx) / camera.fx * z, (rows - camera.cy) / camera.fy * z
        colors = None if color is None else as_colors(color, depth.shape)[measured]
        return cls(np.column_stack([x, y, z]), colors, unit="mm")

    def __repr__(self) -> str:
        colour = "no colour" if self.colors is None else "colour"
        return f"Scan({len(self.points):,} points, {colour}, {len(self.landmarks or ())} landmarks)"


def is_measured(depth: Array) -> Array:
    return (depth > NO_DEPTH[0]) & (depth != NO_DEPTH[1]) & np.isfinite(depth)


def _unmasked(values: ArrayLike) -> ArrayLike:
    is_masked = isinstance(values, np.ndarray) and hasattr(values, "mask")
    return np.ma.filled(np.ma.asarray(values, float), np.nan) if is_masked else values


def _as_levels(values: ArrayLike, name: str) -> Array:
    """In their own type, except that half precision cannot hold the highest level, 65535."""
    levels = as_numbers(values, name, None)
    return levels.astype(np.float32) if levels.dtype.type is np.float16 else levels


def _in_millimetres(counts: Array, asked: float | None, cameras: float | None) -> Array:
    sample = counts[::16].astype(float)

    def could_show_a_face(scale: float) -> bool:
        # The background may be any distance away, and fill nearly all of the frame.
        return np.mean((sample * scale > NEAREST_FACE) & (sample * scale < FURTHEST_FACE)) > 0.005

    scale = (cameras or 1.0) if asked is None else as_length(asked, "depth_scale")
    if len(counts) >= FEWEST_PIXELS and not could_show_a_face(scale):
        if asked is not None or counts.dtype.kind != "f" or not could_show_a_face(1000):
            raise InputError(
                f"at a depth scale of {scale:g} mm per count, the scene is"
                f" {np.median(sample) * scale:.4g} mm away, where a face would have an impossible"
                " size. Check --depth-scale."
            )
        scale = 1000
    return counts.astype(float) * scale


def as_colors(values: ArrayLike, shape: tuple[int, ...]) -> Array:
    """RGB bytes, from grey, RGB or RGBA values for each place of `shape`."""
    colors = _as_levels(values, "colors")
    if colors.shape == shape:
        colors = np.repeat(colors[..., None], 3, axis=-1)
    if colors.shape not in ((*shape, 3), (*shape, 4)):
        raise InputError(
            f"the colours have the shape {colors.shape}, but must be aligned to the points or"
            f" the depth image, with the shape {(*shape, 3)}"
        )
    colors = colors[..., :3]
    if colors.dtype == np.uint8:
        return colors
    colors = np.nan_to_num(colors, posinf=0, neginf=0)
    brightest = colors.max(initial=0)
    if colors.min(initial=0) < -0.5 or brightest > 65535:
        raise InputError("colours must lie between 0 and 1, 255 or 65535")
    # Interpolated floats overshoot 1 a little.
    white = 1 if colors.dtype.kind == "f" and brightest < 2 else 255 if brightest < 300 else 65535
    return np.rint(colors * (255 / white)).clip(0, 255).astype(np.uint8)
