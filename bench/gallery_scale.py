"""Time a gallery at 100 people and at all of a manifest's, and its first stage beside faiss.

usage: python bench/gallery_scale.py MANIFEST FOLDER [--only-enrol]

The galleries are kept in FOLDER, so a second run only searches. Probes of the first 100 people
are timed, and those of people who are not in the gallery count as strangers.
"""

import argparse
import resource
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

import face3dx as fx
from face3dx.geometry import byte_products
from face3dx.matching.decisions import decide
from face3dx.rates import DEFAULT_RATE

SMALL, STEP = 100, 1000


def enrol(path, data):
    gallery = fx.Gallery(path)
    ends = [end for end in (SMALL, 2 * SMALL, *range(STEP, len(data), STEP)) if end < len(data)]
    done = len(gallery.subjects())
    for first, end in zip([0, *ends], [*ends, len(data)], strict=True):
        if end > done + SMALL / 2:
            start, part = time.process_time(), data[first:end]
            gallery.enroll_all(part.scans, part.subjects)
            cost = (time.process_time() - start) / len(part)
            print(
                f"  enrolling people {first} to {end}: {1e3 * cost:.0f} ms of CPU each", flush=True
            )


def timed(call):
    start = time.perf_counter()
    result = call()
    return time.perf_counter() - start, result


def answered(command, cwd=None):
    """No match is an answer too."""
    done = subprocess.run(command, capture_output=True, cwd=cwd, check=False)
    assert done.returncode in (0, 1), done.stderr


def search(paths, probes):
    galleries = [fx.Gallery(path, n_jobs=1) for path in paths]
    files, cold = probes.scans.files, [[] for _ in paths]
    runs = [[timed(lambda g=g, f=file: g.identify(f)) for g in galleries] for file in files]
    for _ in range(3):
        for path, times in zip(paths, cold, strict=True):
            command = [sys.executable, "-m", "face3dx", "identify", path, files[0].path]
            times.append(timed(lambda c=command: answered(c))[0])
    for gallery, pairs, times in zip(galleries, zip(*runs, strict=True), cold, strict=True):
        first = [result.candidates[0].subject for _, result in pairs] == probes.subjects
        named = np.array([result.subject for _, result in pairs])
        print(
            f"{len(gallery.subjects())} people, {gallery.path.stat().st_size / 1e6:.0f} MB:"
            f" warm {1e3 * np.median([seconds for seconds, _ in pairs]):.0f} ms,"
            f" cold {min(times):.2f} s;"
            f" rank-1 {first.mean():.1%}, named rightly {np.mean(named == probes.subjects):.1%},"
            f" wrongly {np.mean(named.astype(bool) & (named != probes.subjects)):.1%}"
        )
    peaks = (
        resource.getrusage(who).ru_maxrss >> 10
        for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    )
    print("Peak memory of this process, and of a command:", *peaks, "MiB", flush=True)


def against_exhaustive(path, probes):
    """That search is slow, so the right scan is only added to the shortlist.

    It is thus spared every other rival, and keeps every right answer, which flatters it.
    """
    outcomes = []
    with fx.Gallery(path)._viewed() as view:
        matcher, enrolled = view.matcher, view.enrolled
        for scan, subject in zip(probes.scans, probes.subjects, strict=True):
            try:
                probe, own = [matcher.extract(scan)], view.labels[subject]
            except fx.NoFaceError:
                outcomes.append((False,) * 4)
                continue
            found = added = matcher.match(probe, enrolled)
            first = found.fused.argmin() == own
            if not first:
                allowed = np.isfinite(found.experts["ICP-GAP"]) | (enrolled.labels == own)
                added = matcher.match(probe, enrolled, allowed, exhaustive=True)
            calibration = matcher.calibration(enrolled)
            named = bool(decide(found, enrolled.people, DEFAULT_RATE, calibration))
            outcomes.append((first, added.fused.argmin() == own, named and first, named > first))
    line = "{} probes: rank-1 {:.2%}, exhaustive at most {:.2%}; named {:.1%}, misnamed {:.1%}"
    print(line.format(len(probes), *np.mean(outcomes, axis=0)), flush=True)


def first_stage(size=250_000, length=2869):
    """Its products of bytes, which are nearly all of its time at this size."""
    import faiss

    faiss.omp_set_num_threads(1)
    rng, flat = np.random.default_rng(0), faiss.IndexFlatIP(length)
    rows = rng.integers(-127, 128, (size, length), np.int8)
    for part in np.split(rows, 10):
        flat.add(part.astype(np.float32))
    calls = (
        lambda: np.argpartition(byte_products(rows, rows[0]), -400),
        lambda: flat.search(rows[:1].astype(np.float32), 400),
    )
    ours, theirs = np.min([[timed(call)[0] for call in calls] for _ in range(5)], axis=0)
    print(f"Products with {size:,} templates: {1e3 * ours:.0f} ms; faiss {1e3 * theirs:.0f} ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manifest", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only-enrol", action="store_true")
    given = parser.parse_args()
    data = fx.load_dataset(given.manifest, landmarks=False)
    people, probes = data.with_role("gallery"), data.with_role("probe")
    paths = given.folder / "small.db", given.folder / "large.db"
    enrol(paths[0], people[:SMALL])
    enrol(paths[1], people)
    if not given.only_enrol:
        enrolled = np.isin(probes.subjects, people.subjects)
        search(paths, probes[np.isin(probes.subjects, people.subjects[:SMALL])])
        first_stage()
        against_exhaustive(paths[1], probes[enrolled])
        large = fx.Gallery(paths[1])
        named = [large.identify(scan).subject is not None for scan in probes[~enrolled].scans]
        print(f"Strangers named: {sum(named)} of {len(named)}")
