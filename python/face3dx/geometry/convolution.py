"""A convolutional layer as one matrix product (im2col), which belongs to BLAS."""

import numpy as np

from face3dx.arrays import Array


def convolve(image: Array, kernel: Array, stride: int = 1, padding: int = 0) -> Array:
    """Of (rows, columns, inputs) with (size, size, inputs, outputs), which is not flipped."""
    rows, columns, inputs = np.add(image.shape, (2 * padding, 2 * padding, 0)).tolist()
    padded = np.zeros((rows, columns, inputs), np.float32)
    padded[padding : rows - padding, padding : columns - padding] = image
    size, (down, across, channel) = len(kernel), padded.strides
    shape = (rows - size) // stride + 1, (columns - size) // stride + 1
    strides = stride * down, stride * across, down, channel
    windows = np.ndarray((*shape, size, size * inputs), np.float32, padded, 0, strides)
    flat = kernel.reshape(-1, kernel.shape[-1])
    return (windows.reshape(-1, len(flat)) @ flat).reshape(*shape, -1)
