"""The presets that have a name."""

from sklearn.pipeline import make_pipeline as chain

from face3dx import representations as of
from face3dx.arrays import as_choice
from face3dx.experts import Expert, Realignment
from face3dx.features import LDA, Gabor, LowDFT, QRNormalizer
from face3dx.fusion import Fusion
from face3dx.recognition.papers import ICP_BASELINE, PAPER_2005, PAPER_2008, PAPER_2008_LDA
from face3dx.recognition.preset import Preset

JETS = Gabor(frequencies=5, orientations=6, points=400, shortest=1 / 20, envelope=0.45, floor=0.02)

DEFAULT = Preset(
    "default",
    [
        Expert("PC-XYZ", of.point_cloud, None, "sum_l2", weight=0.25),
        Expert("SN", of.normals, None, "sum_l2", weight=0.5),
        Expert("SN-LDA", of.normals, LDA(), "cosine", weight=1, needs_repeats=True),
        Expert("NOSE-LDA", of.nose_normals, LDA(), "cosine", weight=1.5, needs_repeats=True),
        Expert("CURV-SI", of.shape_index, None, "l1", weight=0.25),
        Expert("CURV-PD", of.principal_directions, None, "sum_cosine", weight=0.25),
        Expert("DI-PIXEL", of.depth_image, None, "l1", weight=0.25),
        Expert("VOXEL-DFT", of.voxels, chain(LowDFT(3), QRNormalizer()), "cosine", weight=0.25),
        Expert("TEX-PIXEL", of.texture_image, None, "l1", weight=0.5),
        Expert("TEX-GABOR", of.texture_image, JETS, "l1", weight=3),
        Expert("TEX-LDA", of.texture_image, chain(JETS, LDA()), "cosine", weight=1.5),
        Realignment(gap=3, slope=4),
    ],
    fusion=Fusion("EVIDENCE"),
    shortlist=20,
)

PRESETS = {
    preset.name: preset
    for preset in (DEFAULT, PAPER_2008, PAPER_2008_LDA, PAPER_2005, ICP_BASELINE)
}


def as_preset(preset: str | Preset) -> Preset:
    return preset if isinstance(preset, Preset) else PRESETS[as_choice(preset, "preset", PRESETS)]
