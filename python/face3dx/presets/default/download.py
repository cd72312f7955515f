"""Fetching the face network from its maker. Nothing else in face3dx downloads anything."""

import bz2
import tempfile
from contextlib import suppress
from pathlib import Path

from face3dx.errors import InputError, MissingExpertError
from face3dx.files import reading, writing
from face3dx.presets.default.network import FILE_NAME, network, weights_file

COMMIT = "fd81b6308a6a73d4ce08859eb2f4b628a21e27a2"
URL = f"https://github.com/davisking/dlib-models/raw/{COMMIT}/{FILE_NAME}.bz2"
ARCHIVE_SHA256 = "abb1f61041e434465855ce81c2bd546e830d28bcbed8d27ffbe5bb408b11553a"


def download() -> Path:
    """Put the weights in their place, unless they are there and whole."""
    import pooch

    path = weights_file()
    with suppress(MissingExpertError):
        network()
        return path
    with reading(path.parent):
        path.parent.mkdir(parents=True, exist_ok=True)
    advice = f"Try again; or fetch it by hand, unpack it with bunzip2, and save it as {path}"
    pooch.get_logger().setLevel("ERROR")
    with tempfile.TemporaryDirectory() as folder:
        try:
            archive = Path(pooch.retrieve(URL, ARCHIVE_SHA256, path=folder))
        except OSError as error:
            cause = getattr(getattr(error, "response", None), "reason", "the connection failed")
            raise InputError(f"cannot be fetched ({cause}). {advice}").about(URL) from error
        except ValueError as error:
            raise InputError(f"came with the wrong hash. {advice}").about(URL) from error
        with writing(path) as file:
            file.write(bz2.decompress(archive.read_bytes()))
    path.chmod(0o644)  # it is public, and may serve other accounts
    return path
