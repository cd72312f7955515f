"""Draws the pictures in this folder: the README's, and those that the tutorials' own code saves.

All show the project's generated people.
"""

import re
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from PIL import Image

import face3dx as fx
from face3dx.arrays import unit_vectors
from face3dx.demo import Head, Person, photograph
from face3dx.demo.camera import DISTANCE
from face3dx.geometry import apply_pose, rasterize, triangles_of
from face3dx.reporting.portraits import GAP_COLORS, WIDEST_GAP, gaps_between

HERE = Path(__file__).parent
TURN = (22, -3, 0)
PIXELS_PER_MM, VIEW = 4, np.array([230, 190])  # mm down and across
CLAY, KEY, FILL = np.array([0.93, 0.91, 0.88]), (-0.35, -0.55, -1), (0.9, 0, -0.5)


def sculpture(head, paint=None):
    """An image of the exact surface. `paint` gives the colours of points."""
    sheet = head.placed(head.person.head(head.expression)[0])
    normals = unit_vectors(np.cross(np.gradient(sheet, axis=1), np.gradient(sheet, axis=0)))
    key, fill = ((normals @ unit_vectors(np.array(way))).clip(0, 1) for way in (KEY, FILL))
    light = (0.26 + 0.66 * key**1.5 + 0.2 * fill + 0.1 * key**40).reshape(-1, 1)
    points = sheet.reshape(-1, 3)
    colors = light * (CLAY if paint is None else paint(points))
    # The sheet is open at the crown, so it fades out there.
    faded = np.repeat(np.linspace(-7, 1, len(sheet)).clip(0, 1), sheet.shape[1])[:, None]
    colors += (1 - colors) * faded**2 * (3 - 2 * faded)

    middle = (points.min(axis=0) + points.max(axis=0))[:2] / 2
    pixels = np.c_[(points[:, :2] - middle + VIEW[::-1] / 2) * PIXELS_PER_MM, -points[:, 2]]
    triangles = triangles_of(np.arange(len(points)).reshape(sheet.shape[:2]))
    white = np.ones(VIEW * PIXELS_PER_MM)
    return np.dstack([rasterize(pixels, triangles, c, white) for c in colors.T]).clip(0, 1)


def differences(face, enrolled):
    """Paints each point by how far `face` lies in front of `enrolled` there."""
    gaps = gaps_between(face, enrolled)
    tree = fx.KDTree(face.points[np.isfinite(gaps)])

    def paint(points):
        distances, nearest = tree.query(apply_pose(face.face_from_scan, points), k=12)
        colors = GAP_COLORS(0.5 + gaps[np.isfinite(gaps)][nearest].mean(axis=1) / (2 * WIDEST_GAP))
        inside = ((9 - distances.mean(axis=1)) / 5).clip(0, 1)[:, None]
        return CLAY + inside * (colors[:, :3] - CLAY)

    return paint


def readme():
    figure = Figure((9, 2.9), dpi=150, layout="constrained")
    first, *others = figure.subplots(1, 3)
    enrolled = fx.register(photograph(Person(1), seed=1).scan())
    first.imshow(sculpture(Head(Person(1), (0, 15, DISTANCE), TURN)))
    first.set_title("Enrolled")
    probes = [("Smiling", Person(1), "smile"), ("A stranger", Person(5), "neutral")]
    for axes, (title, person, expression) in zip(others, probes, strict=True):
        face = fx.register(photograph(person, 2, expression, TURN).scan())
        head = Head(person, (0, 15, DISTANCE), TURN, expression)
        axes.imshow(sculpture(head, differences(face, enrolled)))
        axes.set_title(f"{title}: {fx.compare(face, enrolled).decision}")
    for axes in (first, *others):
        axes.set_axis_off()
    scale = ScalarMappable(Normalize(-WIDEST_GAP, WIDEST_GAP), GAP_COLORS)
    label = "Difference (mm)"
    figure.colorbar(scale, ax=others, label=label, extend="both", shrink=0.8).outline.set_alpha(0)
    figure.savefig("compare.png")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch, chdir(scratch):
        readme()
        for page in HERE.parent.glob("tutorials/*.md"):
            text = page.read_text(encoding="utf-8")
            exec("".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL)), {})
        for picture in Path().glob("*.png"):
            Image.open(picture).convert("RGB").save(HERE / f"{picture.stem}.webp", quality=90)
