"""The presets that have a name."""

from face3dx import representations as of
from face3dx.arrays import as_choice
from face3dx.experts import Edges, Expert, Realignment
from face3dx.features import LDA, Detail, SlopeLDA
from face3dx.fusion import Fusion
from face3dx.recognition.papers import ICP_BASELINE, PAPER_2005, PAPER_2008, PAPER_2008_LDA
from face3dx.recognition.preset import Preset

DEFAULT = Preset(
    "default",
    [
        Expert("FACE-LDA", of.relief, SlopeLDA(shrinkage=0.7), "cosine", weight=1),
        Expert(
            "NOSE-LDA",
            of.relief,
            SlopeLDA(shrinkage=0.6, radii=(45, 42), height=12),
            "cosine",
            weight=1,
        ),
        Expert("FACE-DETAIL", of.heights, Detail(), "cosine", weight=2),
        Expert("TEX-LDA", of.pooled_edges, LDA(shrinkage=0.7), "cosine", weight=2.5),
        Realignment(gap=0.5, slope=1.5, detail=5.5),
        Edges(edges=4, tint=1),
    ],
    fusion=Fusion("EVIDENCE"),
    shortlist=40,
)

PRESETS = {
    preset.name: preset
    for preset in (DEFAULT, PAPER_2008, PAPER_2008_LDA, PAPER_2005, ICP_BASELINE)
}


def as_preset(preset: str | Preset) -> Preset:
    return preset if isinstance(preset, Preset) else PRESETS[as_choice(preset, "preset", PRESETS)]
