"""Feature steps, as scikit-learn transformers."""

from face3dx.features.gabor import Gabor
from face3dx.features.qr import QRNormalizer
from face3dx.features.spectra import LowDCT, LowDFT, PatchDCT
from face3dx.features.subspaces import ICA, LDA, NMF, PCA

__all__ = [
    "ICA",
    "LDA",
    "NMF",
    "PCA",
    "Gabor",
    "LowDCT",
    "LowDFT",
    "PatchDCT",
    "QRNormalizer",
]
