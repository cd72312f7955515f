"""Points and meshes as binary PLY."""

from collections.abc import Mapping, Sequence

import numpy as np

from face3dx.arrays import Array

TYPES = {"<f4": "float", "|u1": "uchar"}


def as_ply(
    points: Array,
    colors: Array | None = None,
    triangles: Array | None = None,
    flags: Mapping[str, Array] | None = None,
    comments: Sequence[str] = (),
) -> bytes:
    """`colors` run from 0 to 255. Each of `flags` is one more byte for each point."""
    columns = dict(zip("xyz", points.T.astype("<f4"), strict=True))
    if colors is not None:
        channels = np.rint(colors).clip(0, 255).T.astype("u1")
        columns |= dict(zip(("red", "green", "blue"), channels, strict=True))
    columns |= {name: values.astype("u1") for name, values in (flags or {}).items()}
    header = [
        "ply",
        "format binary_little_endian 1.0",
        *(f"comment {comment}" for comment in comments),
        f"element vertex {len(points)}",
        *(f"property {TYPES[column.dtype.str]} {name}" for name, column in columns.items()),
    ]
    body = np.rec.fromarrays(list(columns.values())).tobytes()
    if triangles is not None:
        polygons = np.zeros(len(triangles), [("count", "u1"), ("corners", "<i4", 3)])
        polygons["count"], polygons["corners"] = 3, triangles
        header += [f"element face {len(triangles)}", "property list uchar int vertex_indices"]
        body += polygons.tobytes()
    return "\n".join([*header, "end_header\n"]).encode() + body
