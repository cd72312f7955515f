"""NumPy's files: rows or columns of points, organised clouds, records, and depth frames."""

from pathlib import Path

import numpy as np

from face3dx.arrays import Array
from face3dx.errors import InputError
from face3dx.scans.formats.columns import by_content, by_name
from face3dx.scans.formats.depth_images import MOST_COLUMNS, depth_scan, is_frame
from face3dx.scans.formats.options import Options
from face3dx.scans.limits import MOST_POINTS, check_limit
from face3dx.scans.scan import VERTEX_FIELDS, Scan, as_levels


def read_npy(path: Path, options: Options) -> Scan:
    array = map_array(path)
    if array.dtype.names not in (None, VERTEX_FIELDS):
        check_limit(array.size, MOST_POINTS, "points")
        points, colors = by_name({name.lower(): array[name] for name in array.dtype.names or ()})
    elif is_frame(array := as_levels(array, "it")):
        return depth_scan(path, array, options)
    else:
        shape = array.shape
        if array.ndim > 1 and array.shape[0] <= MOST_COLUMNS < array.shape[-1]:
            array = np.moveaxis(array, 0, -1)
        if array.ndim not in (2, 3) or not 3 <= array.shape[-1] <= MOST_COLUMNS or not array.size:
            raise InputError(f"an array of the shape {shape} holds no x, y and z")
        check_limit(array.size // array.shape[-1], MOST_POINTS, "points")
        points, colors = by_content(array.reshape(-1, array.shape[-1]))
        points = points.reshape(*array.shape[:-1], 3)
    return Scan(points, options.image() if options.color else colors, unit=options.unit)


def map_array(path: Path) -> Array:
    """Mapping allocates nothing for what the header promises, and takes no pickle."""
    try:
        return np.lib.format.open_memmap(path, "r")
    except (OverflowError, ValueError) as error:
        if "mmap length" in str(error) or "EOF" in str(error):
            raise InputError("is cut short of the array that its header promises") from None
        raise InputError("holds no array of numbers, or its NumPy header is damaged") from error
