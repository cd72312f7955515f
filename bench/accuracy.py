"""Print the accuracy of a preset on labelled scans, without their landmarks.

usage: python bench/accuracy.py [--preset NAME] MANIFEST...

A manifest with a `true_landmarks` column also gets the error of the automatic landmarks.
"""

import argparse
from pathlib import Path

import numpy as np

import face3dx as fx
from face3dx.scans import read_landmarks
from face3dx.threads import in_threads


def print_rank1(manifest, preset):
    for color, name in ((False, "shape only"), (None, "with colour")):
        result = fx.evaluate(fx.load_dataset(manifest, color=color, landmarks=False), preset)
        low, high = result.rank1_interval
        failed = sum(probe.error is not None for probe in result.probes)
        print(f"{manifest}, {name}: {result.rank1:.1%} ({low:.0%} to {high:.0%}), {failed} failed")
        print("   ", ", ".join(f"{expert} {rate:.0%}" for expert, rate in result.experts.items()))
        for groups in result.conditions.values():
            print("   ", ", ".join(f"{value} {g.rank1.value:.0%}" for value, g in groups.items()))


def print_landmark_errors(manifest):
    data = fx.load_dataset(manifest, landmarks=False)
    if "true_landmarks" not in data.conditions:
        return

    def errors_of(scan):
        truth = read_landmarks(manifest.parent / data.conditions["true_landmarks"][scan])
        try:
            found = fx.register(data.scans[scan]).landmarks
        except fx.NoFaceError:
            return [np.inf] * len(truth)
        return [np.linalg.norm(found[name] - place) for name, place in truth.items()]

    errors = np.array(list(in_threads(errors_of, range(len(data)), -1)))
    print(
        f"{manifest}, landmarks: median {np.median(errors):.2f} mm; within 10 mm:"
        f" {np.mean(errors.mean(axis=1) < 10):.1%} of scans on average,"
        f" {np.mean(errors.max(axis=1) < 10):.1%} at their worst landmark"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manifests", nargs="+", type=Path)
    parser.add_argument("--preset", default="default")
    arguments = parser.parse_args()
    for path in arguments.manifests:
        print_rank1(path, arguments.preset)
        print_landmark_errors(path)
