"""Measure the matcher's decisions at the default rate, among teams drawn from labelled scans.

usage: python bench/decisions.py [--shape-only] [--model FILE] [--enrolment] MANIFEST...

Everyone outside a team is a stranger. A member's scan with no face counts as not named. With
--enrolment, it also enrols each set with some scans labelled wrongly, and some people twice.
"""

import argparse
import logging
import tempfile
from itertools import combinations
from pathlib import Path

import numpy as np

import face3dx as fx
from face3dx.batches import each_scan
from face3dx.matching import Matcher, Model, Templates, as_model
from face3dx.matching.decisions import attempt, decide
from face3dx.rates import DEFAULT_RATE
from face3dx.threads import in_threads, one_blas_thread

MOST_PEOPLE, MOST_ATTEMPTS = 40, 10


def outcomes(model, templates, labels, gallery, attempts):
    """For each attempt: whether it is a member's, whether it is named, and whether rightly."""
    gallery = gallery[templates.usable[gallery]]
    team, own = np.unique(labels[gallery], return_inverse=True)
    matcher = Matcher(model).fit(templates[gallery], own)
    enrolled = matcher.enrol(templates[gallery], own)
    for scans in attempts:
        person = labels[scans[0]]
        if frames := templates[[scan for scan in scans if templates.usable[scan]]]:
            matches = attempt(matcher, frames, enrolled)
            named = decide(matches, len(team), DEFAULT_RATE, matcher.calibration(enrolled))
            yield person in team, bool(named), team[matches.fused.argmin()] == person
        elif person in team:
            yield True, False, False


def protocols(labels, frontal, rng):
    """Each is a list of galleries, and the attempts at them."""
    people, scans = labels.max() + 1, np.arange(len(labels))
    singles = scans[~frontal, None]
    threes = [
        np.array(frames)
        for own in (scans[~frontal & (labels == person)] for person in range(people))
        for frames in rng.permutation(list(combinations(own[:12], 3)))[:MOST_ATTEMPTS]
    ]

    def teams(size, rounds):
        orders = (rng.permutation(people) for _ in range(rounds))
        rolled = (
            np.roll(order, -first)
            for order in orders
            for first in range(0, people, min(size, people - size))
        )
        return [np.isin(labels, order[:size]) for order in rolled]

    def every_pose(team):
        """Members try the one scan of theirs that is left out."""
        tried = [rng.choice(scans[~frontal & (labels == person)]) for person in set(labels[team])]
        return np.setdiff1d(scans[team], tried), np.r_[tried, scans[~team]][:, None]

    most = round(0.75 * people)
    return {
        "compare": [(scans[frontal & team], singles) for team in teams(1, 1)],
        "teams of five": [(scans[frontal & team], singles) for team in teams(5, 2)],
        "three quarters": [(scans[frontal & team], singles) for team in teams(most, 2)],
        "one person, every pose": list(map(every_pose, teams(1, 1))),
        "teams of five, every pose": list(map(every_pose, teams(5, 1))),
        "three quarters, every pose": list(map(every_pose, teams(most, 3))),
        "three frames, three quarters": [
            (scans[frontal & team], threes) for team in teams(most, 1)
        ],
        "three frames, everyone": [(scans[frontal], threes)],
    }


def share(hits):
    return f"{np.mean(hits):.1%} ({sum(hits)} of {len(hits)})" if len(hits) else "-"


def enrolment(data, model, rng):
    faces = list(each_scan(lambda file: fx.register(file, model), data.scans.files, "Faces", -1))
    found = np.flatnonzero(list(map(bool, faces)))
    people = [
        [i for i in found if data.subjects[i] == name][:6] for name in sorted(set(data.subjects))
    ]
    with tempfile.TemporaryDirectory() as folder:
        refused = {"rightly labelled": [], "wrongly labelled": []}
        for shift in range(1, 4):
            scans, names, wrong = [], [], []
            for person, own in enumerate(people):  # one of somebody else's, at any place
                other = people[(person + shift) % len(people)][-1]
                mixed = rng.permutation([*own[:-1], other])
                if len(own) > 2:
                    scans += mixed.tolist()
                    names += [person] * len(own)
                    wrong += (mixed == other).tolist()
            results = fx.Gallery(Path(folder, f"{shift}.db"), model).enroll_all(
                [faces[i] for i in scans], names
            )
            for result, is_wrong in zip(results, wrong, strict=True):
                refused["wrongly labelled" if is_wrong else "rightly labelled"].append(not result)
        for what, hits in refused.items():
            print(f"  {what} scans refused: {share(hits)}")
        gallery = fx.Gallery(Path(folder, "twice.db"), model)
        gallery.enroll_all([faces[own[0]] for own in people], range(len(people)))
        warned = []
        for own in people:
            if gallery.identify(faces[own[1]]):
                warned.append(bool(gallery.enroll("again", faces[own[1]]).warnings))
                gallery.remove("again")
        print(f"  second names warned of, where identify matches: {share(warned)}")


def main(manifest, color, model, enrols):
    data = fx.load_dataset(manifest, landmarks=False, color=color)
    data = data[np.isin(data.subjects, data.with_role("gallery").subjects[:MOST_PEOPLE])]
    working, labels = model or Model.blank(), np.unique(data.subjects, return_inverse=True)[1]
    templates = Templates.of(data.scans.files, working.preset, working.average, -1)
    print(f"{manifest}: {labels.max() + 1} people")
    rng = np.random.default_rng(0)
    for name, galleries in protocols(labels, data.roles == "gallery", rng).items():
        runs = in_threads(lambda g: list(outcomes(working, templates, labels, *g)), galleries, -1)
        member, named, right = np.vstack(list(runs)).T
        print(
            f"  {name}: members named {np.mean((named & right)[member]):.1%},"
            f" misnamed {np.mean((named & ~right)[member]):.1%};"
            f" strangers named {share(named[~member])}",
            flush=True,
        )
    if enrols:
        enrolment(data, model, rng)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manifests", nargs="+", type=Path)
    parser.add_argument("--shape-only", action="store_true")
    parser.add_argument("--model", type=Path)
    parser.add_argument("--enrolment", action="store_true")
    given = parser.parse_args()
    logging.getLogger("face3dx").setLevel(logging.ERROR)
    with one_blas_thread():
        for path in given.manifests:
            main(path, False if given.shape_only else None, as_model(given.model), given.enrolment)
