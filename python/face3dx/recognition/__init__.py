"""The matcher's callers that keep no file: one face, two scans, or a classifier of many."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from face3dx.recognition.clustering import cluster
from face3dx.recognition.faces import find_faces
from face3dx.recognition.pairs import compare, register
from face3dx.recognition.vectors import embed

if TYPE_CHECKING:
    from face3dx.recognition.recognizer import Recognizer

__all__ = ["Recognizer", "cluster", "compare", "embed", "find_faces", "register"]


def __getattr__(name: str) -> Any:
    """The classifier is imported on first use, as it alone needs scikit-learn."""
    if name != "Recognizer":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return import_module("face3dx.recognition.recognizer").Recognizer
