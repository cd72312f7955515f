"""The face as a photograph for a face network: upright, at one size, and in an even light."""

import numpy as np

from face3dx.arrays import Array, unit_vectors
from face3dx.geometry import Raster, apply_pose, rasterize, selected
from face3dx.presets.default.chart import triangles, typical
from face3dx.presets.default.shape import relief
from face3dx.presets.default.texture import DARK, edges
from face3dx.registration import Face, once_per_face
from face3dx.registration.correspondence import has_color

# dlib's chips are 150 pixels wide, with about 74 between the eyes' outer corners.
PICTURE = Raster(step=1 / 0.85, rows=150, columns=150)
SENSOR = Raster(step=1.25, rows=168, columns=168)
PIVOT = np.array([0.0, 10, -32])  # between the eyes and the mouth, which stay in place
PIVOT_HEIGHT = 16.0  # mm above the middle of the picture
# Of the angle to the sensor. Turned further, a face shows stretched pixels and what was hidden.
KEPT_TURN = 0.6
SKIN = np.array([174, 134, 117], np.float32)
CONTRAST = 0.28  # the deviation of the brightness, as a share of the skin's
SHADING, EVENED = 30.0, 0.7  # the blur in millimetres that leaves the light; the share taken off
MOST_CLIPPED = 0.25  # of the levels; well-lit real faces have up to a tenth
FADING = 6.0  # mm over which the face fades into plain skin
FEATURES = np.exp(-(((PICTURE.places - (0, -3)) / (55, 62)) ** 6).sum(axis=2)).astype(np.float32)


@once_per_face
def picture(face: Face) -> Array | None:
    """The face as a photograph, which is what dlib's network sees.

    Parameters
    ----------
    face : Face
        From `register`.

    Returns
    -------
    (150, 150, 3) uint8 array or None
        None for a face with no texture, or a burnt-out one.
    """
    if face.surface_colors is None or edges(face) is None or _is_clipped(face.surface_colors):
        return None
    sight = face.line_of_sight if face.line_of_sight.any() else np.array([0.0, 0, 1])
    inside, points = _surface(face, unit_vectors(KEPT_TURN * sight + (0, 0, 1 - KEPT_TURN)))
    planes = np.zeros((4, *inside.shape), np.float32)
    seen = _sensor_image(_seen_from(sight, face.surface), face.surface_colors, face.spacing)
    values = SENSOR.sample(seen, _seen_from(sight, points))
    if face.photo:
        scan_from_face = np.linalg.inv(face.face_from_scan)
        values[:3], present = face.photo.colors_at(apply_pose(scan_from_face, points))
        values[3] *= present
    for plane, row in zip(planes, values, strict=True):
        plane[inside] = row
    # It shrinks from the edges, so that they leave no seam.
    known = planes[3] * (2 * PICTURE.blur(planes[3], 2.0) - 1).clip(1e-3, 1)
    colors = SKIN[:, None, None] * (1 + _evenly_lit(planes[:3], known))
    return np.dstack([*np.rint(colors.clip(0, 255)).astype(np.uint8)])


def _is_clipped(colors: Array) -> bool:
    """Far too bright or too dark. To a network, all such faces look alike."""
    levels = selected(colors, has_color(colors))
    return bool(np.mean((levels <= 2) | (levels >= 250)) > MOST_CLIPPED)


def _surface(face: Face, view: Array) -> tuple[Array, Array]:
    """The pixels that show the smoothed face from there, and its point at each."""
    vertices = typical().points + typical().normals * relief(face)[..., None]
    x, y, z = _seen_from(view, vertices.reshape(-1, 3)).T
    corners = np.column_stack([*PICTURE.pixels_at(np.c_[x, y + PIVOT_HEIGHT]), z])
    depths = rasterize(corners, triangles(), z, np.full(FEATURES.shape, np.nan))
    inside = np.isfinite(depths)
    x, y = selected(PICTURE.places.reshape(-1, 2), inside.ravel()).T
    seen = np.column_stack([x, y - PIVOT_HEIGHT, depths[inside]])
    return inside, apply_pose(np.linalg.inv(_view_from(view)), seen)


def _sensor_image(places: Array, colors: Array, spacing: float) -> Array:
    """The points' colours as the sensor saw them, where its depth noise does not move them.

    The fourth image is 1 where there are colours.
    """
    # A whole head has points behind those that are seen.
    visible = SENSOR.in_front(places, 2 * SENSOR.step, 15) & has_color(colors)
    places = selected(places, visible)
    colors = selected(colors, visible).T.astype(np.float32, order="C")

    def blurred(values: Array) -> Array:
        return SENSOR.blur(SENSOR.splat(places, values), spacing / 2)

    density = (sums := blurred(colors))[3] + 1e-9  # normalised convolution
    image = sums[:3] / density
    if spacing > SENSOR.step:  # what that blur lost would show
        image += blurred(colors - SENSOR.sample(image, places))[:3] / density
    usual = np.median(density.take(SENSOR.cells_at(places[::8])))
    return np.concatenate([image, [(2.5 * density / usual - 0.5).clip(0, 1)]])


def _evenly_lit(colors: Array, known: Array) -> Array:
    """Changes from plain skin, as shares of it. The light's colour cancels, and the skin's."""
    logs, weights = np.log(colors.clip(0) + DARK), known * FEATURES
    weights /= weights.sum() + 1e-9
    logs -= np.tensordot(logs, weights)[:, None, None]
    logs -= EVENED * _local_means(logs, known, SHADING)
    logs *= CONTRAST / np.sqrt(np.tensordot(logs.mean(axis=0) ** 2, weights) + 1e-4)
    return known * logs + (1 - known) * _local_means(logs, known, FADING)


def _local_means(images: Array, weights: Array, sigma: float) -> Array:
    return PICTURE.blur(images * weights, sigma) / (PICTURE.blur(weights, sigma) + 0.02)


def _seen_from(direction: Array, points: Array) -> Array:
    return apply_pose(_view_from(direction), points)


def _view_from(direction: Array) -> Array:
    """From the pivot to the right, upwards and towards a viewer in that direction."""
    x, y, z = direction
    right = np.array([z, 0, -x]) / np.hypot(x, z)
    pose = np.eye(4)
    pose[:3, :3] = right, (y * right[2], z * right[0] - x * right[2], -y * right[0]), direction
    pose[:3, 3] = -pose[:3, :3] @ PIVOT
    return pose
