"""The presets that have a name."""

from sklearn.pipeline import make_pipeline

from face3dx import representations as of
from face3dx.arrays import as_choice
from face3dx.experts import Expert
from face3dx.features import Gabor, LowDFT, QRNormalizer
from face3dx.recognition.papers import ICP_BASELINE, PAPER_2005, PAPER_2008, PAPER_2008_LDA
from face3dx.recognition.preset import Preset

DEFAULT = Preset(
    "default",
    [
        Expert("PC-XYZ", of.point_cloud, metric="sum_l2"),
        Expert("SN", of.normals, metric="sum_l2", weight=3),
        Expert("CURV-SI", of.shape_index, metric="l1", weight=0.5),
        Expert("CURV-PD", of.principal_directions, metric="sum_cosine", weight=0.5),
        Expert("DI-PIXEL", of.depth_image, metric="l1"),
        Expert("VOXEL-DFT", of.voxels, make_pipeline(LowDFT(3), QRNormalizer()), "cosine", 0.5),
        Expert("TEX-PIXEL", of.texture_image, metric="l1"),
        Expert("TEX-GABOR", of.texture_image, Gabor(4, 6, 400, 1 / 14, floor=0.02), "l1", 4),
    ],
)

PRESETS = {
    preset.name: preset
    for preset in (DEFAULT, PAPER_2008, PAPER_2008_LDA, PAPER_2005, ICP_BASELINE)
}


def as_preset(preset: str | Preset) -> Preset:
    return preset if isinstance(preset, Preset) else PRESETS[as_choice(preset, "preset", PRESETS)]
