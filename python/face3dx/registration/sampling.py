"""Parts of a scan, in its own frame and unit. A depth frame makes only those points."""

from copy import copy

import numpy as np

from face3dx.arrays import Array
from face3dx.geometry import in_unit_ball, selected
from face3dx.registration.detection import centred
from face3dx.scans import DepthScan, Scan

CORNERS = 2 * np.indices((2, 2, 2)).reshape(3, -1).T - 1


def overview(scan: Scan, angle: float) -> Array:
    """All of the scan. Of a depth frame, only pixels about `angle` radians apart."""
    if not isinstance(scan, DepthScan):
        return scan.points
    # A narrow view is no room, and may be of a head from far away.
    step = max(1, int(min(angle * scan.intrinsics.fx, angle * max(scan.depth.shape))))
    return _unprojected(scan, np.s_[step // 2 :: step, step // 2 :: step], 0, np.inf)


def points_near(scan: Scan, centre: Array, radius: float, spacing: float) -> Array:
    """Those within a ball. A depth frame skips pixels, while the rest stay within `spacing`."""
    points = _box(scan, centre, radius, spacing) if isinstance(scan, DepthScan) else scan.points
    return selected(points, _within(points, centre, radius))


def scan_near(scan: Scan, centre: Array, radius: float, spacing: float) -> Scan:
    """Those, with their colours and all else that the scan knows, but no landmarks."""
    part = copy(scan)
    part.landmarks = None
    if isinstance(scan, DepthScan):
        part.points = points_near(scan, centre, radius, spacing)
        part.colors = scan.colors_at(part.points)
    else:
        near = _within(scan.points, centre, radius)
        part.points = selected(scan.points, near)
        part.colors = None if scan.colors is None else selected(scan.colors, near)
    return part


def _within(points: Array, centre: Array, radius: float) -> Array:
    return in_unit_ball(centred(centre, 1 / radius), points)


def _box(scan: DepthScan, centre: Array, radius: float, spacing: float) -> Array:
    camera, size = scan.intrinsics, scan.depth.shape[::-1]
    low, high = np.zeros(2, int), np.array(size)
    if centre[2] > 1.5 * radius:  # else it fills the view
        pixels = camera.project(centre + radius * CORNERS)
        low, high = np.clip([pixels.min(0), pixels.max(0) + 1], 0, size).astype(int)
    step = max(1, int(spacing * camera.fx / max(centre[2], radius)))
    window = np.s_[low[1] : high[1] : step, low[0] : high[0] : step]
    return _unprojected(scan, window, max(centre[2] - radius, 0), centre[2] + radius)


def _unprojected(scan: DepthScan, window: tuple[slice, slice], near: float, far: float) -> Array:
    depth = scan.depth[window]
    kept = (depth > near) & (depth < far)
    z = depth[kept].astype(float)
    return np.column_stack([*(rays[window][kept] * z for rays in scan.intrinsics.rays()), z])
