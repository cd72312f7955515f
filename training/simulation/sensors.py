"""Each sensor gives the points that it measures of a mesh, and which of them are skin."""

import numpy as np
from scipy import ndimage

from face3dx.arrays import lengths_of, unit_vectors
from face3dx.geometry import rasterize
from simulation.meshes import between, waves

FAR = -1000.0


class Frame:
    """An orthographic depth image of what lies within `half` millimetres of the z axis."""

    def __init__(self, mesh, spacing, half, rng):
        self.spacing, self.rng = spacing, rng
        axis = np.arange(-half, half, spacing)
        self.places = np.dstack(np.meshgrid(axis, axis))
        pixels = (mesh.vertices + np.array([half, half, 0])) / (spacing, spacing, 1)
        self.depth, skin = (
            rasterize(pixels, mesh.triangles, values, np.full((len(axis),) * 2, background))
            for values, background in ((mesh.vertices[:, 2], FAR), (mesh.skin, 0))
        )
        self.skin, self.valid = skin > 0.5, self.depth > FAR

    def smooth(self, sigma):
        """Across edges too, which makes flying pixels."""
        sums, total = (
            ndimage.gaussian_filter(image, sigma / self.spacing, truncate=2.5)
            for image in (self.depth * self.valid, np.float32(self.valid))
        )
        self.depth = np.where(self.valid, sums / (total + 1e-6), FAR)

    def drop(self, steepest, holes, wavelength):
        """Slanted surfaces, and patches that send no light back."""
        slopes = np.hypot(*np.gradient(self.depth, self.spacing))
        self.valid &= slopes < np.tan(np.radians(steepest))
        self.valid &= waves(self.rng, self.places, wavelength) < holes

    def add_noise(self, sigma, grain=0.0):
        noise = ndimage.gaussian_filter(self.rng.normal(size=self.depth.shape), grain)
        self.depth = self.depth + sigma * noise / noise.std()

    def points(self, step=0.0):
        depth = self.depth[self.valid]
        if step:
            depth = step * np.rint(depth / step + self.rng.random())
        spikes = self.rng.random(len(depth)) < between(self.rng, 1e-5, 2e-3)
        depth[spikes] += self.rng.normal(0, 25, spikes.sum())
        return np.c_[self.places[self.valid], depth], self.skin[self.valid]


def laser(mesh, half, rng):
    frame = Frame(mesh, rng.uniform(1.5, 2.6), half, rng)
    frame.drop(rng.uniform(70, 86), rng.uniform(1.5, 3.5), between(rng, 15, 60))
    frame.add_noise(between(rng, 0.05, 0.5))
    return frame.points()


def time_of_flight(mesh, half, rng):
    """Light that bounces twice fills hollows in, and depth may come in coarse steps."""
    frame = Frame(mesh, rng.uniform(1.8, 5), half, rng)
    sharp = frame.depth
    frame.smooth(rng.uniform(5, 14))
    swell = rng.uniform(-0.1, 0.3) * (frame.depth - sharp).clip(-10, 10)
    frame.depth = sharp + swell + rng.uniform(0, 1.2) * waves(rng, frame.places, 70)
    if filtered := rng.random() < 0.35:
        frame.drop(rng.uniform(68, 87), rng.uniform(2, 4), between(rng, 15, 60))
    else:  # a wall, towards which the outline's pixels fly
        frame.depth = np.maximum(frame.depth, -between(rng, 150, 600))
        frame.valid = ndimage.binary_dilation(frame.valid, iterations=4)
    frame.smooth(frame.spacing * rng.uniform(0.2, 1.1 if filtered else 0.7))
    frame.add_noise(between(rng, 0.4, 2.6), rng.uniform(0, 0.9))
    return frame.points(rng.choice([1, 1, 2, 4, 4, 8, 8, 10]))


def stereo(mesh, half, rng):
    """Or structured light: a window of pixels is matched, so errors are broad."""
    frame = Frame(mesh, rng.uniform(1.5, 3.5), half, rng)
    frame.drop(rng.uniform(62, 85), rng.uniform(1.2, 3), between(rng, 25, 100))
    frame.smooth(between(rng, 1, 4.5))
    frame.add_noise(between(rng, 0.15, 1.6), rng.uniform(0.7, 3))
    return frame.points(rng.choice([0, 1, 1, 2, 3]))


def whole_mesh(mesh, half, rng):
    """All sides of it, hidden ones too, as from photogrammetry or a modelling tool."""
    corners = mesh.vertices[mesh.triangles]
    areas = lengths_of(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])) / 2
    areas *= lengths_of(corners[:, 0]) < 1.1 * half
    counts = (areas / rng.uniform(1.5, 3) ** 2 + rng.random(len(areas))).astype(int)
    owners = np.repeat(np.arange(len(areas)), counts)
    points = np.einsum("nk,nkd->nd", rng.dirichlet((1, 1, 1), len(owners)), corners[owners])
    noise = rng.normal(0, between(rng, 0.02, 0.5), points.shape)
    if rng.random() < 0.3:  # a hollow model, with a second wall within
        inner = rng.random((len(points), 1)) < 0.5
        points -= inner * rng.uniform(3, 15) * unit_vectors(points - (0, 0, -60))
    return points + noise, mesh.skin[mesh.triangles[owners, 0]] > 0.5


SENSORS = {laser: 0.25, time_of_flight: 0.42, stereo: 0.21, whole_mesh: 0.12}
