"""Measure the face check, occlusion, scale and landmarks, on real frames and on cases made of them.

usage: python bench/faces.py DATA HARD_CASES.py SIMULATED.csv [--only PART...]

DATA holds rap3df/, idfa/, sweep/ and heads/james/. The module HARD_CASES makes shirts, bent prints,
masks and objects, none of which the network was trained on. SIMULATED has `true_landmarks`.
"""

import argparse
import csv
import logging
import runpy
import time
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from PIL import Image

import face3dx as fx
from face3dx.gallery.enrolment import MOST_COVERED
from face3dx.matching import Matcher, Model, Template
from face3dx.matching.decisions import accepted, threshold
from face3dx.rates import DEFAULT_RATE
from face3dx.registration.network import forward
from face3dx.scans import LANDMARKS, read_landmarks
from face3dx.scans.intrinsics import as_intrinsics
from face3dx.threads import in_threads, one_blas_thread

SETS = "rap3df/v1.csv", "rap3df/v2.csv", "idfa/manifest.csv"


def face_or_none(scan):
    try:
        return fx.register(scan)
    except fx.NoFaceError:
        return None


def faces_in(scans):
    return list(in_threads(face_or_none, scans, -1))


def count(title, hits):
    hits = list(map(bool, hits))
    print(f"  {title}: {sum(hits)} of {len(hits)} ({np.mean(hits):.1%})", flush=True)


def places_of(landmarks):
    return np.array([landmarks[name] for name in LANDMARKS])


@cache
def frames(manifest):
    """Each with its images, camera and face."""
    rows = list(csv.DictReader(manifest.open()))
    faces = faces_in(fx.load_dataset(manifest).scans.files)
    return [
        SimpleNamespace(
            **row,
            face=face,
            camera=as_intrinsics(manifest.parent / row["intrinsics"]),
            depth=np.array(Image.open(manifest.parent / row["path"])),
            image=np.array(Image.open(manifest.parent / row["color"]).convert("RGB")),
        )
        for row, face in zip(rows, faces, strict=True)
    ]


def pixels_of(frame):
    places, camera = places_of(frame.face.landmarks), frame.camera
    return places[:, :2] / places[:, 2:] * (camera.fx, camera.fy) + (camera.cx, camera.cy)


def altered(frame, change):
    depth, color = change(cases.Shot(frame.depth, frame.image, pixels_of(frame)))
    return fx.Scan.from_depth(depth, frame.camera, color)


def frontal(name):
    """IDFA has few people, so each of their level, frontal frames counts."""
    every = frames(given.data / name)
    return [
        f
        for f in every
        if f.face and (f.role == "gallery" or getattr(f, "pose", "") == "level-front")
    ]


def real():
    for name in SETS:
        count(f"{name}, faces", (frame.face for frame in frames(given.data / name)))
        count(
            "    frontal ones too covered to enrol",
            (f.face.covered > MOST_COVERED for f in frontal(name)),
        )
    count("sweep, faces", faces_in(sorted((given.data / "sweep").glob("*_depth.png"))))
    count("james", faces_in([given.data / "heads/james/james.obj"]))


def not_faces():
    rng = np.random.default_rng(0)
    for name in SETS:
        shirts = [altered(frame, cases.headless) for frame in frontal(name)]
        count(f"{name}, shirts taken for a face", faces_in(shirts))
        prints = [
            altered(frame, lambda shot: cases.bent_picture(shot, rng)) for frame in frontal(name)
        ]
        count("    bent prints", faces_in(prints))
    objects = [fx.Scan(points) for _ in range(3) for points in cases.objects(rng).values()]
    count("objects and cloth", faces_in(objects))


def masks():
    rng, matcher = np.random.default_rng(0), Matcher(Model.blank(), -1)
    for name in SETS:
        shots = frontal(name)
        people = np.unique([frame.subject for frame in shots], return_inverse=True)[1]
        own = np.array([frame.role == "gallery" for frame in shots])
        masked = [altered(frame, lambda shot: cases.surgical_mask(shot, rng)) for frame in shots]
        for color in (True, False):
            bare = [
                fx.Scan.from_depth(f.depth, f.camera, f.image if color else None) for f in shots
            ]
            faces = faces_in([scan if color else fx.Scan(scan.points) for scan in masked])
            probes = [matcher.extract(face) if face else Template() for face in faces]
            gallery = [matcher.extract(bare[scan]) for scan in np.flatnonzero(own)]
            enrolled = matcher.enrol(gallery, people[own])
            print(f"{name}, masked, {'with' if color else 'without'} colour")
            count("refused at enrolment", (not f or f.covered > MOST_COVERED for f in faces))
            found = matcher.match(probes, enrolled)
            first = (found.fused.argmin(axis=1) == people) & np.array(faces, bool)
            count("own enrolment frame ranked first", first[own])
            count("and named", (first & named(found, enrolled.people))[own])
            strangers = (
                matcher.match([probe], enrolled, enrolled.labels != person, without=person)
                for probe, person in zip(probes, people, strict=True)
            )
            count("strangers named", (named(s, enrolled.people - 1)[0] for s in strangers))
            pairs = [matcher.match(probes, matcher.enrol([t], np.zeros(1, int))) for t in gallery]
            alike = np.array([named(pair, 1) for pair in pairs])
            count("strangers accepted by compare", alike[people[own, None] != people])


def named(matches, people):
    return accepted(matches.fused, matches.scores, threshold(DEFAULT_RATE, people))[0]


def scale():
    scans = [
        given.data / "heads/james/james.obj",
        *fx.load_dataset(given.simulated).scans.files[:40:4],
    ]
    scans += fx.load_dataset(given.data / SETS[0]).scans.files[:40:4]
    scans = [fx.Scan(scan.points) for scan in map(fx.scans.as_scan, scans)]
    tips = [face.landmarks["nose_tip"] for face in faces_in(scans)]
    for size in (0.5, 0.6, 0.7, 0.85, 1.2, 1.6, 2, 2.4, 3):
        faces = faces_in([fx.Scan(scan.points * size) for scan in scans])
        right = [
            face and np.linalg.norm(face.landmarks["nose_tip"] / size - tip) < 5
            for face, tip in zip(faces, tips, strict=True)
        ]
        count(f"at {size} times life size, the nose within 5 mm", right)


def landmarks():
    published = {}
    for row in csv.DictReader((given.data / "idfa/landmark_pixels.csv").open()):
        published.setdefault(row["path"], {})[row["name"]] = float(row["column"]), float(row["row"])
    errors = [
        np.linalg.norm(pixels_of(frame) - places_of(published[frame.path]), axis=1)
        * places_of(frame.face.landmarks)[:, 2]
        / frame.camera.fx
        for frame in frames(given.data / SETS[2])
        if frame.face
    ]
    print(
        f"  IDFA, in the image plane: median {np.median(errors):.2f} mm",
        np.median(errors, 0).round(1),
    )
    data = fx.load_dataset(given.simulated, landmarks=False)
    truth = [read_landmarks(given.simulated.parent / f) for f in data.conditions["true_landmarks"]]
    found = in_threads(lambda file: fx.register(file).landmarks, data.scans.files, -1)
    found, truth = (np.array(list(map(places_of, each))) for each in (found, truth))
    widths = (np.linalg.norm(places[:, 5] - places[:, 6], axis=1) for places in (found, truth))
    print(
        f"  simulated: median {np.median(np.linalg.norm(found - truth, axis=2)):.2f} mm;"
        f" the mouth's width correlates at {np.corrcoef(*widths)[0, 1]:.2f}"
    )


def speed():
    image, times = np.zeros((64, 80, 4), np.float32), []
    for _ in range(50):
        start = time.perf_counter()
        forward(image)
        times.append(time.perf_counter() - start)
    print(f"  the network: {1e3 * np.median(times):.1f} ms")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (real, not_faces, masks, scale, landmarks, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("data", "cases", "simulated"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    given = parser.parse_args()
    cases = SimpleNamespace(**runpy.run_path(str(given.cases)))
    logging.getLogger("face3dx").setLevel(logging.ERROR)
    with one_blas_thread():
        for part in given.only:
            parts[part]()
