"""dlib's face network as an expert. Its weights are a file that the user fetches."""

import hashlib
import os
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import ClassVar

import platformdirs

from face3dx.arrays import Array
from face3dx.errors import MissingExpertError
from face3dx.experts import Expert
from face3dx.presets.default.picture import picture
from face3dx.presets.default.resnet import ResNet
from face3dx.registration import Face

FILE_NAME = "dlib_face_recognition_resnet_model_v1.dat"
SHA256 = "55533b28a95800a551ba546ba62fe69625c7e95a7061c338adffead08719da30"


def weights_file() -> Path:
    home = os.environ.get("FACE3DX_HOME") or platformdirs.user_cache_dir("face3dx")
    if (folder := Path(home).expanduser()).is_file():
        raise MissingExpertError("FACE3DX_HOME must name a folder, not a file").about(folder)
    return folder / FILE_NAME


def network() -> ResNet:
    if not (path := weights_file()).is_file():
        raise MissingExpertError(
            "this file is missing, and the gallery or model was made with the face network that it"
            " holds. Run `face3dx download`, or set FACE3DX_HOME to its folder."
        ).about(path)
    return _loaded(path)


@lru_cache(maxsize=1)
def _loaded(path: Path) -> ResNet:
    data = path.read_bytes()
    if hashlib.sha256(data).hexdigest() != SHA256:
        message = "is damaged, or is not dlib's face network. Run `face3dx download`."
        raise MissingExpertError(message).about(path)
    return ResNet.from_dlib(data)


def dlib_vector(face: Face) -> Array | None:
    return None if (image := picture(face)) is None else network()(image)


@dataclass(frozen=True, eq=False)
class TextureNetwork(Expert):
    length: ClassVar = 128

    @property
    def available(self) -> bool:
        return weights_file().is_file()
