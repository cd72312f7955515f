"""A layer of a convolutional network."""

from face3dx import _core
from face3dx.arrays import Array


class Convolution:
    """`kernel` is (size, size, inputs, outputs), and is not flipped."""

    def __init__(self, kernel: Array, biases: Array, stride: int = 1, padding: int = 0) -> None:
        self._core = _core.Convolution(kernel, biases, stride, padding)

    def __call__(self, image: Array, relu: bool = False) -> Array:
        """Of (rows, columns, inputs), in float32."""
        return self._core(image, relu)
