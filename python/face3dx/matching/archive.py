"""Nested settings and arrays in one zip file: JSON, and .npy members that it refers to."""

import json
import math
import zipfile
from collections.abc import Callable
from typing import IO, Any

import numpy as np

from face3dx.errors import InputError

MOST_BYTES = 2**33


def write_archive(file: IO[bytes], index_name: str, content: Any) -> None:
    arrays: list[Any] = []

    def refer(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        arrays.append(value)
        return {"$array": f"{len(arrays) - 1}.npy"}

    with zipfile.ZipFile(file, "w") as archive:
        # A ZipInfo has a fixed date, so the same content gives the same bytes.
        archive.writestr(zipfile.ZipInfo(index_name), json.dumps(content, default=refer, indent=1))
        for number, array in enumerate(arrays):
            with archive.open(zipfile.ZipInfo(f"{number}.npy"), "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, (1, 0), allow_pickle=False)


def read_archive(file: IO[bytes], index_name: str, check: Callable[[Any], None]) -> Any:
    """`check` sees the index before any array is read."""
    with zipfile.ZipFile(file) as archive:
        # Stored members cannot be larger than the file that holds them.
        if any(member.compress_type != zipfile.ZIP_STORED for member in archive.infolist()):
            raise InputError("its contents have been compressed, so it is not as it was saved")

        def resolve(fields: dict[str, Any]) -> Any:
            if fields.keys() != {"$array"}:
                return fields
            with archive.open(fields["$array"]) as member:
                np.lib.format.read_magic(member)
                shape, fortran, dtype = np.lib.format.read_array_header_1_0(member)
                values = np.frombuffer(member.read(), dtype, math.prod(shape))
            return values.reshape(shape, order="F" if fortran else "C")

        index = archive.read(index_name)
        check(json.loads(index))
        return json.loads(index, object_hook=resolve)
