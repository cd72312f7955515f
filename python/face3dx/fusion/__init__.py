"""From several matchers' distances to one ranking. Plain arrays, so it serves any matcher."""

from face3dx.fusion.calibration import Calibration
from face3dx.fusion.hierarchy import hierarchical
from face3dx.fusion.normalizers import NORMALIZERS, ScoreRange, min_max, z_score
from face3dx.fusion.opinions import confidence, evidence
from face3dx.fusion.ranking import after_shortlist, class_distances, nearest_class, on_shortlist
from face3dx.fusion.rules import RULES, Fusion

__all__ = [
    "NORMALIZERS",
    "RULES",
    "Calibration",
    "Fusion",
    "ScoreRange",
    "after_shortlist",
    "class_distances",
    "confidence",
    "evidence",
    "hierarchical",
    "min_max",
    "nearest_class",
    "on_shortlist",
    "z_score",
]
