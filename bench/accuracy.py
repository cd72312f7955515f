"""Print the accuracy of a preset on labelled scans, without their landmarks.

usage: python bench/accuracy.py [--preset NAME] [--mixed] MANIFEST...

A manifest with a `true_landmarks` column also gets the error of the automatic landmarks. With
--mixed, the probes of a simulated set are also degraded to what a cheap depth camera gives.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

import face3dx as fx
from face3dx.geometry import voxel_means_with
from face3dx.scans import LazyScans, ScanFile, read_landmarks
from face3dx.threads import in_threads


def changed(data, change, roles=("train", "gallery", "probe")):
    """The dataset, with `change` applied to each scan of these roles as it is read."""

    class Changed(ScanFile):
        def read(self):
            return change(super().read())

    files = [
        Changed(file.path, file.options) if role in roles else file
        for file, role in zip(data.scans.files, data.roles, strict=True)
    ]
    return replace(data, scans=LazyScans(files))


def grey(scan):
    scan.colors = scan.colors.mean(axis=1, keepdims=True).round().repeat(3, axis=1).astype(np.uint8)
    return scan


def colourless(scan):
    return fx.Scan(scan.points)


def cheap(scan, pixel=2.5, noise=1.5, step=4.0):
    """As a depth camera that looks along z would see it, in millimetres."""
    seen = voxel_means_with(scan.points * (1, 1, pixel / 40), scan.points, pixel)[1]
    errors = np.random.default_rng(len(seen)).normal(0, noise, len(seen))
    return fx.Scan(np.c_[seen[:, :2], step * np.rint((seen[:, 2] + errors) / step)])


def print_rank1(name, data, preset, model, details=False):
    result = fx.evaluate(data, preset, model)
    low, high = result.rank1_interval
    failed = sum(probe.error is not None for probe in result.probes)
    print(f"  {name}: {result.rank1:.1%} ({low:.0%} to {high:.0%}), {failed} failed", flush=True)
    if result.verification:
        eer = result.verification.equal_error_rate
        print(f"    equal error rate: {eer.value:.1%} ({eer.low:.1%} to {eer.high:.1%})")
    if details:
        print("    alone:", ", ".join(f"{e} {rate:.0%}" for e, rate in result.experts.items()))
    for groups in result.conditions.values():
        print("   ", ", ".join(f"{value} {g.rank1.value:.0%}" for value, g in groups.items()))


def print_landmark_errors(manifest, data):
    def errors_of(scan):
        truth = read_landmarks(manifest.parent / data.conditions["true_landmarks"][scan])
        try:
            found = fx.register(data.scans[scan]).landmarks
        except fx.NoFaceError:
            return [np.inf] * len(truth)
        return [np.linalg.norm(found[name] - place) for name, place in truth.items()]

    errors = np.array(list(in_threads(errors_of, range(len(data)), -1)))
    print(
        f"  landmarks: median {np.median(errors):.2f} mm; within 10 mm:"
        f" {np.mean(errors.mean(axis=1) < 10):.1%} of scans on average,"
        f" {np.mean(errors.max(axis=1) < 10):.1%} at their worst landmark"
    )


def main(manifest, preset, mixed):
    print(manifest)
    data = fx.load_dataset(manifest, landmarks=False)
    training, test = data.with_role("train"), data[data.roles != "train"]
    model = fx.train(training.scans, training.subjects, preset) if training else None
    print_rank1("with colour", test, preset, model, details=True)
    print_rank1("shape only", changed(test, colourless), preset, model)
    if not mixed:
        print_rank1("grey texture", changed(test, grey), preset, model)
        return
    print_rank1("probes without colour", changed(test, colourless, ["probe"]), preset, model)
    print_rank1("cheap probes", changed(test, cheap, ["probe"]), preset, model)
    print_rank1("shape only, no training", changed(test, colourless), preset, None)
    if "true_landmarks" in data.conditions:
        print_landmark_errors(manifest, test)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manifests", nargs="+", type=Path)
    parser.add_argument("--preset", default="default")
    parser.add_argument("--mixed", action="store_true")
    arguments = parser.parse_args()
    for path in arguments.manifests:
        main(path, arguments.preset, arguments.mixed)
