"""The experts that the 2008 paper proposes in its conclusion, which its study reports apart."""

import numpy as np
from sklearn.pipeline import make_pipeline as chain

from face3dx import representations as of
from face3dx.arrays import Array
from face3dx.experts import Expert
from face3dx.features import LowDCT, LowDFT, PatchDCT, QRNormalizer
from face3dx.registration import Face


def depth_and_voxel_spectra(face: Face) -> Array:
    """The features of DI-DCT and of VOXEL-DFT as one vector. QR puts them on one scale."""
    parts = (
        LowDCT(7).transform(of.depth_image(face)[None]),
        LowDFT(3).transform(of.voxels(face)[None]),
    )
    return np.hstack(parts)[0]


FUTURE_WORK = [
    Expert("DI-PATCH-DCT", of.depth_image, chain(PatchDCT(), QRNormalizer()), "cosine", weight=0),
    Expert(
        "DI-WINDOW-DCT", of.windowed_depth, chain(LowDCT(7), QRNormalizer()), "cosine", weight=0
    ),
    Expert("JOINED", depth_and_voxel_spectra, QRNormalizer(), "cosine", weight=0),
]
# What each of them sets out to improve on: one expert, or the SUM of two.
RIVALS = {
    "DI-PATCH-DCT": ["DI-DCT"],
    "DI-WINDOW-DCT": ["DI-DCT"],
    "JOINED": ["DI-DCT", "VOXEL-DFT"],
}
