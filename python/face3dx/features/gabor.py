"""Gabor magnitudes on a grid of points inside the face (2008, section V-D)."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from face3dx.arrays import Array, as_count, as_numbers
from face3dx.errors import InputError
from face3dx.features.base import GridStep


class Gabor(GridStep):
    """The magnitudes of Gabor filters, at places in the ellipse that fills the image.

    Parameters
    ----------
    frequencies : int
        How many wavelengths there are. They rise by half octaves.
    orientations : int
        How many there are, spread evenly over half a turn.
    points : int
        About how many places there are.
    shortest : float
        The first wavelength, as a fraction of the image's width.
    envelope : float
        The Gaussian's deviation, in wavelengths.
    floor : float, optional
        With it, each place's magnitudes are divided by their joint length plus this floor, which
        removes the local contrast.
    """

    def __init__(
        self,
        frequencies: int = 5,
        orientations: int = 8,
        points: int = 887,
        shortest: float = 1 / 32,
        envelope: float = 0.5,
        floor: float | None = None,
    ) -> None:
        self.frequencies = frequencies
        self.orientations = orientations
        self.points = points
        self.shortest = shortest
        self.envelope = envelope
        self.floor = floor

    def transform(self, X: ArrayLike) -> Array:
        images = as_numbers(X, "X", np.float32)
        if images.ndim != 3:
            raise InputError(f"X must have the shape (images, rows, columns), not {images.shape}")
        # Half the pixels each way are a quarter of the work, and enough for waves this long.
        if self.shortest * images.shape[2] >= 8 and images.shape[1] % 2 == images.shape[2] % 2 == 1:
            images = _halved(_halved(images).swapaxes(1, 2)).swapaxes(1, 2).copy()
        bank = _bank(
            images.shape[1:],
            as_count(self.frequencies, "frequencies"),
            as_count(self.orientations, "orientations"),
            as_count(self.points, "points"),
            self.shortest,
            self.envelope,
        )
        jets = np.array([bank.magnitudes(image) for image in images])
        if self.floor is not None:
            jets /= np.sqrt((jets**2).sum(axis=2, keepdims=True) + self.floor**2)
        return jets.reshape(len(images), -1)


def _halved(images: Array) -> Array:
    """Every second row, blended with its neighbours."""
    between = np.pad(images[:, 1::2], ((0, 0), (1, 1), (0, 0)), "edge")
    return images[:, ::2] / 2 + (between[:, 1:] + between[:, :-1]) / 4


class _Bank:
    """A Gabor kernel is a product of two 1-D ones, so its responses are two matrix products."""

    def __init__(
        self,
        shape: tuple[int, int],
        frequencies: int,
        orientations: int,
        points: int,
        shortest: float,
        envelope: float,
    ) -> None:
        step = np.sqrt(np.pi / 4 * shape[0] * shape[1] / points)
        y, x = (step * np.arange(-(size / 2 // step), size / 2 // step + 1) for size in shape)
        outwards = np.hypot(y[:, None] / shape[0], x / shape[1])
        self.places = np.sort(np.argsort(outwards.ravel(), kind="stable")[:points])

        lengths = shortest * shape[1] * 2 ** (np.arange(frequencies) / 2)
        angles = np.pi * np.arange(orientations) / orientations

        def filters(centres: Array, size: int, share: Array) -> Array:
            """(frequencies, the plain Gaussian and then the orientations, pixels, centres)"""
            apart = (np.arange(size) - (size - 1) / 2)[:, None] - centres
            apart = apart / lengths[:, None, None, None]
            window = np.exp(-0.5 * (apart / envelope) ** 2) * (np.abs(apart) < 4 * envelope)
            window /= np.maximum(window.sum(axis=2, keepdims=True), 1e-9)
            waves = np.exp(2j * np.pi * apart * np.r_[0, share][:, None, None])
            return (window * waves).astype(np.complex64)

        self.down = np.swapaxes(filters(y, shape[0], np.sin(angles)), 2, 3).copy()
        self.across = filters(x, shape[1], np.cos(angles))
        # What each kernel answers to a constant image.
        self.leak = self.down.sum(axis=3)[..., None] * self.across.sum(axis=2)[:, :, None]

    def magnitudes(self, image: Array) -> Array:
        """(points, frequencies × orientations)"""
        rows = (image @ self.across.view(np.float32)).view(np.complex64)
        responses = self.down @ rows
        waves = (responses - self.leak * responses[:, :1])[:, 1:]
        return np.abs(waves.reshape(-1, waves[0, 0].size)[:, self.places]).T


_bank = lru_cache(maxsize=8)(_Bank)
