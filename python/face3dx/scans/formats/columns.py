"""Which of a table's columns are the points, and which their colours."""

from collections.abc import Mapping

import numpy as np

from face3dx.arrays import Array, lengths_of
from face3dx.errors import InputError

COLOR_NAMES = (
    ("red", "green", "blue"),
    ("r", "g", "b"),
    ("rf", "gf", "bf"),  # CloudCompare's floats
    ("diffuse_red", "diffuse_green", "diffuse_blue"),
)


def by_name(columns: Mapping[str, Array]) -> tuple[Array, Array | None]:
    if not {*"xyz"} <= columns.keys() or len({columns[axis].shape for axis in "xyz"}) > 1:
        raise InputError("its points lack one of x, y and z")
    return np.stack([columns[a] for a in "xyz"], axis=-1, dtype=np.float64), colors_in(columns)


def colors_in(columns: Mapping[str, Array]) -> Array | None:
    for names in COLOR_NAMES:
        if set(names) <= columns.keys():
            return np.stack([columns[name] for name in names], axis=-1)
    packed = columns.get("rgb", columns.get("rgba"))
    if packed is not None and packed.itemsize == 4:  # PCL's bytes: blue, green, red, alpha
        words = np.ascontiguousarray(packed, packed.dtype.newbyteorder("<"))
        return words.view(np.uint8).reshape(*packed.shape, 4)[..., 2::-1]
    return None


def by_content(table: Array) -> tuple[Array, Array | None]:
    """x, y and z come first, or after a row number. Normals, intensity and alpha are left."""
    if 3 <= (filled := ~np.isnan(table).all(axis=0)).sum() < len(filled):
        table = table[:, filled]  # a sheet may start further right than column A
    if table.shape[1] > 3 and len(table) > 3 and is_counting(table[:, 0]):
        table = table[:, 1:]
    sample = table[:: len(table) // 1000 + 1]
    sample = sample[np.isfinite(sample).all(axis=1)]
    starts = list(range(3, table.shape[1] - 2))
    normals = [start for start in starts if _are_normals(sample[:, start : start + 3])]
    colors = [
        start
        for start in starts
        if all(abs(start - other) > 2 for other in normals)
        and _are_colors(sample[:, start : start + 3])
    ]
    if not (colors and len(sample)):
        return table[:, :3], None
    # Beside intensity or alpha, the three channels are those that go together most closely.
    start = min(colors, key=lambda start: _discord(sample[:, start : start + 3]))
    return table[:, :3], table[:, start : start + 3]


def is_counting(values: Array) -> bool:
    return bool((np.diff(values) == 1).all())


def _are_normals(values: Array) -> bool:
    lengths = lengths_of(values.astype(float))
    return bool(lengths.any() and ((np.abs(lengths - 1) < 0.02) | (lengths == 0)).all())


def _are_colors(values: Array) -> bool:
    in_range = (values >= 0) & (values <= 65535)
    return bool(in_range.all() and ((values <= 1).all() or (values % 1 == 0).all()))


def _discord(channels: Array) -> float:
    centred = channels - channels.mean(axis=0)
    spread = centred.std(axis=0)
    if not spread.all():
        return np.inf if spread.any() else 0.0
    return float(np.abs(np.diff(centred / spread)).mean())
