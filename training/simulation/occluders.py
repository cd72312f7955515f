"""What lies on a head, or before it."""

from contextlib import suppress

import numpy as np
from scipy.spatial import ConvexHull, QhullError

from face3dx.registration.relief_image import CHART, outer_surface
from simulation.meshes import between, ellipsoid, folds, joined, rotation, sheet, waves

X, Y = np.moveaxis(CHART.places, 2, 0)


def worn_by(head, rng):
    """Meshes: mostly hair, and for two heads in five something else."""
    vertices = head.mesh.vertices
    centres = vertices[head.mesh.triangles[::2]].mean(axis=1)
    radii = outer_surface(np.vstack([vertices, centres]))[0]
    chances = {hair: 0.8, mask: 0.17, goggles: 0.05, spectacles: 0.07, hand: 0.13, held: 0.04}
    return [thing(radii, rng) for thing, chance in chances.items() if rng.random() < chance]


def draped(radii, kept):
    return sheet(CHART.centre + CHART.rays * radii[..., None], kept)


def stretched(radii, kept, rng):
    """Over the skin: taut like a convex hull, or slack like a membrane."""
    if rng.random() < 0.5:
        with suppress(QhullError):
            points = (CHART.rays * radii[..., None])[kept][::3]
            planes = ConvexHull(np.vstack([points, -0.1 * points.mean(axis=0)])).equations
            slopes = CHART.rays[kept] @ (planes[:, :3] / -planes[:, 3:]).T
            taut = radii.copy()
            taut[kept] = np.maximum(1 / slopes.max(axis=1), radii[kept])
            return taut
    sigma, membrane = rng.uniform(4, 9), radii
    for _ in range(rng.integers(4, 16)):
        smooth = CHART.blur(membrane, sigma) / CHART.blur(np.ones(radii.shape), sigma)
        membrane = np.maximum(radii, smooth)
    return membrane


def hair(radii, rng):
    """From a receding hairline to a fringe over the brows, and down the sides."""
    strands = waves(rng, CHART.places * (1, 0.25), rng.uniform(12, 40))
    line = rng.uniform(32, 62) if rng.random() < 0.3 else rng.uniform(62, 95)
    above = Y - line + (X / rng.uniform(11, 22)) ** 2 + rng.normal(0, 0.15) * X + 3 * strands
    if rng.random() < 0.4:
        above = np.maximum(above, np.abs(X + rng.normal(0, 10)) - rng.uniform(75, 115))
    thickness = between(rng, 4, 18) * (1 + above.clip(0, 40) / 40)
    return draped(radii + thickness + between(rng, 0.4, 2.5) * strands, above > 0)


def mask(radii, rng):
    """Surgical, moulded or a scarf; now and then below the nose."""
    top = rng.uniform(-22, -14) if rng.random() < 0.12 else rng.uniform(2, 22)
    width, bottom = rng.uniform(55, 125), rng.uniform(-110, -62)
    kept = (top - rng.uniform(0, 0.35) * np.abs(X) > Y) & (bottom < Y) & (np.abs(X) < width)
    cup = np.exp(-((X / rng.uniform(12, 50)) ** 2) - ((Y + 25) / 32) ** 2)
    pleats = rng.uniform(0, 1.2) * np.sin(Y / rng.uniform(1.5, 4)) + 0.15 * folds(rng, CHART.places)
    rise = rng.uniform(1.5, 6) + (rng.random() < 0.4) * rng.uniform(0, 18) * cup
    return draped(stretched(radii, kept, rng) + rise + (rng.random() < 0.6) * pleats.clip(-1), kept)


def goggles(radii, rng):
    """From sunglasses to a headset."""
    half = rng.uniform(55, 110), rng.uniform(13, 28)
    kept = (X / half[0]) ** 4 + ((Y - rng.normal(29, 3)) / half[1]) ** 4 < 1
    kept &= rng.uniform(5, 25) - 1.2 * np.abs(X) < Y
    return draped(stretched(radii, kept, rng) + between(rng, 4, 35), kept)


def spectacles(radii, rng):
    """Only their rims, as a sensor sees through the lenses."""
    rims = np.hypot((np.abs(X) - 33) / rng.uniform(22, 27), (Y - 26) / rng.uniform(13, 21))
    kept = (np.abs(rims - 1) < 0.2) & (waves(rng, CHART.places, 40) > rng.normal(-0.5, 0.7))
    return draped(stretched(radii, rims < 1.3, rng) + rng.uniform(3, 9), kept)


def open_hand(rng):
    """About the palm, with the fingers up."""
    parts = [ellipsoid((42, 50, 14), 3), ellipsoid((28, 90, 22)).moved(np.eye(3), (0, -115, 0))]
    spread, curl = rng.uniform(0, 0.25), rng.uniform(0, 25)
    for place, length in zip((-1.5, -0.5, 0.5, 1.5, 2.6), (32, 40, 43, 40, 30), strict=True):
        angle = np.clip(-place * spread - 0.6 * (place > 2), -1, 1)
        turn = [[np.cos(angle), -np.sin(angle), 0], [np.sin(angle), np.cos(angle), 0], [0, 0, 1]]
        finger = ellipsoid((9, length, 9), 3, 12).moved(np.eye(3), (0, length - 6, 0))
        root = (19 * place, 42 - 50 * (place > 2), 0)
        parts.append(finger.moved(turn @ rotation(rng, (curl, 0, 0)), root))
    return joined(parts)


def hand(radii, rng):
    return before_the_face(open_hand(rng), radii, rng)


def held(radii, rng):
    """A cup, a telephone or a microphone."""
    thing = ellipsoid(between(rng, (15, 25, 6), (45, 80, 30)), rng.uniform(2, 6))
    return before_the_face(thing, radii, rng)


def before_the_face(thing, radii, rng):
    cell = rng.integers(12, 60), rng.integers(12, 68)
    ray = CHART.rays[cell]
    across = np.cross((0, 1, 0), ray) / np.hypot(ray[0], ray[2])
    frame = np.column_stack([across, np.cross(ray, across), ray]) @ rotation(rng, (12, 12, 50))
    return thing.moved(frame, CHART.centre + ray * (radii[cell] + between(rng, 10, 40)))
