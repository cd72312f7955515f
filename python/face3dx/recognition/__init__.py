"""Presets, trained models, and the recognizer that puts the steps together."""

from face3dx.recognition.batch import Failure
from face3dx.recognition.matching import Matches
from face3dx.recognition.model import Model, load_model, register
from face3dx.recognition.preset import Preset
from face3dx.recognition.presets import PRESETS, as_preset
from face3dx.recognition.recognizer import Recognizer
from face3dx.recognition.training import train

__all__ = [
    "PRESETS",
    "Failure",
    "Matches",
    "Model",
    "Preset",
    "Recognizer",
    "as_preset",
    "load_model",
    "register",
    "train",
]
