"""The matcher's callers that keep no file: one face, two scans, or a classifier of many."""

from face3dx.recognition.clustering import cluster
from face3dx.recognition.faces import find_faces
from face3dx.recognition.pairs import compare, register
from face3dx.recognition.recognizer import Recognizer
from face3dx.recognition.vectors import embed

__all__ = ["Recognizer", "cluster", "compare", "embed", "find_faces", "register"]
