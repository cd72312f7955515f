"""Real heads, set into the frames of a simulated camera."""

import numpy as np
from scipy.spatial.transform import Rotation

import face3dx as fx
from face3dx.geometry import rasterize, triangles_of

BUST, STEEPEST = 260.0, 40.0  # mm from the nose; and between neighbours of one surface


def with_head(frame, intrinsics, scan, nose, towards):
    """The frame with the bust around `nose` of a depth `scan`, turned about the camera to lie
    in the direction `towards`, so that its distance and its view stay as they were measured.
    """
    depth, color = frame
    grid = np.dstack([rays * scan.depth for rays in scan.intrinsics.rays()] + [scan.depth])
    near = np.linalg.norm(grid - nose, axis=2) < BUST
    turn = Rotation.align_vectors([towards], [nose])[0]
    points = turn.apply(grid[near])
    triangles = triangles_of(np.where(near, np.cumsum(near).reshape(near.shape) - 1, -1))
    triangles = triangles[np.ptp(scan.depth[near][triangles], axis=1) < STEEPEST]
    pixels = np.c_[fx.scans.Intrinsics(**intrinsics).project(points), -points[:, 2]]
    z, *channels = (
        rasterize(pixels, triangles, values, np.zeros(depth.shape))
        for values in (points[:, 2], *scan.colors_at(grid[near]).T.astype(float))
    )
    shown = (z > 0) & (z < depth)
    depth = np.where(shown, np.rint(z), depth).astype(np.uint16)
    color = np.where(shown[..., None], np.dstack(channels), color).astype(np.uint8)
    return (depth, color), turn.apply(nose)
