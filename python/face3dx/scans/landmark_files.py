"""Landmark files: tables, Bosphorus, MeshLab and 3D Slicer."""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from face3dx.arrays import Array, as_numbers, lengths_of
from face3dx.errors import InputError, log
from face3dx.files import PathLike, reading
from face3dx.scans.json_fields import field_of, items_of
from face3dx.scans.landmarks import LANDMARKS, from_labels, landmark_named
from face3dx.scans.limits import MOST_NOTE_BYTES, check_limit, check_promise
from face3dx.scans.tables import (
    DELIMITERS,
    NoHeader,
    Row,
    as_number,
    check_decimal_marks,
    rows_of,
    split_rows,
)
from face3dx.scans.text import read_text

Labelled = Iterator[tuple[str, list[float]]]

MOST_LABELS = 10_000
NOT_PLACED = ("", "na", "n/a", "#n/a", "nan", "null", "none", "-")
NAME_COLUMNS = ("name", "label", "landmark", "id", "point")
RAS_TO_LPS = np.array([-1.0, -1, 1])
# Roughly how far each of LANDMARKS lies to the viewer's right.
SIDEWAYS = dict(zip(LANDMARKS, (-3, -1, 1, 3, 0, -2, 2), strict=True))


def read_landmarks(path: PathLike, points: Array | None = None) -> dict[str, Array]:
    """The `points` of the scan settle which of its two frames 3D Slicer took the scan to be in."""
    with reading(path, "landmark file"):
        text, reader = read_text(path, MOST_NOTE_BYTES), READERS.get(Path(path).suffix.lower())
        is_slicers = reader in (_slicer_json, _slicer_fcsv) or _axes(text) != "xyz"
        labelled = list((reader or _table)(text))
        check_limit(len(labelled), MOST_LABELS, "landmarks")
        places = from_labels(labelled)
    if not places:
        log.warning("%s: holds no landmarks, so the file was not used", path)
    if reader is _bosphorus:
        return _with_subjects_sides(places)
    if is_slicers and points is not None and len(points) and places:
        # Slicer takes a mesh to be in LPS, unless its header, the user or an old release says RAS.
        turned = {name: place * RAS_TO_LPS for name, place in places.items()}
        return turned if 2 * _gap(turned, points) < _gap(places, points) else places
    return places


def _gap(places: dict[str, Array], points: Array) -> float:
    sample = points[:: len(points) // 50_000 + 1]
    return float(np.median([lengths_of(sample - place).min() for place in places.values()]))


def _table(text: str) -> Labelled:
    rows = _table_rows(text) if (axes := _axes(text)) == "xyz" else rows_of(text, axes)
    return _labelled(rows, axes, _to_lps("RAS" if axes == "ras" else "LPS"))


def _axes(text: str) -> str:
    """3D Slicer names its columns for its frame."""
    lines = [set(re.split(r'[,;|" \t]', line)) for line in text[:9999].lower().splitlines()]
    return next((a for a in ("xyz", "lps", "ras") if any({*a} <= line for line in lines)), "xyz")


def _is_among(cell: str, *numbers: str) -> bool:
    return re.split("[.,]", cell.lower().replace("false", "0"))[0] in numbers


def _labelled(rows: list[Row], axes: str, signs: Array) -> Labelled:
    labels = [next((row[name] for name in NAME_COLUMNS if name in row), None) for _, row in rows]
    cells = "".join(
        row[a] for (_, row), name in zip(rows, labels, strict=True) for a in axes if name
    )
    check_decimal_marks("." in cells, "," in cells)
    seen: dict[str, list[str]] = {}
    for (line, row), label in zip(rows, labels, strict=True):
        place = [row[axis] for axis in axes]
        if label is None:
            raise InputError("no column is named name")
        if not label and re.search(r"\d", "".join(place)):
            raise InputError(f"line {line} has no name")
        name, is_skipped = landmark_named(label), _is_among(row.get("defined", ""), "0")
        if not name or is_skipped or all(cell.lower() in NOT_PLACED for cell in place):
            yield label, [np.nan] * 3
        elif any(cell.lower() in NOT_PLACED for cell in place):
            raise InputError(f"line {line}: {label} needs all of x, y and z, or none")
        elif seen.setdefault(name, place) != place:
            raise InputError(f"line {line} gives {label} a second place")
        else:
            yield label, list(signs * [as_number(cell, f"line {line}") for cell in place])


def _table_rows(text: str) -> list[Row]:
    try:
        return rows_of(text, "xyz")
    except NoHeader:
        # The header may be left out; the sign after the first name is the delimiter.
        first = re.search(rf"(?<=[^\d\s,;|]) {{0,99}}?([{DELIMITERS}]) *+\"?[-+−.]?\d", text)
        if not first:
            raise NoHeader("no row names the columns name, x, y, z") from None
        rows = rows_of(first[1].join(["name", "x", "y", "z\n"]) + text, "xyz")
        return [(line - 1, row) for line, row in rows]


def _bosphorus(text: str) -> Labelled:
    """After the count, a line with a label and one with its place."""
    lines = [(number, line.strip()) for number, line in enumerate(text.splitlines(), 1)]
    # The database's reader skips two lines, and from a * in the second up to a blank one.
    words = [line for _, line in lines]
    skipped = [*words, ""].index("", 2) if words[1:2] == ["*"] else 2
    for start in skipped, 0:
        rest = [(number, line) for number, line in lines[start:] if line[:1] not in ("", "#")]
        if rest and (count := re.fullmatch(r"(\d{1,9})(?![\d.]|\s+[-+.\d]).*", rest[0][1])):
            check_promise(int(count[1]), (len(rest) - 1) // 2, "landmarks")
            for (_, label), (number, place) in zip(
                rest[1::2][: int(count[1])], rest[2::2], strict=False
            ):
                yield label, [as_number(cell, f"line {number}") for cell in place.split()[:3]]
            return
    raise InputError("not a Bosphorus landmark file: no line gives '<count> landmarks:'")


def _with_subjects_sides(places: dict[str, Array]) -> dict[str, Array]:
    """The description of Bosphorus does not say whose left it means, so the places decide."""
    if len(places) < 2:
        return places
    xyz = np.array(list(places.values()))
    viewers_right = np.array([1.0, 0, 0])  # in the database's frame
    if len(places) == len(LANDMARKS):
        eyes, nose, mouth = xyz[:4].mean(axis=0), xyz[4], xyz[5:].mean(axis=0)
        viewers_right = np.cross(eyes - mouth, nose - mouth)
    if [SIDEWAYS[name] for name in places] @ (xyz - xyz.mean(axis=0)) @ viewers_right >= 0:
        return places
    by_side = {side: name for name, side in SIDEWAYS.items()}
    return from_labels((by_side[-SIDEWAYS[name]], place) for name, place in places.items())


def _meshlab(text: str) -> Labelled:
    if "<!ENTITY" in text:
        raise InputError("declares XML entities, which MeshLab's files never do")
    from xml.etree import ElementTree

    root = ElementTree.fromstring(text.strip())
    if root.tag != "PickedPoints":
        raise InputError("not a file of MeshLab's picked points")
    for point in root.iter("point"):
        if point.get("active") != "0":
            name = point.get("name", "")
            yield name, [as_number(point.get(axis, "nan"), name) for axis in "xyz"]


def _slicer_json(text: str) -> Labelled:
    content = json.loads(text)
    if not isinstance(content, dict) or "markups" not in content:
        raise InputError("not a file of 3D Slicer's markups")
    for markup in items_of(content, "markups", dict):
        signs = _to_lps(field_of(markup, "coordinateSystem", str, "LPS"))
        for point in items_of(markup, "controlPoints", dict):
            if point.get("positionStatus") not in ("undefined", "missing"):
                label = str(point.get("label"))
                place = as_numbers(field_of(point, "position", list), label)
                if place.shape != (3,):
                    raise InputError(f"{label} needs all of x, y and z")
                yield label, list(signs * place)


def _slicer_fcsv(text: str) -> Labelled:
    notes = {n.lower(): v.strip(' \t,"') for n, v in re.findall(r"# *(\w+) *= *([^\r\n]*)", text)}
    if "columns" not in notes:
        raise InputError("not a 3D Slicer .fcsv file: no '# columns =' line")
    columns, rows = [name.strip() for name in notes["columns"].split(",")], []
    for line, cells in split_rows(text, ","):
        if any(cells) and not cells[0].startswith("#"):
            row = dict(zip(columns, cells, strict=False))
            if not {"label", *"xyz"} <= set(row):
                raise InputError(f"line {line} has no label")
            # The header has no name for the status, which follows: 0 is undefined, and 3 missing.
            row["defined"] = "0" if _is_among("".join(cells[14:15]), "0", "3") else "1"
            rows.append((line, row | {"name": row["label"] or "-"}))
    return _labelled(rows, "xyz", _to_lps(notes.get("coordinatesystem", "RAS")))


def _to_lps(system: str) -> Array:
    if system.upper() not in ("RAS", "0", "LPS", "1"):
        raise InputError(f"the coordinate system {system!r} is neither LPS nor RAS")
    return RAS_TO_LPS if system.upper() in ("RAS", "0") else np.ones(3)


READERS: dict[str, Callable[[str], Labelled]] = {
    ".lm3": _bosphorus,
    ".pp": _meshlab,
    ".json": _slicer_json,
    ".fcsv": _slicer_fcsv,
}
