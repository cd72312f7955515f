"""Measure whole rooms, the watcher and fusing, with a simulated camera and on real heads.

usage: python bench/camera.py DATA SIMULATE_CAMERA.py [--only PART...] [--trials N] [--seed N]

DATA holds rap3df/, idfa/ and sweep/. The module SIMULATE_CAMERA renders rooms and walk-ups.
"""

import argparse
import importlib
import logging
import sys
from dataclasses import replace
from functools import cache
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

import numpy as np
import trimesh
from scipy.spatial import cKDTree
from scipy.spatial.transform import Rotation

import face3dx as fx
from face3dx.geometry import apply_pose, voxel_means
from face3dx.threads import one_blas_thread
from rooms import with_head

SETS = "rap3df/v1.csv", "rap3df/v2.csv", "idfa/manifest.csv"
MEMBERS, FIRST_STRANGER, RATE = 20, 1000, 30  # the last in frames a second


def cameras():
    sizes = (), (1280, 720, 920.0), (848, 480, 425.0, 3.0)
    made = [replace(sim.Camera(*size), seed=given.seed) for size in sizes]
    return {f"{camera.width}×{camera.height}": camera for camera in made}


def scan_of(camera, frame):
    return fx.Scan.from_depth(frame[0], camera.intrinsics, frame[1])


def bare(scan):
    return fx.Scan(scan.points, scan.colors)


def count(title, hits, remark=""):
    hits = list(map(bool, hits))
    print(f"  {title}: {sum(hits)} of {len(hits)}{remark}", flush=True)


def timed(work, *arguments):
    start = process_time()
    return work(*arguments), process_time() - start


@cache
def models():
    plain = fx.Model.blank(fx.PRESETS["default"].without("TEX-DLIB"))
    return {"With the face network": None, "Without it": plain}


def new_gallery(model=None):
    return fx.Gallery(Path(scratch, f"{len(list(Path(scratch).iterdir()))}.db"), model, 0.01, 1)


@cache
def gallery_of(camera, team=0, model=None):
    """With one neutral frame of each."""
    gallery = new_gallery(model)
    for number in range(team * MEMBERS, (team + 1) * MEMBERS):
        frame = camera.frame([sim.Person(number, (0, 0, 650))], number)
        gallery.enroll(str(number), scan_of(camera, frame), force=True)
    return gallery


@cache
def real(name):
    """Its scans that have a face by themselves, with its place, the subject and the role."""
    data = fx.load_dataset(given.data / name)
    enrolled = {file.path for file in data.with_role("gallery").scans.files}
    rows = zip(data.scans, data.scans.files, data.subjects, strict=True)
    return [
        (scan, faces[0].position, subject, file.path in enrolled)
        for scan, file, subject in rows
        if (faces := fx.find_faces(scan))
    ]


def finding():
    rng, results = np.random.default_rng(given.seed), {}

    def person(number, right, away):
        place, turn = (right, rng.uniform(-80, 80), away), rng.uniform(-1, 1, 2) * (35, 15)
        return sim.Person(number, place, 1, *turn)

    def trial(title, camera, frame, places):
        scan = scan_of(camera, frame)
        for kind, source in {"": scan, ", bare points": bare(scan_of(camera, frame))}.items():
            faces, seconds = timed(fx.find_faces, source)
            right = len(faces) == len(places) and all(
                np.linalg.norm(face.position - place) < 130
                for face, place in zip(faces, places, strict=True)
            )
            results.setdefault(title + kind, []).append((right, seconds))

    for (size, first), number in product(cameras().items(), range(given.trials)):
        camera, near = replace(first, seed=given.seed + number), rng.uniform(600, 900)
        one = person(number, rng.uniform(-150, 150), rng.uniform(600, 1100))
        two = person(number, -130, near), person(number + 1, 170, near + rng.uniform(60, 200))
        for title, people in {"nobody": [], "one face": [one], "two faces": two}.items():
            frame = camera.frame(people, number)
            trial(f"{size}, {title}", camera, frame, [someone.place for someone in people])
        for name in SETS:
            scan, nose, *_ = real(name)[rng.integers(len(real(name)))]
            towards = rng.uniform(-0.25, 0.25), rng.uniform(-0.15, 0.1), 1
            frame, place = with_head(camera.frame(), camera.intrinsics, scan, nose, towards)
            trial(f"a real head of {name}", camera, frame, [place])
    for title, trials in sorted(results.items()):
        right, seconds = np.transpose(trials)
        count(title, right, f", in {1e3 * seconds.mean():.0f} ms")


def speed():
    from cases import alignment

    yardstick = alignment("point").contenders["small_gicp"]

    def cost(watcher, camera, frame, number):
        return timed(lambda: watcher.update(scan_of(camera, frame), number / RATE))[1]

    for size, camera in cameras().items():
        gallery, times, yardsticks = gallery_of(camera), {}, []
        for number in range(-1, max(given.trials // 5, 1)):
            empty = replace(camera, seed=given.seed + number + 1)
            streams = {
                "a member": camera.walk_up(max(number, 0)),
                "a stranger": camera.walk_up(FIRST_STRANGER + number),
                "an empty room": (empty.frame([], frame) for frame in range(45)),
            }
            for title, stream in streams.items():
                frames, watcher = list(stream), gallery.watch()
                costs = [cost(watcher, camera, frame, n) for n, frame in enumerate(frames)]
                yardsticks.append(timed(yardstick)[1])
                if number >= 0:  # the first round loads the gallery and the networks
                    times.setdefault(title, []).extend(costs)
        for title, costs in times.items():
            print(
                f"  {size}, {title}: {1e3 * np.mean(costs):.1f} ms a frame, which is"
                f" 1/{np.median(yardsticks) / np.mean(costs):.1f} of the yardstick"
                f" ({1e3 * np.median(yardsticks):.0f} ms); at worst {1e3 * max(costs):.0f} ms",
                flush=True,
            )


def first_name(gallery, scans, period=1 / RATE):
    """And the frame that gave it."""
    watcher = gallery.watch()
    for number, scan in enumerate(scans):
        for track in watcher.update(scan, number * period):
            if track.subject:
                return track.subject, number
    return None, None


def naming():
    """Each person walks up to every team's door, and is a stranger at all but one."""
    camera, teams, outcomes = cameras()["640×480"], range(max(given.trials // 4, 2)), {}
    for number in range(len(teams) * MEMBERS):
        # The last frame is at 0.6 m.
        scans = [scan_of(camera, frame) for frame in camera.walk_up(number)][:-1]
        for (title, model), team in product(models().items(), teams):
            name, frame = first_name(gallery_of(camera, team, model), scans)
            row = team == number // MEMBERS, bool(name), name == str(number), frame or 0
            outcomes.setdefault(title, []).append(row)
    for title, rows in outcomes.items():
        (member, named, right), frames = np.array(rows, bool).T[:3], np.array(rows)[:, 3]
        print(title)
        count("members named", right[member], f", at frame {np.median(frames[right]):.0f} of 45")
        count("members misnamed", (named & ~right)[member])
        count("strangers named", named[~member])


def loitering():
    """For a minute, at five frames a second, and out of view for three seconds in every ten."""
    camera, rng = cameras()["640×480"], np.random.default_rng(given.seed)
    galleries = [gallery_of(camera, 0, model) for model in models().values()]
    empty, named = scan_of(camera, camera.frame()), []
    for number in range(FIRST_STRANGER, FIRST_STRANGER + given.trials):
        poses = [
            sim.Person(number, (0, 0, 750 + 150 * np.cos(t)), 1, 25 * np.sin(t), 0, expression)
            for expression in ("neutral", "smile")
            for t in np.linspace(0, 2 * np.pi, 12, endpoint=False)
        ]
        scans = [scan_of(camera, camera.frame([pose], rng.integers(10**9))) for pose in poses]
        staying = [scans[n % len(scans)] for n in range(300)]
        returning = [scan if n % 50 < 35 else empty for n, scan in enumerate(staying)]
        named.append([[first_name(g, s, 0.2)[0] for g in galleries] for s in (staying, returning)])
    stays = "stay for a minute", "come six times"
    for (stream, stay), (model, title) in product(enumerate(stays), enumerate(models())):
        count(f"{title}, strangers named who {stay}", (row[stream][model] for row in named))


def real_people():
    """Each person's other frames, in turn, as one stream; half of the people are enrolled."""
    camera = cameras()["640×480"]
    room = camera.frame()

    def placed(scan, nose, *_):
        return scan_of(camera, with_head(room, camera.intrinsics, scan, nose, (0, 0, 1))[0])

    for name in SETS:
        fronts = {row[2]: placed(*row) for row in real(name) if row[3]}
        members, strangers, passed = [], [], []
        for half in (0, 1):
            gallery, enrolled = new_gallery(), list(fronts)[half::2]
            gallery.enroll_all([fronts[subject] for subject in enrolled], enrolled)
            for subject in fronts:
                scans = [placed(*row) for row in real(name) if row[2] == subject and not row[3]]
                found = first_name(gallery, scans, 0.5)[0]
                if subject in enrolled:
                    members.append(found == subject)
                else:
                    strangers.append(found)
            for member, stranger in zip(enrolled, list(fronts)[1 - half :: 2], strict=False):
                watcher = gallery.watch()
                if any([watcher.update(fronts[member], n / RATE) for n in range(15)][-1]):
                    after = watcher.update(fronts[stranger], 15 / RATE)
                    passed.append(any(track.subject == member for track in after))
        print(name)
        count("members named", members)
        count("strangers named", strangers)
        count("names passed to a stranger in the same place, one frame later", passed)


def true_surface(camera, person):
    model, seed = sim.faces.model(), [camera.seed, person.number]
    chances = map(np.random.default_rng, (seed, [*seed, person.day + 1]))
    shape = sim.faces.face_shape(*chances, person.expression) - model["neutral"].mean(axis=0)
    shape = Rotation.from_euler("yx", [person.yaw, person.pitch], degrees=True).apply(shape)
    mesh = trimesh.Trimesh(shape * (1, -1, -1) + person.place, model["triangles"], process=False)
    points, triangles = trimesh.sample.sample_surface(mesh, 300_000, seed=0)
    tree, normals = cKDTree(points), mesh.face_normals[triangles]

    def mean_distance(face):
        measured = apply_pose(np.linalg.inv(face.face_from_scan), face.surface)
        nearest = tree.query(measured)[1]
        return np.abs(np.vecdot(measured - points[nearest], normals[nearest])).mean()

    return mean_distance


def fusing():
    for (size, camera), (away, yaw) in product(cameras().items(), [(650, 0), (1000, 30)]):
        people = [sim.Person(0, (0, 0, away), 0, yaw * np.sin(n / 4.7)) for n in range(30)]
        scans = [scan_of(camera, camera.frame([one], n)) for n, one in enumerate(people)]
        (scan, seconds), distance = timed(fx.fuse, scans), true_surface(camera, people[0])
        print(
            f"  {size} at {away} mm, turning by {yaw}°: {distance(fx.register(scans[0])):.2f} mm"
            f" from the true surface, and fused {distance(fx.register(scan)):.2f}; {seconds:.1f} s"
        )

    scans, gallery = list(fx.read_frames(given.data / "sweep")), new_gallery()
    gallery.enroll("mannequin", scans[len(scans) // 2])
    watcher = gallery.watch()
    ids = [[track.id for track in watcher.update(s, n / RATE)] for n, s in enumerate(scans)]
    count("sweep, frames with the first track alone", (each == [1] for each in ids))
    *frames, fused = (
        (face.noise, face.quality.coverage, 0.16 * len(voxel_means(face.surface, 4)))
        for face in map(fx.register, [*scans, fx.fuse(scans)])
    )
    best = np.min(frames, axis=0)[0], *np.max(frames, axis=0)[1:]
    for title, figures in {"the best of any frame": best, "fused": fused}.items():
        print("  {}: noise {:.2f} mm, {:.0%} seen, {:.0f} cm² of cubes".format(title, *figures))


if __name__ == "__main__":
    parts = {p.__name__: p for p in (finding, speed, naming, loitering, real_people, fusing)}
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("data", "simulator"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--trials", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    sys.path.append(str(given.simulator.parent))
    sim = importlib.import_module(given.simulator.stem)
    logging.getLogger("face3dx").setLevel(logging.ERROR)
    with TemporaryDirectory() as scratch, one_blas_thread():
        for part in given.only:
            print(part)
            parts[part]()
