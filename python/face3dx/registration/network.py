"""A small convolutional network that judges a supposed face. `training/face_network.py` makes it.

It learned from simulated scans alone, with heads from ICT-FaceKit.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from face3dx.arrays import Array
from face3dx.geometry import Convolution
from face3dx.registration.relief_image import (
    CHART,
    FEATURES,
    outer_surface,
    relief_image,
    typical_radii,
)

WEIGHTS_FILE = Path(__file__).with_name("network.npz")
BLOCK = 4  # cells of the chart along each side of one of the decoder's
STRIDES = {"a": 2, "b1": 2, "b2": 1, "c1": 2, "c2": 1, "d": 2, "e": 1}  # of the convolutions
OFFSET, LOG_SIZE = 10.0, 0.1  # the units of the outputs: millimetres, and a logarithm


@dataclass(frozen=True, eq=False)
class Judgement:
    face: float  # the log odds that this is a face, and that it is placed and sized about rightly
    size: float  # as a multiple of the typical face's
    landmarks: Array  # (7, 3)
    covered: Array  # on the chart, the log odds that what was seen there is not skin
    skin: float  # the share of the eyes, nose and mouth that is seen bare


def judge(points: Array) -> Judgement:
    """Of points in the frame of a face."""
    return forward(relief_image(*outer_surface(points)))


def forward(image: Array) -> Judgement:
    """An encoder, then a decoder at a quarter of the resolution, whose cells vote for landmarks."""
    weights, convolutions = _weights(), _convolutions()

    def layer(name: str, x: Array, linear: bool = False) -> Array:
        if name in convolutions:
            return convolutions[name](x, relu=not linear)
        x = x @ weights[name] + weights[f"{name} bias"]
        return x if linear else np.maximum(x, 0)

    fine = layer("b2", layer("b1", layer("a", image)))
    middle = layer("c2", layer("c1", fine))
    whole = layer("whole", layer("d", middle).ravel())
    face, size = layer("verdict", whole, linear=True)

    context = layer("up", middle + layer("down", whole, linear=True))
    joined = np.dstack([layer("across", fine), context.repeat(2, axis=0).repeat(2, axis=1)])
    cells = layer("out", layer("e", joined), linear=True)
    votes = cells.reshape(len(voters()), -1).T[BLOCK**2 :].reshape(-1, 4, len(voters())).copy()
    shares = np.exp(votes[:, :1] - votes[:, :1].max(axis=2, keepdims=True))
    landmarks = np.vecdot(shares, voters().T + OFFSET * votes[:, 1:]) / shares.sum(axis=2)
    covered = cells[..., : BLOCK**2].reshape(*cells.shape[:2], BLOCK, BLOCK).swapaxes(1, 2)
    covered = covered.reshape(image.shape[:2])
    bare = (CHART.blur(image[..., 3], CHART.step) > 0.2) & (covered < 0)
    size, skin = float(np.exp(LOG_SIZE * size)), float(bare[FEATURES].mean())
    return Judgement(float(face), size, landmarks, covered, skin)


@cache
def voters() -> Array:
    """The places of the decoder's cells."""
    points = CHART.centre + CHART.rays * typical_radii()[..., None]
    return points.reshape(-1, BLOCK, CHART.columns // BLOCK, BLOCK, 3).mean((1, 3)).reshape(-1, 3)


@cache
def _convolutions() -> dict[str, Convolution]:
    weights = _weights()
    return {
        name: Convolution(weights[name], weights[f"{name} bias"], stride, padding=1)
        for name, stride in STRIDES.items()
    }


@cache
def _weights() -> dict[str, Array]:
    with np.load(WEIGHTS_FILE) as stored:
        return {name: array.astype(np.float32) for name, array in stored.items()}
