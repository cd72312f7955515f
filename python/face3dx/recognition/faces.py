"""Every face in a scan."""

import hashlib
from contextlib import suppress
from copy import copy
from dataclasses import replace

from face3dx.errors import NoFaceError
from face3dx.files import PathLike
from face3dx.matching import Model, model_or_default
from face3dx.registration import Face, align, cleaned
from face3dx.registration.crop import region_at
from face3dx.registration.search import search
from face3dx.scans import ScanLike, as_scan
from face3dx.threads import one_blas_thread


def find_faces(scan: ScanLike, model: Model | PathLike | None = None) -> list[Face]:
    """Find and register every face in a scan, which may be of a whole room.

    Parameters
    ----------
    scan : Scan or path
        Its landmarks are not used.
    model : Model or path, optional
        Whose average face they are aligned to.

    Returns
    -------
    list of Face
        The nearest or largest first, and empty if there is none. `Face.position` says where each
        is. Each can be enrolled, identified or compared.
    """
    scan, average = copy(as_scan(scan)), model_or_default(model).average
    scan.landmarks = None
    faces: list[Face] = []
    with one_blas_thread(), suppress(NoFaceError):
        detections, unit = search(scan)
        for number, found in enumerate(detections):
            with suppress(NoFaceError):
                region = region_at(scan, found, unit)
                if number:  # or a gallery would take two people for one scan
                    digest = hashlib.sha256(b"%d" % number + region.digest).digest()[:16]
                    region = replace(region, digest=digest)
                faces.append(align(cleaned(region), average))
    return [replace(face, faces=len(faces)) for face in faces]
