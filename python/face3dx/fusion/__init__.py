"""From several matchers' distances to one ranking. Plain arrays, so it serves any matcher."""

from face3dx.fusion.normalizers import NORMALIZERS, ScoreRange
from face3dx.fusion.ranking import class_distances, nearest_class
from face3dx.fusion.rules import sum_rule

__all__ = ["NORMALIZERS", "ScoreRange", "class_distances", "nearest_class", "sum_rule"]
