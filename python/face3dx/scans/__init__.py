"""Scans, the files that hold them, and datasets."""

from face3dx.scans.camera import Intrinsics
from face3dx.scans.dataset import Dataset, load_dataset
from face3dx.scans.landmark_files import read_landmarks
from face3dx.scans.landmarks import LANDMARKS
from face3dx.scans.reading import LazyScans, ScanFile, ScanLike, as_scan, as_sources, read_scan
from face3dx.scans.recordings import read_frames
from face3dx.scans.scan import DepthScan, Scan
from face3dx.scans.units import MILLIMETRES, likely_units, millimetres_in

__all__ = [
    "LANDMARKS",
    "MILLIMETRES",
    "Dataset",
    "DepthScan",
    "Intrinsics",
    "LazyScans",
    "Scan",
    "ScanFile",
    "ScanLike",
    "as_scan",
    "as_sources",
    "likely_units",
    "load_dataset",
    "millimetres_in",
    "read_frames",
    "read_landmarks",
    "read_scan",
]
