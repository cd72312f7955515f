"""Simulate how two scans of one person differ, and write the default preset's modes of variation.

usage: python training/variation.py [--out FILE]

It needs no data. Each change of the heights is a new pose, an expression for half, and noise.
"""

import argparse
from pathlib import Path

import numpy as np

from face3dx.presets.default.chart import CHART, ON_FACE, SAMPLES, typical
from face3dx.presets.default.variation import MODES, MODES_FILE, principal_modes

COUNT = 2000
# Deviations, in radians and millimetres.
TURN, SHIFT, DRIFT, NOISE = 0.03, 1.5, 0.7, 0.15
# What is left of an expression in a face at rest: across, up, width, height and deviation.
MOBILE = ((0, -35, 45, 25, 1.5), (0, 45, 45, 12, 0.5))


def changes(rng):
    def field(sigma):
        values = CHART.blur(rng.standard_normal((COUNT, *ON_FACE.shape)), sigma)
        return values / values.std(axis=0)

    points, normals = typical().points, typical().normals
    by_pose = np.dstack([TURN * np.cross(points, normals), SHIFT * normals])
    mobility = sum(
        deviation * np.exp(-0.5 * (((CHART.places - (x, y)) / (width, height)) ** 2).sum(axis=2))
        for x, y, width, height, deviation in MOBILE
    )
    images = np.tensordot(rng.standard_normal((COUNT, 6)), by_pose, (1, 2))
    images[1::2] += mobility * field(12)[1::2]
    return (images + DRIFT * field(16) + NOISE * field(3)).reshape(COUNT, -1)[:, SAMPLES]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=MODES_FILE)
    modes = principal_modes(changes(np.random.default_rng(0)) / COUNT**0.5, MODES)
    np.save(parser.parse_args().out, modes.astype(np.float16))
