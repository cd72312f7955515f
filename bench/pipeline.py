"""Time the whole product on one core, beside the yardstick: small_gicp's ICP on one scan.

usage: python bench/pipeline.py MANIFEST

The manifest needs 100 people in its gallery, and scans with the role "train".
"""

import resource
import sys
import tempfile
import time
from contextlib import suppress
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
from ratios import best_times, use_one_core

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
    times = best_times(calls, 20, time.process_time)
    yardstick = times.pop("yardstick")
    for name, seconds in times.items():
        show(name, seconds / PROBES, yardstick)


def enrolments(data, folder):
    """One by one, in a process that has enrolled before. Then a second scan of each person."""
    gallery, run = (
        fx.Gallery(folder / "e.db", n_jobs=1),
        alignment("point").contenders["small_gicp"],
    )
    people, probes = data.with_role("gallery")[:100], data.with_role("probe")
    again = probes[np.unique(probes.subjects, return_index=True)[1]]
    for title, some in (
        ("First", people),
        ("Second", again[np.isin(again.subjects, people.subjects)]),
    ):
        costs = []
        for subject, file in zip(some.subjects, some.scans.files, strict=True):
            with suppress(fx.RefusedError, fx.NoFaceError):
                costs.append(processor_time(partial(gallery.enroll, subject, file, force=True)))
        yardstick = min(processor_time(run) for _ in range(5))
        for which, part in (("first", costs[:10]), ("last", costs[-10:])):
            show(f"{title} scans, the {which} ten of {len(costs)}", np.median(part), yardstick)


def processor_time(call):
    start = time.process_time()
    call()
    return time.process_time() - start


def children_time():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def collections(data, folder):
    """The calls that need no gallery, on a few scans and on ten times as many."""
    files = data.with_role("train").scans.files
    for count in (20, 200):
        (flat := folder / str(count)).mkdir()
        paths = [file.path.copy(flat / f"{i}.ply") for i, file in enumerate(files[:count])]
        calls = {
            "embed": (partial(fx.embed, paths), (flat, folder / "vectors.npz")),
            "cluster": (partial(fx.cluster, paths), (flat,)),
        }
        for name, (call, words) in calls.items():
            show(f"{name}, each of {count}", processor_time(call) / len(paths))
            start = children_time()
            answered([sys.executable, "-m", "face3dx", name, *words])
            show("  as a command", (children_time() - start) / len(paths))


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
                "compare": partial(fx.compare, path, path),
            },
            0.5,
            time.process_time,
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

    def backup():
        (folder / "b.db").unlink(missing_ok=True)
        ours("backup", "g.db", "b.db")()

    ours = partial(run, "-m", "face3dx")
    calls = {
        "import numpy": run("-c", "import numpy"),
        "--help": ours("--help"),
        "list": ours("list", "g.db"),
        "backup": backup,
        "restore": ours("restore", "r.db", "b.db"),
        "identify": ours("identify", "g.db", scan, "--no-landmarks"),
        "compare": ours("compare", scan, scan, "--no-landmarks"),
        "inspect": ours("inspect", scan),
    }
    times = best_times(calls, 20, children_time)
    for name, seconds in times.items():
        print(f"{name}: {seconds:.2f} s, {seconds / times['import numpy']:.1f}×")
    for words in (
        ("enroll", "g.db", "--subject", "new", scan),
        ("remove", "g.db", "new"),
        ("rebuild", "g.db"),
    ):
        start = children_time()
        ours(*words)()
        show(words[0], children_time() - start)


if __name__ == "__main__":
    use_one_core()
    dataset = fx.load_dataset(Path(sys.argv[1]).resolve(), landmarks=False)
    with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
        headlines(dataset, Path(scratch))
        enrolments(dataset, Path(scratch))
        collections(dataset, Path(scratch))
        sizes(Path(scratch))
        parts(dataset.scans[0])
        commands(Path(scratch), dataset.scans.files[-1].path)
