"""Feature steps, as scikit-learn transformers."""

from face3dx.features.gabor import Gabor
from face3dx.features.qr import QRNormalizer
from face3dx.features.spectra import LowDCT, LowDFT

__all__ = ["Gabor", "LowDCT", "LowDFT", "QRNormalizer"]
