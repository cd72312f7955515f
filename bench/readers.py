"""Time and memory of each reader, on a scan and on one ten times as large.

python bench/readers.py [--points N] [NAME...]    such as --points 500000 triangles.ply
"""

import argparse
import gzip
import subprocess
import sys
import tempfile
import time
import timeit
from functools import partial
from pathlib import Path

import numpy as np

import face3dx as fx

sys.path.append(str(Path(__file__).parents[1] / "tests/scans"))
from writers import WRITERS, depth_image, hill, write


def exr(sheet, path):
    import OpenEXR

    depth_image(sheet, path)
    OpenEXR.File({}, {"Z": np.float32(sheet.depth / 1000)}).write(str(path))
    return path.read_bytes()


WRITERS |= {
    "scan_depth.csv": partial(depth_image, kind="csv"),
    "scan_depth.raw": partial(depth_image, kind="raw"),
    "scan_depth.exr": exr,
}

# Linux's record of a process's peak memory, which writing 5 resets.
PEAK = """
import re, sys, pathlib, face3dx as fx
def kilobytes(name):
    return int(re.search(name + r":\\s*(\\d+)", open("/proc/self/status").read())[1])
fx.read_scan(sys.argv[1], unit="mm")
pathlib.Path("/proc/self/clear_refs").write_text("5")
before = kilobytes("VmRSS")
scan = fx.read_scan(sys.argv[2], unit="mm")
scan.points, scan.colors
print((kilobytes("VmHWM") - before) / 1000)
"""


def fastest(call, repeats=5):
    return 1000 * min(timeit.repeat(call, timer=time.process_time, number=1, repeat=repeats))


def use(scan):
    """A depth frame computes these only when they are asked for."""
    return scan.points, scan.colors


def sheet_of(points):
    """About 250 mm across, however fine."""
    side = round(points**0.5)
    return hill(side, side, 250 / side)


def measure(name, sheet, folder):
    """Megabytes on disk, milliseconds and megabytes of memory."""
    tiny, path = write(hill(20, 20), folder / "tiny", name), write(sheet, folder, name)
    peak = subprocess.check_output([sys.executable, "-c", PEAK, tiny, path])
    size = path.stat().st_size / 1e6
    return size, fastest(lambda: use(fx.read_scan(path)), 5 if size < 20 else 2), float(peak)


def against_loadtxt(folder):
    """A frame of FRGC's size, of which a third is the head and shoulders."""
    sheet, (y, x) = hill(480, 640, 0.6), np.indices((480, 640))
    inside = np.hypot((x - 320) / 150, (y - 260) / 210) < 1
    noise = np.random.default_rng(0).normal(0, 0.3, inside.shape)
    sheet = type(sheet)((sheet.depth + noise) * inside, sheet.image, sheet.focal)
    sheet.grid += noise[..., None] / 1000  # FRGC has six decimals
    path = write(sheet, folder, "04203d436.abs.gz")
    calls = {
        "numpy.loadtxt": lambda: np.loadtxt(path, skiprows=3),
        "read_scan": lambda: fx.read_scan(path, color=False),
        "read_scan with the .ppm": lambda: fx.read_scan(path),
        "gzip alone": lambda: gzip.decompress(path.read_bytes()),
    }
    times = np.min([[fastest(call, 1) for call in calls.values()] for _ in range(15)], axis=0)
    for label, taken in zip(calls, times, strict=True):
        print(f"640×480 .abs.gz, {label}: {taken:.0f} ms, {times[0] / taken:.1f}×")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--points", type=int, default=45_000)
    parser.add_argument("names", nargs="*", default=list(WRITERS))
    arguments = parser.parse_args()
    sheets = [sheet_of(arguments.points), sheet_of(10 * arguments.points)]
    print("| File | MB | ms | ms at 10× | Ratio | Peak MB | MB at 10× | Ratio |")
    print("|---|" + "--:|" * 7)
    for name in arguments.names:
        with tempfile.TemporaryDirectory() as folder:
            small, large = (measure(name, sheet, Path(folder)) for sheet in sheets)
        cells = (f"{small[i]:.1f} | {large[i]:.0f} | {large[i] / small[i]:.1f}" for i in (1, 2))
        print(f"| {name} | {small[0]:.1f} | {' | '.join(cells)} |", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        against_loadtxt(Path(folder))


if __name__ == "__main__":
    main()
