"""A scan in memory."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from face3dx.arrays import Array, as_length, as_numbers
from face3dx.errors import InputError
from face3dx.geometry import selected
from face3dx.geometry.points import LARGEST_COORDINATE
from face3dx.scans.camera import Intrinsics, is_same_view
from face3dx.scans.intrinsics import IntrinsicsLike, as_intrinsics
from face3dx.scans.landmarks import as_landmarks
from face3dx.scans.limits import MOST_POINTS, check_limit
from face3dx.scans.units import Unit, as_unit

NO_DEPTH = (0, 65535)
NEAREST_FACE, FURTHEST_FACE, FURTHEST_WALL = 100.0, 6000.0, 30_000.0  # mm from a depth camera
VERTEX_FIELDS = ("f0", "f1", "f2")  # of pyrealsense2's get_vertices()
FEWEST_PIXELS = 1000  # from which a frame tells its scale


class Scan:
    """Points on a surface that includes a face, in any frame.

    Parameters
    ----------
    points : (n, 3) or (rows, columns, 3) array
        Those that are not finite, and a pile at (0, 0, 0), are dropped.
    colors : array, optional
        RGB for each point, as 0 to 255 or as floats from 0 to 1. They are kept as bytes. Pure
        black means that a point has no colour.
    landmarks : mapping, optional
        Names, and their places in the same frame.
    unit : "mm", "cm", "m" or a number of millimetres, optional
        Without it, registration works it out.
    name : str, optional
        For messages.

    Attributes
    ----------
    image : (rows, columns, 3) uint8 array or None
        A depth frame's colour image, at its full resolution. Such a scan is a `DepthScan`, whose
        `to_image(points)` gives the pixels that show any points of the scan's frame.
    time : float or None
        When a frame was taken, in seconds on its camera's clock.
    """

    image: Array | None = None
    time: float | None = None

    def __init__(
        self,
        points: ArrayLike,
        colors: ArrayLike | None = None,
        landmarks: Mapping[str, ArrayLike] | None = None,
        *,
        unit: Unit | None = None,
        name: str | None = None,
    ) -> None:
        given = as_levels(points, "points")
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

        self.points: Array = selected(points, measured)
        self.colors: Array | None = None
        if colors is not None:
            colors = as_numbers(colors, "colors", None)
            is_list = colors.ndim < 3 and colors.shape[:1] == (len(points),)
            shape = (len(points),) if is_list else given.shape[:-1]
            self.colors = selected(as_colors(colors, shape).reshape(-1, 3), measured)
        self.landmarks = None if landmarks is None else as_landmarks(landmarks)
        self.unit = None if unit is None else as_unit(unit)
        self.name = name

    @classmethod
    def from_depth(
        cls,
        depth: ArrayLike,
        intrinsics: IntrinsicsLike,
        color: ArrayLike | None = None,
        depth_scale: float | None = None,
        *,
        time: float | None = None,
    ) -> DepthScan:
        """A scan in millimetres, in the camera's frame: x right, y down, z forward.

        Parameters
        ----------
        depth : (rows, columns) array
            Counts of 16 bits or more. 0, 65535 and NaN are holes.
        intrinsics : path, mapping, camera library's object, 3×3 matrix or (fx, fy, cx, cy)
            They are scaled if they say that they are for another resolution.
        color : array, optional
            An RGB or grey image of the same view, at the same or a higher resolution.
        depth_scale : float, optional
            Millimetres per count. By default that of the intrinsics, or else 1, except for floats
            so small that they can only be metres.
        time : float, optional
            When the frame was taken, in seconds. A frame with a time is one of a stream, and may
            show anything. Without one, a scene within 0.1 m or beyond 30 m means a wrong scale.

        Returns
        -------
        DepthScan
            With its own copy of the arrays, since cameras reuse their buffers.
        """
        counts, camera = as_levels(depth, "depth"), as_intrinsics(intrinsics)
        counts = counts[..., 0] if counts.shape[2:] == (1,) else counts
        if counts.dtype.itemsize == 1:
            raise InputError("an 8-bit picture has lost the distances. Pass the camera's depth.")
        if counts.ndim != 2 or not counts.size:
            raise InputError(f"depth must have the shape (rows, columns), not {counts.shape}")
        check_limit(counts.size, MOST_POINTS, "pixels of depth")
        if time is not None and not (isinstance(time, Real) and math.isfinite(time)):
            raise InputError(f"time must be a number of seconds, not {time!r}")
        camera = camera.fitted_to(*counts.shape[::-1])
        scale = _scale_of(counts, depth_scale, camera.depth_scale, strict=time is None)
        camera = replace(camera, depth_scale=scale)
        image = None if color is None else as_image(color, counts.shape)
        return DepthScan(counts.copy(), camera, image, None if time is None else float(time))

    def __repr__(self) -> str:
        colour = "no colour" if self.colors is None else "colour"
        return f"Scan({len(self.points):,} points, {colour}, {len(self.landmarks or ())} landmarks)"


class DepthScan(Scan):
    """A depth camera's frame, as `Scan.from_depth` makes it. Its points are computed on first use.

    Parameters
    ----------
    counts : (rows, columns) array
        The camera's depth, in units of `intrinsics.depth_scale`.
    intrinsics : Intrinsics
        For that resolution.
    image, time : optional
        As in `Scan`.
    color_camera : (Intrinsics, 4×4 array), optional
        The camera of `image`, and T_color_depth, if it has another view than the depth.

    Attributes
    ----------
    depth : (rows, columns) float32 array
        Millimetres, and 0 in holes.
    """

    def __init__(
        self,
        counts: Array,
        intrinsics: Intrinsics,
        image: Array | None = None,
        time: float | None = None,
        color_camera: tuple[Intrinsics, Array] | None = None,
    ) -> None:
        self._counts, self._scale = counts, intrinsics.depth_scale or 1.0
        self.intrinsics, self.color_camera = intrinsics, color_camera
        self.image, self.time = image, time
        self.landmarks, self.unit, self.name = None, "mm", None

    @cached_property
    def depth(self) -> Array:
        return np.where(self._measured, self._counts * np.float32(self._scale), 0).astype("f4")

    @cached_property
    def points(self) -> Array:  # type: ignore[override]
        z = self._counts[self._measured].astype(float) * self._scale
        x, y = (ray[self._measured] for ray in self.intrinsics.rays())
        return np.column_stack([x * z, y * z, z])

    @cached_property
    def colors(self) -> Array | None:  # type: ignore[override]
        from PIL import Image

        if self.image is None or self.color_camera:
            return self.colors_at(self.points)
        image = Image.fromarray(self.image).resize(self._counts.shape[::-1], Image.Resampling.BOX)
        return selected(np.asarray(image).reshape(-1, 3), self._measured.ravel())

    def to_image(self, points: Array) -> Array:
        """Find where points are in `image`.

        Parameters
        ----------
        points : (..., 3) array
            In the scan's frame.

        Returns
        -------
        (..., 2) array
            Columns and rows.
        """
        if self.color_camera:
            camera, transform = self.color_camera
            return camera.project(points @ transform[:3, :3].T + transform[:3, 3])
        zoom = (
            1 if self.image is None else np.divide(self.image.shape[:2], self._counts.shape)[::-1]
        )
        return (self.intrinsics.project(points) + 0.5) * zoom - 0.5

    def colors_at(self, points: Array) -> Array | None:
        """The pixel of `image` that shows each point; black for a point outside it."""
        if self.image is None:
            return None
        # An axis at a time, as NumPy is slow along a short one.
        column, row = np.moveaxis(np.rint(self.to_image(points)), -1, 0)
        rows, columns = self.image.shape[:2]
        inside = (column >= 0) & (column < columns) & (row >= 0) & (row < rows)
        pixels = np.where(inside, row, 0) * columns + np.where(inside, column, 0)
        colors = self.image.reshape(-1, 3).take(pixels.astype(np.intp), axis=0)
        colors[~inside] = 0
        return colors

    @cached_property
    def _measured(self) -> Array:
        measured = is_measured(self._counts) & np.isfinite(self.intrinsics.rays()[0])
        return measured & (self._counts < np.float64(LARGEST_COORDINATE / 10 / self._scale))


def is_measured(depth: Array) -> Array:
    return (depth > NO_DEPTH[0]) & (depth != NO_DEPTH[1]) & np.isfinite(depth)


def as_levels(values: ArrayLike, name: str) -> Array:
    """In their own type, except that half precision cannot hold the highest level, 65535."""
    if isinstance(values, np.ndarray) and hasattr(values, "mask"):
        values = np.ma.filled(np.ma.asarray(values, float), np.nan)
    with suppress(TypeError, ValueError):
        if (values := np.asarray(values)).dtype.names == VERTEX_FIELDS:
            values = np.stack([values[field] for field in VERTEX_FIELDS], axis=-1)
    levels = as_numbers(values, name, None)
    return levels.astype(np.float32) if levels.dtype.type is np.float16 else levels


def _scale_of(counts: Array, asked: float | None, cameras: float | None, strict: bool) -> float:
    scale = (cameras or 1.0) if asked is None else as_length(asked, "depth_scale")
    sample = counts[::4, ::4][is_measured(counts[::4, ::4])].astype(float)
    for tried in (scale, 1000.0) if asked is None and counts.dtype.kind == "f" else (scale,):
        # The background may be any distance away, and fill nearly all of the frame.
        in_range = (sample * tried > NEAREST_FACE) & (sample * tried < FURTHEST_FACE)
        if in_range.sum() > 0.005 * len(sample):
            return tried
    if not strict or 16 * len(sample) < FEWEST_PIXELS:
        return scale
    if not FURTHEST_FACE <= (distance := np.median(sample) * scale) < FURTHEST_WALL:
        raise InputError(out_of_range(scale, distance))
    return scale  # an empty hall, unless somebody asks for its face


def out_of_range(scale: float, distance: float) -> str:
    return (
        f"at a depth scale of {scale:g} mm per count, the scene is {distance:.4g} mm away, where a"
        " face would have an impossible size. Check --depth-scale."
    )


def as_image(color: ArrayLike, shape: tuple[int, ...]) -> Array:
    """A copy as RGB bytes, which shows the view of a grid of this shape."""
    image = as_levels(color, "colors")
    image = image[..., 0] if image.shape[2:] == (1,) else image
    if image.ndim == 2 and image.itemsize > 1 and image.max(initial=0) > 255:
        # Infrared fills only some of its 16 bits, but for glints. Dark is not black: "no colour".
        bright = np.percentile(np.nan_to_num(image[::4, ::4]), 99.5, method="lower")
        image = np.ceil(image * 255.0 / (2 ** max(8, int(bright).bit_length()) - 1)).clip(0, 255)
    is_larger = image.ndim > 1 and len(image) > shape[0] and is_same_view(image.shape[:2], shape)
    return as_colors(image, image.shape[:2] if is_larger else shape).copy()


def as_colors(values: ArrayLike, shape: tuple[int, ...]) -> Array:
    """RGB bytes, from grey, RGB or RGBA values for each place of `shape`."""
    colors = as_levels(values, "colors")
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
