"""Time the whole product on one core, beside the yardstick: small_gicp's ICP on one scan.

usage: python bench/pipeline.py MANIFEST

The manifest needs 100 people in its gallery, and scans with the role "train".
"""

import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import trimesh
from threadpoolctl import threadpool_limits

import face3dx as fx
from cases import alignment
from face3dx.demo import Person, photograph
from face3dx.fusion import RULES
from face3dx.matching.model_file import REPRESENTATIONS
from gallery_scale import answered
from ratios import best_times

PROBES = 24


def show(name, seconds, yardstick=None):
    share = (
        f", {seconds / yardstick:.2f} of the yardstick ({1e3 * yardstick:.0f} ms)"
        if yardstick
        else ""
    )
    print(
        f"{name}: {1e3 * seconds:.3g} ms{share}"
        if seconds < 1
        else f"{name}: {seconds:.2f} s{share}",
        flush=True,
    )


def headlines(data, folder):
    training, people = data.with_role("train"), data.with_role("gallery")[:100]
    probes = data.with_role("probe").scans[:PROBES]
    model = fx.train(training.scans[:100], training.subjects[:100], "2008-lda")
    recognizer = fx.Recognizer(model=model, n_jobs=1).fit(people.scans[:2], people.subjects[:2])
    fx.Gallery(folder / "g.db").enroll_all(people.scans, people.subjects)
    gallery = fx.Gallery(folder / "g.db", n_jobs=1)
    default = fx.Recognizer(n_jobs=1).fit(people.scans, people.subjects)
    calls = {
        "yardstick": alignment("point").contenders["small_gicp"],
        "File to sixteen 2008-lda templates": lambda: recognizer.transform(probes),
        "File to the answer among 100, Recognizer": lambda: default.predict(probes),
        "File to the answer among 100, Gallery": lambda: [
            gallery.identify(f) for f in probes.files
        ],
    }
    with threadpool_limits(1):
        times = best_times(calls, 15)
    yardstick = times.pop("yardstick")
    for name, seconds in times.items():
        show(name, seconds / PROBES, yardstick)


def sizes(folder):
    gallery = fx.Gallery(folder / "g.db", n_jobs=1)
    for spacing in (2.45, 0.73, 0.3, 0.11):
        shot = photograph(Person(321), turn=(15, 5, 0), spacing=spacing)
        scan, path = shot.scan(), folder / "scan.ply"
        trimesh.PointCloud(scan.points, scan.colors).export(path)
        marked = fx.Scan(scan.points, scan.colors, shot.landmarks)
        times = best_times(
            {
                "read": partial(fx.read_scan, path),
                "register": partial(fx.register, scan),
                "with landmarks": partial(fx.register, marked),
                "identify": partial(gallery.identify, path),
            },
            0.5,
        )
        print(
            f"{len(scan.points):,} points:",
            ", ".join(f"{n} {1e3 * t:.0f} ms" for n, t in times.items()),
        )


def parts(scan):
    def fresh(representation):
        face = fx.register(scan)
        start = time.perf_counter()
        representation(face)
        return time.perf_counter() - start

    with threadpool_limits(1):
        costs = {name: min(fresh(of) for _ in range(3)) for name, of in REPRESENTATIONS.items()}
    print("Representations, ms:", ", ".join(f"{n} {1e3 * t:.0f}" for n, t in costs.items()))
    distances = np.random.default_rng(0).random((16, 1000, 400), np.float32)
    rules = {
        rule: partial(fx.Fusion(rule, 6 if rule == "CONSENSUS" else None), distances)
        for rule in RULES
    }
    print(
        "Rules on 16 × 1,000 × 400, ms:",
        ", ".join(f"{n} {1e3 * t:.0f}" for n, t in best_times(rules, 0).items()),
    )


def commands(folder, scan):
    def run(*words):
        return partial(answered, [sys.executable, *words], cwd=folder)

    ours = partial(run, "-m", "face3dx")
    calls = {
        "import numpy": run("-c", "import numpy"),
        "--help": ours("--help"),
        "list": ours("list", "g.db"),
        "identify": ours("identify", "g.db", scan),
        "inspect": ours("inspect", scan),
    }
    for name, seconds in best_times(calls, 0).items():
        show(name, seconds)
    for words in (
        ("enroll", "g.db", "--subject", "new", "scan.ply"),
        ("backup", "g.db", "b.db"),
        ("remove", "g.db", "new"),
        ("rebuild", "g.db"),
    ):
        start = time.perf_counter()
        ours(*words)()
        show(words[0], time.perf_counter() - start)


if __name__ == "__main__":
    dataset = fx.load_dataset(Path(sys.argv[1]).resolve(), landmarks=False)
    with tempfile.TemporaryDirectory() as scratch:
        headlines(dataset, Path(scratch))
        sizes(Path(scratch))
        parts(dataset.scans[0])
        commands(Path(scratch), dataset.scans.files[-1].path)
