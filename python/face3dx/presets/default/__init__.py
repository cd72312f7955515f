"""The default preset, and all that only it uses. The scripts in `training/` make its data files."""

import json
from collections.abc import Container
from pathlib import Path

from face3dx.experts import PartialCorrelation
from face3dx.fusion import Calibration
from face3dx.presets.default.edge_correlation import EdgeCorrelation
from face3dx.presets.default.network import TextureNetwork, dlib_vector
from face3dx.presets.default.projective_icp import ProjectiveIcp
from face3dx.presets.default.reference import reference_face
from face3dx.presets.default.shape import face_slopes, fine_relief, nose_slopes
from face3dx.presets.default.texture import sparse_edges
from face3dx.presets.preset import Preset

CALIBRATION_FILE = Path(__file__).with_name("calibration.json")

POOLED_EDGES = PartialCorrelation("TEX-POOLED", sparse_edges, ridge=0.05, prior=reference_face)
NETWORK = TextureNetwork("TEX-DLIB", dlib_vector, metric="cosine")
DEFAULT = Preset(
    "default",
    [
        PartialCorrelation("FACE-SLOPE", face_slopes, prior=reference_face),
        PartialCorrelation("NOSE-SLOPE", nose_slopes, prior=reference_face),
        PartialCorrelation("FACE-DETAIL", fine_relief, prior=reference_face),
        POOLED_EDGES,
        NETWORK,
        ProjectiveIcp(),
        EdgeCorrelation(),
    ],
    fusion=Calibration.from_dict(json.loads(CALIBRATION_FILE.read_bytes())),
    shortlist=40,
    learns_average=False,
)


def lacks_network(experts: Container[str]) -> bool:
    """Whether these are the names of the default's experts for colour, but for the network."""
    return POOLED_EDGES.name in experts and NETWORK.name not in experts
