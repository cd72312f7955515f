"""The lowest DFT and DCT coefficients of images and volumes (2008, section V-A).

A few coefficients are a thin matrix product along each axis, far cheaper than a full transform.
"""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from face3dx.arrays import Array, as_count, as_numbers
from face3dx.errors import InputError
from face3dx.features.base import GridStep


class LowDFT(GridStep):
    """The real parts of the lowest k × k (× k) coefficients, then the imaginary parts.

    The constant term has no imaginary part, which leaves 2k² − 1 (or 2k³ − 1) values.

    Parameters
    ----------
    k : int
        Frequencies along each axis.
    """

    def __init__(self, k: int = 5) -> None:
        self.k = k

    def transform(self, X: ArrayLike) -> Array:
        low = _along_each_axis(X, self.k, _waves)
        return np.hstack([low.real, low.imag[:, 1:]])


class LowDCT(GridStep):
    """The lowest k × k coefficients of the orthonormal DCT-II.

    Parameters
    ----------
    k : int
        Frequencies along each axis.
    """

    def __init__(self, k: int = 7) -> None:
        self.k = k

    def transform(self, X: ArrayLike) -> Array:
        return _along_each_axis(X, self.k, _cosines)


class PatchDCT(GridStep):
    """The lowest k × k DCT coefficients of each patch, where the patches overlap by half.

    A patch's mean is left out, since a slight turn of the head changes it most.

    Parameters
    ----------
    k : int
        Frequencies along each axis.
    rows, columns : int
        Of a grid. A patch is one of its cells, joined to its neighbours below and to the right.
    """

    def __init__(self, k: int = 3, rows: int = 6, columns: int = 5) -> None:
        self.k = k
        self.rows = rows
        self.columns = columns

    def transform(self, X: ArrayLike) -> Array:
        images = as_numbers(X, "X", np.float32)
        if images.ndim != 3:
            raise InputError(f"X must have the shape (images, rows, columns), not {images.shape}")
        down, across = (
            size // as_count(cells, "rows and columns", least=2)
            for size, cells in zip(images.shape[1:], (self.rows, self.columns), strict=True)
        )
        patches = sliding_window_view(images, (2 * down, 2 * across), axis=(1, 2))[
            :, ::down, ::across
        ]
        spectra = LowDCT(self.k).transform(patches.reshape(-1, 2 * down, 2 * across))
        return spectra[:, 1:].reshape(len(images), -1)


@lru_cache(maxsize=16)
def _waves(k: int, length: int) -> Array:
    angles = 2 * np.pi * np.arange(k) * np.arange(length)[:, None] / length
    return np.exp(-1j * angles).astype(np.complex64)


@lru_cache(maxsize=16)
def _cosines(k: int, length: int) -> Array:
    scale = np.sqrt(np.where(np.arange(k) == 0, 1, 2) / length)
    angles = np.pi * np.arange(k) * (np.arange(length)[:, None] + 0.5) / length
    return (scale * np.cos(angles)).astype(np.float32)


def _along_each_axis(grids: ArrayLike, k: int, basis: Callable[[int, int], Array]) -> Array:
    values = as_numbers(grids, "X", np.float32)
    if values.ndim < 2 or min(values.shape[1:]) < as_count(k, "k"):
        raise InputError(f"X must hold grids with at least {k} cells a side, not {values.shape}")
    for _ in range(values.ndim - 1):
        matrix = basis(k, values.shape[-1])
        rows = values.reshape(-1, values.shape[-1])
        # A real array times a complex matrix is a real product with twice the columns.
        product = (rows @ matrix.view(rows.dtype)).view(matrix.dtype)
        values = np.moveaxis(product.reshape(*values.shape[:-1], k), -1, 1)
    return values.reshape(len(values), -1)
