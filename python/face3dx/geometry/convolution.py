"""A convolutional layer as one matrix product (im2col), which belongs to BLAS."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from face3dx.arrays import Array


def convolve(image: Array, kernel: Array, stride: int = 1, padding: int = 0) -> Array:
    """Of (rows, columns, inputs) with (rows, columns, inputs, outputs), which is not flipped."""
    if padding:
        rows, columns, inputs = image.shape
        padded = np.zeros((rows + 2 * padding, columns + 2 * padding, inputs), np.float32)
        padded[padding:-padding, padding:-padding] = image
        image = padded
    windows = sliding_window_view(image, kernel.shape[:3])[::stride, ::stride, 0]
    flat = kernel.reshape(-1, kernel.shape[-1])
    return (windows.reshape(-1, len(flat)) @ flat).reshape(*windows.shape[:2], -1)
