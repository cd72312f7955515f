"""Synthetic people written as ordinary scan files, in a folder per subject."""

import json
from dataclasses import asdict
from pathlib import Path

import numpy as np

from face3dx.demo.camera import Shot, photograph
from face3dx.demo.people import EXPRESSIONS, Person
from face3dx.errors import InputError
from face3dx.files import PathLike, reading
from face3dx.progress import track
from face3dx.scans.writing import as_ply
from face3dx.threads import in_threads


def write_dataset(folder: PathLike, people: int = 10, scans: int = 4, seed: int = 0) -> None:
    """Write generated people as PLY files and depth images, in a folder for each.

    Parameters
    ----------
    folder : path
        A new or empty one.
    people : int
        How many there are.
    scans : int
        Of each. The first is frontal and neutral.
    seed : int
        Another seed gives other people.
    """
    root = Path(folder)

    def write_person(number: int) -> None:
        identity = 1000 * seed + number
        person, rng = Person(identity), np.random.default_rng([identity, 2])
        home = root / f"person{identity:02d}"
        home.mkdir()
        for take in range(scans):
            shot = photograph(
                person,
                seed=1000 * identity + take,
                expression=str(rng.choice(list(EXPRESSIONS))) if take else "neutral",
                turn=tuple(rng.uniform(-1, 1, 3) * (30, 15, 10) * bool(take)),
                noise=rng.uniform(0.2, 0.9),
            )
            (_write_depth if take % 2 else _write_ply)(shot, home / str(take))

    with reading(root):
        if root.exists() and any(root.iterdir()):
            raise InputError("is not empty. Name a new folder.")
        root.mkdir(parents=True, exist_ok=True)
        list(track(in_threads(write_person, range(people), -1), people, "Making people"))


def _write_ply(shot: Shot, stem: Path) -> None:
    scan = shot.scan()
    Path(f"{stem}.ply").write_bytes(as_ply(scan.points, scan.colors))


def _write_depth(shot: Shot, stem: Path) -> None:
    from PIL import Image

    Image.fromarray(np.rint(shot.depth).astype(np.uint16)).save(f"{stem}_depth.png")
    Image.fromarray(shot.color).save(f"{stem}_color.png")
    fields = {name: value for name, value in asdict(shot.intrinsics).items() if value}
    stem.with_name("intrinsics.json").write_text(json.dumps(fields))
