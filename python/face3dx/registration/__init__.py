"""From a scan to a face whose points correspond to those of an average face."""

from face3dx.registration.alignment import align, crop_of
from face3dx.registration.average import AverageFace, starting_face
from face3dx.registration.crop import Crop, Region, cleaned, cut_out, locate
from face3dx.registration.face import Face, once_per_face
from face3dx.registration.learning import learn_average_face
from face3dx.registration.quality import Quality
from face3dx.registration.settings import Registration

__all__ = [
    "AverageFace",
    "Crop",
    "Face",
    "Quality",
    "Region",
    "Registration",
    "align",
    "cleaned",
    "crop_of",
    "cut_out",
    "learn_average_face",
    "locate",
    "once_per_face",
    "starting_face",
]
