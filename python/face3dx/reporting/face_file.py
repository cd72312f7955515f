"""A registered face as a PLY mesh."""

from pathlib import Path

from face3dx.errors import InputError, log
from face3dx.files import PathLike, check_output, check_suffix, writing
from face3dx.registration import Face
from face3dx.scans.writing import as_ply

SIGNATURE = "face3dx registered face"


def check_face_output(path: PathLike, scan: PathLike | None = None) -> None:
    check_suffix(path, "a face", ".ply")
    if scan and Path(scan).resolve() == Path(path).resolve():
        raise InputError("is the scan itself, so it was kept. Choose another name.").about(path)
    # Scans are PLY files too.
    ours = f"comment {SIGNATURE}".encode()
    check_output(path, "a face saved by face3dx", lambda start: ours in start)


def save_face(face: Face, path: PathLike) -> None:
    """Write a registered face as a PLY mesh, in its own frame.

    Parameters
    ----------
    face : Face
        With one model, all faces have the same vertices and triangles.
    path : path
        A .ply file. Only an earlier saved face is replaced.
    """
    check_face_output(path, face.name)
    if face.size != 1:
        log.warning("%s has the typical size, and not the face's own, so it will match badly", path)
    comments = [
        f"{SIGNATURE}, in millimetres",
        "face_from_scan " + " ".join(map(repr, face.face_from_scan.ravel().tolist())),
    ]
    triangles = face.average.grid.triangles
    with writing(path) as file:
        file.write(as_ply(face.points, face.colors, triangles, {"seen": face.seen}, comments))
