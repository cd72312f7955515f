"""A camera's model: from pixels to rays, and from points to pixels."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from face3dx.arrays import Array
from face3dx.errors import InputError

# The usual modes of RealSense, Kinect and iPhone cameras.
SENSOR_SIZES = [
    *[(4 * n, 3 * n) for n in (64, 80, 160, 240, 256, 320, 480)],
    *[(16 * n, 9 * n) for n in (30, 40, 60, 80, 120)],
    *[(320, 288), (424, 240), (512, 424), (640, 400), (640, 576), (848, 480), (1280, 800)],
]


@dataclass(frozen=True)
class Intrinsics:
    """Focal lengths and the principal point, in pixels, and the lens's distortion."""

    fx: float
    fy: float
    cx: float
    cy: float
    size: tuple[int, int] | None = None  # the width and height that they are for
    depth_scale: float | None = None  # millimetres per count
    distortion: tuple[float, ...] = ()  # in OpenCV's order: k1, k2, p1, p2, k3 to k6, s1 to s4
    fisheye: bool = False  # then the distortion is Kannala and Brandt's k1 to k4

    def __post_init__(self) -> None:
        numbers = [self.fx, self.fy, self.cx, self.cy, *self.distortion]
        if not (np.isfinite(numbers).all() and self.fx > 0 < self.fy):
            raise InputError("the intrinsics must be finite, with positive focal lengths")
        if any(self.distortion[12:]):
            raise InputError("the distortion of a tilted sensor cannot be corrected")

    def fitted_to(self, width: int, height: int) -> Intrinsics:
        """For the same view at this resolution."""
        theirs = self.size or _implied_size(self, width, height)
        if theirs != (width, height) and not (self.size and is_same_view(theirs, (width, height))):
            raise InputError(
                f"the intrinsics {'are' if self.size else 'seem to be'} for {theirs[0]}×{theirs[1]}"
                f" pixels, but the depth image has {width}×{height}."
                + ("" if self.size else " Add the width and height that they are for.")
            )
        x, y = width / theirs[0], height / theirs[1]
        fx, fy, cx, cy = self.fx * x, self.fy * y, self.cx * x, self.cy * y
        return replace(self, fx=fx, fy=fy, cx=cx, cy=cy, size=(width, height))

    def project(self, points: Array) -> Array:
        """The column and row of each point in the camera's frame: (..., 3) to (..., 2)."""
        x, y = self._distort(points[..., 0] / points[..., 2], points[..., 1] / points[..., 2])
        return np.stack([x * self.fx + self.cx, y * self.fy + self.cy], axis=-1)

    def rays(self) -> tuple[Array, Array]:
        """x/z and y/z of each pixel, (rows, columns) each; NaN where the lens has no inverse."""
        return _rays(self)

    def _distort(self, x: Array, y: Array) -> tuple[Array, Array]:
        if not (any(self.distortion) or self.fisheye):
            return x, y
        k1, k2, p1, p2, k3, k4, k5, k6, s1, s2, s3, s4 = (*self.distortion, *[0] * 12)[:12]
        r2 = x * x + y * y
        if self.fisheye:
            angle = np.arctan(radius := np.sqrt(r2) + 1e-12)
            radial = np.polyval([p2, p1, k2, k1, 1], angle**2) * angle / radius
            return x * radial, y * radial
        radial = np.polyval([k3, k2, k1, 1], r2) / np.polyval([k6, k5, k4, 1], r2)
        common = radial + 2 * (p1 * y + p2 * x)
        return x * common + r2 * (p2 + s1 + s2 * r2), y * common + r2 * (p1 + s3 + s4 * r2)


@lru_cache(maxsize=4)
def _rays(camera: Intrinsics) -> tuple[Array, Array]:
    rows, columns = np.indices((camera.size or (0, 0))[::-1], sparse=True)
    seen_x, seen_y = (columns - camera.cx) / camera.fx, (rows - camera.cy) / camera.fy
    x, y = np.broadcast_arrays(seen_x, seen_y)
    if not (any(camera.distortion) or camera.fisheye):
        return x, y
    seen = x + 1j * y
    ray, left = seen.flatten(), np.arange(seen.size)
    with np.errstate(all="ignore"):
        for _ in range(100):  # a fixed-point iteration, on the pixels that have not settled
            x, y = camera._distort(ray[left].real, ray[left].imag)
            residual = seen.ravel()[left] - (x + 1j * y)
            ray[left] += residual
            left = left[~(np.abs(residual) * camera.fx < 1e-3)]
    ray[left] = complex(np.nan, np.nan)
    return ray.real.reshape(seen.shape), ray.imag.reshape(seen.shape)


def _implied_size(camera: Intrinsics, width: int, height: int) -> tuple[int, int]:
    """The principal point is near the middle of a whole frame, but anywhere in a cropped one."""
    implied = round(2 * camera.cx), round(2 * camera.cy)
    x, y = 2 * camera.cx / width, 2 * camera.cy / height
    if max(abs(x - 1), abs(y - 1)) < 0.15:
        return width, height
    is_scaled = x > 0 and abs(x - y) < 0.01 * x and min(width, height) > 16
    is_other_mode = tuple(sorted((width, height), reverse=True)) in SENSOR_SIZES and any(
        np.allclose(sorted(implied, reverse=True), size, rtol=0.05) for size in SENSOR_SIZES
    )
    return implied if is_scaled or is_other_mode else (width, height)


def is_same_view(size: tuple[int, ...], other: tuple[int, ...]) -> bool:
    """Whether two sizes have one aspect ratio, but for rounding, as 848×480 and 1280×720 do."""
    gap = abs(size[0] * other[1] - size[1] * other[0])
    return gap <= max(max(*size, *other) / 2, size[0] * other[1] / 100)
