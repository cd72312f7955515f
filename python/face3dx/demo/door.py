"""Whole frames of a simulated depth camera at a door."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from face3dx.demo.camera import Head, photograph
from face3dx.demo.people import Person
from face3dx.gallery import Gallery
from face3dx.scans import DepthScan, Intrinsics, Scan
from face3dx.tracking.events import Event, events

ROWS, COLUMNS, RATE = 300, 400, 30  # pixels, and frames a second
CAMERA = Intrinsics(420, 420, COLUMNS / 2, ROWS / 2, (COLUMNS, ROWS))
FLOOR, SIDES, FAR_WALL = 1300, 1200, 3500  # mm from the camera
NOISE = 1.5  # mm at one metre. As a stereo camera's, it grows with the square of the distance.


def room(heads: Sequence[Head] = (), number: int = 0) -> DepthScan:
    """Make one frame of a depth camera that looks into a room.

    Parameters
    ----------
    heads : list of Head
        Who is in it, and where. By default, nobody.
    number : int
        Of the frame, at 30 a second. It gives its time and its noise.

    Returns
    -------
    Scan
    """
    x, y = CAMERA.rays()
    depth = 1 / np.maximum(np.maximum(y / FLOOR, np.abs(x) / SIDES), 1 / FAR_WALL)
    color = np.full((ROWS, COLUMNS, 3), 170.0)
    for head in heads:
        right, down, away = np.add(head.place, (0, 450, 170))  # the middle of the chest
        rise = 1 - ((x * away - right) / 230) ** 2 - ((y * away - down) / 350) ** 2
        chest = (rise > 0) * (away - 110 * np.sqrt(np.abs(rise))), np.array([60, 70, 120])
        for near, shades in (chest, head.seen_by(CAMERA, (ROWS, COLUMNS))):
            shown = (near > 0) & (near < depth)
            depth, color = np.where(shown, near, depth), np.where(shown[..., None], shades, color)
    depth += np.random.default_rng(number).normal(0, NOISE, depth.shape) * (depth / 1000) ** 2
    return Scan.from_depth(depth, CAMERA, color.clip(1, 255).astype(np.uint8), time=number / RATE)


def walk_up(person: Person, frames: int = 30) -> Iterator[DepthScan]:
    """Film a person who comes from 1.4 m to 0.6 m, and turns to the camera on the way.

    Parameters
    ----------
    person : Person
        Whose head it is.
    frames : int
        How many, at 30 a second.

    Returns
    -------
    iterator of Scan
    """
    for number, left in enumerate(np.linspace(1, 0, frames)):
        place = 200 * left, 10 * np.sin(number / 2.5), 600 + 800 * left
        yield room([Head(person, place, (25 * left, 0, 0))], number)


def watch_walk_up(people: int = 5) -> tuple[str, list[Event]]:
    """Enrols so many, and gives the name of the last and the events of their walk-up."""
    names = [f"person{number:02d}" for number in range(people)]
    with TemporaryDirectory() as scratch, Gallery(Path(scratch, "door.db")) as gallery:
        gallery.enroll_all([photograph(Person(n), n).scan() for n in range(people)], names)
        return names[-1], list(events(gallery.watch(), walk_up(Person(people - 1))))
