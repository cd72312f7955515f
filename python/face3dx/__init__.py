"""3-D face recognition: scan files in, identities and honest error rates out."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from face3dx.errors import Face3dxError, InputError, NoFaceError
    from face3dx.evaluation import evaluate, study
    from face3dx.experts import Expert
    from face3dx.fusion import Fusion
    from face3dx.gallery import Decision, Gallery, RefusedError
    from face3dx.geometry import KDTree, curvature, distance_matrix, distance_transform, icp
    from face3dx.matching import Model, load_model, train
    from face3dx.presets import PRESETS, Preset
    from face3dx.recognition import Recognizer, cluster, compare, embed, find_faces, register
    from face3dx.registration import Face, Registration
    from face3dx.reporting import save_face, save_report
    from face3dx.scans import Dataset, Scan, load_dataset, read_frames, read_scan
    from face3dx.tracking import Track, Watcher, fuse

__version__ = "0.2.0"

__all__ = [
    "PRESETS",
    "Dataset",
    "Decision",
    "Expert",
    "Face",
    "Face3dxError",
    "Fusion",
    "Gallery",
    "InputError",
    "KDTree",
    "Model",
    "NoFaceError",
    "Preset",
    "Recognizer",
    "RefusedError",
    "Registration",
    "Scan",
    "Track",
    "Watcher",
    "cluster",
    "compare",
    "curvature",
    "distance_matrix",
    "distance_transform",
    "embed",
    "evaluate",
    "find_faces",
    "fuse",
    "icp",
    "load_dataset",
    "load_model",
    "read_frames",
    "read_scan",
    "register",
    "save_face",
    "save_report",
    "study",
    "train",
]

# In about the order of their imports, so that a name loads no more than it needs.
_PACKAGES = (
    "errors",
    "geometry",
    "scans",
    "registration",
    "experts",
    "fusion",
    "presets",
    "matching",
    "gallery",
    "recognition",
    "tracking",
    "evaluation",
    "reporting",
)


def __getattr__(name: str) -> Any:
    """Import on first use, which keeps `face3dx --help` instant."""
    for package in _PACKAGES if name in __all__ else ():
        if hasattr(module := import_module(f"face3dx.{package}"), name):
            return globals().setdefault(name, getattr(module, name))
    raise AttributeError(f"module 'face3dx' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
