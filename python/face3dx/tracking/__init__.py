"""Faces followed through frames: one decision for each track, or one scan from many frames."""

from face3dx.tracking.fusing import fuse
from face3dx.tracking.track import Hint, Track
from face3dx.tracking.watcher import Watcher

__all__ = ["Hint", "Track", "Watcher", "fuse"]
