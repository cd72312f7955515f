"""Davis King's face network for dlib, a ResNet of 29 convolutions."""

import re
from dataclasses import dataclass
from math import prod

import numpy as np

from face3dx.arrays import Array
from face3dx.geometry import Convolution

MEAN_COLORS = np.full((150, 3), (122.782, 117.001, 104.298), np.float32)  # a row, for speed
STRIDES = (1, 1, 1, 2, 1, 1, 1, 2, 1, 1, 2, 1, 1, 2)  # of the residual blocks
# The last layer, which is fully connected, also gives its two sizes.
LAYER_NAME = re.compile(rb"con_4|affine_|fc_2.{5}", re.DOTALL)


@dataclass(frozen=True, eq=False)
class ResNet:
    layers: list[Convolution]
    projection: Array

    @classmethod
    def from_dlib(cls, data: bytes) -> ResNet:
        """From the file whose hash is known. Each affine layer is folded into its convolution."""
        *tensors, projection = _parameters(data)
        strides = [2, *(stride for first in STRIDES for stride in (first, 1))]
        layers, inputs = list[Convolution](), 3
        for weights, affine, stride in zip(tensors[::2], tensors[1::2], strides, strict=True):
            gain, shift = affine.reshape(2, -1)
            size = 3 if layers else 7
            kernel = weights[: -len(gain)].reshape(-1, inputs, size, size).transpose(2, 3, 1, 0)
            biases = weights[-len(gain) :] * gain + shift
            layers.append(Convolution(kernel * gain, biases, stride, padding=int(stride == 1)))
            inputs = len(gain)
        return cls(layers, projection.reshape(inputs, -1).copy())

    def __call__(self, picture: Array) -> Array:
        """128 numbers, from (150, 150, 3) RGB values of 0 to 255."""
        stem, *layers = self.layers
        x = stem((picture.astype(np.float32) - MEAN_COLORS) / 256, relu=True)
        for _ in range(2):  # 3×3 max pooling, an axis at a time
            x = np.maximum(np.maximum(x[:-2:2], x[1:-1:2]), x[2::2]).swapaxes(0, 1)
        x = np.ascontiguousarray(x)
        for first, second, stride in zip(layers[::2], layers[1::2], STRIDES, strict=True):
            residual = second(first(x, relu=True))
            if stride == 2:
                x = _shortcut(x, residual.shape[2])
            x[: len(residual), : len(residual)] += residual
            np.maximum(x, 0, out=x)
        return x.mean(axis=(0, 1)) @ self.projection


def _shortcut(x: Array, channels: int) -> Array:
    """2×2 average pooling, with zeros for the new channels."""
    half = len(x) // 2
    pooled = np.zeros((half, half, channels), np.float32)
    blocks = x[: 2 * half, : 2 * half].reshape(half, 2, half, 2, -1)
    pooled[..., : x.shape[2]] = blocks.sum(axis=1).sum(axis=2) / 4
    return pooled


def _parameters(data: bytes) -> list[Array]:
    """After a layer's name comes its tensor: a version, four sizes and the floats.

    An integer is a byte that gives its length, and then so many bytes.
    """
    tensors, place = [], 0
    while name := LAYER_NAME.search(data, place):
        place, header = name.end(), []
        for _ in range(5):
            start, place = place + 1, place + 1 + data[place]
            header.append(int.from_bytes(data[start:place], "little"))
        tensors.append(np.frombuffer(data, "<f4", prod(header[1:]), place))
        place += tensors[-1].nbytes
    return tensors
