"""One picture of a scan, its landmarks and each representation, to check the registration by."""

from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from face3dx import representations as of
from face3dx.arrays import Array, lengths_of
from face3dx.errors import NoFaceError
from face3dx.files import PathLike, check_output, check_suffix, writing
from face3dx.geometry import apply_pose
from face3dx.presets.default.chart import ON_FACE, above_typical, surfels
from face3dx.presets.default.picture import picture
from face3dx.presets.default.texture import edges
from face3dx.registration import Face
from face3dx.registration.relief_image import outer_surface, relief_image
from face3dx.reporting.shading import draw_surface
from face3dx.scans import DepthScan, Scan

SIGNATURE = "face3dx inspect"
AROUND = 170.0  # mm from the nose
FROM_THE_SIDE = np.array([[0, 0, -1], [0, 1, 0], [1, 0, 0]])
FROM_ABOVE = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])
RED = np.array([220, 40, 30], np.uint8)


class Map(NamedTuple):
    title: str
    image: Array
    colors: str | None = None
    limits: tuple[float | None, float | None] = (None, None)
    unit: str | None = None  # of the colour bar, if there is one


def inspection_figure(scan: Scan, face: Face | NoFaceError) -> Figure:
    """Draw a scan, its landmarks and each representation, as `face3dx inspect` does.

    Parameters
    ----------
    scan : Scan
        As it was read.
    face : Face or NoFaceError
        What `register` gave or raised. With an error, it draws the scan from three sides, the best
        candidate, and why that failed.

    Returns
    -------
    matplotlib Figure
    """
    figure = Figure(figsize=(14, 13 if isinstance(face, Face) else 8), layout="constrained")
    panels = list(figure.subplots(*(4, 4) if isinstance(face, Face) else (2, 3)).flat)
    for axes in panels:
        axes.set_axis_off()
    if isinstance(face, NoFaceError):
        figure.suptitle(str(face), parse_math=False, wrap=True)
        _draw_failure(panels, scan, face.candidate)
        return figure

    figure.suptitle(scan.name or "", parse_math=False)
    _draw_face(panels, scan, face)
    for axes, (title, image, colors, limits, unit) in zip(panels[3:], _maps(face), strict=False):
        drawn = axes.imshow(image, colors, interpolation="bilinear", interpolation_stage="rgba")
        drawn.set_clim(*limits)
        axes.set_title(title)
        if unit is not None:
            figure.colorbar(drawn, ax=axes, label=unit, shrink=0.7)
    return figure


def _draw_face(panels: list[Axes], scan: Scan, face: Face) -> None:
    points = apply_pose(face.face_from_scan, scan.points)
    near = lengths_of(points) < AROUND
    points, colors = points[near], None if scan.colors is None else scan.colors[near]
    landmarks = apply_pose(face.face_from_scan, np.array(list(face.landmarks.values())))
    better_side = 1 if face.points[face.seen, 0].mean() >= 0 else -1
    views = {"front": np.eye(3), "side": FROM_THE_SIDE * (better_side, 1, better_side)}
    for axes, (title, view) in zip(panels, views.items(), strict=False):
        draw_surface(axes, points @ view.T, colors, face.noise)
        x, y, _ = view @ landmarks.T
        axes.scatter(x, y, color=RED / 255, edgecolors="white", s=25)
        axes.set_title(f"Scan and landmarks, {title}")
    points = np.vstack([face.surface, face.occluders])
    colors = RED * (np.arange(len(points)) >= len(face.surface))[:, None]
    draw_surface(panels[2], points, colors, face.noise)
    panels[2].set_title(f"Not skin, in red: {face.covered:.0%} covered")


def _draw_failure(panels: list[Axes], scan: Scan, candidate: Array | None) -> None:
    # A camera's y is down and its z forward.
    points = scan.points * ((1, -1, -1) if isinstance(scan, DepthScan) else 1)
    views = {"front": np.eye(3), "side": FROM_THE_SIDE, "top": FROM_ABOVE}
    for axes, (title, view) in zip(panels, views.items(), strict=False):
        draw_surface(axes, points @ view.T, scan.colors)
        axes.set_title(f"The scan, {title}")
    if candidate is not None:
        for axes, (title, view) in zip(panels[3:5], views.items(), strict=False):
            draw_surface(axes, candidate @ view.T)
            axes.set_title(f"The best candidate, {title}")
        relief = relief_image(*outer_surface(candidate))
        panels[5].imshow(np.where(relief[..., 3] > 0.1, relief[..., 2], np.nan), cmap="gray")
        panels[5].set_title("Its relief, as the face check saw it")


def _maps(face: Face) -> list[Map]:
    grid, average = face.average.grid, face.average

    def image(values: Array) -> Array:
        return grid.as_image(values.astype(float), outside=np.nan if values.ndim == 1 else 1)

    def around_zero(title: str, values: Array, limit: float, unit: str) -> Map:
        return Map(title, values, "RdBu_r", (-limit, limit), unit)

    gaps = ((face.points - average.points) * average.normals).sum(axis=1)
    directions = np.abs(of.principal_directions(face)[: len(grid)])
    volume = of.voxels(face)
    heights, weights = above_typical(surfels(face))
    heights = np.where((weights > 0) & ON_FACE, heights, np.nan)
    maps = [around_zero("Matched: heights", heights, 10, "mm above the typical face")]
    if (planes := edges(face)) is not None and (photograph := picture(face)) is not None:
        strength = np.where(planes[-1] > 0, np.hypot(planes[0], planes[1]), np.nan)
        maps.append(Map("Matched: edges of the texture", strength, "bone_r"))
        maps.append(Map("Matched: the network's picture", photograph))
    gaps = np.where(face.seen, gaps, np.nan)
    maps += [
        around_zero(f"Seen: {face.seen.mean():.0%}", image(gaps), 10, "mm above the average face"),
        Map("Depth image", of.depth_image(face), "magma", unit="mm"),
        Map("Normals", image((of.normals(face) / 2 + 0.5).clip(0, 1))),
        Map("Shape index", image(of.shape_index(face)), "Spectral", (0, 1), ""),
        around_zero("Mean curvature", image(of.mean_curvature(face)), 0.1, "1 / mm"),
        around_zero("Gaussian curvature", image(of.gaussian_curvature(face)), 0.003, "1 / mm²"),
        Map("First principal direction", image(directions.clip(0, 1))),
        Map("Distances, middle slice", volume[len(volume) // 2, ::-1, ::-1], unit="voxels"),
    ]
    if (texture := of.texture_image(face)) is not None:
        maps.append(Map("Texture", texture, "gray"))
    return maps


def check_picture_output(path: PathLike) -> None:
    check_suffix(path, "a picture", ".png")
    # Depth and colour images are PNG files too.
    check_output(path, "a picture made by face3dx", lambda start: SIGNATURE.encode() in start)


def save_picture(figure: Figure, path: PathLike) -> None:
    check_picture_output(path)
    with writing(path) as file:
        figure.savefig(file, format="png", dpi=90, metadata={"Software": SIGNATURE})
