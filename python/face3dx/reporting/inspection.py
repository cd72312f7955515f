"""One picture of a scan, its landmarks and each representation, to check the registration by."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from face3dx import representations as of
from face3dx.arrays import Array, lengths_of
from face3dx.errors import NoFaceError
from face3dx.files import PathLike, check_output, check_suffix, writing
from face3dx.geometry import apply_pose
from face3dx.presets.default.chart import ON_FACE, above_typical, surfels
from face3dx.presets.default.texture import edges
from face3dx.registration import Face
from face3dx.registration.relief_image import outer_surface, relief_image
from face3dx.scans import Scan

SIGNATURE = "face3dx inspect"
MOST_DRAWN = 40_000  # points
AROUND = 190.0  # mm from the nose


def inspection_figure(scan: Scan, face: Face | NoFaceError) -> Figure:
    """Without a face: the scan from three sides, the best candidate, and why it failed."""
    figure = Figure(figsize=(14, 14 if isinstance(face, Face) else 8), layout="constrained")
    panels = list(figure.subplots(*(4, 4) if isinstance(face, Face) else (2, 3)).flat)
    for axes in panels:
        axes.set_axis_off()
    step = len(scan.points) // MOST_DRAWN + 1
    points, colors = scan.points[::step], None if scan.colors is None else scan.colors[::step]
    if isinstance(face, NoFaceError):
        figure.suptitle(str(face), parse_math=False, wrap=True)
        for axes, order in zip(panels, ([0, 1, 2], [2, 1, 0], [0, 2, 1]), strict=False):
            _draw_points(axes, "Along " + "xyz"[order[2]], points[:, order], colors)
        if face.candidate is not None:
            _draw_candidate(panels[3:], face.candidate)
        return figure

    figure.suptitle(scan.name or "", parse_math=False)
    points = apply_pose(face.face_from_scan, points)
    near = lengths_of(points) < AROUND
    points, colors = points[near], None if colors is None else colors[near]
    landmarks = apply_pose(face.face_from_scan, np.array(list(face.landmarks.values())))
    from_side = np.array([[0, 0, -1], [0, 1, 0], [1, 0, 0]])
    if face.points[face.seen, 0].mean() < 0:  # show the side that was seen better
        from_side = from_side * (-1, 1, -1)
    for axes, title, view in zip(panels, ("front", "side"), (np.eye(3), from_side), strict=False):
        _draw_points(axes, f"Scan and landmarks, {title}", points @ view.T, colors)
        axes.scatter(*(landmarks @ view.T)[:, :2].T, c="red", edgecolors="white", s=45)
    step = len(face.surface) // MOST_DRAWN + 1
    _draw_points(
        panels[2], f"Not skin, in red: {face.covered:.0%} covered", face.surface[::step], None
    )
    panels[2].scatter(*face.occluders[::step, :2].T, c="red", s=4, linewidths=0)
    for axes, (title, image, style) in zip(panels[3:], _images(face), strict=False):
        axes.imshow(image, **style)
        axes.set_title(title)
    return figure


def _draw_candidate(panels: list[Axes], points: Array) -> None:
    step = len(points) // MOST_DRAWN + 1
    _draw_points(panels[0], "The best candidate, front", points[::step], None)
    _draw_points(panels[1], "The best candidate, side", points[::step, ::-1], None)
    relief = relief_image(*outer_surface(points))
    panels[2].imshow(np.where(relief[..., 3] > 0.1, relief[..., 2], np.nan), cmap="gray")
    panels[2].set_title("Its relief, as the face network saw it")


def _images(face: Face) -> list[tuple[str, Array, dict[str, Any]]]:
    grid, average = face.average.grid, face.average

    def image(values: Array) -> Array:
        return grid.as_image(values.astype(float), outside=np.nan if values.ndim == 1 else 1)

    def around_zero(limit: float) -> dict[str, Any]:
        return {"cmap": "coolwarm", "vmin": -limit, "vmax": limit}

    gaps = ((face.points - average.points) * average.normals).sum(axis=1)
    directions = np.abs(of.principal_directions(face)[: len(grid)])
    volume = of.voxels(face)
    heights, weights = above_typical(surfels(face))
    matched = (weights > 0) & ON_FACE
    images: list[tuple[str, Array, dict[str, Any]]] = [
        ("Matched: heights, ±10 mm", np.where(matched, heights, np.nan), around_zero(10)),
        (f"Seen: {face.seen.mean():.0%}", image(face.seen), {"cmap": "summer_r", "vmin": 0}),
        ("Points above the average, ±10 mm", image(gaps), around_zero(10)),
        ("Depth image", of.depth_image(face), {"cmap": "magma"}),
        ("Normals", image((of.normals(face) / 2 + 0.5).clip(0, 1)), {}),
        ("Shape index", image(of.shape_index(face)), {"cmap": "Spectral", "vmin": 0, "vmax": 1}),
        ("Mean curvature, ±0.1 / mm", image(of.mean_curvature(face)), around_zero(0.1)),
        (
            "Gaussian curvature, ±0.003 / mm²",
            image(of.gaussian_curvature(face)),
            around_zero(0.003),
        ),
        ("First principal direction", image(directions.clip(0, 1)), {}),
        ("Voxel distances, middle slice", volume[len(volume) // 2, ::-1, ::-1], {}),
    ]
    if (planes := edges(face)) is not None:
        strength = np.where(planes[-1] > 0, np.hypot(planes[0], planes[1]), np.nan)
        images.insert(1, ("Matched: edges of the texture", strength, {"cmap": "bone_r"}))
    if (texture := of.texture_image(face)) is not None:
        images.append(("Texture", texture, {"cmap": "gray"}))
    return images


def _draw_points(axes: Axes, title: str, points: Array, colors: Array | None) -> None:
    far_first = np.argsort(points[:, 2])
    x, y, z = points[far_first].T
    size = float(np.clip(50_000 / max(len(points), 1), 2, 14))
    axes.scatter(x, y, c=z if colors is None else colors[far_first] / 255, s=size, linewidths=0)
    axes.set(title=title, aspect="equal")


def check_picture_output(path: PathLike) -> None:
    check_suffix(path, "a picture", ".png")
    # Depth and colour images are PNG files too.
    check_output(path, "a picture made by inspect", lambda start: SIGNATURE.encode() in start)


def save_picture(figure: Figure, path: PathLike) -> None:
    check_picture_output(path)
    with writing(path) as file:
        figure.savefig(file, format="png", dpi=90, metadata={"Software": SIGNATURE})
