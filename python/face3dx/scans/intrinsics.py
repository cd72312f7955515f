"""A camera, as Open3D, OpenCV, ROS, RealSense and Record3D describe it."""

import json
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from face3dx.arrays import as_length, as_numbers
from face3dx.errors import InputError
from face3dx.files import PathLike, reading
from face3dx.scans.camera import Intrinsics
from face3dx.scans.limits import MOST_NOTE_BYTES, MOST_YAML_BYTES, check_limit
from face3dx.scans.text import read_text

# Each field's names, which may have any case and underscores.
NAMES = {
    "matrix": "intrinsic_matrix camera_matrix K mtx",
    "fx": "fx",
    "fy": "fy",
    "cx": "cx ppx tx",
    "cy": "cy ppy ty",
    "width": "width image_width resolution_x w",
    "height": "height image_height resolution_y h",
    "size": "image_size resolution",
    "scale": "depth_scale depth_units",
    "distortion": "distortion_coefficients distortion_coeffs dist_coeffs dist coeffs distortion D",
    "model": "distortion_model model fisheye_model",
    **{name: name for name in ("k1", "k2", "p1", "p2", "k3", "k4", "k5", "k6")},
}
ATTRIBUTES = [case for name in " ".join(NAMES.values()).split() for case in (name, name.lower())]

IntrinsicsLike = Intrinsics | Mapping[str, Any] | PathLike | ArrayLike


def as_intrinsics(source: IntrinsicsLike) -> Intrinsics:
    """From a file, its contents, a camera library's object, a 3×3 matrix or four numbers."""
    if isinstance(source, Intrinsics):
        return source
    if isinstance(source, str | os.PathLike):
        with reading(source):
            return as_intrinsics(read_fields(source))
    if isinstance(source, Mapping):
        return _from_fields(_keyed(source.items()))
    attributes = {name: getattr(source, name) for name in ATTRIBUTES if hasattr(source, name)}
    return _from_fields(_keyed(attributes.items())) if attributes else _from_numbers(source)


def read_fields(path: PathLike) -> dict[str, Any]:
    """Of JSON, of YAML, or of the RealSense Viewer's CSV; by their names' letters and digits."""
    suffix = Path(path).suffix.lower()
    with reading(path, "file of intrinsics"):
        if suffix in (".xml", ".npz", ".npy", ".pkl"):
            raise InputError("intrinsics are read from JSON or YAML. Save them as one of those.")
        text = read_text(path, MOST_NOTE_BYTES).rstrip("\x1a")
        if suffix == ".csv":
            return _keyed(re.findall(r'([\w ()]{1,99})"?[,;\t][" ]*(-?\d+(?:[.,]\d+)?|\w+)', text))
        if suffix == ".json" or text.lstrip().startswith(("{", "[")):
            content = json.loads(re.sub(r"(?m)^[ \t]*//.*", "", text), object_pairs_hook=_keyed)
        else:
            content = _yaml(text)
        if not isinstance(content, dict | list):
            raise InputError("holds no intrinsics in JSON or YAML")
        return _keyed(content.items()) if isinstance(content, dict) else {"k": content}


def _yaml(text: str) -> Any:
    """The base loader makes only text, lists and mappings, whatever the tags ask for."""
    import yaml

    check_limit(len(text), MOST_YAML_BYTES, "bytes of YAML")
    text = text.replace("%YAML:", "#", 1)  # OpenCV's first line is not YAML
    if "*" in text and any(isinstance(event, yaml.AliasEvent) for event in yaml.parse(text)):
        raise InputError("has YAML aliases. Write its numbers out.")
    return next(yaml.load_all(text, yaml.BaseLoader), {})


def _key(name: Any) -> str:
    return re.sub(r"[^a-z\d]", "", str(name).lower())


def _keyed(pairs: Iterable[tuple[Any, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for name, value in pairs:
        if (
            (key := _key(name)) in fields
            and key in map(_key, ATTRIBUTES)
            and str(fields[key]) != str(value)
        ):
            raise InputError(f"{name} is given two values")
        fields[key] = value
    return fields


def _from_fields(fields: dict[str, Any]) -> Intrinsics:
    for wrapper in ("intrinsic", "intrinsics", "distortion"):
        if isinstance(fields.get(wrapper), Mapping):
            fields |= _keyed(fields[wrapper].items())
    given = {
        field: fields[key]
        for field, names in NAMES.items()
        for key in map(_key, reversed(names.split()))
        if fields.get(key) is not None
    }

    def numbers(*names: str) -> list[float]:
        return [number for name in names if name in given for number in _floats(given[name], name)]

    camera = _from_numbers(numbers("fx", "fy", "cx", "cy") if "fx" in given else numbers("matrix"))
    if isinstance(given.get("size"), list | tuple) or {"width", "height"} <= given.keys():
        size = [
            int(as_length(min(n, 1e9), "a size"))
            for n in numbers("width", "height") or numbers("size")
        ]
        camera = replace(camera, size=(size[0], size[-1]) if size else None)
    model = _key(given.get("model"))
    fisheye = (
        model.endswith(("equidistant", "fisheye", "kannalabrandt4"))
        or _key(fields.get("fisheyemodel")) == "1"
    )
    order = ["k1", "k2", "k3", "k4"] if fisheye else list(NAMES)[-8:]
    lens = [] if np.isscalar(given.get("distortion")) else numbers("distortion")
    lens = lens or [(numbers(name) or [0])[0] for name in order]
    if model.endswith("ftheta") or len(lens) < 4:
        raise InputError("the distortion must be Brown and Conrady's, or OpenCV's fisheye")
    if fisheye or (any(lens) and model != "distortionnone"):
        camera = replace(camera, distortion=tuple(lens), fisheye=fisheye)
    for scale in [as_length(scale, "depth_scale") for scale in numbers("scale")]:
        # RealSense gives metres per count, such as 0.001, and Open3D counts per metre.
        millimetres = 1000 * scale if scale < 0.02 else 1000 / scale if scale > 50 else scale
        camera = replace(camera, depth_scale=millimetres)
    return camera


def _floats(value: Any, name: str) -> list[float]:
    """Of a number, nested lists, or a matrix with its rows, cols and data."""
    value = value.get("data", []) if isinstance(value, Mapping) else value
    try:
        return [float(str(cell).replace(",", ".")) for cell in np.array(value, object).ravel()]
    except ValueError:
        raise InputError(f"{name} holds {value!r:.40}, which is not a number") from None


def _from_numbers(values: Any) -> Intrinsics:
    numbers = as_numbers(values, "intrinsics").ravel().tolist()
    if len(numbers) == 4:
        return Intrinsics(*numbers)
    if len(numbers) != 9 or numbers[8] != 1:
        raise InputError("intrinsics need a 3×3 camera matrix, or fx, fy and cx, cy (or ppx, ppy)")
    # Open3D lists the matrix by columns; its zeros show which way this one is.
    cx, cy = (numbers[6], numbers[7]) if numbers[2] == numbers[5] == 0 else (numbers[2], numbers[5])
    return Intrinsics(numbers[0], numbers[4], cx, cy)
