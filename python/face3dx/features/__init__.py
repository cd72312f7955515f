"""Feature steps, as scikit-learn transformers."""

from face3dx.features.detail import Detail
from face3dx.features.gabor import Gabor
from face3dx.features.qr import QRNormalizer
from face3dx.features.slopes import SlopeLDA
from face3dx.features.spectra import LowDCT, LowDFT, PatchDCT
from face3dx.features.subspaces import ICA, LDA, NMF, PCA

__all__ = [
    "ICA",
    "LDA",
    "NMF",
    "PCA",
    "Detail",
    "Gabor",
    "LowDCT",
    "LowDFT",
    "PatchDCT",
    "QRNormalizer",
    "SlopeLDA",
]
