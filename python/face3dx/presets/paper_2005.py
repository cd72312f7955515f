"""The 2005 paper's preset, with the sizes and metrics of its tables."""

from face3dx import representations as of
from face3dx.experts import Expert
from face3dx.features import LDA, PCA
from face3dx.fusion.hierarchy import CUBIC_RANK_SUM
from face3dx.presets.preset import Preset
from face3dx.registration import Registration

PAPER_2005 = Preset(  # Table 2, fused as in the best cell of Table 3
    "2005",
    [
        Expert("Point cloud", of.point_cloud, None, "sum_l2", weight=0),
        Expert("Surface normals", of.normals, None, "sum_l2"),
        Expert("Depth-PCA", of.depth_image, PCA(300), "l2", weight=0),
        Expert("Depth-LDA", of.depth_image, LDA(30), "l2"),
        Expert("Profile set", of.profiles, None, "l1"),
    ],
    # About 3,389 points in an ellipse around the nose tip.
    Registration(
        spacing=1.95, half_width=60, half_height=68.4, centre_height=0, image_size=(71, 61)
    ),
    CUBIC_RANK_SUM,
    normalizer="min-max",
)
