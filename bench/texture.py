"""Measure the face network, the veto, `embed` and `cluster`, with the network and without it.

usage: python bench/texture.py DATA HARD_CASES.py [--only PART...]

DATA holds rap3df/ and idfa/. HARD_CASES lays one person's picture on another's shape.
"""

import argparse
import logging
import os
import runpy
import time
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from PIL import Image
from sklearn.metrics import adjusted_rand_score

import face3dx as fx
from face3dx.matching import Matcher, Model, Template
from face3dx.matching.decisions import threshold
from face3dx.presets.default import DEFAULT, NETWORK
from face3dx.presets.default.network import network, weights_file
from face3dx.presets.default.picture import picture
from face3dx.rates import DEFAULT_RATE
from face3dx.threads import in_threads, one_blas_thread
from faces import SETS, face_or_none, frames, pixels_of

PACKAGED = Path(find_spec("face_recognition_models").origin).with_name("models")
TRIES = 240  # of each attack on each set


def models():
    return {"with": Model.blank(), "without": Model.blank(DEFAULT.without(NETWORK.name))}


@cache
def people_of(name):
    """The frames, their people's numbers, and which are enrolled."""
    every = frames(given.data / name)
    labels = np.unique([frame.subject for frame in every], return_inverse=True)[1]
    return every, labels, np.array([frame.role == "gallery" for frame in every])


def rank1(distances, labels, enrolled):
    distances = np.nan_to_num(distances[~enrolled][:, enrolled], nan=np.inf)
    right = labels[enrolled][distances.argmin(axis=1)] == labels[~enrolled]
    return f"{np.mean(right & np.isfinite(distances.min(axis=1))):.1%}"


def scans_of(every):
    return [frame.face or fx.Scan(np.zeros((1, 3))) for frame in every]


def vectors():
    for name in SETS:
        every, labels, enrolled = people_of(name)
        for title, model in models().items():
            rows = fx.embed(scans_of(every), model)
            ranks = fx.Recognizer(model=model).fit(
                *(np.array(of, object)[enrolled] for of in (scans_of(every), labels))
            )
            first = ranks.score(np.array(scans_of(every), object)[~enrolled], labels[~enrolled])
            start = time.process_time()
            groups = fx.cluster(scans_of(every), model)
            each = (time.process_time() - start) / len(every)
            apart = np.where(groups < 0, -1 - np.arange(len(groups)), groups)
            mixed = sum(len(set(labels[apart == group])) > 1 for group in set(apart))
            print(
                f"  {name}, {title}: rank-1 {first:.1%},"
                f" and by embed {rank1(-rows @ rows.T, labels, enrolled)};"
                f" cluster's adjusted Rand index {adjusted_rand_score(labels, apart):.3f},"
                f" {groups.max() + 1} groups, {mixed} mixed, {1e3 * each:.0f} ms a face",
                flush=True,
            )


def pictures():
    """Each try is a claim at a gallery of that member alone, where nothing else helps."""
    rng = np.random.default_rng(0)
    for name in SETS:
        every, labels, enrolled = people_of(name)
        turns = np.array([f.face.line_of_sight[2] if f.face else -1 for f in every])
        frontal = enrolled | (turns > np.cos(np.radians(15)))
        attacks = {
            "the enrolled picture on a frontal stranger": (frontal, enrolled),
            "another frontal picture on a frontal stranger": (frontal, frontal & ~enrolled),
            "the enrolled picture on a turned stranger": (~frontal & (turns > 0.7), enrolled),
        }
        for title, (wearers, worn) in attacks.items():
            pairs = np.argwhere(wearers[:, None] & worn & (labels[:, None] != labels))
            tries = [
                (every[a], every[b], every[np.flatnonzero(enrolled & (labels == labels[b]))[0]])
                for a, b in rng.permutation(pairs)[:TRIES]
            ]
            found = np.mean(list(in_threads(lambda t: attack(*t), tries, -1)), axis=0)
            cells = (f"{k} {a:.1%} ({b:.0%})" for k, (a, b) in zip(models(), found, strict=True))
            print(f"  {name}, {title}: accepted (and with no veto)", *cells, flush=True)


def attack(wearer, worn, member):
    depth, color = cases.wearing_picture(
        *(cases.Shot(frame.depth, frame.image, pixels_of(frame)) for frame in (wearer, worn))
    )
    face, outcomes = face_or_none(fx.Scan.from_depth(depth, wearer.camera, color)), []
    probe = Matcher(Model.blank()).extract(face) if face else Template()
    for matcher in map(Matcher, models().values()):
        matches = matcher.match(
            [probe], matcher.enrol([template_of(member.face)], np.zeros(1, int))
        )
        outcomes.append(np.r_[matches.scores[0], matches.joint[0]] >= threshold(DEFAULT_RATE, 1))
    return outcomes


@cache
def template_of(face):
    return Matcher(Model.blank()).extract(face)


def dlib_alone():
    """With its own detector and landmarks, on the colour image enlarged three times."""
    import dlib

    detect, theirs = dlib.get_frontal_face_detector(), dlib.face_recognition_model_v1
    landmarks = dlib.shape_predictor(str(PACKAGED / "shape_predictor_5_face_landmarks.dat"))
    theirs = theirs(str(weights_file()))

    def vector(frame):
        image = Image.fromarray(frame.image)
        image = np.array(image.resize((3 * image.width, 3 * image.height)))
        boxes = detect.run(image, 0, -0.5)[0]
        if not boxes:
            return np.full(128, np.nan)
        return np.array(theirs.compute_face_descriptor(image, landmarks(image, boxes[0])))

    distances, bars = {}, []
    for name in SETS:
        every, labels, enrolled = people_of(name)
        rows = np.array(list(map(vector, every)))
        distances[name] = np.linalg.norm(rows[:, None] - rows, axis=2)
        strangers = distances[name][~enrolled[:, None] & enrolled & (labels[:, None] != labels)]
        bars.append(np.nan_to_num(strangers, nan=np.inf))
    for name in SETS:
        _, labels, enrolled = people_of(name)
        own = distances[name][~enrolled[:, None] & enrolled & (labels[:, None] == labels)]
        sizes = 1, 5, round(0.75 * (labels.max() + 1))
        strictest = (min(np.quantile(b, DEFAULT_RATE / size) for b in bars) for size in sizes)
        print(
            f"  {name}: rank-1 {rank1(distances[name], labels, enrolled)}; members let in at the"
            " strictest set's threshold, among 1, 5 and three quarters:",
            *(f"{np.mean(own < bar):.0%}" for bar in strictest),
            f"; strangers accepted at dlib's own 0.6: {np.mean(bars[SETS.index(name)] < 0.6):.1%}",
        )


def speed():
    import dlib

    theirs = dlib.face_recognition_model_v1(str(weights_file())).compute_face_descriptor
    images = [picture(frame.face) for frame in people_of(SETS[0])[0][:40]]
    found, times = {}, {}
    for name, run in {"ours": network(), "dlib": theirs}.items():
        start = time.process_time()
        found[name] = np.array([run(image) for image in images])
        times[name] = 1e3 * (time.process_time() - start) / len(images)
    print(
        f"  {times['ours']:.1f} ms a face against dlib's {times['dlib']:.1f};"
        f" the largest difference is {np.abs(found['ours'] - found['dlib']).max():.0e}"
    )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (vectors, pictures, dlib_alone, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("data", "cases"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    given = parser.parse_args()
    cases = SimpleNamespace(**runpy.run_path(str(given.cases)))
    os.environ["FACE3DX_HOME"] = str(PACKAGED)
    logging.getLogger("face3dx").setLevel(logging.ERROR)
    with one_blas_thread():
        for part in given.only:
            parts[part]()
