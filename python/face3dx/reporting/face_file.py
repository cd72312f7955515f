"""A registered face as a PLY mesh."""

from pathlib import Path

import numpy as np

from face3dx.errors import InputError, log
from face3dx.files import PathLike, check_output, check_suffix, writing
from face3dx.registration import Face

SIGNATURE = "comment face3dx registered face"
PLY_TYPES = {"<f4": "float", "|u1": "uchar"}


def check_face_output(path: PathLike, scan: PathLike | None = None) -> None:
    check_suffix(path, "a face", ".ply")
    if scan and Path(scan).resolve() == Path(path).resolve():
        raise InputError("is the scan itself, so it was kept. Choose another name.").about(path)
    # Scans are PLY files too.
    check_output(path, "a face saved by face3dx", lambda start: SIGNATURE.encode() in start)


def save_face(face: Face, path: PathLike) -> None:
    """Write a registered face as a PLY mesh, in its own frame.

    Parameters
    ----------
    face : Face
        With one model, all faces have the same vertices and triangles.
    path : path
    """
    check_face_output(path, face.name)
    if face.size != 1:
        log.warning("%s has the typical size, and not the face's own, so it will match badly", path)
    columns = dict(zip("xyz", face.points.T.astype("<f4"), strict=True))
    if face.colors is not None:
        channels = np.rint(face.colors).clip(0, 255).T.astype("u1")
        columns |= dict(zip(("red", "green", "blue"), channels, strict=True))
    columns["seen"] = face.seen.astype("u1")
    triangles = face.average.grid.triangles
    polygons = np.zeros(len(triangles), [("count", "u1"), ("corners", "<i4", 3)])
    polygons["count"], polygons["corners"] = 3, triangles

    header = [
        "ply",
        "format binary_little_endian 1.0",
        f"{SIGNATURE}, in millimetres",
        "comment face_from_scan " + " ".join(map(repr, face.face_from_scan.ravel().tolist())),
        f"element vertex {len(face.points)}",
        *(f"property {PLY_TYPES[column.dtype.str]} {name}" for name, column in columns.items()),
        f"element face {len(triangles)}",
        "property list uchar int vertex_indices",
        "end_header\n",
    ]
    with writing(path) as file:
        file.write("\n".join(header).encode())
        file.write(np.rec.fromarrays(list(columns.values())).tobytes())
        file.write(polygons.tobytes())
